/* Small stencils along all three axes, in the GPU's shape; see unrolled.cl. A group is a tile of
 * COLUMNS vectors by some rows, which marches along z and shares each plane through local memory.
 * The next plane is on its way while this one is folded. */
#include "ops/stencil/unrolled.cl"

#define SPAN (COLUMNS + 2 * HALO)
#define ROWS (GROUP / COLUMNS + HEIGHT - 1)

/* This work-item's part of `count` things. */
#define TURNS(count) (((count) + GROUP - 1) / GROUP)
#define for_each_share(turn, i, count)                                                             \
    UNROLL                                                                                         \
    for (int turn = 0, i = get_local_id(0); turn < TURNS(count); turn++, i += GROUP)               \
        if ((turn + 1) * GROUP <= (count) || i < (count))

INLINE void fetch(const Ports *io, Box box, idx z, vec(T) * fetched)
{
    for_each_share (turn, i, ROWS * SPAN)
        fetched[turn] =
            load(src, box.start.x + (i % SPAN - HALO) * LANES, box.start.y - UP + i / SPAN, z);
}

kernel GROUP_OF(GROUP) void tiles(PORTS)
{
    OPEN_PORTS;
    const int column = get_local_id(0) % COLUMNS, row = get_local_id(0) / COLUMNS;
    const Box box = nth_block(io, get_group_id(0));
    const idx x = box.start.x + column * LANES, y = box.start.y + row;
    local vec(T) plane[ROWS * SPAN];
#if SEPARABLE
    local vec(T) along_x[ROWS * COLUMNS];
#endif

    vec(T) partial[LENGTH], fetched[TURNS(ROWS * SPAN)];
    for_each_of (j, LENGTH)
        partial[j] = IDENTITY;
    fetch(io, box, box.start.z - BEFORE, fetched);

    for (idx done = box.start.z - (LENGTH - 1); done < box.stop.z; done++) {
        for_each_share (turn, i, ROWS * SPAN)
            plane[i] = fetched[turn];
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch(io, box, done + AFTER + 1, fetched);
        move_up(partial);

#if SEPARABLE
        for_each_share (turn, i, ROWS * COLUMNS) {
            const Reach reach = reach_from(&plane[i / COLUMNS * SPAN + column]);
            vec(T) line = IDENTITY;
            FOLD_TAPS(line, reach, 0);
            along_x[i] = line;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        vec(T) area = IDENTITY;
        for_each_of (d, HEIGHT)
            area = fold(area, weight(WIDTH + d), along_x[(row + d) * COLUMNS + column]);
        for_each_of (j, LENGTH)
            partial[j] = fold(partial[j], weight(WIDTH + HEIGHT + j), area);
#else
        vec(T) areas[LENGTH];
        for_each_of (d, HEIGHT) {
            const Reach reach = reach_from(&plane[(row + d) * SPAN + column]);
            for_each_of (j, LENGTH) {
#if WEIGHTED
                FOLD_TAPS(partial[j], reach, j * HEIGHT + d);
#else
                areas[j] = merge(d ? areas[j] : IDENTITY, extreme_of_row(&reach, j * HEIGHT + d));
                if (d == HEIGHT - 1)
                    partial[j] = merge(partial[j], areas[j]);
#endif
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#endif

        if ((done >= box.start.z) & (y < box.stop.y) & (x < box.stop.x))
            store(dst, x, y, done, partial[LENGTH - 1]);
    }
}
