/* Making nodes, one at a time or for a composite. */
#include "graph/builder.h"

#include <string.h>

#include "graph/lineage.h"

static _Thread_local const vx_op *composing; /* the outermost composite under way */

const vx_op *vx_set_called(const vx_op *op)
{
    const vx_op *outer = composing;
    composing = op;
    return outer;
}

vx_result *vx_builder_keep(vx_builder *builder, vx_result *result)
{
    if (!result || VX_PUSH(builder->made, result) == VOXCL_OK)
        return result;
    vx_result_release(result);
    return NULL;
}

vx_result *vx_builder_finish(vx_builder *builder, vx_result *result)
{
    vx_result_retain(result);
    while (builder->made.count > 0)
        vx_result_release(builder->made.items[--builder->made.count]);
    free(builder->made.items);
    *builder = (vx_builder){.args = builder->args};
    return result;
}

vx_result *vx_builder_keep_only(vx_builder *builder, vx_result *result)
{
    return vx_builder_keep(builder, vx_builder_finish(builder, result));
}

static voxcl_status fill_node(vx_node *node, vx_result *const *inputs, int count, const void *args)
{
    if (composing)
        node->called = composing;
    for (int i = 0; i < count; i++)
        VX_TRY(vx_node_add_input(node, inputs[i], inputs[i] && inputs[i]->is_table));
    node->has_table = node->op->gives_table;
    if (count > 0 && !node->has_table)
        VX_TRY(VX_PUSH(node->images, inputs[0]->info));
    return node->op->infer ? node->op->infer(node, args) : VOXCL_OK;
}

/* A table beside an image holds the values that the operation chose. */
static vx_result *main_result(vx_node *node)
{
    vx_result *result = vx_node_result(node, 0);
    if (!result || result->is_table)
        return result;
    if ((!node->has_table || (result->values = vx_node_result(node, (int)node->images.count))) &&
        (!node->op->second || (result->second = vx_node_result(node, 1))))
        return result;
    vx_result_release(result);
    return NULL;
}

static vx_result *make_node(const vx_op *op, const void *state, vx_result *const *inputs, int count,
                            const void *args)
{
    vx_node *node = vx_node_create(op);
    if (node && state)
        memcpy(node->state, state, op->state_size);
    vx_result *result =
        node && fill_node(node, inputs, count, args) == VOXCL_OK ? main_result(node) : NULL;
    vx_node_release(node);
    if (!result || vx_inherit_time_points(result) == VOXCL_OK)
        return result;
    vx_result_release(result);
    return NULL;
}

vx_result *vx_apply(const vx_op *op, vx_result *input, const void *args)
{
    if (!input)
        return op->bare ? make_node(op, NULL, NULL, 0, args) : NULL;
    vx_compose_fn *compose =
        op->on_labels && input->info.role == VOXCL_LABELS ? op->on_labels : op->compose;
    if (!compose)
        return make_node(op, NULL, &input, 1, args);
    const vx_op *outer = vx_set_called(composing ? composing : op);
    vx_builder builder = {.args = args};
    vx_result *result = vx_builder_finish(&builder, compose(&builder, input, args));
    vx_set_called(outer);
    return result;
}

vx_result *vx_add_step(vx_builder *builder, const vx_op *op, const void *state,
                       vx_result *const *inputs, int count)
{
    return vx_builder_keep(builder, make_node(op, state, inputs, count, builder->args));
}

vx_result *vx_add_call(vx_builder *builder, const char *name, vx_result *input,
                       const vx_named *args)
{
    return vx_builder_keep(builder, input ? vx_call_named(vx_op_find(name), input, args) : NULL);
}

voxcl_status vx_compute_now(vx_builder *builder, vx_result *table)
{
    const vx_args *args = builder->args;
    if (!table)
        return vx_failed();
    if (!args->compute)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "its shape depends on values that this call cannot compute");
    const vx_op *outer = vx_set_called(NULL);
    const voxcl_status status = args->compute(args->compute_user, (voxcl_table *)table);
    vx_set_called(outer);
    if (status != VOXCL_OK && status == vx_failed())
        return status;
    return vx_is_lazy(table) ? vx_fail(VOXCL_ERROR_CANCELLED, "cancelled") : VOXCL_OK;
}

vx_result *vx_reporting(vx_result *image, vx_result *table)
{
    if (!image || !table)
        return NULL;
    vx_result_release(image->values);
    image->values = vx_result_retain(table);
    return image;
}

vx_result *vx_with_second(vx_result *image, vx_result *second)
{
    if (!image || !second)
        return NULL;
    vx_result_release(image->second);
    image->second = vx_result_retain(second);
    return image;
}
