#include "algo/sampler/field.h"
#include "algo/sampler/sampler.h"

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    voxcl_info *result = vx_node_output(node);
    VX_TRY(vx_check_field(result, vx_dimensions(result)));
    vx_give_real(node);
    vx_info_drop_axis(result, VOXCL_C);
    result->role = VOXCL_INTENSITY;
    return VOXCL_OK;
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    vx_region around = vx_same_box(node, input, output);
    for (int axis = 0; axis < 3; axis++) {
        around.box.start[axis]--;
        around.box.stop[axis]++;
    }
    return around;
}

static voxcl_status run(vx_job *job)
{
    static const char *const names[] = {"along_x", "along_y", "along_z"};
    const voxcl_info *field = vx_node_input(job->node, 0);
    const vx_port to = vx_job_output(job, 0);
    vx_port from = vx_job_input(job, 0);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 8 : 1);
    for (from.channel = 0; from.channel < vx_min(from.channels, 3); from.channel++)
        vx_code_read(&code, names[from.channel], &from, to.type);
    vx_code_write(&code, "dst", &to, to.type);
    const vx_matrix to_index = vx_displacement_map(field, field);
    vx_code_matrix(&code, "to_index", to.type, &to_index);
    vx_code_define_type(&code, "VALUE", to.type);
    vx_code_define(&code, "DIMENSIONS", from.channels);
    return vx_launch_vectors(job, &code, "ops/registration/jacobian.cl", "jacobian",
                             vx_cover_of(&job->box, 1));
}

const vx_op vx_op_jacobian = {
    .name = "jacobian",
    .family = "registration",
    .summary = "How much a field of displacements changes volume",
    .details = "The determinant of the derivative of p + field(p), in the world's axes: 1 where "
               "volume is kept, and 0 or less where the field folds. As in ITK's "
               "DisplacementFieldJacobianDeterminant, differences are central, and the field "
               "repeats its edge.",
    .kind = VX_STENCIL,
    .many_frames = true,
    .infer = infer,
    .region = region,
    .run = run,
};
