/* merge, and broadcasting, which merges an image with itself. */
#include "ops/point/merge.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_IN_VECTORS = 64, /* channels */
};

typedef struct arguments {
    vx_args base;
    vx_result *others[3];
} arguments;

static const vx_param params[] = {
    {VX_NAMED_PARAM("b", arguments, others[0], IMAGE), .required = true,
     .help = "The image whose channels come next."},
    {VX_NAMED_PARAM("c", arguments, others[1], IMAGE), .help = "A third."},
    {VX_NAMED_PARAM("d", arguments, others[2], IMAGE), .help = "A fourth."},
    {0},
};

static voxcl_status join_axis(voxcl_info *joint, const voxcl_info *other, voxcl_axis axis)
{
    const int64_t ours = joint->shape[axis], theirs = other->shape[axis];
    if (theirs == 1 || theirs == ours)
        return VOXCL_OK;
    if (ours > 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it has %" PRId64 " %s, and the image has %" PRId64 "; pick one with %s",
                       theirs, axis == VOXCL_T ? "time points" : "channels", ours,
                       axis == VOXCL_T ? "frame" : "channel");
    vx_info_add_axis(joint, axis, theirs);
    if (axis == VOXCL_T)
        joint->time_step = other->time_step;
    else if (other->role == VOXCL_COLOUR || other->role == VOXCL_VECTOR)
        joint->role = other->role;
    return VOXCL_OK;
}

static voxcl_status join_operand(voxcl_info *joint, const vx_result *other, bool channels)
{
    if (!other)
        return vx_failed();
    VX_TRY(vx_join_grid(joint, &other->info));
    VX_TRY(join_axis(joint, &other->info, VOXCL_T));
    return channels ? join_axis(joint, &other->info, VOXCL_C) : VOXCL_OK;
}

voxcl_status vx_join_operands(vx_builder *builder, const vx_param *names, vx_result **images,
                              int count, bool channels, voxcl_info *joint)
{
    for (int i = 1; i < count; i++)
        if (images[i])
            images[0] = vx_stack_like(builder, images[0], &images[i]->info);
    if (!images[0])
        return vx_failed();
    *joint = images[0]->info;
    while (names->kind != VOXCL_PARAM_IMAGE)
        names++;
    for (int i = 1; i < count; i++) {
        if (!images[i])
            continue;
        images[i] = vx_stack_like(builder, images[i], joint);
        VX_TRY(vx_add_context(join_operand(joint, images[i], channels), names[i - 1].name));
    }
    return vx_info_settle(joint);
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    vx_region needed = {.box = *output};
    if (vx_node_input(node, input)->shape[VOXCL_T] == 1) {
        needed.box.start[VOXCL_T] = 0;
        needed.box.stop[VOXCL_T] = 1;
    }
    return needed;
}

static voxcl_status run(vx_job *job)
{
    const int count = job->node->input_count;
    const vx_port to = vx_job_output(job, 0);
    const voxcl_type type = vx_value_type(to.type);
    /* An image that is repeated only in time has nothing to sort: its samples pass for voxels. */
    const int64_t flat =
        count == 1 && vx_node_input(job->node, 0)->shape[VOXCL_C] > 1 ? to.channels : 1;
    const int64_t channels = to.channels / flat;
    vx_code code = vx_job_code(job, channels > MOST_IN_VECTORS ? 1
                                    : job->target->cpu_shape   ? 16
                                                               : 4);
    for (int i = 0; i < count; i++) {
        const vx_port from = vx_job_input(job, i);
        char name[32];
        snprintf(name, sizeof name, "src%d", i);
        vx_code_read(&code, name, &from, type);
        snprintf(name, sizeof name, "CHANNELS_%d", i);
        vx_code_define(&code, name, from.channels / flat);
    }
    vx_code_write(&code, "dst", &to, type);
    vx_code_define_type(&code, "T", type);
    vx_code_define(&code, "CHANNELS", channels);
    return vx_launch_vectors(job, &code, "ops/point/merge.cl", "merge",
                             vx_cover_of(&job->box, flat));
}

/* The state of these two is the result's description. */
static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    *vx_node_output(node) = *(const voxcl_info *)node->state;
    return vx_info_settle(vx_node_output(node));
}

#define MERGE_OP(op_name)                                                                          \
    {                                                                                              \
        .name = (op_name), .kind = VX_STENCIL, .state_size = sizeof(voxcl_info), .infer = infer,   \
        .region = region, .run = run                                                               \
    }

static const vx_op repeat_op = MERGE_OP("repeat"), merge_op = MERGE_OP("merge");

voxcl_status vx_broadcast_inputs(vx_node *node)
{
    const int64_t *shape = vx_node_output(node)->shape;
    for (int i = 0; i < node->input_count; i++) {
        vx_result *input = node->inputs[i].result;
        if (memcmp(input->info.shape, shape, sizeof input->info.shape) == 0)
            continue;
        voxcl_info larger = input->info;
        for (voxcl_axis axis = VOXCL_T; axis <= VOXCL_C; axis++)
            if (shape[axis] > 1)
                vx_info_add_axis(&larger, axis, shape[axis]);
        vx_builder b = {0};
        VX_TRY(vx_node_replace_input(
            node, i, vx_builder_finish(&b, vx_step(&b, &repeat_op, &larger, input))));
    }
    return VOXCL_OK;
}

voxcl_type vx_common_type(vx_result *const *images, int count)
{
    for (voxcl_type type = VOXCL_UINT8; type <= VOXCL_FLOAT64; type++) {
        int held = 0;
        for (int i = 0; i < count; i++)
            held += vx_type_holds(type, images[i]->info.type);
        if (held == count)
            return type;
    }
    vx_set_error(VOXCL_ERROR_ARGUMENT,
                 "no type holds the values of all the images; give them one type with cast");
    return VOXCL_NO_TYPE;
}

/* Masks stay masks and labels labels, and a colour image that gains an alpha stays one. */
static voxcl_role joint_role(const voxcl_info *joint, const voxcl_info *other)
{
    const bool is_kept = joint->role == VOXCL_COLOUR
                             ? joint->shape[VOXCL_C] == 3 && other->shape[VOXCL_C] == 1
                             : joint->role == other->role;
    return is_kept ? joint->role : VOXCL_INTENSITY;
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    vx_result *images[] = {input, args->others[0], args->others[1], args->others[2]};
    voxcl_info output;
    if (vx_join_operands(b, params, images, (int)VX_COUNT(images), false, &output) != VOXCL_OK)
        return NULL;
    int count = 1;
    for (size_t i = 1; i < VX_COUNT(images); i++) {
        if (!images[i])
            continue;
        output.role = joint_role(&output, &images[i]->info);
        vx_info_add_axis(&output, VOXCL_C, output.shape[VOXCL_C] + images[i]->info.shape[VOXCL_C]);
        images[count++] = images[i];
    }
    output.type = vx_common_type(images, count);
    return output.type ? vx_add_step(b, &merge_op, &output, images, count) : NULL;
}

/* Channels keep their names. All else that is known of the values may differ between them. */
void vx_merge_lineage(vx_result *const others[3], vx_lineage *from)
{
    const vx_result *first = from->values_of;
    from->values = VX_NEW_SCALE;
    from->scale = first->scale;
    for (int i = 0, count = 0; i < 4; i++) {
        const vx_result *image = i == 0 ? first : others[i - 1];
        if (!image)
            continue;
        from->channels[count++] =
            (vx_channel_run){image, .step = 1, .count = image->info.shape[VOXCL_C]};
        from->scale = image->scale == from->scale ? from->scale : VOXCL_NO_TYPE;
    }
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    vx_merge_lineage(args->others, from);
}

const vx_op vx_op_merge = {
    .name = "merge",

    .family = "point",
    .summary = "Join images as channels",
    .details = "The current image's channels come first. An image with no time serves every time "
               "point, and a 2D image every slice. Images of different types give the narrowest "
               "type that holds them all exactly.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
