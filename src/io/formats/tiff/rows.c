/* libtiff decodes a strip by rows only with all its stored bytes in one array, and Deflate only at
 * half the speed. So Deflate and raw chunks are read here, and other strips from a paged copy. What
 * it decodes only whole, as it does every tile, goes from one paged array to another. */
#include "io/formats/tiff/tiff.h"

#ifdef VX_HAVE_TIFF

#include "io/formats/tiff/rows.h"
#include "io/paged.h"

enum {
    STREAMING_BYTES = 2 << 20, /* about what reading by rows holds */
};

struct vx_tiff_rows {
    const vx_tiff_pages *pages;
    const page *page;
    uint32_t chunk;
    vx_tiff_handle handle;
    int64_t row_bytes, height;

    vx_stream *stream, *inflated; /* NULL if libtiff decodes */
    int64_t offset;
    uint16_t predictor;
    unsigned char *spare; /* a row */

    vx_paged *stored, *decoded; /* only one is kept */
    int64_t top, next;          /* rows of the page */
};

static bool is_read_here(const page *p)
{
    return !p->lowest_bit_first && (is_deflate(p) || p->compression == COMPRESSION_NONE);
}

/* Whether libtiff, or its codec, makes a decoded copy of a chunk for itself. */
static bool libtiff_holds_chunk(const vx_tiff_pages *pages, const page *p)
{
    static const uint16_t row_codecs[] = {
        COMPRESSION_NONE,      COMPRESSION_LZW,       COMPRESSION_PACKBITS,
        COMPRESSION_ZSTD,      COMPRESSION_LZMA,      COMPRESSION_JPEG,
        COMPRESSION_CCITTFAX3, COMPRESSION_CCITTFAX4, COMPRESSION_CCITTRLE};
    bool by_rows = is_deflate(p);
    for (size_t i = 0; i < VX_COUNT(row_codecs); i++)
        by_rows |= p->compression == row_codecs[i];
    return !by_rows || pages->conversion == THROUGH_RGBA;
}

/* Of a chunk's pixels, as they are given out. */
static int64_t chunk_bytes(const vx_tiff_pages *pages, const page *p)
{
    const int64_t channels = planes_stay_apart(pages, p) ? 1 : pages->info.shape[VOXCL_C];
    const int64_t pixel = channels * (int64_t)voxcl_type_size(pages->info.type);
    return vx_most_from(p->chunk_width * pixel, p->chunk_height);
}

/* To decode it in memory: stored, decoded, and perhaps in libtiff. */
static int64_t held_bytes(const vx_tiff_pages *pages, const page *p)
{
    return vx_most_from(chunk_bytes(pages, p), libtiff_holds_chunk(pages, p) ? 3 : 2);
}

bool vx_tiff_by_rows(const vx_tiff_pages *pages, const page *p)
{
    return vx_too_much_to_hold(held_bytes(pages, p), pages->image_bytes);
}

int64_t vx_tiff_chunks_at_once(const vx_tiff_pages *pages, const page *p)
{
    const bool light = vx_tiff_by_rows(pages, p) && !libtiff_holds_chunk(pages, p);
    const int64_t streaming = (int64_t)planes_to_join(pages, p) * STREAMING_BYTES;
    return vx_how_many_may_hold(light ? streaming : held_bytes(pages, p), pages->image_bytes);
}

static bool streams(const vx_tiff_pages *pages, const page *p)
{
    return !libtiff_holds_chunk(pages, p) && (is_read_here(p) || !p->tiled);
}

/* Old JPEG does, and libtiff would abort if it were given the bytes. So does the RGBA reader, which
 * takes a chunk from each plane. */
static bool reads_for_itself(const vx_tiff_pages *pages, const page *p)
{
    return p->compression == COMPRESSION_OJPEG || (p->planar && pages->conversion == THROUGH_RGBA);
}

static voxcl_status open_stream(vx_tiff_rows *rows, int64_t offset)
{
    const page *p = rows->page;
    rows->stream = &rows->handle.file->stream;
    if (!is_deflate(p)) {
        rows->offset = offset;
        return VOXCL_OK;
    }
    TIFFGetField(rows->handle.tiff, TIFFTAG_PREDICTOR, &rows->predictor);
    if (rows->predictor > PREDICTOR_FLOATINGPOINT ||
        (rows->predictor > PREDICTOR_NONE && p->form.bits % 8 != 0))
        return vx_fail_unsupported("its predictor, number %d, does not fit its samples",
                                   rows->predictor);
    rows->stream = rows->inflated = vx_inflate_open(rows->stream, offset, VX_ZLIB);
    rows->spare = vx_alloc(1, (size_t)rows->row_bytes);
    const int64_t bytes = rows->height * rows->row_bytes;
    return rows->inflated && rows->spare ? vx_stream_expect(rows->inflated, 0, bytes)
                                         : VOXCL_ERROR_MEMORY;
}

static voxcl_status decode_chunk(void *user)
{
    vx_tiff_rows *rows = user;
    return vx_tiff_decode_chunk(rows->pages, &rows->handle, rows->page, rows->chunk,
                                rows->decoded->bytes);
}

/* libtiff's memory is given back before the pixels go to their place, so the two do not add up. */
static voxcl_status decode_whole(vx_tiff_rows *rows)
{
    rows->decoded = vx_paged_create(vx_most_from(rows->row_bytes, rows->height), true);
    VX_TRY(rows->decoded ? vx_paged_shed_during(rows->stored, rows->decoded, decode_chunk, rows)
                         : vx_failed());
    vx_tiff_handle_close(&rows->handle);
    vx_stream_close(&rows->stored->stream);
    rows->stored = NULL;
    if (libtiff_holds_chunk(rows->pages, rows->page))
        vx_trim_heap();
    return VOXCL_OK;
}

static voxcl_status open_rows(vx_tiff_rows *rows)
{
    const vx_tiff_pages *pages = rows->pages;
    const page *p = rows->page;
    VX_TRY(vx_tiff_handle_open(&rows->handle, pages->file));
    VX_TRY(vx_tiff_go_to(pages, &rows->handle, p));
    TIFF *tiff = rows->handle.tiff;
    const int64_t offset = (int64_t)TIFFGetStrileOffset(tiff, rows->chunk);
    /* A raw strip may claim more than it has. */
    const uint64_t claimed = TIFFGetStrileByteCount(tiff, rows->chunk);
    const int64_t left = pages->file->stream.most - offset;
    const int64_t stored = claimed < (uint64_t)left ? (int64_t)claimed : left;
    rows->row_bytes = decoded_row_bytes(pages, p);
    rows->next = rows->top = chunk_top(p, rows->chunk);
    rows->height = chunk_rows(p, rows->top);
    if (is_read_here(p) && streams(pages, p))
        return open_stream(rows, offset);
    rows->stored =
        vx_paged_copy(&pages->file->stream, offset, stored, stored > STREAMING_BYTES / 2);
    if (!rows->stored)
        return vx_failed();
    if (!reads_for_itself(pages, p))
        vx_tiff_handle_preload(&rows->handle, rows->stored->bytes, stored);
    if (!streams(pages, p))
        return decode_whole(rows);
    return TIFFScanlineSize(tiff) == rows->row_bytes ? VOXCL_OK : vx_tiff_failure(&rows->handle);
}

voxcl_status vx_tiff_rows_open(vx_tiff_rows **rows, const vx_tiff_pages *pages, const page *p,
                               uint32_t chunk)
{
    if (*rows && (*rows)->page == p && (*rows)->chunk == chunk)
        return VOXCL_OK;
    vx_tiff_rows_close(*rows);
    *rows = vx_alloc(1, sizeof **rows);
    if (!*rows)
        return VOXCL_ERROR_MEMORY;
    **rows = (vx_tiff_rows){.pages = pages, .page = p, .chunk = chunk};
    const voxcl_status status = open_rows(*rows);
    if (status != VOXCL_OK) {
        vx_tiff_rows_close(*rows);
        *rows = NULL;
    }
    return status;
}

void vx_tiff_rows_close(vx_tiff_rows *rows)
{
    if (!rows)
        return;
    vx_tiff_handle_close(&rows->handle);
    vx_stream_close((vx_stream *)rows->stored);
    vx_stream_close((vx_stream *)rows->decoded);
    vx_stream_close(rows->inflated);
    free(rows->spare);
    free(rows);
}

#define ADD_UP(Type)                                                                               \
    for (size_t channel = 0; channel < stride; channel++) {                                        \
        Type sum = 0, value;                                                                       \
        for (size_t at = channel * size; at < bytes; at += stride * size) {                        \
            memcpy(&value, row + at, sizeof value);                                                \
            sum += value;                                                                          \
            memcpy(row + at, &sum, sizeof sum);                                                    \
        }                                                                                          \
    }

/* Undoes the differences between samples `stride` apart (TIFF 6.0, section 14). */
static void add_up(unsigned char *row, size_t bytes, size_t size, size_t stride)
{
    if (size == 1) {
        ADD_UP(uint8_t)
    } else if (size == 2) {
        ADD_UP(uint16_t)
    } else if (size == 4) {
        ADD_UP(uint32_t)
    } else {
        ADD_UP(uint64_t)
    }
}

/* For floats, a row has all the highest bytes first, and differences between bytes (Adobe's
 * Technical Note 3). */
static void restore_row(const vx_tiff_rows *rows, unsigned char *row)
{
    const page *p = rows->page;
    const size_t bytes = (size_t)rows->row_bytes, stride = p->planar ? 1 : p->form.samples;
    const size_t size = (size_t)vx_max(p->form.bits / 8, 1), count = bytes / size;
    if (rows->predictor == PREDICTOR_FLOATINGPOINT) {
        add_up(row, bytes, 1, stride);
        memcpy(rows->spare, row, bytes);
        for (size_t byte = 0; byte < size; byte++) {
            const unsigned char *from =
                rows->spare + count * (VX_BIG_ENDIAN ? byte : size - 1 - byte);
            for (size_t i = 0; i < count; i++)
                row[i * size + byte] = from[i];
        }
        return;
    }
    if (TIFFIsByteSwapped(rows->handle.tiff))
        vx_swap_bytes(row, count, size);
    if (rows->predictor == PREDICTOR_HORIZONTAL)
        add_up(row, bytes, size, stride);
}

/* Rows before the first that is wanted are decoded into its place. */
static voxcl_status read_scanlines(vx_tiff_rows *rows, int64_t first, int64_t count,
                                   unsigned char *bytes)
{
    const uint16_t plane = (uint16_t)(rows->chunk / chunks_in_plane(rows->page));
    if (rows->next > first)
        rows->next = rows->top;
    for (; rows->next < first + count; rows->next++) {
        unsigned char *row = bytes + vx_max(rows->next - first, 0) * rows->row_bytes;
        clear_for_codec(rows->page, row, rows->row_bytes);
        const int result = TIFFReadScanline(rows->handle.tiff, row, (uint32_t)rows->next, plane);
        if (vx_tiff_check_decoded(&rows->handle, result >= 0) != VOXCL_OK) {
            rows->next = INT64_MAX;
            return vx_failed();
        }
        if ((rows->next + 1) % count == 0)
            vx_paged_shed(rows->stored);
    }
    return VOXCL_OK;
}

voxcl_status vx_tiff_rows_read(vx_tiff_rows *rows, int64_t first, int64_t count,
                               unsigned char *bytes)
{
    if (rows->decoded) {
        const int64_t row =
            rows->pages->conversion == THROUGH_RGBA ? rows->height - first - count : first;
        return vx_stream_read(&rows->decoded->stream, row * rows->row_bytes, bytes,
                              (size_t)(count * rows->row_bytes));
    }
    if (!rows->stream)
        return read_scanlines(rows, rows->top + first, count, bytes);
    VX_TRY(vx_stream_read(rows->stream, rows->offset + first * rows->row_bytes, bytes,
                          (size_t)(count * rows->row_bytes)));
    for (int64_t y = 0; y < count; y++)
        restore_row(rows, bytes + y * rows->row_bytes);
    return VOXCL_OK;
}

#endif
