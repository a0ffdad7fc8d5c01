#include <math.h>

#include "ops/reduce/reduce.h"

enum {
    MASK,
};

static const voxcl_param_info params[] = {
    [MASK] = {.name = "mask",
              .kind = VOXCL_PARAM_IMAGE,
              .help = "Take only the voxels where this image is not 0."},
    {0},
};

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    return args->at[MASK].given ? vx_add_companion(node, args, MASK) : VOXCL_OK;
}

static voxcl_status add_row(vx_job *job, const vx_port *port, const vx_port *mask)
{
    vx_summary s = {0};
    double deviation = NAN;
    VX_TRY(vx_summarise(job, port, mask, VX_WITH_SUM, &s));
    if (s.count > 0 && isfinite(s.sum))
        VX_TRY(vx_deviation(job, port, mask, &s, &deviation));

    vx_rows *rows = vx_job_rows(job);
    vx_rows_put(rows, "count", vx_int((int64_t)s.count));
    vx_rows_put(rows, "nan_count", vx_int((int64_t)s.skipped));
    vx_rows_put(rows, "min", vx_table_value(s.min, port->type, s.count > 0));
    vx_rows_put(rows, "max", vx_table_value(s.max, port->type, s.count > 0));
    vx_rows_put(rows, "mean", vx_double(s.count > 0 ? s.sum / (double)s.count : NAN));
    vx_rows_put(rows, "std", vx_double(deviation));
    vx_rows_put(rows, "sum", vx_double(s.sum));
    if (vx_has_axis(vx_node_input(job->node, 0), VOXCL_C))
        vx_rows_put(rows, "channel", vx_int(port->channel));
    vx_put_time(job);
    return vx_rows_end_row(rows, true);
}

static voxcl_status run(vx_job *job)
{
    const bool masked = job->node->input_count > 1;
    vx_port port = vx_job_input(job, 0);
    const vx_port mask = masked ? vx_job_input(job, 1) : port;
    for (port.channel = 0; port.channel < port.channels; port.channel++)
        VX_TRY(add_row(job, &port, masked ? &mask : NULL));
    return VOXCL_OK;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)node, (void)output;
    return vx_summary_scratch(target);
}

const vx_op vx_op_stats = {
    .name = "stats",
    .family = "tables",
    .summary = "Count, range, mean, deviation and sum",
    .details = "A row for each channel and time point: count, nan_count, min, max, mean, std (ddof "
               "0) and sum, and then channel and t where the image has those axes. NaN is counted "
               "in nan_count and in nothing else.",
    .params = params,
    .kind = VX_REDUCTION,
    .gives_table = true,
    .infer = infer,
    .run = run,
    .scratch = scratch,
};
