#include "graph/args.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <voxcl/blocks.h>

static const char *const kind_words[] = {
    [VOXCL_PARAM_BOOL] = "true or false",
    [VOXCL_PARAM_INTEGER] = "a whole number",
    [VOXCL_PARAM_NUMBER] = "a number",
    [VOXCL_PARAM_CHOICE] = "a name",
    [VOXCL_PARAM_TYPE] = "a pixel type",
    [VOXCL_PARAM_LENGTHS] = "a length, or one for each axis",
    [VOXCL_PARAM_INTEGERS] = "a whole number, or one for each axis",
    [VOXCL_PARAM_RANGE] = "two finite numbers, the lower first",
    [VOXCL_PARAM_IMAGE] = "an image",
    [VOXCL_PARAM_MATRIX] = "an image or a matrix",
    [VOXCL_PARAM_TABLE] = "a table",
    [VOXCL_PARAM_TEXT] = "text",
    [VOXCL_PARAM_SIZE] = "a size of 0 or more, in voxels or such as 50mm3 or 12um2",
};

static voxcl_status wrong_kind(const vx_param *param)
{
    return vx_fail(VOXCL_ERROR_ARGUMENT, "it takes %s", kind_words[param->kind]);
}

static voxcl_status check_range(const vx_param *param, double value)
{
    const bool limited = param->minimum != 0 || param->maximum != 0;
    if (!limited || (value >= param->minimum && value <= param->maximum))
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT, "%.15g is outside the range %.15g to %.15g%s", value,
                   param->minimum, param->maximum,
                   param->kind == VOXCL_PARAM_LENGTHS ? " voxels" : "");
}

/* A range takes percentiles if its default is two. */
static bool are_percentiles(const vx_param *param, const vx_per_axis *values)
{
    return strcmp(values->unit, "%") == 0 && param->fallback && strchr(param->fallback, '%');
}

voxcl_status vx_arg_set_per_axis(vx_arg *arg, const vx_param *param, const vx_per_axis *values)
{
    const double *v = values->value;
    if (param->kind == VOXCL_PARAM_RANGE) {
        const bool pair = values->given[1] && !values->given[2] && !values->named;
        const bool percent = are_percentiles(param, values);
        if (!pair || (*values->unit && !percent) || !(v[0] <= v[1]) || !isfinite(v[1] - v[0]))
            return wrong_kind(param);
        if (percent && (v[0] < 0 || v[1] > 100))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "percentiles lie between 0%% and 100%%");
    } else if (param->kind == VOXCL_PARAM_INTEGERS) {
        if (*values->unit || v[0] != floor(v[0]) || v[1] != floor(v[1]) || v[2] != floor(v[2]))
            return wrong_kind(param);
    } else if (param->kind == VOXCL_PARAM_SIZE) {
        if (!values->uniform || !(v[0] >= 0))
            return wrong_kind(param);
    } else if (param->kind != VOXCL_PARAM_LENGTHS) {
        return wrong_kind(param);
    }
    /* How many voxels a physical length makes is not known until the image is. */
    for (int axis = 0; axis < 3; axis++)
        if (values->given[axis] && !*values->unit)
            VX_TRY(check_range(param, v[axis]));
        else if (values->given[axis] && param->kind == VOXCL_PARAM_LENGTHS && !(v[axis] >= 0))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%.15g%s is outside the range of lengths from 0",
                           v[axis], values->unit);
    arg->per_axis = *values;
    return VOXCL_OK;
}

voxcl_status vx_arg_set_number(vx_arg *arg, const vx_param *param, vx_number number)
{
    const double value = vx_number_to_double(number);
    switch (param->kind) {
    case VOXCL_PARAM_LENGTHS:
    case VOXCL_PARAM_SIZE:
    case VOXCL_PARAM_INTEGERS: {
        const vx_per_axis all = {.value = {value, value, value}, .given = {true}, .uniform = true};
        return vx_arg_set_per_axis(arg, param, &all);
    }
    case VOXCL_PARAM_BOOL:
    case VOXCL_PARAM_INTEGER:
        if (value != floor(value) || (param->kind == VOXCL_PARAM_BOOL && value != 0 && value != 1))
            return wrong_kind(param);
        number = vx_number_cast(number, VOXCL_INT64);
        break;
    case VOXCL_PARAM_NUMBER:
        break;
    default:
        return wrong_kind(param);
    }
    VX_TRY(check_range(param, value));
    arg->number = number;
    return VOXCL_OK;
}

voxcl_status vx_arg_set_result(vx_arg *arg, const vx_param *param, vx_result *result)
{
    if (!result)
        return vx_failed();
    const bool takes_image = param->kind == VOXCL_PARAM_IMAGE || param->kind == VOXCL_PARAM_MATRIX;
    if (result->is_table ? param->kind != VOXCL_PARAM_TABLE : !takes_image)
        return wrong_kind(param);
    vx_result *old = arg->result;
    arg->result = vx_result_retain(result);
    vx_result_release(old);
    return VOXCL_OK;
}

static bool parse_bool(const char *text, vx_number *number)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < VX_COUNT(words); i++) {
        *number = vx_uint(i % 2);
        if (vx_same_word(text, words[i]))
            return true;
    }
    return false;
}

voxcl_status vx_arg_set_text(vx_arg *arg, const vx_param *param, const char *text)
{
    size_t index;
    vx_number number;
    vx_per_axis values;
    switch (param->kind) {
    case VOXCL_PARAM_CHOICE:
        VX_TRY(vx_choose(text, param->choices, "value", &index));
        arg->number = vx_int((int64_t)index);
        return VOXCL_OK;
    case VOXCL_PARAM_TYPE:
        VX_TRY(vx_choose(text, vx_type_names, "type", &index));
        arg->number = vx_int(VOXCL_UINT8 + (int64_t)index);
        return VOXCL_OK;
    case VOXCL_PARAM_BOOL:
    case VOXCL_PARAM_INTEGER:
    case VOXCL_PARAM_NUMBER:
        if ((param->kind == VOXCL_PARAM_BOOL ? parse_bool : vx_parse_number)(text, &number))
            return vx_arg_set_number(arg, param, number);
        break;
    case VOXCL_PARAM_LENGTHS:
    case VOXCL_PARAM_INTEGERS:
    case VOXCL_PARAM_RANGE:
    case VOXCL_PARAM_SIZE:
        if (vx_parse_per_axis(text, &values) == VOXCL_OK)
            return vx_arg_set_per_axis(arg, param, &values);
        if (param->kind != VOXCL_PARAM_RANGE && param->kind != VOXCL_PARAM_SIZE)
            return vx_failed();
        break;
    case VOXCL_PARAM_MATRIX: {
        voxcl_image *matrix = vx_parse_matrix(text);
        const voxcl_status status = vx_arg_set_result(arg, param, (vx_result *)matrix);
        voxcl_image_release(matrix);
        return status;
    }
    case VOXCL_PARAM_TEXT:
        free(arg->text);
        return (arg->text = vx_strdup(text)) ? VOXCL_OK : VOXCL_ERROR_MEMORY;
    case VOXCL_PARAM_IMAGE:
    case VOXCL_PARAM_TABLE:
        break;
    }
    return vx_fail(VOXCL_ERROR_ARGUMENT, "it takes %s, not '%s'", kind_words[param->kind], text);
}

/* The factor that turns a length in `unit` into the image's own unit. */
static voxcl_status unit_scale(const char *unit, const voxcl_info *image, double *scale)
{
    const bool same = strcmp(unit, image->unit) == 0;
    if (!same && vx_unit_metres(unit) == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "unknown unit '%s'; use m, cm, mm, um or nm, or none for voxels", unit);
    if (!image->has_spacing || (!same && vx_unit_metres(image->unit) == 0))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "a value in %s needs the image's spacing %s; give it with --spacing "
                       "X,Y,Z%s, or give the value in voxels",
                       unit, image->has_spacing ? "to have a unit" : "to be known", unit);
    *scale = vx_unit_ratio(unit, image->unit);
    return VOXCL_OK;
}

static voxcl_status resolve(const vx_per_axis *given, const vx_param *param,
                            const voxcl_info *image, double values[3])
{
    double scale = 1;
    if (*given->unit)
        VX_TRY(unit_scale(given->unit, image, &scale));
    for (voxcl_axis axis = 0; axis < 3; axis++) {
        values[axis] = 0;
        if (!vx_has_axis(image, axis))
            continue;
        if (!given->given[axis] && !given->uniform && !given->named)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "there is no value for %c; give one for all axes, or one for each",
                           VX_AXIS_LETTERS[axis]);
        values[axis] = given->value[axis] * scale / (*given->unit ? image->spacing[axis] : 1);
        if (!*given->unit)
            VX_TRY(check_range(param, values[axis]));
        else if (check_range(param, values[axis]) != VOXCL_OK)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "%.15g%s is outside the range %.6g%s to %.6g%s, where the spacing along "
                           "%c is %.6g%s",
                           given->value[axis], given->unit,
                           param->minimum * image->spacing[axis] / scale, given->unit,
                           param->maximum * image->spacing[axis] / scale, given->unit,
                           VX_AXIS_LETTERS[axis], image->spacing[axis] / scale, given->unit);
    }
    return VOXCL_OK;
}

voxcl_status vx_args_per_axis(const void *args, const vx_per_axis *field, const voxcl_info *image,
                              double values[3])
{
    const vx_param *param = vx_param_of(args, field);
    return vx_add_context(resolve(field, param, image, values), param->name);
}

voxcl_status vx_args_reach(const void *args, const vx_per_axis *field, const voxcl_info *image,
                           bool slices, double values[3])
{
    VX_TRY(vx_args_per_axis(args, field, image, values));
    if (slices)
        values[VOXCL_Z] = 0;
    unsigned axes = 0;
    for (int axis = 0; axis < 3 && *field->unit; axis++)
        axes |= (unsigned)(values[axis] > 0) << axis;
    return vx_add_context(vx_require_perpendicular(image, axes, "a length in a unit"),
                          vx_param_of(args, field)->name);
}

voxcl_status vx_args_radius(const void *args, const vx_per_axis *field, const voxcl_info *image,
                            bool slices, double values[3])
{
    VX_TRY(vx_args_reach(args, field, image, slices, values));
    int axis = VOXCL_X;
    for (int other = VOXCL_Y; other < 3; other++)
        axis = values[other] > values[axis] ? other : axis;
    if (values[axis] == 0 || values[axis] * sqrt(1 + VX_RADIUS_SLACK) >= 1)
        return VOXCL_OK;
    const char *name = vx_param_of(args, field)->name;
    const double step = field->value[axis] / values[axis];
    if (*field->unit)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "%s: %.6g%s leaves a window of one voxel, since the spacing is %.6g%s; give "
                       "at least that",
                       name, field->value[axis], field->unit, step, field->unit);
    if (!image->has_spacing)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "%s: %.6g leaves a window of one voxel; give at least 1", name,
                       values[axis]);
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "%s: %.6g leaves a window of one voxel; give at least 1, or a length with a "
                   "unit: the spacing is %.6g%s",
                   name, values[axis], image->spacing[axis], image->unit);
}

/* Cuts a unit such as "mm3", "um^2" or "ml" down to its length unit, and gives the power. */
static int take_power(char *unit, size_t size)
{
    static const char *const endings[] = {"^2", "^3", "\u00b2", "\u00b3", "2", "3"};
    if (vx_same_word(unit, "ml"))
        snprintf(unit, size, "cm3");
    for (size_t i = 0, length = strlen(unit); i < VX_COUNT(endings); i++) {
        const size_t ending = strlen(endings[i]);
        if (length > ending && strcmp(unit + length - ending, endings[i]) == 0) {
            unit[length - ending] = 0;
            return 2 + (int)(i % 2);
        }
    }
    return 1;
}

static voxcl_status count_voxels(vx_per_axis size, const voxcl_info *image, double *voxels)
{
    *voxels = size.value[0];
    if (!*size.unit)
        return VOXCL_OK;
    const int power = take_power(size.unit, sizeof size.unit);
    double scale = 1;
    int axes = 0;
    VX_TRY(unit_scale(vx_unit_name(size.unit), image, &scale));
    for (voxcl_axis axis = 0; axis < 3; axis++) {
        axes += vx_has_axis(image, axis);
        *voxels *= vx_has_axis(image, axis) ? scale : 1;
    }
    *voxels /= vx_volume_of(image, 1);
    if (power != axes)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the image is %dD, so give the size in %s%s or voxels",
                       axes, size.unit,
                       axes == 3   ? "3"
                       : axes == 2 ? "2"
                                   : "");
    /* Files round their spacing to float32, which must not move an object across a limit. */
    if (fabs(*voxels - round(*voxels)) <= 1e-6 * *voxels)
        *voxels = round(*voxels);
    return VOXCL_OK;
}

voxcl_status voxcl_count_voxels(const voxcl_image *image, const char *size, double *voxels)
{
    if (!image)
        return vx_failed();
    if (!size || !voxels)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the size or the place for it is NULL");
    vx_arg arg = {0};
    VX_TRY(vx_arg_set_text(&arg, &(vx_param){.kind = VOXCL_PARAM_SIZE}, size));
    return count_voxels(arg.per_axis, &image->result.info, voxels);
}

voxcl_status vx_args_size(const void *args, const vx_per_axis *field, const voxcl_info *image,
                          double *voxels)
{
    return vx_add_context(count_voxels(*field, image, voxels), vx_param_of(args, field)->name);
}
