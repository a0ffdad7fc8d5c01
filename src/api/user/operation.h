/* A user's kernel as an operation. operation.c declares it, node.c checks each use of it, and run.c
 * launches it. */
#ifndef VX_API_USER_OPERATION_H
#define VX_API_USER_OPERATION_H

#include "algo/common/op.h"

enum {
    VX_MAX_DATA = 24,
    VX_MAX_PLANES = 4,
    VX_ABSENT = -1,
};

/* Each index is VX_ABSENT where it does not apply. */
typedef struct vx_data {
    voxcl_data declared; /* with its defaults filled in */
    int param;           /* of the call, that sets it */
    int extra;           /* of the call, for its scale or range */
    int input, output;   /* of the node */
    int like;            /* the parameter whose input this output starts as */
} vx_data;

struct voxcl_operation {
    vx_op op; /* first, so that a node's `op` leads here */
    vx_refs refs;
    atomic_bool sealed;
    vx_sticky failure;
    VX_LIST(char *) strings;
    vx_text source, signature;
    const char *flags; /* for the compiler */

    vx_data data[VX_MAX_DATA];
    int data_count, input_count, output_count;
    int current; /* the parameter that takes the call's own input */
    int covered; /* the parameter whose box the kernel covers */
    vx_param params[VX_MAX_PARAMS];
    int param_count;

    bool has_radius, has_margin;
    int64_t radius[3], before[3], after[3];
};

typedef struct vx_user_node {
    voxcl_operation *operation;
    vx_number numbers[VX_MAX_DATA][2]; /* each parameter's value, range or scale */
} vx_user_node;

static inline bool vx_data_is_image(const vx_data *data)
{
    return data->declared.kind <= VOXCL_DATA_TEXTURE;
}

static inline bool vx_data_is_number(const vx_data *data)
{
    return data->declared.kind >= VOXCL_DATA_SCALAR;
}

/* No kernel of OpenCL 1.2 both reads and writes a texture, so an in-out one is two. */
static inline bool vx_data_is_texture_pair(const vx_data *data)
{
    return data->declared.kind == VOXCL_DATA_TEXTURE && data->declared.access == VOXCL_READ_WRITE;
}

/* Of its output, or else its input; NULL for a number that is only read. */
static inline const voxcl_info *vx_data_info(const vx_node *node, const vx_data *data)
{
    return data->output != VX_ABSENT  ? &node->images.items[data->output]
           : data->input != VX_ABSENT ? vx_node_input(node, data->input)
                                      : NULL;
}

voxcl_status vx_user_infer(vx_node *node, const void *args);
vx_region vx_user_region(const vx_node *node, int input, const vx_box *output);
voxcl_status vx_user_run(vx_job *job);
int64_t vx_user_scratch(const vx_node *node, const vx_target *target, const vx_box *output);

#endif
