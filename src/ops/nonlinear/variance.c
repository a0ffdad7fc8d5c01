#include "algo/stencil/window_moments.h"

typedef struct arguments {
    vx_args base;
    vx_per_axis radius;
    vx_edge edge;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, radius, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS,
     .help = "How far the box reaches, rounded down to whole voxels."},
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {0},
};

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    ((vx_window_moments *)node->state)->use = VX_VARIANCE;
    vx_give_real(node);
    return vx_moments_window(node, args, &args->radius, &args->edge, args->slices);
}

const vx_op vx_op_variance = {
    .name = "variance",
    .family = "nonlinear",
    .summary = "Find texture: the variance of each box",
    .details = "With ddof 0, over a box of size 2 * radius + 1. It is as accurate on a bright "
               "ground as on a dark one, and exactly 0 where the box is flat. A NaN or an infinity "
               "gives NaN in the boxes that hold it. Gives float32, or float64 from float64.",
    .params = params,
    .infer = infer,
    VX_WINDOW_MOMENTS_OP,
};
