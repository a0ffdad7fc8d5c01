#include "ops/restoration/deconvolve.h"

#include <math.h>

#include "graph/iteration.h"

static const char *const method_names[] = {"accelerated", "plain", NULL};

typedef struct arguments {
    vx_args base;
    vx_result *psf;
    int64_t iterations;
    int method;
    double offset;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, psf, IMAGE), .required = true,
     .help = "The image of a point, with one channel or one for each."},
    {VX_PARAM(arguments, iterations, INTEGER), .fallback = "20", .minimum = 1, .maximum = 10000,
     .help = "More give a sharper and noisier result."},
    {VX_PARAM(arguments, method, CHOICE), .choices = method_names, .fallback = "accelerated",
     .help = "With momentum, which needs fewer than half the iterations, or without."},
    {VX_PARAM(arguments, offset, NUMBER), .fallback = "0", .minimum = -1e30, .maximum = 1e30,
     .help = "What the camera reads in the dark. It is subtracted first."},
    VX_SLICES_PARAM(arguments),
    {0},
};

/* A hundredth, but less under a PSF that is so much larger than the image that it could send nearly
 * all the light of the image's own voxels outside. */
static double least_seen(const vx_blur *blur, const voxcl_info *image)
{
    double share = 1;
    for (int axis = 0; axis < 3; axis++)
        share *= fmin((double)image->shape[axis] / (double)blur->size[axis], 1);
    return fmin(0.01, share / 10);
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    vx_deconvolution *d = node->state;
    const voxcl_info *image = vx_node_input(node, 0);
    if (image->role == VOXCL_VECTOR)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it takes amounts of light, and the image has vectors");
    d->iterations = args->iterations;
    d->accelerated = args->method == 0;
    d->offset = args->offset;
    vx_give_real(node);
    VX_TRY(
        vx_add_context(vx_blur_describe(&d->blur, &args->psf->info, image, args->slices), "psf"));
    d->least_seen = least_seen(&d->blur, image);
    return vx_node_add_input(node, args->psf, true);
}

/* Light travels one PSF further with each blur, so no halo would make a tile's result right. */
static vx_result *iterate(vx_iteration *it)
{
    const vx_deconvolution *d = it->node->state;
    vx_result *image = it->node->inputs[0].result, *psf = it->node->inputs[1].result;
    vx_result *whole = vx_deconvolve_whole(&it->builder, d, image, psf);
    bool fits;
    if (vx_fits_memory(it, whole, &fits) != VOXCL_OK)
        return NULL;
    return fits ? whole : vx_deconvolve_in_steps(&it->builder, d, image, psf);
}

/* The PSF lends the result no geometry. */
static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    from->grid_of = from->values_of;
    if (args->offset != 0)
        from->values = VX_NEW_SCALE;
}

const vx_op vx_op_deconvolve = {
    .name = "deconvolve",
    .family = "restoration",
    .summary = "Undo a known blur, by Richardson-Lucy",
    .details =
        "The PSF is scaled to sum to 1, and its centre is at size / 2, rounded down. One with "
        "another spacing is resampled, and a 2D one acts on each slice; psf makes one. Light from "
        "outside the image is estimated too, so the edges do not ring (Bertero and Boccacci 2005). "
        "The momentum is Nesterov's, as in Wernersson and others 2024. Values below `offset` count "
        "as 0, and NaN is refused. Gives float32, or float64 from float64, never below 0. It is "
        "quickest if a time point fits the device, at about 20 bytes for each voxel of the image "
        "grown by the PSF. If not, each blur is tiled, and the result stays within 1e-3 of the "
        "brightest voxel, with no seams.",
    .params = params,
    .kind = VX_ITERATIVE,
    .values = VX_SAME_SCALE,
    .state_size = sizeof(vx_deconvolution),
    .infer = infer,
    .iterate = iterate,
    .lineage = lineage,
};
