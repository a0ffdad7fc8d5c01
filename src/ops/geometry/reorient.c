/* Any order of the axes comes from exchanging y and z, then x and y, then y and z again. */
#include <string.h>

#include "base/orientation.h"
#include "ops/geometry/selection.h"

typedef struct arguments {
    vx_args base;
    const char *to, *assume;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, to, TEXT), .fallback = "RAS",
     .help = "The sides of the patient that x, y and z are to point to: L or R, A or P, and "
             "S or I, in any order."},
    {VX_PARAM(arguments, assume, TEXT),
     .help = "Those that they point to now, for an image that has no direction."},
    {0},
};

typedef struct orientation {
    vx_heading of[3];
} orientation;

static voxcl_status read_code(const arguments *args, const char *const *field, orientation *code)
{
    const char *text = *field;
    unsigned seen = 0; /* the world's axes */
    for (int axis = 0; axis < 3 && strlen(text) == 3; axis++) {
        for (int i = 0; VX_HEADING_LETTERS[i]; i++) {
            if (vx_lower(VX_HEADING_LETTERS[i]) == vx_lower(text[axis])) {
                code->of[axis] = (vx_heading){i / 2, i % 2};
                seen |= 1U << i / 2;
            }
        }
    }
    return seen == VX_XYZ ? VOXCL_OK
                          : vx_fail(VOXCL_ERROR_ARGUMENT,
                                    "%s: '%s' is not one each of L or R, A or P, and S or I, such "
                                    "as RAS",
                                    vx_param_of(args, field)->name, text);
}

static voxcl_status infer_assumed(vx_node *node, const void *args)
{
    (void)args;
    const orientation *code = node->state;
    voxcl_info *output = vx_node_output(node);
    memset(output->direction, 0, sizeof output->direction);
    for (int axis = 0; axis < 3; axis++)
        output->direction[3 * code->of[axis].axis + axis] = code->of[axis].negative ? -1 : 1;
    output->has_direction = true;
    return VOXCL_OK;
}

static vx_formula same_values(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    return vx_cast_formula(node->images.items->type, node->images.items->type);
}

static const vx_op assume_op = {
    .name = "assume direction",
    .kind = VX_POINT,
    .state_size = sizeof(orientation),
    .infer = infer_assumed,
    .formula = same_values,
};

static vx_result *with_direction(vx_builder *b, vx_result *input, const arguments *args)
{
    if (input->info.has_direction)
        return args->assume ? vx_refuse("assume: the image has a direction of its own") : input;
    if (!args->assume)
        return vx_refuse("the image has no direction; say where x, y and z point with assume=, "
                         "such as assume=LPS");
    orientation code;
    return read_code(args, &args->assume, &code) == VOXCL_OK ? vx_step(b, &assume_op, &code, input)
                                                             : NULL;
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    orientation to;
    vx_result *image =
        read_code(args, &args->to, &to) == VOXCL_OK ? with_direction(b, input, args) : NULL;
    if (!image)
        return NULL;
    /* The axes that the image has, in the order that they are wanted in, and then the others. */
    int order[3] = {VOXCL_X, VOXCL_Y, VOXCL_Z}, count = 0;
    vx_selection first = vx_select_all(&image->info);
    for (int place = 0; place < 3; place++) {
        for (int axis = 0; axis < 3; axis++) {
            const vx_heading heading = vx_heading_of(&image->info, axis);
            if (heading.axis != to.of[place].axis || !vx_has_axis(&image->info, (voxcl_axis)axis))
                continue;
            order[count++] = axis;
            if (heading.negative != to.of[place].negative)
                first.along[axis] = vx_reversed(first.along[axis].count);
        }
    }
    first.exchanges_yz = order[0] == VOXCL_Z || (order[0] == VOXCL_X && order[1] == VOXCL_Z);
    image = vx_add_selection(b, image, &first);
    if (order[0] == VOXCL_X)
        return image;
    image = vx_transpose(b, image);
    if (!image || order[1] == VOXCL_X)
        return image;
    vx_selection last = vx_select_all(&image->info);
    last.exchanges_yz = true;
    return vx_add_selection(b, image, &last);
}

const vx_op vx_op_reorient = {
    .name = "reorient",
    .values = VX_SAME_VALUES,
    .family = "geometry",
    .summary = "Permute and flip the axes to point to given sides of the patient",
    .details = "ITK's DICOMOrient, and with RAS nibabel's as_closest_canonical. Nothing is "
               "interpolated, and every voxel keeps its place in the world, so an oblique image "
               "stays oblique. A 2D image keeps its two axes, in the order that they have in to. "
               "voxcl info shows an image's code.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
