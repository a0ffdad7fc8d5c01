/* erode, and dilate, which takes the maximum over the footprint turned round. */
#include "ops/morphology/morphology.h"
#include "ops/morphology/window.h"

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

static voxcl_status take_radius(vx_node *node, const vx_args *args)
{
    vx_window *window = node->state;
    const voxcl_info *input = vx_node_input(node, 0);
    VX_TRY(vx_args_per_axis(args, RADIUS, input, window->radius));
    if (args->at[SLICES].number.i)
        window->radius[VOXCL_Z] = 0;
    vx_window_fit(window, args->at[SHAPE].number.i == BOX, input);
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    vx_stencil *stencil = node->state;
    const voxcl_info *input = vx_node_input(node, 0);
    const bool dilates = node->op == &vx_op_dilate;
    stencil->fold = dilates ? VX_MAX : VX_MIN;
    VX_TRY(vx_stencil_set_border(stencil, args, BORDER));
    VX_TRY(vx_check_fill(stencil->fill, input->type));
    stencil->fill = vx_number_cast(stencil->fill, input->type);
    if (!args->at[BORDER].given) {
        stencil->border = VX_CONSTANT;
        stencil->fill = dilates ? vx_type_lowest(input->type) : vx_type_highest(input->type);
    }

    if (!args->at[FOOTPRINT].given && !args->at[RADIUS].given)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "radius= or footprint= is required");
    if (!args->at[FOOTPRINT].given)
        return take_radius(node, args);
    if (args->at[RADIUS].given || args->at[SHAPE].given)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "footprint= takes the place of radius= and shape=");
    VX_TRY(vx_stencil_from_image(node, args, FOOTPRINT, dilates, args->at[SLICES].number.i));
    return vx_check_footprint(args->at[FOOTPRINT].result);
}

#define SHARED                                                                                     \
    .family = "morphology", .params = vx_morphology_params, .kind = VX_STENCIL,                    \
    .state_size = sizeof(vx_window), .infer = infer, .region = vx_stencil_region,                  \
    .run = vx_run_window, .scratch = vx_window_scratch, .explain = vx_stencil_explain,             \
    .apply = vx_apply_widest

const vx_op vx_op_erode = {
    .name = "erode",
    .summary = "Shrink bright objects: the minimum of each neighbourhood",
    .details = "SciPy's grey_erosion, for masks too. Voxels outside the image are ignored, so it "
               "does not eat the border. Exact, and keeps the type. A NaN in the window gives NaN. "
               "A large box takes little longer than a small one; a ball's time grows with its "
               "radius in 2D, and with its square in 3D.",
    SHARED,
};

const vx_op vx_op_dilate = {
    .name = "dilate",
    .summary = "Grow bright objects: the maximum of each neighbourhood",
    .details = "SciPy's grey_dilation, which turns an asymmetric footprint round. Voxels outside "
               "the image are ignored. Exact, and keeps the type. A NaN in the window gives NaN.",
    SHARED,
};
