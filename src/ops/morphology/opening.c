/* opening and closing. */
#include "ops/morphology/morphology.h"

static vx_result *opening(vx_builder *b, vx_result *input, const void *args)
{
    return vx_call(b, "dilate", vx_call(b, "erode", input, VX_SAME_ARGS(args)), VX_SAME_ARGS(args));
}

static vx_result *closing(vx_builder *b, vx_result *input, const void *args)
{
    return vx_call(b, "erode", vx_call(b, "dilate", input, VX_SAME_ARGS(args)), VX_SAME_ARGS(args));
}

const vx_op vx_op_opening = {
    .name = "opening",
    .values = VX_SAME_VALUES,
    .family = "morphology",
    .summary = "Remove bright specks that the shape does not fit in",
    .details =
        "erode, then dilate, with the same parameters. On labels each object is opened alone.",
    .params = vx_morphology_params,
    .kind = VX_COMPOSITE,
    .compose = opening,
    .apply = vx_apply_widest,
    .on_labels = vx_open_labels,
};

const vx_op vx_op_closing = {
    .name = "closing",
    .values = VX_SAME_VALUES,
    .family = "morphology",
    .summary = "Fill dark gaps that the shape does not fit in",
    .details = "dilate, then erode, with the same parameters. On labels each object is closed "
               "alone, and gains only background; the lowest label gets what several would.",
    .params = vx_morphology_params,
    .kind = VX_COMPOSITE,
    .compose = closing,
    .apply = vx_apply_widest,
    .on_labels = vx_close_labels,
};
