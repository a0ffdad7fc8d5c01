/* libpng knows only still pictures. So each frame is wrapped as one in memory, decoded, and drawn
 * on a canvas that has an alpha channel. */
#include "io/formats/png/animation.h"

#include <zlib.h>

#include "io/formats/png/decoder.h"

enum disposal {
    KEEP,
    CLEAR,
    RESTORE,
};

typedef struct frame {
    size_t control; /* the index of its fcTL chunk, which its pixel chunks follow */
    int64_t width, height, x, y;
    double delay;
    enum disposal disposal;
    bool blends;
} frame;

typedef struct animation {
    vx_png_chunks chunks;
    VX_LIST(frame) frames;
    int64_t width, height;
    int channels, sample_size;     /* of the canvas */
    unsigned char *canvas, *under; /* the latter is what the latest frame is to leave behind */
    int64_t shown;                 /* the frame that is on the canvas, or -1 */
} animation;

static void free_animation(void *state)
{
    animation *a = state;
    free(a->chunks.items);
    free(a->frames.items);
    free(a->canvas);
    free(a->under);
    free(a);
}

static voxcl_status add_frame(animation *a, vx_stream *file, size_t control)
{
    unsigned char bytes[26];
    VX_TRY(vx_stream_read(file, a->chunks.items[control].data.offset, bytes, sizeof bytes));
    const uint64_t parts_of_second = vx_load_uint(bytes + 22, 2, true);
    const frame f = {
        .control = control,
        .width = (int64_t)vx_load_uint(bytes + 4, 4, true),
        .height = (int64_t)vx_load_uint(bytes + 8, 4, true),
        .x = (int64_t)vx_load_uint(bytes + 12, 4, true),
        .y = (int64_t)vx_load_uint(bytes + 16, 4, true),
        .delay = (double)vx_load_uint(bytes + 20, 2, true) /
                 (double)(parts_of_second ? parts_of_second : 100),
        .disposal = bytes[24],
        .blends = bytes[25],
    };
    if (f.x + f.width > a->width || f.y + f.height > a->height || f.disposal > RESTORE)
        return vx_fail_format("frame %zu of its animation is damaged", a->frames.count + 1);
    return VX_PUSH(a->frames, f);
}

/* Copies a chunk's data, less the first `skip` bytes, to a new chunk. */
static voxcl_status copy_chunk(vx_text *png, const char *name, vx_stream *file, vx_extent data,
                               int64_t skip, const frame *size)
{
    const size_t length = (size_t)vx_max(data.length - skip, 0);
    unsigned char *bytes = vx_alloc(length + 12, 1);
    if (!bytes)
        return VOXCL_ERROR_MEMORY;
    const voxcl_status status = vx_stream_read(file, data.offset + skip, bytes + 8, length);
    vx_store_uint(bytes, 4, true, length);
    memcpy(bytes + 4, name, 4);
    if (size) {
        vx_store_uint(bytes + 8, 4, true, (uint64_t)size->width);
        vx_store_uint(bytes + 12, 4, true, (uint64_t)size->height);
    }
    vx_store_uint(bytes + 8 + length, 4, true, crc32_z(0, bytes + 4, length + 4));
    vx_text_add_bytes(png, bytes, length + 12);
    free(bytes);
    return status;
}

static voxcl_status wrap_frame(const animation *a, vx_stream *file, const frame *f, vx_text *png)
{
    const vx_png_chunk *chunk = a->chunks.items, *const end = chunk + a->chunks.count;
    vx_text_add(png, "\x89PNG\r\n\x1a\n");
    VX_TRY(copy_chunk(png, "IHDR", file, chunk->data, 0, f));
    for (; chunk < end && !vx_png_chunk_is(chunk, "IDAT"); chunk++)
        if (vx_png_chunk_is(chunk, "PLTE") || vx_png_chunk_is(chunk, "tRNS"))
            VX_TRY(copy_chunk(png, chunk->name, file, chunk->data, 0, NULL));
    for (chunk = a->chunks.items + f->control + 1; chunk < end && !vx_png_chunk_is(chunk, "fcTL");
         chunk++) {
        const bool is_numbered = vx_png_chunk_is(chunk, "fdAT");
        if (is_numbered || vx_png_chunk_is(chunk, "IDAT"))
            VX_TRY(copy_chunk(png, "IDAT", file, chunk->data, is_numbered ? 4 : 0, NULL));
    }
    return vx_text_string(png) ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

/* Puts one pixel over another, by their alphas. */
static void blend(const animation *a, unsigned char *to, const unsigned char *from)
{
    const int size = a->sample_size, alpha = (a->channels - 1) * size;
    const double opaque = size == 1 ? 255 : 65535;
    const double top = (double)vx_load_uint(from + alpha, size, true);
    const double bottom = (double)vx_load_uint(to + alpha, size, true) * (1 - top / opaque);
    for (int at = 0; top > 0 && at <= alpha; at += size) {
        const double colour = (top * (double)vx_load_uint(from + at, size, true) +
                               bottom * (double)vx_load_uint(to + at, size, true)) /
                              (top + bottom);
        vx_store_uint(to + at, size, true, (uint64_t)((at < alpha ? colour : top + bottom) + 0.5));
    }
}

static voxcl_status draw(animation *a, const frame *f, vx_stream *picture, unsigned char *row)
{
    const size_t pixel = (size_t)a->channels * (size_t)a->sample_size;
    const size_t length = (size_t)f->width * pixel;
    for (int64_t y = 0; y < f->height; y++) {
        const size_t at = (size_t)((f->y + y) * a->width + f->x) * pixel;
        VX_TRY(
            vx_stream_read(picture, y * (int64_t)length, f->blends ? row : a->canvas + at, length));
        for (size_t x = 0; f->blends && x < length; x += pixel)
            blend(a, a->canvas + at + x, row + x);
        if (f->disposal == KEEP)
            memcpy(a->under + at, a->canvas + at, length);
        else if (f->disposal == CLEAR)
            memset(a->under + at, 0, length);
    }
    return VOXCL_OK;
}

static voxcl_status show_frame(animation *a, vx_stream *file, const frame *f)
{
    vx_text png = {0};
    voxcl_status status = wrap_frame(a, file, f, &png);
    vx_memory_stream bytes = vx_memory_stream_of(png.data, png.length);
    vx_stream *picture = status == VOXCL_OK
                             ? vx_png_decoder_open(&bytes.stream, (int64_t)png.length, true,
                                                   &(voxcl_info){0}, (double[2]){0})
                             : NULL;
    unsigned char *row = picture ? vx_alloc((size_t)f->width, 8) : NULL;
    status = row ? draw(a, f, picture, row) : vx_failed();
    free(row);
    vx_stream_close(picture);
    vx_text_free(&png);
    return status;
}

static voxcl_status go_to_frame(animation *a, vx_stream *file, int64_t t, size_t bytes)
{
    if (a->shown > t || a->shown < 0) {
        memset(a->under, 0, bytes);
        a->shown = -1;
    }
    while (a->shown < t) {
        const int64_t next = a->shown + 1;
        a->shown = -1;
        memcpy(a->canvas, a->under, bytes);
        VX_TRY(show_frame(a, file, &a->frames.items[next]));
        a->shown = next;
    }
    return VOXCL_OK;
}

static voxcl_status read_film(vx_source *source, const vx_placed_view *to)
{
    animation *a = source->state;
    const int64_t shape[VOXCL_AXES] = {a->width, a->height, 1, 1, a->channels};
    const size_t bytes = (size_t)(a->width * a->height * a->channels * a->sample_size);
    a->canvas = a->canvas ? a->canvas : vx_alloc(bytes, 1);
    a->under = a->under ? a->under : vx_alloc(bytes, 1);
    if (!a->canvas || !a->under)
        return VOXCL_ERROR_MEMORY;
    for (int64_t t = to->start[VOXCL_T]; t < to->start[VOXCL_T] + to->view.shape[VOXCL_T]; t++) {
        VX_TRY(go_to_frame(a, &source->file->stream, t, bytes));
        vx_memory_stream canvas = vx_memory_stream_of(a->canvas, bytes);
        const vx_placed_view plane = vx_placed_view_plane(to, 0, t);
        VX_TRY(vx_file_layout_read(&source->layout, shape, &canvas.stream, &plane));
    }
    return VOXCL_OK;
}

voxcl_status vx_png_open_animation(vx_source *source, vx_png_chunks *chunks)
{
    const vx_png_chunk *control = chunks->items;
    while (!vx_png_chunk_is(control, "IDAT") && !vx_png_chunk_is(control, "acTL"))
        control++;
    if (!vx_png_chunk_is(control, "acTL"))
        return VOXCL_OK;
    /* Each frame is given a copy of the first chunk, whose place libpng does not always check. */
    if (!vx_png_chunk_is(chunks->items, "IHDR"))
        return vx_fail_format("its animation is damaged: the header is not the first chunk");
    unsigned char count[4];
    VX_TRY(vx_stream_read(&source->file->stream, control->data.offset, count, sizeof count));
    animation *a = source->state = vx_alloc(1, sizeof *a);
    if (!a)
        return VOXCL_ERROR_MEMORY;
    voxcl_info *info = &source->info;
    *a = (animation){.chunks = *chunks,
                     .width = info->shape[VOXCL_X],
                     .height = info->shape[VOXCL_Y],
                     .channels = (int)vx_round_up(info->shape[VOXCL_C], 2),
                     .sample_size = (int)voxcl_type_size(info->type),
                     .shown = -1};
    *chunks = (vx_png_chunks){0};
    source->free_state = free_animation;
    source->read = read_film;
    for (size_t i = 0; i < a->chunks.count; i++)
        if (vx_png_chunk_is(&a->chunks.items[i], "fcTL"))
            VX_TRY(add_frame(a, &source->file->stream, i));
    if (a->frames.count == 0 || a->frames.count != vx_load_uint(count, 4, true))
        return vx_fail_format("the file is cut short: it lacks frames of its animation");
    info->shape[VOXCL_T] = (int64_t)a->frames.count;
    bool is_even = a->frames.count > 1;
    for (size_t i = 1; i < a->frames.count; i++)
        is_even &= a->frames.items[i].delay == a->frames.items[0].delay;
    if (is_even)
        vx_set_time_step(info, a->frames.items[0].delay, "s");
    return VOXCL_OK;
}
