/* A Gaussian along t. */
#include "algo/common/real.h"
#include "base/samples.h"
#include "ops/linear/linear.h"

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    node->inputs[0].plain = true; /* the kernel steps through its time points */
    vx_give_real(node);
    return VOXCL_OK;
}

/* A window that wraps takes every time point, which spares fetching the far end on its own. */
static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    const vx_time_blur *blur = node->state;
    const int64_t frames = vx_node_input(node, input)->shape[VOXCL_T];
    vx_region needed = {*output, blur->border == VX_WRAP ? VX_NEAREST : blur->border};
    int64_t *start = &needed.box.start[VOXCL_T], *stop = &needed.box.stop[VOXCL_T];
    *start -= blur->radius;
    *stop += blur->radius;
    if (blur->border == VX_WRAP && (*start < 0 || *stop > frames)) {
        *start = 0;
        *stop = frames;
    }
    return needed;
}

static int64_t weight_bytes(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    const int64_t taps = 2 * ((const vx_time_blur *)node->state)->radius + 1;
    return taps * (int64_t)voxcl_type_size(node->images.items->type);
}

static voxcl_buffer *upload_weights(vx_job *job, voxcl_type type)
{
    const vx_time_blur *blur = job->node->state;
    const int64_t taps = 2 * blur->radius + 1, bytes = weight_bytes(job->node, job->target, NULL);
    double *weights = vx_job_alloc(job, taps, sizeof *weights);
    void *stored = vx_job_alloc(job, bytes, 1);
    if (!weights || !stored)
        return NULL;
    vx_gaussian_weights(weights + blur->radius, blur->radius, blur->sigma, 0, 1);
    vx_convert(stored, type, weights, VOXCL_FLOAT64, (size_t)taps, VX_UNSCALED);
    return vx_job_upload(job, stored, bytes);
}

static voxcl_status run(vx_job *job)
{
    const vx_time_blur *blur = job->node->state;
    const voxcl_type type = vx_job_real_type(job);
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "src", &from, type);
    vx_code_write(&code, "dst", &to, type);
    vx_code_define_type(&code, "T", type);
    vx_code_define(&code, "TIME_BORDER", blur->border);
    vx_code_buffer(&code, "weights", type, upload_weights(job, type), false);
    vx_code_scalar(&code, "radius", VOXCL_INT32, vx_int(blur->radius));
    vx_code_scalar(&code, "fill", type, blur->fill);
    vx_code_scalar(&code, "first_frame", VOXCL_INT64, vx_int(job->frame));
    vx_code_scalar(&code, "frames", VOXCL_INT64,
                   vx_int(vx_node_input(job->node, 0)->shape[VOXCL_T]));
    vx_code_scalar(&code, "frame_pitch", VOXCL_INT64, vx_int(from.array.layout.frame));
    vx_cover cover = vx_cover_of(&job->box, to.channels);
    cover.cost = 2 * blur->radius + 1;
    return vx_launch_vectors(job, &code, "ops/linear/gaussian_time.cl", "blur_time", cover);
}

static const vx_op time_op = {
    .name = "gaussian along t",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(vx_time_blur),
    .infer = infer,
    .region = region,
    .run = run,
    .scratch = weight_bytes,
};

vx_result *vx_blur_time(vx_builder *builder, vx_result *input, const vx_time_blur *blur)
{
    return vx_step(builder, &time_op, blur, input);
}
