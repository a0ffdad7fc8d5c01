/* project.cl describes the kernels. */
#include "ops/geometry/project.h"

enum {
    CPU_RUN = 128,          /* vectors of totals, which stay in the nearest cache */
    GPU_TOTALS = 1 << 20,   /* enough to keep a large GPU busy */
    SHORTEST_SPAN = 1 << 6, /* of a part of the axis */
};

static const char *const axis_names[] = {"x", "y", "z", "t", NULL};
static const char *const method_names[] = {"max", "min",    "mean",   "sum",
                                           "std", "argmax", "median", NULL};

typedef struct arguments {
    vx_args base;
    voxcl_axis axis;
    vx_projection_method method;
    voxcl_type type;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, axis, CHOICE), .choices = axis_names, .fallback = "z",
     .help = "The axis to look along."},
    {VX_PARAM(arguments, method, CHOICE), .choices = method_names, .fallback = "max",
     .help = "What to take of each line of samples."},
    {VX_PARAM(arguments, type, TYPE),
     .help = "The result's type, to which a sum or mean is rounded only once."},
    {0},
};

static bool is_extreme(vx_projection_method method)
{
    return method == VX_PROJECT_MAX || method == VX_PROJECT_MIN;
}

/* Whether the totals of a line's parts can be joined as its samples are. */
static bool takes_parts(vx_projection_method method)
{
    return method <= VX_PROJECT_SUM;
}

static voxcl_type index_type(int64_t length)
{
    return length > UINT32_MAX ? VOXCL_UINT64 : VOXCL_UINT32;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    vx_projection *s = node->state;
    const voxcl_info *input = vx_node_input(node, 0);
    s->axis = args->axis;
    s->method = args->method;
    s->length = input->shape[s->axis];
    if (!vx_has_axis(input, s->axis))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the image has no %s axis; choose axis= from %s",
                       axis_names[s->axis], input->axes);
    vx_selection first = vx_select_all(input);
    first.along[s->axis] = (vx_stride){.step = 1, .count = 1, .dropped = true};
    VX_TRY(vx_select(node, &first));
    if (!is_extreme(s->method))
        vx_give_real(node);
    if (s->method == VX_PROJECT_ARGMAX) {
        vx_node_output(node)->type = index_type(s->length);
        vx_node_output(node)->role = VOXCL_INTENSITY;
    }
    if (VX_GIVEN(args, type) && vx_node_output(node)->role != VOXCL_LABELS)
        vx_node_output(node)->type = args->type;
    node->inputs[0].plain = s->axis == VOXCL_T;
    return VOXCL_OK;
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    const vx_projection *s = node->state;
    vx_region lines = vx_selection_region(node, input, output);
    lines.box.stop[s->axis] = s->length;
    return lines;
}

/* How much of a line one work-item takes. It depends on the whole image, and never on a tile, so
 * that a sum is the same in any box. */
static int64_t span_of(const vx_node *node, const vx_target *target)
{
    const vx_projection *s = node->state;
    if (target->cpu_shape || s->axis == VOXCL_T || !takes_parts(s->method))
        return s->length;
    const voxcl_info *output = node->images.items;
    const int64_t parts =
        vx_divide_up(GPU_TOTALS, vx_info_samples(output) / output->shape[VOXCL_T]);
    return vx_round_up(vx_divide_up(s->length, parts), SHORTEST_SPAN);
}

static voxcl_type total_type(const vx_node *node, const vx_target *target)
{
    const vx_projection_method how = ((const vx_projection *)node->state)->method;
    if (is_extreme(how) || how == VX_PROJECT_ARGMAX)
        return vx_value_type(vx_node_input(node, 0)->type);
    return target->has_double ? VOXCL_FLOAT64 : VOXCL_FLOAT32;
}

/* The totals of the parts of each line lie along z, which a spatial projection leaves free. */
static vx_box box_of_parts(const vx_node *node, const vx_target *target, vx_box box)
{
    box.stop[VOXCL_Z] =
        vx_divide_up(((const vx_projection *)node->state)->length, span_of(node, target));
    box.stop[VOXCL_T] = box.start[VOXCL_T] + 1;
    return box;
}

void vx_code_lines(vx_code *code, const vx_port *from, voxcl_type type, voxcl_axis axis,
                   int64_t length)
{
    vx_code_read(code, "src", from, type);
    vx_code_define_type(code, "T", type);
    vx_code_define(code, "AXIS", axis);
    vx_code_define(code, "CHANNELS", axis == VOXCL_X ? from->channels : 1);
    vx_code_scalar(code, "length", VOXCL_INT64, vx_int(length));
    vx_code_scalar(code, "frame_pitch", VOXCL_INT64, vx_int(from->array.layout.frame));
}

typedef struct pass {
    vx_port from, to;
    vx_box box;
    voxcl_axis axis;
    int64_t length, span, divisor;
} pass;

static voxcl_status launch(vx_job *job, const pass *p)
{
    static const char file[] = "ops/geometry/project.cl";
    const vx_projection_method how = ((const vx_projection *)job->node->state)->method;
    const voxcl_type type = total_type(job->node, job->target);
    const bool cpu = job->target->cpu_shape;
    /* Along x each work-item reads rows of its own, so a load should use a whole sector. */
    const int gpu_lanes = p->axis == VOXCL_X && voxcl_type_size(type) <= 4 ? 8 : 4;
    const bool one_lane = p->axis == VOXCL_X && !takes_parts(how);
    vx_code code = vx_job_code(job, one_lane ? 1 : cpu ? 16 : gpu_lanes);
    vx_code_lines(&code, &p->from, type, p->axis, p->length);
    vx_code_write(&code, "dst", &p->to, how == VX_PROJECT_ARGMAX ? index_type(p->length) : type);
    vx_code_define_type(&code, "RESULT", how == VX_PROJECT_ARGMAX ? index_type(p->length) : type);
    vx_code_define(&code, "METHOD", how == VX_PROJECT_MEAN ? VX_PROJECT_SUM : how);
    vx_code_define(&code, "RUN", cpu ? CPU_RUN : 1);
    vx_code_scalar(&code, "span", VOXCL_INT64, vx_int(p->span));
    vx_code_scalar(&code, "divisor", type, vx_int(p->divisor));

    vx_cover cover = vx_cover_of(&p->box, p->to.channels);
    cover.cost = p->span;
    if (!cpu)
        return vx_launch_vectors(job, &code, file, "project", cover);
    const int64_t across =
        vx_min(vx_divide_up(cover.stop[0] - cover.start[0], code.lanes), CPU_RUN);
    cover.block[VOXCL_X] = across * code.lanes;
    cover.block[VOXCL_Y] = CPU_RUN / across;
    cover.block[VOXCL_Z] = 1;
    return vx_launch_blocks(job, &code, file, "project", cover);
}

static voxcl_status run(vx_job *job)
{
    const vx_projection *s = job->node->state;
    if (s->method == VX_PROJECT_MEDIAN)
        return vx_project_median(job);
    const int64_t span = span_of(job->node, job->target);
    pass last = {vx_job_input(job, 0),
                 vx_job_output(job, 0),
                 job->box,
                 s->axis,
                 s->length,
                 span,
                 s->method == VX_PROJECT_MEAN ? s->length : 1};
    if (span < s->length) {
        pass first = last;
        first.box = box_of_parts(job->node, job->target, job->box);
        first.to =
            vx_job_image(job, total_type(job->node, job->target), last.to.channels, &first.box);
        first.divisor = 1;
        VX_TRY(launch(job, &first));
        last.from = first.to;
        last.axis = VOXCL_Z;
        last.length = last.span = first.box.stop[VOXCL_Z];
    }
    return launch(job, &last);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    if (((const vx_projection *)node->state)->method == VX_PROJECT_MEDIAN)
        return vx_project_median_scratch(node, target, output);
    const vx_box parts = box_of_parts(node, target, *output);
    if (parts.stop[VOXCL_Z] == 1)
        return 0;
    return vx_device_bytes(target, &parts, node->images.items->shape[VOXCL_C],
                           total_type(node, target));
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    const vx_projection_method how = args->method;
    const bool is_average = how == VX_PROJECT_MEAN || how == VX_PROJECT_MEDIAN;
    from->values = is_extreme(how) ? VX_SAME_VALUES : is_average ? VX_SAME_SCALE : VX_NEW_SCALE;
}

const vx_op vx_op_project = {
    .name = "project",
    .values = VX_SAME_VALUES,
    .family = "geometry",
    .summary = "Take the maximum, mean, median or another statistic along an axis",
    .details = "Drops the axis. The spatial axes that remain become x and y, and lie in the world "
               "where the first slice did. max and min keep the type, and argmax gives the index "
               "of the first maximum as uint32. The others give float32, or float64 from float64: "
               "mean and sum are accurate at any length, std has ddof 0, and the median of an even "
               "number is midway between two. A NaN spoils its own line, and is argmax's maximum.",
    .params = params,
    .kind = VX_STENCIL,
    .state_size = sizeof(vx_projection),
    .infer = infer,
    .region = region,
    .run = run,
    .scratch = scratch,
    .lineage = lineage,
};
