/* crop, and pad, which is a crop that reaches outside. */
#include <inttypes.h>
#include <math.h>

#include "ops/geometry/selection.h"

#define VOXELS_PARAM(type, field, text)                                                            \
    {                                                                                              \
        VX_PARAM(type, field, LENGTHS), .fallback = "0", .maximum = 1e12, .help = (text),          \
    }

typedef struct crop_arguments {
    vx_args base;
    vx_per_axis start, size, margin;
    vx_result *mask;
} crop_arguments;

static const vx_param crop_params[] = {
    VOXELS_PARAM(crop_arguments, start, "The first voxel that is kept, from 0."),
    VOXELS_PARAM(crop_arguments, size, "How many are kept. 0 keeps the rest of an axis."),
    {VX_PARAM(crop_arguments, mask, IMAGE),
     .help = "In place of those two: keep the box around all that is not 0 in this image."},
    VOXELS_PARAM(crop_arguments, margin,
                 "How much to keep around that box, where the image has it."),
    {0},
};

typedef struct pad_arguments {
    vx_args base;
    vx_per_axis before, after;
    vx_edge edge;
} pad_arguments;

static const vx_param pad_params[] = {
    VOXELS_PARAM(pad_arguments, before, "How many voxels to add before the first."),
    VOXELS_PARAM(pad_arguments, after, "How many to add after the last."),
    VX_BORDER_PARAM(pad_arguments),
    VX_FILL_PARAM(pad_arguments),
    {0},
};

/* A physical length goes to the nearest whole number of voxels, which must be at least `least` if
 * the length is not 0. */
static voxcl_status whole_voxels(const void *args, const vx_per_axis *given,
                                 const voxcl_info *image, int64_t least, int64_t voxels[3])
{
    double lengths[3];
    VX_TRY(vx_args_per_axis(args, given, image, lengths));
    for (int axis = 0; axis < 3; axis++) {
        if (!*given->unit && lengths[axis] != floor(lengths[axis]))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: %g is not a whole number of voxels",
                           vx_param_of(args, given)->name, lengths[axis]);
        voxels[axis] = lengths[axis] > 0 ? vx_max(llround(lengths[axis]), least) : 0;
    }
    return VOXCL_OK;
}

/* In the unit that the user gave it in. */
static voxcl_status refuse_length(const void *args, const vx_per_axis *given, int axis,
                                  int64_t voxels, int64_t most, const voxcl_info *image,
                                  const char *cure)
{
    const double step =
        *given->unit ? image->spacing[axis] * vx_unit_ratio(image->unit, given->unit) : 1;
    return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: %.15g%s along %c is outside the range 0 to %.*g%s%s",
                   vx_param_of(args, given)->name,
                   *given->unit ? given->value[axis] : (double)voxels, given->unit,
                   VX_AXIS_LETTERS[axis], *given->unit ? 6 : 15, (double)most * step, given->unit,
                   cure);
}

static voxcl_status select_given_box(const voxcl_info *input, const crop_arguments *args,
                                     vx_selection *selection)
{
    if (VX_GIVEN(args, margin))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "margin= has no effect without mask=");
    int64_t start[3], size[3];
    VX_TRY(whole_voxels(args, &args->start, input, 0, start));
    VX_TRY(whole_voxels(args, &args->size, input, 1, size));
    for (int axis = 0; axis < 3; axis++) {
        const int64_t rest = input->shape[axis] - start[axis];
        if (rest < 1)
            return refuse_length(args, &args->start, axis, start[axis], input->shape[axis] - 1,
                                 input, "");
        if (size[axis] > rest)
            return refuse_length(args, &args->size, axis, size[axis], rest, input,
                                 "; to reach past the image, pad it first");
        selection->along[axis].start = start[axis];
        selection->along[axis].count = size[axis] ? size[axis] : rest;
    }
    return VOXCL_OK;
}

/* The box that holds those of all the rows of a table from `measure`. */
static vx_box joined_box(const vx_rows *objects)
{
    static const char *const names[][2] = {
        {"start_x", "stop_x"}, {"start_y", "stop_y"}, {"start_z", "stop_z"}};
    vx_box all = {0};
    for (size_t row = 0; row < objects->count; row++) {
        vx_box own = {.stop = {1, 1, 1, 1}};
        for (int axis = 0; axis < 3 && vx_rows_find(objects, names[axis][0]); axis++) {
            own.start[axis] = vx_column_number(vx_rows_find(objects, names[axis][0]), row).i;
            own.stop[axis] = vx_column_number(vx_rows_find(objects, names[axis][1]), row).i;
        }
        all = vx_box_join(all, &own);
    }
    return all;
}

static voxcl_status select_mask_box(vx_builder *b, const vx_result *input,
                                    const crop_arguments *args, vx_selection *selection)
{
    if (VX_GIVEN(args, start) || VX_GIVEN(args, size))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "give either mask=, or start= and size=");
    int64_t margin[3];
    VX_TRY(whole_voxels(args, &args->margin, &input->info, 0, margin));
    vx_result *objects =
        vx_call(b, "measure", vx_foreground(b, vx_companion(b, input, args, &args->mask)), {0});
    VX_TRY(vx_compute_now(b, objects));
    const vx_box box = joined_box(&objects->rows);
    if (vx_box_voxels(&box) == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "mask: it is all 0, and an image cannot be empty");
    for (int axis = 0; axis < 3; axis++) {
        vx_stride *along = &selection->along[axis];
        along->start = vx_max(box.start[axis] - margin[axis], 0);
        along->count = vx_min(box.stop[axis] + margin[axis], along->count) - along->start;
    }
    return VOXCL_OK;
}

static voxcl_status infer_crop(vx_node *node, const void *parsed)
{
    const crop_arguments *args = parsed;
    const vx_result *input = node->inputs[0].result;
    vx_selection selection = vx_select_all(&input->info);
    vx_builder builder = {.args = args};
    const voxcl_status status = args->mask ? select_mask_box(&builder, input, args, &selection)
                                           : select_given_box(&input->info, args, &selection);
    vx_builder_finish(&builder, NULL);
    return status == VOXCL_OK ? vx_select(node, &selection) : status;
}

static voxcl_status infer_pad(vx_node *node, const void *parsed)
{
    const pad_arguments *args = parsed;
    const voxcl_info *input = vx_node_input(node, 0);
    int64_t before[3], after[3];
    VX_TRY(whole_voxels(args, &args->before, input, 0, before));
    VX_TRY(whole_voxels(args, &args->after, input, 0, after));
    vx_selection selection = vx_select_all(input);
    selection.border = args->edge.border;
    selection.fill = args->edge.fill;
    if (VX_GIVEN(args, edge.fill) && selection.border != VX_CONSTANT)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "fill= has no effect without border=constant");
    VX_TRY(vx_check_fill(selection.fill, input->type));
    for (int axis = 0; axis < 3; axis++) {
        selection.along[axis].start = -before[axis];
        selection.along[axis].count += before[axis] + after[axis];
    }
    vx_note_fill(node, selection.fill);
    return vx_select(node, &selection);
}

const vx_op vx_op_crop = {
    .name = "crop",
    .values = VX_SAME_VALUES,
    .summary = "Keep a box of voxels",
    .details =
        "Keeps the type, and every voxel keeps its place in the world. A physical length "
        "goes to the nearest voxel. Steps before this one compute only what the box needs.\n\n"
        "With mask, one box holds all its time points. The result's shape depends on the "
        "mask's values, so the mask is computed when this step is called, even for "
        "--explain.",
    .params = crop_params,
    .infer = infer_crop,
    VX_SELECTION_OP,
};

const vx_op vx_op_pad = {
    .name = "pad",
    .values = VX_SAME_VALUES,
    .summary = "Add voxels around the image",
    .details = "NumPy's pad, at any width. Keeps the type, which must hold fill, and every voxel "
               "keeps its place in the world. A physical length goes to the nearest voxel.",
    .params = pad_params,
    .infer = infer_pad,
    VX_SELECTION_OP,
};
