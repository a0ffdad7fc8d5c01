/* ImageJ's description: lines of key=value, in ASCII with Java's \u escapes. */
#include <inttypes.h>

#include "io/formats/tiff/tiff.h"
#include "io/header.h"
#include "io/utf8.h"

bool vx_is_imagej(const char *description)
{
    return strncmp(description, "ImageJ=", 7) == 0 || strncmp(description, "SCIFIO=", 7) == 0;
}

void vx_tiff_set_placement(voxcl_info *info, const char *key, const char *numbers)
{
    double values[9];
    size_t count = 0;
    while (count < VX_COUNT(values) && vx_scan_double(&numbers, &values[count]))
        count++;
    if (strcmp(key, VX_TIFF_ORIGIN) == 0 && count == 3)
        vx_set_origin(info, (vx_vector){{values[0], values[1], values[2]}});
    if (strcmp(key, VX_TIFF_DIRECTION) == 0 && count == 9) {
        memcpy(info->direction, values, sizeof values);
        info->has_direction = true;
    }
}

static const char *unescape(const char *text, char unit[64])
{
    size_t length = 0;
    while (*text && length < 60) {
        const bool escape =
            text[0] == '\\' && text[1] == 'u' && strspn(text + 2, "0123456789abcdefABCDEF") >= 4;
        uint32_t c = vx_utf8_next(&text);
        if (escape) {
            c = (uint32_t)strtoul((char[]){text[1], text[2], text[3], text[4], '\0'}, NULL, 16);
            text += 5;
        }
        length += vx_utf8_put(unit + length, c);
    }
    unit[length] = '\0';
    return unit;
}

static voxcl_status read_calibration(const vx_header *header, const vx_tiff_first *first,
                                     voxcl_info *info)
{
    static const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    double step[3] = {1 / first->resolution[0], 1 / first->resolution[1], 0}, interval = 0;
    char unit[64], other[64];
    VX_TRY(vx_header_numbers(header, "spacing", &step[2], 1));
    VX_TRY(vx_header_numbers(header, "finterval", &interval, 1));
    if (info->shape[VOXCL_T] > 1)
        vx_set_time_step(info, interval, unescape(vx_header_text(header, "tunit"), other));
    unescape(vx_header_text(header, "unit"), unit);
    const bool named = *unit && !vx_is_one_of(unit, "pixel|pixels");
    for (int axis = 0; axis < 3; axis++) {
        const char *own = unescape(vx_header_text(header, unit_keys[axis]), other);
        if (axis < 2 && first->per_centimetre)
            own = "cm";
        if (named || step[axis] != 1)
            vx_set_spacing(info, axis, step[axis] * vx_unit_ratio(own, unit));
    }
    if (named)
        vx_set_unit(info, unit);
    vx_tiff_set_placement(info, VX_TIFF_ORIGIN, vx_header_text(header, VX_TIFF_ORIGIN));
    vx_tiff_set_placement(info, VX_TIFF_DIRECTION, vx_header_text(header, VX_TIFF_DIRECTION));
    return VOXCL_OK;
}

static voxcl_status read_axes(const vx_header *header, voxcl_info *info, vx_tiff_planes *planes)
{
    int64_t *n = info->shape, images = planes->page_count;
    VX_TRY(vx_header_integers(header, "images", &images, 1, 1));
    VX_TRY(vx_header_integers(header, "channels", &n[VOXCL_C], 1, 1));
    VX_TRY(vx_header_integers(header, "slices", &n[VOXCL_Z], 1, 1));
    VX_TRY(vx_header_integers(header, "frames", &n[VOXCL_T], 1, 1));
    /* As ImageJ does, take a stack whose axes do not account for its images as plain slices. */
    if ((double)n[VOXCL_C] * (double)n[VOXCL_Z] * (double)n[VOXCL_T] != (double)images) {
        n[VOXCL_C] = n[VOXCL_T] = 1;
        n[VOXCL_Z] = images;
    }
    planes->strides[VOXCL_C] = 1;
    planes->strides[VOXCL_Z] = n[VOXCL_C];
    planes->strides[VOXCL_T] = n[VOXCL_C] * n[VOXCL_Z];
    return VOXCL_OK;
}

voxcl_status vx_imagej_read(const vx_tiff_first *first, voxcl_info *info, vx_tiff_planes *planes)
{
    vx_memory_stream text = vx_memory_stream_of(first->description, strlen(first->description));
    vx_cursor cursor = {.stream = &text.stream};
    vx_header header = {0};
    vx_text buffer = {0};
    voxcl_status status = VOXCL_OK;
    for (const char *line; status == VOXCL_OK && !vx_cursor_ended(&cursor);) {
        status = vx_header_line(&cursor, &buffer, &line);
        if (status == VOXCL_OK)
            status = vx_header_add(&header, line, '=');
    }
    if (status == VOXCL_OK)
        status = read_axes(&header, info, planes);
    if (status == VOXCL_OK)
        status = read_calibration(&header, first, info);
    vx_text_free(&buffer);
    vx_header_free(&header);
    return status;
}

static void add_unit(vx_text *text, const char *unit)
{
    vx_text_add(text, "unit=");
    for (unit = strcmp(unit, "um") == 0 ? "micron" : unit; *unit;) {
        const uint32_t c = vx_utf8_next(&unit);
        const bool plain = c >= ' ' && c < 0x7f && c != '\\' && c != '=';
        vx_text_printf(text, plain ? "%c" : "\\u%04X", c > 0xffff ? 0xfffdU : (unsigned)c);
    }
    vx_text_add(text, "\n");
}

static void add_numbers(vx_text *text, const char *key, const double *values, int count)
{
    vx_text_printf(text, "%s=", key);
    vx_text_add_numbers(text, values, count, " ");
    vx_text_add(text, "\n");
}

void vx_imagej_write(vx_text *text, const voxcl_info *info, int64_t samples)
{
    const int64_t *n = info->shape, channels = n[VOXCL_C] / samples;
    vx_text_printf(text, "ImageJ=1.11a\nimages=%" PRId64 "\n", channels * n[VOXCL_Z] * n[VOXCL_T]);
    if (channels > 1)
        vx_text_printf(text, "channels=%" PRId64 "\nmode=grayscale\n", channels);
    if (n[VOXCL_Z] > 1)
        vx_text_printf(text, "slices=%" PRId64 "\n", n[VOXCL_Z]);
    if (n[VOXCL_T] > 1)
        vx_text_printf(text, "frames=%" PRId64 "\n", n[VOXCL_T]);
    if (channels > 1 || n[VOXCL_T] > 1)
        vx_text_add(text, "hyperstack=true\n");
    if (info->has_spacing && *info->unit)
        add_unit(text, info->unit);
    if (info->has_spacing && (n[VOXCL_Z] > 1 || info->spacing[VOXCL_Z] != 1))
        add_numbers(text, "spacing", &info->spacing[VOXCL_Z], 1);
    if (info->time_step > 0)
        add_numbers(text, "finterval", &info->time_step, 1);
    if (info->has_origin)
        add_numbers(text, VX_TIFF_ORIGIN, info->origin, 3);
    if (info->has_direction)
        add_numbers(text, VX_TIFF_DIRECTION, info->direction, 9);
}
