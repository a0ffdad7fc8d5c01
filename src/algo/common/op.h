/* All that an operation's file needs, and the parameters that many operations share. */
#ifndef VX_ALGO_COMMON_OP_H
#define VX_ALGO_COMMON_OP_H

#include "exec/launch.h"
#include "graph/builder.h"

/* In the order of vx_border; ends with NULL. */
extern const char *const vx_border_names[];

/* What lies outside the image. The next two parameters need it as the field `edge`. */
typedef struct vx_edge {
    vx_border border;
    vx_number fill;
} vx_edge;

#define VX_BORDER_PARAM(type)                                                                      \
    {                                                                                              \
        VX_NAMED_PARAM("border", type, edge.border, CHOICE),                                       \
            .choices = vx_border_names, .fallback = "nearest",                                     \
            .help = "What lies outside the image, by SciPy's names.",                              \
    }

#define VX_FILL_PARAM(type)                                                                        \
    {                                                                                              \
        VX_NAMED_PARAM("fill", type, edge.fill, NUMBER),                                           \
            .fallback = "0", .help = "The value outside the image, for border=constant.",          \
    }

#define VX_SLICES_PARAM(type)                                                                      \
    {                                                                                              \
        VX_PARAM(type, slices, BOOL), .fallback = "false", .help = "Work on each z slice alone.",  \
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

/* For an operation that writes `fill`: a mask that would gain a third value is no longer one. */
void vx_note_fill(vx_node *node, vx_number fill);

/* The image in `field`, which is read beside `image`, repeated along z if it is 2D and
 * `image` a stack. It must be on that grid, with one channel, and have its time points or none. */
vx_result *vx_companion(vx_builder *builder, const vx_result *image, const void *args,
                        vx_result *const *field);

/* Adds that as an input. A result with no geometry takes that image's. */
voxcl_status vx_add_companion(vx_node *node, const void *args, vx_result *const *field);

/* A 2D `image` repeated along the z of `stack`, if that is a stack of its size; else `image`. */
vx_result *vx_stack_like(vx_builder *builder, vx_result *image, const voxcl_info *stack);

/* The mask of all that is not 0. */
vx_result *vx_foreground(vx_builder *builder, vx_result *image);

/* Cuts the slowest axis that can be cut, between vectors, and gives the second half. */
vx_box vx_halve_box(vx_box *box);

/* For a descriptor's `region`: the box of the result. */
vx_region vx_same_box(const vx_node *node, int input, const vx_box *output);

/* Exchanges x and y, and their geometry with them. */
vx_result *vx_transpose(vx_builder *builder, vx_result *image);

/* The `apply` of an operation that treats x and y alike, but for its lengths, its window and its
 * `axis`. It runs on a narrow image transposed. */
vx_result *vx_apply_widest(const vx_op *op, vx_result *input, const void *args);

/* Starts a table's row with `t`, if the node's image has time. */
void vx_put_time(vx_job *job);

#endif
