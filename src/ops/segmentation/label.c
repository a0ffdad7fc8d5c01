#include "algo/common/label_keys.h"
#include "algo/components/components.h"
#include "algo/footprint/neighbourhood.h"

typedef struct arguments {
    vx_args base;
    vx_connectivity connectivity;
    bool slices;
    vx_result *footprint;
} arguments;

static const vx_param params[] = {
    VX_CONNECTIVITY_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {VX_PARAM(arguments, footprint, MATRIX),
     .help = "In place of connectivity and slices, any neighbours: a voxel is "
             "connected to those under the non-zero cells of this, centred on it at "
             "size / 2. It is slower, and needs each time point whole on the device."},
    {0},
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const bool labels = input->info.role == VOXCL_LABELS;
    if (args->footprint) {
        if (VX_GIVEN(args, connectivity) || VX_GIVEN(args, slices))
            return vx_refuse("footprint= takes the place of connectivity= and slices=");
        return vx_call(b, "keep_labels", vx_first_voxels(b, input, args, &args->footprint),
                       {"renumber", .text = "true"});
    }
    const vx_components rule = {args->connectivity, args->slices, VX_NUMBERS,
                                labels ? VX_EQUAL_FOREGROUND : VX_ANY_FOREGROUND};
    return vx_components_of(b, labels ? vx_keys_of_labels(b, input, VX_RISING) : input, rule);
}

const vx_op vx_op_label = {
    .name = "label",
    .family = "segmentation",
    .summary = "Number the connected objects",
    .details = "SciPy's label: any value but 0 is foreground, and objects are numbered from 1 in "
               "the raster order of their first voxels, the same on every device. Each time point "
               "is numbered alone; with slices, the numbers go on from slice to slice. Gives "
               "uint32, and reports count. On labels only equal values are connected, so objects "
               "that touch stay apart, and each piece of an object gets a number of its own.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
