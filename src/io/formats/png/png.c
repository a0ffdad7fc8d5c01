/* PNG, on libpng. */
#include "io/formats/png/feed.h"
#include "io/formats/png/shared.h"
#include "io/paged.h"
#include "io/row_buffer.h"

static bool recognise(const vx_head *head)
{
    return png_sig_cmp(head->bytes, 0, 8) == 0;
}

void vx_png_on_error(png_structp png, const char *message)
{
    vx_set_error(vx_contains(message, "memory") ? VOXCL_ERROR_MEMORY : VOXCL_ERROR_FORMAT,
                 "libpng reports: %s", message);
    png_longjmp(png, 1);
}

void vx_png_on_warning(png_structp png, const char *message)
{
    (void)png;
    vx_log(VOXCL_LOG_DEBUG, "libpng: %s", message);
}

typedef struct decoder {
    vx_stream stream;
    vx_png_feed *feed;
    png_structp png;
    png_infop info;
    int passes;
    vx_row_buffer rows;
    vx_paged *whole; /* an interlaced picture, if it is read in parts */
} decoder;

static void read_bytes(png_structp png, unsigned char *bytes, size_t count)
{
    if (vx_png_feed_read(png_get_io_ptr(png), bytes, count) != VOXCL_OK)
        png_longjmp(png, 1);
}

static voxcl_status restart(decoder *in)
{
    png_destroy_read_struct(&in->png, &in->info, NULL);
    in->png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, vx_png_on_error, vx_png_on_warning);
    in->info = png_create_info_struct(in->png);
    if (!in->info)
        return fail_memory();
    if (setjmp(png_jmpbuf(in->png)))
        return vx_failed();
    in->stream.position = 0;
    vx_png_feed_rewind(in->feed);
    png_set_read_fn(in->png, in->feed, read_bytes);
    png_set_user_limits(in->png, LONGEST_SIDE, LONGEST_SIDE);
    /* Compressed text and profiles could expand to gigabytes, so text is kept as it is stored. */
    png_set_keep_unknown_chunks(in->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(in->png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "sCAL", 1);
    png_set_keep_unknown_chunks(in->png, PNG_HANDLE_CHUNK_ALWAYS, (png_const_bytep) "tEXt\0iTXt",
                                2);
    png_set_compression_buffer_size(in->png, 1 << 17);
#ifdef PNG_IGNORE_ADLER32
    png_set_option(in->png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); /* the feed checks it */
#endif
    png_read_info(in->png, in->info);
    png_set_crc_action(in->png, PNG_CRC_QUIET_USE, PNG_CRC_NO_CHANGE);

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
    vx_stream_close((vx_stream *)in->whole);
    vx_png_feed_close(in->feed);
}

/* `paged` is what holds `pixels`, or NULL. */
static voxcl_status decode_passes(decoder *in, unsigned char *pixels, size_t bytes,
                                  const vx_paged *paged)
{
    VX_TRY(restart(in));
    for (int pass = 0; pass < in->passes; pass++)
        for (size_t at = 0; at < bytes; at += in->rows.size) {
            VX_TRY(decode_row(&in->stream, pixels + at));
            if (paged && at % (1 << 20) < in->rows.size)
                vx_paged_shed(paged);
        }
    return VOXCL_OK;
}

/* Every pass touches rows all over the picture, so it cannot stream. */
static voxcl_status read_interlaced(vx_source *source, const vx_region *to)
{
    decoder *in = (decoder *)source->stream;
    const int64_t bytes = vx_info_bytes(&source->info);
    if (vx_view_bytes(&to->view) == bytes && vx_view_is_packed(&to->view)) {
        VX_TRY(decode_passes(in, (unsigned char *)to->view.data, (size_t)bytes, NULL));
        if (source->layout.swapped)
            vx_swap_bytes(to->view.data, (size_t)vx_info_samples(&source->info),
                          voxcl_type_size(to->view.type));
        return VOXCL_OK;
    }
    if (!in->whole) {
        vx_paged *whole = vx_paged_create(bytes, vx_too_much_to_hold(bytes, bytes));
        if (!whole || decode_passes(in, whole->bytes, (size_t)bytes, whole) != VOXCL_OK) {
            vx_stream_close((vx_stream *)whole);
            return vx_failed();
        }
        in->whole = whole;
    }
    return vx_layout_read(&source->layout, source->info.shape, &in->whole->stream, to);
}

/* In both kinds of chunk, the text follows the last zero. */
static void read_unit(const png_unknown_chunk *chunk, voxcl_info *info)
{
    char bytes[128] = "";
    if (chunk->size < sizeof UNIT_KEY || chunk->size >= sizeof bytes)
        return;
    memcpy(bytes, chunk->data, chunk->size);
    const bool compressed = *chunk->name == 'i' && bytes[sizeof UNIT_KEY];
    if (strcmp(bytes, UNIT_KEY) != 0 || compressed)
        return;
    const char *text = bytes + chunk->size;
    while (text[-1])
        text--;
    vx_set_unit(info, text);
}

/* ITK keeps spacing in sCAL in its own unit, not in metres, and writes 1 where it knows none. */
static void read_spacing(const decoder *in, voxcl_info *info)
{
    int kind;
    char *width, *height;
    if (!png_get_sCAL_s(in->png, in->info, &kind, &width, &height) || kind != PNG_SCALE_METER)
        return;
    png_unknown_chunkp texts;
    for (int i = png_get_unknown_chunks(in->png, in->info, &texts); i-- > 0;)
        read_unit(&texts[i], info);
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
    in->feed = vx_png_feed_open(&source->file->stream);
    VX_TRY(in->feed ? restart(in) : vx_failed());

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
    .start = vx_png_start,
};
