#include <math.h>

#include "algo/common/op.h"

enum {
    LOWER,
    UPPER,
};

typedef struct arguments {
    vx_args base;
    vx_number limits[2];
} arguments;

static const vx_param params[] = {
    {VX_NAMED_PARAM("lower", arguments, limits[LOWER], NUMBER), .help = "The least value to keep."},
    {VX_NAMED_PARAM("upper", arguments, limits[UPPER], NUMBER), .help = "The greatest."},
    {0},
};

typedef struct state {
    vx_number limits[2];
} state;

static voxcl_status read_limit(const arguments *args, int which, voxcl_type type, vx_number *limit)
{
    *limit = which == LOWER ? vx_type_lowest(type) : vx_type_highest(type);
    if (!VX_GIVEN(args, limits[which]))
        return VOXCL_OK;
    vx_number given = args->limits[which];
    if (isnan(vx_number_to_double(given)))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: it takes a number, not nan", params[which].name);
    if (given.type == VOXCL_FLOAT64 && !vx_is_float(type))
        given.f = which == LOWER ? ceil(given.f) : floor(given.f);
    *limit = vx_number_cast(given, type);
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    const voxcl_type type = vx_node_input(node, 0)->type;
    const bool has_lower = VX_GIVEN(args, limits[LOWER]), has_upper = VX_GIVEN(args, limits[UPPER]);
    if (!has_lower && !has_upper)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "give lower=, upper= or both");
    VX_TRY(read_limit(args, LOWER, type, &s->limits[LOWER]));
    VX_TRY(read_limit(args, UPPER, type, &s->limits[UPPER]));
    if (has_lower && has_upper && vx_number_compare(args->limits[LOWER], args->limits[UPPER]) > 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "lower= and upper= are the wrong way round");
    if (vx_number_compare(s->limits[LOWER], s->limits[UPPER]) > 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "no %s lies between lower= and upper=; start with cast type=float32",
                       voxcl_type_name(type));
    /* A limit merges labels, and may give a mask a third value. */
    voxcl_info *output = vx_node_output(node);
    const bool keeps_mask =
        vx_number_to_double(s->limits[LOWER]) <= 0 && vx_number_to_double(s->limits[UPPER]) >= 1;
    if (output->role == VOXCL_LABELS || (output->role == VOXCL_MASK && !keeps_mask))
        output->role = VOXCL_INTENSITY;
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    const state *s = node->state;
    const voxcl_type type = node->images.items->type;
    return (vx_formula){
        .file = "ops/point/clip.cl",
        .scalars = {{type, s->limits[LOWER]}, {type, s->limits[UPPER]}},
    };
}

const vx_op vx_op_clip = {
    .name = "clip",
    .values = VX_SAME_VALUES,
    .family = "point",
    .summary = "Bring values within limits",
    .details = "Give at least one limit. Keeps the type, and NaN. On integers a fractional limit "
               "moves inwards, so lower=2.5 raises to 3.",
    .params = params,
    .kind = VX_POINT,
    .state_size = sizeof(state),
    .infer = infer,
    .formula = formula,
};
