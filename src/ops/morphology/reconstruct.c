/* The flood in algo/flood needs a marker of the image's own type that lies under it, and no NaN. */
#include "algo/flood/flood.h"

enum {
    FACE,
    FULL,
};

static const char *const connectivity_names[] = {[FACE] = "face", [FULL] = "full", NULL};

typedef struct arguments {
    vx_args base;
    vx_result *marker;
    int connectivity;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, marker, IMAGE), .required = true,
     .help = "The values that spread. A mask or labels are seeds, from which the "
             "image's own values spread."},
    {VX_PARAM(arguments, connectivity, CHOICE), .choices = connectivity_names, .fallback = "full",
     .help = "Whether values spread only through faces, or through corners too."},
    VX_SLICES_PARAM(arguments),
    {0},
};

static vx_result *calculate(vx_builder *b, const char *expression, vx_result *image,
                            vx_result *other)
{
    if (!image)
        return NULL;
    return vx_call(b, "calc", image, {"expr", .text = expression}, {"b", .result = other},
                   {"type", .text = voxcl_type_name(image->info.type)});
}

static vx_result *starts_under(vx_builder *b, vx_result *image, vx_result *marker)
{
    if (!image || !marker)
        return NULL;
    if (vx_is_segmentation(&marker->info) || image->info.role == VOXCL_MASK) {
        const bool is_mask = image->info.role == VOXCL_MASK;
        return vx_call(b, "mask", image, {"mask", .result = marker},
                       {"fill", .number = is_mask ? vx_int(0) : vx_type_lowest(image->info.type)});
    }
    const bool may_have_nan = vx_is_float(marker->info.type);
    return calculate(b, may_have_nan ? "isnan(b) ? -inf : min(a, b)" : "min(a, b)", image, marker);
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const bool may_have_nan = vx_is_float(input->info.type) && input->info.role != VOXCL_MASK;
    vx_result *image = may_have_nan ? calculate(b, "a == b ? a : -inf", input, input) : input;
    vx_result *starts = starts_under(b, image, args->marker);
    if (vx_add_context(starts ? VOXCL_OK : vx_failed(), "marker") != VOXCL_OK)
        return NULL;
    if (vx_info_samples(&starts->info) != vx_info_samples(&input->info))
        return vx_refuse("marker: it has slices, time points or channels that the image lacks");
    vx_result *rebuilt = vx_reconstruct(b, image, starts, args->connectivity == FULL, args->slices);
    return may_have_nan ? calculate(b, "b == b ? a : nan", rebuilt, input) : rebuilt;
}

static vx_result *on_labels(vx_builder *b, vx_result *input, const void *args)
{
    vx_result *reached = vx_call(b, "reconstruct", vx_foreground(b, input), VX_SAME_ARGS(args));
    return vx_call(b, "mask", input, {"mask", .result = reached});
}

const vx_op vx_op_reconstruct = {
    .name = "reconstruct",
    .values = VX_SAME_SCALE,
    .family = "morphology",
    .summary = "Grow a marker as far as the image lets it: reconstruction by dilation",
    .details =
        "scikit-image's reconstruction: each voxel gets the highest value that can spread to it "
        "from the marker without ever being above the image. A marker that is above the image is "
        "lowered to it. Exact, and keeps the type. A NaN stays, and lets nothing through.\n\n"
        "On a mask it keeps the pieces that hold a voxel where the marker is not 0, which grows "
        "regions from seeds. On labels it does the same, and keeps their numbers; objects that "
        "touch are one piece. It needs each time point whole on the device.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .on_labels = on_labels,
};
