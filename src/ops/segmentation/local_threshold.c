/* Sauvola and Pietikainen (2000), and Niblack (1986). */
#include <float.h>

#include "algo/stencil/window_moments.h"

static const char *const method_names[] = {
    [VX_SAUVOLA] = "sauvola", [VX_NIBLACK] = "niblack", [VX_ABOVE_MEAN] = "mean", NULL};

typedef struct arguments {
    vx_args base;
    vx_per_axis radius;
    vx_moments_use method;
    double k, range, offset;
    vx_edge edge;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, radius, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS,
     .help = "How far the box reaches. It should be wider than the objects."},
    {VX_PARAM(arguments, method, CHOICE), .choices = method_names, .fallback = "sauvola",
     .help = "The rule that gives the threshold."},
    {VX_PARAM(arguments, k, NUMBER), .fallback = "0.2", .minimum = -1000, .maximum = 1000,
     .help = "Above 0 for dark objects on a bright ground, which is then what is marked; "
             "below 0 for bright objects."},
    {VX_PARAM(arguments, range, NUMBER), .minimum = FLT_MIN, .maximum = FLT_MAX,
     .help = "Sauvola's r, the greatest deviation. Without it, half the range of the "
             "integer type that the values came from, or else 1."},
    {VX_PARAM(arguments, offset, NUMBER), .fallback = "0", .minimum = -FLT_MAX, .maximum = FLT_MAX,
     .help = "What to subtract from the threshold."},
    {VX_NAMED_PARAM("border", arguments, edge.border, CHOICE), .choices = vx_border_names,
     .fallback = "mirror", .help = "What lies outside the image, by SciPy's names."},
    VX_FILL_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {0},
};

static double usual_range(const vx_result *image)
{
    if (!image->scale)
        return 1;
    return vx_number_to_double(vx_type_highest(image->scale)) / 2 -
           vx_number_to_double(vx_type_lowest(image->scale)) / 2;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    vx_window_moments *s = node->state;
    VX_TRY(vx_require_one_channel(vx_node_input(node, 0)));
    s->use = args->method;
    if (VX_GIVEN(args, range) && s->use != VX_SAUVOLA)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "range= has no effect without method=sauvola");
    if (VX_GIVEN(args, k) && s->use == VX_ABOVE_MEAN)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "k= has no effect with method=mean; use offset=");
    s->k = args->k;
    s->offset = args->offset;
    s->range = VX_GIVEN(args, range) ? args->range : usual_range(node->inputs[0].result);
    vx_node_output(node)->type = VOXCL_UINT8;
    vx_node_output(node)->role = VOXCL_MASK;
    return vx_moments_window(node, args, &args->radius, &args->edge, args->slices);
}

const vx_op vx_op_local_threshold = {
    .name = "local_threshold",
    .family = "segmentation",
    .summary = "Threshold at a level that follows the neighbourhood, as under uneven light",
    .details = "The mask x > t - offset. With m the mean and s the deviation of the box of size 2 "
               "* radius + 1, t is m * (1 + k * (s / range - 1)) for sauvola, m - k * s for "
               "niblack, and m for mean, as in scikit-image. Give range for an image that fills "
               "little of its type, such as 12 bits in a uint16. A box that holds a NaN gives 0.",
    .params = params,
    .infer = infer,
    VX_WINDOW_MOMENTS_OP,
};
