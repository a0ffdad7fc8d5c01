#include "algo/common/exact.h"

typedef struct state {
    voxcl_type type;
    vx_exactness exactness;
} state;

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    vx_node_output(node)->type = *(const voxcl_type *)node->state;
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    return vx_cast_formula(vx_node_input(node, 0)->type, node->images.items->type);
}

static const vx_op cast_op = {
    .name = "cast",
    .kind = VX_POINT,
    .narrows = true,
    .state_size = sizeof(voxcl_type),
    .infer = infer,
    .formula = formula,
};

static voxcl_status refuse(const state *s)
{
    const char *type = voxcl_type_name(s->type);
    if (s->exactness == VX_WHOLE_NUMBERS)
        return vx_fail(
            VOXCL_ERROR_ARGUMENT,
            "labels are needed, and some values are not whole numbers; " VX_CURE_FOR_FRACTIONS);
    if (s->exactness == VX_BELOW_2_53)
        return vx_fail(
            VOXCL_ERROR_ARGUMENT,
            "calc: arithmetic would round integers of 2^53 or more. Comparisons, choices and bit "
            "operators keep them exact; to allow rounding, work in float64 from start to end");
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "%s cannot hold all these labels, so some would merge; give a wider type=, or "
                   "first number them from 1 with keep_labels renumber=true",
                   type);
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    voxcl_buffer *flag = vx_job_zeros(job, sizeof(uint32_t));
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "src", &from, vx_value_type(from.type));
    vx_code_read(&code, "converted", &from, vx_value_type(to.type));
    vx_code_write(&code, "dst", &to, vx_value_type(to.type));
    vx_code_define_type(&code, "FROM", from.type);
    vx_code_define_type(&code, "TO", to.type);
    vx_code_define(&code, "FROM_FLOAT", vx_is_float(from.type));
    vx_code_define(&code, "TO_HALF", to.type == VOXCL_FLOAT16);
    vx_code_define(&code, "ROUNDS",
                   vx_is_float(from.type) && !vx_is_float(to.type) &&
                       s->exactness == VX_DISTINCT_LABELS);
    vx_code_define(&code, "EXACTNESS", s->exactness);
    vx_code_buffer(&code, "inexact", VOXCL_UINT32, flag, true);
    VX_TRY(vx_launch_vectors(job, &code, "algo/common/exact.cl", "cast_exactly",
                             vx_cover_of(&job->box, to.channels)));
    const uint32_t *inexact = vx_job_download(job, flag, 0, sizeof *inexact);
    return !inexact ? vx_failed() : *inexact ? refuse(s) : VOXCL_OK;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)node, (void)target, (void)output;
    return sizeof(uint32_t);
}

static const vx_op exact_op = {
    .name = "exact cast",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = infer,
    .region = vx_same_box,
    .run = run,
    .scratch = scratch,
};

vx_result *vx_cast(vx_builder *builder, vx_result *image, voxcl_type type)
{
    return vx_step(builder, &cast_op, &type, image);
}

vx_result *vx_cast_exactly(vx_builder *builder, vx_result *image, voxcl_type type,
                           vx_exactness exactness)
{
    if (image && exactness != VX_BELOW_2_53 && vx_type_holds(type, image->info.type))
        return vx_cast(builder, image, type);
    return vx_step(builder, &exact_op, (&(state){type, exactness}), image);
}
