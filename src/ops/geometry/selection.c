#include "ops/geometry/selection.h"

#include <string.h>

vx_selection vx_select_all(const voxcl_info *image)
{
    vx_selection all = {.fill = vx_int(0)};
    for (int axis = 0; axis < VOXCL_AXES; axis++)
        all.along[axis] = (vx_stride){.step = 1, .count = image->shape[axis]};
    return all;
}

/* The axis of the result that runs along `axis` of the input. Spatial axes close ranks, and dropped
 * ones go last, where the result has a length of 1. */
static int place_of(const vx_selection *s, int axis)
{
    if (axis > VOXCL_Z)
        return axis;
    if (s->exchanges_yz)
        return axis == VOXCL_X ? axis : VOXCL_Y + VOXCL_Z - axis;
    int place = 0;
    for (int other = 0; other < 3; other++)
        place += s->along[other].dropped == s->along[axis].dropped ? other < axis
                                                                   : s->along[axis].dropped;
    return place;
}

static void name_axes(const vx_selection *s, const voxcl_info *input, voxcl_info *output)
{
    bool present[VOXCL_AXES] = {[VOXCL_X] = true};
    for (voxcl_axis axis = 0; axis < VOXCL_AXES; axis++)
        present[place_of(s, (int)axis)] |= vx_has_axis(input, axis) && !s->along[axis].dropped;
    static const voxcl_axis order[] = {VOXCL_T, VOXCL_Z, VOXCL_Y, VOXCL_X, VOXCL_C};
    memset(output->axes, 0, sizeof output->axes);
    for (size_t i = 0; i < VX_COUNT(order); i++)
        if (present[order[i]])
            output->axes[strlen(output->axes)] = VX_AXIS_LETTERS[order[i]];
}

/* An image with no geometry has no place to keep, and so still combines with any of its shape. */
static void keep_place(const vx_selection *s, const voxcl_info *input, voxcl_info *output)
{
    if (!vx_has_geometry(input))
        return;
    double first[3];
    for (int axis = 0; axis < 3; axis++) {
        const vx_stride *along = &s->along[axis];
        const int place = place_of(s, axis);
        first[axis] = (double)along->start;
        output->spacing[place] = input->spacing[axis] * (double)llabs(along->step);
        for (int i = 0; i < 3; i++) {
            const double part = input->direction[3 * i + axis];
            output->direction[3 * i + place] = along->step < 0 ? 0 - part : part;
        }
        output->has_spacing |= llabs(along->step) != 1;
        output->has_origin |= along->start != 0;
        output->has_direction |= along->step < 0 || place != axis;
    }
    vx_index_to_world(input, first, output->origin);
}

/* Colours and vectors are still such with all their channels, and a colour without its alpha. */
void vx_note_channels(const voxcl_info *input, voxcl_info *output, bool from_first)
{
    const int64_t count = output->shape[VOXCL_C];
    const bool whole = count == input->shape[VOXCL_C] && vx_has_axis(output, VOXCL_C);
    const bool rgb = count == 3 && from_first;
    if (!whole && (input->role == VOXCL_VECTOR || (input->role == VOXCL_COLOUR && !rgb)))
        output->role = VOXCL_INTENSITY;
}

voxcl_status vx_select(vx_node *node, const vx_selection *selection)
{
    const voxcl_info *input = vx_node_input(node, 0);
    voxcl_info *output = vx_node_output(node);
    *(vx_selection *)node->state = *selection;
    for (int axis = 0; axis < VOXCL_AXES; axis++)
        output->shape[place_of(selection, axis)] = selection->along[axis].count;
    const vx_stride *time = &selection->along[VOXCL_T];
    output->time_step *= time->dropped ? 0 : (double)llabs(time->step);
    name_axes(selection, input, output);
    keep_place(selection, input, output);
    vx_note_channels(input, output, selection->along[VOXCL_C].start == 0);
    return vx_info_settle(output);
}

void vx_selection_lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args;
    const vx_stride *c = &((const vx_selection *)result->node->state)->along[VOXCL_C];
    from->channels[0] = (vx_channel_run){from->values_of, c->start, c->step, c->count};
}

vx_region vx_selection_region(const vx_node *node, int input, const vx_box *output)
{
    (void)input;
    const vx_selection *s = node->state;
    vx_region region = {.border = s->border};
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        const vx_stride *along = &s->along[axis];
        const int place = place_of(s, axis);
        const int64_t first = along->start + along->step * output->start[place];
        const int64_t last = along->start + along->step * (output->stop[place] - 1);
        region.box.start[axis] = vx_min(first, last);
        region.box.stop[axis] = vx_max(first, last) + 1;
    }
    return region;
}

/* How the samples of an output row lie in the input. The names are those of selection.cl. */
static const char *row_order(const vx_selection *s, int64_t channels)
{
    const vx_stride *x = &s->along[VOXCL_X], *c = &s->along[VOXCL_C];
    if (x->dropped || c->count != channels || c->step != 1)
        return "SCATTERED";
    return x->step == 1 ? "FORWARDS" : x->step == -1 && channels == 1 ? "BACKWARDS" : "SCATTERED";
}

static int lanes_for(const vx_job *job, const vx_selection *s, voxcl_type type)
{
    if (s->along[VOXCL_X].dropped) /* a vector cannot run across the input's rows */
        return 1;
    return job->target->cpu_shape ? 16 : 16 / (int)voxcl_type_size(type);
}

static void add_strides(vx_code *code, const vx_selection *s, int64_t channels)
{
    static const char *const names[][3] = {
        [VOXCL_X] = {"x_start", "x_step", "X_PLACE"},
        [VOXCL_Y] = {"y_start", "y_step", "Y_PLACE"},
        [VOXCL_Z] = {"z_start", "z_step", "Z_PLACE"},
        [VOXCL_C] = {"c_start", "c_step", "C_PLACE"},
    };
    for (int axis = 0; axis < VOXCL_AXES; axis++) {
        if (axis == VOXCL_T)
            continue;
        vx_code_scalar(code, names[axis][0], VOXCL_INT64, vx_int(s->along[axis].start));
        vx_code_scalar(code, names[axis][1], VOXCL_INT64, vx_int(s->along[axis].step));
        vx_code_define(code, names[axis][2], place_of(s, axis));
        vx_code_reach(code, llabs(s->along[axis].start) * channels);
    }
    vx_code_define(code, "SOURCE_CHANNELS", channels);
    vx_code_define(code, "KEPT_CHANNELS", s->along[VOXCL_C].count);
}

voxcl_status vx_selection_run(vx_job *job)
{
    const vx_selection *s = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    job->frame = s->along[VOXCL_T].start + s->along[VOXCL_T].step * job->frame;
    vx_port from = vx_job_input(job, 0);
    from.border = s->border;
    from.fill = vx_number_cast(s->fill, from.type);

    vx_code code = vx_job_code(job, lanes_for(job, s, from.type));
    vx_code_read(&code, "src", &from, vx_value_type(from.type));
    vx_code_write(&code, "dst", &to, vx_value_type(from.type));
    add_strides(&code, s, from.channels);
    vx_code_define_text(&code, "ORDER", row_order(s, from.channels));
    vx_code_define_type(&code, "VALUE", from.type);
    return vx_launch_vectors(job, &code, "ops/geometry/selection.cl", "copy_selection",
                             vx_cover_of(&job->box, to.channels));
}

static voxcl_status infer_step(vx_node *node, const void *args)
{
    (void)args;
    const vx_selection selection = *(const vx_selection *)node->state;
    return vx_select(node, &selection);
}

static const vx_op select_op = {.name = "slice", .infer = infer_step, VX_SELECTION_OP};

vx_result *vx_add_selection(vx_builder *builder, vx_result *image, const vx_selection *selection)
{
    return vx_step(builder, &select_op, selection, image);
}
