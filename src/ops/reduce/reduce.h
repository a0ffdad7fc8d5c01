/* Reductions that several operations share.
 *
 * Each has the same four steps: start from an empty result, accumulate an image into it on the
 * device, merge the work-groups' partial results on the host, and leave the finish to the caller.
 * Accumulating more images, or more parts of one, into the same result merges them. */
#ifndef VX_OPS_REDUCE_REDUCE_H
#define VX_OPS_REDUCE_REDUCE_H

#include "ops/op.h"

/* The blocks, work-groups and vector width with which kernels on reduce.cl read a port. */
vx_cover vx_reduction_cover(const vx_target *target, const vx_port *port);
int vx_reduction_lanes(const vx_target *target);

/* The most device memory that vx_summarise or vx_sum_deviations takes. */
int64_t vx_summary_scratch(const vx_target *target);

/* Starts as zeros. `min` and `max` mean nothing while `count` is 0. */
typedef struct vx_summary {
    uint64_t count, skipped;
    vx_number min, max;
    double sum;
} vx_summary;

typedef enum vx_summary_kind {
    VX_FINITE_RANGE, /* skips NaN and the infinities, and takes no sum */
    VX_WITH_SUM,     /* skips NaN */
} vx_summary_kind;

/* Accumulates the samples of `port` that `mask`, which may be NULL, marks. */
voxcl_status vx_summarise(vx_job *job, const vx_port *port, const vx_port *mask,
                          vx_summary_kind kind, vx_summary *summary);

/* The standard deviation of the samples behind a finite `summary`. A second pass over them, about
 * their mean, loses nothing to cancellation. */
voxcl_status vx_deviation(vx_job *job, const vx_port *port, const vx_port *mask,
                          const vx_summary *summary, double *deviation);

/* `count` equal bins from `low` to `high`, each closed below and the last above too. Samples of the
 * port's type from `first` to `last` are counted. */
typedef struct vx_bins {
    int64_t count;
    double low, high;
    vx_number first, last;
    bool one_each; /* the bins are the integers from `first` on */
    uint64_t *tallies;
} vx_bins;

/* Edge `i` of `count` + 1, as numpy.linspace rounds it. */
double vx_bin_edge(const vx_bins *bins, int64_t i);

/* Adds the samples of `port` to `tallies`, which it allocates if they are NULL. */
voxcl_status vx_tally(vx_job *job, const vx_port *port, vx_bins *bins);
int64_t vx_tally_scratch(int64_t count);

/* A pixel's value in a table: a double, which can also say "none" by NaN, unless that would round.
 */
vx_number vx_table_value(vx_number value, voxcl_type type, bool exists);

#endif
