/* top_hat and black_hat. */
#include "ops/morphology/morphology.h"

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

    .formula = formula,
};

static vx_result *top_hat(vx_builder *b, vx_result *input, const void *args)
{
    return vx_step(b, &difference_op, NULL, input,
                   vx_call(b, "opening", input, VX_SAME_ARGS(args)));
}

static vx_result *black_hat(vx_builder *b, vx_result *input, const void *args)
{
    return vx_step(b, &difference_op, NULL, vx_call(b, "closing", input, VX_SAME_ARGS(args)),
                   input);
}

/* A difference is on the input's scale, but is not one of its values, unless those are labels. */
static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args;
    if (!vx_is_segmentation(&result->info))
        from->values = VX_SAME_SCALE;
}

const vx_op vx_op_top_hat = {
    .name = "top_hat",
    .values = VX_SAME_VALUES,
    .family = "morphology",
    .summary = "Keep bright details that the shape does not fit in",
    .details = "The image minus its opening. Keeps the type, in which the difference saturates.",
    .params = vx_morphology_params,
    .kind = VX_COMPOSITE,
    .compose = top_hat,
    .apply = vx_apply_widest,
    .lineage = lineage,
};

const vx_op vx_op_black_hat = {
    .name = "black_hat",
    .values = VX_SAME_VALUES,
    .family = "morphology",
    .summary = "Keep dark details that the shape does not fit in",
    .details = "The closing minus the image. Keeps the type, in which the difference saturates.",
    .params = vx_morphology_params,
    .kind = VX_COMPOSITE,
    .compose = black_hat,
    .apply = vx_apply_widest,
    .lineage = lineage,
};
