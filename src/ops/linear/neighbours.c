/* Derivatives from a voxel's next neighbours, each in one pass. derivatives.c names them. */
#include <math.h>

#include "algo/stencil/pass.h"
#include "ops/linear/linear.h"

enum {
    CPU_LANES = 8, /* with more, 27 neighbours crowd the registers */
    GPU_ROWS = 16,
    GPU_GROUP = 128,
};

typedef struct state {
    vx_stencil stencil;
    int64_t axis;
} state;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const vx_linear_args *args = parsed;
    vx_stencil *stencil = node->state;
    stencil->fold = VX_SUM;
    for (int axis = 0; axis < 3; axis++)
        stencil->before[axis] = stencil->after[axis] =
            vx_is_differenced(vx_node_input(node, 0), args, axis);
    vx_give_real(node);
    return vx_stencil_set_border(stencil, args, &args->edge);
}

static voxcl_status infer_sobel_axis(vx_node *node, const void *parsed)
{
    const vx_linear_args *args = parsed;
    state *s = node->state;
    s->stencil.separable = true;
    s->axis = args->axis;
    if (vx_is_differenced(vx_node_input(node, 0), args, (int)s->axis))
        return infer(node, args);
    const bool present = vx_has_axis(vx_node_input(node, 0), (voxcl_axis)s->axis);
    return vx_fail(VOXCL_ERROR_ARGUMENT, "axis: %s",
                   present ? "slices=true leaves only x and y" : "the image has no such axis");
}

static voxcl_status run_sobel_axis(vx_job *job)
{
    const state *s = job->node->state;
    double weights[9], *next = weights;
    for (int axis = 0; axis < 3; axis++) {
        const double slope = 0.5 / vx_node_input(job->node, 0)->spacing[axis];
        for (int64_t reach = s->stencil.before[axis], d = -reach; d <= reach; d++)
            *next++ = axis == s->axis ? (double)d * slope : !reach ? 1 : d ? 0.25 : 0.5;
    }
    return vx_run_stencil(job, weights);
}

static voxcl_status run_laplacian(vx_job *job)
{
    const vx_stencil *stencil = job->node->state;
    double weights[27] = {0}, *centre = &weights[vx_stencil_cells(stencil) / 2];
    for (int64_t axis = 0, step = 1; axis < 3; step *= vx_stencil_size(stencil, (int)axis++)) {
        const double spacing = vx_node_input(job->node, 0)->spacing[axis];
        if (stencil->before[axis] > 0) {
            centre[-step] = centre[step] = 1 / (spacing * spacing);
            *centre -= 2 * centre[step];
        }
    }
    return vx_run_stencil(job, weights);
}

static vx_code streaming_code(vx_job *job, const vx_pass *pass, vx_cover *cover)
{
    *cover = vx_cover_of(&pass->box, pass->channels);
    cover->cost = 64;
    cover->group = cover->block[VOXCL_X] = vx_min(job->target->group, GPU_GROUP);
    cover->block[VOXCL_Y] = GPU_ROWS;
    cover->block[VOXCL_Z] = 1;
    return vx_pass_code(job, pass, 1);
}

static voxcl_status run_steepness(vx_job *job)
{
    vx_pass pass;
    VX_TRY(vx_job_pass(job, &pass));
    vx_cover cover;
    vx_code code = job->target->cpu_shape ? vx_block_code(job, &pass, CPU_LANES, &cover)
                                          : streaming_code(job, &pass, &cover);
    const bool sobel = job->node->op == &vx_sobel_magnitude;
    vx_code_define(&code, "SOBEL", sobel);
    const int64_t *reach = pass.stencil.before;
    vx_code_define(&code, "REACH_Y", reach[VOXCL_Y]);
    vx_code_define(&code, "REACH_Z", reach[VOXCL_Z]);
    static const char *const scales[] = {"scale_x", "scale_y", "scale_z"};
    /* A difference spans two voxels, and Sobel's weights along each other axis add up to 4. */
    const double gain = 2 * (sobel ? pow(4, (double)(reach[VOXCL_Y] + reach[VOXCL_Z])) : 1);
    const double *spacing = vx_node_input(job->node, 0)->spacing;
    for (int axis = 0; axis < 3; axis++)
        vx_code_scalar(&code, scales[axis], pass.type, vx_double(1 / (gain * spacing[axis])));
    return vx_launch_blocks(job, &code, "ops/linear/steepness.cl", "steepness", cover);
}

#define SHARED                                                                                     \
    .kind = VX_STENCIL, .many_frames = true, .state_size = sizeof(state),                          \
    .region = vx_stencil_region, .scratch = vx_stencil_scratch, .explain = vx_stencil_explain

const vx_op vx_central_magnitude = {
    .name = "gradient_magnitude",
    .infer = infer,
    .run = run_steepness,
    SHARED,
};

const vx_op vx_sobel_magnitude = {
    .name = "sobel",
    .infer = infer,
    .run = run_steepness,
    SHARED,
};

const vx_op vx_sobel_axis = {
    .name = "sobel",
    .infer = infer_sobel_axis,
    .run = run_sobel_axis,
    SHARED,
};

const vx_op vx_central_laplacian = {
    .name = "laplacian",
    .infer = infer,
    .run = run_laplacian,
    SHARED,
};
