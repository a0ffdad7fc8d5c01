/* The range of values that a picture shows from black to white. */
#ifndef VX_OPS_GEOMETRY_DISPLAY_RANGE_H
#define VX_OPS_GEOMETRY_DISPLAY_RANGE_H

#include "algo/common/op.h"

/* A table with one row, of `low` and `high`, from a small 2D image of float32. At least `outliers`
 * pixels at each end have no part in it, unless they are all that there is to see. */
vx_result *vx_display_range(vx_builder *builder, vx_result *picture, int64_t outliers);

typedef struct vx_display_window {
    double low, high;
} vx_display_window;

/* Reads a TEXT argument such as "-160,240" or "lung". One that was not given leaves `window`. */
voxcl_status vx_args_window(const void *args, const char *const *field, vx_display_window *window);

#endif
