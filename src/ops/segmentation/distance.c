#include "algo/distance/distance.h"
#include "ops/linear/linear.h"

typedef struct arguments {
    vx_args base;
    bool both_sides, slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, both_sides, BOOL), .fallback = "false",
     .help = "Give the distance outside objects minus that inside them, which is "
             "negative inside."},
    VX_SLICES_PARAM(arguments),
    {0},
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const voxcl_info *info = &input->info;
    const int axes = vx_has_axis(info, VOXCL_Z) && !args->slices ? 3
                     : vx_has_axis(info, VOXCL_Y)                ? 2
                                                                 : 1;
    if (vx_require_perpendicular(info, axes == 3 ? VX_XYZ : VX_XY, "a distance") != VOXCL_OK)
        return NULL;
    vx_result *inside = vx_distance_of(b, input, axes, false);
    if (!inside || !args->both_sides)
        return inside;
    return vx_combine(b, VX_DIFFERENCE,
                      (vx_result *[]){vx_distance_of(b, input, axes, true), inside}, 2, 0);
}

const vx_op vx_op_distance = {
    .name = "distance",
    .family = "segmentation",
    .summary = "The distance from each voxel of an object to the nearest background",
    .details =
        "SciPy's distance_transform_edt, between voxel centres and in the image's unit of "
        "length, or in voxels if it has no spacing. Any value but 0 is foreground, and an "
        "image with no background gives infinity. The time grows only with the number of "
        "voxels. Squares are summed as whole numbers, so equal distances have equal bits, on "
        "every device. On labels another object counts as background, so the distance stops at a "
        "neighbour.",
    .params = params,
    .kind = VX_COMPOSITE,
    .global = true,
    .compose = compose,
    .apply = vx_apply_widest,
};
