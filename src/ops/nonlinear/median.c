/* median and percentile. */
#include "algo/rank/median.h"

#include <math.h>

#include "algo/common/label_keys.h"
#include "ops/morphology/label_windows.h"

enum {
    BOX,
    BALL,
};

static const char *const shapes[] = {[BOX] = "box", [BALL] = "ball", NULL};

typedef struct arguments {
    vx_args base;
    vx_per_axis radius;
    int shape;
    vx_edge edge;
    bool slices;
    double q; /* of percentile */
} arguments;

#define WINDOW_PARAMS                                                                              \
    {VX_PARAM(arguments, radius, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS,             \
     .help = "How far the window reaches. 0 leaves an axis alone."},                               \
        {VX_PARAM(arguments, shape, CHOICE), .choices = shapes, .fallback = "box",                 \
         .help = "A box reaches floor(radius); a ball holds the offsets d with "                   \
                 "sum((d / radius)^2) <= 1."},                                                     \
        VX_BORDER_PARAM(arguments), VX_FILL_PARAM(arguments), VX_SLICES_PARAM(arguments)

static const vx_param median_params[] = {WINDOW_PARAMS, {0}};

static const vx_param percentile_params[] = {
    WINDOW_PARAMS,
    {VX_PARAM(arguments, q, NUMBER), .required = true, .maximum = 100,
     .help = "The percentile: 0 is the minimum, 50 the median and 100 the maximum."},
    {0},
};

static int64_t count_cells(const vx_median *median)
{
    const int64_t *reach = median->stencil.before;
    int64_t cells = 0, d[3];
    for (d[2] = -reach[2]; d[2] <= reach[2]; d[2]++)
        for (d[1] = -reach[1]; d[1] <= reach[1]; d[1]++)
            for (d[0] = -reach[0]; d[0] <= reach[0]; d[0]++)
                cells += vx_median_holds(median, d);
    return cells;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    vx_median *median = node->state;
    vx_stencil *stencil = &median->stencil;
    const voxcl_info *input = vx_node_input(node, 0);
    VX_TRY(vx_stencil_set_border(stencil, args, &args->edge));
    VX_TRY(vx_check_fill(stencil->fill, input->type));
    stencil->fill = vx_number_cast(stencil->fill, input->type);

    VX_TRY(vx_args_radius(args, &args->radius, input, args->slices, median->radius));
    median->ball = args->shape == BALL;
    for (int axis = 0; axis < 3; axis++) {
        const double r = median->radius[axis];
        stencil->before[axis] = stencil->after[axis] =
            (int64_t)(median->ball ? r * sqrt(1 + VX_RADIUS_SLACK) : r + VX_RADIUS_SLACK);
    }
    VX_TRY(vx_stencil_check_cells(stencil));
    median->cells = count_cells(median);
    const double q = args->base.params == percentile_params ? args->q : 50;
    median->rank = vx_min((int64_t)((double)median->cells * q / 100), median->cells - 1);
    return vx_median_write_network(median, vx_is_float(input->type));
}

static void free_state(void *state)
{
    free(((vx_median *)state)->network);
}

static voxcl_status run(vx_job *job)
{
    const vx_median *median = job->node->state;
    return vx_median_can_select(median, job->node, job->target) ? vx_median_select(job, median)
           : vx_median_can_use_bitsets(job->node, job->target)  ? vx_median_by_bitsets(job)
                                                                : vx_median_by_sliding(job, median);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    const bool is_local =
        vx_median_can_select(node->state, node, target) || vx_median_can_use_bitsets(node, target);
    return is_local ? 0 : vx_median_sliding_scratch(node->state, node, target, output);
}

/* A label that fills most of a window is its median however the labels are numbered. */
static vx_result *on_labels(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    vx_window window = {0};
    if (vx_stencil_set_border(&window.stencil, args, &args->edge) != VOXCL_OK ||
        vx_args_radius(args, &args->radius, &input->info, args->slices, window.radius) != VOXCL_OK)
        return NULL;
    if (vx_number_to_double(window.stencil.fill) != 0)
        return vx_refuse("fill: outside an image of labels there is only 0");
    const voxcl_info endless = {.shape = {VX_MAX_RADIUS, VX_MAX_RADIUS, VX_MAX_RADIUS}};
    vx_window_fit(&window, args->shape != BALL, &endless);
    vx_result *keys = vx_keys_of_labels(b, input, VX_RISING);
    return vx_labels_of_keys(b, vx_majority(b, keys, &window), input, VX_RISING);
}

#define SHARED                                                                                     \
    .values = VX_SAME_VALUES, .family = "nonlinear", .kind = VX_STENCIL, .many_frames = true,      \
    .state_size = sizeof(vx_median), .infer = infer, .free_state = free_state,                     \
    .region = vx_stencil_region, .run = run, .scratch = scratch, .explain = vx_stencil_explain,    \
    .apply = vx_apply_widest

const vx_op vx_op_median = {
    .name = "median",
    .summary = "Remove speckle and keep edges: the middle value of each neighbourhood",
    .details = "SciPy's median_filter. Exact, and keeps the type. A NaN in the window gives NaN. "
               "Windows of up to 125 voxels are much the fastest; the cost of a larger one grows "
               "with its cross-section, not its volume.\n\n"
               "On labels a voxel takes the one that fills over half of its window, and if none "
               "does it keeps its own.",
    .params = median_params,
    .on_labels = on_labels,
    SHARED,
};

const vx_op vx_op_percentile = {
    .name = "percentile",
    .summary = "Estimate a background or an envelope: a percentile of each neighbourhood",
    .details =
        "SciPy's percentile_filter: of a window's n values in rising order, the one at index "
        "int(n * q / 100), from 0. Exact, and keeps the type. A NaN in the window gives "
        "NaN. It costs what median does.",
    .params = percentile_params,
    .on_labels = vx_refuse_to_rank_labels,
    SHARED,
};
