#include "ops/segmentation/keep_labels.h"

#include <math.h>
#include <string.h>

#include "algo/components/objects.h"
#include "ops/segmentation/where.h"

typedef struct arguments {
    vx_args base;
    vx_per_axis min_size, max_size;
    int64_t largest;
    bool touching_border, renumber;
    voxcl_type type;
    const char *ids, *where;
    vx_result *intensity;
    bool each;
    const char *border_axes;
    vx_connectivity connectivity;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, min_size, SIZE), .help = "Drop smaller objects."},
    {VX_PARAM(arguments, max_size, SIZE), .help = "Drop larger objects."},
    {VX_PARAM(arguments, largest, INTEGER), .minimum = 1, .maximum = UINT32_MAX,
     .help = "Of the objects that pass the other tests, keep this many."},
    {VX_PARAM(arguments, touching_border, BOOL), .fallback = "true",
     .help = "Keep objects that touch the image's border."},
    {VX_PARAM(arguments, renumber, BOOL), .fallback = "false",
     .help = "Number those that are kept from 1, in the order of their old labels."},
    {VX_PARAM(arguments, type, TYPE),
     .help = "The result's type, which must hold its labels. Without it, uint32, but "
             "64-bit labels that keep their numbers keep their type."},
    {VX_PARAM(arguments, ids, TEXT), .help = "Keep only these labels, such as 3,5."},
    {VX_PARAM(arguments, where, TEXT),
     .help = "Keep the objects for which a calc expression over measure's columns is "
             "true, such as `mean > 200 && roundness > 0.8`."},
    {VX_PARAM(arguments, intensity, IMAGE),
     .help = "The image behind the columns of where that need one."},
    {VX_PARAM(arguments, each, BOOL), .fallback = "false",
     .help = "Apply the sizes and largest to the connected pieces of each label."},
    {VX_PARAM(arguments, border_axes, TEXT),
     .help = "Drop the objects that touch the border along these axes, such as xy."},
    VX_CONNECTIVITY_PARAM(arguments),
    {0},
};

static voxcl_status read_sizes(const arguments *args, const voxcl_info *image, vx_size_rules *s)
{
    *s = (vx_size_rules){
        .max_size = INFINITY,
        .largest = VX_GIVEN(args, largest) ? args->largest : INT64_MAX,
        .renumber = args->renumber || image->role == VOXCL_MASK,
    };
    const bool wide =
        !s->renumber && !vx_is_float(image->type) && voxcl_type_size(image->type) == 8;
    s->type = VX_GIVEN(args, type) ? args->type : wide ? image->type : VOXCL_UINT32;
    if (VX_GIVEN(args, min_size))
        VX_TRY(vx_args_size(args, &args->min_size, image, &s->min_size));
    if (VX_GIVEN(args, max_size))
        VX_TRY(vx_args_size(args, &args->max_size, image, &s->max_size));
    if (s->min_size > s->max_size)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "min_size= is %g voxels, above the %g of max_size=; swap them", s->min_size,
                       s->max_size);
    return VOXCL_OK;
}

static voxcl_status read_border(const arguments *args, unsigned *axes)
{
    const char *letters = args->border_axes;
    *axes = letters || args->touching_border ? 0 : VX_XYZ;
    if (!letters)
        return VOXCL_OK;
    if (VX_GIVEN(args, touching_border) && args->touching_border)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "border_axes= drops objects that touching_border=true keeps; leave one out");
    if (!*letters || letters[strspn(letters, "xyz,")])
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "border_axes: '%s' is not some of x, y and z, such as xy", letters);
    for (int axis = 0; axis < 3; axis++)
        *axes |= strchr(letters, VX_AXIS_LETTERS[axis]) ? 1U << axis : 0;
    return VOXCL_OK;
}

static vx_result *measure_objects(vx_builder *b, vx_result *labels, const arguments *args)
{
    if (!args->where)
        return vx_refuse("intensity= serves only where=; add one, such as where='mean > 100'");
    vx_result *intensity = args->intensity ? vx_companion(b, labels, args, &args->intensity) : NULL;
    if (args->intensity && !intensity)
        return NULL;
    return vx_measure_for(b, args->where, labels, intensity);
}

/* The tests of whole objects come first, and change no label. */
static vx_result *keep_pieces(vx_builder *b, vx_result *labels, vx_connectivity connectivity,
                              vx_object_rules rules)
{
    const vx_size_rules sizes = rules.sizes;
    rules.sizes =
        (vx_size_rules){.max_size = INFINITY, .largest = INT64_MAX, .type = labels->info.type};
    if (rules.border_axes || rules.ids || rules.where)
        labels = vx_keep_objects(b, labels, &rules);
    return vx_keep_pieces(b, labels, connectivity, &sizes);
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    vx_object_rules rules = {.ids = args->ids, .where = args->where};
    if (read_sizes(args, &input->info, &rules.sizes) != VOXCL_OK ||
        read_border(args, &rules.border_axes) != VOXCL_OK ||
        vx_require_one_channel(&input->info) != VOXCL_OK)
        return NULL;
    const vx_connectivity connectivity = args->connectivity;
    const bool is_mask = input->info.role == VOXCL_MASK, each = args->each && !is_mask;
    vx_result *labels = each || (rules.ids && !is_mask)
                            ? vx_integer_labels(b, input)
                            : vx_objects_of(b, input, connectivity, &rules.binary);
    if (!labels)
        return NULL;
    if ((rules.where || args->intensity) &&
        !(rules.measurements = measure_objects(b, labels, args)))
        return NULL;
    return each ? keep_pieces(b, labels, connectivity, rules) : vx_keep_objects(b, labels, &rules);
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    if (args->renumber)
        from->values = VX_MAPPED;
}

const vx_op vx_op_keep_labels = {
    .name = "keep_labels",
    .values = VX_SAME_VALUES,
    .family = "segmentation",
    .summary = "Keep objects by size, place, number or any measurement",
    .details = "An object is all the voxels of one value other than 0, and keeps its number. A "
               "mask is first "
               "taken apart by label, and the objects that are kept are numbered from 1; so is an "
               "image with no "
               "role and one value besides 0, unless ids or each is given. Sizes are inclusive, "
               "and ties for "
               "largest go to the lower label. Each time point stands alone. Reports count.\n\n"
               "where may name any column that measure gives for the labels and the intensity, "
               "those of shape and "
               "distribution too, in measure's units. It is computed in float64.\n\n"
               "With each, the other tests take whole objects first. Then `largest=1` leaves every "
               "label its "
               "largest piece, or of equal ones the first in raster order.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
