/* A window of any size in the GPU's shape, from a list of its taps. One sample to a work-item keeps
 * every load coalesced whatever its offset, and ROWS rows share each look at the list. */
#include "ops/stencil/fold.cl"

#define ROWS 4
#define for_each_row(r)                                                                            \
    UNROLL                                                                                         \
    for (int r = 0; r < ROWS; r++)

INLINE void fold_taps(const Ports *io, idx x, idx y, idx z, bool inside, T *results)
{
    for_each_row (r)
        results[r] = IDENTITY;
    for (int first = 0; first < io->count; first += io->run) {
        T run[ROWS];
        for_each_row (r)
            run[r] = IDENTITY;
        for (int i = first, stop = lesser(first + io->run, io->count); i < stop; i++) {
            const int4 d = ((global const int4 *)io->offsets)[i];
            for_each_row (r)
                run[r] = fold(run[r], io->weights[i],
                              inside ? peek(src, x + d.x, y + r + d.y, z + d.z)
                                     : load(src, x + d.x, y + r + d.y, z + d.z));
        }
        for_each_row (r)
            results[r] = merge(results[r], run[r]);
    }
}

kernel void taps(PORTS)
{
    OPEN_PORTS;
    const Box box = nth_block(io, get_group_id(0));
    const idx x = box.start.x + (idx)get_local_id(0), y = box.start.y, z = box.start.z;
    if (x >= box.stop.x)
        return;
    T results[ROWS];
    if (holds(src, x - io->left, y - io->up, z - io->front, io->width, io->height + ROWS - 1,
              io->depth))
        fold_taps(io, x, y, z, true, results);
    else
        fold_taps(io, x, y, z, false, results);
    for_each_row (r)
        if (y + r < box.stop.y)
            store(dst, x, y + r, z, results[r]);
}
