/* Turning an operation and its arguments into a node of the graph. */
#include <stdio.h>
#include <string.h>

#include "graph/args.h"

struct voxcl_call {
    const vx_op *op;
    voxcl_image *input;
    vx_args args;
    vx_sticky failure;
    vx_hold owner;
};

static voxcl_status build_node(vx_node *node, voxcl_image *input, const vx_args *args)
{
    if (!input)
        return node->op->infer(node, args);
    VX_TRY(vx_node_add_input(node, (vx_result *)input, false));
    node->has_table = node->op->gives_table;
    if (!node->has_table)
        VX_TRY(VX_PUSH(node->images, input->result.info));
    return node->op->infer(node, args);
}

/* A table beside an image holds the values that the operation chose. */
static vx_result *main_result(vx_node *node)
{
    vx_result *result = vx_node_result(node, 0);
    if (!result || result->is_table || !node->has_table)
        return result;
    result->values = vx_node_result(node, (int)node->images.count);
    if (result->values)
        return result;
    vx_result_release(result);
    return NULL;
}

static _Thread_local const vx_op *composing; /* the outermost composite under way */

static vx_result *compose(const vx_op *op, voxcl_image *input, const vx_args *args)
{
    const vx_op *outer = composing;
    composing = outer ? outer : op;
    voxcl_image *result = op->compose(input, args);
    composing = outer;
    return (vx_result *)result;
}

vx_result *vx_apply(const vx_op *op, voxcl_image *input, const vx_args *args)
{
    if (!input && !op->bare)
        return NULL;
    if (op->kind == VX_COMPOSITE)
        return compose(op, input, args);
    vx_node *node = vx_node_create(op);
    if (node && composing)
        node->called = composing;
    vx_result *result =
        node && build_node(node, input, args) == VOXCL_OK ? main_result(node) : NULL;
    vx_node_release(node);
    return result;
}

voxcl_call *vx_call_create(const vx_op *op, voxcl_image *input, vx_hold owner)
{
    voxcl_call *call = op ? vx_alloc(1, sizeof *call) : NULL;
    if (!call) {
        vx_hold_drop(&owner);
        return NULL;
    }
    call->op = op;
    call->input = voxcl_image_retain(input);
    call->args.params = op->params;
    call->owner = owner;
    return call;
}

voxcl_call *voxcl_call_create(const char *name, voxcl_image *input)
{
    if (input)
        return vx_call_create(vx_op_find(name), input, (vx_hold){0});
    vx_failed();
    return NULL;
}

void voxcl_call_release(voxcl_call *call)
{
    if (!call)
        return;
    for (int i = 0; i < VX_MAX_PARAMS; i++) {
        vx_result_release(call->args.at[i].result);
        free(call->args.at[i].text);
    }
    voxcl_image_release(call->input);
    vx_sticky_free(&call->failure);
    vx_hold_drop(&call->owner);
    free(call);
}

/* A value from the caller: whichever of these is not NULL. */
typedef struct value {
    const char *text;
    const vx_number *number;
    const vx_per_axis *per_axis;
    voxcl_image *image;
} value;

static voxcl_status set_value(voxcl_call *call, const char *name, value v)
{
    size_t index;
    VX_TRY(vx_op_find_param(call->op, name, &index));
    const voxcl_param_info *param = vx_op_param(call->op, index);
    vx_arg *arg = &call->args.at[index];
    arg->given = true;
    return vx_blame(v.text       ? vx_arg_set_text(arg, param, v.text)
                    : v.number   ? vx_arg_set_number(arg, param, *v.number)
                    : v.per_axis ? vx_arg_set_per_axis(arg, param, v.per_axis)
                                 : vx_arg_set_image(arg, param, v.image),
                    name);
}

static voxcl_status note(voxcl_call *call, voxcl_status status)
{
    return call ? vx_sticky_note(&call->failure, vx_blame(status, call->op->name)) : status;
}

static voxcl_status set(voxcl_call *call, const char *name, value v)
{
    return call ? note(call, set_value(call, name, v)) : vx_failed();
}

static voxcl_status set_number(voxcl_call *call, const char *name, vx_number number)
{
    return set(call, name, (value){.number = &number});
}

voxcl_status voxcl_call_set_text(voxcl_call *call, const char *param, const char *text)
{
    return set(call, param, (value){.text = text ? text : ""});
}

voxcl_status voxcl_call_set_bool(voxcl_call *call, const char *param, bool flag)
{
    return set_number(call, param, vx_int(flag));
}

voxcl_status voxcl_call_set_int(voxcl_call *call, const char *param, int64_t number)
{
    return set_number(call, param, vx_int(number));
}

voxcl_status voxcl_call_set_uint(voxcl_call *call, const char *param, uint64_t number)
{
    return set_number(call, param, vx_uint(number));
}

voxcl_status voxcl_call_set_double(voxcl_call *call, const char *param, double number)
{
    return set_number(call, param, vx_double(number));
}

voxcl_status voxcl_call_set_type(voxcl_call *call, const char *param, voxcl_type type)
{
    return voxcl_call_set_text(call, param, voxcl_type_name(type));
}

voxcl_status voxcl_call_set_image(voxcl_call *call, const char *param, voxcl_image *image)
{
    return set(call, param, (value){.image = image});
}

voxcl_status voxcl_call_set_doubles(voxcl_call *call, const char *param, const double *values,
                                    size_t count, const char *unit)
{
    if (call && (!values || count < 1 || count > 3))
        return note(call, vx_fail(VOXCL_ERROR_ARGUMENT, "%s: give one to three values, not %zu",
                                  param ? param : "", values ? count : 0));
    vx_per_axis per_axis = {.uniform = count == 1};
    for (size_t axis = 0; call && axis < 3; axis++) {
        per_axis.given[axis] = axis < count;
        per_axis.value[axis] = axis < count ? values[axis] : count == 1 ? values[0] : 0;
    }
    snprintf(per_axis.unit, sizeof per_axis.unit, "%s", unit ? vx_unit_name(unit) : "");
    return set(call, param, (value){.per_axis = &per_axis});
}

static voxcl_status complete_args(voxcl_call *call, bool wants_table)
{
    if (call->op->gives_table != wants_table)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it gives %s",
                       wants_table ? "an image, not a table" : "a table, not an image");
    const size_t count = vx_op_own_params(call->op);
    for (size_t i = 0; i < count; i++) {
        const voxcl_param_info *param = &call->op->params[i];
        if (call->args.at[i].given)
            continue;
        if (param->required)
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%s= is required", param->name);
        if (param->fallback)
            VX_TRY(vx_arg_set_text(&call->args.at[i], param, param->fallback));
    }
    return VOXCL_OK;
}

/* The `type` that every operation takes is a cast, which fuses into the operation's last store. */
static vx_result *cast_result(vx_result *result, const vx_arg *type)
{
    if (!result || !type->given || type->number.i == result->info.type)
        return result;
    const vx_op *cast = vx_op_find("cast");
    const vx_args args = {.params = cast->params, .at = {*type}};
    vx_result *converted = vx_apply(cast, (voxcl_image *)result, &args);
    if (converted)
        converted->values = vx_result_retain(result->values);
    vx_result_release(result);
    return converted;
}

static voxcl_status take_others(const vx_result *first, voxcl_image **others, size_t count)
{
    const size_t given = first->node ? first->node->images.count : 1;
    if (count >= given && count > 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it gives %zu images, not %zu", given, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!(others[i] = (voxcl_image *)vx_node_result(first->node, (int)i + 1)))
            return vx_failed();
    return VOXCL_OK;
}

/* Gives the first result, and the next `count` in `others`. */
static vx_result *finish(voxcl_call *call, bool wants_table, voxcl_image **others, size_t count)
{
    if (!call) {
        vx_failed();
        return NULL;
    }
    if (note(call, complete_args(call, wants_table)) != VOXCL_OK)
        return NULL;
    const vx_op *op = call->op;
    vx_result *result = (op->apply ? op->apply : vx_apply)(op, call->input, &call->args);
    if (result && take_others(result, others, count) != VOXCL_OK) {
        vx_result_release(result);
        result = NULL;
    }
    result = cast_result(result, &call->args.at[vx_op_own_params(op)]);
    if (!result)
        note(call, vx_failed());
    return result;
}

voxcl_image *voxcl_call_image(voxcl_call *call)
{
    return (voxcl_image *)finish(call, false, NULL, 0);
}

voxcl_status voxcl_call_images(voxcl_call *call, voxcl_image **images, size_t count)
{
    if (!images || count == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "there is no room for the call's images");
    memset(images, 0, count * sizeof *images);
    if ((images[0] = (voxcl_image *)finish(call, false, images + 1, count - 1)))
        return VOXCL_OK;
    for (size_t i = 1; i < count; i++) {
        voxcl_image_release(images[i]);
        images[i] = NULL;
    }
    return vx_failed();
}

voxcl_table *voxcl_call_table(voxcl_call *call)
{
    return (voxcl_table *)finish(call, true, NULL, 0);
}
