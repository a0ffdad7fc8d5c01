#include "algo/common/op.h"

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    const voxcl_info *image = vx_node_input(node, 0);
    const int64_t channels = image->shape[VOXCL_C];
    const bool has_alpha = image->role == VOXCL_COLOUR && (channels == 2 || channels == 4);
    return (vx_formula){
        .file = "ops/point/invert.cl",
        .defines = {{"IS_MASK", image->role == VOXCL_MASK},
                    {"IS_FLOAT", vx_is_float(image->type)},
                    {"ALPHA_EVERY", has_alpha ? channels : 0}},
    };
}

static vx_result *on_labels(vx_builder *b, vx_result *input, const void *args)
{
    (void)args;
    return vx_call(b, "calc", input, {"expr", .text = "!a"});
}

const vx_op vx_op_invert = {
    .name = "invert",
    .values = VX_MAPPED,
    .family = "point",
    .summary = "Swap dark and bright",
    .details =
        "Gives the type's maximum - x for unsigned integers, -1 - x for signed ones, 1 - x "
        "for floats, and logical not for a mask. Keeps the type, and leaves a colour image's "
        "alpha alone. Labels give the mask of their background.",
    .kind = VX_POINT,
    .on_labels = on_labels,

    .formula = formula,
};
