/* A PNG file's bytes, for libpng to read in order, with the pixels already inflated.
 *
 * Half of libpng's time goes on inflating with zlib, and it can use no other. So the pixel chunks
 * are inflated here, by the faster codec, and handed on as blocks that are stored uncompressed. */
#ifndef VX_IO_PNG_FEED_H
#define VX_IO_PNG_FEED_H

#include "io/stream.h"

typedef struct vx_png_feed vx_png_feed;

/* Fails if the file ends within its pixels, or is too short for its stated size. */
vx_png_feed *vx_png_feed_open(vx_stream *file);
void vx_png_feed_close(vx_png_feed *feed);

/* The pixel chunks that it gives have no valid CRC: their data are checked against their zlib
 * checksum. */
voxcl_status vx_png_feed_read(vx_png_feed *feed, unsigned char *bytes, size_t count);
void vx_png_feed_rewind(vx_png_feed *feed);

#endif
