/* A strip or tile that is too large to hold, decoded a few rows at a time. */
#ifndef VX_IO_TIFF_ROWS_H
#define VX_IO_TIFF_ROWS_H

#include "io/formats/tiff/pages.h"

/* Whether the page's chunks are read in this way. */
bool vx_tiff_by_rows(const vx_tiff_pages *pages, const page *p);

vx_tiff_rows *vx_tiff_rows_open(const vx_tiff_pages *pages, const page *p, uint32_t chunk);
void vx_tiff_rows_close(vx_tiff_rows *rows);

/* Gives what libtiff would. `first` counts from the chunk's top; going back starts again. */
voxcl_status vx_tiff_rows_read(vx_tiff_rows *rows, int64_t first, int64_t count,
                               unsigned char *bytes);

#endif
