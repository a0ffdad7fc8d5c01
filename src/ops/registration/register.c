/* register. One step builds the pyramids and runs every stage of the fit, and resample or warp then
 * moves the image. */
#include <math.h>
#include <string.h>

#include "algo/sampler/sampler.h"
#include "ops/registration/deformable.h"
#include "ops/registration/linear.h"
#include "ops/registration/pair.h"
#include "ops/registration/start.h"

typedef struct arguments {
    vx_args base;
    vx_result *fixed;
    vx_model model;
    vx_similarity metric;
    vx_result *mask, *initial;
    double smoothness;
    int64_t shrink;
    vx_sampling sampling;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, fixed, IMAGE), .required = true,
     .help = "The image that the current one is moved onto."},
    {VX_PARAM(arguments, model, CHOICE), .choices = vx_model_names, .fallback = "affine",
     .help = "How the image may move. Each model starts from the ones before it."},
    {VX_PARAM(arguments, metric, CHOICE),
     .choices = (const char *const[]){"mi", "ncc", "mse", NULL},
     .help = "Mattes' mutual information, the squared correlation in small windows, or "
             "the mean squared difference. Without it, mi for the linear models and ncc "
             "for the deformation."},
    {VX_PARAM(arguments, mask, IMAGE),
     .help = "Fit only where this image, on the fixed grid, is not 0."},
    {VX_PARAM(arguments, initial, MATRIX),
     .help = "A linear transform to start from, in place of a search."},
    {VX_PARAM(arguments, smoothness, NUMBER), .fallback = "1", .minimum = 0.5, .maximum = 2,
     .help = "How stiff a deformation is: a factor on the width of the blur that "
             "its field gets after each step."},
    {VX_PARAM(arguments, shrink, INTEGER), .fallback = "1", .minimum = 1, .maximum = 1024,
     .help = "Leave out the levels that are finer than so many of the fixed image's "
             "voxels, which saves time and memory."},
    VX_INTERPOLATION_PARAM(arguments),
    VX_OUTSIDE_PARAM(arguments),
    {0},
};

typedef struct settings {
    vx_sampler sampler; /* for its interpolation and its fill */
    vx_image_pair pair;
    vx_model model;
    vx_similarity linear_metric, metric;
    double smoothness;
    int64_t shrink;
    int mask_input, initial_input; /* 0 for none */
} settings;

/* The state of the step that fits. It leaves the linear transform with its caller. */
typedef struct fitting {
    settings settings;
    vx_matrix start;
    vx_matrix *transform;
} fitting;

static vx_pyramid plan_pyramid(const settings *s, int *finest)
{
    const vx_pyramid pyramid = vx_pyramid_plan(&s->pair);
    const double wanted = pyramid.levels[0].spacing * (double)s->shrink;
    for (*finest = 0; *finest + 1 < pyramid.count && pyramid.levels[*finest + 1].spacing <= wanted;)
        ++*finest;
    return pyramid;
}

static voxcl_status run_fit(vx_job *job)
{
    const fitting *f = job->node->state;
    const settings *s = &f->settings;
    const bool deforms = s->model == VX_DEFORMABLE;
    int finest;
    vx_pyramid pyramid = plan_pyramid(s, &finest);
    VX_TRY(vx_pyramid_build(job, &pyramid));

    /* A deformation makes up for the last fraction of a voxel. */
    const vx_linear_task linear = {
        .model = deforms ? VX_AFFINE : s->model,
        .metric = s->linear_metric,
        .finest = finest + (deforms && finest + 2 < pyramid.count),
        .start = f->start,
        .searches = !s->initial_input,
        .share = deforms ? 0.1 : 1,
    };
    vx_linear_result result;
    VX_TRY(vx_register_linearly(job, &pyramid, &linear, &result));
    *f->transform = result.transform;

    const vx_deformable_task deformable = {s->metric, s->smoothness,    finest,
                                           f->start,  result.transform, linear.share};
    if (deforms)
        VX_TRY(vx_register_deformably(job, &pyramid, &deformable, &result.before, &result.after));
    vx_rows *rows = vx_job_rows(job);
    vx_rows_put(rows, "before", vx_double(vx_metric_shown(s->metric, &s->pair, result.before)));
    vx_rows_put(rows, "after", vx_double(vx_metric_shown(s->metric, &s->pair, result.after)));
    return vx_rows_end_row(rows, true);
}

static int64_t fit_scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)output;
    const settings *s = node->state;
    int finest;
    const vx_pyramid pyramid = plan_pyramid(s, &finest);
    return vx_pyramid_bytes(&pyramid) +
           vx_max(vx_points_bytes(&pyramid, target),
                  s->model == VX_DEFORMABLE ? vx_deformable_bytes(&pyramid, target, finest) : 0);
}

static voxcl_status describe_field(const vx_image_pair *pair, voxcl_info *field)
{
    *field = (voxcl_info){.type = VOXCL_FLOAT32, .role = VOXCL_VECTOR, .axes = "xc"};
    field->shape[VOXCL_T] = 1;
    field->shape[VOXCL_C] = vx_dimensions(&pair->fixed);
    return vx_take_grid(field, &pair->fixed);
}

static voxcl_status infer_deformation(vx_node *node, const void *args)
{
    (void)args;
    node->has_table = true;
    return describe_field(&((const settings *)node->state)->pair, vx_node_output(node));
}

#define FITS                                                                                       \
    .name = "register", .state_size = sizeof(fitting), .run = run_fit, .scratch = fit_scratch

static const vx_op linear_op = {FITS, .kind = VX_REDUCTION, .gives_table = true};
static const vx_op deformable_op = {FITS, .kind = VX_GLOBAL, .infer = infer_deformation};

/* A picture that stands upright in the world needs all three coordinates. */
static voxcl_status describe_matrix(const vx_image_pair *pair, voxcl_info *matrix)
{
    const bool flat = vx_dimensions(&pair->fixed) == 2 && vx_lies_in_world_plane(&pair->fixed);
    *matrix = (voxcl_info){.size = sizeof *matrix, .type = VOXCL_FLOAT64, .axes = "yx"};
    matrix->shape[VOXCL_X] = matrix->shape[VOXCL_Y] = flat ? 3 : 4;
    memcpy(matrix->unit, pair->fixed.unit, sizeof matrix->unit);
    return vx_info_settle(matrix);
}

static vx_result *matrix_image(vx_builder *b, const voxcl_info *info, const vx_matrix *transform)
{
    const int64_t side = info->shape[VOXCL_X];
    double numbers[16];
    for (int64_t i = 0; i < side; i++)
        for (int64_t j = 0; j < side; j++)
            numbers[i * side + j] = transform->at[i + 1 == side ? 3 : i][j + 1 == side ? 3 : j];
    return vx_builder_keep(b, (vx_result *)voxcl_image_copy(info, numbers, NULL));
}

static voxcl_status add_optional(vx_node *node, vx_result *input, int *index)
{
    *index = input ? node->input_count : 0;
    return input ? vx_node_add_input(node, input, false) : VOXCL_OK;
}

static voxcl_status check_args(const vx_image_pair *pair, const arguments *args)
{
    if (pair->fixed.shape[VOXCL_T] > 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "fixed: it has several time points; pick one with frame, or take their mean "
                       "with project axis=t method=mean");
    if (VX_GIVEN(args, smoothness) && args->model != VX_DEFORMABLE)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "smoothness= has no effect without model=deformable");
    if (args->initial)
        VX_TRY(vx_add_context(
            vx_check_transform_shape(&args->initial->info, vx_dimensions(&pair->fixed)),
            "initial"));
    return vx_pair_check_mask(pair, args->mask);
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    settings *s = node->state;
    VX_TRY(vx_pair_place(&s->pair, &args->fixed->info, vx_node_input(node, 0)));
    VX_TRY(check_args(&s->pair, args));
    s->model = args->model;
    s->linear_metric = VX_GIVEN(args, metric) ? args->metric : VX_MI;
    s->metric = s->model == VX_DEFORMABLE && !VX_GIVEN(args, metric) ? VX_NCC : s->linear_metric;
    s->smoothness = args->smoothness;
    s->shrink = args->shrink;
    VX_TRY(vx_node_add_input(node, args->fixed, false));
    VX_TRY(add_optional(node, args->mask, &s->mask_input));
    VX_TRY(add_optional(node, args->initial, &s->initial_input));

    VX_TRY(vx_take_grid(vx_node_output(node), &s->pair.fixed));
    VX_TRY(vx_describe_moved(node, args, &args->sampling));
    voxcl_info transform;
    VX_TRY((s->model == VX_DEFORMABLE ? describe_field : describe_matrix)(&s->pair, &transform));
    node->has_table = true;
    return VX_PUSH(node->images, transform);
}

static voxcl_status find_start(vx_iteration *it, fitting *f)
{
    f->start = vx_header_start(&f->settings.pair);
    if (!f->settings.initial_input)
        return VOXCL_OK;
    vx_result *initial = it->node->inputs[f->settings.initial_input].result;
    if (!vx_compute(it, 0, initial))
        return vx_failed();
    VX_TRY(vx_read_world_transform(initial, &f->settings.pair.fixed, false, &f->start));
    const double *last = f->start.at[3];
    if (last[0] != 0 || last[1] != 0 || last[2] != 0 || last[3] != 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it must be affine, with the last row 0, ..., 0, 1");
    if (!vx_matrix_invert(&f->start, &(vx_matrix){0}))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it is singular, and so flattens the image");
    return VOXCL_OK;
}

/* The inputs of the step that fits. Gives their number, or 0 on failure. */
static int prepare(vx_iteration *it, settings *s, vx_result *inputs[3])
{
    vx_builder *b = &it->builder;
    vx_image_pair *pair = &s->pair;
    vx_result *moving = it->node->inputs[VX_MOVING_INPUT].result;
    if (vx_has_axis(&moving->info, VOXCL_T))
        moving = vx_call(b, "project", moving, {"axis", .text = "t"}, {"method", .text = "mean"});
    inputs[VX_MOVING_INPUT] = vx_without_colour(b, moving);
    inputs[VX_FIXED_INPUT] = vx_without_colour(b, it->node->inputs[VX_FIXED_INPUT].result);
    pair->moving.shape[VOXCL_T] = 1;
    if (vx_find_range(it, inputs[VX_MOVING_INPUT], "the image", &pair->moving_range) ||
        vx_find_range(it, inputs[VX_FIXED_INPUT], "the fixed image", &pair->fixed_range))
        return 0;
    if (s->metric == VX_MSE)
        vx_pair_share_range(pair);
    if (!s->mask_input)
        return 2;
    inputs[VX_MASK_INPUT] = vx_pair_take_mask(it, pair, it->node->inputs[s->mask_input].result);
    return inputs[VX_MASK_INPUT] ? 3 : 0;
}

static voxcl_status report(vx_iteration *it, vx_similarity metric, const vx_rows *found)
{
    vx_rows_put_text(&it->values, "metric", vx_metric_names[metric]);
    vx_rows_put(&it->values, "metric_before", vx_column_number(vx_rows_find(found, "before"), 0));
    vx_rows_put(&it->values, "metric_after", vx_column_number(vx_rows_find(found, "after"), 0));
    return vx_rows_end_row(&it->values, true);
}

static vx_result *iterate(vx_iteration *it)
{
    vx_builder *b = &it->builder;
    vx_matrix transform;
    fitting f = {*(const settings *)it->node->state, .transform = &transform};
    const settings *s = &f.settings;
    const bool deforms = s->model == VX_DEFORMABLE;
    vx_result *inputs[3], *image = it->node->inputs[VX_MOVING_INPUT].result;
    const int count = prepare(it, &f.settings, inputs);
    if (count == 0 || vx_add_context(find_start(it, &f), "register: initial") != VOXCL_OK)
        return NULL;

    vx_result *fit = vx_add_step(b, deforms ? &deformable_op : &linear_op, &f, inputs, count);
    vx_result *table = fit && deforms ? fit->values : fit;
    if (!vx_compute(it, 1, fit, table) || report(it, s->metric, &table->rows) != VOXCL_OK)
        return NULL;

    const vx_named how[] = {
        {"interpolation", .text = vx_interpolation_names[s->sampler.interpolation]},
        {"fill", .number = s->sampler.fill}};
    it->second = deforms ? fit : matrix_image(b, &it->node->images.items[1], &transform);
    if (deforms)
        return vx_call(b, "warp", image, {"field", .result = fit}, how[0], how[1]);
    return vx_call(b, "resample", image, {"transform", .result = it->second},
                   {"like", .result = it->node->inputs[VX_FIXED_INPUT].result}, how[0], how[1]);
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    vx_sampler_lineage(result, args->fixed, from);
}

const vx_op vx_op_register = {
    .name = "register",
    .values = VX_SAME_VALUES,
    .family = "registration",
    .summary = "Align with another image, and give the transform",
    .details =
        "The current image is the moving one. Gives it on the fixed grid, interpolated as by "
        "resample, and as a second result the transform: a matrix, or for deformable a whole field "
        "of displacements. The two images may differ in grid, orientation, field of view and "
        "contrast. Unless initial is given, it tries the headers, the centres of mass and a range "
        "of shifts and rotations (any angle in 2D, about 45 degrees in 3D), and goes on from the "
        "best through ever finer levels. Colour is fitted as grey, other channels and time points "
        "as their mean, and all are then moved alike; what is not finite is fitted as background. "
        "A device gives the same transform on every run. Reports metric, metric_before and "
        "metric_after, which is never the worse: a start that no fit improves is kept. Fails for a "
        "constant image, an empty mask, and images that do not overlap from the start that is "
        "given or any that is tried. Both images must fit the device, and deformable takes about "
        "90 bytes more for each voxel of its finest level.",
    .params = params,
    .kind = VX_ITERATIVE,
    .second = "transform",
    .state_size = sizeof(settings),
    .infer = infer,
    .iterate = iterate,
    .lineage = lineage,
};
