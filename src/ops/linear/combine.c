/* The point operation that joins the results of several filters. It fuses into one's store. */
#include "ops/linear/linear.h"

enum {
    HOW,
    AMOUNT,
    OTHERS,
};

typedef struct state {
    int64_t how;
    vx_number amount;
} state;

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    *(state *)node->state = (state){args->at[HOW].number.i, args->at[AMOUNT].number};
    for (const vx_arg *other = &args->at[OTHERS]; other->result; other++)
        VX_TRY(vx_node_add_input(node, other->result, false));
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    const state *s = node->state;
    return (vx_formula){
        .file = "ops/linear/combine.cl",
        .defines = {{"HOW", s->how}, {"PARTS", node->input_count}},
        .scalars = {{vx_node_input(node, 0)->type, s->amount}},
    };
}

static const vx_op combine_op = {
    .name = "combine",
    .kind = VX_POINT,
    .state_size = sizeof(state),
    .infer = infer,
    .formula = formula,
};

voxcl_image *vx_combine(vx_combination how, vx_result *parts[], int count, double amount)
{
    vx_args args = {.at = {[HOW].number = vx_int(how), [AMOUNT].number = vx_double(amount)}};
    bool complete = true;
    for (int i = 1; i < count; i++)
        complete &= (args.at[OTHERS + i - 1].result = parts[i]) != NULL;
    vx_result *result = complete ? vx_apply(&combine_op, (voxcl_image *)parts[0], &args) : NULL;
    for (int i = 0; i < count; i++)
        vx_result_release(parts[i]);
    return (voxcl_image *)result;
}
