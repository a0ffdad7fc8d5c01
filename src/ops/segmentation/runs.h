/* Painting a tile's labels on the host. Its runs are a small part of their size, so that is sooner
 * done than bringing them over a bus. */
#ifndef VX_OPS_SEGMENTATION_RUNS_H
#define VX_OPS_SEGMENTATION_RUNS_H

#include "ops/segmentation/forest.h"

/* A forest's `bits` and `labels`. */
typedef struct vx_runs {
    const uint32_t *bits, *labels;
} vx_runs;

/* `layout` is that of `tile`, which has one channel. */
voxcl_status vx_runs_paint(vx_runs runs, const vx_forest *layout, const vx_box *tile,
                           uint32_t *packed);

#endif
