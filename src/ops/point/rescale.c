/* A range that the image decides is a table, which the map, a point operation, reads. */
#include <float.h>
#include <math.h>

#include "algo/reduce/reduce.h"

typedef struct arguments {
    vx_args base;
    vx_per_axis in_range, out_range;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, in_range, RANGE), .fallback = "0%,100%",
     .help = "Two values, or two percentiles such as 1%,99.8%."},
    {VX_PARAM(arguments, out_range, RANGE), .fallback = "0,1", .help = "What those two become."},
    {0},
};

typedef struct state {
    double from[2], to[2];
} state;

/* Colours share one range, which keeps their hues. */
static int64_t range_count(const voxcl_info *image)
{
    return image->role == VOXCL_COLOUR ? 1 : image->shape[VOXCL_C];
}

static voxcl_status run_range(vx_job *job)
{
    const int64_t count = range_count(vx_node_input(job->node, 0));
    double(*found)[2] = vx_job_alloc(job, count, sizeof *found);
    if (!found)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_scan_percentiles(job, ((const state *)job->node->state)->from, count, found));
    for (int64_t i = 0; i < count; i++) {
        vx_rows_put(vx_job_rows(job), "lower", vx_double(found[i][0]));
        vx_rows_put(vx_job_rows(job), "upper", vx_double(found[i][1]));
        VX_TRY(vx_rows_end_row(vx_job_rows(job), true));
    }
    return VOXCL_OK;
}

static int64_t range_scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)node, (void)output;
    return vx_percentile_scratch(target);
}

static const vx_op range_op = {
    .name = "rescale range",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .spans_time = true,
    .many_frames = true,
    .scans = VX_PERCENTILE_SCANS,
    .state_size = sizeof(state),
    .run = run_range,
    .scratch = range_scratch,
};

static voxcl_status infer_map(vx_node *node, const void *args)
{
    (void)args;
    vx_give_real(node);
    const double *to = ((const state *)node->state)->to;
    if (vx_node_output(node)->type == VOXCL_FLOAT32 && fmax(-to[0], to[1]) > FLT_MAX)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "out_range: float32 cannot hold it; start with cast type=float64");
    return VOXCL_OK;
}

/* The input range is scaled by a power of two to a width of about 1, so that nothing overflows or
 * vanishes. Its start goes in two parts, which together keep bits that one float32 would lose. */
static vx_formula formula_of_row(const vx_node *node, const vx_rows *table, size_t row)
{
    const state *s = node->state;
    const double low = table ? vx_column_number(vx_rows_find(table, "lower"), row).f : s->from[0];
    const double high = table ? vx_column_number(vx_rows_find(table, "upper"), row).f : s->from[1];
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

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)frame;
    return formula_of_row(node, table, 0);
}

static const vx_op map_op = {
    .name = "rescale",
    .kind = VX_POINT,
    .state_size = sizeof(state),
    .infer = infer_map,
    .formula = formula,
};

enum {
    TERMS = 6, /* the formula's scalars */
    MOST_LANES = 16,
};

/* Each term has a row with its value for each channel, and again for a vector that starts at the
 * last. */
static int64_t term_row(const vx_node *node)
{
    return vx_node_input(node, 0)->shape[VOXCL_C] + MOST_LANES;
}

static voxcl_status run_channels(vx_job *job)
{
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    const vx_rows *table = vx_job_table(job, 1);
    const voxcl_type real =
        job->target->has_double ? formula_of_row(job->node, table, 0).gives : VOXCL_FLOAT32;
    const int64_t row = term_row(job->node), size = (int64_t)voxcl_type_size(real);
    char *terms = vx_job_alloc(job, TERMS * row, (size_t)size);
    if (!terms)
        return VOXCL_ERROR_MEMORY;
    for (int64_t i = 0; i < row; i++) {
        const vx_formula own = formula_of_row(job->node, table, (size_t)(i % from.channels));
        for (int term = 0; term < TERMS; term++)
            vx_number_store(terms + (term * row + i) * size, real, own.scalars[term].value);
    }
    vx_code code = vx_job_code(job, job->target->cpu_shape ? MOST_LANES : 4);
    vx_code_read(&code, "src", &from, real);
    vx_code_write(&code, "dst", &to, real);
    vx_code_define_type(&code, "REAL", real);
    vx_code_buffer(&code, "terms", real, vx_job_upload(job, terms, TERMS * row * size), false);
    vx_code_scalar(&code, "channels", VOXCL_INT32, vx_int(from.channels));
    vx_code_scalar(&code, "row", VOXCL_INT32, vx_int(row));
    return vx_launch_vectors(job, &code, "ops/point/rescale_channels.cl", "rescale_channels",
                             vx_cover_of(&job->box, to.channels));
}

static int64_t channels_scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    return TERMS * term_row(node) * (int64_t)sizeof(double);
}

static const vx_op channels_op = {
    .name = "rescale",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer_map,
    .region = vx_same_box,
    .run = run_channels,
    .scratch = channels_scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const vx_per_axis *from = &args->in_range;
    const double *to = args->out_range.value;
    const state s = {{from->value[0], from->value[1]}, {to[0], to[1]}};
    if (!*from->unit)
        return s.from[0] < s.from[1] ? vx_step(b, &map_op, &s, input)
                                     : vx_refuse("in_range: its two values must differ");
    vx_result *range = vx_step(b, &range_op, &s, input);
    return vx_reporting(
        vx_step(b, range_count(&input->info) > 1 ? &channels_op : &map_op, &s, input, range),
        range);
}

/* A range that ends where an unsigned type does is meant for that type. */
static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    const double *to = args->out_range.value;
    from->scale = to[0] < 0             ? VOXCL_NO_TYPE
                  : to[1] == UINT8_MAX  ? VOXCL_UINT8
                  : to[1] == UINT16_MAX ? VOXCL_UINT16
                                        : VOXCL_NO_TYPE;
}

const vx_op vx_op_rescale = {
    .name = "rescale",
    .values = VX_MAPPED,
    .family = "point",
    .summary = "Map one range of values linearly onto another",
    .details =
        "The result is clipped to out_range, and NaN stays. Percentiles are NumPy's, and exact. "
        "They are of the finite values of all time points together, for each channel alone unless "
        "the image is colour. With percentiles it reports lower and upper; where those are equal, "
        "that value goes to the start of out_range. Gives float32, or float64 from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
