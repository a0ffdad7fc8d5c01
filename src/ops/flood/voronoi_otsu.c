/* Voronoi-Otsu labelling (Haase and others, in clEsperanto), as a composition. */
#include "ops/linear/linear.h"

enum {
    SPOT_SIGMA,
    OUTLINE_SIGMA,
};

static const voxcl_param_info params[] = {
    [SPOT_SIGMA] = {.name = "spot_sigma",
                    .kind = VOXCL_PARAM_LENGTHS,
                    .required = true,
                    .maximum = VX_MAX_RADIUS / 4.0,
                    .help = "The blur that leaves one maximum in each object: about half an "
                            "object's radius. Raise it if objects are split, and lower it if they "
                            "are joined."},
    [OUTLINE_SIGMA] = {.name = "outline_sigma",
                       .kind = VOXCL_PARAM_LENGTHS,
                       .required = true,
                       .maximum = VX_MAX_RADIUS / 4.0,
                       .help = "The blur before the threshold. Raise it for smoother outlines."},
    {0},
};

/* The arguments after the sigma are zeros, which are gaussian's defaults. */
static vx_result *blur(voxcl_image *input, const vx_args *args, int sigma)
{
    const vx_args alone = {.params = &params[sigma], .at = {args->at[sigma]}};
    return vx_gaussian(input, &alone, 0, 1, VOXCL_X, 0);
}

/* An operation, with at most one parameter given, on `input`, which it releases. */
static voxcl_image *then(void *input, const char *name, const char *param, const char *value)
{
    voxcl_call *call = voxcl_call_create(name, input);
    if (param)
        voxcl_call_set_text(call, param, value);
    voxcl_image *result = voxcl_call_image(call);
    voxcl_call_release(call);
    voxcl_image_release(input);
    return result;
}

/* A label for each maximum of the blurred input that is in `mask`. */
static voxcl_image *find_spots(voxcl_image *input, const vx_args *args, voxcl_image *mask)
{
    vx_result *blurred = blur(input, args, SPOT_SIGMA);
    voxcl_image *maxima = then(blurred, "local_maxima", NULL, NULL);
    voxcl_call *call = voxcl_call_create("mask", maxima);
    voxcl_call_set_image(call, "mask", mask);
    voxcl_image *inside = voxcl_call_image(call);
    voxcl_call_release(call);
    voxcl_image_release(maxima);
    return then(inside, "label", "connectivity", "full");
}

/* A mask is level, so each voxel goes to the spot that is the fewest steps away within it. */
static voxcl_image *grow(voxcl_image *spots, voxcl_image *mask)
{
    voxcl_call *call = voxcl_call_create("watershed", mask);
    voxcl_call_set_image(call, "markers", spots);
    voxcl_call_set_image(call, "mask", mask);
    voxcl_image *labels = voxcl_call_image(call);
    voxcl_call_release(call);
    if (labels)
        labels->result.values = vx_result_retain(spots->result.values);
    return labels;
}

static voxcl_image *compose(voxcl_image *input, const vx_args *args)
{
    if (vx_require_one_channel(&input->result.info) != VOXCL_OK)
        return NULL;
    vx_result *blurred = blur(input, args, OUTLINE_SIGMA);
    voxcl_image *mask = then(blurred, "otsu", NULL, NULL);
    voxcl_image *spots = mask ? find_spots(input, args, mask) : NULL;
    voxcl_image *labels = spots ? grow(spots, mask) : NULL;
    voxcl_image_release(mask);
    voxcl_image_release(spots);
    return labels;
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
