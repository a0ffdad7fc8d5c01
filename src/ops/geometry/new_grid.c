#include "ops/geometry/new_grid.h"

#include <math.h>
#include <string.h>

#include "base/vector.h"

static void find_extent(const voxcl_info *grid, double extent[3])
{
    for (int axis = 0; axis < 3; axis++)
        extent[axis] = (double)grid->shape[axis] * grid->spacing[axis];
}

/* Covers about `extent` with a new spacing, from the same outer corner. */
static voxcl_status stretch(voxcl_info *grid, const double extent[3], const double spacing[3])
{
    double first[3], origin[3];
    for (int axis = 0; axis < 3; axis++)
        first[axis] = (spacing[axis] / grid->spacing[axis] - 1) / 2;
    vx_index_to_world(grid, first, origin);
    for (int axis = 0; axis < 3; axis++) {
        const double size = floor(extent[axis] / spacing[axis] + 0.5);
        if (size > VX_MOST_GRID_SIZE)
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

/* The least grid with perpendicular axes that holds all of a sheared one. It keeps the direction of
 * x and the plane of the slices, and its spacing is that between the rows and between the slices.
 */
static void straighten(voxcl_info *grid, double extent[3])
{
    const voxcl_info old = *grid;
    double corner[3];
    vx_index_to_world(&old, (const double[]){-0.5, -0.5, -0.5}, corner);
    memcpy(grid->origin, corner, sizeof corner);
    for (int axis = 0; axis < 3; axis++) {
        vx_vector along = vx_direction(&old, axis);
        for (int earlier = 0; earlier < axis; earlier++)
            along = vx_minus(along, vx_times(vx_direction(grid, earlier),
                                             vx_dot(along, vx_direction(grid, earlier))));
        along = vx_times(along, 1 / vx_length(along));
        grid->spacing[axis] = vx_dot(vx_voxel_step(&old, axis), along);
        double below = 0;
        extent[axis] = 0;
        for (voxcl_axis edge = 0; edge < 3; edge++) {
            const double part =
                vx_dot(vx_voxel_step(&old, (int)edge), along) * (double)old.shape[edge];
            const bool counts = vx_has_axis(&old, edge) || (int)edge == axis;
            below += counts ? fmin(part, 0) : part / 2;
            extent[axis] += counts ? fabs(part) : 0;
        }
        for (int i = 0; i < 3; i++) {
            grid->direction[3 * i + axis] = along.at[i];
            grid->origin[i] += (below + grid->spacing[axis] / 2) * along.at[i];
        }
    }
    grid->has_origin = true;
}

voxcl_status vx_grid_take_spacing(voxcl_info *grid, const void *args, const vx_per_axis *field)
{
    double extent[3];
    find_extent(grid, extent);
    if (vx_is_sheared(grid, VX_XYZ))
        straighten(grid, extent);
    voxcl_info unit_voxels = *grid;
    unit_voxels.spacing[0] = unit_voxels.spacing[1] = unit_voxels.spacing[2] = 1;
    double spacing[3];
    VX_TRY(vx_args_per_axis(args, field, &unit_voxels, spacing));
    for (int axis = 0; axis < 3; axis++) {
        if (!(spacing[axis] >= 0) || !isfinite(spacing[axis]))
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "spacing: %g is outside the range of finite lengths from 0",
                           spacing[axis]);
        spacing[axis] = spacing[axis] > 0 ? spacing[axis] : grid->spacing[axis];
    }
    return stretch(grid, extent, spacing);
}

voxcl_status vx_grid_take_size(voxcl_info *grid, const void *args, const vx_per_axis *field)
{
    double size[3], spacing[3], extent[3];
    find_extent(grid, extent);
    VX_TRY(vx_args_per_axis(args, field, grid, size));
    for (int axis = 0; axis < 3; axis++)
        spacing[axis] =
            grid->spacing[axis] * (size[axis] > 0 ? (double)grid->shape[axis] / size[axis] : 1);
    return stretch(grid, extent, spacing);
}

/* The box, in the indices of a grid, around the source's outer corners. */
static bool find_bounds(const vx_matrix *to_grid, const voxcl_info *source, double low[3],
                        double high[3])
{
    double first_weight = 0;
    for (int corner = 0; corner < 8; corner++) {
        double point[4];
        for (int i = 0; i < 4; i++) {
            point[i] = to_grid->at[i][3];
            for (int j = 0; j < vx_dimensions(source); j++)
                point[i] +=
                    to_grid->at[i][j] * ((corner >> j & 1) * (double)source->shape[j] - 0.5);
        }
        first_weight = corner ? first_weight : point[3];
        if (!(point[3] * first_weight > 0))
            return false;
        for (int i = 0; i < 3; i++) {
            low[i] = fmin(corner ? low[i] : INFINITY, point[i] / point[3]);
            high[i] = fmax(corner ? high[i] : -INFINITY, point[i] / point[3]);
        }
    }
    return true;
}

voxcl_status vx_grid_fit(voxcl_info *grid, const vx_matrix *transform, const voxcl_info *source)
{
    vx_matrix map, to_grid;
    VX_TRY(vx_index_map(grid, transform, source, &map));
    for (int axis = (int)vx_max(vx_dimensions(grid), vx_dimensions(source)); axis < 3; axis++)
        map.at[axis][axis] = 1;
    double low[3], high[3], first[3] = {0}, origin[3];
    if (!vx_matrix_invert(&map, &to_grid) || !find_bounds(&to_grid, source, low, high))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "fit: the transform gives the image no bounds");
    for (int axis = 0; axis < vx_dimensions(grid); axis++) {
        const double size = fmax(floor(high[axis] - low[axis] + 0.5), 1);
        if (size > VX_MOST_GRID_SIZE)
            return vx_fail(VOXCL_ERROR_ARGUMENT, "fit: that makes %.3g voxels along %c", size,
                           VX_AXIS_LETTERS[axis]);
        grid->shape[axis] = (int64_t)size;
        first[axis] = (low[axis] + high[axis] - (size - 1)) / 2;
    }
    vx_index_to_world(grid, first, origin);
    memcpy(grid->origin, origin, sizeof origin);
    grid->has_origin = true;
    return vx_info_settle(grid);
}
