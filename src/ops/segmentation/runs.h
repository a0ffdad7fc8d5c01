/* A tile's runs on the host. */
#ifndef VX_OPS_SEGMENTATION_RUNS_H
#define VX_OPS_SEGMENTATION_RUNS_H

#include "ops/segmentation/forest.h"

/* A forest's `bits` and `labels`. */
typedef struct vx_runs {
    const uint32_t *bits, *labels;
} vx_runs;

int64_t vx_count_runs(const uint32_t *bits, int64_t words);

/* Runs are a small part of the size of their labels, so painting those here is sooner done than
 * bringing them over a bus. `layout` is that of `tile`, which has one channel. */
voxcl_status vx_runs_paint(vx_runs runs, const vx_forest *layout, const vx_box *tile,
                           uint32_t *packed);

#endif
