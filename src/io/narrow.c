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

static void survey_values(vx_survey *s, const char *bytes, int64_t count)
{
    const voxcl_type kept = s->fallback ? s->fallback : VOXCL_FLOAT64;
    const double keep_from = lowest_of(kept), keep_to = highest_of(kept);
    vx_survey now = *s;
    for (int64_t i = 0; i < count; i++) {
        double value;
        memcpy(&value, bytes + i * sizeof value, sizeof value); /* a sink gets any alignment */
        const double rounded = fabs(value) < 0x1p51 ? value + 0x1.8p52 - 0x1.8p52 : value;
        now.lowest = value < now.lowest ? value : now.lowest;
        now.highest = value > now.highest ? value : now.highest;
        now.fractions |= rounded != value;
        now.clipped += !(rounded >= keep_from && rounded <= keep_to);
    }
    *s = now;
}

/* A sink that surveys what is written to it, as doubles. */
typedef struct surveyor {
    vx_sink sink;
    vx_survey *found;
} surveyor;

static voxcl_status survey_piece(vx_sink *sink, int64_t offset, const void *bytes, size_t count)
{
    (void)offset;
    survey_values(((surveyor *)sink)->found, bytes, (int64_t)(count / sizeof(double)));
    return VOXCL_OK;
}

vx_survey vx_survey_start(voxcl_type source_type)
{
    return (vx_survey){.lowest = INFINITY, .highest = -INFINITY, .fallback = source_type};
}

voxcl_status vx_survey_add(vx_survey *survey, const vx_view *pixels)
{
    static const vx_sink_kind kind = {.write = survey_piece};
    surveyor s = {{.kind = &kind}, survey};
    const vx_layout doubles = {.order = "tzyxc", .type = VOXCL_FLOAT64, .scale = VX_UNSCALED};
    return vx_layout_write(&doubles, pixels->shape, &s.sink, &(vx_region){.view = *pixels});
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

voxcl_status vx_narrow_type(const vx_format *format, const char *path, const vx_survey *survey,
                            voxcl_type own_type, voxcl_type *type)
{
    const char *own = voxcl_type_name(own_type);
    *type =
        survey->fractions ? VOXCL_NO_TYPE : narrowest_for(format, survey->lowest, survey->highest);
    if (*type) {
        vx_log(VOXCL_LOG_NOTE, "%s: %s cannot hold %s; written as %s, which loses nothing", path,
               format->name, own, voxcl_type_name(*type));
        return VOXCL_OK;
    }
    if (!(format->types & VX_TYPE_BIT(survey->fallback)))
        return vx_fail_unsupported(
            "%s cannot hold these %s values, from %g to %g; bring them into range with rescale and "
            "type=uint8, or write .tif or .nii.gz",
            format->name, own, survey->lowest, survey->highest);
    *type = survey->fallback;
    vx_log(survey->clipped ? VOXCL_LOG_WARNING : VOXCL_LOG_NOTE,
           "%s: %s cannot hold %s; rounded to the input's type, %s, with %" PRId64
           " samples clipped",
           path, format->name, own, voxcl_type_name(*type), survey->clipped);
    return VOXCL_OK;
}
