#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ops/point/merge.h"

enum {
    MOST_IMAGES = 4,
};

static const char *const axis_names[] = {"x", "y", "z", "t", "c", NULL};

typedef struct arguments {
    vx_args base;
    vx_result *others[MOST_IMAGES - 1];
    voxcl_axis axis;
} arguments;

static const vx_param params[] = {
    {VX_NAMED_PARAM("b", arguments, others[0], IMAGE), .required = true,
     .help = "The image that comes next."},
    {VX_NAMED_PARAM("c", arguments, others[1], IMAGE), .help = "A third."},
    {VX_NAMED_PARAM("d", arguments, others[2], IMAGE), .help = "A fourth."},
    {VX_PARAM(arguments, axis, CHOICE), .choices = axis_names, .required = true,
     .help = "The axis to join along. Images that lack it are stacked along a new one."},
    {0},
};

typedef struct state {
    voxcl_info output;
    voxcl_axis axis;
    int64_t starts[MOST_IMAGES + 1]; /* of each input along that axis, and then the end */
} state;

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    *vx_node_output(node) = ((const state *)node->state)->output;
    return vx_info_settle(vx_node_output(node));
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    const state *s = node->state;
    vx_region needed = {.box = *output};
    needed.box.start[s->axis] -= s->starts[input];
    needed.box.stop[s->axis] -= s->starts[input];
    const vx_box whole = vx_whole_box(vx_node_input(node, input));
    needed.box = vx_box_meet(needed.box, &whole);
    return needed;
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    int first = 0, count = job->node->input_count;
    if (s->axis == VOXCL_T) { /* a time point is a copy from one input */
        while (s->starts[first + 1] <= job->frame)
            first++;
        job->frame -= s->starts[first];
        count = 1;
    }
    const voxcl_type type = vx_value_type(to.type);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    int64_t starts[MOST_IMAGES + 1];
    for (int i = 0; i <= count; i++)
        starts[i] = s->starts[i] * (s->axis == VOXCL_X ? to.channels : 1);
    for (int i = 0; i < count; i++) {
        const vx_port from = vx_job_input(job, first + i);
        char name[16];
        snprintf(name, sizeof name, "src%d", i);
        vx_code_read(&code, name, &from, type);
    }
    vx_code_write(&code, "dst", &to, type);
    vx_code_define_type(&code, "T", type);
    vx_code_define(&code, "AXIS", s->axis);
    vx_code_constants(&code, "start_of", VOXCL_INT64, starts, (size_t)count + 1);
    return vx_launch_vectors(job, &code, "ops/geometry/concatenate.cl", "concatenate",
                             vx_cover_of(&job->box, to.channels));
}

static const vx_op join_op = {
    .name = "concatenate",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = infer,
    .region = region,
    .run = run,
};

/* Side by side, images may lie anywhere, but their voxels must have one size and direction. */
static voxcl_status check_same_voxels(const voxcl_info *first, const voxcl_info *other,
                                      voxcl_axis axis)
{
    voxcl_info ours = *first, theirs = *other;
    ours.has_origin = theirs.has_origin = false;
    ours.shape[axis] = theirs.shape[axis] = vx_max(ours.shape[axis], theirs.shape[axis]);
    return vx_check_same_grid(&ours, &theirs);
}

static voxcl_status append(state *s, const voxcl_info *other)
{
    voxcl_info *joint = &s->output;
    for (voxcl_axis axis = 0; axis < VOXCL_AXES; axis++)
        if (axis != s->axis && other->shape[axis] != joint->shape[axis])
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "it has %" PRId64 " along %s, and the image has %" PRId64
                           "; they may differ only along axis=%s",
                           other->shape[axis], axis_names[axis], joint->shape[axis],
                           axis_names[s->axis]);
    VX_TRY(s->axis == VOXCL_T ? vx_join_grid(joint, other)
                              : check_same_voxels(joint, other, s->axis));
    if (other->shape[VOXCL_T] > 1 &&
        fabs(other->time_step - joint->time_step) > 1e-4 * joint->time_step)
        joint->time_step = 0;
    if (other->role != joint->role)
        joint->role =
            vx_is_segmentation(joint) && vx_is_segmentation(other) ? VOXCL_LABELS : VOXCL_INTENSITY;
    return VOXCL_OK;
}

/* An image has each spatial axis before the last that it has. */
static void add_axis(voxcl_info *info, voxcl_axis axis, int64_t length)
{
    if (axis != VOXCL_T && !vx_has_axis(info, axis))
        snprintf(info->axes, sizeof info->axes, "%s%s%s", vx_has_axis(info, VOXCL_T) ? "t" : "",
                 axis == VOXCL_Z ? "zyx" : "yx", vx_has_axis(info, VOXCL_C) ? "c" : "");
    vx_info_add_axis(info, axis, length);
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    state s = {input->info, .axis = args->axis};
    if (s.axis == VOXCL_C)
        return vx_call(b, "merge", input, {"b", .arg = VX_ARG(args, others[0])},
                       {"c", .arg = VX_ARG(args, others[1])},
                       {"d", .arg = VX_ARG(args, others[2])});
    vx_result *images[MOST_IMAGES] = {input};
    int count = 1;
    for (size_t i = 0; i < VX_COUNT(args->others); i++) {
        if (!args->others[i])
            continue;
        images[count] = args->others[i];
        if (vx_add_context(append(&s, &images[count++]->info), params[i].name) != VOXCL_OK)
            return NULL;
    }
    for (int i = 0; i < count; i++)
        s.starts[i + 1] = s.starts[i] + images[i]->info.shape[s.axis];
    add_axis(&s.output, s.axis, s.starts[count]);
    s.output.type = vx_common_type(images, count);
    return s.output.type ? vx_add_step(b, &join_op, &s, images, count) : NULL;
}

/* What is known of the first image's values, such as its labels' names, must be true of all. */
static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    if (args->axis == VOXCL_C) {
        vx_merge_lineage(args->others, from);
        return;
    }
    const vx_metadata *ours = &from->values_of->metadata;
    for (size_t i = 0; i < VX_COUNT(args->others); i++) {
        const vx_result *other = args->others[i];
        for (size_t k = 0; other && k < ours->count; k++) {
            const char *theirs = vx_metadata_find(&other->metadata, ours->items[k].key);
            const bool of_values = vx_metadata_subject(ours->items[k].key, NULL) &
                                   (VX_OF_LABELS | VX_OF_VALUES | VX_OF_SCALE);
            if (of_values && (!theirs || strcmp(theirs, ours->items[k].value) != 0))
                from->values = VX_MAPPED;
        }
    }
}

const vx_op vx_op_concatenate = {
    .name = "concatenate",
    .values = VX_SAME_VALUES,
    .family = "geometry",
    .summary = "Join images along an axis",
    .details = "NumPy's concatenate, with the current image first. Along t the images must share a "
               "grid. Along x, y or z they need only the same spacing and direction, and the "
               "result starts where the first does. Along c it is merge. Images of different types "
               "give the narrowest type that holds them all exactly. Labels keep their numbers.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
