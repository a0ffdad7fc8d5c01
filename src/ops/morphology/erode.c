/* erode, and dilate, which takes the maximum over the footprint turned round. */
#include <math.h>

#include "ops/morphology/morphology.h"
#include "ops/stencil/stencil.h"

enum {
    RADIUS,
    SHAPE,
    FOOTPRINT,
    BORDER,
    FILL,
    SLICES,
};

enum {
    BALL,
    BOX,
};

static const char *const shapes[] = {[BALL] = "ball", [BOX] = "box", NULL};

const voxcl_param_info vx_morphology_params[] = {
    [RADIUS] = {.name = "radius",
                .kind = VOXCL_PARAM_LENGTHS,
                .maximum = VX_MAX_RADIUS,
                .help = "How far the shape reaches. Give this or footprint."},
    [SHAPE] = {.name = "shape",
               .kind = VOXCL_PARAM_CHOICE,
               .choices = shapes,
               .fallback = "ball",
               .help = "A ball holds the offsets d with sum((d / radius)^2) <= 1; a box reaches "
                       "floor(radius)."},
    [FOOTPRINT] = {.name = "footprint",
                   .kind = VOXCL_PARAM_MATRIX,
                   .help = "Any shape: the non-zero voxels of an image, or of text such as "
                           "0,1,0;1,1,1;0,1,0, centred at size / 2."},
    [BORDER] = {.name = "border",
                .kind = VOXCL_PARAM_CHOICE,
                .choices = vx_border_names,
                .help = "What lies outside the image, by SciPy's names. Without it, voxels outside "
                        "are ignored."},
    [FILL] = VX_FILL_PARAM,
    [SLICES] = VX_SLICES_PARAM,
    {0},
};

/* So that a radius that comes out of a division as 1.9999999 still reaches 2. */
#define SLACK 1e-6

typedef struct state {
    vx_stencil stencil;
    double radius[3];
} state;

static voxcl_status shape_by_radius(state *s, const vx_args *args, const voxcl_info *input)
{
    VX_TRY(vx_args_per_axis(args, RADIUS, input, s->radius));
    if (args->at[SLICES].number.i)
        s->radius[VOXCL_Z] = 0;
    const bool box = args->at[SHAPE].number.i == BOX;
    int axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double r = s->radius[axis];
        int64_t reach = (int64_t)(box ? r + SLACK : r * sqrt(1 + SLACK));
        /* What is ignored need not be visited. Small radii stay, so as to share their kernels. */
        if (!args->at[BORDER].given)
            reach = vx_min(reach, vx_max(input->shape[axis] - 1, 32));
        s->stencil.before[axis] = s->stencil.after[axis] = reach;
        axes += reach > 0;
    }
    s->stencil.separable = box || axes <= 1;
    return s->stencil.separable ? VOXCL_OK : vx_stencil_check_cells(&s->stencil);
}

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    state *s = node->state;
    const voxcl_info *input = vx_node_input(node, 0);
    const bool dilates = node->op == &vx_op_dilate;
    s->stencil.fold = dilates ? VX_MAX : VX_MIN;
    VX_TRY(vx_stencil_set_border(&s->stencil, args, BORDER));
    s->stencil.fill = vx_number_cast(s->stencil.fill, input->type);
    if (!args->at[BORDER].given) {
        s->stencil.border = VX_CONSTANT;
        s->stencil.fill = dilates ? vx_type_lowest(input->type) : vx_type_highest(input->type);
    }

    if (!args->at[FOOTPRINT].given && !args->at[RADIUS].given)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "radius= or footprint= is required");
    if (!args->at[FOOTPRINT].given)
        return shape_by_radius(s, args, input);
    if (args->at[RADIUS].given || args->at[SHAPE].given)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "footprint= takes the place of radius= and shape=");
    return vx_stencil_from_image(node, args, FOOTPRINT, dilates, args->at[SLICES].number.i);
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    if (job->node->input_count > 1)
        return vx_run_stencil_of_image(job, s->stencil.fold == VX_MAX);
    if (s->stencil.separable)
        return vx_run_stencil(job, NULL);

    const int64_t cells = vx_stencil_cells(&s->stencil);
    double *ball = vx_job_alloc(job, cells, sizeof *ball);
    if (!ball)
        return VOXCL_ERROR_MEMORY;
    for (int64_t i = 0; i < cells; i++) {
        double sum = 0;
        for (int64_t axis = 0, rest = i; axis < 3; axis++) {
            const int64_t size = vx_stencil_size(&s->stencil, (int)axis);
            const double d = (double)(rest % size - s->stencil.before[axis]);
            sum += d == 0 ? 0 : d * d / (s->radius[axis] * s->radius[axis]);
            rest /= size;
        }
        ball[i] = sum <= 1 + SLACK;
    }
    return vx_run_stencil(job, ball);
}

#define SHARED                                                                                     \
    .family = "morphology", .params = vx_morphology_params, .kind = VX_STENCIL,                    \
    .state_size = sizeof(state), .infer = infer, .region = vx_stencil_region, .run = run,          \
    .scratch = vx_stencil_scratch, .explain = vx_stencil_explain

const vx_op vx_op_erode = {
    .name = "erode",
    .summary = "Shrink bright objects: the minimum of each neighbourhood",
    .details = "SciPy's grey_erosion, for masks too. Voxels outside the image are ignored, so it "
               "does not eat the border. Exact, and keeps the type. A NaN in the window gives NaN.",
    SHARED,
};

const vx_op vx_op_dilate = {
    .name = "dilate",
    .summary = "Grow bright objects: the maximum of each neighbourhood",
    .details = "SciPy's grey_dilation, which turns an asymmetric footprint round. Voxels outside "
               "the image are ignored. Exact, and keeps the type. A NaN in the window gives NaN.",
    SHARED,
};
