#include <math.h>

#include "algo/sampler/sampler.h"

static const char *const axes[] = {"x", "y", "z", NULL};

typedef struct arguments {
    vx_args base;
    double angle;
    int axis;
    bool fit;
    vx_sampling sampling;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, angle, NUMBER), .required = true, .minimum = -1e6, .maximum = 1e6,
     .help = "In degrees."},
    {VX_PARAM(arguments, axis, CHOICE), .choices = axes, .fallback = "z",
     .help = "The image's axis to turn about."},
    VX_FIT_PARAM(arguments),
    VX_INTERPOLATION_PARAM(arguments),
    VX_OUTSIDE_PARAM(arguments),
    {0},
};

/* Exact at right angles. */
static double sine(double degrees)
{
    const double angle = remainder(degrees, 360);
    return sin((fabs(angle) > 90 ? copysign(180, angle) - angle : angle) * acos(-1) / 180);
}

/* From the result's indices to the image's, in the plane of a fast and a slow axis. */
static vx_matrix turn_indices(const voxcl_info *image, int fast, int slow, double degrees)
{
    const double s = sine(degrees), aspect = image->spacing[slow] / image->spacing[fast];
    vx_matrix turn = vx_identity;
    turn.at[fast][fast] = turn.at[slow][slow] = sine(degrees + 90);
    turn.at[fast][slow] = -s * aspect;
    turn.at[slow][fast] = s / aspect;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            turn.at[i][3] += ((i == j) - turn.at[i][j]) * (double)(image->shape[j] - 1) / 2;
    return turn;
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const voxcl_info *image = &input->info;
    const int axis = args->axis;
    const int fast = axis == VOXCL_X ? VOXCL_Y : VOXCL_X, slow = 3 - axis - fast;
    if (!vx_has_axis(image, slow))
        return vx_refuse("a turn about %s needs the axis %s, and the image has %s", axes[axis],
                         axes[slow], image->axes);
    if (image->role == VOXCL_VECTOR)
        return vx_refuse("vectors would not turn with their voxels; to move the channels as they "
                         "are, give --role intensity");
    if (vx_require_perpendicular(image, VX_XYZ, "an angle") != VOXCL_OK)
        return NULL;
    const vx_matrix to_world = vx_matrix_to_world(image),
                    turn = turn_indices(image, fast, slow, args->angle);
    vx_matrix to_index = vx_identity;
    vx_matrix_invert(&to_world, &to_index);
    const vx_matrix turned = vx_matrix_product(&turn, &to_index),
                    transform = vx_matrix_product(&to_world, &turned);
    const voxcl_info square = {
        .size = sizeof square, .type = VOXCL_FLOAT64, .axes = "yx", .shape = {4, 4}};
    vx_result *matrix =
        vx_builder_keep(b, (vx_result *)voxcl_image_copy(&square, transform.at, NULL));
    return vx_call(b, "resample", input, {"transform", .result = matrix},
                   {"fit", .arg = VX_ARG(args, fit)},
                   {"interpolation", .arg = VX_ARG(args, sampling.interpolation)},
                   {"fill", .arg = VX_ARG(args, sampling.fill)});
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args;
    vx_sampler_lineage(result, NULL, from);
}

const vx_op vx_op_rotate = {
    .name = "rotate",
    .values = VX_SAME_VALUES,
    .family = "geometry",
    .summary = "Turn about the centre",
    .details = "SciPy's rotate in the plane of the other two axes, with fit for its reshape: about "
               "z, a positive angle turns a picture anticlockwise. The angle is a true one under "
               "any spacing. The content turns in the world, and the grid keeps its axes. Values "
               "are interpolated as by resample.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
