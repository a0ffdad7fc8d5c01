/* The bias is fitted to some of the voxels by n4.c, and then evaluated at all of them. */
#include <inttypes.h>
#include <stdio.h>

#include "ops/restoration/n4.h"

/* Without `shrink`. */
enum {
    USUAL_SHRINK = 4,
    ENOUGH_SAMPLES = 40, /* along an axis */
};

typedef struct arguments {
    vx_args base;
    vx_result *mask;
    vx_per_axis shrink;
    int64_t levels, iterations;
    double tolerance;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, mask, IMAGE),
     .help = "Fit the bias where this is not 0. Without it, where the image is at least "
             "its mean, which leaves out the air."},
    {VX_PARAM(arguments, shrink, INTEGERS), .maximum = 64,
     .help = "Fit it to one voxel in this many along each axis. Without it, or for 0, "
             "in up to 4, so long as 40 are left."},
    {VX_PARAM(arguments, levels, INTEGER), .fallback = "4", .minimum = 1, .maximum = 6,
     .help = "The spline has one span across the image, and twice as many at each "
             "further level. Fewer give a smoother bias."},
    {VX_PARAM(arguments, iterations, INTEGER), .fallback = "50", .minimum = 1, .maximum = 10000,
     .help = "At each level, at most."},
    {VX_PARAM(arguments, tolerance, NUMBER), .fallback = "0.001", .maximum = 1,
     .help = "A level ends after an update whose coefficient of variation is no more "
             "than this."},
    {0},
};

static vx_sample_grid voxels_of(const vx_node *node, const vx_box *box)
{
    vx_sample_grid voxels = {.channels = vx_node_input(node, 0)->shape[VOXCL_C]};
    for (int axis = 0; axis < 3; axis++) {
        voxels.first[axis] = box->start[axis];
        voxels.count[axis] = vx_box_size(box, axis);
    }
    return voxels;
}

static int64_t coefficient_count(const vx_node *node)
{
    return vx_lattice_points(node->state) * vx_node_input(node, 0)->shape[VOXCL_C];
}

static voxcl_status run_field(vx_job *job)
{
    const int64_t count = coefficient_count(job->node);
    const voxcl_column *column = vx_rows_find(vx_job_table(job, 1), "coefficient");
    float *coefficients = vx_job_alloc(job, count, sizeof *coefficients);
    for (int64_t i = 0; coefficients && i < count; i++)
        coefficients[i] = (float)vx_column_number(column, (size_t)(job->frame * count + i)).f;
    const vx_sample_grid voxels = voxels_of(job->node, &job->box);
    vx_basis basis;
    VX_TRY(vx_basis_create(job, job->node->state, &voxels, &basis));

    const vx_port to = vx_job_output(job, 0);
    vx_code code = vx_strip_code(job, &basis);
    vx_bind_field(job, &code, &basis,
                  vx_job_upload(job, coefficients, count * (int64_t)sizeof *coefficients));
    vx_code_write(&code, "dst", &to, VOXCL_FLOAT32);
    vx_code_triple(&code, "box", "first", job->box.start);
    vx_cover cover = vx_strip_cover(job->target, &basis);
    cover.start[VOXCL_X] = job->box.start[VOXCL_X] * to.channels;
    cover.stop[VOXCL_X] = job->box.stop[VOXCL_X] * to.channels;
    return vx_launch_blocks(job, &code, "ops/restoration/bias_correct.cl", "expand_bias", cover);
}

static int64_t field_scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target;
    const vx_sample_grid voxels = voxels_of(node, output);
    return vx_basis_bytes(node->state, &voxels) + coefficient_count(node) * (int64_t)sizeof(float);
}

static voxcl_status infer_field(vx_node *node, const void *args)
{
    (void)args;
    vx_give_real(node);
    return VOXCL_OK;
}

/* Its inputs are the image, which gives it only its shape, and the fit's table. */
static const vx_op field_op = {
    .name = "bias_correct field",
    .kind = VX_STENCIL,
    .state_size = sizeof(vx_lattice),
    .infer = infer_field,
    .region = vx_same_box,
    .run = run_field,
    .scratch = field_scratch,
};

/* Takes every `steps`th voxel, centred in the image as by ITK's Shrink. */
static vx_result *shrink(vx_builder *b, vx_result *image, const int64_t steps[3])
{
    static const char *const names[] = {"x", "y", "z"};
    char ranges[3][64];
    vx_named slices[4] = {0};
    for (int axis = 0, count = 0; image && axis < 3; axis++) {
        const int64_t size = image->info.shape[axis], step = steps[axis];
        const int64_t first = (size % step + step) / 2;
        snprintf(ranges[axis], sizeof ranges[axis], "%" PRId64 ":%" PRId64 ":%" PRId64, first,
                 first + size / step * step, step);
        if (step > 1)
            slices[count++] = (vx_named){names[axis], .text = ranges[axis]};
    }
    return slices->name ? vx_add_call(b, "slice", image, slices) : image;
}

/* They leave two voxels or more of an axis that has as many. */
static voxcl_status choose_steps(const voxcl_info *image, const arguments *args, int64_t steps[3])
{
    double given[3] = {0};
    if (VX_GIVEN(args, shrink))
        VX_TRY(vx_args_per_axis(args, &args->shrink, image, given));
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = image->shape[axis];
        const int64_t step = given[axis] > 0 ? vx_min((int64_t)given[axis], size / 2)
                                             : vx_min(size / ENOUGH_SAMPLES, USUAL_SHRINK);
        steps[axis] = vx_max(step, 1);
    }
    return VOXCL_OK;
}

static vx_result *fit(vx_builder *b, vx_result *input, const arguments *args, int level)
{
    int64_t steps[3];
    if (choose_steps(&input->info, args, steps) != VOXCL_OK)
        return NULL;
    vx_n4 s = {
        .lattice.level = level,
        .samples.channels = 1,
        .iterations = args->iterations,
        .tolerance = args->tolerance,
    };
    for (int axis = 0; axis < 3; axis++)
        s.lattice.size[axis] = s.samples.count[axis] = input->info.shape[axis] / steps[axis];
    vx_result *single = vx_call(b, "cast", shrink(b, input, steps), {"type", .text = "float32"});
    vx_result *finite = vx_call(b, "calc", single, {"expr", .text = "isinf(a) ? nan : a"});
    if (!args->mask)
        return vx_step(b, &vx_n4_op, &s, finite);
    return vx_step(b, &vx_n4_op, &s, finite,
                   shrink(b, vx_companion(b, input, args, &args->mask), steps));
}

/* As in ITK, the lattice that spanned the shrunk image is then made to span the whole one. */
static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const voxcl_info *image = &input->info;
    if (vx_is_segmentation(image) || image->role == VOXCL_VECTOR)
        return vx_refuse("it takes a scan, and the image has the role %s; give a mask as mask=",
                         voxcl_role_name(image->role));
    const vx_lattice lattice = {
        .size = {image->shape[VOXCL_X], image->shape[VOXCL_Y], image->shape[VOXCL_Z]},
        .level = (int)args->levels - 1,
    };
    vx_result *bias = vx_step(b, &field_op, &lattice, input, fit(b, input, args, lattice.level));
    vx_result *corrected =
        vx_call(b, "calc", input, {"expr", .text = "a / b"}, {"b", .result = bias},
                {"type", .text = voxcl_type_name(vx_real_type(image->type))});
    return vx_with_second(corrected, bias);
}

const vx_op vx_op_bias_correct = {
    .name = "bias_correct",
    .values = VX_SAME_SCALE,
    .second = "bias",
    .family = "restoration",
    .summary = "Even out the smooth shading of an MRI scan",
    .details =
        "N4 (Tustison and others 2010), with the settings of ITK's N4BiasFieldCorrection. Gives "
        "the image divided by its bias, and that as a second result. The bias is a cubic B-spline "
        "in its logarithm, over the whole image. Its geometric mean where it was fitted is 1, so "
        "the image keeps its scale. Values that are not finite or not above 0 are left out of the "
        "fit. Each channel and time point has its own bias; to use one for a series, divide that "
        "by the bias of its mean. The voxels that shrink leaves must fit the device. Gives "
        "float32, or float64 from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
