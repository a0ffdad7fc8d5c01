/* The components above one level, with seeds above another. */
#include <math.h>

#include "ops/segmentation/hysteresis.h"

typedef struct arguments {
    vx_args base;
    vx_number lower, upper;
    vx_connectivity connectivity;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, lower, NUMBER), .required = true,
     .help = "Every voxel of an object is above this."},
    {VX_PARAM(arguments, upper, NUMBER), .required = true,
     .help = "At least one voxel of an object is above this."},
    VX_CONNECTIVITY_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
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

static vx_result *above(vx_builder *b, vx_result *input, vx_number level)
{
    return vx_call(b, "threshold", input, {"above", .number = level});
}

static vx_formula sum_formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)node, (void)table, (void)frame;
    return (vx_formula){.file = "ops/segmentation/hysteresis.cl"};
}

static const vx_op sum_op = {
    .name = "sum",
    .kind = VX_POINT,

    .formula = sum_formula,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    if (vx_require_one_channel(&input->info) != VOXCL_OK ||
        vx_check_levels(args->lower, args->upper) != VOXCL_OK)
        return NULL;
    vx_result *classes =
        vx_step(b, &sum_op, NULL, above(b, input, args->lower), above(b, input, args->upper));
    const vx_connectivity connectivity = args->connectivity;
    return vx_components_of(b, classes,
                            (vx_components){connectivity, args->slices, .painting = VX_SEEDED});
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
