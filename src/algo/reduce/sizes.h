/* Counting the voxels of each label. That is far cheaper than a whole record for each. */
#ifndef VX_ALGO_REDUCE_SIZES_H
#define VX_ALGO_REDUCE_SIZES_H

#include "algo/common/op.h"

/* A part of one object. */
typedef struct vx_object_part {
    int64_t frame; /* counted from the job's first */
    vx_number label;
    uint64_t size;
    bool touches;  /* the image's border, along one of `border_axes` */
    bool is_whole; /* the object is known to have no other part */
} vx_object_part;

typedef struct vx_size_scan {
    unsigned border_axes; /* a bit for each */

    /* The parts in one piece of the image come in order of label. */
    voxcl_status (*take)(void *context, const vx_object_part *part);
    void *context;
} vx_size_scan;

/* One scan of a job's first input, which has labels of an integer type. */
voxcl_status vx_scan_sizes(vx_job *job, const vx_size_scan *scan);

int64_t vx_sizes_scratch(const vx_node *node, const vx_target *target, const vx_box *tile);

#endif
