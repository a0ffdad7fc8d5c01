/* The mean and the variance of each box, and what is made of them. */
#ifndef VX_ALGO_STENCIL_WINDOW_MOMENTS_H
#define VX_ALGO_STENCIL_WINDOW_MOMENTS_H

#include "algo/stencil/stencil.h"

/* In the order of window_moments.cl. All but the last give a mask. */
typedef enum vx_moments_use {
    VX_SAUVOLA,
    VX_NIBLACK,
    VX_ABOVE_MEAN,
    VX_VARIANCE,
} vx_moments_use;

/* A node's state. */
typedef struct vx_window_moments {
    vx_stencil stencil;
    vx_moments_use use;
    double k, range, offset; /* as local_threshold's */
} vx_window_moments;

/* Sizes the stencil from `radius`. That and `edge` are fields of `args`. */
voxcl_status vx_moments_window(vx_node *node, const void *args, const vx_per_axis *radius,
                               const vx_edge *edge, bool slices);

voxcl_status vx_run_window_moments(vx_job *job);
int64_t vx_window_moments_scratch(const vx_node *node, const vx_target *target,
                                  const vx_box *output);

#define VX_WINDOW_MOMENTS_OP                                                                       \
    .kind = VX_STENCIL, .many_frames = true, .state_size = sizeof(vx_window_moments),              \
    .region = vx_stencil_region, .run = vx_run_window_moments,                                     \
    .scratch = vx_window_moments_scratch, .apply = vx_apply_widest

#endif
