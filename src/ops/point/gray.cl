#include "ops/point/voxels.cl"

KERNEL(gray)
{
    for_each_vector (x, y, z) {
        voxels_of(CHANNELS) voxels;
        LOAD_VOXELS(voxels, src, CHANNELS, x, y, z);
        lanes_of(T) planes[CHANNELS];
        UNROLL
        for (int c = 0; c < CHANNELS; c++)
            for_each_lane (lane)
                planes[c].at[lane] = voxels.at[lane][c];
#if CHANNELS < 3
        store(dst, x, y, z, planes[0].all);
#else
        store(dst, x, y, z,
              io->red * planes[0].all + io->green * planes[1].all + io->blue * planes[2].all);
#endif
    }
}
