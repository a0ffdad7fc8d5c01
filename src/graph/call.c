/* Turning an operation and its arguments into a node of the graph. */
#include <stdio.h>
#include <string.h>

#include "graph/builder.h"
#include "graph/lineage.h"

struct voxcl_call {
    const vx_op *op;
    voxcl_image *input;
    vx_args args;
    bool is_copied[VX_MAX_PARAMS]; /* from a composite, whose default then stands */
    bool keeps_axes;               /* it has a composite's arguments; see vx_named */
    vx_sticky failure;
    vx_hold owner;
};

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

void voxcl_call_set_compute(voxcl_call *call, voxcl_compute_fn *compute, void *user)
{
    if (call) {
        call->args.compute = compute;
        call->args.compute_user = user;
    }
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

static voxcl_status copy_arg(voxcl_call *call, const char *name, const vx_arg *from)
{
    size_t index;
    VX_TRY(vx_op_find_param(call->op, name, &index));
    vx_arg *arg = &call->args.at[index];
    *arg = *from;
    call->is_copied[index] = call->keeps_axes = true;
    vx_result_retain(arg->result);
    return !from->text || (arg->text = vx_strdup(from->text)) ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

static voxcl_status copy_args(voxcl_call *call, const vx_args *all)
{
    call->keeps_axes = true;
    for (size_t i = 0; all->params && all->params[i].name; i++)
        if (all->at[i].given)
            VX_TRY(copy_arg(call, all->params[i].name, &all->at[i]));
    return VOXCL_OK;
}

static voxcl_status set_value(voxcl_call *call, const vx_named *v)
{
    if (v->arg || v->all)
        return v->arg ? copy_arg(call, v->name, v->arg) : copy_args(call, v->all);
    if (!v->text && !v->number.type && !v->per_axis && !v->result)
        return vx_failed();
    size_t index;
    VX_TRY(vx_op_find_param(call->op, v->name, &index));
    const vx_param *param = vx_op_param(call->op, index);
    vx_arg *arg = &call->args.at[index];
    arg->given = true;
    return vx_add_context(v->text          ? vx_arg_set_text(arg, param, v->text)
                          : v->number.type ? vx_arg_set_number(arg, param, v->number)
                          : v->per_axis    ? vx_arg_set_per_axis(arg, param, v->per_axis)
                                           : vx_arg_set_result(arg, param, v->result),
                          v->name);
}

static voxcl_status note(voxcl_call *call, voxcl_status status)
{
    return call ? vx_sticky_note(&call->failure, vx_add_context(status, call->op->name)) : status;
}

static voxcl_status set(voxcl_call *call, vx_named value)
{
    return call ? note(call, set_value(call, &value)) : vx_failed();
}

static voxcl_status set_number(voxcl_call *call, const char *name, vx_number number)
{
    return set(call, (vx_named){name, .number = number});
}

voxcl_status voxcl_call_set_text(voxcl_call *call, const char *param, const char *text)
{
    return set(call, (vx_named){param, .text = text ? text : ""});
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
    return set(call, (vx_named){param, .result = (vx_result *)image});
}

voxcl_status voxcl_call_set_table(voxcl_call *call, const char *param, voxcl_table *table)
{
    return set(call, (vx_named){param, .result = (vx_result *)table});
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
    return set(call, (vx_named){param, .per_axis = &per_axis});
}

static voxcl_status complete_args(voxcl_call *call, bool wants_table)
{
    if (call->op->gives_table != wants_table)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it gives %s",
                       wants_table ? "an image, not a table" : "a table, not an image");
    const size_t count = vx_op_own_params(call->op);
    for (size_t i = 0; i < count; i++) {
        const vx_param *param = &call->op->params[i];
        if (call->args.at[i].given || call->is_copied[i])
            continue;
        if (param->required && !param->fallback)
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
    vx_result *converted =
        vx_call_named(vx_op_find("cast"), result, (const vx_named[]){{"type", .arg = type}, {0}});
    if (converted) {
        converted->values = vx_result_retain(result->values);
        converted->second = vx_result_retain(result->second);
    }
    vx_result_release(result);
    return converted;
}

static voxcl_status take_others(const vx_result *first, voxcl_image **others, size_t count)
{
    const size_t given = first->second ? 2 : first->node ? first->node->images.count : 1;
    if (count >= given && count > 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it gives %zu images, not %zu", given, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!(others[i] = (voxcl_image *)(first->second ? vx_result_retain(first->second)
                                                        : vx_node_result(first->node, (int)i + 1))))
            return vx_failed();
    return VOXCL_OK;
}

/* Gives the first result, and the next `count` in `others`. */
static vx_result *apply_call(voxcl_call *call, bool wants_table, voxcl_image **others, size_t count)
{
    vx_args *args =
        complete_args(call, wants_table) == VOXCL_OK ? vx_args_parse(&call->args) : NULL;
    if (!args)
        return NULL;
    const vx_op *op = call->op;
    vx_result *input = (vx_result *)call->input;
    vx_result *result = (op->apply && !call->keeps_axes ? op->apply : vx_apply)(op, input, args);
    if (result && (vx_inherit(result, op, input, args) != VOXCL_OK ||
                   take_others(result, others, count) != VOXCL_OK)) {
        vx_result_release(result);
        result = NULL;
    }
    free(args);
    /* An operation with a `type` of its own may leave labels to the cast that checks them. */
    size_t type = vx_op_own_params(op);
    for (size_t i = 0; i < vx_op_own_params(op) && result && result->info.role == VOXCL_LABELS; i++)
        type = op->params[i].kind == VOXCL_PARAM_TYPE ? i : type;
    return cast_result(result, &call->args.at[type]);
}

static vx_result *finish(voxcl_call *call, bool wants_table, voxcl_image **others, size_t count)
{
    if ((call ? note(call, VOXCL_OK) : vx_failed()) != VOXCL_OK)
        return NULL;
    vx_result *result = apply_call(call, wants_table, others, count);
    if (!result)
        note(call, vx_failed());
    return result;
}

vx_result *vx_call_named(const vx_op *op, vx_result *input, const vx_named *args)
{
    voxcl_call *call = vx_call_create(op, (voxcl_image *)input, (vx_hold){0});
    while (call && args->name && set_value(call, args) == VOXCL_OK)
        args++;
    vx_result *result = call && !args->name ? apply_call(call, op->gives_table, NULL, 0) : NULL;
    voxcl_call_release(call);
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
