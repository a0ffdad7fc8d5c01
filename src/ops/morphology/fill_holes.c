/* The components of the background, with seeds on the image's border. */
#include "algo/components/components.h"
#include "algo/components/holes.h"

typedef struct arguments {
    vx_args base;
    bool slices;
} arguments;

static const vx_param params[] = {
    VX_SLICES_PARAM(arguments),
    {0},
};

static voxcl_status infer_classes(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    const voxcl_info *input = vx_node_input(node, 0);
    int64_t *sizes = node->state;
    for (voxcl_axis axis = 0; axis < 3; axis++)
        if (vx_has_axis(input, axis) && !(axis == VOXCL_Z && args->slices))
            sizes[axis] = input->shape[axis];
    vx_node_output(node)->type = VOXCL_UINT8;
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    const int64_t *sizes = node->state;
    return (vx_formula){
        .file = "ops/morphology/fill_holes.cl",
        .placed = true,
        .defines = {{"SAMPLES", vx_node_input(node, 0)->shape[VOXCL_C]}},
        .scalars = {{VOXCL_INT64, vx_int(sizes[VOXCL_X])},
                    {VOXCL_INT64, vx_int(sizes[VOXCL_Y])},
                    {VOXCL_INT64, vx_int(sizes[VOXCL_Z])}},
    };
}

static const vx_op classes_op = {
    .name = "background",
    .kind = VX_POINT,
    .state_size = 3 * sizeof(int64_t),
    .infer = infer_classes,
    .formula = formula,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    return vx_components_of(b, vx_step(b, &classes_op, NULL, input),
                            (vx_components){VX_FACE, args->slices, .painting = VX_ALL_BUT_SEEDED});
}

static vx_result *on_labels(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    return vx_fill_each_object(b, input, args->slices);
}

const vx_op vx_op_fill_holes = {
    .name = "fill_holes",
    .values = VX_SAME_VALUES,
    .family = "morphology",
    .summary = "Fill the background that objects enclose",
    .details = "SciPy's binary_fill_holes: any value but 0 is foreground, and a hole is background "
               "with no path through faces to the image's border. A tube that is open at an end "
               "is no hole, unless slices is set. Gives a mask.\n\n"
               "On labels it keeps the type, and fills the background that one object encloses "
               "alone, with the innermost such label. Other objects in a hole stay.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .on_labels = on_labels,
};
