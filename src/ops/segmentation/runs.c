/* Four voxels hold parts of at most two runs. So each four are two labels under two masks, and no
 * branch depends on the image. */
#include "ops/segmentation/runs.h"

enum {
    BATCH = 4096, /* samples, which stay in the nearest cache */
};

typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));

#define X UINT32_MAX
static const four masks[16] = {
    {0, 0, 0, 0}, {X, 0, 0, 0}, {0, X, 0, 0}, {X, X, 0, 0}, {0, 0, X, 0}, {X, 0, X, 0},
    {0, X, X, 0}, {X, X, X, 0}, {0, 0, 0, X}, {X, 0, 0, X}, {0, X, 0, X}, {X, X, 0, X},
    {0, 0, X, X}, {X, 0, X, X}, {0, X, X, X}, {X, X, X, X},
};
#undef X

/* Of four bits, those of the second run. */
static const uint8_t seconds[16] = {
    [0x5] = 0x4, [0x9] = 0x8, [0xa] = 0x8, [0xb] = 0x8, [0xd] = 0xc};

/* `latest` is the label of the last run to have started. Gives that place after the word. */
static inline const uint32_t *paint_word(uint32_t word, uint32_t word_before,
                                         const uint32_t *latest, uint32_t *samples)
{
    uint32_t starts = word & ~(word << 1 | word_before >> (VX_WORD_BITS - 1));
    starts = (starts & 0x55555555) + (starts >> 1 & 0x55555555);
    starts = (starts & 0x33333333) + (starts >> 2 & 0x33333333); /* counted in each four */
#pragma GCC unroll 8
    for (int i = 0; i < VX_WORD_BITS; i += 4) {
        const uint32_t bits = word >> i & 15, second = seconds[bits];
        latest += starts >> i & 15;
        *(four *)(samples + i) =
            (masks[bits ^ second] & latest[second ? -1 : 0]) | (masks[second] & latest[0]);
    }
    return latest;
}

typedef struct brush {
    const uint32_t *latest;
    uint32_t *packed;
    int64_t held;
    uint32_t batch[BATCH + VX_WORD_BITS];
} brush;

static void flush(brush *b)
{
    vx_copy_past_caches(b->packed, b->batch, (size_t)b->held * sizeof *b->batch);
    b->packed += b->held;
    b->held = 0;
}

static void paint_row(brush *b, const uint32_t *bits, int64_t width)
{
    for (uint32_t before = 0; width > 0; width -= VX_WORD_BITS, before = *bits++) {
        b->latest = paint_word(*bits, before, b->latest, b->batch + b->held);
        b->held += vx_min(width, VX_WORD_BITS);
        if (b->held >= BATCH)
            flush(b);
    }
}

void vx_runs_paint(vx_runs runs, const vx_forest *layout, const vx_box *tile, uint32_t *packed)
{
    brush b = {.latest = runs.labels, .packed = packed};
    for (int64_t z = 0; z < vx_box_size(tile, VOXCL_Z); z++)
        for (int64_t y = 0; y < vx_box_size(tile, VOXCL_Y); y++)
            paint_row(&b, runs.bits + z * layout->plane_words + y * layout->row_words,
                      vx_box_size(tile, VOXCL_X));
    flush(&b);
}
