/* A JPEG of several scans, such as a progressive one, decoded from top to bottom in one pass.
 *
 * Left to itself libjpeg takes the scans in turn, and keeps every coefficient: twice the picture's
 * size. Here each scan has a decompressor that is shown no other, and they go down the picture
 * together, sharing a few rows of coefficients. That of the last scan gives the pixels. */
#ifndef VX_IO_JPEG_SCANS_H
#define VX_IO_JPEG_SCANS_H

#include "io/jpeg/library.h"

typedef struct vx_jpeg_scans vx_jpeg_scans;

/* Finds the scans. */
vx_jpeg_scans *vx_jpeg_scans_create(vx_stream *input);
void vx_jpeg_scans_free(vx_jpeg_scans *scans);

/* These stand in for vx_jpeg_read_header and jpeg_start_decompress, and jump on failure. */
void vx_jpeg_scans_read_header(vx_jpeg_scans *scans, vx_jpeg_reader *last, vx_jpeg_errors *errors);
void vx_jpeg_scans_start(vx_jpeg_scans *scans);

#endif
