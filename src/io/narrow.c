#include "io/narrow.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static double lowest_of(voxcl_type type)
{
    return vx_number_to_double(vx_type_lowest(type));
}

static double highest_of(voxcl_type type)
{
    return vx_number_to_double(vx_type_highest(type));
}

static void statistics_values(vx_value_statistics *s, const char *bytes, int64_t count)
{
    const voxcl_type kept = s->fallback ? s->fallback : VOXCL_FLOAT64;
    const double keep_from = lowest_of(kept), keep_to = highest_of(kept);
    vx_value_statistics now = *s;
    for (int64_t i = 0; i < count; i++) {
        double value;
        memcpy(&value, bytes + i * sizeof value, sizeof value); /* a sink gets any alignment */
        const double rounded = fabs(value) < 0x1p51 ? value + 0x1.8p52 - 0x1.8p52 : value;
        now.lowest = value < now.lowest ? value : now.lowest;
        now.highest = value > now.highest ? value : now.highest;
        now.fractions |= rounded != value;
        now.beyond_float32 |= (double)(float)value != value && value == value;
        now.clipped += !(rounded >= keep_from && rounded <= keep_to);
    }
    *s = now;
}

/* A sink that keeps statistics of what is written to it, as doubles. */
typedef struct surveyor {
    vx_sink sink;
    vx_value_statistics *found;
} surveyor;

static voxcl_status statistics_piece(vx_sink *sink, int64_t offset, const void *bytes, size_t count)
{
    (void)offset;
    statistics_values(((surveyor *)sink)->found, bytes, (int64_t)(count / sizeof(double)));
    return VOXCL_OK;
}

vx_value_statistics vx_value_statistics_start(voxcl_type fallback)
{
    return (vx_value_statistics){.lowest = INFINITY, .highest = -INFINITY, .fallback = fallback};
}

voxcl_status vx_value_statistics_add(vx_value_statistics *statistics, const vx_view *pixels)
{
    static const vx_sink_kind kind = {.write = statistics_piece};
    surveyor s = {{.kind = &kind}, statistics};
    const vx_file_layout doubles = {.order = "tzyxc", .type = VOXCL_FLOAT64, .scale = VX_UNSCALED};
    return vx_file_layout_write(&doubles, pixels->shape, &s.sink,
                                &(vx_placed_view){.view = *pixels});
}

static bool holds_range(voxcl_type type, double lowest, double highest)
{
    static const int exact_bits[] = {11, 24, 53};
    if (!vx_is_float(type))
        return lowest >= lowest_of(type) && highest < highest_of(type) + 1;
    return fmax(-lowest, highest) < ldexp(1, exact_bits[type - VOXCL_FLOAT16]);
}

static voxcl_type narrowest_for(unsigned types, double lowest, double highest)
{
    for (voxcl_type type = VOXCL_UINT8; type <= VOXCL_FLOAT64; type++)
        if (types & VX_TYPE_BIT(type) && holds_range(type, lowest, highest))
            return type;
    return VOXCL_NO_TYPE;
}

voxcl_type vx_type_that_holds(unsigned types, voxcl_type type)
{
    if (types & VX_TYPE_BIT(type))
        return type;
    if (!vx_is_float(type))
        return narrowest_for(types, lowest_of(type), highest_of(type));
    for (voxcl_type wider = type; wider <= VOXCL_FLOAT64; wider++)
        if (types & VX_TYPE_BIT(wider))
            return wider;
    return VOXCL_NO_TYPE;
}

static voxcl_status refuse(const vx_format *format, const voxcl_info *info,
                           const vx_value_statistics *statistics)
{
    const char *own = voxcl_type_name(info->type);
    const char *limited = strcmp(format->name, "TIFF") == 0 ? "ImageJ's TIFF" : format->name;
    if (!format->is_picture)
        return vx_fail_unsupported(
            "%s cannot hold %s, and no narrower type holds these values; write .ome.tif, .nrrd or "
            ".nii.gz%s",
            limited, own, vx_is_segmentation(info) ? "" : ", or round them with type=float32");
    if (vx_is_segmentation(info))
        return vx_fail_unsupported(
            "%s cannot hold these labels, from %.17g to %.17g; write .ome.tif or .nii.gz, or to "
            "look at them use preview",
            format->name, statistics->lowest, statistics->highest);
    return vx_fail_unsupported(
        "%s cannot hold these %s values, from %g to %g; for a picture, add rescale out_range=0,255 "
        "type=uint8, or to keep them write .ome.tif or .nii.gz",
        format->name, own, statistics->lowest, statistics->highest);
}

voxcl_status vx_narrow_type(const vx_format *format, const vx_file_target *target,
                            const vx_value_statistics *statistics, voxcl_type *type)
{
    const unsigned types = format->types(target->ending);
    const char *own = voxcl_type_name(target->info.type);
    /* Floats from 0 to 1 that happen to be whole would make a black picture. */
    const bool is_dark = format->is_picture && !statistics->fallback &&
                         vx_is_float(target->info.type) && !vx_is_segmentation(&target->info) &&
                         statistics->highest == 1;
    *type = statistics->fractions || is_dark
                ? VOXCL_NO_TYPE
                : narrowest_for(types, statistics->lowest, statistics->highest);
    if (vx_is_float(target->info.type) && !statistics->beyond_float32 &&
        types & VX_TYPE_BIT(VOXCL_FLOAT32))
        *type = VOXCL_FLOAT32;
    if (*type) {
        vx_log(VOXCL_LOG_NOTE, "%s: %s cannot hold %s; written as %s, which loses nothing",
               target->path, format->name, own, voxcl_type_name(*type));
        return VOXCL_OK;
    }
    if (!(types & VX_TYPE_BIT(statistics->fallback)))
        return refuse(format, &target->info, statistics);
    *type = statistics->fallback;
    vx_log(statistics->clipped ? VOXCL_LOG_WARNING : VOXCL_LOG_NOTE,
           "%s: %s cannot hold %s; rounded to the input's type, %s, with %" PRId64
           " samples clipped",
           target->path, format->name, own, voxcl_type_name(*type), statistics->clipped);
    return VOXCL_OK;
}
