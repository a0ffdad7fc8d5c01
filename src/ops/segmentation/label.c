#include "ops/segmentation/components.h"

enum {
    CONNECTIVITY,
    SLICES,
};

static const voxcl_param_info params[] = {
    [CONNECTIVITY] = VX_CONNECTIVITY_PARAM,
    [SLICES] = VX_SLICES_PARAM,
    {0},
};

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    *(vx_components *)node->state = (vx_components){
        .connectivity = (vx_connectivity)args->at[CONNECTIVITY].number.i,
        .slices = args->at[SLICES].number.i,
        .painting = VX_NUMBERS,
    };
    vx_node_output(node)->type = VOXCL_UINT32;
    vx_node_output(node)->role = VOXCL_LABELS;
    node->has_table = true;
    return vx_require_one_channel(vx_node_input(node, 0));
}

const vx_op vx_op_label = {
    .name = "label",
    .family = "segmentation",
    .summary = "Number the connected objects",
    .details = "SciPy's label: any value but 0 is foreground, and objects are numbered from 1 in "
               "the raster order of their first voxels, the same on every device. Each time point "
               "is numbered alone; with slices, the numbers go on from slice to slice. Gives "
               "uint32, and reports count.",
    .params = params,
    .kind = VX_GLOBAL,
    .state_size = sizeof(vx_components),
    .sweeps = 1,
    .writes_apart = true,
    .infer = infer,
    .run = vx_components_run,
    .scratch = vx_components_scratch,
};
