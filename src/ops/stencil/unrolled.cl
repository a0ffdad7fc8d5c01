/* What march.cl and tiles.cl share. Both are filters in transposed form: a work-item owns one
 * vector of x, marches along y or z, and keeps a partial result for each of the LENGTH outputs that
 * the current step touches. A step moves each up one register and folds into it, and the last is
 * then complete. So every sample is loaded once, and no index is computed. */
#include "ops/stencil/fold.cl"

#define HALO ((greater(LEFT, WIDTH - 1 - LEFT) * CHANNELS + LANES - 1) / LANES) /* in vectors */
#define AFTER (LENGTH - 1 - BEFORE)

#if WEIGHTED && !defined(weight)
#define weight(i) io->weights[i]
#endif

#define for_each_of(i, count)                                                                      \
    UNROLL                                                                                         \
    for (int i = 0; i < (count); i++)

INLINE void move_up(vec(T) partial[LENGTH])
{
    for_each_of (j, LENGTH - 1)
        partial[LENGTH - 1 - j] = partial[LENGTH - 2 - j];
    partial[0] = IDENTITY;
}

/* The samples of one row that this work-item's WIDTH taps reach. */
typedef union {
    vec(T) vectors[2 * HALO + 1];
    T at[(2 * HALO + 1) * LANES];
} Reach;

INLINE Reach reach_from(local const vec(T) * first)
{
    Reach reach;
    for_each_of (v, 2 * HALO + 1)
        reach.vectors[v] = first[v];
    return reach;
}

INLINE vec(T) tap(const Reach *reach, int k)
{
    lanes_of(T) shifted;
    for_each_lane (lane)
        shifted.at[lane] = reach->at[HALO * LANES + (k - LEFT) * CHANNELS + lane];
    return shifted.all;
}

/* Folds the taps of the stencil's row number `row` into the variable `into`. It is a macro because
 * weight() may name one of the kernel's own arguments. */
#define FOLD_TAPS(into, reach, row)                                                                \
    for_each_of (k, WIDTH)                                                                         \
        if (IS_TAP((row)*WIDTH + k))                                                               \
    into = fold(into, weight((row)*WIDTH + k), tap(&reach, k))

#if SEPARABLE
#define IS_TAP(cell) true
#else
constant bool in_window[] = {FOOTPRINT};
#define IS_TAP(cell) in_window[cell]

/* An extreme may be taken in any order. From the centre outwards, a compiler finds that a ball's
 * short rows are parts of its long ones, and that its two halves are alike. */
INLINE vec(T) extreme_of_row(const Reach *reach, int row)
{
    vec(T) found = IDENTITY;
    for_each_of (i, 2 * WIDTH) {
        const int k = LEFT + (i % 2 ? -(i + 1) / 2 : i / 2);
        if (k >= 0 && k < WIDTH && IS_TAP(row * WIDTH + k))
            found = merge(found, tap(reach, k));
    }
    return found;
}
#endif
