/* Connected components, for every operation that follows connections. The launches do not depend
 * on the length of any path, and it works a tile at a time. */
#ifndef VX_OPS_SEGMENTATION_COMPONENTS_H
#define VX_OPS_SEGMENTATION_COMPONENTS_H

#include "ops/op.h"

/* What neighbours share, in the order of vx_connectivity_names. */
typedef enum vx_connectivity {
    VX_FACE,
    VX_EDGE,
    VX_FULL,
} vx_connectivity;

extern const char *const vx_connectivity_names[];

#define VX_CONNECTIVITY_PARAM                                                                      \
    {                                                                                              \
        .name = "connectivity", .kind = VOXCL_PARAM_CHOICE, .choices = vx_connectivity_names,      \
        .fallback = "face",                                                                        \
        .help = "What neighbours share: 6, 18 or 26 of them in 3D, and 4, 8 or 8 in 2D.",          \
    }

/* What the result shows. */
typedef enum vx_painting {
    VX_NUMBERS,        /* labels, in the raster order of each component's first voxel */
    VX_SEEDED,         /* a mask of the components that hold a seed */
    VX_UNSEEDED,       /* a mask of those that hold none */
    VX_ALL_BUT_SEEDED, /* the same, and the background */
} vx_painting;

typedef struct vx_components {
    vx_connectivity connectivity;
    bool slices; /* nothing connects along z */
    vx_painting painting;
} vx_components;

/* One of the masks, for composites. `classes` is uint8: 0 for background, 1 for foreground, and 2
 * for foreground that is a seed. Each channel and time point stands alone. This takes over the
 * reference to `classes`, and NULL passes through. */
voxcl_image *vx_follow_seeds(vx_result *classes, vx_components rule);

/* For the descriptor of an operation whose state is a vx_components, and which has one sweep. Any
 * value but 0 is foreground. VX_NUMBERS reports `count`. */
voxcl_status vx_components_run(vx_job *job);
int64_t vx_components_scratch(const vx_node *node, const vx_target *target, const vx_box *tile);

#endif
