/* Any rank of any footprint. The footprint's cells are known only when the node runs, so each job
 * completes its own copy of the node's state. */
#include <inttypes.h>

#include "algo/rank/median.h"

typedef struct arguments {
    vx_args base;
    vx_result *footprint;
    int64_t index;
    vx_edge edge;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, footprint, MATRIX), .required = true,
     .help = "The window: the non-zero voxels of an image, or of text such as "
             "0,1,0;1,1,1;0,1,0, centred at size / 2."},
    {VX_PARAM(arguments, index, INTEGER), .maximum = 1 << 24,
     .help = "Which of the window's n values in rising order, from 0. Without it, the "
             "median: n / 2, rounded down."},
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    {0},
};

enum {
    MIDDLE = -1,
};

typedef struct state {
    vx_stencil footprint;
    vx_median median;
} state;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    const voxcl_type type = vx_node_input(node, 0)->type;
    VX_TRY(vx_stencil_set_border(&s->footprint, args, &args->edge));
    VX_TRY(vx_check_fill(s->footprint.fill, type));
    s->footprint.fill = vx_number_cast(s->footprint.fill, type);
    VX_TRY(vx_stencil_from_image(node, args, &args->footprint, false, false));

    /* The methods reach equally far to both sides, which an even footprint does not. */
    s->median.stencil = s->footprint;
    for (int axis = 0; axis < 3; axis++)
        s->median.stencil.after[axis] = s->footprint.before[axis];
    s->median.of_footprint = &s->footprint;
    s->median.rank = VX_GIVEN(args, index) ? args->index : MIDDLE;
    return vx_stencil_check_cells(&s->median.stencil);
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    const vx_stencil *both_sides = &((const state *)node->state)->median.stencil;
    vx_region needed = vx_stencil_region(node, input, output);
    for (int axis = 0; axis < 3; axis++)
        needed.box.stop[axis] = output->stop[axis] + both_sides->after[axis];
    return needed;
}

static voxcl_status run(vx_job *job)
{
    vx_median median = ((const state *)job->node->state)->median;
    double *cells;
    VX_TRY(vx_stencil_weights(job, false, &cells));
    median.footprint = cells;
    for (int64_t i = 0; i < vx_stencil_cells(median.of_footprint); i++)
        median.cells += cells[i] != 0;
    if (median.cells == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "footprint: it is all zeros; give at least one other voxel");
    median.rank = median.rank == MIDDLE ? median.cells / 2 : median.rank;
    if (median.rank >= median.cells)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "index: %" PRId64 " is outside the footprint's range, 0 to %" PRId64,
                       median.rank, median.cells - 1);

    VX_TRY(vx_median_write_network(&median, vx_is_float(vx_node_input(job->node, 0)->type)));
    const voxcl_status status = vx_median_can_select(&median, job->node, job->target)
                                    ? vx_median_select(job, &median)
                                    : vx_median_by_sliding(job, &median);
    free(median.network);
    return status;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    return vx_median_sliding_scratch(&((const state *)node->state)->median, node, target, output);
}

const vx_op vx_op_rank = {
    .name = "rank",
    .family = "nonlinear",
    .summary = "The median, or any other rank, of a neighbourhood of any shape",
    .details = "SciPy's rank_filter, for windows that median and percentile do not have: even, "
               "off-centre or irregular ones. Exact, and keeps the type. A NaN in the window "
               "gives NaN.",
    .params = params,
    .kind = VX_STENCIL,
    .values = VX_SAME_VALUES,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer,
    .region = region,
    .run = run,
    .scratch = scratch,
    .explain = vx_stencil_explain,
    .apply = vx_apply_widest,
    .on_labels = vx_refuse_to_rank_labels,
};
