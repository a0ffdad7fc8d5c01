#include "ops/point/voxels.cl"

KERNEL(gray)
{
    for_each_vector (x, y, z) {
        voxels_of(CHANNELS) voxels;
        LOAD_VOXELS(voxels, src, CHANNELS, x, y, z);
        vec(REAL) planes[CHANNELS];
        UNROLL
        for (int c = 0; c < CHANNELS; c++) {
            lanes_of(T) plane;
            for_each_lane (lane)
                plane.at[lane] = voxels.at[lane][c];
            planes[c] = convert(REAL, plane.all);
        }
#if CHANNELS < 3
        store(dst, x, y, z, planes[0]);
#else
        store(dst, x, y, z, io->red * planes[0] + io->green * planes[1] + io->blue * planes[2]);
#endif
    }
}
