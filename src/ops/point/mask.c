#include "ops/point/merge.h"

enum {
    MASK,
    FILL,
};

static const voxcl_param_info params[] = {
    [MASK] = {.name = "mask",
              .kind = VOXCL_PARAM_IMAGE,
              .required = true,
              .help = "Keep the samples where this image is not 0."},
    [FILL] = {.name = "fill",
              .kind = VOXCL_PARAM_NUMBER,
              .fallback = "0",
              .help = "What the others become. An integer image must be able to hold it."},
    {0},
};

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    VX_TRY(vx_check_fill(args->at[FILL].number, vx_node_input(node, 0)->type));
    *(vx_number *)node->state = args->at[FILL].number;
    VX_TRY(vx_add_operand(node, args, MASK));
    return vx_broadcast_inputs(node);
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    return (vx_formula){
        .file = "ops/point/mask.cl",
        .scalars = {{node->images.items->type, *(const vx_number *)node->state}},
    };
}

const vx_op vx_op_mask = {
    .name = "mask",
    .family = "point",
    .summary = "Keep what a mask marks, and fill the rest",
    .details = "Keeps the type. A mask with one channel serves every channel, and one with no time "
               "every time point.",
    .params = params,
    .kind = VX_POINT,
    .state_size = sizeof(vx_number),
    .infer = infer,
    .formula = formula,
};
