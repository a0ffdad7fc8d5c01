/* otsu, auto_threshold and multi_otsu. */
#include <math.h>
#include <voxcl/blocks.h>

#include "ops/segmentation/find_thresholds.h"

enum {
    MOST_CLASSES = 32,
};

static const char *const method_names[] = {
    [VX_BY_OTSU] = "otsu",   [VX_BY_LI] = "li",           [VX_BY_TRIANGLE] = "triangle",
    [VX_BY_YEN] = "yen",     [VX_BY_ISODATA] = "isodata", [VX_BY_MEAN] = "mean",
    [VX_BY_HUANG] = "huang", [VX_BY_ROBUST] = "robust",   NULL,
};

typedef struct arguments {
    vx_args base;
    vx_threshold_method method; /* of auto_threshold */
    int64_t classes;            /* of multi_otsu */
    vx_result *mask;
    bool slices;
} arguments;

#define MASK_PARAM                                                                                 \
    {                                                                                              \
        VX_PARAM(arguments, mask, IMAGE),                                                          \
            .help = "Count only the voxels where this image is not 0. The others become 0.",       \
    }

static const vx_param params[] = {
    {VX_PARAM(arguments, method, CHOICE), .choices = method_names, .fallback = "otsu",
     .help = "The rule that chooses the threshold."},
    MASK_PARAM,
    VX_SLICES_PARAM(arguments),
    {0},
};

static const vx_param multi_params[] = {
    {VX_PARAM(arguments, classes, INTEGER), .fallback = "3", .minimum = 2, .maximum = MOST_CLASSES,
     .help = "How many classes to make."},
    MASK_PARAM,
    VX_SLICES_PARAM(arguments),
    {0},
};

static vx_result *apply_rule(vx_builder *b, vx_result *input, vx_result *mask,
                             const vx_threshold_rule *rule)
{
    if (input->info.role == VOXCL_LABELS)
        input = vx_foreground(b, input);
    vx_result *thresholds = vx_find_thresholds(b, input, mask, rule);
    vx_result *classes = vx_classify(b, input, thresholds, rule);
    return vx_reporting(mask ? vx_call(b, "mask", classes, {"mask", .result = mask}) : classes,
                        thresholds);
}

static vx_result *apply_with_args(vx_builder *b, vx_result *input, const arguments *args,
                                  vx_threshold_method method, int64_t classes)
{
    vx_result *mask = args->mask ? vx_companion(b, input, args, &args->mask) : NULL;
    if (args->mask && !mask)
        return NULL;
    return apply_rule(b, input, mask, &(vx_threshold_rule){method, (int)classes, args->slices});
}

static vx_result *otsu(vx_builder *b, vx_result *input, const void *args)
{
    (void)args;
    return apply_rule(b, input, NULL, &(vx_threshold_rule){VX_BY_OTSU, .classes = 2});
}

static vx_result *auto_threshold(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    return apply_with_args(b, input, args, args->method, 2);
}

static vx_result *multi_otsu(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    return apply_with_args(b, input, args, VX_BY_MULTI_OTSU, args->classes);
}

static voxcl_status check_histogram(const voxcl_bin_counts *h)
{
    if (!h->counts || h->bins < 2 || h->counts[0] == 0 || h->counts[h->bins - 1] == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the histogram needs counts in a first and a last bin");
    if (!isfinite(h->low) || !isfinite(h->high) || h->low > h->high ||
        (h->are_values && h->high - h->low != (double)(h->bins - 1)))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the histogram's range does not fit its bins");
    return VOXCL_OK;
}

voxcl_status voxcl_choose_thresholds(const voxcl_bin_counts *histogram, const char *method,
                                     int classes, double *thresholds)
{
    voxcl_bin_counts h;
    size_t rule = VX_BY_MULTI_OTSU;
    VX_TRY(vx_struct_in(&h, sizeof h, histogram));
    VX_TRY(check_histogram(&h));
    if (method)
        VX_TRY(vx_choose(method, method_names, "method", &rule));
    if (rule == VX_BY_MEAN || classes < 2 || classes > (method ? 2 : MOST_CLASSES) || !thresholds)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it takes a method other than mean with 2 classes, or none with 2 to %d, "
                       "and a place for the thresholds",
                       MOST_CLASSES);
    const vx_bins bins = {h.bins, h.low, h.high, .one_each = h.are_values,
                          .histograms = (uint64_t *)h.counts};
    return vx_choose_thresholds(&bins, (vx_threshold_method)rule, classes, thresholds);
}

const vx_op vx_op_otsu = {
    .name = "otsu",
    .family = "segmentation",
    .summary = "Threshold at the level that best splits the histogram",
    .details = "The mask x > t, where t is the first maximum of the variance between the two "
               "classes. 8- and 16-bit integers have a bin for each value; other types have 256 "
               "from min to max, and t is a bin's centre. NaN is skipped, and a constant image "
               "gives an empty mask. Each time point has its own t. Reports threshold. On labels "
               "it parts the objects from the background. auto_threshold has other methods, and "
               "takes a mask.",
    .kind = VX_COMPOSITE,
    .compose = otsu,
};

const vx_op vx_op_auto_threshold = {
    .name = "auto_threshold",
    .family = "segmentation",
    .summary = "Threshold at a level that one of eight rules chooses",
    .details =
        "The mask x > t. otsu and isodata suit two classes of like size; li and huang take in "
        "dimmer parts, such as cytoplasm; triangle and yen suit a few objects on much background. "
        "Those and mean are scikit-image's, but for huang, which is ITK's with 256 bins. robust is "
        "the mean plus two deviations of the values from the 5th percentile to the 95th, for "
        "images that are nearly all background.\n\n"
        "8- and 16-bit integers have a bin for each value. Other types have 256 from min to max, "
        "or 65536 for li and robust. NaN and the infinities have no part in t, and a constant "
        "image gives an empty mask. Each time point has its own t, and with slices so has each "
        "slice. Reports threshold, for each of those in turn.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = auto_threshold,
};

const vx_op vx_op_multi_otsu = {
    .name = "multi_otsu",
    .family = "segmentation",
    .summary = "Part the values into several classes, by Otsu's rule",
    .details =
        "scikit-image's threshold_multiotsu, on the bins of otsu. Gives uint8 labels: how many "
        "thresholds each voxel is above, so the darkest class is 0. If there are fewer values than "
        "classes, the highest classes stay empty. Reports threshold: classes - 1 rising values for "
        "each time point, or with slices for each slice.",
    .params = multi_params,
    .kind = VX_COMPOSITE,
    .compose = multi_otsu,
};
