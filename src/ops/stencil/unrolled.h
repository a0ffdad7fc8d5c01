/* Launching march.cl and tiles.cl. */
#ifndef VX_OPS_STENCIL_UNROLLED_H
#define VX_OPS_STENCIL_UNROLLED_H

#include "ops/stencil/pass.h"

static inline bool vx_takes_tiles(const vx_stencil *s)
{
    return vx_stencil_size(s, VOXCL_Z) > 1 && (!s->separable || s->before[VOXCL_Y] > 0);
}

voxcl_status vx_launch_unrolled(vx_job *job, const vx_pass *pass);

#endif
