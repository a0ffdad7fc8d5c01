#include "algo/common/op.h"

/* In the order of bin.cl. */
typedef enum method {
    MEAN,
    SUM,
    MAX,
    MIN,
    MODE,
} method;

enum {
    MOST_IN_REGISTERS = 8,    /* the factor along x, for a kernel that is compiled for it */
    MOST_IN_FLOAT32 = 1 << 8, /* voxels in a block; so many of 16 bits have an exact sum */
};

static const char *const method_names[] = {"mean", "sum", "max", "min", "mode", NULL};

typedef struct arguments {
    vx_args base;
    vx_per_axis factor;
    method method;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, factor, INTEGERS), .required = true, .maximum = VX_MAX_RADIUS,
     .help = "How many voxels become one. 0 or 1 leaves an axis alone."},
    {VX_PARAM(arguments, method, CHOICE), .choices = method_names, .fallback = "mean",
     .help = "What to take of each block. For labels and masks the default is mode."},
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct state {
    int64_t factor[3];
    method method;
} state;

static voxcl_status choose_method(const voxcl_info *input, const arguments *args, method *chosen)
{
    *chosen = !VX_GIVEN(args, method) && vx_is_segmentation(input) ? MODE : args->method;
    if (input->role == VOXCL_LABELS && *chosen <= SUM)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "method: labels name objects, and have no %s; use method=mode",
                       method_names[*chosen]);
    if (*chosen == MODE && vx_is_float(input->type) && !vx_is_segmentation(input))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "method: mode is for labels and integers; read labels with --role labels");
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    const voxcl_info *input = vx_node_input(node, 0);
    voxcl_info *output = vx_node_output(node);
    double factor[3], centre[3];
    VX_TRY(vx_args_per_axis(args, &args->factor, input, factor));
    VX_TRY(choose_method(input, args, &s->method));
    if (args->slices)
        factor[VOXCL_Z] = 1;
    for (int axis = 0; axis < 3; axis++) {
        s->factor[axis] = vx_clamp((int64_t)factor[axis], 1, input->shape[axis]);
        output->shape[axis] = vx_divide_up(input->shape[axis], s->factor[axis]);
        output->spacing[axis] *= (double)s->factor[axis];
        centre[axis] = (double)(s->factor[axis] - 1) / 2;
    }
    /* An image with no geometry has no place to keep, as in slice. */
    output->has_spacing = output->has_origin = vx_has_geometry(input);
    vx_index_to_world(input, centre, output->origin);
    if (s->method <= SUM)
        vx_give_real(node);
    return vx_info_settle(output);
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    const state *s = node->state;
    vx_region blocks = vx_same_box(node, input, output);
    for (int axis = 0; axis < 3; axis++) {
        blocks.box.start[axis] *= s->factor[axis];
        blocks.box.stop[axis] *= s->factor[axis];
    }
    return blocks;
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    const int64_t cells = s->factor[0] * s->factor[1] * s->factor[2];
    const bool long_sum = s->method <= SUM && cells > MOST_IN_FLOAT32 && job->target->has_double;
    const voxcl_type type = long_sum ? VOXCL_FLOAT64 : vx_value_type(to.type);
    const bool in_registers = from.channels == 1 && s->factor[VOXCL_X] <= MOST_IN_REGISTERS;

    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : in_registers ? 4 : 1);
    vx_code_read(&code, "src", &from, type);
    vx_code_write(&code, "dst", &to, type);
    vx_code_define_type(&code, "T", type);
    vx_code_define(&code, "METHOD", s->method);
    vx_code_define(&code, "CHANNELS", from.channels);
    vx_code_define(&code, "FACTOR_X", in_registers ? s->factor[VOXCL_X] : 0);
    vx_code_triple(&code, "factor", "along", s->factor);
    vx_code_triple(&code, "length", "along", vx_node_input(job->node, 0)->shape);
    vx_cover cover = vx_cover_of(&job->box, to.channels);
    cover.cost = cells;
    return vx_launch_vectors(job, &code, "ops/geometry/bin.cl", "bin", cover);
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args;
    const method how = ((const state *)result->node->state)->method;
    from->values = how == MEAN ? VX_SAME_SCALE : how == SUM ? VX_NEW_SCALE : VX_SAME_VALUES;
}

const vx_op vx_op_bin = {
    .name = "bin",
    .values = VX_SAME_SCALE,
    .family = "geometry",
    .summary = "Shrink by a whole factor, making one voxel of each block",
    .details = "scikit-image's block_reduce, but a block that the image's end cuts short takes "
               "only the voxels that it has. Each voxel lies in the world at the centre of its "
               "block. mode is the commonest value, and the lowest of several. mean and sum give "
               "float32, or float64 from float64; the others keep the type. A NaN spoils its own "
               "block.",
    .params = params,
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer,
    .region = region,
    .run = run,
    .lineage = lineage,
};
