/* Connected components, for every operation that follows connections. The launches do not depend
 * on the length of any path, and it works a tile at a time. */
#ifndef VX_ALGO_COMPONENTS_COMPONENTS_H
#define VX_ALGO_COMPONENTS_COMPONENTS_H

#include "algo/common/op.h"

/* What neighbours share, in the order of vx_connectivity_names. */
typedef enum vx_connectivity {
    VX_FACE,
    VX_EDGE,
    VX_FULL,
} vx_connectivity;

extern const char *const vx_connectivity_names[];

#define VX_CONNECTIVITY_PARAM(type)                                                                \
    {                                                                                              \
        VX_PARAM(type, connectivity, CHOICE),                                                      \
            .choices = vx_connectivity_names, .fallback = "face",                                  \
            .help = "What neighbours share: 6, 18 or 26 of them in 3D, and 4, 8 or 8 in 2D.",      \
    }

/* What the result shows. */
typedef enum vx_painting {
    VX_NUMBERS,        /* labels, in the raster order of each component's first voxel */
    VX_SEEDED,         /* a mask of the components that hold a seed */
    VX_UNSEEDED,       /* a mask of those that hold none */
    VX_ALL_BUT_SEEDED, /* the same, and the background */
} vx_painting;

/* Which neighbours are connected. The last two take unsigned integers, and give VX_NUMBERS. */
typedef enum vx_joining {
    VX_ANY_FOREGROUND,   /* any two that are not 0 */
    VX_EQUAL_FOREGROUND, /* two with one value that is not 0 */
    VX_EQUAL,            /* two with one value, so that the background has components too */
} vx_joining;

typedef struct vx_components {
    vx_connectivity connectivity;
    bool slices; /* nothing connects along z */
    vx_painting painting;
    vx_joining joining;
} vx_components;

/* Each channel and time point stands alone. VX_NUMBERS reports `count`. For the masks, `image` has
 * uint8 classes: 0 for background, 1 for foreground, and 2 for foreground that is a seed. */
vx_result *vx_components_of(vx_builder *builder, vx_result *image, vx_components rule);

#endif
