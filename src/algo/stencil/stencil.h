/* The kernels behind every filter that folds a fixed neighbourhood: sums, means, minima and maxima.
 *
 * Both kernel shapes take the taps in the same order, with the same arithmetic, so they give the
 * same bits on every device. */
#ifndef VX_ALGO_STENCIL_STENCIL_H
#define VX_ALGO_STENCIL_STENCIL_H

#include "algo/common/op.h"

typedef enum vx_fold {
    VX_SUM,  /* of weighted samples, in floating point */
    VX_MEAN, /* a running one, in which each sample's weight is its share of the mean so far */
    VX_MIN,  /* this and the next are exact in any type, and NaN if any sample is */
    VX_MAX,
} vx_fold;

static inline bool vx_is_weighted(vx_fold fold)
{
    return fold == VX_SUM || fold == VX_MEAN;
}

/* All of a stencil but its weights. A node's state starts with this. */
typedef struct vx_stencil {
    vx_fold fold;
    vx_border border;
    vx_number fill;
    int64_t before[3], after[3]; /* how far it reaches along each axis */
    bool separable;              /* then `before` equals `after` */
    bool transposed;             /* its image of weights has x and y exchanged */
} vx_stencil;

static inline int64_t vx_stencil_size(const vx_stencil *stencil, int axis)
{
    return stencil->before[axis] + 1 + stencil->after[axis];
}

static inline int64_t vx_stencil_cells(const vx_stencil *stencil)
{
    return vx_stencil_size(stencil, 0) * vx_stencil_size(stencil, 1) * vx_stencil_size(stencil, 2);
}

/* How many weights it has if it is separable. */
static inline int64_t vx_stencil_span(const vx_stencil *stencil)
{
    return vx_stencil_size(stencil, 0) + vx_stencil_size(stencil, 1) + vx_stencil_size(stencil, 2);
}

/* Takes the border and its fill from a field of `args`. */
voxcl_status vx_stencil_set_border(vx_stencil *stencil, const void *args, const vx_edge *edge);

/* Gives the stencil the size of the image in a field of `args`, centred at size / 2, and adds that
 * image as the node's second input. `flipped` turns it about that centre. */
voxcl_status vx_stencil_from_image(vx_node *node, const void *args, vx_result *const *field,
                                   bool flipped, bool slices);

/* The same for a stencil that has no node yet, over `image`. */
voxcl_status vx_stencil_size_like(vx_stencil *stencil, const void *args, vx_result *const *field,
                                  const voxcl_info *image, bool flipped, bool slices);

/* Fails if the stencil has more cells than a window may. */
voxcl_status vx_stencil_check_cells(const vx_stencil *stencil);

/* For a descriptor's `region`, `scratch` and `explain`. */
vx_region vx_stencil_region(const vx_node *node, int input, const vx_box *output);
int64_t vx_stencil_scratch(const vx_node *node, const vx_target *target, const vx_box *output);
void vx_stencil_explain(const vx_node *node, vx_text *text);

/* A separable stencil folds along x, then y, then z, and `weights` has each axis's in turn, or is
 * NULL if it is not weighted. Any other has a weight for each cell, x fastest, and a cell of weight
 * 0 is no part of its window. */
voxcl_status vx_run_stencil(vx_job *job, const double *weights);

/* The weights of the node's second input, and the one in cell `index` of such an image. */
voxcl_status vx_stencil_weights(vx_job *job, bool flipped, double **weights);
double vx_window_cell(const vx_view *window, int64_t index);

#endif
