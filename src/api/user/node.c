/* One use of a user's operation: its inputs, checked and converted, and what it will give. */
#include <inttypes.h>
#include <stdio.h>

#include "api/user/operation.h"

static voxcl_status take_number(vx_number *kept, vx_number given, voxcl_type type)
{
    *kept = vx_number_cast(given, type);
    const double value = vx_number_to_double(given);
    if (!vx_is_float(type) && (value != value || vx_number_compare(*kept, given) != 0))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "%.17g is not a value of %s", value,
                       voxcl_type_name(type));
    return VOXCL_OK;
}

static voxcl_status take_numbers(vx_number kept[2], const vx_args *args, int index, voxcl_type type)
{
    const vx_arg *arg = &args->at[index];
    if (args->params[index].kind != VOXCL_PARAM_RANGE)
        return take_number(kept, arg->number, type);
    VX_TRY(take_number(&kept[0], vx_double(arg->per_axis.value[0]), type));
    return take_number(&kept[1], vx_double(arg->per_axis.value[1]), type);
}

static voxcl_status check_shape(const voxcl_data *d, const voxcl_info *info)
{
    const int64_t *n = info->shape, channels = n[VOXCL_C];
    const bool line = d->kind == VOXCL_DATA_LUT || d->kind == VOXCL_DATA_HISTOGRAM;
    const char *rule = NULL;
    if (d->planes && channels != (int64_t)d->planes)
        rule = "a channel for each of its planes";
    else if (d->kind == VOXCL_DATA_TEXTURE && channels > 4)
        rule = "at most 4 channels";
    else if (d->kind == VOXCL_DATA_REMAP && channels != 2 && channels != 3)
        rule = "2 or 3 channels, for x, y and z";
    else if (line && (n[VOXCL_Y] > 1 || n[VOXCL_Z] > 1))
        rule = "one dimension";
    else if (d->kind == VOXCL_DATA_MATRIX && n[VOXCL_Z] > 1)
        rule = "two dimensions";
    else if (d->kind >= VOXCL_DATA_MATRIX && d->kind <= VOXCL_DATA_HISTOGRAM && channels > 1)
        rule = "one channel";
    else if (d->kind >= VOXCL_DATA_SCALAR &&
             vx_info_samples(info) / n[VOXCL_T] != 1 + (d->kind == VOXCL_DATA_RANGE))
        rule = "the size of its numbers";
    if (!rule)
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "it must have %s, but is %" PRId64 "x%" PRId64 "x%" PRId64 " with %" PRId64
                   " channels",
                   rule, n[VOXCL_X], n[VOXCL_Y], n[VOXCL_Z], channels);
}

static voxcl_status add_input(vx_node *node, const vx_data *data, vx_result *given)
{
    const voxcl_type type = data->declared.type;
    if (!given)
        return vx_failed();
    VX_TRY(check_shape(&data->declared, &given->info));
    if (!type || type == given->info.type)
        return vx_node_add_input(node, given, false);
    if (vx_data_is_image(data) && !vx_is_float(type))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it takes %s, not %s; cast the image first",
                       voxcl_type_name(type), voxcl_type_name(given->info.type));
    vx_builder b = {0};
    const voxcl_status status = vx_node_add_input(
        node, vx_call(&b, "cast", given, {"type", .text = voxcl_type_name(type)}), false);
    vx_builder_finish(&b, NULL);
    return status;
}

static voxcl_status take_argument(vx_node *node, int index, const vx_args *args, vx_result *current)
{
    vx_user_node *state = node->state;
    const vx_data *data = &state->operation->data[index];
    if (data->extra != VX_ABSENT)
        VX_TRY(take_numbers(state->numbers[index], args, data->extra, VOXCL_FLOAT32));
    if (data->input != VX_ABSENT)
        return add_input(node, data,
                         data->param == VX_ABSENT ? current : args->at[data->param].result);
    if (data->param != VX_ABSENT)
        return take_numbers(state->numbers[index], args, data->param, data->declared.type);
    return VOXCL_OK;
}

/* Sets an axis's length, and adds the axis if it is longer than 1. */
static void resize(voxcl_info *info, voxcl_axis axis, int64_t length)
{
    static const voxcl_axis in_memory[] = {VOXCL_T, VOXCL_Z, VOXCL_Y, VOXCL_X, VOXCL_C};
    if (length == 0 || length == info->shape[axis])
        return;
    char axes[sizeof info->axes] = "";
    for (size_t i = 0, n = 0; i < VX_COUNT(in_memory); i++) {
        const voxcl_axis a = in_memory[i];
        const bool needed = axis == VOXCL_Z && a == VOXCL_Y;
        if (a == axis ? length > 1 || axis <= VOXCL_Y : needed || vx_has_axis(info, a))
            axes[n++] = VX_AXIS_LETTERS[a];
    }
    snprintf(info->axes, sizeof info->axes, "%s", axes);
    info->shape[axis] = length;
    if (axis == VOXCL_C)
        info->role = VOXCL_INTENSITY;
    else if (axis != VOXCL_T) /* it is on another grid, of which we know nothing */
        info->has_spacing = info->has_origin = info->has_direction = false;
}

static voxcl_status add_output(vx_node *node, const vx_data *data, const vx_result *current,
                               int64_t frames)
{
    const voxcl_operation *operation = (const voxcl_operation *)node->op;
    const voxcl_data *d = &data->declared;
    voxcl_info info = {
        .size = sizeof info, .type = VOXCL_FLOAT32, .axes = "x", .shape = {1, 1, 1, 1, 1}};
    if (data->input != VX_ABSENT || data->like != VX_ABSENT)
        info = *vx_node_input(node, data->input != VX_ABSENT ? data->input
                                                             : operation->data[data->like].input);
    else if (vx_data_is_image(data) && current)
        info = current->info;
    else if (!vx_data_is_number(data) && !d->width && !d->describe)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it needs a width, `like` or `describe` to give it a size");

    const voxcl_type type = d->type ? d->type : info.type;
    if (type != info.type && info.role != VOXCL_COLOUR && info.role != VOXCL_VECTOR)
        info.role = VOXCL_INTENSITY;
    if (data->input == VX_ABSENT) {
        resize(&info, VOXCL_X, d->kind == VOXCL_DATA_RANGE ? 2 : d->width);
        resize(&info, VOXCL_Y, d->height);
        resize(&info, VOXCL_Z, d->depth);
        resize(&info, VOXCL_C, d->planes ? (int64_t)d->planes : d->channels);
        if (d->describe)
            d->describe(d->user, &info);
    }
    info.type = type;
    resize(&info, VOXCL_T, frames);
    VX_TRY(vx_info_settle(&info));
    VX_TRY(check_shape(d, &info));
    return VX_PUSH(node->images, info);
}

static voxcl_status count_frames(const vx_node *node, int64_t *frames)
{
    *frames = 1;
    for (int i = 0; i < node->input_count; i++) {
        const int64_t own = vx_node_input(node, i)->shape[VOXCL_T];
        if (own > 1 && *frames > 1 && own != *frames)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "its inputs have %" PRId64 " and %" PRId64 " time points", *frames, own);
        *frames = vx_max(*frames, own);
    }
    return VOXCL_OK;
}

static voxcl_status describe(vx_node *node, const vx_args *args, vx_result *current)
{
    const voxcl_operation *operation = (const voxcl_operation *)node->op;
    const vx_data *first = operation->data, *end = first + operation->data_count;
    int64_t frames;
    for (const vx_data *data = first; data < end; data++)
        VX_TRY(vx_add_context(take_argument(node, (int)(data - first), args, current),
                              data->declared.name));
    VX_TRY(count_frames(node, &frames));
    for (const vx_data *data = first; data < end; data++)
        if (data->output != VX_ABSENT)
            VX_TRY(vx_add_context(add_output(node, data, current, frames), data->declared.name));

    const voxcl_info *covered = vx_data_info(node, &first[operation->covered]);
    for (const vx_data *data = first; operation->has_radius && data < end; data++)
        if (vx_data_is_image(data) && vx_check_same_grid(covered, vx_data_info(node, data)))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: with a radius, all images share one grid: %s",
                           data->declared.name, voxcl_last_error());
    return VOXCL_OK;
}

/* The parameters decide the node's inputs and outputs, so it starts afresh. */
voxcl_status vx_user_infer(vx_node *node, const void *args)
{
    vx_user_node *state = node->state;
    state->operation = voxcl_operation_retain((voxcl_operation *)node->op);
    vx_result *current = node->input_count ? node->inputs[0].result : NULL;
    node->input_count = 0;
    node->images.count = 0;
    const voxcl_status status = describe(node, args, current);
    vx_result_release(current);
    return status;
}

vx_region vx_user_region(const vx_node *node, int input, const vx_box *output)
{
    const voxcl_operation *operation = (const voxcl_operation *)node->op;
    const vx_data *data = operation->data;
    while (data->input != input)
        data++;
    if (!vx_data_is_image(data))
        return (vx_region){.box = vx_whole_box(vx_node_input(node, input))};
    vx_region region = {.box = *output};
    for (int axis = 0; axis < 3; axis++) {
        region.box.start[axis] -= operation->radius[axis];
        region.box.stop[axis] += operation->radius[axis];
    }
    return region;
}
