/* hessian and structure_tensor: the parts of a symmetric matrix, and then its eigenvalues. */
#include "algo/common/real.h"

enum {
    MOST_PARTS = 6,
};

typedef struct arguments {
    vx_args base;
    vx_per_axis sigma;
    vx_edge edge;
    bool slices;
    vx_per_axis window; /* of the structure tensor */
} arguments;

#define SHARED_PARAMS                                                                              \
    {VX_PARAM(arguments, sigma, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS / 4.0,        \
     .help = "The standard deviation of the Gaussian whose derivatives are taken. 0 "              \
             "gives central differences."},                                                        \
        VX_BORDER_PARAM(arguments), VX_FILL_PARAM(arguments), VX_SLICES_PARAM(arguments)

static const vx_param hessian_params[] = {SHARED_PARAMS, {0}};

static const vx_param tensor_params[] = {
    SHARED_PARAMS,
    {VX_PARAM(arguments, window, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS / 4.0,
     .help = "The standard deviation of the Gaussian that averages their products."},
    {0},
};

/* A matrix of D axes is the first D (D + 1) / 2 of these. */
static const struct part {
    const char *name;
    int row, column;
} parts[MOST_PARTS] = {{"xx", 0, 0}, {"xy", 0, 1}, {"yy", 1, 1},
                       {"xz", 0, 2}, {"yz", 1, 2}, {"zz", 2, 2}};

static int part_count(int axes)
{
    return axes * (axes + 1) / 2;
}

/* The state is the number of axes. */
static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    vx_node_output(node)->role = VOXCL_INTENSITY;
    vx_info_add_axis(vx_node_output(node), VOXCL_C, *(const int *)node->state);
    return vx_info_settle(vx_node_output(node));
}

static voxcl_status run(vx_job *job)
{
    const vx_port to = vx_job_output(job, 0);
    vx_code code = vx_real_code(job);
    for (int i = 0; i < job->node->input_count; i++) {
        const vx_port part = vx_job_input(job, i);
        vx_code_read(&code, parts[i].name, &part, to.type);
    }
    vx_code_write(&code, "dst", &to, to.type);
    vx_code_define(&code, "AXES", to.channels);
    return vx_launch_vectors(job, &code, "ops/nonlinear/eigenvalues.cl", "sorted_eigenvalues",
                             vx_cover_of(&job->box, 1));
}

static const vx_op eigenvalues_op = {
    .name = "eigenvalues",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(int),
    .infer = infer,
    .region = vx_same_box,
    .run = run,
};

/* How many axes the matrix has; 0 on failure. */
static int count_axes(const voxcl_info *image, const arguments *args, const char *what)
{
    const bool slices = args->slices;
    if (vx_require_one_channel(image) != VOXCL_OK ||
        vx_require_perpendicular(image, slices ? VX_XY : VX_XYZ, what) != VOXCL_OK)
        return 0;
    return vx_filtered_axes(image, slices);
}

static vx_result *derive(vx_builder *b, vx_result *input, const arguments *args,
                         const vx_per_axis *orders)
{
    return vx_call(b, "gaussian", input, {"sigma", .arg = VX_ARG(args, sigma)},
                   {"order", .per_axis = orders}, {"border", .arg = VX_ARG(args, edge.border)},
                   {"fill", .arg = VX_ARG(args, edge.fill)},
                   {"slices", .arg = VX_ARG(args, slices)});
}

static vx_result *hessian(vx_builder *b, vx_result *input, const void *args)
{
    const int axes = count_axes(&input->info, args, "a curvature");
    vx_result *matrix[MOST_PARTS];
    for (int i = 0; i < part_count(axes); i++) {
        vx_per_axis orders = {.named = true};
        orders.value[parts[i].row]++;
        orders.value[parts[i].column]++;
        matrix[i] = derive(b, input, args, &orders);
    }
    return axes ? vx_add_step(b, &eigenvalues_op, &axes, matrix, part_count(axes)) : NULL;
}

static vx_result *structure_tensor(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    double voxels[3]; /* so that a bad window is reported under its own name */
    const int axes = count_axes(&input->info, args, "a slope");
    if (!axes || vx_args_reach(args, &args->window, &input->info, args->slices, voxels) != VOXCL_OK)
        return NULL;
    vx_result *slopes[3], *matrix[MOST_PARTS];
    for (int axis = 0; axis < axes; axis++) {
        vx_per_axis orders = {.named = true};
        orders.value[axis] = 1;
        slopes[axis] = derive(b, input, args, &orders);
    }
    /* Outside a constant border there is no slope, so this blur's fill is 0. */
    for (int i = 0; i < part_count(axes); i++) {
        vx_result *product = vx_call(b, "calc", slopes[parts[i].row], {"expr", .text = "a * b"},
                                     {"b", .result = slopes[parts[i].column]});
        matrix[i] = vx_call(b, "gaussian", product, {"sigma", .arg = VX_ARG(args, window)},
                            {"border", .arg = VX_ARG(args, edge.border)},
                            {"slices", .arg = VX_ARG(args, slices)});
    }
    return vx_add_step(b, &eigenvalues_op, &axes, matrix, part_count(axes));
}

const vx_op vx_op_hessian = {
    .name = "hessian",
    .family = "nonlinear",
    .summary = "Tell blobs, tubes and sheets apart: the eigenvalues of the Hessian",
    .details = "A channel for each axis, the largest value first, by sign and not by size. The "
               "derivatives are gaussian's, per unit length squared, and are not scaled by sigma. "
               "A bright blob has all of them negative, a tube all but the first, and a sheet "
               "only the last. Gives float32, or float64 from float64.",
    .params = hessian_params,
    .kind = VX_COMPOSITE,
    .compose = hessian,
};

const vx_op vx_op_structure_tensor = {
    .name = "structure_tensor",
    .family = "nonlinear",
    .summary = "Tell edges, fibres and corners apart: the eigenvalues of the structure tensor",
    .details = "A channel for each axis, the largest value first. The tensor is the products of "
               "gaussian's first derivatives, per unit length, each blurred over the window. An "
               "edge has one large value, and a corner has all of them large. Gives float32, or "
               "float64 from float64.",
    .params = tensor_params,
    .kind = VX_COMPOSITE,
    .compose = structure_tensor,
};
