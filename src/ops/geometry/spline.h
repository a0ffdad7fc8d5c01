#ifndef VX_OPS_GEOMETRY_SPLINE_H
#define VX_OPS_GEOMETRY_SPLINE_H

#include "ops/op.h"

enum {
    VX_SPLINE_MARGIN = 2,
};

/* The lazy coefficients of the cubic B-spline through `image`, along the chosen axes. Along each of
 * those they go on for VX_SPLINE_MARGIN mirrored voxels at both ends. */
vx_result *vx_spline_coefficients(vx_result *image, const bool along[3]);

#endif
