/* An opening by a paraboloid is an erosion by a parabola along each axis, and then a dilation along
 * each. A dilation is the erosion of the negated image. Each pass is a node, so that a tile need
 * span only one axis. */
#include <float.h>
#include <math.h>

#include "algo/common/real.h"

static const char file[] = "ops/restoration/subtract_background.cl";

enum {
    WINDOW = 16, /* voxels along a line that are tried, or passed over, together */
    COST = 512,
    GPU_BUNDLE = 32,
    GROUPS_PER_UNIT = 4,
};

typedef struct arguments {
    vx_args base;
    vx_per_axis radius;
    bool dark, slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, radius, LENGTHS), .required = true, .maximum = 1e6,
     .help = "The radius of curvature at the tip, which should exceed the objects' "
             "radius. 0 leaves an axis alone."},
    {VX_PARAM(arguments, dark, BOOL), .fallback = "false",
     .help = "The objects are darker than the background, and come out bright."},
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct pass {
    int axis;
    double weight; /* the parabola's height one voxel from its tip */
    bool negates;  /* its result */
} pass;

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    (void)input;
    const int axis = ((const pass *)node->state)->axis;
    vx_region lines = {*output, VX_NEAREST};
    lines.box.start[axis] = 0;
    lines.box.stop[axis] = vx_node_input(node, 0)->shape[axis];
    return lines;
}

/* How many lines a work-group takes side by side: on a CPU, a vector of them. */
static int64_t bundle_lines(const vx_node *node, const vx_target *target)
{
    return target->cpu_shape ? 64 / (int64_t)voxcl_type_size(node->images.items->type)
                             : vx_min(GPU_BUNDLE, target->group);
}

static int64_t windows_in_line(const vx_node *node)
{
    return vx_divide_up(node->images.items->shape[((const pass *)node->state)->axis], WINDOW);
}

static int64_t samples_in_step(const vx_node *node)
{
    return ((const pass *)node->state)->axis == VOXCL_X ? node->images.items->shape[VOXCL_C] : 1;
}

/* The values of a bundle, the least in each of its windows, and the results of one window. */
static int64_t bundle_samples(const vx_node *node, const vx_target *target)
{
    return (windows_in_line(node) * (WINDOW + 1) + WINDOW) * samples_in_step(node) *
           bundle_lines(node, target);
}

/* A block for each bundle. Lines along y or z count as one voxel, so that no launch cuts them. */
static vx_cover cover_bundles(const vx_node *node, const vx_target *target, const vx_box *box)
{
    const int axis = ((const pass *)node->state)->axis;
    vx_cover cover = vx_cover_of(box, node->images.items->shape[VOXCL_C]);
    cover.block[VOXCL_X] = cover.stop[VOXCL_X] - cover.start[VOXCL_X];
    cover.block[VOXCL_Y] = cover.block[VOXCL_Z] = 1;
    cover.block[axis == VOXCL_X ? VOXCL_Y : VOXCL_X] = bundle_lines(node, target);
    cover.cost = COST;
    if (axis != VOXCL_X) {
        cover.cost *= vx_box_size(box, axis);
        cover.stop[axis] = cover.start[axis] + 1;
    }
    cover.group = target->cpu_shape ? 1 : target->group;
    cover.most_groups = GROUPS_PER_UNIT * target->compute_units;
    return cover;
}

static int64_t scratch_samples(const vx_node *node, const vx_target *target, const vx_box *box)
{
    const vx_cover cover = cover_bundles(node, target, box);
    return vx_cover_groups(&cover) * bundle_samples(node, target);
}

static int64_t heights_bytes(const vx_node *node)
{
    return 2 * windows_in_line(node) * WINDOW * (int64_t)voxcl_type_size(node->images.items->type);
}

/* The parabola, with its tip in the middle. */
static voxcl_buffer *upload_heights(vx_job *job)
{
    const voxcl_type type = vx_job_real_type(job);
    const int64_t reach = windows_in_line(job->node) * WINDOW,
                  size = (int64_t)voxcl_type_size(type);
    const double weight = ((const pass *)job->node->state)->weight;
    char *heights = vx_job_alloc(job, heights_bytes(job->node), 1);
    for (int64_t d = -reach; heights && d < reach; d++)
        vx_number_store(heights + (reach + d) * size, type,
                        vx_double(weight * (double)d * (double)d));
    return vx_job_upload(job, heights, heights_bytes(job->node));
}

static voxcl_status run(vx_job *job)
{
    const vx_node *node = job->node;
    const pass *p = node->state;
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    const int64_t samples = scratch_samples(node, job->target, &job->box);
    vx_code code = vx_real_code(job);
    vx_code_read(&code, "src", &from, from.type);
    vx_code_write(&code, "dst", &to, from.type);
    vx_job_bind_scratch(job, &code, "bundles", from.type, samples);
    vx_code_reach(&code, job->frames * samples);
    vx_code_define(&code, "AXIS", p->axis);
    vx_code_define(&code, "WINDOW", WINDOW);
    vx_code_define(&code, "BUNDLE", bundle_lines(node, job->target));
    vx_code_define(&code, "STRIDE", samples_in_step(node));
    vx_code_triple(&code, "wanted", "start", job->box.start);
    vx_code_triple(&code, "wanted", "stop", job->box.stop);
    vx_code_scalar(&code, "bundle_size", VOXCL_INT64, vx_int(bundle_samples(node, job->target)));
    vx_code_scalar(&code, "windows", VOXCL_INT32, vx_int(windows_in_line(node)));
    vx_code_buffer(&code, "heights", from.type, upload_heights(job), false);
    vx_code_real(&code, job, "sign", p->negates ? -1 : 1);
    return vx_launch_blocks(job, &code, file, "erode_by_parabola",
                            cover_bundles(node, job->target, &job->box));
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    return heights_bytes(node) + scratch_samples(node, target, output) *
                                     (int64_t)voxcl_type_size(node->images.items->type);
}

static void explain(const vx_node *node, vx_text *text)
{
    const pass *p = node->state;
    vx_text_printf(text, "by %.3g %c^2", p->weight, VX_AXIS_LETTERS[p->axis]);
}

static const vx_op pass_op = {
    .name = "parabolic erosion",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(pass),

    .region = region,
    .run = run,
    .scratch = scratch,
    .explain = explain,
};

/* The image as the passes take it: real, with bright objects, and with NaN for an infinity. */
static vx_result *prepare(vx_builder *b, vx_result *input, bool dark)
{
    return vx_call(b, "calc", input, {"expr", .text = dark ? "a * 0 - a" : "a * 0 + a"},
                   {"type", .text = voxcl_type_name(vx_real_type(input->info.type))});
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    double radius[3];
    if (vx_args_reach(args, &args->radius, &input->info, args->slices, radius) != VOXCL_OK)
        return NULL;
    const double longest = fmax(fmax(radius[VOXCL_X], radius[VOXCL_Y]), radius[VOXCL_Z]);
    if (longest == 0)
        return vx_refuse("radius: it must be above 0 along some axis");
    pass passes[3];
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (radius[axis] > 0)
            passes[count++] =
                (pass){axis, .weight = fmin(longest / radius[axis] / radius[axis] / 2, DBL_MAX)};

    /* The dilation starts along the axis that the erosion ended on, so one tile can take both. */
    vx_result *image = prepare(b, input, args->dark), *result = image;
    for (int i = 0; i < 2 * count; i++) {
        pass p = passes[i < count ? i : 2 * count - 1 - i];
        p.negates = i == count - 1;
        result = vx_step(b, &pass_op, &p, result);
    }
    return vx_call(b, "calc", result, {"expr", .text = "max(a + b, 0)"}, {"b", .result = image});
}

const vx_op vx_op_subtract_background = {
    .name = "subtract_background",
    .values = VX_SAME_SCALE,
    .family = "restoration",
    .summary = "Subtract an uneven background, as a rolling ball does",
    .details =
        "The image less its opening by the paraboloid d^2 / (2 * radius), with d in voxels and the "
        "height in the image's values: the sliding paraboloid of ImageJ, without its smoothing. So "
        "the scale of the values matters, and an image that runs from 0 to 1 "
        "wants a far larger radius. Radii that differ by axis shrink the largest's paraboloid "
        "along "
        "the others. The paraboloid touches the bottom of the noise, so smooth a noisy image "
        "first. "
        "A value that is not finite becomes NaN, and the rest ignore it. Gives float32, or float64 "
        "from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .apply = vx_apply_widest,
};
