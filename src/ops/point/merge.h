/* Point operations on several images, of which some may lack the channels or the time points. */
#ifndef VX_OPS_POINT_MERGE_H
#define VX_OPS_POINT_MERGE_H

#include "algo/common/op.h"

/* Gives `joint` the description of the first of `images`, with the slices, time points and
 * geometry, and if asked the channels, that it lacks and another has. A 2D image beside a stack is
 * replaced by one that is repeated along z. The others may be NULL, and are named by the image
 * parameters of `names`, in order. */
voxcl_status vx_join_operands(vx_builder *builder, const vx_param *names, vx_result **images,
                              int count, bool channels, voxcl_info *joint);

/* Repeats each input until it has the output's shape. The point operation fuses into that. */
voxcl_status vx_broadcast_inputs(vx_node *node);

/* The narrowest type that holds the values of them all. It fails if there is none. */
voxcl_type vx_common_type(vx_result *const *images, int count);

/* For an operation that puts the channels of `others`, which may be NULL, after the input's. */
void vx_merge_lineage(vx_result *const others[3], vx_lineage *from);

#endif
