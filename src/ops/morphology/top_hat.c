/* top_hat and black_hat. */
#include "ops/morphology/morphology.h"

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    return vx_node_add_input(node, args->at[0].result, false);
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    return (vx_formula){
        .file = "ops/morphology/top_hat.cl",
        .defines = {{"IS_FLOAT", vx_is_float(node->images.items->type)}},
    };
}

static const vx_op difference_op = {
    .name = "difference",
    .kind = VX_POINT,
    .infer = infer,
    .formula = formula,
};

static voxcl_image *hat(const vx_op *filter, voxcl_image *input, const vx_args *args)
{
    vx_result *filtered = vx_apply(filter, input, args), *result = NULL;
    if (filtered) {
        const bool darker = filter == &vx_op_opening;
        const vx_args less = {.at = {{.result = darker ? filtered : &input->result}}};
        result = vx_apply(&difference_op, darker ? input : (voxcl_image *)filtered, &less);
    }
    vx_result_release(filtered);
    return (voxcl_image *)result;
}

static voxcl_image *top_hat(voxcl_image *input, const vx_args *args)
{
    return hat(&vx_op_opening, input, args);
}

static voxcl_image *black_hat(voxcl_image *input, const vx_args *args)
{
    return hat(&vx_op_closing, input, args);
}

const vx_op vx_op_top_hat = {
    .name = "top_hat",
    .family = "morphology",
    .summary = "Keep bright details that the shape does not fit in",
    .details = "The image minus its opening. Keeps the type, in which the difference saturates.",
    .params = vx_morphology_params,
    .kind = VX_COMPOSITE,
    .compose = top_hat,
    .apply = vx_apply_widest,
};

const vx_op vx_op_black_hat = {
    .name = "black_hat",
    .family = "morphology",
    .summary = "Keep dark details that the shape does not fit in",
    .details = "The closing minus the image. Keeps the type, in which the difference saturates.",
    .params = vx_morphology_params,
    .kind = VX_COMPOSITE,
    .compose = black_hat,
    .apply = vx_apply_widest,
};
