/* gradient_magnitude, laplacian and sobel: a derivative along each axis, and the three joined. */
#include "ops/linear/linear.h"
#include "ops/stencil/stencil.h"

enum {
    SIGMA,
    AXIS = SIGMA, /* sobel has this instead */
    BORDER,
    FILL,
    SLICES,
};

static const voxcl_param_info params[] = {
    [SIGMA] = {.name = "sigma",
               .kind = VOXCL_PARAM_LENGTHS,
               .fallback = "0",
               .maximum = VX_MAX_RADIUS / 4.0,
               .help = "The standard deviation of the Gaussian whose derivatives are taken. 0 "
                       "gives central differences."},
    VX_EXTENT_PARAMS(BORDER),
    {0},
};

static const char *const axis_names[] = {"x", "y", "z", NULL};

static const voxcl_param_info sobel_params[] = {
    [AXIS] = {.name = "axis",
              .kind = VOXCL_PARAM_CHOICE,
              .choices = axis_names,
              .help = "The axis of the derivative. Without it, the magnitude over all axes."},
    VX_EXTENT_PARAMS(BORDER),
    {0},
};

static bool is_filtered(const voxcl_info *image, const vx_args *args, int axis)
{
    return vx_has_axis(image, (voxcl_axis)axis) && !(axis == VOXCL_Z && args->at[SLICES].number.i);
}

/* A stencil that reaches one voxel along each axis. */
typedef struct neighbours {
    vx_stencil stencil;
    int64_t axis;
} neighbours;

static voxcl_status infer_window(vx_node *node, const vx_args *args)
{
    vx_stencil *stencil = node->state;
    stencil->fold = VX_SUM;
    for (int axis = 0; axis < 3; axis++)
        stencil->before[axis] = stencil->after[axis] =
            is_filtered(vx_node_input(node, 0), args, axis);
    vx_give_real(node);
    return vx_stencil_set_border(stencil, args, BORDER);
}

static voxcl_status infer_sobel(vx_node *node, const vx_args *args)
{
    neighbours *s = node->state;
    s->stencil.separable = true;
    s->axis = args->at[AXIS].number.i;
    if (is_filtered(vx_node_input(node, 0), args, (int)s->axis))
        return infer_window(node, args);
    const bool present = vx_has_axis(vx_node_input(node, 0), (voxcl_axis)s->axis);
    return vx_fail(VOXCL_ERROR_ARGUMENT, "axis: %s",
                   present ? "slices=true leaves only x and y" : "the image has no such axis");
}

static voxcl_status run_sobel(vx_job *job)
{
    const neighbours *s = job->node->state;
    double weights[9], *next = weights;
    for (int axis = 0; axis < 3; axis++) {
        const double slope = 0.5 / vx_node_input(job->node, 0)->spacing[axis];
        for (int64_t reach = s->stencil.before[axis], d = -reach; d <= reach; d++)
            *next++ = axis == s->axis ? (double)d * slope : !reach ? 1 : d ? 0.25 : 0.5;
    }
    return vx_run_stencil(job, weights);
}

/* All the second differences, in one window. */
static voxcl_status run_laplacian(vx_job *job)
{
    const vx_stencil *stencil = job->node->state;
    double weights[27] = {0}, *centre = &weights[vx_stencil_cells(stencil) / 2];
    for (int64_t axis = 0, step = 1; axis < 3; step *= vx_stencil_size(stencil, (int)axis++)) {
        const double spacing = vx_node_input(job->node, 0)->spacing[axis];
        if (stencil->before[axis] > 0) {
            centre[-step] = centre[step] = 1 / (spacing * spacing);
            *centre -= 2 * centre[step];
        }
    }
    return vx_run_stencil(job, weights);
}

#define NEIGHBOURS                                                                                 \
    .kind = VX_STENCIL, .state_size = sizeof(neighbours), .region = vx_stencil_region,             \
    .scratch = vx_stencil_scratch, .explain = vx_stencil_explain

static const vx_op sobel_op = {"sobel", .infer = infer_sobel, .run = run_sobel, NEIGHBOURS};
static const vx_op cross_op = {"laplacian", .infer = infer_window, .run = run_laplacian,
                               NEIGHBOURS};

typedef vx_result *derivative_fn(voxcl_image *input, const vx_args *args, int axis);

static vx_result *first_derivative(voxcl_image *input, const vx_args *args, int axis)
{
    return vx_gaussian(input, args, SIGMA, BORDER, axis, 1);
}

static vx_result *second_derivative(voxcl_image *input, const vx_args *args, int axis)
{
    return vx_gaussian(input, args, SIGMA, BORDER, axis, 2);
}

static vx_result *sobel_derivative(voxcl_image *input, const vx_args *args, int axis)
{
    vx_args along = *args;
    along.at[AXIS].number = vx_int(axis);
    return vx_apply(&sobel_op, input, &along);
}

static voxcl_image *over_axes(derivative_fn *derivative, vx_combination how, voxcl_image *input,
                              const vx_args *args)
{
    vx_result *parts[3] = {0};
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (is_filtered(&input->result.info, args, axis))
            parts[count++] = derivative(input, args, axis);
    return vx_combine(how, parts, count, 0);
}

static voxcl_image *gradient_magnitude(voxcl_image *input, const vx_args *args)
{
    return over_axes(first_derivative, VX_NORM, input, args);
}

static voxcl_image *laplacian(voxcl_image *input, const vx_args *args)
{
    double sigma[3];
    if (vx_args_per_axis(args, SIGMA, &input->result.info, sigma) != VOXCL_OK)
        return NULL;
    if (sigma[VOXCL_X] + sigma[VOXCL_Y] + sigma[VOXCL_Z] == 0)
        return (voxcl_image *)vx_apply(&cross_op, input, args);
    return over_axes(second_derivative, VX_TOTAL, input, args);
}

static voxcl_image *sobel(voxcl_image *input, const vx_args *args)
{
    if (args->at[AXIS].given)
        return (voxcl_image *)vx_apply(&sobel_op, input, args);
    return over_axes(sobel_derivative, VX_NORM, input, args);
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
};
