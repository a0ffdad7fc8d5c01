#include "algo/reduce/reduce.h"
#include "ops/point/threshold.h"

typedef struct arguments {
    vx_args base;
    int64_t bins;
    vx_per_axis range;
    bool exact;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, bins, INTEGER), .fallback = "256", .minimum = 1, .maximum = 1 << 24,
     .help = "How many equal bins."},
    {VX_PARAM(arguments, range, RANGE),
     .help = "The outer edges. Without it, the least and greatest finite values."},
    {VX_PARAM(arguments, exact, BOOL), .fallback = "true",
     .help = "If false, a value within half a bin of the next bin may count there, which "
             "is much quicker with tens of thousands of bins."},
    {0},
};

typedef struct state {
    int64_t count;
    bool has_range;
    double low, high;
    bool exact;
} state;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    const double *range = args->range.value;
    *(state *)node->state =
        (state){args->bins, VX_GIVEN(args, range), range[0], range[1], args->exact};
    return VOXCL_OK;
}

/* As NumPy does, an empty range grows by a half each way, and no data at all has the range 0 to 1.
 */
static voxcl_status choose_bins(vx_job *job, vx_bins *bins)
{
    const state *s = job->node->state;
    const voxcl_info *image = vx_node_input(job->node, 0);
    vx_summary found = {0};
    if (!s->has_range)
        VX_TRY(vx_scan_range(job, &found));
    *bins = (vx_bins){
        .count = s->count,
        .low = found.count    ? vx_number_to_double(found.min)
               : s->has_range ? s->low
                              : 0,
        .high = found.count    ? vx_number_to_double(found.max)
                : s->has_range ? s->high
                               : 1,
    };
    if (bins->low == bins->high) {
        bins->low -= 0.5;
        bins->high += 0.5;
    }
    vx_interval within = vx_interval_all(image->type);
    vx_interval_limit(&within, found.count ? found.min : vx_double(bins->low), 1, false);
    vx_interval_limit(&within, found.count ? found.max : vx_double(bins->high), -1, false);
    bins->first = within.lower;
    bins->last = within.upper;
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    vx_bins bins;
    VX_TRY(choose_bins(job, &bins));
    VX_TRY(vx_scan_histograms(job, &bins, ((const state *)job->node->state)->exact));

    vx_rows *rows = vx_job_rows(job);
    for (int64_t i = 0; i < bins.count; i++) {
        vx_rows_put(rows, "lower", vx_double(vx_bin_edge(&bins, i)));
        vx_rows_put(rows, "upper", vx_double(vx_bin_edge(&bins, i + 1)));
        vx_rows_put(rows, "count", vx_int((int64_t)bins.histograms[i]));
        VX_TRY(vx_rows_end_row(rows, true));
    }
    return VOXCL_OK;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)output;
    return vx_histogram_scratch(target, ((const state *)node->state)->count);
}

const vx_op vx_op_histogram = {
    .name = "histogram",
    .family = "tables",
    .summary = "Count the values in equal bins",
    .details = "NumPy's histogram, of all channels and time points together. A row for each bin: "
               "lower, upper and count. A bin includes its lower edge, and the last its upper edge "
               "too. NaN and the infinities are in no bin.",
    .params = params,
    .kind = VX_REDUCTION,
    .gives_table = true,
    .spans_time = true,
    .many_frames = true,
    .scans = 2,
    .state_size = sizeof(state),
    .infer = infer,
    .run = run,
    .scratch = scratch,
};
