#include "ops/segmentation/runs.h"

/* Paints at least to the end of a word. The next stroke covers the excess, and a fixed length takes
 * a few vector stores and no branch. */
static inline void stroke(uint32_t *samples, int64_t start, int64_t count, uint32_t label)
{
    if (start + VX_WORD_BITS <= count)
        for (int i = 0; i < VX_WORD_BITS; i++)
            samples[start + i] = label;
    else
        for (int64_t i = start; i < count; i++)
            samples[i] = label;
}

/* Leaves `runs` at the row's last run. There is room for `count` samples from the row's start. */
static void paint_row(vx_runs *runs, const uint32_t *bits, int64_t words, uint32_t *samples,
                      int64_t count)
{
    const uint32_t *run = runs->labels;
    uint32_t label = 0, before = 0;
    for (int64_t i = 0; i < words; i++) {
        const uint32_t word = bits[i];
        stroke(samples, i * VX_WORD_BITS, count, label);
        for (uint32_t edges = word ^ (word << 1 | before); edges != 0; edges &= edges - 1) {
            const int bit = __builtin_ctz(edges);
            const uint32_t starts = word >> bit & 1;
            run += starts;
            label = runs->table[*run & -starts];
            stroke(samples, i * VX_WORD_BITS + bit, count, label);
        }
        before = word >> (VX_WORD_BITS - 1);
    }
    runs->labels = run;
}

void vx_runs_paint(vx_runs runs, const vx_forest *layout, const vx_box *tile, uint32_t *packed)
{
    const int64_t width = vx_box_size(tile, VOXCL_X), count = vx_box_voxels(tile);
    for (int64_t z = 0, done = 0; z < vx_box_size(tile, VOXCL_Z); z++)
        for (int64_t y = 0; y < vx_box_size(tile, VOXCL_Y); y++, done += width)
            paint_row(&runs, runs.bits + z * layout->plane_words + y * layout->row_words,
                      layout->row_words, packed + done, count - done);
}
