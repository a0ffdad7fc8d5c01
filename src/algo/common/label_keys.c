#include "algo/common/label_keys.h"

typedef struct state {
    voxcl_type type;
    voxcl_role role;
    vx_key_order order;
} state;

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    const state *s = node->state;
    vx_node_output(node)->type = s->type;
    vx_node_output(node)->role = s->role;
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    const state *s = node->state;
    return (vx_formula){
        .file = "algo/common/label_keys.cl",
        .gives = vx_value_type(s->type),
        .defines = {{"TO_KEYS", s->role != VOXCL_LABELS}, {"FALLING", s->order == VX_FALLING}},
    };
}

static const vx_op keys_op = {
    .name = "label keys",
    .kind = VX_POINT,
    .state_size = sizeof(state),
    .infer = infer,
    .formula = formula,
};

vx_result *vx_keys_of_labels(vx_builder *builder, vx_result *labels, vx_key_order order)
{
    static const voxcl_type of_size[] = {
        [1] = VOXCL_UINT8, [2] = VOXCL_UINT16, [4] = VOXCL_UINT32, [8] = VOXCL_UINT64};
    const voxcl_type type = of_size[voxcl_type_size(vx_value_type(labels->info.type))];
    return vx_step(builder, &keys_op, (&(state){type, VOXCL_INTENSITY, order}), labels);
}

vx_result *vx_labels_of_keys(vx_builder *builder, vx_result *keys, const vx_result *labels,
                             vx_key_order order)
{
    return vx_step(builder, &keys_op, (&(state){labels->info.type, VOXCL_LABELS, order}), keys);
}

vx_result *vx_calc_keys(vx_builder *builder, const char *expression, vx_result *first,
                        vx_result *second, vx_result *third)
{
    return first ? vx_call(builder, "calc", first, {"expr", .text = expression},
                           {"b", .result = second}, {"c", .result = third},
                           {"type", .text = voxcl_type_name(first->info.type)})
                 : NULL;
}
