#include <math.h>

#include "algo/measure/distribution.h"
#include "ops/tables/column_groups.h"

typedef struct arguments {
    vx_args base;
    vx_result *mask;
    const char *columns;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, mask, IMAGE), .help = "Take only the voxels where this image is not 0."},
    {VX_PARAM(arguments, columns, TEXT), .help = "Further columns: distribution."},
    {0},
};

typedef struct state {
    bool wants_distribution;
} state;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    VX_TRY(vx_parse_column_groups(args->columns, (const char *[]){"distribution", NULL},
                                  &s->wants_distribution));
    if (s->wants_distribution)
        VX_TRY(vx_check_record_axes(vx_node_input(node, 0)));
    return args->mask ? vx_add_companion(node, args, &args->mask) : VOXCL_OK;
}

static voxcl_status describe_channels(vx_job *tile, void *context)
{
    vx_moments *channels = context;
    const bool masked = tile->node->input_count > 1;
    vx_port port = vx_tile_input(tile, 0);
    vx_port mask = masked ? vx_tile_input(tile, 1) : port;
    vx_job_join_rows(tile, &port, &mask);
    for (port.channel = 0; port.channel < port.channels; port.channel++)
        VX_TRY(vx_describe(tile, &port, masked ? &mask : NULL,
                           &channels[port.channel * tile->frames]));
    return VOXCL_OK;
}

static voxcl_status add_distribution(vx_job *job, int64_t channel, const vx_summary *summary)
{
    const bool masked = job->node->input_count > 1;
    vx_object all = vx_whole_object(summary, vx_node_input(job->node, 0));
    const vx_object_list list = {masked ? 1 : VX_NO_INPUT, masked, &all, .count = 1};
    vx_distribution distribution;
    VX_TRY(vx_find_distributions(job, &list, (vx_input_channel){0, channel}, &distribution));
    vx_put_distribution(vx_job_rows(job), &distribution);
    return VOXCL_OK;
}

static voxcl_status add_row(vx_job *job, int64_t channel, const vx_moments *moments)
{
    const voxcl_info *image = vx_node_input(job->node, 0);
    const vx_summary *s = &moments->summary;
    const bool any = s->count > 0;
    vx_rows *rows = vx_job_rows(job);
    vx_rows_put(rows, "count", vx_int((int64_t)s->count));
    vx_rows_put(rows, "nan_count", vx_int((int64_t)s->skipped));
    vx_rows_put(rows, "min", vx_table_value(s->min, image->type, any));
    vx_rows_put(rows, "max", vx_table_value(s->max, image->type, any));
    vx_rows_put(rows, "mean", vx_double(any ? s->sum / (double)s->count : NAN));
    vx_rows_put(rows, "std", vx_double(any && isfinite(s->sum) ? moments->deviation : NAN));
    vx_rows_put(rows, "sum", vx_double(s->sum));
    if (((const state *)job->node->state)->wants_distribution)
        VX_TRY(add_distribution(job, channel, s));
    if (vx_has_axis(image, VOXCL_C))
        vx_rows_put(rows, "channel", vx_int(channel));
    vx_put_time(job);
    return vx_rows_end_row(rows, true);
}

/* One time point's moments, among those of a job. */
typedef struct frame_moments {
    const vx_moments *first;
    int64_t channel_pitch;
} frame_moments;

static voxcl_status add_rows(vx_job *frame, void *context)
{
    const frame_moments *own = context;
    for (int64_t channel = 0; channel < vx_node_input(frame->node, 0)->shape[VOXCL_C]; channel++)
        VX_TRY(add_row(frame, channel, &own->first[channel * own->channel_pitch]));
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const int64_t channels = vx_node_input(job->node, 0)->shape[VOXCL_C];
    vx_moments *all = vx_job_alloc(job, channels * job->frames, sizeof *all);
    if (!all)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_job_scan(job, VX_READS, describe_channels, all));
    for (int64_t i = 0; i < job->frames; i++)
        VX_TRY(vx_job_at_frame(job, i, add_rows, &(frame_moments){&all[i], job->frames}));
    return VOXCL_OK;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    const bool wants_distribution = ((const state *)node->state)->wants_distribution;
    return vx_max(vx_summary_scratch(target), wants_distribution ? vx_batch_scratch(output) : 0);
}

const vx_op vx_op_stats = {
    .name = "stats",
    .family = "tables",
    .summary = "Count, range, mean, deviation and sum",
    .details = "A row for each channel and time point: count, nan_count, min, max, mean, std (ddof "
               "0) and sum, and then channel and t where the image has those axes. NaN is counted "
               "in nan_count and in nothing else. `columns=distribution` adds median, p10, p25, "
               "p75, p90, skewness and kurtosis, as for measure. Where count is 0, only the sum "
               "has a value, and the others are NaN.",
    .params = params,
    .kind = VX_REDUCTION,
    .gives_table = true,
    .many_frames = true,
    .state_size = sizeof(state),
    .scans = 1,
    .infer = infer,
    .run = run,
    .scratch = scratch,
};
