#include "ops/point/threshold.h"

#include <math.h>

enum {
    LOWER,
    UPPER,
    ABOVE,
    BELOW,
    LIMITS,
};

typedef struct arguments {
    vx_args base;
    vx_number limits[LIMITS], inside, outside;
    voxcl_type type;
} arguments;

static const vx_param params[] = {
    {VX_NAMED_PARAM("lower", arguments, limits[LOWER], NUMBER), .help = "Inside is x >= lower."},
    {VX_NAMED_PARAM("upper", arguments, limits[UPPER], NUMBER), .help = "Inside is x <= upper."},
    {VX_NAMED_PARAM("above", arguments, limits[ABOVE], NUMBER), .help = "Inside is x > above."},
    {VX_NAMED_PARAM("below", arguments, limits[BELOW], NUMBER), .help = "Inside is x < below."},
    {VX_PARAM(arguments, inside, NUMBER), .fallback = "1", .help = "The result inside."},
    {VX_PARAM(arguments, outside, NUMBER), .fallback = "0", .help = "The result outside."},
    {VX_PARAM(arguments, type, TYPE), .fallback = "uint8",
     .help = "The result's type, to which inside and outside are cast."},
    {0},
};

typedef struct state {
    vx_interval interval;
    vx_number inside, outside;
} state;

vx_interval vx_interval_all(voxcl_type type)
{
    type = vx_value_type(type);
    return (vx_interval){type, vx_type_lowest(type), vx_type_highest(type)};
}

/* Moving the limits to values of the image's own type makes the kernel's comparison exact. */
void vx_interval_limit(vx_interval *interval, vx_number limit, int side, bool strict)
{
    vx_number bound, *end = side > 0 ? &interval->lower : &interval->upper;
    if (!vx_number_bound(limit, interval->type, side, strict, &bound)) {
        interval->lower = vx_type_highest(interval->type);
        interval->upper = vx_type_lowest(interval->type);
    } else if (vx_number_compare(bound, *end) * side > 0) {
        *end = bound;
    }
}

vx_formula vx_threshold_formula(const vx_interval *interval, voxcl_type type, vx_number inside,
                                vx_number outside)
{
    return (vx_formula){
        .file = "ops/point/threshold.cl",
        .defines = {{"IS_FLOAT", vx_is_float(interval->type)}},
        .scalars = {{interval->type, interval->lower},
                    {interval->type, interval->upper},
                    {type, inside},
                    {type, outside}},
    };
}

static int side_of(int limit)
{
    return limit == LOWER || limit == ABOVE ? 1 : -1;
}

static voxcl_status read_limits(vx_interval *interval, const arguments *args)
{
    bool limited = false;
    for (int i = LOWER; i < LIMITS; i++) {
        if (!VX_GIVEN(args, limits[i]))
            continue;
        if (isnan(vx_number_to_double(args->limits[i])))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: it takes a number, not nan", params[i].name);
        for (int j = LOWER; j < i; j++)
            if (VX_GIVEN(args, limits[j]) && side_of(j) != side_of(i) &&
                vx_number_compare(args->limits[i], args->limits[j]) * side_of(i) > 0)
                return vx_fail(VOXCL_ERROR_ARGUMENT,
                               "%s= and %s= are the wrong way round: no value can meet both",
                               params[j].name, params[i].name);
        vx_interval_limit(interval, args->limits[i], side_of(i), i >= ABOVE);
        limited = true;
    }
    if (!limited)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "give at least one of lower=, upper=, above= and below=");
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    s->interval = vx_interval_all(vx_node_input(node, 0)->type);
    VX_TRY(read_limits(&s->interval, args));
    s->inside = args->inside;
    s->outside = args->outside;
    const bool is_mask =
        vx_number_to_double(s->inside) == 1 && vx_number_to_double(s->outside) == 0;
    vx_node_output(node)->type = args->type;
    vx_node_output(node)->role = is_mask ? VOXCL_MASK : VOXCL_INTENSITY;
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    const state *s = node->state;
    return vx_threshold_formula(&s->interval, node->images.items->type, s->inside, s->outside);
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args, (void)result;
    from->values_of = NULL;
}

const vx_op vx_op_threshold = {
    .name = "threshold",
    .values = VX_MAPPED,
    .family = "point",
    .summary = "Mark the values within limits",
    .details = "Give at least one limit. Values are compared as real numbers, so lower=2.5 on "
               "integers starts at 3. NaN is outside. With the default inside and outside, the "
               "result is a mask.",
    .params = params,
    .kind = VX_POINT,
    .state_size = sizeof(state),
    .infer = infer,
    .formula = formula,
    .lineage = lineage,
};
