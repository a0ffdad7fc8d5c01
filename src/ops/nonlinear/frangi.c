/* Frangi, Niessen, Vincken and Viergever (1998).
 *
 * No scale's answer is known until the largest Hessian of them all is. Keeping every Hessian until
 * then would take six images for each scale, so all but the last are computed twice: for a chain of
 * surveys, and then for a chain of maxima. Both kinds of node take an image, a table and one
 * Hessian, in that order, in which the planner finishes the chain so far before it starts on the
 * Hessian. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ops/nonlinear/survey.h"

enum {
    SCALES,
    DARK,
    BORDER,
    FILL,
    SLICES,

    /* For the nodes within. */
    SIGMA,
    NORMS, /* the latest survey's table, if there is one */
    BEST,  /* the maximum over the scales so far */
    HESSIAN,
};

enum {
    MOST_SCALES = 64,
    MOST_PARTS = 6,
};

static const voxcl_param_info params[] = {
    [SCALES] = {.name = "scales",
                .kind = VOXCL_PARAM_TEXT,
                .required = true,
                .help = "Standard deviations, each for all axes, such as 1,2,4 or 0.5,1mm. Use "
                        "about the radii of the ridges to be found."},
    [DARK] = {.name = "dark",
              .kind = VOXCL_PARAM_BOOL,
              .fallback = "false",
              .help = "Find dark ridges on a bright ground."},
    [BORDER] = VX_BORDER_PARAM,
    [FILL] = VX_FILL_PARAM,
    [SLICES] = VX_SLICES_PARAM,
    {0},
};

/* A Hessian of D axes is the first D (D + 1) / 2 of these. */
static const struct {
    const char *name, *order;
} parts[MOST_PARTS] = {{"xx", "x:2"},     {"xy", "x:1,y:1"}, {"yy", "y:2"},
                       {"xz", "x:1,z:1"}, {"yz", "y:1,z:1"}, {"zz", "z:2"}};

typedef struct state {
    int axes;
    bool slices, dark;
    double variance;
    double
        rounding; /* what rounding alone can add to a norm, for each unit of the image's values */
} state;

static int part_count(int axes)
{
    return axes * (axes + 1) / 2;
}

static voxcl_status add_inputs(vx_node *node, const vx_args *args)
{
    state *s = node->state;
    s->slices = args->at[SLICES].number.i;
    s->dark = args->at[DARK].number.i;
    s->axes = vx_filtered_axes(vx_node_input(node, 0), s->slices);
    s->variance = pow(args->at[SIGMA].per_axis.value[0], 2);
    if (args->at[NORMS].result)
        VX_TRY(vx_node_add_input(node, args->at[NORMS].result, true));
    for (int i = 0; i < part_count(s->axes); i++)
        VX_TRY(vx_node_add_input(node, args->at[HESSIAN + i].result, false));
    return VOXCL_OK;
}

static void bind_inputs(vx_job *job, vx_code *code, int64_t channel)
{
    const state *s = job->node->state;
    const int count = part_count(s->axes), first = job->node->input_count - count;
    for (int i = -1; i < count; i++) {
        vx_port port = vx_job_input(job, i < 0 ? 0 : first + i);
        port.channel = channel;
        vx_code_read(code, i < 0 ? "src" : parts[i].name, &port, vx_job_real_type(job));
    }
    vx_code_define(code, "AXES", s->axes);
    vx_code_real(code, job, "weight", s->dark ? s->variance : -s->variance);
    vx_code_real(code, job, "rounding", s->rounding);
}

/* A pair is the largest norm, and the most of one that could be rounding. */
static vx_pair merge(vx_pair a, vx_pair b)
{
    return (vx_pair){fmax(a.first, b.first), fmax(a.second, b.second)};
}

static voxcl_status infer_norms(vx_node *node, const vx_args *args)
{
    state *s = node->state;
    const voxcl_info *input = vx_node_input(node, 0);
    const voxcl_param_info lengths[] = {{.name = "scales", .kind = VOXCL_PARAM_LENGTHS}};
    double sigma[3];
    VX_TRY(add_inputs(node, args));
    VX_TRY(vx_args_per_axis(&(vx_args){lengths, {args->at[SIGMA]}}, 0, input, sigma));

    /* The weights of a second derivative have magnitudes that sum to about 1 / sigma^2, or to 4. */
    const double epsilon = input->type == VOXCL_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    for (int axis = 0; axis < s->axes; axis++)
        s->rounding +=
            4 * epsilon * s->variance / pow(fmax(sigma[axis], 0.5) * input->spacing[axis], 2);
    return VOXCL_OK;
}

static voxcl_status run_norms(vx_job *job)
{
    static const vx_survey survey = {"ops/nonlinear/frangi.cl", bind_inputs, merge};
    const state *s = job->node->state;
    const bool first = job->node->input_count == 1 + part_count(s->axes);
    return vx_run_survey(job, &survey, s->slices, first ? NULL : vx_job_table(job, 1));
}

/* Without this test, the rounding of a flat image would be scaled up into ridges. */
static double level(const vx_node *node, vx_pair pair)
{
    (void)node;
    return pair.first > pair.second ? 1 / pair.first : 0;
}

static voxcl_status run_ridges(vx_job *job)
{
    const vx_input *inputs = job->node->inputs;
    const vx_port to = vx_job_output(job, 0);
    vx_code code = vx_real_code(job);
    bind_inputs(job, &code, VX_ALL_CHANNELS);
    vx_code_write(&code, "dst", &to, vx_job_real_type(job));
    vx_code_scalar(&code, "first", VOXCL_INT32, vx_int(inputs[0].result == inputs[2].result));
    vx_bind_levels(job, &code, vx_job_table(job, 1), ((const state *)job->node->state)->slices,
                   level);
    return vx_launch_vectors(job, &code, "ops/nonlinear/frangi.cl", "ridges",
                             vx_cover_of(&job->box, to.channels));
}

static vx_region same_box(const vx_node *node, int input, const vx_box *output)
{
    (void)node, (void)input;
    return (vx_region){.box = *output};
}

/* Its image is the one being filtered. */
static const vx_op norms_op = {
    .name = "frangi norm",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(state),
    .sweeps = 1,
    .infer = infer_norms,
    .region = same_box,
    .run = run_norms,
    .scratch = vx_survey_scratch,
};

/* Its image is the maximum over the scales before. The first has its own xx there, and ignores it.
 */
static const vx_op ridges_op = {
    .name = "frangi",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = add_inputs,
    .region = same_box,
    .run = run_ridges,
    .scratch = vx_levels_scratch,
};

/* Takes over `result`, which is NULL after a failure. */
static voxcl_status replace(vx_args *args, int index, vx_result *result)
{
    vx_result_release(args->at[index].result);
    args->at[index].result = result;
    return result ? VOXCL_OK : vx_failed();
}

/* Replaces the Hessian in `args` with that of `input` at `scale`. */
static voxcl_status set_scale(vx_args *args, voxcl_image *input, const vx_arg *scale)
{
    const bool slices = args->at[SLICES].number.i;
    args->at[SIGMA] = *scale;
    for (int i = 0; i < part_count(vx_filtered_axes(&input->result.info, slices)); i++) {
        voxcl_call *call = voxcl_call_create("gaussian", input);
        voxcl_call_set_doubles(call, "sigma", scale->per_axis.value, 1, scale->per_axis.unit);
        voxcl_call_set_text(call, "order", parts[i].order);
        voxcl_call_set_text(call, "border", vx_border_names[args->at[BORDER].number.i]);
        if (args->at[FILL].given)
            voxcl_call_set_double(call, "fill", vx_number_to_double(args->at[FILL].number));
        voxcl_call_set_bool(call, "slices", slices);
        const voxcl_status status = replace(args, HESSIAN + i, (vx_result *)voxcl_call_image(call));
        voxcl_call_release(call);
        VX_TRY(status);
    }
    return VOXCL_OK;
}

static voxcl_status add_nodes(vx_args *args, voxcl_image *input, const vx_arg *scales, int count)
{
    for (int i = 0; i < count; i++) {
        VX_TRY(set_scale(args, input, &scales[i]));
        VX_TRY(replace(args, NORMS, vx_apply(&norms_op, input, args)));
    }
    /* Backwards, since the last Hessian is still at hand. */
    for (int i = count - 1; i >= 0; i--) {
        const bool first = i == count - 1;
        if (!first)
            VX_TRY(set_scale(args, input, &scales[i]));
        voxcl_image *so_far = (voxcl_image *)args->at[first ? HESSIAN : BEST].result;
        VX_TRY(replace(args, BEST, vx_apply(&ridges_op, so_far, args)));
    }
    return VOXCL_OK;
}

/* Reads one length and its comma, if it has the unit of the last or none. */
static bool scan_scale(const char **text, const char *unit, double *sigma)
{
    char piece[128];
    const size_t length = strcspn(*text, ",");
    snprintf(piece, sizeof piece, "%.*s", (int)length, *text);
    *text = (*text)[length] ? *text + length + 1 : NULL;
    vx_per_axis scale;
    if (length >= sizeof piece || vx_parse_per_axis(piece, &scale) != VOXCL_OK)
        return false;
    *sigma = scale.value[0];
    return scale.uniform && *sigma > 0 && (!*scale.unit || strcmp(scale.unit, unit) == 0);
}

/* Reads "1,2,4" or "0.5,1mm", and checks each scale as the length that it is. */
static voxcl_status parse_scales(const char *text, const voxcl_info *image, vx_arg *scales,
                                 int *count)
{
    static const voxcl_param_info length[] = {
        {.name = "scales", .kind = VOXCL_PARAM_LENGTHS, .maximum = VX_MAX_RADIUS / 4.0}};
    const char *comma = strrchr(text, ',');
    vx_args each = {.params = length};
    VX_TRY(vx_blame(vx_arg_set_text(each.at, length, comma ? comma + 1 : text), "scales"));
    for (*count = 0; text;) {
        double sigma, in_voxels[3];
        if (!scan_scale(&text, each.at->per_axis.unit, &sigma) || *count == MOST_SCALES)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "scales: it takes 1 to %d numbers above 0, all in the unit of the "
                           "last, such as 1,2,4 or 0.5,1mm",
                           MOST_SCALES);
        for (int axis = 0; axis < 3; axis++)
            each.at->per_axis.value[axis] = sigma;
        VX_TRY(vx_args_per_axis(&each, 0, image, in_voxels));
        scales[(*count)++] = *each.at;
    }
    return VOXCL_OK;
}

static voxcl_image *compose(voxcl_image *input, const vx_args *args)
{
    vx_arg scales[MOST_SCALES];
    int count;
    if (parse_scales(args->at[SCALES].text, &input->result.info, scales, &count) != VOXCL_OK)
        return NULL;

    vx_args each = *args;
    const voxcl_status status = add_nodes(&each, input, scales, count);
    vx_result *best = status == VOXCL_OK ? vx_result_retain(each.at[BEST].result) : NULL;
    for (int i = NORMS; i < HESSIAN + MOST_PARTS; i++)
        vx_result_release(each.at[i].result);
    return (voxcl_image *)best;
}

const vx_op vx_op_frangi = {
    .name = "frangi",
    .family = "nonlinear",
    .summary = "Enhance vessels and other ridges",
    .details = "Frangi's vesselness, from 0 to 1, at the scale where it is greatest. It comes from "
               "the eigenvalues of sigma^2 times the Hessian, whose derivatives are gaussian's, "
               "with alpha = beta = 0.5 and gamma half the largest Hessian norm at any scale. Each "
               "channel and time point has its own gamma. A ridge of the wrong sign gives 0, as "
               "does an image that is flat to within rounding. A NaN spoils only its own windows. "
               "Give the scales a unit where the spacing is uneven. Gives float32, or float64 from "
               "float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .apply = vx_apply_widest,
};
