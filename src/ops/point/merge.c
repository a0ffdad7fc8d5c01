/* merge, and broadcasting, which merges an image with itself. */
#include "ops/point/merge.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_IN_VECTORS = 64, /* channels */
};

static const voxcl_param_info params[] = {
    {.name = "b",
     .kind = VOXCL_PARAM_IMAGE,
     .required = true,
     .help = "The image whose channels come next."},
    {.name = "c", .kind = VOXCL_PARAM_IMAGE, .help = "A third."},
    {.name = "d", .kind = VOXCL_PARAM_IMAGE, .help = "A fourth."},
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

static voxcl_status join_grids(voxcl_info *joint, const voxcl_info *other)
{
    VX_TRY(vx_join_grid(joint, other));
    return join_axis(joint, other, VOXCL_T);
}

voxcl_status vx_add_operand(vx_node *node, const vx_args *args, int index)
{
    vx_result *other = args->at[index].result;
    const char *name = args->params[index].name;
    VX_TRY(vx_blame(join_grids(vx_node_output(node), &other->info), name));
    VX_TRY(vx_blame(join_axis(vx_node_output(node), &other->info, VOXCL_C), name));
    VX_TRY(vx_info_settle(vx_node_output(node)));
    return vx_node_add_input(node, other, false);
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

static voxcl_status infer_repeat(vx_node *node, const vx_args *args)
{
    for (voxcl_axis axis = VOXCL_T; axis <= VOXCL_C; axis++)
        if (args->at[axis].number.i > 1)
            vx_info_add_axis(vx_node_output(node), axis, args->at[axis].number.i);
    return vx_info_settle(vx_node_output(node));
}

static const vx_op repeat_op = {
    .name = "repeat",
    .kind = VX_STENCIL,
    .infer = infer_repeat,
    .region = region,
    .run = run,
};

voxcl_status vx_broadcast_inputs(vx_node *node)
{
    const int64_t *shape = vx_node_output(node)->shape;
    const vx_args lengths = {.at = {[VOXCL_T] = {.number = vx_int(shape[VOXCL_T])},
                                    [VOXCL_C] = {.number = vx_int(shape[VOXCL_C])}}};
    for (int i = 0; i < node->input_count; i++) {
        vx_result *input = node->inputs[i].result;
        if (memcmp(input->info.shape, shape, sizeof input->info.shape) == 0)
            continue;
        vx_result *repeated = vx_apply(&repeat_op, (voxcl_image *)input, &lengths);
        if (!repeated)
            return vx_failed();
        node->inputs[i].result = repeated;
        vx_result_release(input);
    }
    return VOXCL_OK;
}

/* Whether every value of `part` is also one of `whole`. */
static bool holds(voxcl_type whole, voxcl_type part)
{
    const size_t ours = voxcl_type_size(whole), theirs = voxcl_type_size(part);
    if (whole == part)
        return true;
    return ours > theirs && (vx_is_float(whole) || !vx_is_float(part)) &&
           (!vx_is_unsigned(whole) || vx_is_unsigned(part));
}

static voxcl_status choose_type(vx_node *node)
{
    for (voxcl_type type = VOXCL_UINT8; type <= VOXCL_FLOAT64; type++) {
        int held = 0;
        for (int i = 0; i < node->input_count; i++)
            held += holds(type, vx_node_input(node, i)->type);
        vx_node_output(node)->type = type;
        if (held == node->input_count)
            return VOXCL_OK;
    }
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "no type holds the values of all the images; give them one type with cast");
}

/* Masks stay masks and labels labels, and a colour image that gains an alpha stays one. */
static voxcl_role joint_role(const voxcl_info *joint, const voxcl_info *other)
{
    const bool is_kept = joint->role == VOXCL_COLOUR
                             ? joint->shape[VOXCL_C] == 3 && other->shape[VOXCL_C] == 1
                             : joint->role == other->role;
    return is_kept ? joint->role : VOXCL_INTENSITY;
}

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    voxcl_info *output = vx_node_output(node);
    for (int i = 0; params[i].name; i++) {
        vx_result *other = args->at[i].result;
        if (!other)
            continue;
        VX_TRY(vx_blame(join_grids(output, &other->info), params[i].name));
        VX_TRY(vx_node_add_input(node, other, false));
        output->role = joint_role(output, &other->info);
        vx_info_add_axis(output, VOXCL_C, output->shape[VOXCL_C] + other->info.shape[VOXCL_C]);
    }
    VX_TRY(choose_type(node));
    return vx_info_settle(output);
}

const vx_op vx_op_merge = {
    .name = "merge",
    .family = "point",
    .summary = "Join images as channels",
    .details = "The current image's channels come first. An image with no time serves every time "
               "point. Images of different types give the narrowest type that holds them all "
               "exactly.",
    .params = params,
    .kind = VX_STENCIL,
    .infer = infer,
    .region = region,
    .run = run,
};
