/* Vectors and work-groups lie along x, so a narrow image would leave most of them idle. It is
 * transposed for the operation, and the result transposed back. The image's shape alone decides, so
 * every device and every tiling rounds alike. */
#include <string.h>

#include "algo/common/op.h"

enum {
    NARROW = 32,        /* voxels along x; from here on, two more passes cost more than they save */
    LEAST_HEIGHT = 128, /* for the transposed image to be wide enough */
};

#define SWAP(type, a, b)                                                                           \
    do {                                                                                           \
        const type first = (a);                                                                    \
        (a) = (b);                                                                                 \
        (b) = first;                                                                               \
    } while (0)

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    voxcl_info *output = vx_node_output(node);
    SWAP(int64_t, output->shape[VOXCL_X], output->shape[VOXCL_Y]);
    SWAP(double, output->spacing[VOXCL_X], output->spacing[VOXCL_Y]);
    for (double *row = output->direction; row < output->direction + 9; row += 3)
        SWAP(double, row[VOXCL_X], row[VOXCL_Y]);
    return VOXCL_OK;
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    (void)node, (void)input;
    vx_region transposed = {.box = *output};
    SWAP(int64_t, transposed.box.start[VOXCL_X], transposed.box.start[VOXCL_Y]);
    SWAP(int64_t, transposed.box.stop[VOXCL_X], transposed.box.stop[VOXCL_Y]);
    return transposed;
}

static voxcl_status run(vx_job *job)
{
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    const voxcl_type type = vx_value_type(from.type);
    const int64_t *shape = vx_node_input(job->node, 0)->shape;
    int lanes = from.channels > 1 ? 1 : voxcl_type_size(type) < 4 ? 8 : 4;
    while (lanes > 1 && lanes > vx_min(shape[VOXCL_X], shape[VOXCL_Y]))
        lanes /= 2;
    vx_code code = vx_job_code(job, lanes);
    vx_code_read(&code, "src", &from, type);
    vx_code_write(&code, "dst", &to, type);
    vx_code_define_type(&code, "T", type);
    vx_code_scalar(&code, "top", VOXCL_INT64, vx_int(job->box.start[VOXCL_Y]));
    vx_code_scalar(&code, "bottom", VOXCL_INT64, vx_int(job->box.stop[VOXCL_Y]));
    const bool by_squares =
        from.channels == 1 && (job->target->cpu_shape || shape[VOXCL_X] < NARROW);
    const int rows = by_squares ? lanes : 1;
    vx_code_define(&code, "BY_ROWS", !by_squares);
    vx_code_define(&code, "CHANNELS", from.channels);
    code.traffic *= rows;

    vx_cover cover = vx_cover_of(&job->box, from.channels);
    cover.start[VOXCL_Y] /= rows;
    cover.stop[VOXCL_Y] = vx_divide_up(cover.stop[VOXCL_Y], rows);
    cover.cost = rows;
    return vx_launch_vectors(job, &code, "algo/common/transpose.cl", "transpose", cover);
}

static const vx_op transpose_op = {
    .name = "transpose",
    .kind = VX_STENCIL,
    .many_frames = true,
    .infer = infer,
    .region = region,
    .run = run,
};

vx_result *vx_transpose(vx_builder *builder, vx_result *image)
{
    return vx_step(builder, &transpose_op, NULL, image);
}

static void transpose_argument(vx_arg *arg, const vx_param *param)
{
    if (param->kind == VOXCL_PARAM_LENGTHS || param->kind == VOXCL_PARAM_INTEGERS) {
        SWAP(double, arg->per_axis.value[VOXCL_X], arg->per_axis.value[VOXCL_Y]);
        SWAP(bool, arg->per_axis.given[VOXCL_X], arg->per_axis.given[VOXCL_Y]);
    } else if (param->kind == VOXCL_PARAM_MATRIX) {
        arg->transposed = true;
    } else if (strcmp(param->name, "axis") == 0 && arg->number.i != VOXCL_Z) {
        arg->number.i = VOXCL_X + VOXCL_Y - arg->number.i;
    }
}

static vx_result *apply_transposed(const vx_op *op, vx_result *input, vx_args args)
{
    for (size_t i = 0; i < vx_op_own_params(op); i++)
        transpose_argument(&args.at[i], &op->params[i]);
    void *parsed = vx_args_parse(&args);
    if (!parsed)
        return NULL;
    vx_builder b = {0};
    vx_result *filtered = vx_builder_keep(&b, vx_apply(op, vx_transpose(&b, input), parsed));
    free(parsed);
    return vx_builder_finish(&b, vx_transpose(&b, filtered));
}

vx_result *vx_apply_widest(const vx_op *op, vx_result *input, const void *args)
{
    const int64_t *shape = input->info.shape;
    if (shape[VOXCL_X] >= NARROW || shape[VOXCL_Y] < LEAST_HEIGHT || shape[VOXCL_C] > 1)
        return vx_apply(op, input, args);
    vx_result *result = apply_transposed(op, input, *(const vx_args *)args);
    /* A refusal should name the caller's own axes. */
    return result || vx_failed() != VOXCL_ERROR_ARGUMENT ? result : vx_apply(op, input, args);
}
