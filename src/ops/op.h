/* All that an operation's file needs, and the parameters that many operations share. */
#ifndef VX_OPS_OP_H
#define VX_OPS_OP_H

#include "exec/launch.h"
#include "graph/args.h"

/* In the order of vx_border; ends with NULL. */
extern const char *const vx_border_names[];

#define VX_BORDER_PARAM                                                                            \
    {                                                                                              \
        .name = "border", .kind = VOXCL_PARAM_CHOICE, .choices = vx_border_names,                  \
        .fallback = "nearest", .help = "What lies outside the image, by SciPy's names.",           \
    }

#define VX_FILL_PARAM                                                                              \
    {                                                                                              \
        .name = "fill", .kind = VOXCL_PARAM_NUMBER, .fallback = "0",                               \
        .help = "The value outside the image, for border=constant.",                               \
    }

#define VX_SLICES_PARAM                                                                            \
    {                                                                                              \
        .name = "slices", .kind = VOXCL_PARAM_BOOL, .fallback = "false",                           \
        .help = "Work on each z slice alone.",                                                     \
    }

static inline voxcl_info *vx_node_output(vx_node *node)
{
    return node->images.items;
}

/* Makes the output that of arithmetic on the input: real, and no longer a mask or labels. */
void vx_give_real(vx_node *node);

/* For an operation that keeps the type: fails, naming the fix, if an integer cannot hold `fill`. */
voxcl_status vx_check_fill(vx_number fill, voxcl_type type);

/* Fails, naming the fix, if an image has several channels. */
voxcl_status vx_require_one_channel(const voxcl_info *info);

/* Fails, naming the fix, unless `other` could be added as below. */
voxcl_status vx_check_companion(const voxcl_info *image, const voxcl_info *other);

/* Adds the image of argument `index` as an input, if it is on the first input's grid and has either
 * its time points or none. A result with no geometry takes that image's. */
voxcl_status vx_add_companion(vx_node *node, const vx_args *args, int index);

/* The `apply` of an operation that treats x and y alike, but for its lengths, its window and its
 * `axis`. It runs on a narrow image transposed. */
vx_result *vx_apply_widest(const vx_op *op, voxcl_image *input, const vx_args *args);

/* Starts a table's row with `t`, if the node's image has time. */
void vx_put_time(vx_job *job);

#endif
