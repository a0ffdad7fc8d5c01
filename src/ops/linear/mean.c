#include "algo/stencil/stencil.h"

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
    double radius[3];
    VX_TRY(vx_args_radius(args, &args->radius, vx_node_input(node, 0), args->slices, radius));
    vx_stencil *stencil = node->state;
    *stencil = (vx_stencil){.fold = VX_MEAN, .separable = true};
    for (int axis = 0; axis < 3; axis++)
        stencil->before[axis] = stencil->after[axis] = (int64_t)(radius[axis] + VX_RADIUS_SLACK);
    vx_give_real(node);
    return vx_stencil_set_border(stencil, args, &args->edge);
}

/* The kth sample along an axis has a share of 1 / k in the mean of the first k. */
static voxcl_status run(vx_job *job)
{
    const vx_stencil *stencil = job->node->state;
    double *shares = vx_job_alloc(job, vx_stencil_span(stencil), sizeof *shares), *next = shares;
    if (!shares)
        return VOXCL_ERROR_MEMORY;
    for (int axis = 0; axis < 3; axis++)
        for (int64_t k = 1; k <= vx_stencil_size(stencil, axis); k++)
            *next++ = 1 / (double)k;
    return vx_run_stencil(job, shares);
}

const vx_op vx_op_mean = {
    .name = "mean",
    .values = VX_SAME_SCALE,
    .family = "linear",
    .summary = "Blur with the average of a box",
    .details = "SciPy's uniform_filter of size 2 * radius + 1. A constant stays exactly that "
               "constant, and a NaN or an infinity reaches only the windows that hold it. A large "
               "radius takes little longer than a small one. Gives float32, or float64 from "
               "float64.",
    .params = params,
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(vx_stencil),
    .infer = infer,
    .region = vx_stencil_region,
    .run = run,
    .scratch = vx_stencil_scratch,
    .explain = vx_stencil_explain,
    .apply = vx_apply_widest,
};
