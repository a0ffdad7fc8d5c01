/* How images lie in a device's memory. */
#ifndef VX_GRAPH_LAYOUT_H
#define VX_GRAPH_LAYOUT_H

#include "graph/op.h"

enum {
    /* On a padded target each row starts on a multiple of this many samples, counted from the
     * image's own x = 0, so that a kernel can move whole aligned vectors at any width. */
    VX_ROW_ALIGNMENT = 16,
};

/* Sample c of voxel (x, y, z, t), in the whole image's coordinates, is element
 * offset + t * frame + z * plane + y * row + x * channels + c. */
typedef struct vx_layout {
    int64_t offset, row, plane, frame;
    int64_t samples; /* in the buffer */
} vx_layout;

static inline vx_layout vx_layout_for(const vx_target *target, const vx_box *box, int64_t channels)
{
    vx_layout layout = {
        .row = vx_round_up(vx_box_size(box, VOXCL_X) * channels,
                           target->padded ? VX_ROW_ALIGNMENT : 1),
    };
    layout.plane = layout.row * vx_box_size(box, VOXCL_Y);
    layout.frame = layout.plane * vx_box_size(box, VOXCL_Z);
    layout.samples = layout.frame * vx_box_size(box, VOXCL_T);
    layout.offset = -(box->start[VOXCL_X] * channels + box->start[VOXCL_Y] * layout.row +
                      box->start[VOXCL_Z] * layout.plane + box->start[VOXCL_T] * layout.frame);
    return layout;
}

static inline int64_t vx_device_bytes(const vx_target *target, const vx_box *box, int64_t channels,
                                      voxcl_type type)
{
    return vx_layout_for(target, box, channels).samples * (int64_t)voxcl_type_size(type);
}

#endif
