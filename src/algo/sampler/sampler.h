/* Reading a node's first input, the source, between its voxels. resample, warp, remap and demons
 * share this, and sampler.cl is the kernels' side of it.
 *
 * Positions are 64-bit fixed-point numbers, linear in the output's own indices. So they are exact
 * sums, the same in any tile and on any device, and as fine at the far corner as at the near one.
 */
#ifndef VX_ALGO_SAMPLER_SAMPLER_H
#define VX_ALGO_SAMPLER_SAMPLER_H

#include "algo/sampler/matrix.h"

/* In the order of vx_interpolation_names. */
typedef enum vx_interpolation {
    VX_NEAREST_VOXEL,
    VX_LINEAR,
    VX_CUBIC,
    VX_LARGEST_SHARE, /* the label that has most of the linear weights */
} vx_interpolation;

extern const char *const vx_interpolation_names[];

/* The next two parameters need this as the field `sampling`. */
typedef struct vx_sampling {
    vx_interpolation interpolation;
    vx_number fill;
} vx_sampling;

#define VX_INTERPOLATION_PARAM(type)                                                               \
    {                                                                                              \
        VX_NAMED_PARAM("interpolation", type, sampling.interpolation, CHOICE),                     \
            .choices = vx_interpolation_names,                                                     \
            .help = "Without it, nearest for masks, labels and what is plainly either, and "       \
                    "otherwise linear. labels gives smoother objects: the value whose indicator "  \
                    "interpolates highest, and of equals the least.",                              \
    }

#define VX_OUTSIDE_PARAM(type)                                                                     \
    {                                                                                              \
        VX_NAMED_PARAM("fill", type, sampling.fill, NUMBER),                                       \
            .fallback = "0", .help = "The value of a point outside the image.",                    \
    }

#define VX_FIT_PARAM(type)                                                                         \
    {                                                                                              \
        VX_PARAM(type, fit, BOOL), .fallback = "false",                                            \
                                   .help = "Size the grid to hold all of the result.",             \
    }

#define VX_INVERSE_PARAM(type)                                                                     \
    {                                                                                              \
        VX_PARAM(type, inverse, BOOL), .fallback = "false",                                        \
                                       .help = "Take the inverse of the transform.",               \
    }

/* A node's state starts with this. */
typedef struct vx_sampler {
    /* For the operation to set. */
    vx_interpolation interpolation;
    vx_number fill;
    bool clamps;    /* a point outside the source takes the nearest voxel inside, not the fill */
    vx_matrix map;  /* from the output's indices to the source's */
    bool varies;    /* with time, instead; see vx_sampler_set_map */
    bool displaced; /* a field then moves each position, */
    vx_matrix push; /* by this times its vector */

    int dimensions;  /* of the positions */
    int64_t size[3]; /* of the source */
    int taps[3];     /* the voxels read along each axis: 1, 2 or 4 */
    bool perspective;
    bool whole;          /* `map` gives whole indices, and `fixed` is then just those */
    int64_t fixed[4][4]; /* `map` plus a half, with `shift` bits of fraction */
    int shift;
} vx_sampler;

static inline bool vx_keeps_values(vx_interpolation interpolation)
{
    return interpolation == VX_NEAREST_VOXEL || interpolation == VX_LARGEST_SHARE;
}

/* Sets the interpolation and the fill from a field of `args`. */
voxcl_status vx_sampler_choose(vx_node *node, const void *args, const vx_sampling *asked);

/* For a descriptor's `lineage`. `grid` may give the result its grid, or be NULL. */
void vx_sampler_lineage(const vx_result *result, const vx_result *grid, vx_lineage *from);

/* Completes the sampler, once the output has its grid, and gives the output its type. */
voxcl_status vx_sampler_settle(vx_node *node);

/* Gives the output the grid of another input, and its time points too if the source has none. */
voxcl_status vx_sampler_take_grid(vx_node *node, const voxcl_info *info);

/* Sets the sampler to displace the output's world points, once the output has its grid. */
voxcl_status vx_sampler_displace_world(vx_node *node);

/* For a descriptor's `region`, of the source, and its `explain`. */
vx_region vx_sampler_region(const vx_node *node, int input, const vx_box *output);
void vx_sampler_explain(const vx_node *node, vx_text *text);

/* Code with the source and the output, `dst`. `field` is the input that displaces, or 0. */
vx_code vx_sampler_code(vx_job *job, int field);

/* Gives the kernel name(3 * row + column), of the linear part of `matrix`. */
void vx_code_matrix(vx_code *code, const char *name, voxcl_type type, const vx_matrix *matrix);

/* For kernels written with for_each_position. */
voxcl_status vx_sampler_launch(vx_job *job, vx_code *code, const char *file, const char *kernel);

/* The `run` of an operation whose result is the samples themselves. */
voxcl_status vx_sampler_run(vx_job *job);

/* For a sampler that varies: sets a copy of it to one time point's map, and runs that copy. */
voxcl_status vx_sampler_set_map(vx_sampler *sampler, const voxcl_info *grid, const vx_matrix *map);
voxcl_status vx_sampler_run_with(vx_job *job, const vx_sampler *sampler);

#endif
