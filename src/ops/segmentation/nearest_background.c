/* nearest_background.cl describes the method. */
#include "algo/common/op.h"
#include "algo/distance/metric.h"
#include "algo/sampler/matrix.h"

/* As in nearest_background.cl. */
enum {
    EUCLIDEAN,
    TAXICAB,
    CHESSBOARD,
};

enum {
    CPU_LINES = 16,
    GPU_LINES = 64,
    GPU_GROUPS_PER_UNIT = 8,
    PARABOLA_BYTES = 16, /* on a line's stack: a cost, a voxel and a start */
};

static const char file[] = "ops/segmentation/nearest_background.cl";
static const char *const metrics[] = {"euclidean", "taxicab", "chessboard", NULL};
static const char *const ties[] = {"first", "last", NULL};

typedef struct arguments {
    vx_args base;
    int metric, ties;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, metric, CHOICE), .choices = metrics, .fallback = "euclidean",
     .help = "euclidean follows the spacing. The others count steps: through faces, or "
             "through corners too."},
    {VX_PARAM(arguments, ties, CHOICE), .choices = ties, .fallback = "first",
     .help = "Which of several equally near voxels: that with the least x, then y, then z; "
             "or that with the greatest z, then y, then x. For chessboard only the first "
             "of these axes decides so."},
    {0},
};

typedef struct search {
    int metric, axes;
    bool prefers_last;
    vx_metric spacing;
} search;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    search *s = node->state;
    voxcl_info *output = vx_node_output(node);
    *s = (search){args->metric, vx_dimensions(output), args->ties, .spacing.weights = {1, 1, 1}};
    VX_TRY(vx_require_one_channel(output));
    for (int axis = 0; axis < 3; axis++)
        if (output->shape[axis] > INT32_MAX / 2)
            return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                           "it takes fewer than 2^30 voxels along an axis");
    if (s->metric == EUCLIDEAN) {
        VX_TRY(vx_require_perpendicular(output, s->axes == 3 ? VX_XYZ : VX_XY, "a distance"));
        VX_TRY(vx_metric_of(output, s->axes, &s->spacing));
    }
    output->type = VOXCL_INT32;
    output->role = VOXCL_INTENSITY;
    vx_info_add_axis(output, VOXCL_C, s->axes);
    return vx_info_settle(output);
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args, (void)result;
    from->values_of = from->channels[0].of = NULL;
    from->values = VX_MAPPED;
}

static int64_t voxels_of(const voxcl_info *image)
{
    return image->shape[VOXCL_X] * image->shape[VOXCL_Y] * image->shape[VOXCL_Z];
}

/* Blocks of lines along `axis`. Each line at work needs a stack, so few work-groups take many. */
static vx_cover cover_lines(const voxcl_info *image, const vx_target *target, int axis)
{
    const int64_t group = target->cpu_shape ? 1 : vx_min(target->group, GPU_LINES);
    return (vx_cover){
        .stop = {voxels_of(image) / image->shape[axis], 1, 1},
        .block = {target->cpu_shape ? CPU_LINES : group, 1, 1},
        .group = group,
        .most_groups = target->compute_units * (target->cpu_shape ? 1 : GPU_GROUPS_PER_UNIT),
    };
}

/* The entries of all the stacks of a pass. */
static int64_t stack_entries(const voxcl_info *image, const vx_target *target, int axis)
{
    const vx_cover cover = cover_lines(image, target, axis);
    return vx_cover_groups(&cover) * vx_min(cover.block[0], cover.stop[0]) * image->shape[axis];
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)output;
    const search *s = node->state;
    const voxcl_info *image = vx_node_input(node, 0);
    int64_t entries = 0;
    for (int axis = 0; axis < s->axes; axis++)
        entries = vx_max(entries, stack_entries(image, target, axis));
    return voxels_of(image) * (int64_t)(sizeof(uint64_t) + (size_t)s->axes * sizeof(int32_t)) +
           entries * PARABOLA_BYTES;
}

typedef struct buffers {
    voxcl_buffer *costs, *choices;
} buffers;

static vx_code begin_code(vx_job *job, const buffers *b)
{
    const search *s = job->node->state;
    const voxcl_info *image = vx_node_input(job->node, 0);
    vx_code code = vx_job_code(job, 1);
    vx_code_buffer(&code, "costs", VOXCL_UINT64, b->costs, true);
    vx_code_buffer(&code, "choices", VOXCL_INT32, b->choices, true);
    vx_code_triple(&code, "image", "size", image->shape);
    vx_code_scalar(&code, "prefers_last", VOXCL_INT32, vx_int(s->prefers_last));
    vx_code_reach(&code, 3 * voxels_of(image));
    return code;
}

static voxcl_status search_along(vx_job *job, const buffers *b, int axis)
{
    const search *s = job->node->state;
    const voxcl_info *image = vx_node_input(job->node, 0);
    const vx_cover cover = cover_lines(image, job->target, axis);
    const size_t mark = vx_job_mark(job);
    vx_code code = begin_code(job, b);
    vx_code_define(&code, "METRIC", s->metric);
    vx_code_define(&code, "LINES", job->target->cpu_shape ? CPU_LINES : 1);
    vx_job_bind_scratch(job, &code, "stacks", VOXCL_UINT64,
                        2 * stack_entries(image, job->target, axis));
    vx_code_scalar(&code, "axis", VOXCL_INT32, vx_int(axis));
    vx_code_scalar(&code, "weight", VOXCL_UINT64, vx_uint(s->spacing.weights[axis]));
    VX_TRY(vx_launch_blocks(job, &code, file, "search_lines", cover));
    vx_job_release(job, mark);
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const search *s = job->node->state;
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    const int64_t voxels = voxels_of(vx_node_input(job->node, 0));
    const buffers b = {vx_job_buffer(job, voxels * (int64_t)sizeof(uint64_t)),
                       vx_job_buffer(job, voxels * s->axes * (int64_t)sizeof(int32_t))};
    vx_code code = begin_code(job, &b);
    vx_code_read(&code, "src", &from, vx_value_type(from.type));
    VX_TRY(vx_launch_vectors(job, &code, file, "start_costs", vx_cover_of(&job->box, 1)));
    for (int pass = 0; pass < s->axes; pass++) {
        VX_TRY(vx_job_progress(job, (double)pass / s->axes));
        VX_TRY(search_along(job, &b, s->prefers_last ? pass : s->axes - 1 - pass));
    }
    code = begin_code(job, &b);
    vx_code_write(&code, "dst", &to, VOXCL_INT32);
    vx_code_define(&code, "AXES", s->axes);
    return vx_launch_vectors(job, &code, file, "follow_choices", vx_cover_of(&job->box, s->axes));
}

const vx_op vx_op_nearest_background = {
    .name = "nearest_background",
    .family = "segmentation",
    .summary = "The index of the background voxel that is nearest to each voxel",
    .details =
        "The indices of SciPy's distance transforms, as int32 channels for x, y and z, which "
        "remap takes. Any value but 0 is foreground, and an image with no background gives "
        "-1. The time grows only with the number of voxels. It needs each time point whole "
        "on the device.",
    .params = params,
    .kind = VX_GLOBAL,
    .state_size = sizeof(search),
    .infer = infer,
    .lineage = lineage,
    .run = run,
    .scratch = scratch,
};
