#include <math.h>

#include "algo/stencil/stencil.h"
#include "ops/linear/linear.h"

#define FWHM_PER_SIGMA 2.3548200450309493 /* sqrt(8 ln 2) */

typedef struct arguments {
    vx_args base;
    vx_per_axis sigma;
    double truncate;
    vx_per_axis order;
    vx_edge edge;
    bool slices;
    vx_per_axis fwhm;
    double time_sigma;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, sigma, LENGTHS), .required = true, .fallback = "0",
     .maximum = VX_MAX_RADIUS / 4.0,
     .help = "The standard deviation. 0 leaves an axis alone. Give this, fwhm or "
             "time_sigma."},
    {VX_PARAM(arguments, truncate, NUMBER), .fallback = "4", .maximum = 100,
     .help = "The radius, in standard deviations."},
    {VX_PARAM(arguments, order, INTEGERS), .fallback = "0", .maximum = 2,
     .help = "The order of the derivative along each axis."},
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {VX_PARAM(arguments, fwhm, LENGTHS), .maximum = VX_MAX_RADIUS / 2.0,
     .help = "In place of sigma: the full width at half the height, which is 2.355 sigma."},
    {VX_PARAM(arguments, time_sigma, NUMBER), .fallback = "0", .maximum = VX_MAX_RADIUS / 4.0,
     .help = "The standard deviation along t, in time points."},
    {0},
};

typedef struct state {
    vx_stencil stencil;
    double sigma[3], order[3];
} state;

/* A blur is no stand-in for a derivative that was asked for along an axis that is left alone. */
static voxcl_status check_orders(const vx_per_axis *asked, const double taken[3])
{
    for (int axis = 0; axis < 3 && !asked->uniform; axis++)
        if (asked->value[axis] != taken[axis])
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "order: %c must be 0, since the image has no such axis or slices=true "
                           "leaves it alone",
                           VX_AXIS_LETTERS[axis]);
    return VOXCL_OK;
}

static voxcl_status find_radius(const arguments *args, double sigma, int64_t *radius)
{
    *radius = (int64_t)(args->truncate * sigma + 0.5);
    if (*radius > VX_MAX_RADIUS)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "truncate * sigma is outside the range 0 to %d voxels",
                       VX_MAX_RADIUS);
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    const voxcl_info *input = vx_node_input(node, 0);
    const bool by_width = VX_GIVEN(args, fwhm);
    VX_TRY(
        vx_args_reach(args, by_width ? &args->fwhm : &args->sigma, input, args->slices, s->sigma));
    VX_TRY(vx_args_per_axis(args, &args->order, input, s->order));
    if (args->slices)
        s->order[VOXCL_Z] = 0;
    VX_TRY(check_orders(&args->order, s->order));

    s->stencil = (vx_stencil){.fold = VX_SUM, .separable = true};
    for (int axis = 0; axis < 3; axis++) {
        int64_t radius;
        s->sigma[axis] /= by_width ? FWHM_PER_SIGMA : 1;
        VX_TRY(find_radius(args, s->sigma[axis], &radius));
        s->stencil.before[axis] = s->stencil.after[axis] = vx_max(radius, s->order[axis] > 0);
    }
    vx_give_real(node);
    return vx_stencil_set_border(&s->stencil, args, &args->edge);
}

/* Each derivative is scaled to be exact on its own power of x, and is blind to constants. With a
 * radius of 1 that leaves only the central differences, which sigma 0.1 gives without underflow. */
void vx_gaussian_weights(double *centre, int64_t radius, double sigma, int order, double spacing)
{
    sigma = order > 0 ? fmax(sigma, 0.1) : sigma;
    double total = 0, variance = 0, response = 0;
    for (int64_t i = -radius; i <= radius; i++) {
        const double x = (double)i;
        centre[i] = i == 0 ? 1 : exp(-0.5 * x * x / (sigma * sigma));
        total += centre[i];
        variance += x * x * centre[i];
    }
    variance /= total;
    for (int64_t i = -radius; i <= radius; i++) {
        const double x = (double)i;
        centre[i] *= order == 0 ? 1 : order == 1 ? x : x * x - variance;
        response += centre[i] * (order == 0 ? 1 : order == 1 ? x : x * x / 2);
    }
    for (int64_t i = -radius; i <= radius; i++)
        centre[i] /= response * pow(spacing, order);
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const int64_t *radius = s->stencil.before;
    double *weights = vx_job_alloc(job, vx_stencil_span(&s->stencil), sizeof *weights);
    if (!weights)
        return VOXCL_ERROR_MEMORY;
    double *next = weights;
    for (int axis = 0; axis < 3; next += 2 * radius[axis++] + 1)
        vx_gaussian_weights(next + radius[axis], radius[axis], s->sigma[axis], (int)s->order[axis],
                            vx_node_input(job->node, 0)->spacing[axis]);
    return vx_run_stencil(job, weights);
}

static const vx_op spatial_op = {
    .name = "gaussian",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer,
    .region = vx_stencil_region,
    .run = run,
    .scratch = vx_stencil_scratch,
    .explain = vx_stencil_explain,
};

static vx_result *blur_time(vx_builder *b, vx_result *input, const arguments *args, double sigma)
{
    if (!vx_has_axis(&input->info, VOXCL_T))
        return vx_refuse("time_sigma: the image has no t axis; its axes are %s", input->info.axes);
    vx_stencil edge = {0};
    int64_t radius;
    if (vx_stencil_set_border(&edge, args, &args->edge) != VOXCL_OK ||
        find_radius(args, sigma, &radius) != VOXCL_OK)
        return NULL;
    return vx_blur_time(b, input, &(vx_time_blur){sigma, radius, edge.border, edge.fill});
}

/* Time goes first: a constant border is still that constant afterwards, as the derivatives need. */
static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const double time_sigma = args->time_sigma;
    vx_result *image = time_sigma > 0 ? blur_time(b, input, args, time_sigma) : input;
    const bool is_done =
        time_sigma > 0 && !VX_GIVEN(args, sigma) && !VX_GIVEN(args, fwhm) && !VX_GIVEN(args, order);
    return is_done ? image : vx_step(b, &spatial_op, NULL, image);
}

static vx_result *apply(const vx_op *op, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    if (VX_GIVEN(args, sigma) && VX_GIVEN(args, fwhm))
        return vx_refuse("give either sigma= or fwhm=");
    if (!VX_GIVEN(args, sigma) && !VX_GIVEN(args, fwhm) && !VX_GIVEN(args, time_sigma))
        return vx_refuse("sigma= is required, or else fwhm= or time_sigma=");
    return vx_apply_widest(op, input, args);
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    const double *order = args->order.value;
    if (order[VOXCL_X] + order[VOXCL_Y] + order[VOXCL_Z] > 0)
        from->values = VX_NEW_SCALE;
}

const vx_op vx_op_gaussian = {
    .name = "gaussian",
    .values = VX_SAME_SCALE,
    .family = "linear",
    .summary = "Blur, or take smoothed derivatives",
    .details =
        "SciPy's gaussian_filter: the radius is int(truncate * sigma + 0.5), and the weights "
        "sum to 1. A constant stays to about 1e-6 of itself, so exactly with an 8- or 16-bit "
        "type=. A derivative is per unit length and has a radius of at least 1; it gives "
        "1 on x or on x^2/2, and 0 on a constant, to within rounding. Gives float32, or float64 "
        "from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .apply = apply,
    .lineage = lineage,
};

vx_result *vx_gaussian(vx_builder *builder, vx_result *input, const vx_linear_args *args,
                       const vx_per_axis *sigma, int axis, int order)
{
    /* So that a bad sigma is reported under the caller's name for it. */
    double voxels[3];
    if (vx_args_reach(args, sigma, &input->info, args->slices, voxels) != VOXCL_OK)
        return NULL;
    vx_per_axis orders = {.named = true};
    orders.value[axis] = order;
    return vx_call(builder, "gaussian", input, {"sigma", .arg = vx_arg_of(args, sigma)},
                   {"order", .per_axis = &orders}, {"border", .arg = VX_ARG(args, edge.border)},
                   {"fill", .arg = VX_ARG(args, edge.fill)},
                   {"slices", .arg = VX_ARG(args, slices)});
}
