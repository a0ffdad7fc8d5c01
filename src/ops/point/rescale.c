/* A range that the image decides is a table, which the map, a point operation, reads. */
#include <float.h>
#include <math.h>

#include "ops/reduce/reduce.h"

enum {
    IN_RANGE,
    OUT_RANGE,
    CHOSEN, /* for the map alone: the table */
};

static const voxcl_param_info params[] = {
    [IN_RANGE] = {.name = "in_range",
                  .kind = VOXCL_PARAM_RANGE,
                  .fallback = "0%,100%",
                  .help = "Two values, or two percentiles such as 1%,99.8%."},
    [OUT_RANGE] = {.name = "out_range",
                   .kind = VOXCL_PARAM_RANGE,
                   .fallback = "0,1",
                   .help = "What those two become."},
    {0},
};

typedef struct state {
    double from[2], to[2];
} state;

static voxcl_status infer_range(vx_node *node, const vx_args *args)
{
    const double *from = args->at[IN_RANGE].per_axis.value,
                 *to = args->at[OUT_RANGE].per_axis.value;
    *(state *)node->state = (state){{from[0], from[1]}, {to[0], to[1]}};
    return VOXCL_OK;
}

static voxcl_status run_range(vx_job *job)
{
    double found[2];
    VX_TRY(vx_sweep_percentiles(job, ((const state *)job->node->state)->from, found));
    vx_rows_put(vx_job_rows(job), "lower", vx_double(found[0]));
    vx_rows_put(vx_job_rows(job), "upper", vx_double(found[1]));
    return vx_rows_end_row(vx_job_rows(job), true);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)output;
    return vx_percentile_scratch(target, vx_node_input(node, 0)->type,
                                 ((const state *)node->state)->from);
}

static const vx_op range_op = {
    .name = "rescale range",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .spans_time = true,
    .sweeps = VX_PERCENTILE_SWEEPS,
    .state_size = sizeof(state),
    .infer = infer_range,
    .run = run_range,
    .scratch = scratch,
};

static voxcl_status infer_map(vx_node *node, const vx_args *args)
{
    vx_give_real(node);
    VX_TRY(infer_range(node, args));
    const double *to = ((const state *)node->state)->to;
    if (vx_node_output(node)->type == VOXCL_FLOAT32 && fmax(-to[0], to[1]) > FLT_MAX)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "out_range: float32 cannot hold it; start with cast type=float64");
    vx_result *chosen = args->at[CHOSEN].result;
    return chosen ? vx_node_add_input(node, chosen, true) : VOXCL_OK;
}

/* The input range is scaled by a power of two to a width of about 1, so that nothing overflows or
 * vanishes. Its start goes in two parts, which together keep bits that one float32 would lose. */
static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)frame;
    const state *s = node->state;
    const double low = table ? vx_column_number(vx_rows_find(table, "lower"), 0).f : s->from[0];
    const double high = table ? vx_column_number(vx_rows_find(table, "upper"), 0).f : s->from[1];
    const voxcl_type input = vx_node_input(node, 0)->type;
    const voxcl_type real =
        input != VOXCL_FLOAT32 && voxcl_type_size(input) >= 4 ? VOXCL_FLOAT64 : VOXCL_FLOAT32;

    const int64_t limit = input == VOXCL_FLOAT64 ? 1000 : 120;
    const double size = high > low ? high / 2 - low / 2 : fabs(low);
    const double scale = size > 0 ? ldexp(1, (int)-vx_clamp(ilogb(size), -limit, limit)) : 1;
    const double start = (float)(low * scale);
    return (vx_formula){
        .file = "ops/point/rescale.cl",
        .gives = real,
        .scalars = {{real, vx_double(scale)},
                    {real, vx_double(start)},
                    {real, vx_double(low * scale - start)},
                    {real, vx_double(high > low ? high * scale - low * scale : FLT_MIN)},
                    {real, vx_double(s->to[0])},
                    {real, vx_double(s->to[1])}},
    };
}

static const vx_op map_op = {
    .name = "rescale",
    .kind = VX_POINT,
    .state_size = sizeof(state),
    .infer = infer_map,
    .formula = formula,
};

static voxcl_image *compose(voxcl_image *input, const vx_args *args)
{
    const vx_per_axis *from = &args->at[IN_RANGE].per_axis;
    if (!*from->unit && from->value[0] == from->value[1]) {
        vx_set_error(VOXCL_ERROR_ARGUMENT, "in_range: its two values must differ");
        return NULL;
    }
    vx_args with_range = *args;
    vx_result *range = *from->unit ? vx_apply(&range_op, input, args) : NULL;
    with_range.at[CHOSEN].result = range;
    vx_result *mapped = range || !*from->unit ? vx_apply(&map_op, input, &with_range) : NULL;
    if (mapped)
        mapped->values = range;
    else
        vx_result_release(range);
    return (voxcl_image *)mapped;
}

const vx_op vx_op_rescale = {
    .name = "rescale",
    .family = "point",
    .summary = "Map one range of values linearly onto another",
    .details = "The result is clipped to out_range, and NaN stays. Percentiles are NumPy's, of the "
               "finite values of all channels and time points together: exact for 8- and 16-bit "
               "integers and at 0% and 100%, and otherwise within 1/4096 of the image's range. "
               "With percentiles it reports lower and upper; where those are equal, that value "
               "goes to the start of out_range. Gives float32, or float64 from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
