/* Stencils along x and one other axis, in the GPU's shape; see unrolled.cl. A group is one row of
 * work-items, which share their vectors through local memory. BATCH steps are loaded at a time, to
 * hide the latency. */
#include "ops/stencil/unrolled.cl"

#if MARCH_Z
#define ALONG z
#define AT(access, x, along) access(src, x, box.start.y, along)
#define HOLDS_BATCH(along) holds(src, x, box.start.y, along, NEEDED, 1, BATCH)
#define STORE_AT(along, value) store(dst, x, box.start.y, along, value)
#else
#define ALONG y
#define AT(access, x, along) access(src, x, along, box.start.z)
#define HOLDS_BATCH(along) holds(src, x, along, box.start.z, NEEDED, BATCH, 1)
#define STORE_AT(along, value) store(dst, x, along, box.start.z, value)
#endif

/* The lanes that must be inside the image. With no taps along x, those in a row's padding go
 * nowhere but to the output's padding. */
#define NEEDED (PADDED && WIDTH == 1 ? 1 : LANES)

kernel GROUP_OF(GROUP) void march(PORTS)
{
    OPEN_PORTS;
    const int item = get_local_id(0);
    const Box box = nth_block(io, get_group_id(0));
    const idx x = box.start.x + item * LANES;
#if WIDTH > 1
    local vec(T) shared[BATCH][GROUP + 2 * HALO];
#endif

    vec(T) partial[LENGTH];
    for_each_of (j, LENGTH)
        partial[j] = IDENTITY;

    for (idx along = box.start.ALONG - BEFORE; along < box.stop.ALONG + AFTER; along += BATCH) {
        vec(T) rows[BATCH];
        if (HOLDS_BATCH(along)) {
            for_each_of (r, BATCH)
                rows[r] = AT(peek, x, along + r);
        } else if (x < box.stop.x + HALO * LANES) {
            /* One copy of the border's code is enough; shifting keeps `rows` in registers. */
            KEEP_LOOP
            for (int r = 0; r < BATCH; r++) {
                for_each_of (i, BATCH - 1)
                    rows[i] = rows[i + 1];
                rows[BATCH - 1] = AT(load, x, along + r);
            }
        }

#if WIDTH > 1
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = item; i < BATCH * 2 * HALO; i += GROUP) {
            const int r = i / (2 * HALO), side = i % (2 * HALO);
            const int column = side < HALO ? side : side + GROUP;
            shared[r][column] = AT(load, box.start.x + (column - HALO) * LANES, along + r);
        }
        for_each_of (r, BATCH)
            shared[r][HALO + item] = rows[r];
        barrier(CLK_LOCAL_MEM_FENCE);
#endif

        for_each_of (r, BATCH) {
#if WIDTH > 1
            const Reach reach = reach_from(&shared[r][item]);
#else
            const Reach reach = {{rows[r]}};
#endif
            move_up(partial);
#if SEPARABLE
            vec(T) row = WIDTH > 1 ? IDENTITY : tap(&reach, 0);
            if (WIDTH > 1)
                FOLD_TAPS(row, reach, 0);
            for_each_of (j, LENGTH)
                partial[j] = fold(partial[j], weight(WIDTH + MARCH_Z + j), row);
#elif WEIGHTED
            for_each_of (j, LENGTH)
                FOLD_TAPS(partial[j], reach, j);
#else
            for_each_of (j, LENGTH)
                partial[j] = merge(partial[j], extreme_of_row(&reach, j));
#endif

            const idx done = along + r - AFTER;
            if ((done >= box.start.ALONG) & (done < box.stop.ALONG) & (x < box.stop.x))
                STORE_AT(done, partial[LENGTH - 1]);
        }
    }
}
