/* PNG, on libpng. It reports a failure by a long jump, so each function that calls it sets one. */
#include <png.h>

#include "io/format.h"
#include "io/row_buffer.h"

#define UNIT_KEY "Unit"

enum {
    LONGEST_SIDE = 1 << 24,
    SIGNATURE = 8,
};

static bool recognise(const vx_head *head)
{
    return png_sig_cmp(head->bytes, 0, SIGNATURE) == 0;
}

static void on_error(png_structp png, const char *message)
{
    vx_set_error(vx_contains(message, "memory") ? VOXCL_ERROR_MEMORY : VOXCL_ERROR_FORMAT,
                 "libpng reports: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    vx_log(VOXCL_LOG_DEBUG, "libpng: %s", message);
}

#define fail_memory() vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for libpng")

typedef struct decoder {
    vx_stream stream;
    vx_stream *file;
    int64_t input;
    png_structp png;
    png_infop info;
    int passes;
    int64_t stored_bytes; /* before palettes and small samples are expanded */
    vx_row_buffer rows;
    unsigned char *whole; /* an interlaced picture, if it is read in parts */
} decoder;

static void read_bytes(png_structp png, unsigned char *bytes, size_t count)
{
    decoder *in = png_get_io_ptr(png);
    if (vx_stream_read(in->file, in->input, bytes, count) != VOXCL_OK)
        png_longjmp(png, 1);
    in->input += (int64_t)count;
}

static voxcl_status restart(decoder *in)
{
    png_destroy_read_struct(&in->png, &in->info, NULL);
    in->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    in->info = png_create_info_struct(in->png);
    if (!in->info)
        return fail_memory();
    if (setjmp(png_jmpbuf(in->png)))
        return vx_failed();
    in->input = in->stream.position = 0;
    png_set_read_fn(in->png, in, read_bytes);
    png_set_user_limits(in->png, LONGEST_SIDE, LONGEST_SIDE);
    png_set_compression_buffer_size(in->png, 1 << 17);
#ifdef PNG_IGNORE_ADLER32
    png_set_option(in->png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); /* each chunk's CRC is enough */
#endif
    png_read_info(in->png, in->info);
    in->stored_bytes =
        (int64_t)png_get_rowbytes(in->png, in->info) * png_get_image_height(in->png, in->info);
    if (in->stored_bytes > vx_most_from(in->file->most, VX_DEFLATE_RATIO))
        return vx_fail_too_small();

    /* A grey or RGB picture's one transparent colour does not earn it another channel. */
    if (png_get_color_type(in->png, in->info) == PNG_COLOR_TYPE_PALETTE)
        png_set_palette_to_rgb(in->png);
    else if (png_get_bit_depth(in->png, in->info) < 8)
        png_set_expand_gray_1_2_4_to_8(in->png);
    in->passes = png_set_interlace_handling(in->png);
    png_read_update_info(in->png, in->info);
    in->rows.size = png_get_rowbytes(in->png, in->info);
    return VOXCL_OK;
}

static voxcl_status seek(vx_stream *stream, int64_t offset)
{
    return stream->position <= offset ? VOXCL_OK : restart((decoder *)stream);
}

static voxcl_status decode_row(vx_stream *stream, unsigned char *row)
{
    const decoder *in = (decoder *)stream;
    if (setjmp(png_jmpbuf(in->png)))
        return vx_failed();
    png_read_row(in->png, row, NULL);
    return VOXCL_OK;
}

static voxcl_status decode(vx_stream *stream, void *bytes, size_t count)
{
    return vx_decode_rows(stream, &((decoder *)stream)->rows, decode_row, bytes, count);
}

static void close_decoder(vx_stream *stream)
{
    decoder *in = (decoder *)stream;
    png_destroy_read_struct(&in->png, &in->info, NULL);
    free(in->rows.partial);
    free(in->whole);
}

static voxcl_status decode_passes(decoder *in, const vx_view *to)
{
    VX_TRY(restart(in));
    for (int pass = 0; pass < in->passes; pass++)
        for (int64_t y = 0; y < to->shape[VOXCL_Y]; y++)
            VX_TRY(decode_row(&in->stream, (unsigned char *)to->data + (size_t)y * in->rows.size));
    const size_t size = voxcl_type_size(to->type);
    if (!VX_BIG_ENDIAN)
        vx_swap_bytes(to->data, (size_t)vx_view_bytes(to) / size, size);
    return VOXCL_OK;
}

/* Every pass touches rows all over the picture, so it cannot stream. */
static voxcl_status read_interlaced(vx_source *source, const vx_region *to)
{
    decoder *in = (decoder *)source->stream;
    const int64_t bytes = vx_info_bytes(&source->info);
    if (vx_view_bytes(&to->view) == bytes && vx_view_is_packed(&to->view))
        return decode_passes(in, &to->view);
    const vx_box box = vx_whole_box(&source->info);
    void *pixels = in->whole ? in->whole : vx_alloc_pixels((size_t)bytes);
    const vx_region whole = {.view = vx_packed_view(pixels, &source->info, &box)};
    if (!in->whole && (!pixels || decode_passes(in, &whole.view) != VOXCL_OK)) {
        free(pixels);
        return vx_failed();
    }
    in->whole = pixels;
    vx_region_copy(to, &whole);
    return VOXCL_OK;
}

/* Walks from chunk to chunk, to find a file that ends within its pixels before any work starts. */
static voxcl_status check_length(vx_stream *file)
{
    bool in_pixels = false;
    unsigned char chunk[8];
    for (int64_t at = SIGNATURE;; at += 12 + (int64_t)vx_load_uint(chunk, 4, true)) {
        VX_TRY(vx_stream_read(file, at, chunk, sizeof chunk));
        const bool pixels = memcmp(chunk + 4, "IDAT", 4) == 0;
        if (in_pixels && !pixels)
            return VOXCL_OK;
        in_pixels = pixels;
    }
}

/* ITK keeps spacing in sCAL in its own unit, not in metres, and writes 1 where it knows none. */
static void read_spacing(const decoder *in, voxcl_info *info)
{
    int kind;
    char *width, *height;
    if (!png_get_sCAL_s(in->png, in->info, &kind, &width, &height) || kind != PNG_SCALE_METER)
        return;
    png_textp texts;
    for (int i = png_get_text(in->png, in->info, &texts, NULL); i-- > 0;)
        if (strcmp(texts[i].key, UNIT_KEY) == 0)
            vx_set_unit(info, texts[i].text);
    double x, y;
    if (vx_scan_double(&(const char *){width}, &x) && vx_scan_double(&(const char *){height}, &y) &&
        (x != 1 || y != 1 || *info->unit)) {
        vx_set_spacing(info, VOXCL_X, x);
        vx_set_spacing(info, VOXCL_Y, y);
    }
}

static voxcl_status open_png(vx_source *source)
{
    static const vx_stream_kind kind = {.seek = seek, .decode = decode, .close = close_decoder};
    VX_TRY(vx_source_use(source, vx_stream_create(&kind, sizeof(decoder), INT64_MAX)));
    decoder *in = (decoder *)source->stream;
    in->file = &source->file->stream;
    VX_TRY(restart(in));
    VX_TRY(check_length(in->file));

    voxcl_info *info = &source->info;
    info->type = png_get_bit_depth(in->png, in->info) == 16 ? VOXCL_UINT16 : VOXCL_UINT8;
    info->shape[VOXCL_X] = png_get_image_width(in->png, in->info);
    info->shape[VOXCL_Y] = png_get_image_height(in->png, in->info);
    info->shape[VOXCL_C] = png_get_channels(in->png, in->info);
    info->role = info->shape[VOXCL_C] > 1 ? VOXCL_COLOUR : VOXCL_INTENSITY;
    read_spacing(in, info);
    source->layout.swapped = !VX_BIG_ENDIAN;
    source->read = in->passes > 1 ? read_interlaced : NULL;
    return VOXCL_OK;
}

/* libpng writes the chunks, but compresses on one core. So rows are filtered here, and go through
 * the shared parallel compressor into this sink, which makes an IDAT chunk of each write. */
typedef struct chunk_writer {
    vx_sink sink;
    png_structp png;
    png_infop info;
} chunk_writer;

static void write_bytes(png_structp png, unsigned char *bytes, size_t count)
{
    if (vx_sink_append(png_get_io_ptr(png), bytes, count) != VOXCL_OK)
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static voxcl_status write_chunk(vx_sink *sink, const char *name, const void *bytes, size_t count)
{
    const chunk_writer *out = (chunk_writer *)sink;
    if (setjmp(png_jmpbuf(out->png)))
        return vx_failed();
    png_write_chunk(out->png, (const unsigned char *)name, bytes, count);
    return VOXCL_OK;
}

static voxcl_status write_pixel_chunk(vx_sink *sink, const void *bytes, size_t count)
{
    return write_chunk(sink, "IDAT", bytes, count);
}

static voxcl_status write_last_chunk(vx_sink *sink)
{
    return write_chunk(sink, "IEND", NULL, 0);
}

static void close_chunk_writer(vx_sink *sink)
{
    chunk_writer *out = (chunk_writer *)sink;
    png_destroy_write_struct(&out->png, &out->info);
}

/* `scale` is the two spacings as text, one after the other. */
static voxcl_status write_header(chunk_writer *out, voxcl_info *info, const char *scale)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(out->png)))
        return vx_failed();
    png_set_write_fn(out->png, vx_output_sink(out->sink.file), write_bytes, flush_nothing);
    png_set_user_limits(out->png, LONGEST_SIDE, LONGEST_SIDE);
    png_set_IHDR(out->png, out->info, (uint32_t)info->shape[VOXCL_X],
                 (uint32_t)info->shape[VOXCL_Y], 8 * (int)voxcl_type_size(info->type),
                 colour_types[info->shape[VOXCL_C] - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (info->has_spacing)
        png_set_sCAL_s(out->png, out->info, PNG_SCALE_METER, scale, scale + strlen(scale) + 1);
    png_text unit = {.compression = PNG_ITXT_COMPRESSION_NONE, .key = UNIT_KEY, .text = info->unit};
    if (info->has_spacing && *info->unit)
        png_set_text(out->png, out->info, &unit, 1);
    png_write_info(out->png, out->info);
    return VOXCL_OK;
}

static voxcl_status start_chunks(vx_target *target)
{
    static const vx_sink_kind kind = {
        .encode = write_pixel_chunk, .finish = write_last_chunk, .close = close_chunk_writer};
    VX_TRY(vx_target_use(target, vx_sink_create(&kind, sizeof(chunk_writer), target->output)));
    chunk_writer *out = (chunk_writer *)target->sink;
    out->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    out->info = png_create_info_struct(out->png);
    if (!out->info)
        return fail_memory();
    vx_text scale = {0};
    vx_text_add_double(&scale, target->info.spacing[0]);
    vx_text_add_bytes(&scale, "", 1);
    vx_text_add_double(&scale, target->info.spacing[1]);
    const voxcl_status status =
        vx_text_string(&scale) ? write_header(out, &target->info, scale.data) : VOXCL_ERROR_MEMORY;
    vx_text_free(&scale);
    return status;
}

/* The "up" filter: each byte less the one above. It is nearly free to apply and to undo. */
typedef struct row_filter {
    vx_sink sink;
    vx_sink *to;
    vx_row_buffer rows;
    unsigned char room[]; /* the row above, the filter's number, the filtered row */
} row_filter;

static voxcl_status filter_row(vx_sink *sink, const unsigned char *row)
{
    row_filter *out = (row_filter *)sink;
    const size_t size = out->rows.size;
    unsigned char *above = out->room, *filtered = above + size;
    filtered[0] = PNG_FILTER_VALUE_UP;
    for (size_t i = 0; i < size; i++)
        filtered[i + 1] = (unsigned char)(row[i] - above[i]);
    memcpy(above, row, size);
    return vx_sink_append(out->to, filtered, size + 1);
}

static voxcl_status filter_rows(vx_sink *sink, const void *bytes, size_t count)
{
    return vx_encode_rows(sink, &((row_filter *)sink)->rows, filter_row, bytes, count);
}

static void close_filter(vx_sink *sink)
{
    free(((row_filter *)sink)->rows.partial);
}

static voxcl_status start_png(vx_target *target)
{
    static const vx_sink_kind kind = {.encode = filter_rows, .close = close_filter};
    VX_TRY(start_chunks(target));
    const size_t size = (size_t)(vx_info_bytes(&target->info) / target->info.shape[VOXCL_Y]);
    const vx_grain grain = {1, (int64_t)size + 1};
    VX_TRY(vx_target_use(target, vx_deflate_open(target->sink, VX_ZLIB, grain)));
    row_filter *filter = vx_sink_create(&kind, sizeof *filter + 2 * size + 1, target->output);
    if (filter) {
        filter->to = target->sink;
        filter->rows.size = size;
    }
    target->layout.swapped = !VX_BIG_ENDIAN && target->info.type == VOXCL_UINT16;
    return vx_target_use(target, (vx_sink *)filter);
}

static voxcl_status check(const voxcl_info *info)
{
    return vx_check_picture(info, "PNG", 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4, LONGEST_SIDE);
}

const vx_format vx_png_format = {
    .name = "PNG",
    .recognise = recognise,
    .open = open_png,
    .endings = {".png"},
    .types = VX_TYPE_BIT(VOXCL_UINT8) | VX_TYPE_BIT(VOXCL_UINT16),
    .check = check,
    .start = start_png,
};
