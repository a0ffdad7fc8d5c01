/* The grids that resample can give an image. Each function changes `grid` in place. */
#ifndef VX_OPS_GEOMETRY_NEW_GRID_H
#define VX_OPS_GEOMETRY_NEW_GRID_H

#include "algo/sampler/matrix.h"

#define VX_MOST_GRID_SIZE 1e12 /* voxels along an axis */

/* The same extent, with the spacing or the size in a field of `args`. */
voxcl_status vx_grid_take_spacing(voxcl_info *grid, const void *args, const vx_per_axis *field);
voxcl_status vx_grid_take_size(voxcl_info *grid, const void *args, const vx_per_axis *field);

/* The same axes and spacing, around all of `source`. `transform` is as for vx_index_map. */
voxcl_status vx_grid_fit(voxcl_info *grid, const vx_matrix *transform, const voxcl_info *source);

#endif
