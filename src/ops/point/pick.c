/* channel and frame. */
#include <inttypes.h>

#include "algo/common/op.h"

enum {
    MOST_IN_REGISTERS = 4, /* channels */
};

typedef struct arguments {
    vx_args base;
    int64_t index;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, index, INTEGER), .required = true, .help = "Which one, from 0."},
    {0},
};

typedef struct state {
    voxcl_axis axis;
    int64_t index;
} state;

extern const vx_op vx_op_channel;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    *s = (state){node->op == &vx_op_channel ? VOXCL_C : VOXCL_T, args->index};
    const int64_t count = vx_node_input(node, 0)->shape[s->axis];
    if (s->index < 0 || s->index >= count)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "index: %" PRId64 " is outside the range 0 to %" PRId64, s->index,
                       count - 1);
    vx_info_drop_axis(vx_node_output(node), s->axis);
    return VOXCL_OK;
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    (void)input;
    const state *s = node->state;
    vx_region needed = {.box = *output};
    if (s->axis == VOXCL_T) {
        needed.box.start[VOXCL_T] = s->index;
        needed.box.stop[VOXCL_T] = s->index + 1;
    }
    return needed;
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    if (s->axis == VOXCL_T)
        job->frame = s->index;
    vx_port from = vx_job_input(job, 0);
    const bool in_registers = s->axis == VOXCL_C && from.channels <= MOST_IN_REGISTERS;
    if (s->axis == VOXCL_C && !in_registers)
        from.channel = s->index;

    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "src", &from, vx_value_type(from.type));
    vx_code_write(&code, "dst", &to, vx_value_type(from.type));
    vx_code_define_type(&code, "T", from.type);
    vx_code_define(&code, "CHANNELS", in_registers ? from.channels : 1);
    vx_code_scalar(&code, "index", VOXCL_INT32, vx_int(s->index));
    return vx_launch_vectors(job, &code, "ops/point/pick.cl", "pick",
                             vx_cover_of(&job->box, to.channels));
}

static void channel_lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    from->channels[0] = (vx_channel_run){from->values_of, args->index, .step = 1, .count = 1};
}

#define SHARED                                                                                     \
    .family = "point", .params = params, .kind = VX_STENCIL, .state_size = sizeof(state),          \
    .infer = infer, .region = region, .run = run

const vx_op vx_op_channel = {
    .name = "channel",
    .values = VX_SAME_VALUES,
    .summary = "Pick one channel",
    .details = "Drops the c axis, and keeps the type.",
    SHARED,
    .lineage = channel_lineage,
};

const vx_op vx_op_frame = {
    .name = "frame",
    .values = VX_SAME_VALUES,
    .summary = "Pick one time point",
    .details = "Drops the t axis, and keeps the type. The other time points are not computed.",
    SHARED,
};
