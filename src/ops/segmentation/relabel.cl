/* The table has pairs of old and new labels, and linear probing. An empty slot gives 0. */
INLINE uint look_up(const Ports *io, ulong label)
{
    idx i = label * io->multiplier >> (64 - io->bits);
    while (io->slots[2 * i] != label && io->slots[2 * i] != 0)
        i = (i + 1) & (((idx)1 << io->bits) - 1);
    return io->slots[2 * i + 1];
}

INLINE KEY greatest_lane(vec(KEY) keys)
{
#if LANES == 16
    const PASTE(KEY, 8) eight = greater(keys.lo, keys.hi);
    const PASTE(KEY, 4) four = greater(eight.lo, eight.hi);
#else
    const PASTE(KEY, 4) four = keys;
#endif
    const PASTE(KEY, 2) two = greater(four.lo, four.hi);
    return greater(two.x, two.y);
}

INLINE global vec(uint) * kept_between_turns(const Ports *io, idx x, idx y, idx z)
{
    const idx row = (z - io->start.z) * (io->stop.y - io->start.y) + y - io->start.y;
    return (global vec(uint) *)io->so_far + row * blocks_along(0, io->stop.x, LANES) + x / LANES;
}

/* Neighbours mostly agree, so a vector looks up each of its labels once. */
KERNEL(relabel)
{
    for_each_vector (x, y, z) {
        vec(KEY) old = convert(KEY, convert(long, load(src, x, y, z)));
        vec(uint) labels = 0;
        for (KEY label; (label = greatest_lane(old)) != 0;) {
            labels = choose(uint, old == label, look_up(io, label), labels);
            old = choose(KEY, old == label, 0, old);
        }
        if (!io->first)
            labels |= *kept_between_turns(io, x, y, z);
        if (io->last)
            store(dst, x, y, z, labels);
        else
            *kept_between_turns(io, x, y, z) = labels;
    }
}
