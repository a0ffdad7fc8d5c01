/* Sums with a given row of weights for each axis. */
#include "algo/stencil/stencil.h"

typedef struct arguments {
    vx_args base;
    vx_result *weights[3];
    vx_edge edge;
} arguments;

#define WEIGHTS_PARAM(name, axis, text)                                                            \
    {                                                                                              \
        VX_NAMED_PARAM(name, arguments, weights[axis], MATRIX), .help = (text)                     \
    }

static const vx_param params[] = {
    WEIGHTS_PARAM("x", VOXCL_X, "The weights along x: one row of an odd number, such as 1,2,1."),
    WEIGHTS_PARAM("y", VOXCL_Y, "The same along y."),
    WEIGHTS_PARAM("z", VOXCL_Z, "The same along z."),
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    {0},
};

typedef struct state {
    vx_stencil stencil;
    int inputs[3]; /* that have each axis's weights; 0 if it has none */
} state;

static voxcl_status add_weights(vx_node *node, vx_result *weights, voxcl_axis axis)
{
    state *s = node->state;
    const int64_t count = weights->info.shape[VOXCL_X];
    if (vx_info_samples(&weights->info) != count || count % 2 == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it must be one row of an odd number of weights");
    if (count / 2 > VX_MAX_RADIUS)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "its radius is outside the range 0 to %d",
                       VX_MAX_RADIUS);
    if (!vx_has_axis(vx_node_input(node, 0), axis))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the image has no such axis");
    s->stencil.before[axis] = s->stencil.after[axis] = count / 2;
    s->inputs[axis] = node->input_count;
    return vx_node_add_input(node, weights, true);
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    s->stencil = (vx_stencil){.fold = VX_SUM, .separable = true};
    for (int i = 0; i < 3; i++) {
        const bool transposed = VX_ARG(args, weights[i])->transposed;
        const voxcl_axis axis = (voxcl_axis)(transposed && i < 2 ? 1 - i : i);
        if (args->weights[i])
            VX_TRY(vx_add_context(add_weights(node, args->weights[i], axis), params[i].name));
    }
    if (node->input_count == 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "x=, y= or z= is required");
    s->stencil.separable = vx_stencil_cells(&s->stencil) > 1;
    vx_give_real(node);
    return vx_stencil_set_border(&s->stencil, args, &args->edge);
}

/* No pass runs along an axis with a single weight, so that goes into the longest row, or into the
 * first if all are single. */
static void move_single_weights(const vx_stencil *stencil, double *weights)
{
    double scale = 1, *longest = weights;
    int64_t most = 1;
    for (int axis = 0; axis < 3; weights += vx_stencil_size(stencil, axis++)) {
        const int64_t count = vx_stencil_size(stencil, axis);
        if (count == 1) {
            scale *= *weights;
            *weights = 1;
        } else if (count > most) {
            longest = weights;
            most = count;
        }
    }
    for (int64_t i = 0; i < most; i++)
        longest[i] *= scale;
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    double *weights = vx_job_alloc(job, vx_stencil_span(&s->stencil), sizeof *weights);
    if (!weights)
        return VOXCL_ERROR_MEMORY;
    double *next = weights;
    for (int axis = 0; axis < 3; axis++) {
        vx_view row;
        if (s->inputs[axis])
            VX_TRY(vx_job_host_input(job, s->inputs[axis], &row));
        for (int64_t i = 0; i < vx_stencil_size(&s->stencil, axis); i++)
            *next++ = s->inputs[axis] ? vx_window_cell(&row, i) : 1;
    }
    move_single_weights(&s->stencil, weights);
    return vx_run_stencil(job, weights);
}

const vx_op vx_op_separable = {
    .name = "separable",
    .family = "linear",
    .summary = "Sum each neighbourhood with given weights along each axis",
    .details = "correlate with the outer product of the rows of weights, at the cost of one short "
               "filter for each axis. An axis with no weights is left alone. Gives float32, or "
               "float64 from float64.",
    .params = params,
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer,
    .region = vx_stencil_region,
    .run = run,
    .scratch = vx_stencil_scratch,
    .explain = vx_stencil_explain,
    .apply = vx_apply_widest,
};
