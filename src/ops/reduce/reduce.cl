/* Walking an image in a reduction, and counting past 32 bits with the atomics that all devices
 * have. */

#define GROUP_WIDTH lesser(GROUP, 32)

/* This work-item's vectors, from all its group's blocks. */
#define for_each_own_vector(i, j, k)                                                               \
    for_each_block (box)                                                                           \
        for (idx k = box.start.z; k < box.stop.z; k++)                                             \
            for (idx j = box.start.y + (int)io->worker.item / GROUP_WIDTH; j < box.stop.y;         \
                 j += GROUP / GROUP_WIDTH)                                                         \
                for (idx i = box.start.x + (int)io->worker.item % GROUP_WIDTH * LANES;             \
                     i < box.stop.x; i += GROUP_WIDTH * LANES)

/* On a CPU, a loop over lanes with much in it stays a loop; on a GPU that would index memory. */
#if CPU_SHAPE
#define for_each_busy_lane(lane)                                                                   \
    KEEP_LOOP                                                                                      \
    for (int lane = 0; lane < LANES; lane++)
#else
#define for_each_busy_lane(lane) for_each_lane (lane)
#endif

/* Adds to a number of several words, the lowest first, that is wide enough for the total. Whoever
 * wraps a word takes the carry to the next, so the order of the additions does not matter. */
INLINE void add_wide(volatile global uint *words, ulong amount)
{
    for (; amount != 0; words++) {
        const uint low = (uint)amount;
        amount >>= 32;
        if (low != 0)
            amount += atomic_add(words, low) > UINT_MAX - low;
    }
}
