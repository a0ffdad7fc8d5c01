#include <math.h>

#include "algo/sampler/field.h"
#include "algo/sampler/sampler.h"
#include "graph/iteration.h"
#include "ops/geometry/new_grid.h"

typedef struct arguments {
    vx_args base;
    vx_per_axis spacing, size;
    vx_result *like, *transform;
    vx_sampling sampling;
    bool inverse, fit, antialias;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, spacing, LENGTHS),
     .help = "A new spacing, in the image's own unit unless it has one. 0 leaves an "
             "axis alone."},
    {VX_PARAM(arguments, size, INTEGERS), .maximum = VX_MOST_GRID_SIZE,
     .help = "A new number of voxels, over the same extent. 0 leaves an axis alone."},
    {VX_PARAM(arguments, like, IMAGE),
     .help = "An image whose grid and unit the result takes. Its pixels are not read."},
    {VX_PARAM(arguments, transform, MATRIX),
     .help = "From the result's world points to the image's, x first and in the "
             "result's unit: 2 rows of 3 in 2D or 3 of 4 in 3D, with the shift last, "
             "and one more row for a perspective. Or a file of a transform, a field "
             "of displacements, or what register gave."},
    VX_INTERPOLATION_PARAM(arguments),
    VX_OUTSIDE_PARAM(arguments),
    VX_INVERSE_PARAM(arguments),
    VX_FIT_PARAM(arguments),
    {VX_PARAM(arguments, antialias, BOOL), .fallback = "false",
     .help = "Blur first along each axis that shrinks, by a Gaussian of (factor - 1) / 2 "
             "voxels, as scikit-image's resize does."},
    {0},
};

static bool has_field(const arguments *args)
{
    return args->transform && vx_is_field_transform(&args->transform->info);
}

static voxcl_status check_args(const voxcl_info *image, const arguments *args)
{
    const int grids = VX_GIVEN(args, spacing) + VX_GIVEN(args, size) + (args->like != NULL);
    const char *fault =
        grids > 1                           ? "give only one of spacing=, size= and like="
        : grids == 0 && !args->transform    ? "give spacing=, size=, like= or transform="
        : args->inverse && !args->transform ? "inverse= needs transform="
        : args->antialias && vx_is_segmentation(image)
            ? "antialias= would mix labels; give interpolation=labels"
        : has_field(args) && (args->fit || args->antialias)
            ? "fit= and antialias= take a linear transform, not a field"
        : args->fit && args->transform && vx_is_lazy(args->transform)
            ? "fit= needs the transform before any step runs; save or compute it first"
            : NULL;
    return fault ? vx_fail(VOXCL_ERROR_ARGUMENT, "%s", fault) : VOXCL_OK;
}

/* The state of the step that samples. */
typedef struct resampling {
    vx_sampler sampler;
    voxcl_info grid;
} resampling;

static voxcl_status plan(resampling *r, voxcl_info source, const arguments *args)
{
    voxcl_info *grid = &r->grid;
    *grid = source;
    if (args->like) {
        VX_TRY(vx_take_grid(grid, &args->like->info));
        VX_TRY(vx_share_grid(&source, grid));
    }
    vx_matrix transform = vx_identity;
    if (args->transform) {
        VX_TRY(vx_add_context(
            vx_check_transform_shape(&args->transform->info, vx_dimensions(&source)), "transform"));
        if (!vx_is_lazy(args->transform))
            VX_TRY(vx_read_world_transform(args->transform, grid, args->inverse, &transform));
    }
    if (args->fit)
        VX_TRY(vx_grid_fit(grid, &transform, &source));
    if (VX_GIVEN(args, spacing))
        VX_TRY(vx_grid_take_spacing(grid, args, &args->spacing));
    if (VX_GIVEN(args, size))
        VX_TRY(vx_grid_take_size(grid, args, &args->size));
    return vx_index_map(grid, &transform, &source, &r->sampler.map);
}

static voxcl_status infer_sampling(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    resampling *r = node->state;
    const voxcl_info *source = vx_node_input(node, 0);
    VX_TRY(vx_take_grid(vx_node_output(node), &r->grid));
    VX_TRY(vx_sampler_choose(node, args, &args->sampling));
    /* A straightened grid has corners that the image never had. No object lies there. */
    const bool has_corners = VX_GIVEN(args, spacing) && vx_is_sheared(source, VX_XYZ);
    const bool fills_corners =
        VX_GIVEN(args, sampling.fill) ||
        (!VX_GIVEN(args, sampling.interpolation) && r->sampler.interpolation == VX_NEAREST_VOXEL) ||
        vx_is_segmentation(source);
    r->sampler.clamps = !args->like && !args->transform && !(has_corners && fills_corners);
    return vx_sampler_settle(node);
}

static const vx_op sampling_op = {
    .name = "resample",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(resampling),
    .infer = infer_sampling,
    .region = vx_sampler_region,
    .run = vx_sampler_run,
    .explain = vx_sampler_explain,
};

static vx_result *antialias(vx_builder *b, vx_result *image, const vx_matrix *map)
{
    vx_per_axis sigma = {0};
    bool shrinks = false;
    for (int axis = 0; axis < vx_dimensions(&image->info); axis++) {
        const double *row = map->at[axis];
        const double factor = hypot(hypot(row[0], row[1]), row[2]) / fabs(map->at[3][3]);
        sigma.given[axis] = true;
        sigma.value[axis] = factor > 1 + VX_RADIUS_SLACK ? (factor - 1) / 2 : 0;
        shrinks |= sigma.value[axis] > 0;
    }
    return shrinks ? vx_call(b, "gaussian", image, {"sigma", .per_axis = &sigma},
                             {"border", .text = "mirror"})
                   : image;
}

/* What resample reads of its input depends on the matrix. So one that is still to be computed is
 * waited for, by a node whose state has the call's arguments. Its inputs keep those alive. */
typedef struct deferred {
    arguments args;
    vx_interpolation interpolation; /* as chosen for the image */
    voxcl_info result;
} deferred;

static voxcl_status infer_deferred(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    *vx_node_output(node) = ((const deferred *)node->state)->result;
    VX_TRY(vx_node_add_input(node, args->transform, true));
    return args->like ? vx_node_add_input(node, args->like, true) : VOXCL_OK;
}

static vx_result *resample_when_known(vx_iteration *it)
{
    const deferred *d = it->node->state;
    const arguments *args = &d->args;
    if (!vx_compute(it, 0.5, args->transform))
        return NULL;
    vx_result *result =
        vx_call(&it->builder, "resample", it->node->inputs[0].result, VX_SAME_ARGS(args),
                {"interpolation", .text = vx_interpolation_names[d->interpolation]});
    if (!result)
        vx_add_context(vx_failed(), "resample");
    return result;
}

static const vx_op deferred_op = {
    .name = "resample",
    .kind = VX_ITERATIVE,
    .state_size = sizeof(deferred),
    .infer = infer_deferred,
    .iterate = resample_when_known,
};

/* `model` is the result without the matrix, which has no bearing on its type and grid. */
static vx_result *defer(vx_builder *b, vx_result *input, const arguments *args,
                        const vx_result *model)
{
    const vx_sampler *sampler = model->node->state;
    const deferred d = {*args, sampler->interpolation, model->info};
    return vx_step(b, &deferred_op, &d, input);
}

static vx_result *through_field(vx_builder *b, vx_result *input, const arguments *args)
{
    vx_result *field = args->transform, *like = args->like;
    if (vx_add_context(vx_check_field(&field->info, vx_dimensions(&input->info)), "transform") !=
        VOXCL_OK)
        return NULL;
    if ((VX_GIVEN(args, spacing) || VX_GIVEN(args, size)) &&
        !(like = vx_call(b, "resample", field, {"spacing", .arg = VX_ARG(args, spacing)},
                         {"size", .arg = VX_ARG(args, size)})))
        return NULL;
    if (args->inverse)
        field = vx_call(b, "invert_field", field,
                        {"like", .arg = &(vx_arg){like != NULL, .result = like}});
    else
        field = vx_field_like(b, field, like);
    return vx_call(b, "warp", input, {"field", .result = field},
                   {"interpolation", .arg = VX_ARG(args, sampling.interpolation)},
                   {"fill", .arg = VX_ARG(args, sampling.fill)});
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    if (check_args(&input->info, args) != VOXCL_OK)
        return NULL;
    if (has_field(args))
        return through_field(b, input, args);
    const bool waits = args->transform && vx_is_lazy(args->transform);
    resampling r = {0};
    if (plan(&r, input->info, args) != VOXCL_OK)
        return NULL;
    vx_result *source = args->antialias ? antialias(b, input, &r.sampler.map) : input;
    vx_result *result = vx_step(b, &sampling_op, &r, source);
    return result && waits ? defer(b, input, args, result) : result;
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    vx_sampler_lineage(result, has_field(args) && !args->like ? args->transform : args->like, from);
    from->is_moved = args->transform;
}

const vx_op vx_op_resample = {
    .name = "resample",
    .values = VX_SAME_VALUES,
    .family = "geometry",
    .summary = "Interpolate onto another grid",
    .details =
        "ITK's Resample. The grid is that of spacing, size or like, or with only a transform the "
        "image's own. A new spacing h' gives floor(n * h / h' + 0.5) voxels, at least 1, and keeps "
        "the image's outer corner in place. With spacing or size alone, a point past the edge "
        "takes the value there; otherwise a point is inside if its index is in [-0.5, n - 0.5), "
        "and the rest take fill. On a sheared grid, spacing gives a perpendicular one that holds "
        "all of the image, whose new corners are 0 for masks and labels, and fill if that is "
        "given. "
        "Unknown geometry counts as a spacing of 1 at the origin, but an image with none at all "
        "shares the grid of any of its shape. nearest rounds half up and keeps "
        "the type and the role; the others give float32, or float64 from float64. linear is "
        "clamped at the edge. cubic is the B-spline of SciPy's map_coordinates with mode='mirror'; "
        "a NaN spoils it for about 13 voxels around, or 18 in float64. labels is ITK's "
        "LabelLinear. "
        "Give antialias when shrinking by much. With a field as the transform this is warp, on the "
        "field's grid unless another is given.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
