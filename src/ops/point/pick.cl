/* One of CHANNELS channels. With one, this is a copy, and the port has done the picking. */
#include "ops/point/voxels.cl"

KERNEL(pick)
{
    for_each_vector (x, y, z) {
        voxels_of(CHANNELS) voxels;
        LOAD_VOXELS(voxels, src, CHANNELS, x, y, z);
        lanes_of(T) picked;
        UNROLL
        for (int c = 0; c < CHANNELS; c++)
            if (c == 0 || c == io->index)
                for_each_lane (lane)
                    picked.at[lane] = voxels.at[lane][c];
        store(dst, x, y, z, picked.all);
    }
}
