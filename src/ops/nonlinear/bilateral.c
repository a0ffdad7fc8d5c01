/* Tomasi and Manduchi (1998), with the window and the cut-off of ITK's BilateralImageFilter. */
#include <float.h>
#include <math.h>

#include "algo/common/real.h"
#include "algo/stencil/stencil.h"

/* In standard deviations. */
#define REACH 2.5
#define RANGE_REACH 4

typedef struct arguments {
    vx_args base;
    vx_per_axis sigma;
    double sigma_range;
    vx_edge edge;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, sigma, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS / 4.0,
     .help = "The standard deviation in space. 0 leaves an axis alone."},
    {VX_PARAM(arguments, sigma_range, NUMBER), .required = true, .maximum = DBL_MAX,
     .help = "The standard deviation in value. Edges well above it survive."},
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct state {
    vx_stencil stencil;
    double sigma[3], sigma_range;
} state;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    VX_TRY(vx_args_reach(args, &args->sigma, vx_node_input(node, 0), args->slices, s->sigma));
    s->sigma_range = args->sigma_range;
    VX_TRY(vx_stencil_set_border(&s->stencil, args, &args->edge));
    for (int axis = 0; axis < 3; axis++) {
        /* Along an axis of one voxel all taps meet the same value, and their weights cancel. */
        if (vx_node_input(node, 0)->shape[axis] == 1 && s->stencil.border != VX_CONSTANT)
            s->sigma[axis] = 0;
        s->stencil.before[axis] = s->stencil.after[axis] = (int64_t)ceil(REACH * s->sigma[axis]);
    }
    vx_give_real(node);
    return vx_stencil_check_cells(&s->stencil);
}

/* The factor f for which decay((f * d)^2) is a Gaussian of d. */
static double steepness(double sigma, voxcl_type type)
{
    return fmin(sqrt(0.5 / log(2)) / sigma, type == VOXCL_FLOAT64 ? DBL_MAX : FLT_MAX);
}

static voxcl_status run(vx_job *job)
{
    static const char *const names[3][2] = {
        {"reach_x", "steep_x"}, {"reach_y", "steep_y"}, {"reach_z", "steep_z"}};
    const state *s = job->node->state;
    const voxcl_type type = vx_job_real_type(job);
    vx_port from = vx_job_input(job, 0);
    const vx_port to = vx_job_output(job, 0);
    from.border = s->stencil.border;
    from.fill = s->stencil.fill;

    vx_code code = vx_real_code(job);
    vx_code_read(&code, "src", &from, type);
    vx_code_write(&code, "dst", &to, type);
    vx_code_define(&code, "CHANNELS", from.channels);
    vx_code_reach(&code, vx_stencil_size(&s->stencil, VOXCL_X) * from.channels * 4);
    for (int axis = 0; axis < 3; axis++) {
        vx_code_scalar(&code, names[axis][0], VOXCL_INT32, vx_int(s->stencil.before[axis]));
        vx_code_real(&code, job, names[axis][1], steepness(s->sigma[axis], type));
    }
    vx_code_real(&code, job, "steep_range", steepness(s->sigma_range, type));

    /* Rounded up, so that a difference is under it just when it is under the real number. */
    vx_number cut_off = vx_double(INFINITY);
    vx_number_bound(vx_double(RANGE_REACH * s->sigma_range), type, 1, false, &cut_off);
    vx_code_scalar(&code, "cut_off", type, cut_off);

    vx_cover cover = vx_cover_of(&job->box, from.channels);
    cover.cost = 16 * vx_stencil_cells(&s->stencil);
    return vx_launch_vectors(job, &code, "ops/nonlinear/bilateral.cl", "bilateral", cover);
}

const vx_op vx_op_bilateral = {
    .name = "bilateral",
    .values = VX_SAME_SCALE,
    .family = "nonlinear",
    .summary = "Blur within regions, but not across their edges",
    .details = "ITK's Bilateral: a mean over a box of radius ceil(2.5 * sigma), weighted by a "
               "Gaussian of each neighbour's distance and another of its difference in value. "
               "Neighbours that differ by 4 * sigma_range or more are left out, as is NaN, which "
               "stays where it is. Gives float32, or float64 from float64.",
    .params = params,
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer,
    .region = vx_stencil_region,
    .run = run,
    .explain = vx_stencil_explain,
    .apply = vx_apply_widest,
};
