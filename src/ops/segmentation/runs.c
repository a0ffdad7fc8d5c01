/* Eight voxels hold parts of at most four runs. So each eight are a shuffle of four labels, and no
 * branch depends on the image. */
#include "ops/segmentation/runs.h"

#ifdef __SSE2__
#include <tmmintrin.h>
#endif

#include "base/parallel.h"

enum {
    MOST_STRIPS = 64,
    LEAST_STRIP = 1 << 14, /* words */
    VECTOR_BYTES = 16,
};

#ifdef __SSE2__
/* These go past the caches. An ordinary store first reads its line, which halves the speed. */
#define PUT_ONE(to, label) _mm_stream_si32((int *)(to), (int)(label))
#define END_PUTS() _mm_sfence()
#else
#define PUT_ONE(to, label) (*(to) = (label))
#define END_PUTS() ((void)0)
#endif

typedef struct brush {
    const uint32_t *label; /* of the latest run to have started */
    uint32_t last_bit;
    uint32_t *to;
} brush;

/* Each byte of the result counts the runs that start in that of `bits`. No two start side by side.
 */
static inline uint64_t count_starts(uint64_t bits, uint64_t last_bit)
{
    const uint64_t starts = bits & ~(bits << 1 | last_bit);
    const uint64_t twos = (starts | starts >> 1) & 0x5555555555555555;
    const uint64_t fours = (twos + (twos >> 2)) & 0x3333333333333333;
    return (fours + (fours >> 4)) & 0x0f0f0f0f0f0f0f0f;
}

static inline uint64_t sum_bytes(uint64_t bytes)
{
    return bytes * 0x0101010101010101 >> 56;
}

int64_t vx_count_runs(const uint32_t *bits, int64_t words)
{
    uint64_t count = 0, last_bit = 0;
    int64_t i = 0;
    for (; i + 1 < words; i += 2) {
        const uint64_t two = (uint64_t)bits[i + 1] << VX_WORD_BITS | bits[i];
        count += sum_bytes(count_starts(two, last_bit));
        last_bit = two >> 63;
    }
    return (int64_t)(count + sum_bytes(count_starts(i < words ? bits[i] : 0, last_bit)));
}

static inline void paint_singly(brush *b, uint32_t word, int64_t count)
{
    for (; count > 0; count--, word >>= 1, b->to++) {
        b->label += word & 1 & ~b->last_bit;
        b->last_bit = word & 1;
        PUT_ONE(b->to, *b->label & -b->last_bit);
    }
}

/* A row of bits is followed by another, if only of zeros. */
static inline uint32_t word_from(const uint32_t *bits, int64_t shift)
{
    return (uint32_t)(((uint64_t)bits[1] << VX_WORD_BITS | bits[0]) >> shift);
}

#ifdef __SSE2__

/* For any eight bits: how many runs come before their last, and where each voxel's bytes are among
 * the four labels from that of their first. A byte with its top bit set gives zero. */
static uint8_t earlier_runs[256];
static _Alignas(VECTOR_BYTES) uint32_t shuffles[256][8];

static void fill_shuffles(void)
{
    for (unsigned bits = 0; bits < VX_COUNT(shuffles); bits++) {
        for (unsigned i = 0, runs = 0; i < 8; i++) {
            if ((bits & ~(bits << 1)) >> i & 1)
                earlier_runs[bits] = (uint8_t)runs++;
            shuffles[bits][i] =
                bits >> i & 1 ? 0x03020100 + earlier_runs[bits] * 0x04040404U : 0x80808080;
        }
    }
}

static bool can_shuffle(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return __builtin_cpu_supports("ssse3") && pthread_once(&once, fill_shuffles) == 0;
}

__attribute__((target("ssse3"))) static void shuffle_words(brush *theirs, const uint32_t *bits,
                                                           int64_t shift, int64_t count)
{
    brush b = *theirs;
    for (; count > 0; count--) {
        const uint32_t word = word_from(bits++, shift);
        const uint32_t starts = (uint32_t)count_starts(word, b.last_bit);
#pragma GCC unroll 4
        for (int i = 0; i < VX_WORD_BITS; i += 8, b.to += 8) {
            b.label += starts >> i & 255;
            const uint32_t own = word >> i & 255;
            const __m128i labels = _mm_loadu_si128((const __m128i *)(b.label - earlier_runs[own]));
            const __m128i *shuffle = (const __m128i *)shuffles[own];
            _mm_stream_si128((__m128i *)b.to, _mm_shuffle_epi8(labels, shuffle[0]));
            _mm_stream_si128((__m128i *)b.to + 1, _mm_shuffle_epi8(labels, shuffle[1]));
        }
        b.last_bit = word >> (VX_WORD_BITS - 1);
    }
    *theirs = b;
}

#endif

static void paint_words(brush *b, const uint32_t *bits, int64_t shift, int64_t count)
{
#ifdef __SSE2__
    if (can_shuffle()) {
        shuffle_words(b, bits, shift, count);
        return;
    }
#endif
    for (; count > 0; count--)
        paint_singly(b, word_from(bits++, shift), VX_WORD_BITS);
}

static void paint_row(brush *b, const uint32_t *bits, int64_t width)
{
    const int64_t unaligned = vx_min(width, -(uintptr_t)b->to % VECTOR_BYTES / sizeof *b->to);
    const int64_t words = (width - unaligned) / VX_WORD_BITS;
    b->last_bit = 0;
    paint_singly(b, *bits, unaligned);
    paint_words(b, bits, unaligned, words);
    paint_singly(b, word_from(bits + words, unaligned), (width - unaligned) % VX_WORD_BITS);
}

/* The tile's rows are shared out in strips. */
typedef struct canvas {
    vx_runs runs;
    const vx_forest *layout;
    int64_t width, height, rows, strip_rows;
    uint32_t *packed;
    int64_t runs_before[MOST_STRIPS];
} canvas;

static const uint32_t *bits_of(const canvas *c, int64_t row)
{
    return c->runs.bits + row / c->height * c->layout->plane_words +
           row % c->height * c->layout->row_words;
}

static voxcl_status paint_strip(void *user, size_t strip)
{
    const canvas *c = user;
    const int64_t first = (int64_t)strip * c->strip_rows;
    brush b = {c->runs.labels + c->runs_before[strip], 0, c->packed + first * c->width};
    for (int64_t row = first; row < vx_min(first + c->strip_rows, c->rows); row++)
        paint_row(&b, bits_of(c, row), c->width);
    END_PUTS();
    return VOXCL_OK;
}

voxcl_status vx_runs_paint(vx_runs runs, const vx_forest *layout, const vx_box *tile,
                           uint32_t *packed)
{
    canvas c = {runs, layout, vx_box_size(tile, VOXCL_X), vx_box_size(tile, VOXCL_Y),
                .packed = packed};
    c.rows = c.height * vx_box_size(tile, VOXCL_Z);
    c.strip_rows = vx_divide_up(c.rows, vx_clamp(layout->runs.words / LEAST_STRIP, 1, MOST_STRIPS));
    size_t strips = 1;
    for (int64_t row = c.strip_rows; row < c.rows; row += c.strip_rows, strips++) {
        const uint32_t *earlier = bits_of(&c, row - c.strip_rows);
        c.runs_before[strips] =
            c.runs_before[strips - 1] + vx_count_runs(earlier, bits_of(&c, row) - earlier);
    }
    return vx_parallel(strips, paint_strip, &c);
}
