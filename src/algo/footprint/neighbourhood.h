/* Connected components under any footprint, by a union-find over single voxels. */
#ifndef VX_ALGO_FOOTPRINT_NEIGHBOURHOOD_H
#define VX_ALGO_FOOTPRINT_NEIGHBOURHOOD_H

#include "algo/common/op.h"

/* uint32 labels: each component's is 1 more than the raster index of its first voxel. Argument
 * `footprint` says which voxels are neighbours. On labels only equal values are connected. */
vx_result *vx_first_voxels(vx_builder *builder, vx_result *image, const void *args,
                           vx_result *const *footprint);

#endif
