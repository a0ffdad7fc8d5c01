#include "ops/point/voxels.cl"

/* The channels from `first` to before `stop` come from the port, which has `count`. */
#define TAKE(port, count, first, stop)                                                             \
    do {                                                                                           \
        voxels_of(count) own;                                                                      \
        LOAD_VOXELS(own, port, count, x, y, z);                                                    \
        CHANNEL_LOOP                                                                               \
        for (int c = first; c < stop; c++)                                                         \
            for_each_lane (lane)                                                                   \
                merged.at[lane][c] = own.at[lane][(c - (first)) % count];                          \
    } while (0)

/* The launch's box counts voxels, and a store wants one that counts samples. */
INLINE void store_voxels(Ports in_samples, idx x, idx y, idx z, const vec(T) * vectors)
{
    const Ports *const io = &in_samples;
    if (CPU_SHAPE && x + LANES <= io->stop.x) {
        expect(dst, x * CHANNELS + 1024, y, z);
        CHANNEL_LOOP
        for (int v = 0; v < CHANNELS; v++)
            poke(dst, x * CHANNELS + v * LANES, y, z, vectors[v]);
        return;
    }
    in_samples.stop.x *= CHANNELS;
    CHANNEL_LOOP
    for (int v = 0; v < CHANNELS; v++)
        if (x * CHANNELS + v * LANES < io->stop.x)
            store(dst, x * CHANNELS + v * LANES, y, z, vectors[v]);
}

KERNEL(merge)
{
    for_each_vector (x, y, z) {
        voxels_of(CHANNELS) merged;
#ifndef PORT_src1
        TAKE(src0, CHANNELS_0, 0, CHANNELS);
#else
        TAKE(src0, CHANNELS_0, 0, CHANNELS_0);
        TAKE(src1, CHANNELS_1, CHANNELS_0, CHANNELS_0 + CHANNELS_1);
#endif
#ifdef PORT_src2
        TAKE(src2, CHANNELS_2, CHANNELS_0 + CHANNELS_1, CHANNELS_0 + CHANNELS_1 + CHANNELS_2);
#endif
#ifdef PORT_src3
        TAKE(src3, CHANNELS_3, CHANNELS - CHANNELS_3, CHANNELS);
#endif
        store_voxels(*io, x, y, z, merged.vectors);
    }
}
