/* Perona and Malik (1990), in the form of ITK's GradientAnisotropicDiffusionImageFilter. Each
 * iteration is two nodes: a reduction of the gradient, and a step that is scaled by it. */
#include <float.h>
#include <math.h>

#include "algo/reduce/slice_reduction.h"

typedef struct arguments {
    vx_args base;
    int64_t iterations;
    double conductance, time_step;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, iterations, INTEGER), .fallback = "5", .maximum = 10000,
     .help = "How many steps to take."},
    {VX_PARAM(arguments, conductance, NUMBER), .fallback = "3", .maximum = FLT_MAX,
     .help = "Edges survive if they are well over this many times as steep as the "
             "image's root-mean-square gradient."},
    {VX_PARAM(arguments, time_step, NUMBER), .maximum = FLT_MAX,
     .help = "The length of each step. The default is the least spacing over "
             "2^(dimensions + 1); a longer one may be unstable, and gets a warning."},
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct state {
    int axes;
    bool slices;
    double conductance, time_step;
} state;

static double stable_step(const voxcl_info *input, bool slices)
{
    const int axes = vx_filtered_axes(input, slices);
    double least = INFINITY;
    for (int axis = 0; axis < axes; axis++)
        least = fmin(least, input->spacing[axis]);
    return ldexp(least, -(axes + 1));
}

static voxcl_status infer_step(vx_node *node, const void *args)
{
    (void)args;
    vx_give_real(node);
    return VOXCL_OK;
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    (void)input;
    vx_region around = {*output, VX_NEAREST};
    for (int axis = 0; axis < ((const state *)node->state)->axes; axis++) {
        around.box.start[axis]--;
        around.box.stop[axis]++;
    }
    return around;
}

static void bind_input(vx_job *job, vx_code *code, int64_t channel)
{
    static const char *const names[] = {"per_x", "per_y", "per_z"};
    vx_port from = vx_job_input(job, 0);
    from.channel = channel;
    vx_code_read(code, "src", &from, vx_job_real_type(job));
    vx_code_define(code, "AXES", ((const state *)job->node->state)->axes);
    vx_code_define(code, "STRIDE", channel == VX_ALL_CHANNELS ? from.channels : 1);
    for (int axis = 0; axis < 3; axis++)
        vx_code_real(code, job, names[axis], 1 / vx_node_input(job->node, 0)->spacing[axis]);
}

/* A pair is the root of the sum of the squared gradients, and their number. */
static vx_pair merge(vx_pair a, vx_pair b)
{
    return (vx_pair){hypot(a.first, b.first), a.second + b.second};
}

static voxcl_status run_gradient(vx_job *job)
{
    static const vx_slice_reduction reduction = {"ops/nonlinear/diffusion.cl", bind_input, merge};
    return vx_run_slice_reduction(job, &reduction, ((const state *)job->node->state)->slices, NULL);
}

/* The factor f for which decay(f^2 * m) is exp(-m / K); 0 if K is. */
static double level(const vx_node *node, vx_pair pair)
{
    const double edge = ((const state *)node->state)->conductance * pair.first / sqrt(pair.second);
    return edge > 0 ? sqrt(0.5 / log(2)) / edge : 0;
}

static voxcl_status run_step(vx_job *job)
{
    const state *s = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    vx_code code = vx_real_code(job);
    bind_input(job, &code, VX_ALL_CHANNELS);
    vx_code_write(&code, "dst", &to, vx_job_real_type(job));
    vx_code_real(&code, job, "time_step", s->time_step);
    vx_bind_levels(job, &code, vx_job_table(job, 1), s->slices, level);
    return vx_launch_vectors(job, &code, "ops/nonlinear/diffusion.cl", "diffuse",
                             vx_cover_of(&job->box, to.channels));
}

static const vx_op gradient_op = {
    .name = "diffusion gradient",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(state),
    .scans = 1,

    .region = region,
    .run = run_gradient,
    .scratch = vx_slice_reduction_scratch,
};

static const vx_op step_op = {
    .name = "diffusion",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = infer_step,
    .region = region,
    .run = run_step,
    .scratch = vx_levels_scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const bool slices = args->slices;
    const int64_t iterations = args->iterations;
    const double stable = stable_step(&input->info, slices);
    const state s = {
        .axes = vx_filtered_axes(&input->info, slices),
        .slices = slices,
        /* No iterations are one that changes nothing but the type. */
        .conductance = iterations > 0 ? args->conductance : 0,
        .time_step = VX_GIVEN(args, time_step) ? args->time_step : stable,
    };
    if (vx_require_perpendicular(&input->info, slices ? VX_XY : VX_XYZ, "a slope") != VOXCL_OK)
        return NULL;
    if (s.time_step > stable * (1 + 1e-6)) /* files keep a spacing as float32 */
        vx_log(VOXCL_LOG_WARNING, "diffusion: time_step=%g may be unstable; up to %.7g is safe",
               s.time_step, stable);
    vx_result *image = input;
    for (int64_t i = 0; image && i < vx_max(iterations, 1); i++)
        image = vx_step(b, &step_op, &s, image, vx_step(b, &gradient_op, &s, image));
    return image;
}

const vx_op vx_op_diffusion = {
    .name = "diffusion",
    .values = VX_SAME_SCALE,
    .family = "nonlinear",
    .summary = "Smooth noise and keep edges, by anisotropic diffusion",
    .details =
        "ITK's GradientAnisotropicDiffusion, per unit length, with the nearest voxel outside "
        "the image. Each step adds time_step * g * exp(-m / K) from each neighbour, where g "
        "is the slope towards it, m is the squared gradient half way there, and K is 2 * "
        "conductance^2 * the mean squared gradient. Each channel and time point has its own "
        "K. A NaN is left out of K, and spreads by one voxel in each step. Gives float32, or "
        "float64 from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .apply = vx_apply_widest,
};
