/* Frangi, Niessen, Vincken and Viergever (1998).
 *
 * No scale's answer is known until the largest Hessian of them all is. Keeping every Hessian until
 * then would take six images for each scale, so all but the last are computed twice: for a chain of
 * reductions, and then for a chain of maxima. Both kinds of node take an image, a table and one
 * Hessian, in that order, in which the planner finishes the chain so far before it starts on the
 * Hessian. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "algo/reduce/slice_reduction.h"

enum {
    MOST_SCALES = 64,
    MOST_PARTS = 6,
};

typedef struct arguments {
    vx_args base;
    const char *scales;
    bool dark;
    vx_edge edge;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, scales, TEXT), .required = true,
     .help = "Standard deviations, each for all axes, such as 1,2,4 or 0.5,1mm. Use "
             "about the radii of the ridges to be found."},
    {VX_PARAM(arguments, dark, BOOL), .fallback = "false",
     .help = "Find dark ridges on a bright ground."},
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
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

static voxcl_status run_norms(vx_job *job)
{
    static const vx_slice_reduction reduction = {"ops/nonlinear/frangi.cl", bind_inputs, merge};
    const state *s = job->node->state;
    const bool first = job->node->input_count == 1 + part_count(s->axes);
    return vx_run_slice_reduction(job, &reduction, s->slices, first ? NULL : vx_job_table(job, 1));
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

/* Its image is the one being filtered. */
static const vx_op norms_op = {
    .name = "frangi norm",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(state),
    .scans = 1,

    .region = vx_same_box,
    .run = run_norms,
    .scratch = vx_slice_reduction_scratch,
};

/* Its image is the maximum over the scales before. The first has its own xx there, and ignores it.
 */
static const vx_op ridges_op = {
    .name = "frangi",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),

    .region = vx_same_box,
    .run = run_ridges,
    .scratch = vx_levels_scratch,
};

/* A scale as the user gave it, and in voxels. */
typedef struct scale {
    vx_per_axis length;
    double voxels[3];
} scale;

static state state_at(const scale *sigma, const voxcl_info *image, const arguments *args)
{
    state s = {
        .slices = args->slices, .dark = args->dark, .variance = pow(sigma->length.value[0], 2)};
    s.axes = vx_filtered_axes(image, s.slices);
    /* The weights of a second derivative have magnitudes that sum to about 1 / sigma^2, or to 4. */
    const double epsilon = image->type == VOXCL_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    for (int axis = 0; axis < s.axes; axis++)
        s.rounding += 4 * epsilon * s.variance /
                      pow(fmax(sigma->voxels[axis], 0.5) * image->spacing[axis], 2);
    return s;
}

static void find_hessian(vx_builder *b, vx_result *input, const arguments *args, const scale *sigma,
                         vx_result *hessian[MOST_PARTS])
{
    for (int i = 0; i < part_count(vx_filtered_axes(&input->info, args->slices)); i++)
        hessian[i] =
            vx_call(b, "gaussian", input, {"sigma", .per_axis = &sigma->length},
                    {"order", .text = parts[i].order},
                    {"border", .text = vx_border_names[args->edge.border]},
                    {"slices", .number = vx_int(args->slices)},
                    {VX_GIVEN(args, edge.fill) ? "fill" : NULL, .number = args->edge.fill});
}

/* A step's inputs are its image, the latest table of norms if there is one, and the Hessian. */
static vx_result *add_step(vx_builder *b, const vx_op *op, const state *s, vx_result *image,
                           vx_result *norms, vx_result *const hessian[MOST_PARTS])
{
    vx_result *inputs[2 + MOST_PARTS] = {image, norms};
    const int first = norms ? 2 : 1;
    memcpy(inputs + first, hessian, MOST_PARTS * sizeof(vx_result *));
    return vx_add_step(b, op, s, inputs, first + part_count(s->axes));
}

static vx_result *add_steps(vx_builder *b, vx_result *input, const arguments *args,
                            const scale *scales, int count)
{
    vx_result *hessian[MOST_PARTS] = {0}, *norms = NULL;
    for (int i = 0; i < count; i++) {
        const state s = state_at(&scales[i], &input->info, args);
        find_hessian(b, input, args, &scales[i], hessian);
        if (!(norms = add_step(b, &norms_op, &s, input, norms, hessian)))
            return NULL;
    }
    /* Backwards, since the last Hessian is still at hand. */
    vx_result *best = hessian[0];
    for (int i = count - 1; i >= 0; i--) {
        const state s = state_at(&scales[i], &input->info, args);
        if (i < count - 1)
            find_hessian(b, input, args, &scales[i], hessian);
        best = add_step(b, &ridges_op, &s, best, norms, hessian);
    }
    return best;
}

/* Reads one length and its comma, if it has the unit of the last or none. */
static bool scan_scale(const char **text, const char *unit, double *sigma)
{
    char piece[128];
    const size_t length = strcspn(*text, ",");
    snprintf(piece, sizeof piece, "%.*s", (int)length, *text);
    *text = (*text)[length] ? *text + length + 1 : NULL;
    vx_per_axis given;
    if (length >= sizeof piece || vx_parse_per_axis(piece, &given) != VOXCL_OK)
        return false;
    *sigma = given.value[0];
    return given.uniform && *sigma > 0 && (!*given.unit || strcmp(given.unit, unit) == 0);
}

/* Reads "1,2,4" or "0.5,1mm", and checks each scale as the length that it is. */
typedef struct one_scale {
    vx_args base;
    vx_per_axis sigma;
} one_scale;

static voxcl_status parse_scales(const char *text, const voxcl_info *image, scale *scales,
                                 int *count)
{
    /* Each scale is checked as an argument of one length would be. */
    static const vx_param length[] = {
        {VX_NAMED_PARAM("scales", one_scale, sigma, LENGTHS), .maximum = VX_MAX_RADIUS / 4.0}, {0}};
    const char *comma = strrchr(text, ',');
    vx_arg last = {0};
    VX_TRY(vx_add_context(vx_arg_set_text(&last, length, comma ? comma + 1 : text), "scales"));
    one_scale each = {{.params = length}, last.per_axis};
    for (*count = 0; text;) {
        double sigma;
        if (!scan_scale(&text, each.sigma.unit, &sigma) || *count == MOST_SCALES)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "scales: it takes 1 to %d numbers above 0, all in the unit of the "
                           "last, such as 1,2,4 or 0.5,1mm",
                           MOST_SCALES);
        for (int axis = 0; axis < 3; axis++)
            each.sigma.value[axis] = sigma;
        VX_TRY(vx_args_per_axis(&each, &each.sigma, image, scales[*count].voxels));
        scales[(*count)++].length = each.sigma;
    }
    return VOXCL_OK;
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    scale scales[MOST_SCALES];
    int count;
    if (parse_scales(args->scales, &input->info, scales, &count) != VOXCL_OK ||
        vx_require_perpendicular(&input->info, args->slices ? VX_XY : VX_XYZ, "a curvature") !=
            VOXCL_OK)
        return NULL;
    return add_steps(b, input, args, scales, count);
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
