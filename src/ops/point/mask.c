#include "ops/point/merge.h"

typedef struct arguments {
    vx_args base;
    vx_result *mask;
    vx_number fill;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, mask, IMAGE), .required = true,
     .help = "Keep the samples where this image is not 0."},
    {VX_PARAM(arguments, fill, NUMBER), .fallback = "0",
     .help = "What the others become. An integer image must be able to hold it."},
    {0},
};

typedef struct state {
    voxcl_info output;
    vx_number fill;
} state;

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    const state *s = node->state;
    *vx_node_output(node) = s->output;
    vx_note_fill(node, s->fill);
    return vx_broadcast_inputs(node);
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    return (vx_formula){
        .file = "ops/point/mask.cl",
        .scalars = {{node->images.items->type, ((const state *)node->state)->fill}},
    };
}

static const vx_op mask_op = {
    .name = "mask",
    .kind = VX_POINT,
    .state_size = sizeof(state),
    .infer = infer,
    .formula = formula,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    vx_result *images[] = {input, args->mask};
    state s = {.fill = args->fill};
    if (vx_check_fill(s.fill, input->info.type) != VOXCL_OK ||
        vx_join_operands(b, params, images, 2, true, &s.output) != VOXCL_OK)
        return NULL;
    return vx_add_step(b, &mask_op, &s, images, 2);
}

const vx_op vx_op_mask = {
    .name = "mask",
    .values = VX_SAME_VALUES,
    .family = "point",
    .summary = "Keep what a mask marks, and fill the rest",
    .details = "Keeps the type. A mask with one channel serves every channel, one with no time "
               "every time point, and a 2D one every slice.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
