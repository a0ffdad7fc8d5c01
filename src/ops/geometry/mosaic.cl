/* Stretches one plane over its panel. Side 0 runs to the right, and side 1 downwards. */

#define CORNER(side) (int)panel(side)
#define PIXELS(side) (int)panel(2 + side)
#define VOXELS(side) (int)panel(4 + side)
#define AXIS(side) (int)panel(6 + side)

/* The voxels that a pixel shows: the one at its centre, or if they are smaller all that it covers.
 */
INLINE int2 voxels_of(int pixel, int pixels, int voxels)
{
    const int centre = (2 * pixel + 1) * voxels / (2 * pixels);
    if (EXACT || voxels <= pixels)
        return (int2)(centre, centre + 1);
    return (int2)(pixel, pixel + 1) * voxels / pixels;
}

#define ALONG(axis, u, v) (AXIS(0) == axis ? u : AXIS(1) == axis ? v : 0)
#define VOXEL(u, v) peek(src, ALONG(0, u, v), ALONG(1, u, v), ALONG(2, u, v))

KERNEL(draw_panel)
{
    for_each_vector (x, y, z) {
        const int i = x - CORNER(0), j = y - CORNER(1);
        const bool inside = i < PIXELS(0) && j >= 0 && j < PIXELS(1);
        const int2 across = inside ? voxels_of(i, PIXELS(0), VOXELS(0)) : 0;
        const int2 down = inside ? voxels_of(j, PIXELS(1), VOXELS(1)) : 0;
#if EXACT
        store(dst, x, y, z, inside ? VOXEL(across.s0, down.s0) : 0);
#else
        float sum = 0;
        for (int v = down.s0; v < down.s1; v++)
            for (int u = across.s0; u < across.s1; u++)
                sum += VOXEL(u, v);
        store(dst, x, y, z, inside ? sum / ((across.s1 - across.s0) * (down.s1 - down.s0)) : NAN);
#endif
    }
}
