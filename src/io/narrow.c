#include "io/narrow.h"

#include <inttypes.h>
#include <math.h>

/* What is known of some values. Integers past 2^53 are rounded, which no choice here turns on. */
typedef struct survey {
    double lowest, highest;
    bool fractions; /* or NaN */
    double keep_from, keep_to;
    int64_t clipped; /* values that round to outside those two */
} survey;

static double lowest_of(voxcl_type type)
{
    return vx_number_to_double(vx_type_lowest(type));
}

static double highest_of(voxcl_type type)
{
    return vx_number_to_double(vx_type_highest(type));
}

static void survey_values(survey *s, const double *values, int64_t count)
{
    survey now = *s;
    for (int64_t i = 0; i < count; i++) {
        const double value = values[i];
        const double rounded = fabs(value) < 0x1p51 ? value + 0x1.8p52 - 0x1.8p52 : value;
        now.lowest = value < now.lowest ? value : now.lowest;
        now.highest = value > now.highest ? value : now.highest;
        now.fractions |= rounded != value;
        now.clipped += !(rounded >= now.keep_from && rounded <= now.keep_to);
    }
    *s = now;
}

/* A sink that surveys what is written to it, as doubles. */
typedef struct surveyor {
    vx_sink sink;
    survey found;
} surveyor;

static voxcl_status survey_piece(vx_sink *sink, int64_t offset, const void *bytes, size_t count)
{
    (void)offset;
    survey_values(&((surveyor *)sink)->found, bytes, (int64_t)(count / sizeof(double)));
    return VOXCL_OK;
}

static bool holds_range(voxcl_type type, double lowest, double highest)
{
    static const int exact_bits[] = {11, 24, 53};
    if (!vx_is_float(type))
        return lowest >= lowest_of(type) && highest < highest_of(type) + 1;
    return fmax(-lowest, highest) < ldexp(1, exact_bits[type - VOXCL_FLOAT16]);
}

static voxcl_type narrowest_for(const vx_format *format, double lowest, double highest)
{
    for (voxcl_type type = VOXCL_UINT8; type <= VOXCL_FLOAT64; type++)
        if (format->types & VX_TYPE_BIT(type) && holds_range(type, lowest, highest))
            return type;
    return VOXCL_NO_TYPE;
}

voxcl_type vx_type_that_holds(const vx_format *format, voxcl_type type)
{
    if (format->types & VX_TYPE_BIT(type))
        return type;
    if (!vx_is_float(type))
        return narrowest_for(format, lowest_of(type), highest_of(type));
    for (voxcl_type wider = type; wider <= VOXCL_FLOAT64; wider++)
        if (format->types & VX_TYPE_BIT(wider))
            return wider;
    return VOXCL_NO_TYPE;
}

voxcl_status vx_narrow_type(const vx_format *format, const char *path, const vx_view *pixels,
                            voxcl_type source_type, voxcl_type *type)
{
    static const vx_sink_kind kind = {.write = survey_piece};
    const bool can_fall_back = format->types & VX_TYPE_BIT(source_type);
    const voxcl_type fallback = can_fall_back ? source_type : VOXCL_FLOAT64;
    surveyor s = {{.kind = &kind},
                  {INFINITY, -INFINITY, false, lowest_of(fallback), highest_of(fallback), 0}};
    const vx_layout doubles = {.order = "tzyxc", .type = VOXCL_FLOAT64, .scale = VX_UNSCALED};
    VX_TRY(vx_layout_write(&doubles, pixels->shape, &s.sink, &(vx_region){.view = *pixels}));

    const char *own = voxcl_type_name(pixels->type);
    *type =
        s.found.fractions ? VOXCL_NO_TYPE : narrowest_for(format, s.found.lowest, s.found.highest);
    if (*type) {
        vx_log(VOXCL_LOG_NOTE, "%s: %s cannot hold %s; written as %s, which loses nothing", path,
               format->name, own, voxcl_type_name(*type));
        return VOXCL_OK;
    }
    if (!can_fall_back)
        return vx_fail_unsupported(
            "%s cannot hold these %s values, from %g to %g; bring them into range with rescale and "
            "type=uint8, or write .tif or .nii.gz",
            format->name, own, s.found.lowest, s.found.highest);
    *type = source_type;
    vx_log(s.found.clipped ? VOXCL_LOG_WARNING : VOXCL_LOG_NOTE,
           "%s: %s cannot hold %s; rounded to the input's type, %s, with %" PRId64
           " samples clipped",
           path, format->name, own, voxcl_type_name(*type), s.found.clipped);
    return VOXCL_OK;
}
