/* What the operations that are made of other linear filters share. */
#ifndef VX_OPS_LINEAR_LINEAR_H
#define VX_OPS_LINEAR_LINEAR_H

#include "algo/common/op.h"

/* The arguments of the filters that are made of Gaussians or differences. Each has some of them. */
typedef struct vx_linear_args {
    vx_args base;
    vx_per_axis sigma, second_sigma;
    double amount;
    voxcl_axis axis;
    vx_edge edge;
    bool slices;
} vx_linear_args;

/* The parameters that say where a filter reaches, which they all have. */
#define VX_EXTENT_PARAMS                                                                           \
    VX_BORDER_PARAM(vx_linear_args), VX_FILL_PARAM(vx_linear_args), VX_SLICES_PARAM(vx_linear_args)

/* `gaussian` with the `sigma` and the extent in `args`, differentiated `order` times along `axis`.
 */
vx_result *vx_gaussian(vx_builder *builder, vx_result *input, const vx_linear_args *args,
                       const vx_per_axis *sigma, int axis, int order);

/* Writes the weights from -`radius` to `radius` around `centre`. */
void vx_gaussian_weights(double *centre, int64_t radius, double sigma, int order, double spacing);

typedef struct vx_time_blur {
    double sigma;
    int64_t radius;
    vx_border border;
    vx_number fill;
} vx_time_blur;

vx_result *vx_blur_time(vx_builder *builder, vx_result *input, const vx_time_blur *blur);

static inline bool vx_is_differenced(const voxcl_info *image, const vx_linear_args *args, int axis)
{
    return vx_has_axis(image, (voxcl_axis)axis) && !(args->slices && axis == VOXCL_Z);
}

/* The derivatives that need only a voxel's next neighbours. */
extern const vx_op vx_central_magnitude, vx_central_laplacian, vx_sobel_magnitude, vx_sobel_axis;

/* In the order of combine.cl. */
typedef enum vx_combination {
    VX_TOTAL,
    VX_NORM,
    VX_DIFFERENCE,
    VX_SHARPENED,    /* the second part, plus `amount` times its difference from the first */
    VX_WEIGHTED_SUM, /* `amount` times the first part, plus the second */
} vx_combination;

/* One image from one to three `parts`. */
vx_result *vx_combine(vx_builder *builder, vx_combination how, vx_result *const parts[], int count,
                      double amount);

#endif
