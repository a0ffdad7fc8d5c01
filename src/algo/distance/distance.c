/* distance.cl describes the method. Each axis is a node, so that a tile need span only that axis.
 */
#include "algo/distance/distance.h"

#include "algo/distance/metric.h"

static const char file[] = "algo/distance/distance.cl";

enum {
    STRIP = 16,         /* columns that share a flag */
    SEGMENT = 64,       /* a row's segments are multiples of this */
    MOST_SEGMENTS = 32, /* of a row, on a GPU */
    PROBE_GAP = 64,     /* along a line */
    COST = 256,         /* of a pass, for each voxel */
    CPU_BLOCK = 1 << 16,
    CPU_COLUMNS = 256,
    GPU_COLUMNS = 64,
    GPU_GROUPS_PER_UNIT = 16,
};

typedef struct pass {
    int axis, axes;
    bool outside;           /* it measures the background's distance from the foreground */
    bool by_label;          /* another label counts as background; the last input has the labels */
    voxcl_type real;        /* of the distances */
    uint64_t scale, weight; /* of the squares so far, and of this axis's */
    voxcl_type squares;
    double unit; /* 0 but in the last pass, which takes the root */
} pass;

static voxcl_status infer(vx_node *node, const void *args)
{
    const voxcl_info *input = vx_node_input(node, 0);
    (void)args;
    pass *p = node->state;
    const int axis = p->axis, axes = p->axes;
    vx_metric metric;
    VX_TRY(vx_require_one_channel(input));
    VX_TRY(vx_metric_of(input, axes, &metric));

    /* Each pass counts in the largest unit that it can, and so mostly in 32 bits. */
    const uint64_t factor = vx_metric_common_factor(&metric, axis + 1);
    uint64_t farthest = 0;
    for (int i = 0; i <= axis; i++)
        farthest += metric.weights[i] / factor * (uint64_t)(input->shape[i] * input->shape[i]);
    p->scale = vx_metric_common_factor(&metric, axis) / factor;
    p->weight = metric.weights[axis] / factor;
    p->squares = farthest < INT32_MAX ? VOXCL_UINT32 : VOXCL_UINT64;
    p->unit = axis + 1 == axes ? metric.unit : 0;
    vx_give_real(node);
    vx_node_output(node)->type = p->unit ? p->real : p->squares;
    return VOXCL_OK;
}

static int64_t line_length(const vx_node *node)
{
    return vx_node_input(node, 0)->shape[((const pass *)node->state)->axis];
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    (void)input;
    const pass *p = node->state;
    vx_region lines = {*output, VX_NEAREST};
    lines.box.start[p->axis] = 0;
    lines.box.stop[p->axis] = line_length(node);
    return lines;
}

static vx_code begin_code(vx_job *job, int lanes)
{
    const pass *p = job->node->state;
    const vx_port input = vx_job_input(job, 0), output = vx_job_output(job, 0);
    vx_code code = vx_job_code(job, lanes);
    vx_code_read(&code, "src", &input, vx_value_type(input.type));
    vx_code_write(&code, "dst", &output, output.type);
    vx_code_define_type(&code, "IN", input.type);
    vx_code_define_type(&code, "SQUARE", p->squares);
    vx_code_define(&code, "ROOT_BITS", p->unit ? 8 * (int64_t)voxcl_type_size(output.type) : 0);
    vx_code_define(&code, "EXACT_ROOT", job->target->cpu_shape && job->target->exact_division);
    vx_code_define(&code, "AXIS", p->axis);
    vx_code_define(&code, "BY_LABEL", p->by_label);
    if (job->node->input_count > 1) {
        const vx_port labels = vx_job_input(job, 1);
        vx_code_read(&code, "labels", &labels, vx_value_type(labels.type));
        vx_code_define_type(&code, "LABEL", labels.type);
    }
    vx_code_scalar(&code, "length", VOXCL_INT64, vx_int(line_length(job->node)));
    vx_code_reach(&code, 3 * line_length(job->node));
    if (p->unit)
        vx_code_scalar(&code, "unit", output.type, vx_double(p->unit));
    return code;
}

static voxcl_status along_rows(vx_job *job, const vx_box *box)
{
    const bool cpu = job->target->cpu_shape;
    const int64_t width = vx_box_size(box, VOXCL_X);
    const int64_t segment = vx_round_up(vx_divide_up(width, cpu ? 1 : MOST_SEGMENTS), SEGMENT);
    vx_cover cover = vx_cover_of(box, 1);
    cover.group = cpu ? 1 : job->target->group;
    vx_cover_rows(
        &cover,
        vx_max(cpu ? CPU_BLOCK : cover.group / vx_divide_up(width, segment) * width, width));
    vx_code code = begin_code(job, 16);
    vx_code_scalar(&code, "segment", VOXCL_INT64, vx_int(segment));
    vx_code_scalar(&code, "outside", VOXCL_INT32,
                   vx_int(((const pass *)job->node->state)->outside));
    return vx_launch_blocks(job, &code, file, "scan_rows", cover);
}

/* Blocks of whole lines, `columns` wide. */
static vx_cover cover_lines(const pass *p, const vx_box *box, int64_t columns)
{
    vx_cover cover = vx_cover_of(box, 1);
    cover.block[VOXCL_X] = columns;
    cover.block[VOXCL_Y] = cover.block[VOXCL_Z] = 1;
    cover.block[p->axis] = vx_box_size(box, p->axis);
    return cover;
}

/* Each line at work needs a stack, so few work-groups take many blocks each. */
static vx_cover cover_stacks(const pass *p, const vx_target *target, const vx_box *box)
{
    const int64_t group = target->cpu_shape ? 1 : vx_min(target->group, GPU_COLUMNS);
    vx_cover cover = cover_lines(p, box, target->cpu_shape ? STRIP : group);
    cover.group = group;
    cover.most_groups = target->compute_units * (target->cpu_shape ? 1 : GPU_GROUPS_PER_UNIT);
    return cover;
}

static int64_t stack_bytes(const vx_node *node, const vx_target *target, const vx_box *box)
{
    const pass *p = node->state;
    const vx_cover cover = cover_stacks(p, target, box);
    const int64_t parabola = 2 * (int64_t)voxcl_type_size(p->squares);
    return vx_cover_groups(&cover) * cover.block[VOXCL_X] * line_length(node) * parabola;
}

static int64_t flag_bytes(const pass *p, const vx_box *box)
{
    return vx_divide_up(vx_box_size(box, VOXCL_X), STRIP) *
           vx_box_size(box, p->axis == VOXCL_Y ? VOXCL_Z : VOXCL_Y);
}

/* On a CPU these kernels share one program. */
static vx_code begin_columns(vx_job *job, int gpu_lanes, voxcl_buffer *flags, voxcl_buffer *stacks)
{
    const pass *p = job->node->state;
    vx_code code = begin_code(job, job->target->cpu_shape ? STRIP : gpu_lanes);
    vx_code_define(&code, "STRIP", STRIP);
    vx_code_define(&code, "PROBE_GAP", PROBE_GAP);
    vx_code_define(&code, "SCALES", p->scale != 1);
    vx_code_scalar(&code, "scale", p->squares, vx_uint(p->scale));
    vx_code_scalar(&code, "weight", p->squares, vx_uint(p->weight));
    vx_code_buffer(&code, "unfinished", VOXCL_UINT8, flags, true);
    vx_code_buffer(&code, "stacks", p->squares, stacks, true);
    return code;
}

static voxcl_status along_columns(vx_job *job, const vx_box *box)
{
    const pass *p = job->node->state;
    voxcl_buffer *flags = vx_job_zeros(job, flag_bytes(p, box));
    voxcl_buffer *stacks = vx_job_buffer(job, stack_bytes(job->node, job->target, box));

    vx_code code = begin_columns(job, 4, flags, stacks);
    vx_cover probes = vx_cover_of(box, 1);
    probes.stop[p->axis] =
        probes.start[p->axis] + vx_divide_up(vx_box_size(box, p->axis), PROBE_GAP);
    VX_TRY(vx_launch_vectors(job, &code, file, "probe", probes));
    code = begin_columns(job, 4, flags, stacks);
    VX_TRY((job->target->cpu_shape ? vx_launch_blocks : vx_launch_vectors)(
        job, &code, file, "search_near", cover_lines(p, box, CPU_COLUMNS)));
    code = begin_columns(job, 1, flags, stacks);
    return vx_launch_blocks(job, &code, file, "envelope", cover_stacks(p, job->target, box));
}

static voxcl_status run_piece(void *context, const vx_box *piece)
{
    vx_job *job = context;
    const pass *p = job->node->state;
    const size_t mark = vx_job_mark(job);
    VX_TRY((p->axis == VOXCL_X ? along_rows : along_columns)(job, piece));
    vx_job_release(job, mark);
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const pass *p = job->node->state;
    vx_split split = {job->box, (voxcl_axis)p->axis, .cost = COST};
    split.box.stop[VOXCL_T] = split.box.start[VOXCL_T] + 1;
    return vx_job_split(job, &split, run_piece, job);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    const pass *p = node->state;
    return p->axis == VOXCL_X ? 0 : flag_bytes(p, output) + stack_bytes(node, target, output);
}

static void explain(const vx_node *node, vx_text *text)
{
    vx_text_printf(text, "along %c", VX_AXIS_LETTERS[((const pass *)node->state)->axis]);
}

static const vx_op pass_op = {
    .name = "distance",
    .kind = VX_STENCIL,
    .state_size = sizeof(pass),
    .infer = infer,
    .region = region,
    .run = run,
    .scratch = scratch,
    .explain = explain,
};

vx_result *vx_distance_of(vx_builder *b, vx_result *input, int axes, bool outside)
{
    pass p = {.axes = axes,
              .outside = outside,
              .by_label = input->info.role == VOXCL_LABELS && !outside,
              .real = vx_real_type(input->info.type)};
    vx_result *result = input;
    for (; p.axis < axes; p.axis++)
        result = p.by_label && p.axis > VOXCL_X ? vx_step(b, &pass_op, &p, result, input)
                                                : vx_step(b, &pass_op, &p, result);
    return result;
}
