#include <inttypes.h>

#include "algo/common/op.h"

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    const voxcl_info *input = vx_node_input(node, 0);
    const int64_t channels = input->shape[VOXCL_C];
    if (channels > 4 || (channels > 1 && input->role != VOXCL_COLOUR))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it takes a colour image, and these %" PRId64
                       " channels are not colour; pick one with channel%s",
                       channels,
                       channels == 3 || channels == 4
                           ? ", or if they are red, green and blue give --role colour"
                           : "");
    vx_give_real(node);
    vx_info_drop_axis(vx_node_output(node), VOXCL_C);
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    /* A CPU sorts narrow samples into channels faster than wide ones. */
    const bool narrow = job->target->cpu_shape && voxcl_type_size(from.type) <= 2;
    const voxcl_type sorted = narrow ? vx_value_type(from.type) : to.type;
    vx_code_read(&code, "src", &from, sorted);
    vx_code_write(&code, "dst", &to, to.type);
    vx_code_define_type(&code, "T", sorted);
    vx_code_define_type(&code, "REAL", to.type);
    vx_code_define(&code, "CHANNELS", from.channels);
    vx_code_scalar(&code, "red", to.type, vx_double(0.299));
    vx_code_scalar(&code, "green", to.type, vx_double(0.587));
    vx_code_scalar(&code, "blue", to.type, vx_double(0.114));
    return vx_launch_vectors(job, &code, "ops/point/gray.cl", "gray", vx_cover_of(&job->box, 1));
}

const vx_op vx_op_gray = {
    .name = "gray",
    .values = VX_SAME_SCALE,
    .family = "point",
    .summary = "Mix a colour image into one channel",
    .details = "0.299 R + 0.587 G + 0.114 B. Alpha is ignored, and a grey image keeps its values. "
               "Channels that are not colour are refused. "
               "Gives float32, or float64 from float64.",
    .kind = VX_STENCIL,
    .many_frames = true,
    .infer = infer,
    .region = vx_same_box,
    .run = run,
};
