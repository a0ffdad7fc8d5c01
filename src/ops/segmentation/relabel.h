/* Giving an image's objects new labels. */
#ifndef VX_OPS_SEGMENTATION_RELABEL_H
#define VX_OPS_SEGMENTATION_RELABEL_H

#include "ops/op.h"

typedef struct vx_object {
    uint64_t label; /* its two's complement, if negative */
    int64_t size;
    int64_t start[3], stop[3];
} vx_object;

/* One sweep, from a job's first input to its output. Object i gets the label i + 1, and all else 0.
 */
voxcl_status vx_relabel(vx_job *job, const vx_object *objects, int64_t count);

int64_t vx_relabel_scratch(const vx_node *node, const vx_target *target, const vx_box *tile);

/* Puts `count` in the job's table, or fails if uint32 labels cannot number so many. */
voxcl_status vx_report_count(vx_job *job, int64_t count);

#endif
