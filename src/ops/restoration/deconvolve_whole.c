/* The estimate lies at the start of a circular grid, and what is outside the image wraps to its
 * end. The PSF lies at the start too, so a blur moves the image on by the PSF's centre. */
#include "algo/fft/channels.h"
#include "algo/fft/window.h"
#include "ops/restoration/deconvolve.h"

/* What the pass along y does; deconvolve.cl has the same list. */
typedef enum step {
    LOAD_MASK,
    LOAD_IMAGE,
    DIVIDE,
    UPDATE,
    FINISH,
    WEIGH,
} step;

typedef struct solver {
    const vx_deconvolution *settings;
    const double *psf;
    vx_fft fft;
    voxcl_buffer *transfer, *weights, *guess, *previous;
    int64_t centre[3];
    vx_port from;
    const vx_port *to;
} solver;

/* Those of the grid in which a blur leaves the image. */
static vx_fft_planes observed_planes(const solver *s)
{
    return (vx_fft_planes){s->centre[VOXCL_Z], s->centre[VOXCL_Z] + s->fft.job->box.stop[VOXCL_Z]};
}

/* `done` counts the iterations before this one. */
static voxcl_status pass_along_y(solver *s, step what, vx_fft_planes planes, int64_t done)
{
    const vx_deconvolution *d = s->settings;
    const voxcl_type type = s->fft.grid.type;
    const vx_box *box = &s->fft.job->box;
    vx_code code = vx_fft_code(&s->fft, VOXCL_Y);
    vx_code_read(&code, "src", &s->from, type);
    vx_code_write(&code, "dst", s->to, type);
    vx_code_buffer(&code, "weights", type, s->weights, true);
    vx_code_buffer(&code, "guess", type, s->guess, true);
    vx_code_buffer(&code, "previous", type, s->previous, true);
    vx_code_buffer(&code, "not_finite", VOXCL_INT32, s->fft.not_finite, true);
    vx_code_triple(&code, "image", "first", s->centre);
    vx_code_triple(&code, "image", "size", box->stop);
    vx_code_scalar(&code, "step", VOXCL_INT32, vx_int(what));
    vx_code_scalar(&code, "is_flat", VOXCL_INT32, vx_int(done == 0));
    vx_code_scalar(&code, "accelerated", VOXCL_INT32, vx_int(d->accelerated));
    vx_code_scalar(&code, "momentum", type, vx_double(vx_momentum(d, done + 1)));
    vx_code_scalar(&code, "offset", type, vx_double(d->offset));
    vx_code_scalar(&code, "least_seen", type, vx_double(d->least_seen));
    vx_code_define(&code, "MOST_RATIO", VX_MOST_RATIO);
    return vx_fft_launch_columns(&s->fft, &code, "ops/restoration/deconvolve.cl", "richardson_lucy",
                                 planes, box);
}

/* The first estimate is flat, and so is its blur: the first quotient is the image itself. */
static voxcl_status solve_channel(void *context, int64_t channel, const vx_port *to)
{
    solver *s = context;
    const vx_deconvolution *d = s->settings;
    vx_fft *fft = &s->fft;
    const vx_fft_planes observed = observed_planes(s), all = {0, fft->grid.size[VOXCL_Z]},
                        result = {0, fft->job->box.stop[VOXCL_Z]};
    s->from.channel = channel;
    s->to = to;
    if (channel < d->blur.channels) {
        VX_TRY(vx_fft_make_transfer(fft, s->psf + channel * vx_blur_cells(&d->blur), d->blur.size,
                                    s->transfer));
        VX_TRY(pass_along_y(s, LOAD_MASK, observed, 0));
        VX_TRY(vx_fft_filter(fft, s->transfer, true, observed, all));
        VX_TRY(pass_along_y(s, WEIGH, all, 0));
    }
    bool finite;
    VX_TRY(pass_along_y(s, LOAD_IMAGE, observed, 0));
    VX_TRY(vx_fft_check_finite(fft, &finite));
    if (!finite)
        return vx_refuse_not_finite();
    for (int64_t done = 0; done < d->iterations - 1; done++) {
        VX_TRY(vx_job_progress(fft->job, ((double)channel + (double)done / (double)d->iterations) /
                                             (double)s->from.channels));
        VX_TRY(vx_fft_filter(fft, s->transfer, true, observed, all));
        VX_TRY(pass_along_y(s, UPDATE, all, done));
        VX_TRY(vx_fft_filter(fft, s->transfer, false, all, observed));
        VX_TRY(pass_along_y(s, DIVIDE, observed, done));
    }
    VX_TRY(vx_fft_filter(fft, s->transfer, true, observed, result));
    return pass_along_y(s, FINISH, result, d->iterations - 1);
}

static voxcl_status run(vx_job *job)
{
    const vx_deconvolution *d = job->node->state;
    const vx_fft_grid grid = vx_window_grid(job->node->images.items->type, &job->box, d->blur.size);
    const int64_t bytes = vx_fft_image_bytes(&grid, job->target);
    double *psf;
    VX_TRY(vx_blur_weights(job, &d->blur, false, &psf));
    solver s = {
        .settings = d,
        .psf = psf,
        .transfer = vx_job_buffer(job, vx_fft_transfer_bytes(&grid, job->target)),
        .weights = vx_job_buffer(job, bytes),
        .guess = vx_job_buffer(job, bytes),
        .previous = vx_job_buffer(job, d->accelerated ? bytes : 0),
        .from = vx_job_input(job, 0),
    };
    s.from.border = VX_CONSTANT;
    for (int axis = 0; axis < 3; axis++)
        s.centre[axis] = d->blur.size[axis] / 2;
    VX_TRY(vx_fft_start(&s.fft, job, &grid));
    return vx_compute_channels(job, solve_channel, &s);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    const vx_deconvolution *d = node->state;
    const vx_fft_grid grid = vx_window_grid(node->images.items->type, output, d->blur.size);
    return vx_window_grid_scratch(node, target, output, d->blur.size) +
           (2 + d->accelerated) * vx_fft_image_bytes(&grid, target);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    node->inputs[1].on_host = true;
    vx_give_real(node);
    return VOXCL_OK;
}

static const vx_op whole_op = {
    .name = "deconvolve",
    .kind = VX_GLOBAL,
    .state_size = sizeof(vx_deconvolution),
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

vx_result *vx_deconvolve_whole(vx_builder *builder, const vx_deconvolution *d, vx_result *image,
                               vx_result *psf)
{
    return vx_step(builder, &whole_op, d, image, psf);
}
