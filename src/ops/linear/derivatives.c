/* gradient_magnitude, laplacian and sobel. */
#include "ops/linear/linear.h"

static const vx_param params[] = {
    {VX_PARAM(vx_linear_args, sigma, LENGTHS), .fallback = "0", .maximum = VX_MAX_RADIUS / 4.0,
     .help = "The standard deviation of the Gaussian whose derivatives are taken. 0 "
             "gives central differences."},
    VX_EXTENT_PARAMS,
    {0},
};

static const char *const axis_names[] = {"x", "y", "z", NULL};

static const vx_param sobel_params[] = {
    {VX_PARAM(vx_linear_args, axis, CHOICE), .choices = axis_names,
     .help = "The axis of the derivative. Without it, the magnitude over all axes."},
    VX_EXTENT_PARAMS,
    {0},
};

static voxcl_status check_axes(const voxcl_info *image, const vx_linear_args *args)
{
    return vx_require_perpendicular(image, vx_is_differenced(image, args, VOXCL_Z) ? VX_XYZ : VX_XY,
                                    "a slope");
}

/* Joins the Gaussian derivatives along each axis, or without a sigma applies `central`. */
static vx_result *derive(vx_builder *b, vx_result *input, const vx_linear_args *args,
                         const vx_op *central, int order, vx_combination how)
{
    double sigma[3];
    if (check_axes(&input->info, args) != VOXCL_OK ||
        vx_args_per_axis(args, &args->sigma, &input->info, sigma) != VOXCL_OK)
        return NULL;
    if (sigma[VOXCL_X] + sigma[VOXCL_Y] + sigma[VOXCL_Z] == 0)
        return vx_step(b, central, NULL, input);
    vx_result *parts[3] = {0};
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (vx_is_differenced(&input->info, args, axis))
            parts[count++] = vx_gaussian(b, input, args, &args->sigma, axis, order);
    return vx_combine(b, how, parts, count, 0);
}

static vx_result *gradient_magnitude(vx_builder *b, vx_result *input, const void *args)
{
    return derive(b, input, args, &vx_central_magnitude, 1, VX_NORM);
}

static vx_result *laplacian(vx_builder *b, vx_result *input, const void *args)
{
    return derive(b, input, args, &vx_central_laplacian, 2, VX_TOTAL);
}

static vx_result *sobel(vx_builder *b, vx_result *input, const void *parsed)
{
    const vx_linear_args *args = parsed;
    if (!VX_GIVEN(args, axis) && check_axes(&input->info, args) != VOXCL_OK)
        return NULL;
    const vx_op *op = VX_GIVEN(args, axis) ? &vx_sobel_axis : &vx_sobel_magnitude;
    return vx_step(b, op, NULL, input);
}

const vx_op vx_op_gradient_magnitude = {
    .name = "gradient_magnitude",
    .family = "linear",
    .summary = "Find edges: the steepness at each voxel",
    .details = "The length of the gradient, per unit length: from central differences, as ITK's "
               "GradientMagnitude, or with sigma from gaussian's first derivatives. Gives "
               "float32, or float64 from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = gradient_magnitude,
    .apply = vx_apply_widest,
};

const vx_op vx_op_laplacian = {
    .name = "laplacian",
    .family = "linear",
    .summary = "Find blobs and ridges: the sum of the second derivatives",
    .details = "Per unit length squared: from second differences, as ITK's Laplacian, or with "
               "sigma from gaussian's second derivatives. A bright spot is negative. Gives "
               "float32, or float64 from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = laplacian,
    .apply = vx_apply_widest,
};

const vx_op vx_op_sobel = {
    .name = "sobel",
    .family = "linear",
    .summary = "Find edges with Sobel's operator",
    .details = "A central difference along one axis, smoothed with 1,2,1 along the others. It is "
               "per unit length, so a ramp of slope 1 gives 1: SciPy's sobel over 8 times the "
               "spacing in 2D, and 32 times in 3D. Gives float32, or float64 from float64.",
    .params = sobel_params,
    .kind = VX_COMPOSITE,
    .compose = sobel,
    .apply = vx_apply_widest,
};
