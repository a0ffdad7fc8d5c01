/* A reduction finds each channel's mean and deviation, and one kernel applies them. */
#include <math.h>

#include "algo/reduce/reduce.h"

typedef struct arguments {
    vx_args base;
    vx_result *mask;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, mask, IMAGE),
     .help = "Take the mean and the deviation only where this image is not 0. All voxels "
             "are still mapped."},
    {0},
};

static voxcl_status describe_tile(vx_job *tile, void *context)
{
    vx_moments *channels = context;
    const bool masked = tile->node->input_count > 1;
    vx_port port = vx_tile_input(tile, 0);
    vx_port mask = masked ? vx_tile_input(tile, 1) : port;
    vx_job_join_rows(tile, &port, &mask);
    for (int64_t c = 0; c < port.channels; c++) {
        port.channel = port.channels > 1 ? c : VX_ALL_CHANNELS;
        VX_TRY(vx_describe(tile, &port, masked ? &mask : NULL, &channels[c * tile->frames]));
    }
    return VOXCL_OK;
}

static voxcl_status find_moments(vx_job *job)
{
    const int64_t count = vx_node_input(job->node, 0)->shape[VOXCL_C];
    vx_moments *channels = vx_job_alloc(job, count * job->frames, sizeof *channels);
    if (!channels)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_job_scan(job, VX_READS, describe_tile, channels));
    for (int64_t i = 0; i < job->frames * count; i++) {
        const vx_moments *own = &channels[i % count * job->frames + i / count];
        if (own->summary.count == 0 && job->node->input_count > 1)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "mask: it marks no finite value to take a mean of");
        const double origin = own->origin.type ? vx_number_to_double(own->origin) : 0;
        vx_rows_put(vx_job_rows(job), "mean", vx_double(origin + own->centre));
        vx_rows_put(vx_job_rows(job), "std", vx_double(own->deviation));
        VX_TRY(vx_rows_end_row(vx_job_rows(job), true));
    }
    return VOXCL_OK;
}

static int64_t moments_scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)node, (void)output;
    return vx_summary_scratch(target);
}

static const vx_op moments_op = {
    .name = "normalize moments",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .many_frames = true,
    .scans = 1,
    .run = find_moments,
    .scratch = moments_scratch,
};

/* In the order of normalize.cl. The mean goes in two parts, which together keep bits that one
 * float32 would lose. */
enum {
    MEAN,
    MEAN_REST,
    DEVIATION,
    TERMS,
    MOST_LANES = 16,
};

/* Each term has a row with its value for each channel, and again for a vector that starts at the
 * last. */
static int64_t term_row(const vx_node *node)
{
    return vx_node_input(node, 0)->shape[VOXCL_C] + MOST_LANES;
}

static int64_t terms_scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    return TERMS * term_row(node) * (int64_t)sizeof(double);
}

static voxcl_status apply_moments(vx_job *job)
{
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    const vx_rows *table = vx_job_table(job, 1);
    const bool is_wide = from.type != VOXCL_FLOAT32 && voxcl_type_size(from.type) >= 4;
    const voxcl_type real = is_wide && job->target->has_double ? VOXCL_FLOAT64 : VOXCL_FLOAT32;
    const int64_t row = term_row(job->node), size = (int64_t)voxcl_type_size(real);
    const int64_t bytes = job->frames * TERMS * row * size;
    char *terms = vx_job_alloc(job, bytes, 1);
    for (int64_t n = 0; terms && n < job->frames * row; n++) {
        const int64_t frame = n / row, i = n % row;
        const size_t at = (size_t)((job->frame + frame) * from.channels + i % from.channels);
        const vx_number mean = vx_column_number(vx_rows_find(table, "mean"), at);
        const double deviation = vx_column_number(vx_rows_find(table, "std"), at).f;
        const double own[TERMS] = {[MEAN] = mean.f,
                                   [MEAN_REST] = mean.f - vx_number_cast(mean, real).f,
                                   [DEVIATION] = deviation > 0 ? deviation : 1};
        for (int term = 0; term < TERMS; term++)
            vx_number_store(terms + ((frame * TERMS + term) * row + i) * size, real,
                            vx_double(own[term]));
    }
    vx_code code = vx_job_code(job, job->target->cpu_shape ? MOST_LANES : 4);
    vx_code_read(&code, "src", &from, real);
    vx_code_write(&code, "dst", &to, real);
    vx_code_define_type(&code, "T", real);
    vx_code_define(&code, "CHANNELS", from.channels);
    vx_code_define(&code, "TERM_ROW", row);
    vx_code_frame_buffer(&code, "terms", real, vx_job_upload(job, terms, bytes), false,
                         TERMS * row);
    return vx_launch_vectors(job, &code, "ops/point/normalize.cl", "standardize",
                             vx_cover_of(&job->box, to.channels));
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    vx_give_real(node);
    vx_node_output(node)->role = VOXCL_INTENSITY;
    return VOXCL_OK;
}

static const vx_op map_op = {
    .name = "normalize",
    .kind = VX_STENCIL,
    .many_frames = true,
    .infer = infer,
    .region = vx_same_box,
    .run = apply_moments,
    .scratch = terms_scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    vx_result *counted[] = {input, NULL};
    if (vx_is_float(input->info.type)) /* a sum skips NaN, but not the infinities */
        counted[0] = vx_call(b, "calc", input, {"expr", .text = "isinf(a) ? nan : a"});
    if (args->mask)
        counted[1] = vx_companion(b, input, args, &args->mask);
    vx_result *moments = vx_add_step(b, &moments_op, NULL, counted, 1 + (args->mask != NULL));
    return vx_reporting(vx_step(b, &map_op, NULL, input, moments), moments);
}

const vx_op vx_op_normalize = {
    .name = "normalize",
    .family = "point",
    .summary = "Shift and scale to a mean of 0 and a deviation of 1",
    .details = "(x - mean) / std, with ddof 0, for each channel and time point alone. NaN and the "
               "infinities have no part in those two, and stay as they are. Where std is 0 only "
               "the mean is subtracted. Reports mean and std. Gives float32, or float64 from "
               "float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
