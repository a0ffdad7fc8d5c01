/* erode, and dilate, which takes the maximum over the footprint reflected. */
#include <math.h>

#include "ops/morphology/heights.h"
#include "ops/morphology/morphology.h"

enum {
    BALL,
    BOX,
};

static const char *const shapes[] = {[BALL] = "ball", [BOX] = "box", NULL};

typedef struct arguments {
    vx_args base;
    vx_per_axis radius;
    int shape;
    vx_result *footprint;
    vx_result *heights; /* only erode and dilate have this */
    vx_edge edge;
    bool slices;
} arguments;

#define FLAT_PARAMS                                                                                \
    {VX_PARAM(arguments, radius, LENGTHS), .maximum = VX_MAX_RADIUS,                               \
     .help = "How far the shape reaches. Give this or footprint."},                                \
        {VX_PARAM(arguments, shape, CHOICE), .choices = shapes, .fallback = "ball",                \
         .help = "A ball holds the offsets d with sum((d / radius)^2) <= 1; a box reaches "        \
                 "floor(radius)."},                                                                \
        {VX_PARAM(arguments, footprint, MATRIX),                                                   \
         .help = "Any shape: the non-zero voxels of an image, or of text such as "                 \
                 "0,1,0;1,1,1;0,1,0, centred at size / 2."},                                       \
        {VX_NAMED_PARAM("border", arguments, edge.border, CHOICE), .choices = vx_border_names,     \
         .help = "What lies outside the image, by SciPy's names. Without it, voxels outside "      \
                 "are ignored."},                                                                  \
        VX_FILL_PARAM(arguments), VX_SLICES_PARAM(arguments)

const vx_param vx_morphology_params[] = {FLAT_PARAMS, {0}};

static const vx_param params[] = {
    FLAT_PARAMS,
    {VX_PARAM(arguments, heights, MATRIX),
     .help = "In place of radius and footprint, a shape that is not flat, as SciPy's "
             "structure: what erode subtracts from each voxel of the window, and dilate "
             "adds. -inf is outside the window. Gives float32, or float64 from float64."},
    {0},
};

vx_result *vx_footprint_of(const void *parsed)
{
    const arguments *args = parsed;
    return args->footprint;
}

voxcl_status vx_window_of(const void *parsed, const voxcl_info *image, vx_fold fold, bool flipped,
                          vx_window *window)
{
    const arguments *args = parsed;
    *window = (vx_window){{.fold = fold}, .is_footprint = args->footprint, .flipped = flipped};
    vx_stencil *stencil = &window->stencil;
    const bool slices = args->slices;
    VX_TRY(vx_stencil_set_border(stencil, args, &args->edge));
    VX_TRY(vx_check_fill(stencil->fill, image->type));
    stencil->fill = vx_number_cast(stencil->fill, image->type);
    if (!VX_GIVEN(args, edge.border)) {
        stencil->border = VX_CONSTANT;
        stencil->fill = fold == VX_MAX ? vx_type_lowest(image->type) : vx_type_highest(image->type);
    }

    if (args->heights)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "heights: labels name objects, and take no heights");
    if (!window->is_footprint && !VX_GIVEN(args, radius))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "radius= or footprint= is required");
    if (!window->is_footprint) {
        VX_TRY(vx_args_radius(args, &args->radius, image, slices, window->radius));
        vx_window_fit(window, args->shape == BOX, image);
        return VOXCL_OK;
    }
    if (VX_GIVEN(args, radius) || VX_GIVEN(args, shape))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "footprint= takes the place of radius= and shape=");
    VX_TRY(vx_stencil_size_like(stencil, args, &args->footprint, image, flipped, slices));
    return vx_check_footprint(args->footprint);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    node->inputs[1].on_host = true; /* any footprint */
    return VOXCL_OK;
}

#define FOLD_OP(op_name)                                                                           \
    {                                                                                              \
        .name = (op_name), .kind = VX_STENCIL, .many_frames = true,                                \
        .state_size = sizeof(vx_window), .infer = infer, .region = vx_stencil_region,              \
        .run = vx_run_window, .scratch = vx_window_scratch, .explain = vx_stencil_explain          \
    }

static const vx_op minimum_op = FOLD_OP("erode"), maximum_op = FOLD_OP("dilate");

vx_result *vx_fold_windows(vx_builder *builder, vx_result *image, const vx_window *window,
                           vx_result *footprint)
{
    return vx_add_step(builder, window->stencil.fold == VX_MIN ? &minimum_op : &maximum_op, window,
                       (vx_result *[]){image, footprint}, footprint ? 2 : 1);
}

static vx_result *fold_with_heights(vx_builder *b, vx_result *input, const arguments *args,
                                    vx_fold how)
{
    if (VX_GIVEN(args, radius) || VX_GIVEN(args, shape) || args->footprint)
        return vx_refuse("heights= takes the place of radius=, shape= and footprint=");
    vx_stencil stencil = {.fold = how};
    if (vx_stencil_set_border(&stencil, args, &args->edge) != VOXCL_OK ||
        vx_stencil_size_like(&stencil, args, &args->heights, &input->info, how == VX_MAX,
                             args->slices) != VOXCL_OK)
        return NULL;
    if (!VX_GIVEN(args, edge.border)) {
        stencil.border = VX_CONSTANT;
        stencil.fill = vx_double(how == VX_MAX ? -INFINITY : INFINITY);
    }
    return vx_fold_with_heights(b, input, &stencil, args->heights);
}

static vx_result *fold(vx_builder *b, vx_result *input, const arguments *args, vx_fold how)
{
    if (args->heights)
        return fold_with_heights(b, input, args, how);
    vx_window window;
    if (vx_window_of(args, &input->info, how, how == VX_MAX, &window) != VOXCL_OK)
        return NULL;
    return vx_fold_windows(b, input, &window, vx_footprint_of(args));
}

static vx_result *erode(vx_builder *b, vx_result *input, const void *args)
{
    return fold(b, input, args, VX_MIN);
}

static vx_result *dilate(vx_builder *b, vx_result *input, const void *args)
{
    return fold(b, input, args, VX_MAX);
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    if (args->heights)
        from->values = VX_SAME_SCALE;
}

#define SHARED                                                                                     \
    .family = "morphology", .params = params, .lineage = lineage, .kind = VX_COMPOSITE,            \
    .apply = vx_apply_widest

const vx_op vx_op_erode = {
    .name = "erode",
    .values = VX_SAME_VALUES,
    .summary = "Shrink bright objects: the minimum of each neighbourhood",
    .details = "SciPy's grey_erosion, for masks too. Voxels outside the image are ignored, so it "
               "does not eat the border. Exact, and keeps the type. A NaN in the window gives NaN. "
               "A large box takes little longer than a small one; a ball's time grows with its "
               "radius in 2D, and with its square in 3D.\n\n"
               "On labels each object shrinks alone, from its neighbours as from the background.",
    SHARED,
    .compose = erode,
    .on_labels = vx_erode_labels,
};

const vx_op vx_op_dilate = {
    .name = "dilate",
    .values = VX_SAME_VALUES,
    .summary = "Grow bright objects: the maximum of each neighbourhood",
    .details =
        "SciPy's grey_dilation, which turns an asymmetric footprint round. Voxels outside "
        "the image are ignored. Exact, and keeps the type. A NaN in the window gives NaN.\n\n"
        "On labels it is scikit-image's expand_labels: objects grow into the background only, "
        "where each voxel takes the nearest one in its window, and the lower label of two that are "
        "as near. Distances are in units of the radius along each axis.",
    SHARED,
    .compose = dilate,
    .on_labels = vx_dilate_labels,
};
