/* opening and closing. */
#include "ops/morphology/morphology.h"

static voxcl_image *in_turn(const vx_op *first, const vx_op *second, voxcl_image *input,
                            const vx_args *args)
{
    vx_result *between = vx_apply(first, input, args);
    vx_result *result = vx_apply(second, (voxcl_image *)between, args);
    vx_result_release(between);
    return (voxcl_image *)result;
}

static voxcl_image *opening(voxcl_image *input, const vx_args *args)
{
    return in_turn(&vx_op_erode, &vx_op_dilate, input, args);
}

static voxcl_image *closing(voxcl_image *input, const vx_args *args)
{
    return in_turn(&vx_op_dilate, &vx_op_erode, input, args);
}

const vx_op vx_op_opening = {
    .name = "opening",
    .family = "morphology",
    .summary = "Remove bright specks that the shape does not fit in",
    .details = "erode, then dilate, with the same parameters.",
    .params = vx_morphology_params,
    .kind = VX_COMPOSITE,
    .compose = opening,
    .apply = vx_apply_widest,
};

const vx_op vx_op_closing = {
    .name = "closing",
    .family = "morphology",
    .summary = "Fill dark gaps that the shape does not fit in",
    .details = "dilate, then erode, with the same parameters.",
    .params = vx_morphology_params,
    .kind = VX_COMPOSITE,
    .compose = closing,
    .apply = vx_apply_widest,
};
