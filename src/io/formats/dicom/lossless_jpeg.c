/* Lossless JPEG with Huffman coding (ITU-T T.81, annex H). libjpeg-turbo reads it only from version
 * 3, which Debian and Ubuntu do not have. */
#include "io/formats/dicom/dicom.h"

enum {
    FRAME = 0xc3,
    HUFFMAN_TABLES = 0xc4,
    FIRST_RESTART = 0xd0,
    START = 0xd8,
    SCAN = 0xda,
    RESTART_INTERVAL = 0xdd,
    MOST_COMPONENTS = 4,
    QUICK_BITS = 10,
};

/* Canonical codes, as 16-bit fractions: those of each length lie below its `limit`. */
typedef struct table {
    uint8_t quick_length[1 << QUICK_BITS]; /* 0 for a longer code */
    uint32_t limit[17];
    int32_t first_index[17]; /* less the first code of that length */
    uint8_t symbols[256];
} table;

typedef struct decoder {
    const unsigned char *next, *end;
    uint64_t bits; /* the highest `count` are valid */
    int count;
    int invented; /* zero bits that were added past the data's end */
    table tables[4];
    int precision;
    unsigned char ids[MOST_COMPONENTS];
    int64_t restart_interval;
    int64_t columns, rows, samples;
    uint16_t *out;
    unsigned done; /* a bit for each component that a scan has covered */
} decoder;

#define fail_damaged() vx_fail_format("its lossless JPEG data are damaged")

static voxcl_status read_tables(decoder *d, const unsigned char *at, const unsigned char *end)
{
    while (end - at >= 17) {
        table *t = &d->tables[*at & 3];
        *t = (table){0};
        uint32_t code = 0, total = 0;
        for (int length = 1; length <= 16; length++, code *= 2) {
            t->first_index[length] = (int32_t)total - (int32_t)code;
            code += at[length];
            total += at[length];
            if (code > 1U << length)
                return fail_damaged();
            t->limit[length] = code << (16 - length);
            for (uint32_t i = t->limit[length - 1]; length <= QUICK_BITS && i < t->limit[length];
                 i += 1 << (16 - QUICK_BITS))
                t->quick_length[i >> (16 - QUICK_BITS)] = (uint8_t)length;
        }
        if (total > sizeof t->symbols || total > end - at - 17)
            return fail_damaged();
        memcpy(t->symbols, at + 17, total);
        at += 17 + total;
    }
    return VOXCL_OK;
}

static voxcl_status read_frame(decoder *d, const unsigned char *at, int64_t length,
                               const vx_dicom_pixels *form)
{
    if (length < 6 + 3 * d->samples || at[0] < 2 || at[0] > 16)
        return fail_damaged();
    VX_TRY(vx_dicom_check_size(form, (int64_t)vx_load_uint(at + 3, 2, true),
                               (int64_t)vx_load_uint(at + 1, 2, true), at[5], at[0]));
    d->precision = at[0];
    for (int64_t c = 0; c < d->samples; c++) {
        d->ids[c] = at[6 + 3 * c];
        if (d->samples > 1 && at[7 + 3 * c] != 0x11)
            return vx_fail_unsupported("its lossless JPEG has subsampled colour");
    }
    return VOXCL_OK;
}

/* A data byte of FF is followed by 00. Anything else there is a marker, which ends the data. */
static inline void refill(decoder *d)
{
    for (; d->count <= 56; d->count += 8) {
        if (d->next < d->end && (*d->next != 0xff || (d->end - d->next > 1 && !d->next[1]))) {
            d->bits |= (uint64_t)*d->next << (56 - d->count);
            d->next += *d->next == 0xff ? 2 : 1;
        } else {
            d->invented += 8;
        }
    }
}

/* False for a code that the table lacks. */
static inline bool read_difference(decoder *d, const table *t, int *difference)
{
    if (d->count < 32)
        refill(d);
    const uint32_t ahead = (uint32_t)(d->bits >> 48);
    int length = t->quick_length[ahead >> (16 - QUICK_BITS)];
    if (!length)
        for (length = QUICK_BITS + 1; length <= 16 && ahead >= t->limit[length];)
            length++;
    if (length > 16)
        return false;
    const int size = t->symbols[(t->first_index[length] + (int32_t)(ahead >> (16 - length))) & 255];
    const int extra = size & 15; /* a size of 16 means 32768, with no further bits */
    const int value = (int)(d->bits << length >> 32 >> (32 - extra));
    *difference = size == 16 ? 32768 : 2 * value < 1 << extra ? value + 1 - (1 << extra) : value;
    d->bits <<= length + extra;
    d->count -= length + extra;
    return size <= 16;
}

/* Table H.1. Its halves round down, which a shift of a number that is kept positive does. */
static inline int predict(int predictor, int left, int above, int corner)
{
    switch (predictor) {
    case 1:
        return left;
    case 2:
        return above;
    case 3:
        return corner;
    case 4:
        return left + above - corner;
    case 5:
        return left + ((above - corner + 0x20000) >> 1);
    case 6:
        return above + ((left - corner + 0x20000) >> 1);
    default:
        return (left + above) >> 1;
    }
}

typedef struct scan {
    int count, predictor, shift;
    int64_t components[MOST_COMPONENTS];
    const table *tables[MOST_COMPONENTS];
} scan;

/* The first row after a restart has no row above it. */
static voxcl_status decode_row(decoder *d, const scan *s, uint16_t *row, bool first)
{
    const int64_t step = d->samples, up = d->columns * step;
    for (int64_t x = 0; x < d->columns; x++)
        for (int i = 0, difference; i < s->count; i++) {
            uint16_t *at = row + x * step + s->components[i];
            const int guess = x == 0  ? (first ? 1 << (d->precision - s->shift - 1) : at[-up])
                              : first ? at[-step]
                                      : predict(s->predictor, at[-step], at[-up], at[-up - step]);
            if (!read_difference(d, s->tables[i], &difference))
                return fail_damaged();
            *at = (uint16_t)(guess + difference);
        }
    return d->invented > d->count ? vx_fail_cut_short() : VOXCL_OK;
}

/* Moves past the next marker, and gives it; 0 at the end. */
static int next_marker(decoder *d)
{
    d->bits = 0;
    d->count = d->invented = 0;
    for (; d->end - d->next >= 2; d->next++)
        if (d->next[0] == 0xff && d->next[1] != 0 && d->next[1] != 0xff) {
            d->next += 2;
            return d->next[-1];
        }
    return 0;
}

static voxcl_status decode_scan(decoder *d, const scan *s)
{
    const int64_t interval = d->restart_interval ? d->restart_interval / d->columns : d->rows;
    if (d->restart_interval % d->columns != 0)
        return fail_damaged();
    for (int64_t y = 0; y < d->rows; y++) {
        if (y > 0 && y % interval == 0 && (next_marker(d) & ~7) != FIRST_RESTART)
            return fail_damaged();
        VX_TRY(decode_row(d, s, d->out + y * d->columns * d->samples, y % interval == 0));
    }
    for (int64_t i = 0; s->shift && i < d->rows * d->columns; i++)
        for (int c = 0; c < s->count; c++)
            d->out[i * d->samples + s->components[c]] <<= s->shift;
    return VOXCL_OK;
}

static voxcl_status read_scan(decoder *d, const unsigned char *at, int64_t length)
{
    scan s = {.count = length > 0 ? at[0] : 0};
    if (!d->precision || s.count < 1 || s.count > d->samples || length < 4 + 2 * s.count)
        return fail_damaged();
    for (int i = 0; i < s.count; i++) {
        int64_t c = 0;
        while (c < d->samples && (d->done >> c & 1 || d->ids[c] != at[1 + 2 * i]))
            c++;
        if (c == d->samples)
            return fail_damaged();
        d->done |= 1U << c;
        s.components[i] = c;
        s.tables[i] = &d->tables[at[2 + 2 * i] >> 4 & 3];
    }
    s.predictor = at[1 + 2 * s.count];
    s.shift = at[3 + 2 * s.count] & 15;
    if (s.predictor < 1 || s.predictor > 7 || s.shift >= d->precision)
        return fail_damaged();
    return decode_scan(d, &s);
}

static voxcl_status read_segments(decoder *d, const vx_dicom_pixels *form)
{
    if (d->samples > MOST_COMPONENTS || next_marker(d) != START)
        return fail_damaged();
    while (d->done != (1U << d->samples) - 1) {
        const int marker = next_marker(d);
        const int64_t length = d->end - d->next >= 2 ? (int64_t)vx_load_uint(d->next, 2, true) : 0;
        if (!marker || length < 2 || length > d->end - d->next)
            return fail_damaged();
        const unsigned char *at = d->next + 2;
        d->next += length;
        if (marker == HUFFMAN_TABLES)
            VX_TRY(read_tables(d, at, d->next));
        else if (marker == FRAME)
            VX_TRY(read_frame(d, at, length - 2, form));
        else if (marker == RESTART_INTERVAL && length >= 4)
            d->restart_interval = (int64_t)vx_load_uint(at, 2, true);
        else if (marker == SCAN)
            VX_TRY(read_scan(d, at, length - 2));
    }
    return VOXCL_OK;
}

voxcl_status vx_decode_lossless_jpeg(const unsigned char *bytes, size_t count,
                                     vx_dicom_pixels *form, unsigned char *pixels)
{
    const size_t samples = (size_t)(form->rows * form->columns * form->samples);
    const bool narrow = form->bits_allocated == 8;
    decoder d = {.next = bytes,
                 .end = bytes + count,
                 .columns = form->columns,
                 .rows = form->rows,
                 .samples = form->samples,
                 .out = narrow ? vx_alloc(samples, sizeof *d.out) : (void *)pixels};
    const voxcl_status status = d.out ? read_segments(&d, form) : VOXCL_ERROR_MEMORY;
    if (narrow && status == VOXCL_OK)
        vx_convert(pixels, VOXCL_UINT8, d.out, VOXCL_UINT16, samples, VX_UNSCALED);
    if (narrow)
        free(d.out);
    form->bits_allocated = narrow ? 8 : 16;
    form->planar = false;
    return status;
}
