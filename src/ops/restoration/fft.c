/* fft and ifft. */
#include <inttypes.h>

#include "algo/fft/fft.h"

typedef struct arguments {
    vx_args base;
    bool centred, slices;
    bool real; /* of ifft */
} arguments;

#define CENTRED_PARAM                                                                              \
    {                                                                                              \
        VX_PARAM(arguments, centred, BOOL),                                                        \
            .fallback = "false",                                                                   \
            .help = "The spectrum has frequency 0 at size / 2, rounded down, as after fftshift.",  \
    }

static const vx_param fft_params[] = {
    CENTRED_PARAM,
    VX_SLICES_PARAM(arguments),
    {0},
};

static const vx_param ifft_params[] = {
    CENTRED_PARAM,
    VX_SLICES_PARAM(arguments),
    {VX_PARAM(arguments, real, BOOL), .fallback = "false",
     .help = "Give only the real part, as one channel, in half the time."},
    {0},
};

typedef struct settings {
    vx_fft_grid grid;
    int64_t zero[3]; /* where the spectrum has frequency 0 */
    bool inverse, real_result;
} settings;

extern const vx_op vx_op_ifft;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    settings *s = node->state;
    voxcl_info *output = vx_node_output(node);
    const int64_t channels = output->shape[VOXCL_C];
    s->inverse = node->op == &vx_op_ifft;
    s->real_result = s->inverse && args->real;
    if (channels > 2)
        return vx_fail(
            VOXCL_ERROR_ARGUMENT,
            "it takes one channel, or two for a complex image, and the image has %" PRId64
            "; pick one with channel",
            channels);
    vx_give_real(node);
    output->role = VOXCL_INTENSITY;
    if (s->real_result)
        vx_info_drop_axis(output, VOXCL_C);
    else
        vx_info_add_axis(output, VOXCL_C, 2);

    s->grid = (vx_fft_grid){
        .type = output->type,
        .along_z = !args->slices,
        .is_complex = s->inverse ? !s->real_result : channels == 2,
        .any_length = true,
    };
    for (int axis = 0; axis < 3; axis++) {
        s->grid.size[axis] = output->shape[axis];
        if (args->centred && (axis < VOXCL_Z || s->grid.along_z))
            s->zero[axis] = output->shape[axis] / 2;
    }
    return vx_info_settle(output);
}

static voxcl_status run(vx_job *job)
{
    const settings *s = job->node->state;
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    const vx_fft_planes all = {0, s->grid.size[VOXCL_Z]};
    vx_fft fft;
    VX_TRY(vx_fft_start(&fft, job, &s->grid));
    VX_TRY(s->inverse ? vx_fft_from_image(&fft, &from, s->zero)
                      : vx_fft_load(&fft, &from, &job->box));
    VX_TRY(vx_fft_along_z(&fft, all, s->inverse));
    return s->inverse ? vx_fft_store(&fft, &to, &job->box) : vx_fft_to_image(&fft, &to, s->zero);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)output;
    return vx_fft_scratch(&((const settings *)node->state)->grid, target);
}

/* The channels are no longer those that had names. */
static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args, (void)result;
    from->channels[0] = (vx_channel_run){0};
}

#define SHARED                                                                                     \
    .family = "restoration", .kind = VX_GLOBAL, .state_size = sizeof(settings), .infer = infer,    \
    .run = run, .scratch = scratch, .lineage = lineage

const vx_op vx_op_fft = {
    .name = "fft",
    .summary = "The discrete Fourier transform",
    .details =
        "SciPy's fftn over x, y and z, at any size; sizes with no prime factor above 7 are "
        "the quickest. A complex image is two channels, its real and imaginary parts. Takes "
        "one channel or such a pair, and gives a pair: float32, or float64 from float64. The "
        "geometry is kept, so that ifft restores it. A time point must fit the device.",
    .params = fft_params,
    SHARED,
};

const vx_op vx_op_ifft = {
    .name = "ifft",
    .summary = "The inverse of fft",
    .details = "SciPy's ifftn over x, y and z, which divides by the number of voxels. Takes two "
               "channels, the real and imaginary parts, or one that is real. A time point must fit "
               "the device.",
    .params = ifft_params,
    SHARED,
};
