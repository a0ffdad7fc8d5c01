#include "ops/op.h"

enum {
    TYPE,
};

static const voxcl_param_info params[] = {
    [TYPE] = {.name = "type", .kind = VOXCL_PARAM_TYPE, .required = true, .help = "The new type."},
    {0},
};

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    vx_node_output(node)->type = (voxcl_type)args->at[TYPE].number.i;
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    return vx_cast_formula(vx_node_input(node, 0)->type, node->images.items->type);
}

const vx_op vx_op_cast = {
    .name = "cast",
    .family = "point",
    .summary = "Change the pixel type",
    .details = "Rounds half to even and saturates; it never wraps. NaN becomes 0 in an integer "
               "type. A float type keeps NaN, and overflows to infinity.",
    .params = params,
    .kind = VX_POINT,
    .narrows = true,
    .infer = infer,
    .formula = formula,
};
