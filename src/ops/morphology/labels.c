/* Morphology on labels, for all the objects at once. Where it can, it is the grey operations on the
 * labels' keys. */
#include "algo/common/label_keys.h"
#include "ops/morphology/label_windows.h"
#include "ops/morphology/morphology.h"

/* The windows of one call: of an erosion, of the maximum over the same voxels, and of a dilation.
 */
typedef struct windows {
    vx_window least, greatest, dilation;
    vx_result *footprint;
} windows;

static voxcl_status find_windows(const void *args, const vx_result *keys, windows *w)
{
    if (!keys)
        return vx_failed();
    w->footprint = vx_footprint_of(args);
    VX_TRY(vx_window_of(args, &keys->info, VX_MIN, false, &w->least));
    VX_TRY(vx_window_of(args, &keys->info, VX_MAX, false, &w->greatest));
    VX_TRY(vx_window_of(args, &keys->info, VX_MAX, true, &w->dilation));
    if (w->dilation.stencil.fill.u != 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "fill: outside an image of labels there is only 0");
    return VOXCL_OK;
}

/* A border that mirrors a ball or a box shows only objects that are nearer inside the image, so
 * for growing it is the same as none. */
static voxcl_status ignore_mirrors(const void *args, const vx_result *keys, windows *w)
{
    VX_TRY(find_windows(args, keys, w));
    const vx_border border = w->dilation.stencil.border;
    if (border == VX_CONSTANT)
        return VOXCL_OK;
    if (border == VX_WRAP || w->footprint)
        return vx_fail(
            VOXCL_ERROR_ARGUMENT,
            "border: labels do not grow from across a border; pad them first, with border=%s",
            vx_border_names[border]);
    w->least.stencil.border = w->greatest.stencil.border = w->dilation.stencil.border = VX_CONSTANT;
    w->least.stencil.fill = vx_type_highest(keys->info.type);
    return VOXCL_OK;
}

/* A window lies in one object if its least and its greatest key agree. */
vx_result *vx_erode_labels(vx_builder *b, vx_result *input, const void *args)
{
    vx_result *keys = vx_keys_of_labels(b, input, VX_RISING);
    windows w;
    if (find_windows(args, keys, &w) != VOXCL_OK)
        return NULL;
    vx_result *eroded = vx_calc_keys(b, "b == c && (a == b || !a) ? b : 0", keys,
                                     vx_fold_windows(b, keys, &w.least, w.footprint),
                                     vx_fold_windows(b, keys, &w.greatest, w.footprint));
    return vx_labels_of_keys(b, eroded, input, VX_RISING);
}

vx_result *vx_dilate_labels(vx_builder *b, vx_result *input, const void *args)
{
    vx_result *keys = vx_keys_of_labels(b, input, VX_RISING);
    windows w;
    if (ignore_mirrors(args, keys, &w) != VOXCL_OK)
        return NULL;
    vx_result *grown = w.footprint ? vx_nearest_in_footprint(b, keys, &w.dilation, w.footprint)
                                   : vx_nearest_in_radius(b, keys, &w.dilation);
    return vx_labels_of_keys(b, grown, input, VX_RISING);
}

/* Windows that lie in one object cover only that object, so their union needs no labels. */
vx_result *vx_open_labels(vx_builder *b, vx_result *input, const void *args)
{
    vx_result *keys = vx_keys_of_labels(b, input, VX_RISING);
    windows w;
    if (find_windows(args, keys, &w) != VOXCL_OK)
        return NULL;
    vx_result *fits = vx_call(b, "calc", vx_fold_windows(b, keys, &w.least, w.footprint),
                              {"expr", .text = "a == b && a"},
                              {"b", .result = vx_fold_windows(b, keys, &w.greatest, w.footprint)});
    return vx_call(b, "mask", input,
                   {"mask", .result = vx_fold_windows(b, fits, &w.dilation, w.footprint)});
}

/* A voxel is in an object's closing if every window that covers it meets that object. Of those
 * windows' greatest keys, the least is the best that it can get, and it surely gets that if the
 * greatest is the same. Only where objects are near each other must the windows be searched. */
vx_result *vx_close_labels(vx_builder *b, vx_result *input, const void *args)
{
    vx_result *keys = vx_keys_of_labels(b, input, VX_FALLING);
    windows w;
    if (ignore_mirrors(args, keys, &w) != VOXCL_OK)
        return NULL;
    vx_result *dilated = vx_fold_windows(b, keys, &w.dilation, w.footprint);
    vx_result *closed = vx_close_between(b, keys, &w.least, w.footprint,
                                         vx_fold_windows(b, dilated, &w.least, w.footprint),
                                         vx_fold_windows(b, dilated, &w.greatest, w.footprint));
    return vx_labels_of_keys(b, closed, input, VX_FALLING);
}
