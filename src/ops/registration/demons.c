/* Thirion's demons (1998). Each iteration is a stencil that smooths the field, and a sampler that
 * updates it. */
#include <math.h>

#include "algo/sampler/sampler.h"
#include "algo/stencil/stencil.h"
#include "graph/iteration.h"

enum {
    MOST_SIGMA = 32,
    MOST_RADIUS = 2 * MOST_SIGMA, /* 1.65 sigma holds nine tenths of a Gaussian */
    ANGLES = 8 * MOST_SIGMA,
    MOST_UNCOMPUTED = 64, /* iterations, which keeps a plan small however many there are */
};

typedef struct arguments {
    vx_args base;
    vx_result *fixed;
    int64_t iterations;
    vx_per_axis sigma;
    double tolerance;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, fixed, IMAGE), .required = true,
     .help = "The image that the current one is moved onto."},
    {VX_PARAM(arguments, iterations, INTEGER), .fallback = "10", .minimum = 1, .maximum = 10000,
     .help = "How many times the field is smoothed and updated, at most."},
    {VX_PARAM(arguments, sigma, LENGTHS), .fallback = "1", .maximum = MOST_SIGMA,
     .help = "The standard deviation of the field's smoothing."},
    {VX_PARAM(arguments, tolerance, NUMBER), .fallback = "0", .maximum = 1e30,
     .help = "Stop after an update whose root mean square length is below this, in "
             "the fixed image's unit."},
    {0},
};

typedef struct smoothing {
    vx_stencil stencil;
    double weights[3 * (2 * MOST_RADIUS + 1)];
} smoothing;

/* Lindeberg's discrete Gaussian, exp(-t) I_n(t) with t the variance, from its Fourier series. */
static double discrete_gaussian(int64_t n, double sigma)
{
    double sum = 0;
    for (int i = 0; i < ANGLES; i++) {
        const double angle = acos(-1) * (i + 0.5) / ANGLES;
        sum += exp(sigma * sigma * (cos(angle) - 1)) * cos((double)n * angle);
    }
    return sum / ANGLES;
}

/* Gives the radius, which as in ITK is at least 1. */
static int64_t make_weights(double sigma, double *weights)
{
    double side[MOST_RADIUS + 1] = {discrete_gaussian(0, sigma)}, total = side[0];
    int64_t radius = 0;
    while (sigma > 0 && (radius == 0 || total < 0.9)) {
        radius++;
        side[radius] = discrete_gaussian(radius, sigma);
        total += 2 * side[radius];
    }
    for (int64_t i = -radius; i <= radius; i++)
        weights[radius + i] = side[llabs(i)] / total;
    return radius;
}

static void make_smoothing(smoothing *s, const double sigma[3])
{
    double *weights = s->weights;
    s->stencil = (vx_stencil){.fold = VX_SUM, .separable = true};
    for (int axis = 0; axis < 3; weights += vx_stencil_size(&s->stencil, axis++))
        s->stencil.before[axis] = s->stencil.after[axis] = make_weights(sigma[axis], weights);
}

static voxcl_status run_smoothing(vx_job *job)
{
    return vx_run_stencil(job, ((const smoothing *)job->node->state)->weights);
}

static const vx_op smoothing_op = {
    .name = "demons smoothing",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(smoothing),
    .region = vx_stencil_region,
    .run = run_smoothing,
    .scratch = vx_stencil_scratch,
    .explain = vx_stencil_explain,
};

/* An update's inputs. The first update has no field. */
enum {
    MOVING_INPUT,
    FIXED_INPUT,
    FIELD_INPUT,
};

static voxcl_status take_fixed_grid(vx_node *node)
{
    const voxcl_info *fixed = vx_node_input(node, FIXED_INPUT);
    const int ours = vx_dimensions(vx_node_input(node, MOVING_INPUT)),
              theirs = vx_dimensions(fixed);
    VX_TRY(vx_require_one_channel(fixed));
    if (ours != theirs)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it is %dD, and the image is %dD; pick a plane with slice", theirs, ours);
    return vx_sampler_take_grid(node, fixed);
}

static voxcl_status infer_update(vx_node *node, const void *args)
{
    (void)args;
    vx_sampler *sampler = node->state;
    voxcl_info *field = vx_node_output(node);
    VX_TRY(vx_require_one_channel(vx_node_input(node, MOVING_INPUT)));
    VX_TRY(vx_add_context(take_fixed_grid(node), "fixed"));
    vx_info_add_axis(field, VOXCL_C, vx_dimensions(field));
    field->role = VOXCL_VECTOR;
    sampler->interpolation = VX_LINEAR;
    VX_TRY(vx_sampler_displace_world(node));
    return vx_sampler_settle(node);
}

static vx_region update_region(const vx_node *node, int input, const vx_box *output)
{
    vx_region region = vx_sampler_region(node, input, output);
    for (int axis = 0; axis < 3 && input == FIXED_INPUT; axis++) {
        region.box.start[axis]--;
        region.box.stop[axis]++;
    }
    return region;
}

static voxcl_status run_update(vx_job *job)
{
    const voxcl_info *field = job->node->images.items;
    const vx_port fixed = vx_job_input(job, FIXED_INPUT);
    vx_code code = vx_sampler_code(job, job->node->input_count > FIELD_INPUT ? FIELD_INPUT : 0);
    const vx_matrix to_index = vx_displacement_map(field, field);
    vx_code_matrix(&code, "to_index", field->type, &to_index);
    vx_code_read(&code, "fixed", &fixed, field->type);
    vx_code_triple(&code, "grid", "size", field->shape);
    double squares = 0;
    for (int axis = 0; axis < field->shape[VOXCL_C]; axis++)
        squares += field->spacing[axis] * field->spacing[axis];
    vx_code_scalar(&code, "per_area", field->type,
                   vx_double((double)field->shape[VOXCL_C] / squares));
    return vx_sampler_launch(job, &code, "ops/registration/demons.cl", "update_field");
}

static const vx_op update_op = {
    .name = "demons",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(vx_sampler),
    .infer = infer_update,
    .region = update_region,
    .run = run_update,
};

typedef struct settings {
    smoothing smoothing;
    int64_t iterations;
    double tolerance;
} settings;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    settings *s = node->state;
    s->iterations = args->iterations;
    s->tolerance = args->tolerance;
    node->has_table = true;
    VX_TRY(vx_node_add_input(node, args->fixed, false));

    vx_builder b = {0};
    const vx_result *first =
        vx_step(&b, &update_op, NULL, node->inputs[MOVING_INPUT].result, args->fixed);
    if (first)
        *vx_node_output(node) = first->info;
    const voxcl_status status = first ? VOXCL_OK : vx_failed();
    vx_builder_finish(&b, NULL);
    VX_TRY(status);

    double sigma[3];
    VX_TRY(vx_args_reach(args, &args->sigma, vx_node_output(node), false, sigma));
    make_smoothing(&s->smoothing, sigma);
    return VOXCL_OK;
}

/* The statistics of an update's square. `before` is NULL for a field of zeros. */
static vx_result *measure_update(vx_builder *b, vx_result *before, vx_result *after)
{
    vx_result *squares = before ? vx_call(b, "calc", after, {"expr", .text = "(a - b) * (a - b)"},
                                          {"b", .result = before})
                                : vx_call(b, "calc", after, {"expr", .text = "a * a"});
    return vx_call(b, "stats", squares, {0});
}

/* `squares` has a row for each channel of each time point. */
static bool has_converged(const vx_rows *squares, int64_t channels, double tolerance)
{
    const double *means = vx_rows_find(squares, "mean")->values;
    for (size_t row = 0; row < squares->count;) {
        double sum = 0;
        for (int64_t c = 0; c < channels; c++)
            sum += means[row++];
        if (!(sqrt(sum) < tolerance))
            return false;
    }
    return true;
}

static vx_result *iterate(vx_iteration *it)
{
    vx_builder *b = &it->builder;
    const settings *s = it->node->state;
    const int64_t *shape = it->node->images.items->shape;
    vx_result *moving = it->node->inputs[MOVING_INPUT].result,
              *fixed = it->node->inputs[FIXED_INPUT].result;
    vx_result *smoothed = NULL, *field = vx_step(b, &update_op, NULL, moving, fixed);
    int64_t done = 1;
    for (; field && done < s->iterations; done++) {
        const double part = (double)done / (double)s->iterations;
        /* If the two images are lazy, asking for them too keeps them from being computed again. */
        if (s->tolerance > 0) {
            vx_result *squares = measure_update(b, smoothed, field);
            if (!vx_compute(it, part, moving, fixed, field, squares))
                return NULL;
            if (has_converged(&squares->rows, shape[VOXCL_C], s->tolerance))
                break;
        } else if (done % MOST_UNCOMPUTED == 0 && !vx_compute(it, part, moving, fixed, field)) {
            return NULL;
        }
        smoothed = vx_step(b, &smoothing_op, &s->smoothing, vx_builder_keep_only(b, field));
        field = vx_step(b, &update_op, NULL, moving, fixed, smoothed);
    }
    for (int64_t t = 0; field && t < shape[VOXCL_T]; t++) {
        vx_rows_put(&it->values, "iterations", vx_int(done));
        if (vx_rows_end_row(&it->values, true) != VOXCL_OK)
            return NULL;
    }
    return field;
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    *from = (vx_lineage){.grid_of = args->fixed};
}

const vx_op vx_op_demons = {
    .name = "demons",
    .family = "registration",
    .summary = "Register deformably to another image",
    .details =
        "ITK's DemonsRegistrationFilter. The current image is the moving one, "
        "on any grid, and should have the intensities of the fixed one. Gives the field that warp "
        "takes: on the fixed grid, with channels along the world's x, y and z, in the fixed "
        "image's unit. Each iteration smooths the field and then updates it, so the last update "
        "stays unsmoothed. Takes one channel. A time point of the moving image must fit the "
        "device. All time points stop together, once each is within the tolerance. Reports "
        "iterations.",
    .params = params,
    .kind = VX_ITERATIVE,
    .state_size = sizeof(settings),
    .infer = infer,
    .iterate = iterate,
    .lineage = lineage,
};
