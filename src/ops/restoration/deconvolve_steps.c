/* The estimate is an image that is larger than the one observed. A blur shrinks it to the voxels
 * that were observed, and the blur's transpose grows those back. */
#include <string.h>

#include "algo/fft/window.h"
#include "ops/restoration/deconvolve.h"

typedef struct blurring {
    vx_stencil stencil;
    vx_blur blur;
    bool transposed;
} blurring;

/* How far the estimate starts before the image. */
static int64_t margin(const vx_blur *blur, int axis)
{
    return (blur->size[axis] - 1) / 2;
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    blurring *b = node->state;
    voxcl_info *output = vx_node_output(node);
    const int64_t sign = b->transposed ? 1 : -1;
    double first[3];
    b->stencil = (vx_stencil){.fold = VX_SUM, .border = VX_CONSTANT, .fill = vx_int(0)};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t reach = b->blur.size[axis] - 1;
        (b->transposed ? b->stencil.before : b->stencil.after)[axis] = reach;
        output->shape[axis] += sign * reach;
        first[axis] = (double)(-sign * margin(&b->blur, axis));
    }
    if (output->has_origin)
        vx_index_to_world(vx_node_input(node, 0), first, output->origin);
    node->inputs[1].on_host = true;
    return vx_info_settle(output);
}

static voxcl_status run(vx_job *job)
{
    const blurring *b = job->node->state;
    double *weights;
    bool finite;
    VX_TRY(vx_blur_weights(job, &b->blur, !b->transposed, &weights));
    VX_TRY(vx_run_fft_window(job, weights, b->blur.channels > 1, &finite));
    return finite ? VOXCL_OK : vx_refuse_not_finite();
}

static const vx_op blur_op = {
    .name = "deconvolve",
    .kind = VX_STENCIL,
    .state_size = sizeof(blurring),
    .infer = infer,
    .region = vx_stencil_region,
    .run = run,
    .scratch = vx_fft_window_scratch,
};

static vx_result *blurred(vx_builder *b, const vx_deconvolution *d, vx_result *image,
                          vx_result *psf, bool transposed)
{
    const blurring state = {.blur = d->blur, .transposed = transposed};
    return vx_step(b, &blur_op, &state, image, psf);
}

/* calc of one image or two, in `type`. Any N in `formula` stands for `number`. */
static vx_result *calc(vx_builder *b, voxcl_type type, const char *formula, double number,
                       vx_result *first, vx_result *second)
{
    vx_text expr = {0};
    for (const char *c = formula; *c; c++) {
        if (*c == 'N')
            vx_text_add_double(&expr, number);
        else
            vx_text_add_bytes(&expr, c, 1);
    }
    const vx_named args[] = {{"expr", .text = vx_text_string(&expr)},
                             {"type", .text = voxcl_type_name(type)},
                             {strchr(formula, 'b') ? "b" : NULL, .result = second},
                             {0}};
    vx_result *result = vx_add_call(b, "calc", first, args);
    vx_text_free(&expr);
    return result;
}

static vx_result *without_margins(vx_builder *b, const vx_blur *blur, vx_result *estimate,
                                  const voxcl_info *image)
{
    vx_per_axis start = {.named = true}, size = {.named = true};
    for (voxcl_axis axis = 0; axis < 3; axis++) {
        start.given[axis] = size.given[axis] = vx_has_axis(image, axis);
        start.value[axis] = (double)margin(blur, axis);
        size.value[axis] = (double)image->shape[axis];
    }
    return vx_call(b, "crop", estimate, {"start", .per_axis = &start}, {"size", .per_axis = &size});
}

vx_result *vx_deconvolve_in_steps(vx_builder *b, const vx_deconvolution *d, vx_result *image,
                                  vx_result *psf)
{
    const voxcl_type type = vx_real_type(image->info.type);
    /* Times 0, what is not finite becomes NaN, which the first blur refuses. */
    vx_result *light = calc(b, type, "max(a - (N), 0) + a * 0", d->offset, image, NULL);
    vx_result *seen = blurred(b, d, calc(b, type, "1", 0, light, NULL), psf, true);
    vx_result *weights = calc(b, type, "a > N ? 1 / a : 0", d->least_seen, seen, NULL);
    vx_result *estimate =
        calc(b, type, "max(a, 0) * b", 0, blurred(b, d, light, psf, true), weights);
    vx_result *previous = estimate;
    for (int64_t done = 1; estimate && done < d->iterations; done++) {
        const double momentum = vx_momentum(d, done);
        vx_result *guess =
            momentum > 0 ? calc(b, type, "max(a + N * (a - b), 0)", momentum, estimate, previous)
                         : estimate;
        vx_result *ratio = calc(b, type, "a > 0 ? min(b / a, N) : 0", VX_MOST_RATIO,
                                blurred(b, d, guess, psf, false), light);
        vx_result *factor =
            calc(b, type, "max(a, 0) * b", 0, blurred(b, d, ratio, psf, true), weights);
        previous = estimate;
        estimate = calc(b, type, "a * b", 0, factor, guess);
    }
    return without_margins(b, &d->blur, estimate, &image->info);
}
