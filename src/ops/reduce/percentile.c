/* Two percentiles from a histogram. Where outliers squeeze both into a few bins, those bins alone
 * are counted again, more finely. */
#include <math.h>

#include "ops/point/threshold.h"
#include "ops/reduce/reduce.h"

enum {
    BINS = 4096,
    FINE_ENOUGH = 256, /* bins between the two */
};

typedef struct search {
    vx_summary range;
    vx_bins bins;
    uint64_t below;  /* samples under the first bin */
    double ranks[2]; /* in the sorted samples, from 0 */
} search;

static bool are_ends(const double percents[2])
{
    return percents[0] == 0 && percents[1] == 100;
}

int64_t vx_percentile_scratch(const vx_target *target, voxcl_type type, const double percents[2])
{
    return are_ends(percents) ? vx_summary_scratch(target)
                              : vx_bins_over_scratch(target, type, BINS);
}

/* The bin of the sample with that rank, and how many samples are under the bin. */
static int64_t bin_of(const search *s, double rank, uint64_t *below)
{
    int64_t bin = 0;
    for (*below = s->below;
         bin + 1 < s->bins.count && (double)(*below + s->bins.tallies[bin]) <= rank; bin++)
        *below += s->bins.tallies[bin];
    return bin;
}

/* A bin's samples are taken to be evenly spread. */
static double sample_at(const search *s, double rank)
{
    if (rank == 0 || rank == (double)(s->range.count - 1))
        return vx_number_to_double(rank == 0 ? s->range.min : s->range.max);
    uint64_t below;
    const int64_t bin = bin_of(s, rank, &below);
    if (s->bins.one_each)
        return s->bins.low + (double)bin;
    const double lower = vx_bin_edge(&s->bins, bin), upper = vx_bin_edge(&s->bins, bin + 1);
    return lower + (upper - lower) * ((rank - (double)below) / (double)s->bins.tallies[bin]);
}

static double interpolate(const search *s, double rank)
{
    const double part = rank - floor(rank);
    const double lower = sample_at(s, floor(rank)), upper = sample_at(s, ceil(rank));
    return lower == upper ? lower : lower * (1 - part) + upper * part;
}

/* Moves the bins onto those that hold the percentiles. False if there is nothing to gain. */
static bool narrow(search *s, voxcl_type type)
{
    uint64_t below, unused;
    const int64_t first = bin_of(s, floor(s->ranks[0]), &below);
    const int64_t last = bin_of(s, ceil(s->ranks[1]), &unused);
    if (s->bins.one_each || last - first >= FINE_ENOUGH)
        return false;
    vx_interval within = {vx_value_type(type), s->bins.first, s->bins.last};
    if (first > 0)
        vx_interval_limit(&within, vx_double(vx_bin_edge(&s->bins, first)), 1, false);
    if (last + 1 < s->bins.count)
        vx_interval_limit(&within, vx_double(vx_bin_edge(&s->bins, last + 1)), -1, true);
    s->bins = vx_bins_over(type, within.lower, within.upper, BINS);
    s->below = below;
    return true;
}

voxcl_status vx_sweep_percentiles(vx_job *job, const double percents[2], double found[2])
{
    const voxcl_type type = vx_node_input(job->node, 0)->type;
    search s = {0};
    VX_TRY(vx_sweep_range(job, &s.range));
    found[0] = s.range.count ? vx_number_to_double(s.range.min) : 0;
    found[1] = s.range.count ? vx_number_to_double(s.range.max) : 0;
    if (are_ends(percents) || found[0] == found[1])
        return VOXCL_OK;

    for (int i = 0; i < 2; i++)
        s.ranks[i] = (double)(s.range.count - 1) * (percents[i] / 100);
    s.bins = vx_bins_over(type, s.range.min, s.range.max, BINS);
    int sweeps = 1;
    do
        VX_TRY(vx_sweep_tallies(job, &s.bins));
    while (++sweeps < VX_PERCENTILE_SWEEPS && narrow(&s, type));
    for (int i = 0; i < 2; i++)
        found[i] = interpolate(&s, s.ranks[i]);
    return VOXCL_OK;
}
