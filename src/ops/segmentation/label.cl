/* Connected components, by union-find over the runs of foreground along x.
 *
 * The image is packed to one bit a voxel, with at least one 0 after each row and a row of them
 * after each plane, so that no neighbour needs a bounds check. Runs are numbered from 0 in raster
 * order, and a set's root is its lowest run. The rank of that root among the roots is then the
 * label that a raster scan would give, however the work-items were scheduled. */
#include "ops/segmentation/bits.cl"

INLINE idx first_word(const Ports *io, idx y, idx z)
{
    return z * (idx)io->plane_words + y * (idx)io->row_words;
}

#if defined(PORT_src)

/* Half a word at a time. The cover includes the padding, where the constant border gives 0. */
kernel void pack(PORTS)
{
    OPEN_PORTS;
    const ushort16 places = (ushort16)1 << convert(ushort, lane_numbers());
    for_each_vector (x, y, z) {
        const ushort16 set = convert(ushort, load(src, x, y, z) != (T)0) & places;
        const ulong2 halves = as_ulong2(set.lo | set.hi);
        const uint2 quarters = as_uint2(halves.x | halves.y);
        const uint pair = quarters.x | quarters.y;
        ((global ushort *)(io->bits + first_word(io, y, z)))[x / LANES] = pair | pair >> 16;
    }
}

#elif defined(PORT_dst)

kernel void paint(PORTS)
{
    OPEN_PORTS;
    const vec(uint) places = (vec(uint))1 << convert(uint, lane_numbers());
    for_each_vector (x, y, z) {
        const idx i = first_word(io, y, z) + (x >> 5);
        const uint shift = x & 31;
        uint rest = io->bits[i] >> shift & ((1U << LANES) - 1);
        vec(uint) labels = 0;
        if (rest != 0) {
            uint run =
                rank_at(io->before[i], run_starts(io->bits, i), lowest_bit(rest) << shift) - 1;
            do {
                const uint later = rest & (rest + lowest_bit(rest)); /* the carry clears one run */
                labels = choose(uint, (places & (rest ^ later)) != 0, io->labels[run++], labels);
                rest = later;
            } while (rest != 0);
        }
        store(dst, x, y, z, labels);
    }
}

#else

/* Halves the path on the way up. That races with other work-items, and harmlessly: it writes only
 * to runs that are no longer roots, and only their own ancestors (Jaiganesh and Burtscher 2018).
 * Reads may be stale too, which lets a GPU cache them: an old parent is still an ancestor, and an
 * old root fails the exchange in unite(). */
INLINE uint find(global uint *parents, uint run)
{
    for (uint parent; (parent = parents[run]) != run;) {
        const uint grandparent = parents[parent];
        if (grandparent == parent)
            return parent;
        parents[run] = grandparent;
        run = grandparent;
    }
    return run;
}

INLINE void unite(global uint *parents, uint a, uint b)
{
    while ((a = find(parents, a)) != (b = find(parents, b))) {
        const uint high = greater(a, b);
        b = lesser(a, b);
        a = atomic_cmpxchg(&parents[high], high, b);
        if (a == high)
            return;
    }
}

/* Unites the runs in word `i` with those that they touch in word `j`, of another row: directly, and
 * with `corners` also one voxel along. Each pair of runs is met once. */
INLINE void join_rows(const Ports *io, idx i, idx j, bool corners)
{
    if (j < 0)
        return;
    const uint ours = io->bits[i], ours_left = shifted_on(ours, word_at(io->bits, i - 1));
    const uint theirs = io->bits[j], theirs_left = shifted_on(theirs, word_at(io->bits, j - 1));
    uint touching = ours & theirs & ~(ours_left & theirs_left), ahead = 0;
    if (corners) {
        const uint ours_right = shifted_back(ours, io->bits[i + 1]);
        const uint theirs_right = shifted_back(theirs, io->bits[j + 1]);
        touching |= ours & ~theirs & ~ours_left & theirs_left;
        ahead = ours & ~theirs & ~ours_right & theirs_right;
    }
    while ((touching | ahead) != 0) {
        const bool next_run = touching == 0;
        const uint place = lowest_bit(next_run ? ahead : touching);
        touching &= ~place;
        ahead &= next_run ? ~place : ~0U;
        unite(io->parents, rank_at(io->before[i], ours & ~ours_left, place) - 1,
              rank_at(io->before[j], theirs & ~theirs_left, place) - 1 + next_run);
    }
}

kernel void separate(PORTS)
{
    OPEN_PORTS;
    for_each_item (run)
        io->parents[run] = run;
}

/* `reach` is how many axes a step to a neighbour may change: 1, 2 or 3. */
kernel void join(PORTS)
{
    OPEN_PORTS;
    const idx row = io->row_words, plane = io->plane_words;
    for_each_item (i) {
        if (io->bits[i] == 0)
            continue;
        for (int n = 0; n < (io->reach > 1 ? 4 : 2); n++) {
            const idx back = n == 0 ? row : n == 1 ? plane : n == 2 ? plane + row : plane - row;
            join_rows(io, i, i - back, io->reach > (n < 2 ? 1 : 2));
        }
    }
}

kernel void mark_roots(PORTS)
{
    OPEN_PORTS;
    for_each_item (i) {
        const uint first = (uint)i * 32, count = lesser(io->runs - first, 32U);
        uint roots = 0;
        for (uint bit = 0; bit < count; bit++)
            roots |= (uint)(io->parents[first + bit] == first + bit) << bit;
        io->roots[i] = roots;
    }
}

kernel void name_runs(PORTS)
{
    OPEN_PORTS;
    for_each_item (run) {
        const uint root = find(io->parents, run);
        io->labels[run] = rank_at(io->before[root / 32], io->roots[root / 32], 1U << root % 32);
    }
}

#endif
