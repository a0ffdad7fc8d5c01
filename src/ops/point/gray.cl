/* Loads LANES voxels as whole vectors, and sorts their channels in registers. */

kernel void gray(PORTS)
{
    OPEN_PORTS;
    for_each_vector (x, y, z) {
        union {
            vec(T) vectors[CHANNELS];
            T at[LANES][CHANNELS];
        } voxels;
        UNROLL
        for (int v = 0; v < CHANNELS; v++)
            voxels.vectors[v] = load(src, x * CHANNELS + v * LANES, y, z);

        lanes_of(T) mixed;
        for_each_lane (lane) {
            const T *voxel = voxels.at[lane];
#if CHANNELS < 3
            mixed.at[lane] = voxel[0];
#else
            mixed.at[lane] = io->red * voxel[0] + io->green * voxel[1] + io->blue * voxel[2];
#endif
        }
        store(dst, x, y, z, mixed.all);
    }
}
