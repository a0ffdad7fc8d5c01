/* One scan finds the range of each group of voxels, which is a slice or a whole time point, and a
 * second its histogram. Tiles come in raster order, so only one histogram is open at a time, for
 * each of the job's time points. */
#include "ops/segmentation/find_thresholds.h"

#include <math.h>
#include <string.h>

#include "algo/reduce/histogram.h"
#include "base/parallel.h"

enum {
    BINS_FOR_A_THREAD = 1 << 15, /* that are worth waking it for */
};

typedef struct search {
    const vx_threshold_rule *rule;
    const voxcl_info *image;
    int64_t frames, groups; /* the job's time points, and the groups in each */
    vx_summary *ranges;     /* for each group, those of all time points */
    double *thresholds;     /* for each time point, those of all groups */

    /* The open histograms, one for each time point. */
    int64_t group, most_bins;
    vx_bins *bins;
    uint64_t *counts; /* that last from tile to tile, if the one time point has several */
} search;

/* For types that have too many values for a bin each. The finer ones are a 16-bit image's. */
static int64_t real_bins(vx_threshold_method method)
{
    return vx_is_defined_on_values(method) ? 1 << 16 : 256;
}

static bool needs_histogram(const search *s, const vx_summary *range)
{
    return s->rule->method != VX_BY_MEAN && range->count > 0 &&
           vx_number_compare(range->min, range->max) < 0;
}

/* A group that needs no histogram shares a launch with others, and gets a bin that nothing reads.
 */
static vx_bins bins_over(const search *s, const vx_summary *range)
{
    if (!needs_histogram(s, range))
        return vx_bins_over(s->image->type, vx_int(0), vx_int(1), 1);
    return vx_bins_over(s->image->type, range->min, range->max, real_bins(s->rule->method));
}

static double *thresholds_of(const search *s, int64_t frame, int64_t group)
{
    return s->thresholds + (frame * s->groups + group) * (s->rule->classes - 1);
}

/* The part of one group that lies in a tile. */
typedef struct piece {
    int64_t group;
    vx_port values, mask;
    bool masked, ends_group;
} piece;

static int64_t piece_count(const vx_job *tile, const search *s)
{
    return s->rule->slices ? vx_box_size(&tile->box, VOXCL_Z) : 1;
}

static piece nth_piece(vx_job *tile, const search *s, int64_t n)
{
    piece p = {.values = vx_tile_input(tile, 0), .masked = tile->node->input_count > 1};
    p.mask = p.masked ? vx_tile_input(tile, 1) : p.values;
    vx_box *box = &p.values.box;
    p.ends_group = box->stop[VOXCL_Y] == s->image->shape[VOXCL_Y] &&
                   (s->rule->slices || box->stop[VOXCL_Z] == s->image->shape[VOXCL_Z]);
    if (s->rule->slices) {
        p.group = box->start[VOXCL_Z] += n;
        box->stop[VOXCL_Z] = p.group + 1;
        p.mask.box = *box;
    }
    vx_job_join_rows(tile, &p.values, &p.mask);
    return p;
}

static voxcl_status widen_ranges(vx_job *tile, void *context)
{
    const search *s = context;
    const vx_summary_kind kind = s->rule->method == VX_BY_MEAN ? VX_WITH_SUM : VX_FINITE_RANGE;
    for (int64_t n = 0; n < piece_count(tile, s); n++) {
        const piece p = nth_piece(tile, s, n);
        VX_TRY(vx_summarise(tile, &p.values, p.masked ? &p.mask : NULL, kind,
                            &s->ranges[p.group * s->frames]));
    }
    return VOXCL_OK;
}

/* Gives each time point its bins for a group. False if none needs any. */
static bool open_histograms(search *s, int64_t group)
{
    bool needed = false;
    s->group = group;
    for (int64_t frame = 0; frame < s->frames; frame++) {
        const vx_summary *range = &s->ranges[group * s->frames + frame];
        s->bins[frame] = bins_over(s, range);
        s->bins[frame].histograms = s->counts;
        needed |= needs_histogram(s, range);
    }
    return needed;
}

static int64_t frames_for_a_thread(const search *s)
{
    return vx_divide_up(BINS_FOR_A_THREAD, s->most_bins);
}

/* For some of the time points. */
static voxcl_status choose_thresholds(void *context, size_t task)
{
    const search *s = context;
    const int64_t first = (int64_t)task * frames_for_a_thread(s);
    const int64_t stop = vx_min(first + frames_for_a_thread(s), s->frames);
    for (int64_t frame = first; frame < stop; frame++)
        if (needs_histogram(s, &s->ranges[s->group * s->frames + frame]))
            VX_TRY(vx_choose_thresholds(&s->bins[frame], s->rule->method, s->rule->classes,
                                        thresholds_of(s, frame, s->group)));
    return VOXCL_OK;
}

static voxcl_status close_histograms(search *s)
{
    const int64_t tasks = vx_divide_up(s->frames, frames_for_a_thread(s));
    VX_TRY(vx_parallel((size_t)tasks, choose_thresholds, s));
    if (s->counts)
        memset(s->counts, 0, (size_t)s->bins->count * sizeof *s->counts);
    return VOXCL_OK;
}

static voxcl_status count_and_choose(vx_job *tile, void *context)
{
    search *s = context;
    for (int64_t n = 0; n < piece_count(tile, s); n++) {
        const size_t mark = vx_job_mark_host(tile);
        const piece p = nth_piece(tile, s, n);
        if (open_histograms(s, p.group)) {
            VX_TRY(vx_count_into_bins(tile, &p.values, p.masked ? &p.mask : NULL, s->bins,
                                      !vx_is_defined_on_values(s->rule->method)));
            if (p.ends_group && !vx_job_is_dry(tile))
                VX_TRY(close_histograms(s));
        }
        vx_job_release_host(tile, mark);
    }
    return VOXCL_OK;
}

/* Of a group that needs no histogram. Nothing is above that of a constant or an empty one. */
static double plain_threshold(const vx_summary *range)
{
    vx_number top = vx_double(INFINITY);
    if (range->count == 0)
        return top.f;
    if (vx_number_compare(range->min, range->max) < 0)
        return range->sum / (double)range->count;
    vx_number_bound(range->max, VOXCL_FLOAT64, 1, false, &top);
    return top.f;
}

/* Gives the groups that need no histogram their thresholds, and finds the most bins of the rest. */
static void settle_plain_groups(search *s)
{
    for (int64_t i = 0; i < s->groups * s->frames; i++) {
        if (needs_histogram(s, &s->ranges[i]))
            s->most_bins = vx_max(s->most_bins, bins_over(s, &s->ranges[i]).count);
        else
            for (int k = 0; k < s->rule->classes - 1; k++)
                thresholds_of(s, i % s->frames, i / s->frames)[k] = plain_threshold(&s->ranges[i]);
    }
}

/* What leads a dry run to the usual kernels: each group needs a histogram, and the thresholds
 * change with time. */
static void imagine_results(search *s, int64_t thresholds)
{
    const voxcl_type type = vx_value_type(s->image->type);
    for (int64_t i = 0; i < s->groups * s->frames; i++)
        s->ranges[i] = (vx_summary){.count = 1,
                                    .min = vx_number_cast(vx_int(0), type),
                                    .max = vx_number_cast(vx_int(1), type),
                                    .sum = (double)i};
    for (int64_t i = 0; i < thresholds; i++)
        s->thresholds[i] = (double)i;
}

static voxcl_status run(vx_job *job)
{
    search s = {job->node->state, vx_node_input(job->node, 0), .frames = job->frames};
    s.groups = s.rule->slices ? s.image->shape[VOXCL_Z] : 1;
    const int64_t count = s.frames * s.groups * (s.rule->classes - 1);
    s.ranges = vx_job_alloc(job, s.groups * s.frames, sizeof *s.ranges);
    s.thresholds = vx_job_alloc(job, count, sizeof *s.thresholds);
    if (!s.ranges || !s.thresholds)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_job_scan(job, VX_READS, widen_ranges, &s));
    if (vx_job_is_dry(job))
        imagine_results(&s, count);

    settle_plain_groups(&s);
    if (s.most_bins > 0) {
        s.bins = vx_job_alloc(job, s.frames, sizeof *s.bins);
        s.counts = job->tiles > 1 ? vx_job_alloc(job, s.most_bins, sizeof *s.counts) : NULL;
        if (!s.bins || (job->tiles > 1 && !s.counts))
            return VOXCL_ERROR_MEMORY;
        VX_TRY(vx_job_scan(job, VX_READS, count_and_choose, &s));
    }
    for (int64_t i = 0; i < count; i++) {
        vx_rows_put(vx_job_rows(job), "threshold", vx_double(s.thresholds[i]));
        VX_TRY(vx_rows_end_row(vx_job_rows(job), true));
    }
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    return vx_require_one_channel(vx_node_input(node, 0));
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)output;
    const vx_threshold_rule *rule = node->state;
    return vx_bins_over_scratch(target, vx_node_input(node, 0)->type, real_bins(rule->method));
}

static const vx_op find_op = {
    .name = "threshold level",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .many_frames = true,
    .dry_runs_on_zeros = true,
    .state_size = sizeof(vx_threshold_rule),
    .scans = 2,
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

vx_result *vx_find_thresholds(vx_builder *builder, vx_result *image, vx_result *mask,
                              const vx_threshold_rule *rule)
{
    /* A sum skips NaN, but not the infinities. */
    if (image && rule->method == VX_BY_MEAN && vx_is_float(image->info.type))
        image = vx_call(builder, "calc", image, {"expr", .text = "isinf(a) ? nan : a"});
    return vx_add_step(builder, &find_op, rule, (vx_result *const[]){image, mask}, mask ? 2 : 1);
}
