/* In a stage-scanned light-sheet stack the sample moves at an angle to the slices, so the stack is
 * sheared. All the work here is finding the grid and the map; the sampler does the rest. */
#include <float.h>
#include <math.h>

#include "algo/sampler/sampler.h"

#define MOST_VOXELS 1e9 /* along an axis */

static const char *const axis_names[] = {"x", "y", NULL};

typedef struct arguments {
    vx_args base;
    double angle;
    bool rotate;
    int axis;
    double step;
    vx_sampling sampling;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, angle, NUMBER), .required = true, .minimum = -180, .maximum = 180,
     .help = "Between the sheet and the stage's travel, in degrees. Negate it if the "
             "stage ran the other way."},
    {VX_PARAM(arguments, rotate, BOOL), .fallback = "true",
     .help = "Also turn the result, so that its slices are parallel to the coverslip."},
    {VX_PARAM(arguments, axis, CHOICE), .choices = axis_names, .fallback = "y",
     .help = "The axis along which the sample drifts from slice to slice."},
    {VX_PARAM(arguments, step, NUMBER), .maximum = FLT_MAX,
     .help = "How far the stage moves between slices, in the image's unit, or in pixels "
             "if it has no spacing. Without it, the spacing along z."},
    VX_INTERPOLATION_PARAM(arguments),
    VX_OUTSIDE_PARAM(arguments),
    {0},
};

/* How the stack was taken. Lengths are in pixels along `axis`. */
typedef struct scan {
    int axis;
    double rows, slices; /* how many the stack has along `axis` and z */
    double step;
    double cosine, sine; /* of the acute angle between the sheet and the travel */
    double way;          /* 1 if later slices belong further along `axis`, and else -1 */
} scan;

static voxcl_status read_scan(const voxcl_info *stack, const arguments *args, scan *s)
{
    if (!vx_has_axis(stack, VOXCL_Z))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it takes a stack, and the image's axes are %s; if one of those is z, say "
                       "so with --axes",
                       stack->axes);
    if (!stack->has_spacing && !VX_GIVEN(args, step))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the image has no spacing, so the stage's step is unknown; give --spacing "
                       "with that step as z, or step= in pixels");
    const double degrees = args->angle;
    if (fmod(degrees, 180) == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "angle: at %g degrees all slices lie in one plane",
                       degrees);
    const double step = VX_GIVEN(args, step) ? args->step : stack->spacing[VOXCL_Z];
    if (step == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "step: it must be above 0");

    const int axis = args->axis;
    const double radians = degrees * acos(-1) / 180;
    *s = (scan){
        .axis = axis,
        .rows = (double)stack->shape[axis],
        .slices = (double)stack->shape[VOXCL_Z],
        .step = step / stack->spacing[axis],
        .cosine = fabs(cos(radians)),
        .sine = fabs(sin(radians)),
        .way = (degrees > 0) == (fabs(degrees) <= 90) ? 1 : -1,
    };
    return VOXCL_OK;
}

/* The voxels that cover an extent, which may be a whole number but for rounding. */
static voxcl_status set_size(voxcl_info *grid, int axis, double extent)
{
    if (extent > MOST_VOXELS)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "that makes %.3g voxels along %c; check the step",
                       extent, VX_AXIS_LETTERS[axis]);
    grid->shape[axis] = vx_max((int64_t)ceil(extent - 1e-4), 1);
    return VOXCL_OK;
}

/* Each slice stays a slice, and slides within its own plane. */
static voxcl_status shear(const scan *s, voxcl_info *grid, vx_matrix *map)
{
    const double slide = s->step * s->cosine;
    grid->spacing[VOXCL_Z] = grid->spacing[s->axis] * s->step * s->sine;
    map->at[s->axis][VOXCL_Z] = -s->way * slide;
    map->at[s->axis][3] = s->way > 0 ? 0 : -slide * (s->slices - 1);
    return set_size(grid, s->axis, s->rows + slide * (s->slices - 1));
}

/* From the stack's centre, row j of slice k lies j * cosine + k * way * step along the travel, and
 * -j * way * sine from the coverslip. The map is the inverse of that. */
static voxcl_status shear_and_turn(const scan *s, voxcl_info *grid, vx_matrix *map)
{
    VX_TRY(set_size(grid, s->axis, s->rows * s->cosine + s->slices * s->step));
    VX_TRY(set_size(grid, VOXCL_Z, s->rows * s->sine));
    grid->spacing[VOXCL_Z] = grid->spacing[s->axis];

    const double along = (double)(grid->shape[s->axis] - 1) / 2;
    const double up = (double)(grid->shape[VOXCL_Z] - 1) / 2;
    double *row = map->at[s->axis], *slice = map->at[VOXCL_Z];
    row[s->axis] = 0;
    row[VOXCL_Z] = -s->way / s->sine;
    row[3] = (s->rows - 1) / 2 - row[VOXCL_Z] * up;
    slice[s->axis] = s->way / s->step;
    slice[VOXCL_Z] = s->cosine / s->sine / s->step;
    slice[3] = (s->slices - 1) / 2 - slice[s->axis] * along - slice[VOXCL_Z] * up;
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    vx_sampler *sampler = node->state;
    voxcl_info *grid = vx_node_output(node);
    scan s;
    VX_TRY(read_scan(grid, args, &s));
    sampler->map = vx_identity;
    VX_TRY((args->rotate ? shear_and_turn : shear)(&s, grid, &sampler->map));
    grid->has_spacing = true;
    VX_TRY(vx_info_settle(grid));
    VX_TRY(vx_sampler_choose(node, args, &args->sampling));
    return vx_sampler_settle(node);
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args;
    vx_sampler_lineage(result, NULL, from);
    from->grid_of = NULL;
}

const vx_op vx_op_deskew = {
    .name = "deskew",
    .values = VX_SAME_VALUES,
    .family = "restoration",
    .summary = "Straighten a stage-scanned light-sheet stack",
    .details =
        "Slice k belongs k * step * cos(angle) further along axis than the first, and k * step * "
        "sin(angle) from it. With rotate=false the slices are moved there, and the latter is the "
        "new spacing along z. Otherwise the same single resampling turns the result too: axis then "
        "runs along the stage's travel, and z across the coverslip, both at the spacing that axis "
        "had. The grid holds all of the stack and keeps its origin, and the new corners take "
        "fill. Interpolation and types are as for resample.",
    .params = params,
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(vx_sampler),
    .infer = infer,
    .region = vx_sampler_region,
    .run = vx_sampler_run,
    .explain = vx_sampler_explain,
    .lineage = lineage,
};
