/* Canny (1986): a stencil finds the ridges of the gradient, and the strong ones seed the rest. */
#include <math.h>

#include "ops/segmentation/hysteresis.h"

typedef struct arguments {
    vx_args base;
    vx_number lower, upper;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, lower, NUMBER), .required = true,
     .help = "The gradient is above this all along an edge."},
    {VX_PARAM(arguments, upper, NUMBER), .required = true,
     .help = "The gradient is above this somewhere on an edge."},
    {0},
};

enum {
    REACH = 2, /* a neighbour's gradient */
};

/* The kernel compares squared gradients with these, which are values of its own type. */
typedef struct state {
    vx_number lower, upper;
} state;

static vx_number squared(vx_number level, voxcl_type type)
{
    const double value = vx_number_to_double(level);
    vx_number bound;
    vx_number_bound(vx_double(value * value), type, -1, false, &bound);
    return bound;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    const voxcl_info *input = vx_node_input(node, 0);
    const vx_number lower = args->lower, upper = args->upper;
    VX_TRY(vx_check_levels(lower, upper));
    if (vx_number_to_double(lower) < 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "lower: a gradient's size is 0 or more, not %g",
                       vx_number_to_double(lower));
    const voxcl_type real = vx_real_type(input->type);
    *(state *)node->state = (state){squared(lower, real), squared(upper, real)};
    vx_node_output(node)->type = VOXCL_UINT8;
    return VOXCL_OK;
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    (void)node, (void)input;
    vx_region needed = {*output, VX_NEAREST};
    for (int axis = VOXCL_X; axis <= VOXCL_Y; axis++) {
        needed.box.start[axis] -= REACH;
        needed.box.stop[axis] += REACH;
    }
    return needed;
}

/* In float64, a GPU's block fits 32 KiB of local memory, or else 16, and a CPU's its second cache.
 */
static voxcl_status find_ridges(vx_job *job, const vx_port *input)
{
    const state *s = job->node->state;
    const bool cpu = job->target->cpu_shape;
    const voxcl_type real = vx_real_type(input->type);
    const int64_t width = cpu ? 512 : 64;
    const int64_t height = cpu ? 32 : job->target->local_memory >= 32 << 10 ? 16 : 8;
    const int64_t *shape = vx_node_input(job->node, 0)->shape;
    const vx_port output = vx_job_output(job, 0);

    vx_code code = vx_job_code(job, cpu && input->channels == 1 ? 16 : 1);
    vx_code_read(&code, "src", input, real);
    vx_code_write(&code, "dst", &output, VOXCL_UINT8);
    vx_code_define_type(&code, "T", real);
    vx_code_define(&code, "CHANNELS", input->channels);
    vx_code_define(&code, "WIDTH", width);
    vx_code_define(&code, "HEIGHT", height);
    vx_code_scalar(&code, "channel", VOXCL_INT32, vx_int(input->channel));
    vx_code_scalar(&code, "image_width", VOXCL_INT64, vx_int(shape[VOXCL_X]));
    vx_code_scalar(&code, "image_height", VOXCL_INT64, vx_int(shape[VOXCL_Y]));
    vx_code_scalar(&code, "lower", real, s->lower);
    vx_code_scalar(&code, "upper", real, s->upper);

    vx_cover cover = vx_cover_of(&job->box, input->channels);
    cover.block[VOXCL_X] = width * input->channels;
    cover.block[VOXCL_Y] = height;
    cover.block[VOXCL_Z] = 1;
    cover.group = job->target->group;
    cover.cost = 64;
    return vx_launch_blocks(job, &code, "ops/nonlinear/canny.cl", "find_ridges", cover);
}

static voxcl_status run(vx_job *job)
{
    vx_port input = vx_job_input(job, 0);
    for (input.channel = 0; input.channel < input.channels; input.channel++)
        VX_TRY(find_ridges(job, &input));
    return VOXCL_OK;
}

static const vx_op ridges_op = {
    .name = "canny ridges",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer,
    .region = region,
    .run = run,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *args)
{
    (void)args;
    return vx_components_of(b, vx_step(b, &ridges_op, NULL, input),
                            (vx_components){VX_FULL, .slices = true, .painting = VX_SEEDED});
}

const vx_op vx_op_canny = {
    .name = "canny",
    .family = "nonlinear",
    .summary = "Mark thin, connected edges",
    .details = "OpenCV's Canny with L2gradient, as a mask, on each slice and each channel alone. "
               "It does not blur, so put gaussian first. The levels are in the units of the plain "
               "3x3 Sobel filter, where a step of 1 gives 4; spacing plays no part.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
