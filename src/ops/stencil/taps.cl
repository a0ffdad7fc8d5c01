/* A window of any size in the GPU's shape, from a list of its taps. One sample to a work-item keeps
 * every load coalesced whatever its offset, and ROWS rows share each look at the list. */
#include "ops/stencil/fold.cl"

#define ROWS 4

kernel void taps(PORTS)
{
    OPEN_PORTS;
    global const int4 *list = (global const int4 *)io->offsets;
    for_each_block (box) {
        const idx x = box.start.x + (idx)get_local_id(0), y = box.start.y, z = box.start.z;
        if (x >= box.stop.x)
            continue;
        T so_far[ROWS];
        UNROLL
        for (int r = 0; r < ROWS; r++)
            so_far[r] = IDENTITY;

#define FOLD_TAPS(access)                                                                          \
    for (int i = 0; i < io->count; i++) {                                                          \
        const int4 d = list[i];                                                                    \
        UNROLL                                                                                     \
        for (int r = 0; r < ROWS; r++)                                                             \
            so_far[r] =                                                                            \
                fold(so_far[r], io->weights[i], access(src, x + d.x, y + r + d.y, z + d.z));       \
    }
        if (holds(src, x - io->left, y - io->up, z - io->front, io->width, io->height + ROWS - 1,
                  io->depth))
            FOLD_TAPS(peek)
        else
            FOLD_TAPS(load)

        UNROLL
        for (int r = 0; r < ROWS; r++)
            if (y + r < box.stop.y)
                store(dst, x, y + r, z, so_far[r]);
    }
}
