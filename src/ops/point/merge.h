/* Point operations on several images, of which some may lack the channels or the time points. */
#ifndef VX_OPS_POINT_MERGE_H
#define VX_OPS_POINT_MERGE_H

#include "ops/op.h"

/* Adds the image of argument `index` as an input. The output takes from it the channels, time
 * points and geometry that it lacks. */
voxcl_status vx_add_operand(vx_node *node, const vx_args *args, int index);

/* Repeats each input until it has the output's shape. The point operation fuses into that. */
voxcl_status vx_broadcast_inputs(vx_node *node);

#endif
