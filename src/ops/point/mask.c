#include <math.h>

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
    const voxcl_type type = vx_node_input(node, 0)->type;
    const vx_number fill = args->at[FILL].number;
    const double real = vx_number_to_double(fill);
    if (!vx_is_float(type) &&
        (isnan(real) || vx_number_compare(vx_number_cast(fill, type), fill) != 0))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "fill: %s cannot hold %g; start with cast to a type that can",
                       voxcl_type_name(type), real);
    *(vx_number *)node->state = fill;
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
