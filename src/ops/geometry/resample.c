#include <math.h>

#include "ops/geometry/sampler.h"

enum {
    SPACING,
    SIZE,
    LIKE,
    TRANSFORM,
    INTERPOLATION,
    FILL,
};

#define MOST_VOXELS 1e12 /* along an axis */

static const voxcl_param_info params[] = {
    [SPACING] = {.name = "spacing",
                 .kind = VOXCL_PARAM_LENGTHS,
                 .help = "A new spacing, in the image's own unit unless it has one. 0 leaves an "
                         "axis alone."},
    [SIZE] = {.name = "size",
              .kind = VOXCL_PARAM_INTEGERS,
              .maximum = MOST_VOXELS,
              .help = "A new number of voxels, over the same extent. 0 leaves an axis alone."},
    [LIKE] = {.name = "like",
              .kind = VOXCL_PARAM_IMAGE,
              .help = "An image whose grid and unit the result takes. Its pixels are not read."},
    [TRANSFORM] = {.name = "transform",
                   .kind = VOXCL_PARAM_MATRIX,
                   .help = "From the result's world points to the image's, x first and in the "
                           "result's unit: 2 rows of 3 in 2D or 3 of 4 in 3D, with the shift last, "
                           "and one more row for a perspective."},
    [INTERPOLATION] = VX_INTERPOLATION_PARAM,
    [FILL] = VX_OUTSIDE_PARAM,
    {0},
};

/* Covers about the same extent with a new spacing, from the same outer corner. */
static voxcl_status stretch(voxcl_info *grid, const double spacing[3])
{
    double first[3], origin[3];
    for (int axis = 0; axis < 3; axis++)
        first[axis] = (spacing[axis] / grid->spacing[axis] - 1) / 2;
    vx_index_to_world(grid, first, origin);
    for (int axis = 0; axis < 3; axis++) {
        const double size =
            floor((double)grid->shape[axis] * grid->spacing[axis] / spacing[axis] + 0.5);
        if (size > MOST_VOXELS)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "spacing: that makes %.3g voxels along %c; check its unit", size,
                           VX_AXIS_LETTERS[axis]);
        grid->shape[axis] = vx_max((int64_t)size, 1);
        grid->spacing[axis] = spacing[axis];
        grid->origin[axis] = origin[axis];
        grid->has_origin |= first[axis] != 0;
    }
    grid->has_spacing = true;
    return vx_info_settle(grid);
}

static voxcl_status take_spacing(voxcl_info *grid, const vx_args *args)
{
    voxcl_info unit_voxels = *grid;
    unit_voxels.spacing[0] = unit_voxels.spacing[1] = unit_voxels.spacing[2] = 1;
    double spacing[3];
    VX_TRY(vx_args_per_axis(args, SPACING, &unit_voxels, spacing));
    for (int axis = 0; axis < 3; axis++) {
        if (!(spacing[axis] >= 0) || !isfinite(spacing[axis]))
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "spacing: %g is outside the range of finite lengths from 0",
                           spacing[axis]);
        spacing[axis] = spacing[axis] > 0 ? spacing[axis] : grid->spacing[axis];
    }
    return stretch(grid, spacing);
}

static voxcl_status take_size(voxcl_info *grid, const vx_args *args)
{
    double size[3], spacing[3];
    VX_TRY(vx_args_per_axis(args, SIZE, grid, size));
    for (int axis = 0; axis < 3; axis++)
        spacing[axis] =
            grid->spacing[axis] * (size[axis] > 0 ? (double)grid->shape[axis] / size[axis] : 1);
    return stretch(grid, spacing);
}

static voxcl_status choose_grid(voxcl_info *grid, const vx_args *args)
{
    const vx_arg *at = args->at;
    const int grids = at[SPACING].given + at[SIZE].given + at[LIKE].given;
    if (grids > 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "give only one of spacing=, size= and like=");
    if (grids == 0 && !at[TRANSFORM].given)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "give spacing=, size=, like= or transform=");
    return at[SPACING].given ? take_spacing(grid, args)
           : at[SIZE].given  ? take_size(grid, args)
           : at[LIKE].given  ? vx_take_grid(grid, &at[LIKE].result->info)
                             : VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    vx_sampler *sampler = node->state;
    voxcl_info source = *vx_node_input(node, 0), *grid = vx_node_output(node);
    VX_TRY(choose_grid(grid, args));
    if (args->at[LIKE].given)
        VX_TRY(vx_share_grid(&source, grid));
    vx_matrix transform = vx_identity;
    if (args->at[TRANSFORM].given)
        VX_TRY(vx_blame(
            vx_read_transform(args->at[TRANSFORM].result, vx_dimensions(&source), &transform),
            "transform"));
    VX_TRY(vx_index_map(grid, &transform, &source, &sampler->map));
    vx_sampler_choose(node, args, INTERPOLATION);
    return vx_sampler_settle(node);
}

const vx_op vx_op_resample = {
    .name = "resample",
    .family = "geometry",
    .summary = "Interpolate onto another grid",
    .details =
        "ITK's Resample. The grid is that of spacing, size or like, or with only a transform the "
        "image's own. A new spacing h' gives floor(n * h / h' + 0.5) voxels, at least 1, and keeps "
        "the image's outer corner in place. A point is inside if its index is in [-0.5, n - 0.5). "
        "Unknown geometry counts as a spacing of 1 at the origin, but an image with none at all "
        "shares the grid of any of its shape. nearest rounds half up and keeps "
        "the type and the role; the others give float32, or float64 from float64. linear is "
        "clamped at the edge. cubic is the B-spline of SciPy's map_coordinates with mode='mirror'; "
        "a NaN spoils it for about 13 voxels around, or 18 in float64. Nothing is smoothed, so "
        "blur before shrinking by much.",
    .params = params,
    .kind = VX_STENCIL,
    .state_size = sizeof(vx_sampler),
    .infer = infer,
    .region = vx_sampler_region,
    .run = vx_sampler_run,
    .explain = vx_sampler_explain,
};
