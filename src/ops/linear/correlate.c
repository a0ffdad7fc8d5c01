/* Sums with given weights: correlate, and convolve, which is the same with the kernel reflected. */
#include <math.h>
#include <string.h>

#include "algo/fft/window.h"

static const char *const method_names[] = {"direct", "fft", NULL};

typedef struct arguments {
    vx_args base;
    vx_result *kernel;
    vx_edge edge;
    bool slices;
    int method;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, kernel, MATRIX), .required = true,
     .help = "The weights: an image, or text with ',' between columns, ';' between rows "
             "and '|' between planes."},
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {VX_PARAM(arguments, method, CHOICE), .choices = method_names, .fallback = "direct",
     .help = "fft is quicker for kernels of more than a few hundred weights. It refuses "
             "NaN and infinity, and its error is about 1e-6 of the largest values in "
             "the image, so tiles and boxes round differently."},
    {0},
};

extern const vx_op vx_op_convolve;

static bool is_flipped(const vx_node *node)
{
    return strcmp(node->op->name, "convolve") == 0;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    vx_stencil *stencil = node->state;
    stencil->fold = VX_SUM;
    vx_give_real(node);
    VX_TRY(vx_stencil_set_border(stencil, args, &args->edge));
    return vx_stencil_from_image(node, args, &args->kernel, is_flipped(node), args->slices);
}

static voxcl_status run(vx_job *job)
{
    double *weights;
    VX_TRY(vx_stencil_weights(job, is_flipped(job->node), &weights));
    return vx_run_stencil(job, weights);
}

static voxcl_status run_by_fft(vx_job *job)
{
    double *weights;
    bool finite;
    VX_TRY(vx_stencil_weights(job, is_flipped(job->node), &weights));
    VX_TRY(vx_run_fft_window(job, weights, false, &finite));
    return finite ? VOXCL_OK
                  : vx_fail(VOXCL_ERROR_ARGUMENT,
                            "the image, the kernel or the fill holds NaN or infinity, which "
                            "method=fft would spread everywhere; use method=direct");
}

#define BY_FFT                                                                                     \
    .kind = VX_STENCIL, .state_size = sizeof(vx_stencil), .infer = infer,                          \
    .region = vx_stencil_region, .run = run_by_fft, .scratch = vx_fft_window_scratch,              \
    .explain = vx_stencil_explain

static const vx_op correlate_by_fft = {.name = "correlate", BY_FFT};
static const vx_op convolve_by_fft = {.name = "convolve", BY_FFT};

static vx_result *apply(const vx_op *op, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    if (args->method == 0)
        return vx_apply_widest(op, input, args);
    return vx_apply(op == &vx_op_convolve ? &convolve_by_fft : &correlate_by_fft, input, args);
}

/* Weights that sum to 1 keep the scale, as a blur or a sharpening does. */
static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    vx_view weights;
    if (!vx_peek_on_host(args->kernel, &weights))
        return;
    double sum = 0;
    for (int64_t i = 0; i < vx_info_samples(&args->kernel->info); i++)
        sum += vx_window_cell(&weights, i);
    if (fabs(sum - 1) < 0.01)
        from->values = VX_SAME_SCALE;
}

#define SHARED                                                                                     \
    .family = "linear", .params = params, .kind = VX_STENCIL, .many_frames = true,                 \
    .state_size = sizeof(vx_stencil), .infer = infer, .region = vx_stencil_region, .run = run,     \
    .scratch = vx_stencil_scratch, .explain = vx_stencil_explain, .apply = apply,                  \
    .lineage = lineage

const vx_op vx_op_correlate = {
    .name = "correlate",
    .summary = "Sum each neighbourhood with given weights",
    .details = "SciPy's correlate: the kernel's centre is at size / 2, rounded down, and it is not "
               "normalised. A 2D kernel acts on each slice. A voxel under a weight of 0 is not "
               "read. Gives float32, or float64 from float64.",
    SHARED,
};

const vx_op vx_op_convolve = {
    .name = "convolve",
    .summary = "Convolve with a given kernel",
    .details = "SciPy's convolve: correlate with the kernel turned about its centre.",
    SHARED,
};
