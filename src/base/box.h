/* Half-open boxes of voxels in x, y, z and t. A box always covers all channels. */
#ifndef VX_BASE_BOX_H
#define VX_BASE_BOX_H

#include <voxcl/image.h>

#include "base/memory.h"

enum {
    VX_BOX_AXES = 4,
};

typedef struct vx_box {
    int64_t start[VX_BOX_AXES], stop[VX_BOX_AXES];
} vx_box;

static inline vx_box vx_whole_box(const voxcl_info *info)
{
    const int64_t *n = info->shape;
    return (vx_box){.stop = {n[VOXCL_X], n[VOXCL_Y], n[VOXCL_Z], n[VOXCL_T]}};
}

static inline int64_t vx_box_size(const vx_box *box, int axis)
{
    return box->stop[axis] - box->start[axis];
}

static inline int64_t vx_box_voxels(const vx_box *box)
{
    return vx_box_size(box, 0) * vx_box_size(box, 1) * vx_box_size(box, 2) * vx_box_size(box, 3);
}

static inline bool vx_box_holds(const vx_box *outer, const vx_box *inner)
{
    for (int axis = 0; axis < VX_BOX_AXES; axis++)
        if (inner->start[axis] < outer->start[axis] || inner->stop[axis] > outer->stop[axis])
            return false;
    return true;
}

/* The smallest box that holds both. An empty one counts for nothing. */
static inline vx_box vx_box_join(vx_box a, const vx_box *b)
{
    if (vx_box_voxels(&a) == 0 || vx_box_voxels(b) == 0)
        return vx_box_voxels(b) ? *b : a;
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        a.start[axis] = vx_min(a.start[axis], b->start[axis]);
        a.stop[axis] = vx_max(a.stop[axis], b->stop[axis]);
    }
    return a;
}

/* What both hold, which may be empty. */
static inline vx_box vx_box_meet(vx_box a, const vx_box *b)
{
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        a.start[axis] = vx_max(a.start[axis], b->start[axis]);
        a.stop[axis] = vx_max(vx_min(a.stop[axis], b->stop[axis]), a.start[axis]);
    }
    return a;
}

/* `box`, counted from the start of `frame`. */
static inline vx_box vx_box_relative(vx_box box, const vx_box *frame)
{
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        box.start[axis] -= frame->start[axis];
        box.stop[axis] -= frame->start[axis];
    }
    return box;
}

static inline int64_t vx_voxel_bytes(const voxcl_info *info)
{
    return info->shape[VOXCL_C] * (int64_t)voxcl_type_size(info->type);
}

#endif
