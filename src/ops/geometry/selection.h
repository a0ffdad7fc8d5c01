/* What crop, pad, flip and slice share: each output sample is a copy of one input sample, found by
 * a start and a step along each axis. */
#ifndef VX_OPS_GEOMETRY_SELECTION_H
#define VX_OPS_GEOMETRY_SELECTION_H

#include "algo/common/op.h"

/* `count` indices along one axis of the input. */
typedef struct vx_stride {
    int64_t start, step, count;
    bool dropped; /* the axis is left out of the result; `count` is 1 */
} vx_stride;

/* A node's state. Only a selection of all channels with steps of 1 may reach outside the image. */
typedef struct vx_selection {
    vx_stride along[VOXCL_AXES];
    bool exchanges_yz; /* only where no axis is dropped */
    vx_border border;
    vx_number fill;
} vx_selection;

/* Every sample of `image`, in order. */
vx_selection vx_select_all(const voxcl_info *image);

/* All of an axis of `length`, backwards. */
static inline vx_stride vx_reversed(int64_t length)
{
    return (vx_stride){length - 1, .step = -1, .count = length};
}

/* A composite's step. */
vx_result *vx_add_selection(vx_builder *builder, vx_result *image, const vx_selection *selection);

/* Gives `output`, which has some of the channels of `input`, its role. `from_first` says that it
 * has them in order from the first on. */
void vx_note_channels(const voxcl_info *input, voxcl_info *output, bool from_first);

/* Makes `selection` the node's state, and gives the output its shape and geometry. */
voxcl_status vx_select(vx_node *node, const vx_selection *selection);

vx_region vx_selection_region(const vx_node *node, int input, const vx_box *output);
voxcl_status vx_selection_run(vx_job *job);
void vx_selection_lineage(const void *args, const vx_result *result, vx_lineage *from);

#define VX_SELECTION_OP                                                                            \
    .family = "geometry", .kind = VX_STENCIL, .state_size = sizeof(vx_selection),                  \
    .region = vx_selection_region, .run = vx_selection_run, .lineage = vx_selection_lineage

#endif
