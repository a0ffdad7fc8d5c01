/* A deflate encoder (RFC 1951) for speckle: few values and short runs, as in the threshold of a
 * noisy image.
 *
 * General encoders look up the next four bytes, which here say almost nothing. This one numbers the
 * values, and looks up as many samples as it takes to tell places apart. */
#ifndef VX_IO_DEFLATE_SPECKLE_H
#define VX_IO_DEFLATE_SPECKLE_H

#include "io/flate.h"

/* As vx_deflate_blocks, but leaves `flow` as it is unless the data are speckle. */
voxcl_status vx_deflate_speckle(vx_flow *flow, vx_grain grain);

#endif
