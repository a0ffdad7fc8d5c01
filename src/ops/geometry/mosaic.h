/* The middle planes of an image side by side, true to its spacing: the canvas of `preview`. */
#ifndef VX_OPS_GEOMETRY_MOSAIC_H
#define VX_OPS_GEOMETRY_MOSAIC_H

#include "ops/op.h"

typedef struct vx_panel {
    int axes[2];      /* of the image, that run to the right and downwards */
    bool reversed[2]; /* each of those */
    int64_t corner[2], size[2];
} vx_panel;

typedef struct vx_mosaic {
    vx_panel panels[3];
    int count;
    int64_t size[2];
} vx_mosaic;

vx_mosaic vx_lay_out_mosaic(const voxcl_info *image);

/* One channel at the middle time point, as a lazy picture. It is float32, averaged where it shrinks
 * and NaN between the panels; or if `exact` it keeps the type and the values, with 0 between. */
vx_result *vx_draw_mosaic(const vx_mosaic *mosaic, vx_result *image, int64_t channel, bool exact);

/* The lazy result of a node made from its parts. It releases `inputs`, and fails if any is NULL. */
vx_result *vx_assemble(const vx_op *op, const void *node_state, vx_result **inputs, int count,
                       const voxcl_info *output);

#endif
