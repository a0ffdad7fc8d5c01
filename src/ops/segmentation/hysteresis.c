/* The components above one level, with seeds above another. */
#include <math.h>

#include "ops/point/threshold.h"
#include "ops/segmentation/hysteresis.h"

enum {
    LOWER,
    UPPER,
    CONNECTIVITY,
    SLICES,
};

static const voxcl_param_info params[] = {
    [LOWER] = {.name = "lower",
               .kind = VOXCL_PARAM_NUMBER,
               .required = true,
               .help = "Every voxel of an object is above this."},
    [UPPER] = {.name = "upper",
               .kind = VOXCL_PARAM_NUMBER,
               .required = true,
               .help = "At least one voxel of an object is above this."},
    [CONNECTIVITY] = VX_CONNECTIVITY_PARAM,
    [SLICES] = VX_SLICES_PARAM,
    {0},
};

voxcl_status vx_check_levels(vx_number lower, vx_number upper)
{
    const bool bad_lower = isnan(vx_number_to_double(lower));
    if (bad_lower || isnan(vx_number_to_double(upper)))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: it takes a number, not nan",
                       bad_lower ? "lower" : "upper");
    if (vx_number_compare(lower, upper) > 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "lower= is above upper=; swap them");
    return VOXCL_OK;
}

static voxcl_status infer_above(vx_node *node, const vx_args *args)
{
    vx_interval *interval = node->state;
    *interval = vx_interval_all(vx_node_input(node, 0)->type);
    vx_interval_limit(interval, args->at[0].number, 1, true);
    vx_node_output(node)->type = VOXCL_UINT8;
    return VOXCL_OK;
}

static vx_formula above_formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    return vx_threshold_formula(node->state, VOXCL_UINT8, vx_int(1), vx_int(0));
}

static const vx_op above_op = {
    .name = "threshold",
    .kind = VX_POINT,
    .state_size = sizeof(vx_interval),
    .infer = infer_above,
    .formula = above_formula,
};

static voxcl_status infer_sum(vx_node *node, const vx_args *args)
{
    return vx_node_add_input(node, args->at[0].result, false);
}

static vx_formula sum_formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)node, (void)table, (void)frame;
    return (vx_formula){.file = "ops/segmentation/hysteresis.cl"};
}

static const vx_op sum_op = {
    .name = "sum",
    .kind = VX_POINT,
    .infer = infer_sum,
    .formula = sum_formula,
};

static voxcl_image *compose(voxcl_image *input, const vx_args *args)
{
    if (vx_require_one_channel(&input->result.info) != VOXCL_OK ||
        vx_check_levels(args->at[LOWER].number, args->at[UPPER].number) != VOXCL_OK)
        return NULL;
    vx_result *weak = vx_apply(&above_op, input, &(vx_args){.at = {args->at[LOWER]}});
    vx_result *strong = vx_apply(&above_op, input, &(vx_args){.at = {args->at[UPPER]}});
    vx_result *classes =
        vx_apply(&sum_op, (voxcl_image *)weak, &(vx_args){.at = {{.result = strong}}});
    vx_result_release(weak);
    vx_result_release(strong);
    const vx_connectivity connectivity = (vx_connectivity)args->at[CONNECTIVITY].number.i;
    return vx_follow_seeds(classes,
                           (vx_components){connectivity, args->at[SLICES].number.i, VX_SEEDED});
}

const vx_op vx_op_hysteresis = {
    .name = "hysteresis",
    .family = "segmentation",
    .summary = "Keep what is above one level and connected to what is above another",
    .details = "scikit-image's apply_hysteresis_threshold: a mask of the connected objects of "
               "x > lower in which some x > upper. Values are compared as real numbers, and NaN "
               "is outside.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
