/* libtiff decodes a strip by rows only with all its stored bytes in one array, and Deflate only at
 * half the speed. So Deflate and raw chunks are read here, and the rest from a paged copy. */
#include "io/formats/tiff/tiff.h"

#ifdef VX_HAVE_TIFF

#include "io/formats/tiff/rows.h"
#include "io/paged.h"

struct vx_tiff_rows {
    const page *page;
    vx_tiff_handle handle;
    int64_t row_bytes;

    vx_stream *stream, *inflated; /* NULL if libtiff decodes */
    int64_t offset;
    uint16_t predictor;
    unsigned char *spare; /* a row */

    vx_paged *stored;
    int64_t top, next; /* rows of the page */
    uint16_t plane;
};

static bool is_deflate(const page *p)
{
    return p->compression == COMPRESSION_DEFLATE || p->compression == COMPRESSION_ADOBE_DEFLATE;
}

static bool is_read_here(const page *p)
{
    return !p->lowest_bit_first && (is_deflate(p) || p->compression == COMPRESSION_NONE);
}

bool vx_tiff_by_rows(const vx_tiff_pages *pages, const page *p)
{
    static const uint16_t row_codecs[] = {
        COMPRESSION_NONE,      COMPRESSION_LZW,       COMPRESSION_PACKBITS,
        COMPRESSION_ZSTD,      COMPRESSION_LZMA,      COMPRESSION_JPEG,
        COMPRESSION_CCITTFAX3, COMPRESSION_CCITTFAX4, COMPRESSION_CCITTRLE};
    bool can = is_read_here(p);
    for (size_t i = 0; i < VX_COUNT(row_codecs) && !p->tiled; i++)
        can |= p->compression == row_codecs[i];
    const int64_t pixel = pages->info.shape[VOXCL_C] * (int64_t)voxcl_type_size(pages->info.type);
    return can && pages->conversion != THROUGH_RGBA &&
           vx_too_much_to_hold(vx_most_from(p->chunk_width * pixel, p->chunk_height),
                               pages->image_bytes);
}

static voxcl_status open_stream(vx_tiff_rows *rows, int64_t offset, int64_t bytes)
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
    return rows->inflated && rows->spare ? vx_stream_expect(rows->inflated, 0, bytes)
                                         : VOXCL_ERROR_MEMORY;
}

static voxcl_status open_rows(vx_tiff_rows *rows, const vx_tiff_pages *pages, uint32_t chunk)
{
    const page *p = rows->page;
    VX_TRY(vx_tiff_handle_open(&rows->handle, pages->file));
    VX_TRY(vx_tiff_go_to(pages, &rows->handle, p));
    TIFF *tiff = rows->handle.tiff;
    const int64_t offset = (int64_t)TIFFGetStrileOffset(tiff, chunk);
    const int64_t stored = (int64_t)TIFFGetStrileByteCount(tiff, chunk);
    const int64_t strips = vx_divide_up(p->form.height, p->chunk_height);
    rows->row_bytes = row_bytes(p, p->chunk_width);
    rows->next = rows->top = p->tiled ? 0 : chunk % strips * p->chunk_height;
    rows->plane = (uint16_t)(chunk / strips);
    if (is_read_here(p))
        return open_stream(rows, offset, chunk_rows(p, rows->top) * rows->row_bytes);
    rows->stored = vx_paged_copy(&pages->file->stream, offset, stored,
                                 vx_too_much_to_hold(stored, pages->image_bytes));
    if (!rows->stored)
        return vx_failed();
    vx_tiff_handle_preload(&rows->handle, rows->stored->bytes, stored);
    return TIFFScanlineSize(tiff) == rows->row_bytes ? VOXCL_OK : vx_tiff_failure(&rows->handle);
}

vx_tiff_rows *vx_tiff_rows_open(const vx_tiff_pages *pages, const page *p, uint32_t chunk)
{
    vx_tiff_rows *rows = vx_alloc(1, sizeof *rows);
    if (rows)
        rows->page = p;
    if (rows && open_rows(rows, pages, chunk) == VOXCL_OK)
        return rows;
    vx_tiff_rows_close(rows);
    return NULL;
}

void vx_tiff_rows_close(vx_tiff_rows *rows)
{
    if (!rows)
        return;
    vx_tiff_handle_close(&rows->handle);
    vx_stream_close((vx_stream *)rows->stored);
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
    if (rows->next > first)
        rows->next = rows->top;
    for (; rows->next < first + count; rows->next++) {
        unsigned char *row = bytes + vx_max(rows->next - first, 0) * rows->row_bytes;
        if (TIFFReadScanline(rows->handle.tiff, row, (uint32_t)rows->next, rows->plane) < 0) {
            rows->next = INT64_MAX;
            return vx_tiff_failure(&rows->handle);
        }
        if ((rows->next + 1) % count == 0)
            vx_paged_shed(rows->stored);
    }
    return VOXCL_OK;
}

voxcl_status vx_tiff_rows_read(vx_tiff_rows *rows, int64_t first, int64_t count,
                               unsigned char *bytes)
{
    if (!rows->stream)
        return read_scanlines(rows, rows->top + first, count, bytes);
    VX_TRY(vx_stream_read(rows->stream, rows->offset + first * rows->row_bytes, bytes,
                          (size_t)(count * rows->row_bytes)));
    for (int64_t y = 0; y < count; y++)
        restore_row(rows, bytes + y * rows->row_bytes);
    return VOXCL_OK;
}

#endif
