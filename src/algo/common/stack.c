/* A 2D image that serves every slice of a stack. */
#include "algo/common/op.h"

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    *vx_node_output(node) = *(const voxcl_info *)node->state;
    return vx_info_settle(vx_node_output(node));
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    vx_region plane = vx_same_box(node, input, output);
    plane.box.start[VOXCL_Z] = 0;
    plane.box.stop[VOXCL_Z] = 1;
    return plane;
}

static voxcl_status run(vx_job *job)
{
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "src", &from, vx_value_type(from.type));
    vx_code_write(&code, "dst", &to, vx_value_type(from.type));
    return vx_launch_vectors(job, &code, "algo/common/stack.cl", "repeat_plane",
                             vx_cover_of(&job->box, to.channels));
}

static const vx_op stack_op = {
    .name = "repeat along z",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(voxcl_info),
    .infer = infer,
    .region = region,
    .run = run,
};

vx_result *vx_stack_like(vx_builder *builder, vx_result *image, const voxcl_info *stack)
{
    if (!image || stack->shape[VOXCL_Z] == 1 || !vx_is_plane_and_stack(&image->info, stack))
        return image;
    if (vx_check_units(stack->unit, image->info.unit) != VOXCL_OK)
        return NULL;
    const voxcl_info stacked = vx_stacked_like(&image->info, stack);
    return vx_step(builder, &stack_op, &stacked, image);
}
