/* A deflate encoder (RFC 1951) for masks and labels.
 *
 * General encoders index every byte, and must then search long chains to pack these well, because
 * each position looks like a thousand others. This one knows the size of a sample, and indexes only
 * where the value changes. That is about three times faster than zlib-ng at the same size. */
#ifndef VX_IO_DEFLATE_RUNS_H
#define VX_IO_DEFLATE_RUNS_H

#include "io/flate.h"

/* As vx_deflate_blocks, but leaves `flow` as it is if the data are too varied for it. */
voxcl_status vx_deflate_runs(vx_flow *flow, vx_grain grain);

#endif
