/* Stencils in the GPU's shape. Each work-item owns one vector of x and marches along y or z.
 *
 * It keeps a partial result for each of the LENGTH outputs that the current row touches: a filter
 * in transposed form. Each step folds the row into all of them, moving each up one register as it
 * does so, and the last is then complete. So every sample is loaded once, and no index is computed.
 *
 * A step takes WIDTH taps along x, for which the group shares its rows through local memory, from
 * each of a window's DEPTH planes. BATCH steps are loaded at a time, to hide the latency. */
#include "ops/stencil/fold.cl"

#if MARCH_Z
#define ALONG z
#define ACROSS y
#else
#define ALONG y
#define ACROSS z
#endif
#define ON_Y(along, across) (MARCH_Z ? (across) : (along))
#define ON_Z(along, across) (MARCH_Z ? (along) : (across))

#define ROWS (BATCH * DEPTH)
#define HALO ((greater(LEFT, WIDTH - 1 - LEFT) * CHANNELS + LANES - 1) / LANES) /* in vectors */
#define SPAN (GROUP + 2 * HALO)

/* The lanes that must be inside the image. With no taps along x, those in a row's padding go
 * nowhere but to the output's padding. */
#define NEEDED (PADDED && WIDTH == 1 ? 1 : LANES)

/* Row `r` of the batch that starts at `along` and `across`. */
#define ROW_AT(access, x, r)                                                                       \
    access(src, x, ON_Y(along + (r) / DEPTH, across + (r) % DEPTH),                                \
           ON_Z(along + (r) / DEPTH, across + (r) % DEPTH))

#if WEIGHTED && !defined(weight)
#define weight(i) io->weights[i]
#endif

/* The samples of one row that this work-item's taps reach. */
typedef union {
    vec(T) vectors[2 * HALO + 1];
    T at[(2 * HALO + 1) * LANES];
} Reach;

INLINE vec(T) tap(const Reach *reach, int k)
{
    lanes_of(T) shifted;
    for_each_lane (lane)
        shifted.at[lane] = reach->at[HALO * LANES + (k - LEFT) * CHANNELS + lane];
    return shifted.all;
}

#if !SEPARABLE
constant bool in_window[LENGTH * DEPTH * WIDTH] = {FOOTPRINT};

/* The fold of one row of a window, from its centre outwards. A compiler then finds that a ball's
 * short rows are parts of its long ones, and that its two halves are alike. */
INLINE vec(T) fold_chord(const Reach *reach, int row)
{
    vec(T) chord = IDENTITY;
    UNROLL
    for (int i = 0; i < 2 * WIDTH; i++) {
        const int k = LEFT + (i % 2 ? -(i + 1) / 2 : i / 2);
        if (k >= 0 && k < WIDTH && in_window[row * WIDTH + k])
            chord = merge(chord, tap(reach, k));
    }
    return chord;
}
#endif

kernel GROUP_OF(GROUP) void march(PORTS)
{
    OPEN_PORTS;
    const int item = get_local_id(0);
    const Box box = nth_block(io, get_group_id(0));
    const idx x = box.start.x + item * LANES;
    const idx across = box.start.ACROSS - FRONT;
    const int after = LENGTH - 1 - BEFORE;
#if WIDTH > 1
    local vec(T) shared[ROWS][SPAN];
#endif

    vec(T) partial[LENGTH];
    UNROLL
    for (int j = 0; j < LENGTH; j++)
        partial[j] = IDENTITY;

    for (idx along = box.start.ALONG - BEFORE; along < box.stop.ALONG + after; along += BATCH) {
        vec(T) rows[ROWS];
        if (holds(src, x, ON_Y(along, across), ON_Z(along, across), NEEDED, ON_Y(BATCH, DEPTH),
                  ON_Z(BATCH, DEPTH))) {
            UNROLL
            for (int r = 0; r < ROWS; r++)
                rows[r] = ROW_AT(peek, x, r);
        } else if (x < box.stop.x + HALO * LANES) {
            /* One copy of the border's code is enough; shifting keeps `rows` in registers. */
            KEEP_LOOP
            for (int r = 0; r < ROWS; r++) {
                UNROLL
                for (int i = 0; i + 1 < ROWS; i++)
                    rows[i] = rows[i + 1];
                rows[ROWS - 1] = ROW_AT(load, x, r);
            }
        }

#if WIDTH > 1
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = item; i < ROWS * 2 * HALO; i += GROUP) {
            const int r = i / (2 * HALO), side = i % (2 * HALO);
            const int column = side < HALO ? side : side + GROUP;
            shared[r][column] = ROW_AT(load, box.start.x + (column - HALO) * LANES, r);
        }
        UNROLL
        for (int r = 0; r < ROWS; r++)
            shared[r][HALO + item] = rows[r];
        barrier(CLK_LOCAL_MEM_FENCE);
#endif

        UNROLL
        for (int step = 0; step < BATCH; step++) {
            UNROLL
            for (int j = LENGTH - 1; j > 0; j--)
                partial[j] = partial[j - 1];
            partial[0] = IDENTITY;
#if !SEPARABLE && !WEIGHTED
            vec(T) fresh[LENGTH];
#endif

            UNROLL
            for (int d = 0; d < DEPTH; d++) {
                Reach reach;
#if WIDTH > 1
                UNROLL
                for (int v = 0; v <= 2 * HALO; v++)
                    reach.vectors[v] = shared[step * DEPTH + d][item + v];
#else
                reach.vectors[0] = rows[step * DEPTH + d];
#endif

#if SEPARABLE
                vec(T) row = WIDTH > 1 ? IDENTITY : tap(&reach, 0);
                UNROLL
                for (int k = 0; k < (WIDTH > 1 ? WIDTH : 0); k++)
                    row = fold(row, weight(k), tap(&reach, k));
                UNROLL
                for (int j = 0; j < LENGTH; j++)
                    partial[j] = fold(partial[j], weight(ALONG_WEIGHTS + j), row);
#elif !WEIGHTED
                UNROLL
                for (int j = 0; j < LENGTH; j++) {
                    const vec(T) chord = fold_chord(&reach, j * DEPTH + d);
                    fresh[j] = d ? merge(fresh[j], chord) : chord;
                    if (d == DEPTH - 1)
                        partial[j] = merge(partial[j], fresh[j]);
                }
#else
                UNROLL
                for (int j = 0; j < LENGTH; j++) {
                    UNROLL
                    for (int k = 0, cell = (j * DEPTH + d) * WIDTH; k < WIDTH; k++, cell++)
                        if (in_window[cell])
                            partial[j] = fold(partial[j], weight(cell), tap(&reach, k));
                }
#endif
            }

            const idx done = along + step - after;
            if ((done >= box.start.ALONG) & (done < box.stop.ALONG) & (x < box.stop.x))
                store(dst, x, ON_Y(done, box.start.y), ON_Z(done, box.start.z),
                      partial[LENGTH - 1]);
        }
    }
}
