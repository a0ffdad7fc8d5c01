/* Bringing samples into a CPU work-item's own scratch memory, which cpu.c lays out. */

#define QUAD (4 * LANES)
#define at(pointer) (*(global loose(T) *)(pointer))

/* The samples of a row from `x` up to `stop`. The rest of its last quad is cleared: stray bits
 * there could be subnormal numbers, which are very slow on some processors. */
INLINE void load_row(const Ports *io, global T *to, idx x, idx stop, idx y, idx z, int room)
{
    global const T *end = to + room;
    while (x < stop) {
        if (holds(src, x, y, z, LANES, 1, 1)) {
            for (; x < stop && holds(src, x, y, z, LANES, 1, 1); x += LANES, to += LANES) {
                at(to) = peek(src, x, y, z);
                expect(src, x, y + 2, z);
            }
        } else {
            at(to) = load(src, x, y, z);
            x += LANES;
            to += LANES;
        }
    }
    for (; to < end; to += LANES)
        at(to) = 0;
}

/* All of `box` with its halo, so that each tap is a fixed offset from its output. */
INLINE void load_block(const Ports *io, global T *block, Box box)
{
    const int room = (box.stop.x - box.start.x + QUAD - 1) / QUAD * QUAD + 2 * io->halo;
    for (int z = 0; z < box.stop.z - box.start.z + io->nz - 1; z++)
        for (int y = 0; y < box.stop.y - box.start.y + io->ny - 1; y++)
            load_row(io, block + z * io->plane_pitch + y * io->pitch, box.start.x - io->halo,
                     box.stop.x + io->halo, box.start.y - io->up + y, box.start.z - io->front + z,
                     room);
}
