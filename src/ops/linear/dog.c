/* dog and unsharp: differences from a blurred image. */
#include "ops/linear/linear.h"

#define SIGMA_PARAM(name, field, text)                                                             \
    {                                                                                              \
        VX_NAMED_PARAM(name, vx_linear_args, field, LENGTHS),                                      \
            .required = true, .maximum = VX_MAX_RADIUS / 4.0, .help = (text),                      \
    }

static const vx_param dog_params[] = {
    SIGMA_PARAM("sigma1", sigma, "The standard deviation of the first blur, usually the less."),
    SIGMA_PARAM("sigma2", second_sigma, "The standard deviation of the blur that is subtracted."),
    VX_EXTENT_PARAMS,
    {0},
};

static const vx_param unsharp_params[] = {
    SIGMA_PARAM("sigma", sigma, "The standard deviation of the blur: the size of the detail."),
    {VX_PARAM(vx_linear_args, amount, NUMBER), .fallback = "1", .minimum = -1e6, .maximum = 1e6,
     .help = "How much of the detail to add."},
    VX_EXTENT_PARAMS,
    {0},
};

static vx_result *dog(vx_builder *b, vx_result *input, const void *parsed)
{
    const vx_linear_args *args = parsed;
    vx_result *parts[2] = {vx_gaussian(b, input, args, &args->sigma, VOXCL_X, 0)};
    if (parts[0])
        parts[1] = vx_gaussian(b, input, args, &args->second_sigma, VOXCL_X, 0);
    return vx_combine(b, VX_DIFFERENCE, parts, 2, 0);
}

static vx_result *unsharp(vx_builder *b, vx_result *input, const void *parsed)
{
    const vx_linear_args *args = parsed;
    vx_result *parts[] = {vx_gaussian(b, input, args, &args->sigma, VOXCL_X, 0), input};
    return vx_combine(b, VX_SHARPENED, parts, 2, args->amount);
}

const vx_op vx_op_dog = {
    .name = "dog",
    .family = "linear",
    .summary = "Keep detail between two sizes: a difference of Gaussians",
    .details = "gaussian at sigma1, minus gaussian at sigma2. Gives float32, or float64 from "
               "float64.",
    .params = dog_params,
    .kind = VX_COMPOSITE,
    .compose = dog,
    .apply = vx_apply_widest,
};

const vx_op vx_op_unsharp = {
    .name = "unsharp",
    .values = VX_SAME_SCALE,
    .family = "linear",
    .summary = "Sharpen",
    .details = "x + amount * (x - gaussian(x)). Gives float32, or float64 from float64, and "
               "overshoots at edges; type=uint8 brings a photo back into its range.",
    .params = unsharp_params,
    .kind = VX_COMPOSITE,
    .compose = unsharp,
    .apply = vx_apply_widest,
};
