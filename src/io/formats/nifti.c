/* NIfTI-1 and NIfTI-2, as nifti1.h and nifti2.h define them, and Analyze 7.5, their ancestor. */
#include <math.h>
#include <unistd.h>

#include "io/format.h"

enum {
    HEADER_1 = 348,
    HEADER_2 = 540,
    EXTENSION_FLAG = 4,
    RGB = 128,
    RGBA = 2304,
    INTENT_VECTOR = 1007,
    SCANNER_SPACE = 1,
    SECONDS = 8,
};

typedef enum field {
    SIZE,
    DIM,
    INTENT,
    DATATYPE,
    BITPIX,
    PIXDIM,
    VOX_OFFSET,
    SLOPE,
    INTERCEPT,
    UNITS,
    QFORM_CODE,
    SFORM_CODE,
    QUATERNION,
    QOFFSET,
    SROW,
} field;

/* Where each version keeps a field. */
static const struct place {
    size_t offset;
    voxcl_type type;
} places[][2] = {
    [SIZE] = {{0, VOXCL_INT32}, {0, VOXCL_INT32}},
    [DIM] = {{40, VOXCL_INT16}, {16, VOXCL_INT64}},
    [INTENT] = {{68, VOXCL_INT16}, {504, VOXCL_INT32}},
    [DATATYPE] = {{70, VOXCL_INT16}, {12, VOXCL_INT16}},
    [BITPIX] = {{72, VOXCL_INT16}, {14, VOXCL_INT16}},
    [PIXDIM] = {{76, VOXCL_FLOAT32}, {104, VOXCL_FLOAT64}},
    [VOX_OFFSET] = {{108, VOXCL_FLOAT32}, {168, VOXCL_INT64}},
    [SLOPE] = {{112, VOXCL_FLOAT32}, {176, VOXCL_FLOAT64}},
    [INTERCEPT] = {{116, VOXCL_FLOAT32}, {184, VOXCL_FLOAT64}},
    [UNITS] = {{123, VOXCL_UINT8}, {500, VOXCL_INT32}},
    [QFORM_CODE] = {{252, VOXCL_INT16}, {344, VOXCL_INT32}},
    [SFORM_CODE] = {{254, VOXCL_INT16}, {348, VOXCL_INT32}},
    [QUATERNION] = {{256, VOXCL_FLOAT32}, {352, VOXCL_FLOAT64}},
    [QOFFSET] = {{268, VOXCL_FLOAT32}, {376, VOXCL_FLOAT64}},
    [SROW] = {{280, VOXCL_FLOAT32}, {400, VOXCL_FLOAT64}},
};

static const struct datatype {
    int code;
    voxcl_type type;
    int64_t channels;
} datatypes[] = {
    {2, VOXCL_UINT8, 1},     {256, VOXCL_INT8, 1},     {512, VOXCL_UINT16, 1},
    {4, VOXCL_INT16, 1},     {768, VOXCL_UINT32, 1},   {8, VOXCL_INT32, 1},
    {1280, VOXCL_UINT64, 1}, {1024, VOXCL_INT64, 1},   {16, VOXCL_FLOAT32, 1},
    {64, VOXCL_FLOAT64, 1},  {RGB, VOXCL_UINT8, 3},    {RGBA, VOXCL_UINT8, 4},
    {32, VOXCL_FLOAT32, 2},  {1792, VOXCL_FLOAT64, 2}, /* complex */
};

/* By their codes in xyzt_units. */
static const char *const length_units[8] = {"mm", "m", "mm", "um", "mm", "mm", "mm", "mm"};
static const char *const time_units[8] = {"s", "s", "ms", "us", "Hz", "ppm", "rad/s", "?"};

typedef struct header {
    unsigned char bytes[HEADER_2 + EXTENSION_FLAG];
    bool second; /* version */
    bool swapped;
} header;

static double get(const header *h, field name, int index)
{
    const struct place *place = &places[name][h->second];
    const size_t size = voxcl_type_size(place->type);
    unsigned char value[8];
    memcpy(value, h->bytes + place->offset + (size_t)index * size, size);
    if (h->swapped)
        vx_swap_bytes(value, 1, size);
    return vx_number_to_double(vx_number_load(value, place->type));
}

static int64_t get_integer(const header *h, field name, int index)
{
    return vx_number_cast(vx_double(get(h, name, index)), VOXCL_INT64).i;
}

static void put(header *h, field name, int index, double value)
{
    const struct place *place = &places[name][h->second];
    vx_number_store(h->bytes + place->offset + (size_t)index * voxcl_type_size(place->type),
                    place->type, vx_double(value));
}

static size_t header_size(const header *h)
{
    return h->second ? HEADER_2 : HEADER_1;
}

static unsigned char *magic(header *h)
{
    return h->bytes + (h->second ? 4 : 344);
}

/* The first field is the header's size, which gives away its version and byte order. */
static bool find_version(header *h)
{
    for (int guess = 0; guess < 4; guess++) {
        h->second = guess & 1;
        h->swapped = guess >> 1;
        if (get(h, SIZE, 0) == (double)header_size(h))
            return true;
    }
    return false;
}

static bool recognise(const vx_head *head)
{
    header h;
    memcpy(h.bytes, head->bytes, sizeof h.bytes);
    return find_version(&h);
}

/* The other file of a pair, gzipped or not; NULL unless `path` has `own` ending and it exists. */
static char *find_partner(const char *path, const char *const own[2], const char *const other[2])
{
    const bool gzip = vx_ends_with(path, own[1]);
    for (int i = 0; i < 2 && vx_ends_with(path, own[gzip]); i++) {
        char *partner = vx_path_with_ending(path, strlen(own[gzip]), other[i != gzip]);
        if (!partner || access(partner, F_OK) == 0)
            return partner;
        free(partner);
    }
    return NULL;
}

static const char *const header_endings[] = {".hdr", ".hdr.gz"};
static const char *const data_endings[] = {".img", ".img.gz"};

static char *find_header(const char *path)
{
    return access(path, F_OK) == 0 ? find_partner(path, data_endings, header_endings) : NULL;
}

static voxcl_status open_data_file(vx_source *source)
{
    char *path = find_partner(source->file->path, header_endings, data_endings);
    if (!path)
        return vx_fail(VOXCL_ERROR_FILE, "it is the .hdr of a pair, and has no .img beside it");
    voxcl_status status = vx_source_use_data_file(source, path);
    if (status == VOXCL_OK && vx_ends_with(path, ".gz"))
        status = vx_source_use(source, vx_inflate_open(source->stream, 0, VX_GZIP));
    free(path);
    return status;
}

static voxcl_status read_shape(const header *h, voxcl_info *info)
{
    const int64_t rank = get_integer(h, DIM, 0);
    if (rank < 1 || rank > 7)
        return vx_fail_format("its header is damaged: dim[0] is not from 1 to 7");
    for (int i = 1; i <= rank; i++) {
        int64_t length = get_integer(h, DIM, i), *total = &info->shape[vx_min(i - 1, VOXCL_C)];
        length += length == 0 && i > 3; /* some writers leave unused axes at 0 */
        if (length < 1 || !vx_multiply(*total, length, total))
            return vx_fail_format("its header is damaged: dim[%d] is %g", i, get(h, DIM, i));
    }
    if (rank == 1)
        memcpy(info->axes, "x", 2);
    return VOXCL_OK;
}

static voxcl_status read_type(const header *h, vx_source *source)
{
    voxcl_info *info = &source->info;
    const struct datatype *found = datatypes, *end = datatypes + VX_COUNT(datatypes);
    while (found < end && found->code != get(h, DATATYPE, 0))
        found++;
    if (found == end)
        return vx_fail_unsupported("its datatype, %g, is not one of voxcl's pixel types",
                                   get(h, DATATYPE, 0));
    if (found->channels > 1 && info->shape[VOXCL_C] > 1)
        return vx_fail_unsupported("its voxels are vectors of colours or of complex numbers");
    info->shape[VOXCL_C] *= found->channels;
    info->role = found->channels > 2 ? VOXCL_COLOUR : VOXCL_INTENSITY;
    memcpy(source->layout.order, found->channels > 1 ? "tzyxc" : "ctzyx", 6);

    vx_scale scale = {get(h, SLOPE, 0), get(h, INTERCEPT, 0)};
    if (!isfinite(scale.intercept))
        scale.intercept = 0;
    if (scale.slope == 0 || !isfinite(scale.slope) || info->role == VOXCL_COLOUR)
        scale = VX_UNSCALED;
    source->layout.type = found->type;
    source->layout.scale = scale;
    source->layout.swapped = h->swapped;
    info->type = vx_scaled_type(found->type, 8 * (int)voxcl_type_size(found->type), scale);
    return VOXCL_OK;
}

static bool read_sform(const header *h, voxcl_info *info)
{
    vx_vector columns[4];
    for (int i = 0; i < 12; i++)
        columns[i % 4].at[i / 4] = get(h, SROW, i);
    const bool flat = vx_length(columns[2]) == 0 && info->shape[VOXCL_Z] > 1;
    if (get(h, SFORM_CODE, 0) <= 0 || flat || !isfinite(vx_length(columns[3])) ||
        !vx_set_steps(info, columns))
        return false;
    vx_set_origin(info, columns[3]);
    return true;
}

static bool read_qform(const header *h, voxcl_info *info)
{
    const double b = get(h, QUATERNION, 0), c = get(h, QUATERNION, 1), d = get(h, QUATERNION, 2);
    /* Below the rounding error of the three floats, the turn is 180 degrees. */
    const double square = 1 - b * b - c * c - d * d;
    const double a = square > (h->second ? 1e-15 : 1e-7) ? sqrt(square) : 0;
    const vx_vector columns[3] = {
        {{a * a + b * b - c * c - d * d, 2 * (b * c + a * d), 2 * (b * d - a * c)}},
        {{2 * (b * c - a * d), a * a + c * c - b * b - d * d, 2 * (c * d + a * b)}},
        vx_times(
            (vx_vector){{2 * (b * d + a * c), 2 * (c * d - a * b), a * a + d * d - b * b - c * c}},
            get(h, PIXDIM, 0) < 0 ? -1 : 1),
    };
    if (get(h, QFORM_CODE, 0) <= 0 || !vx_set_direction(info, columns))
        return false;
    vx_set_origin(info, (vx_vector){{get(h, QOFFSET, 0), get(h, QOFFSET, 1), get(h, QOFFSET, 2)}});
    return true;
}

static void read_geometry(const header *h, bool analyze, voxcl_info *info)
{
    const int64_t units = analyze ? 0 : get_integer(h, UNITS, 0);
    for (int axis = 0; axis < 3; axis++)
        vx_set_spacing(info, axis, get(h, PIXDIM, axis + 1));
    vx_set_unit(info, length_units[units & 7]);
    if (info->shape[VOXCL_T] > 1)
        vx_set_time_step(info, get(h, PIXDIM, 4), time_units[units >> 3 & 7]);
    if (!analyze && (read_sform(h, info) || read_qform(h, info)))
        vx_flip_world(info, "RAS");
}

static voxcl_status open_nifti(vx_source *source)
{
    header h = {0};
    VX_TRY(vx_stream_read(source->stream, 0, h.bytes, HEADER_1));
    find_version(&h);
    VX_TRY(vx_stream_read(source->stream, 0, h.bytes, header_size(&h)));
    const bool attached = memcmp(magic(&h), h.second ? "n+2" : "n+1", 4) == 0;
    const bool analyze = !attached && memcmp(magic(&h), h.second ? "ni2" : "ni1", 4) != 0;
    VX_TRY(read_shape(&h, &source->info));
    VX_TRY(read_type(&h, source));
    read_geometry(&h, analyze, &source->info);
    const int64_t least = attached ? (int64_t)header_size(&h) + EXTENSION_FLAG : 0;
    source->layout.offset = vx_max(get_integer(&h, VOX_OFFSET, 0), least);
    return attached ? VOXCL_OK : open_data_file(source);
}

/* The quaternion of a rotation, from whichever of its parts is largest (Shepperd 1978). */
static void put_quaternion(header *h, const vx_vector column[3])
{
    const double *x = column[0].at, *y = column[1].at, *z = column[2].at;
    const double products[4][4] = {
        {1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
        {y[2] - z[1], 1 + x[0] - y[1] - z[2], y[0] + x[1], z[0] + x[2]},
        {z[0] - x[2], y[0] + x[1], 1 - x[0] + y[1] - z[2], z[1] + y[2]},
        {x[1] - y[0], z[0] + x[2], z[1] + y[2], 1 - x[0] - y[1] + z[2]},
    };
    int largest = 0;
    for (int i = 1; i < 4; i++)
        largest = products[i][i] > products[largest][largest] ? i : largest;
    const double *q = products[largest];
    const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 3; i++)
        put(h, QUATERNION, i, q[i + 1] / (q[0] < 0 ? -length : length));
}

/* The sform is exact. A qform cannot shear, so there z is made perpendicular to the slices. */
static void put_forms(header *h, voxcl_info info)
{
    vx_flip_world(&info, "RAS");
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            put(h, SROW, 4 * row + axis, vx_step(&info, axis).at[row]);
        put(h, SROW, 4 * row + 3, info.origin[row]);
        put(h, QOFFSET, row, info.origin[row]);
    }
    vx_vector column[3] = {vx_direction(&info, 0), vx_direction(&info, 1)};
    column[2] = vx_cross(column[0], column[1]);
    put_quaternion(h, column);
    put(h, PIXDIM, 0, vx_dot(column[2], vx_direction(&info, 2)) < 0 ? -1 : 1);
    put(h, QFORM_CODE, 0, SCANNER_SPACE);
    put(h, SFORM_CODE, 0, SCANNER_SPACE);
}

static void put_geometry(header *h, voxcl_info info)
{
    const double metres = vx_unit_metres(info.unit);
    const int code = metres == 0 ? 0 : metres == 1 ? 1 : metres >= 1e-3 ? 2 : 3;
    vx_convert_unit(&info, length_units[code]);
    put(h, UNITS, 0, code | (info.time_step > 0 ? SECONDS : 0));
    for (int i = 0; i < 8; i++)
        put(h, PIXDIM, i, i >= 1 && i <= 3 ? info.spacing[i - 1] : 1);
    if (info.time_step > 0)
        put(h, PIXDIM, 4, info.time_step);
    if (info.has_origin || info.has_direction)
        put_forms(h, info);
}

static void put_array(header *h, vx_target *target)
{
    const voxcl_info *info = &target->info;
    const bool rgb = vx_is_rgb(info) && info->type == VOXCL_UINT8;
    const bool vector = !rgb && vx_has_axis(info, VOXCL_C);
    const struct datatype *found = datatypes;
    while (found->type != info->type || found->channels != (rgb ? info->shape[VOXCL_C] : 1))
        found++;
    put(h, DATATYPE, 0, found->code);
    put(h, BITPIX, 0, 8.0 * (double)voxcl_type_size(info->type) * (double)found->channels);
    put(h, SLOPE, 0, 1);
    put(h, INTENT, 0, vector ? INTENT_VECTOR : 0);
    put(h, DIM, 0, vector ? 5 : vx_has_axis(info, VOXCL_T) ? 4 : vx_spatial_rank(info));
    for (int i = 1; i < 8; i++)
        put(h, DIM, i, i <= get(h, DIM, 0) ? (double)info->shape[i - 1] : 1);
    memcpy(target->layout.order, rgb ? "tzyxc" : "ctzyx", 6);
}

static voxcl_status start_nifti(vx_target *target)
{
    header h = {0};
    for (int axis = 0; axis < VOXCL_AXES; axis++)
        h.second |= target->info.shape[axis] > INT16_MAX;
    const bool attached = strcmp(target->ending, ".hdr") != 0;
    const size_t size = header_size(&h) + EXTENSION_FLAG;
    put(&h, SIZE, 0, (double)header_size(&h));
    put(&h, VOX_OFFSET, 0, attached ? (double)size : 0);
    memcpy(magic(&h), h.second ? "n+2\0\r\n\32\n" : "n+1", h.second ? 8 : 4);
    magic(&h)[1] = attached ? '+' : 'i';
    put_array(&h, target);
    put_geometry(&h, target->info);

    const vx_grain grain = vx_grain_of(target->info.type, target->info.shape[VOXCL_X]);
    if (vx_ends_with(target->ending, ".gz"))
        VX_TRY(vx_target_use(target, vx_deflate_open(target->sink, VX_GZIP, grain)));
    VX_TRY(vx_sink_append(target->sink, h.bytes, size));
    if (attached)
        return VOXCL_OK;
    char *path = vx_path_with_ending(target->path, strlen(".hdr"), ".img");
    const voxcl_status status = vx_target_use_data_file(target, path);
    free(path);
    return status;
}

const vx_format vx_nifti_format = {
    .name = "NIfTI",
    .recognise = recognise,
    .find_header = find_header,
    .reads_gzip = true,
    .open = open_nifti,
    .endings = {".nii", ".nii.gz", ".hdr"},
    .types = VX_ALL_TYPES & ~VX_TYPE_BIT(VOXCL_FLOAT16),
    .start = start_nifti,
};
