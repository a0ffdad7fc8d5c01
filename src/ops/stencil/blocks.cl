/* Stencils in the CPU's shape. A work-item takes whole blocks, and converts each sample once into
 * scratch memory of its own that stays in cache. The inner loops keep four vectors in flight, which
 * hides the latency of the fold. Radii are arguments, so one program serves them all. */
#include "ops/stencil/block.cl"
#include "ops/stencil/fold.cl"

#define for_each_of_four(j)                                                                        \
    UNROLL                                                                                         \
    for (int j = 0; j < 4; j++)

#if WEIGHTED
#define WEIGHTS io->weights
#else
#define WEIGHTS ((global const T *)0) /* never read */
#endif

typedef struct {
    vec(T) of[4];
} Four;

INLINE Four four_identities(void)
{
    return (Four){{IDENTITY, IDENTITY, IDENTITY, IDENTITY}};
}

#if SEPARABLE

/* Rows or planes, in a ring of `slots` that lie `pitch` apart. */
typedef struct {
    global T *first;
    int pitch, slots;
} Ring;

INLINE global T *slot_of(Ring ring, int n)
{
    return ring.first + n % ring.slots * ring.pitch;
}

INLINE void fold_row(global T *to, global const T *line, int width, global const T *weights, int n)
{
    for (int x = 0; x < width; x += QUAD) {
        Four sums = four_identities();
        global const T *from = line + x;
        for (int k = 0; k < n; k++, from += CHANNELS)
            for_each_of_four (j)
                sums.of[j] = fold(sums.of[j], weights[k], at(from + j * LANES));
        for_each_of_four (j)
            at(to + x + j * LANES) = sums.of[j];
    }
}

/* Four outputs in a row along the ring, the first of which starts at `from`. Each of the n + 3
 * vectors that they cover is loaded once. `n` is 1, or at least 3. The weights are
 * volatile because loading one again is free, and keeping it costs a shuffle. */
INLINE Four fold_ring(Ring ring, global const T *from, volatile global const T *weights, int n)
{
    const size_t size = (size_t)ring.slots * ring.pitch;
    global const T *end = ring.first + size;
    Four sums = four_identities();
#define NEXT(i, first_output, last_output)                                                         \
    do {                                                                                           \
        const vec(T) value = at(from >= end ? from - size : from);                                 \
        for_each_of_four (j)                                                                       \
            if (j >= (first_output) && j <= (last_output))                                         \
                sums.of[j] = fold(sums.of[j], weights[(i)-j], value);                              \
        from += ring.pitch;                                                                        \
    } while (0)

    if (n == 1) {
        for_each_of_four (i)
            NEXT(i, i, i);
        return sums;
    }
    UNROLL
    for (int i = 0; i < 3; i++)
        NEXT(i, 0, i);
    for (int i = 3; i < n; i++)
        NEXT(i, 0, 3);
    UNROLL
    for (int i = 0; i < 3; i++)
        NEXT(n + i, i + 1, 3);
    return sums;
}

/* Folds plane `z` of the block along x and y: into `plane`, or if the stencil is flat, the output.
 */
INLINE void fold_plane(const Ports *io, Box box, idx z, global T *line, Ring rows, global T *plane)
{
    const int width = box.stop.x - box.start.x, height = box.stop.y - box.start.y;
    const int radius = io->ny / 2;
    for (int y = 0, loaded = 0; y < height; y += 4) {
        for (; loaded < y + io->ny + 3; loaded++) {
            load_row(io, line, box.start.x - io->halo, box.stop.x + io->halo,
                     box.start.y - radius + loaded, z,
                     (width + QUAD - 1) / QUAD * QUAD + 2 * io->halo);
            fold_row(slot_of(rows, loaded), line + io->halo - io->nx / 2 * CHANNELS, width, WEIGHTS,
                     io->nx);
        }
        global const T *first = slot_of(rows, y);
        for (int x = 0; x < width; x += LANES) {
            const Four sums = fold_ring(rows, first + x, WEIGHTS + io->nx, io->ny);
            for_each_of_four (j) {
#if DEEP
                at(plane + (y + j) * io->pitch + x) = sums.of[j];
#else
                if (y + j < height)
                    store(dst, box.start.x + x, box.start.y + y + j, z, sums.of[j]);
#endif
            }
        }
    }
}

KERNEL(separable)
{
    global T *line = io->scratch + io->worker.group * io->share;
    const Ring rows = {line + io->pitch + 2 * io->halo, io->pitch, io->ny + 3};
    for_each_block (box) {
#if DEEP
        const Ring planes = {rows.first + rows.slots * rows.pitch, io->plane_pitch, io->nz + 3};
        const int depth = box.stop.z - box.start.z;
        for (int z = 0, loaded = 0; z < depth; z += 4) {
            for (; loaded < z + io->nz + 3; loaded++)
                fold_plane(io, box, box.start.z - io->nz / 2 + loaded, line, rows,
                           slot_of(planes, loaded));
            global const T *row = slot_of(planes, z);
            for (idx y = box.start.y; y < box.stop.y; y++, row += io->pitch) {
                for (idx x = box.start.x; x < box.stop.x; x += LANES) {
                    const Four sums = fold_ring(planes, row + (x - box.start.x),
                                                WEIGHTS + io->nx + io->ny, io->nz);
                    for_each_of_four (j)
                        if (z + j < depth)
                            store(dst, x, y, box.start.z + z + j, sums.of[j]);
                }
            }
        }
#else
        for (idx z = box.start.z; z < box.stop.z; z++)
            fold_plane(io, box, z, line, rows, 0);
#endif
    }
}

#else

INLINE Four fold_taps(const Ports *io, global const T *corner)
{
    Four sums = four_identities();
    for (int first = 0; first < io->count; first += io->run) {
        Four run = four_identities();
        for (int i = first, stop = lesser(first + io->run, io->count); i < stop; i++)
            for_each_of_four (j)
                run.of[j] = fold(run.of[j], WEIGHTS[i], at(corner + io->offsets[i] + j * LANES));
        for_each_of_four (j)
            sums.of[j] = merge(sums.of[j], run.of[j]);
    }
    return sums;
}

/* Row `i` of the n + 3 that four outputs in a column cover, folded into some of them. */
INLINE void fold_shared_row(const Ports *io, Four *sums, global const T *plane,
                            global const T *weights, int i, int first_output, int last_output)
{
    global const T *from = plane + i * io->pitch;
    for (int k = 0; k < io->nx; k++, from += CHANNELS) {
        const vec(T) value = at(from);
        for_each_of_four (j)
            if (j >= first_output && j <= last_output)
                sums->of[j] = fold(sums->of[j], weights[(i - j) * io->nx + k], value);
    }
}

/* Four outputs in a column of a window without holes, and at least 3 high. They share their loads,
 * which otherwise cost more than the arithmetic. */
INLINE Four fold_column(const Ports *io, global const T *corner)
{
    Four sums = four_identities();
    for (int z = 0; z < io->nz; z++) {
        global const T *plane = corner + io->offsets[0] + z * io->plane_pitch;
        global const T *weights = WEIGHTS + z * io->ny * io->nx;
        UNROLL
        for (int i = 0; i < 3; i++)
            fold_shared_row(io, &sums, plane, weights, i, 0, i);
        for (int i = 3; i < io->ny; i++)
            fold_shared_row(io, &sums, plane, weights, i, 0, 3);
        UNROLL
        for (int i = 0; i < 3; i++)
            fold_shared_row(io, &sums, plane, weights, io->ny + i, i + 1, 3);
    }
    return sums;
}

KERNEL(window)
{
    global T *block = io->scratch + io->worker.group * io->share;
    const bool in_columns = WEIGHTED && io->run == io->nx * io->ny * io->nz && io->ny >= 3;
    const int across = in_columns ? 0 : LANES, down = in_columns; /* between the four outputs */
    for_each_block (box) {
        const int width = box.stop.x - box.start.x, height = box.stop.y - box.start.y;
        load_block(io, block, box);
        for (int z = 0; z < box.stop.z - box.start.z; z++) {
            for (int y = 0; y < height; y += 1 + 3 * down) {
                for (int x = 0; x < width; x += LANES + 3 * across) {
                    global const T *corner = block + z * io->plane_pitch + y * io->pitch + x;
                    const Four sums = in_columns ? fold_column(io, corner) : fold_taps(io, corner);
                    for_each_of_four (j)
                        if (x + j * across < width && y + j * down < height)
                            store(dst, box.start.x + x + j * across, box.start.y + y + j * down,
                                  box.start.z + z, sums.of[j]);
                }
            }
        }
    }
}

#endif
