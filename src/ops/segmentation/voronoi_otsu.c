/* Voronoi-Otsu labelling (Haase and others, in clEsperanto), as a composition. */
#include "algo/common/op.h"

typedef struct arguments {
    vx_args base;
    vx_per_axis spot_sigma, outline_sigma;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, spot_sigma, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS / 4.0,
     .help = "The blur that leaves one maximum in each object: about half an "
             "object's radius. Raise it if objects are split, and lower it if they "
             "are joined."},
    {VX_PARAM(arguments, outline_sigma, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS / 4.0,
     .help = "The blur before the threshold. Raise it for smoother outlines."},
    {0},
};

static vx_result *blur(vx_builder *b, vx_result *image, const arguments *args,
                       const vx_per_axis *sigma)
{
    double voxels[3]; /* so that a bad sigma is reported under the caller's name for it */
    if (!image || vx_args_reach(args, sigma, &image->info, false, voxels) != VOXCL_OK)
        return NULL;
    return vx_call(b, "gaussian", image, {"sigma", .per_axis = sigma});
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    if (vx_require_one_channel(&input->info) != VOXCL_OK)
        return NULL;
    vx_result *image = input->info.role == VOXCL_LABELS ? vx_foreground(b, input) : input;
    vx_result *mask = vx_call(b, "otsu", blur(b, image, args, &args->outline_sigma), {0});
    vx_result *maxima =
        mask ? vx_call(b, "local_maxima", blur(b, image, args, &args->spot_sigma), {0}) : NULL;
    vx_result *spots = vx_call(b, "label", vx_call(b, "mask", maxima, {"mask", .result = mask}),
                               {"connectivity", .text = "full"});
    /* A mask is level, so each voxel goes to the spot that is the fewest steps away within it. */
    vx_result *labels =
        vx_call(b, "watershed", mask, {"markers", .result = spots}, {"mask", .result = mask});
    return vx_reporting(labels, spots ? spots->values : NULL);
}

const vx_op vx_op_voronoi_otsu = {
    .name = "voronoi_otsu",
    .family = "segmentation",
    .summary = "Label bright, round objects such as nuclei, even where they touch",
    .details = "The local_maxima of one gaussian, inside the otsu mask of another, are numbered by "
               "label connectivity=full and grown over that mask by watershed. A part of the mask "
               "with no maximum stays 0. Gives uint32, and reports count. It needs each time point "
               "whole on the device.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
