/* Between a tile and its bits. A packed row holds each channel in turn, with at least one 0 after
 * each, and a row of zeros follows each plane. So no neighbour needs a bounds check, and the
 * kernels between these two know nothing of channels. */
#include "ops/segmentation/bits.cl"

INLINE idx word_of(const Ports *io, idx channel, idx x, idx y, idx z)
{
    return (z - (idx)io->first_z) * (idx)io->plane_words +
           (y - (idx)io->first_y) * (idx)io->row_words + channel * (idx)io->channel_words +
           (x >> 5);
}

#define PLACES(T) ((vec(T))1 << convert(T, lane_numbers()))

#if defined(PORT_src)

INLINE ushort bits_of(short16 condition)
{
    const ushort16 set = as_ushort16(condition) & PLACES(ushort);
    const ulong2 halves = as_ulong2(set.lo | set.hi);
    const uint2 quarters = as_uint2(halves.x | halves.y);
    const uint pair = quarters.x | quarters.y;
    return pair | pair >> 16;
}

/* Half a word at a time. The cover includes the padding, where the constant border gives 0. */
kernel void pack(PORTS)
{
    OPEN_PORTS;
    for_each_vector (x, y, z) {
        const vec(T) value = load(src, x, y, z);
        const idx i = word_of(io, io->channel, x, y, z), part = x >> 4 & 1;
        ((global ushort *)(io->bits + i))[part] = bits_of(convert(short, value != (T)0));
#if SEEDS
        ((global ushort *)(io->seeds + i))[part] = bits_of(convert(short, value > (T)1));
#endif
    }
}

#else

/* With several channels there is one lane. */
kernel void paint(PORTS)
{
    OPEN_PORTS;
    for_each_vector (x, y, z) {
        const idx i = word_of(io, x % CHANNELS, x / CHANNELS, y, z);
        const uint shift = x / CHANNELS & 31;
        uint rest = io->bits[i] >> shift & ((1U << LANES) - 1);
#if SEEDS
        uint shown = io->shows_background ? ~rest : 0;
#else
        vec(uint) labels = 0;
#endif
        if (rest != 0) {
            uint run = rank_at(io->before[i], run_starts(io->bits, i), lowest_bit(rest) << shift);
            do {
                const uint later = rest & (rest + lowest_bit(rest)); /* the carry clears one run */
                const uint label = io->labels[run++];
#if SEEDS
                shown |= (label == 0) == io->shows_seeded ? rest ^ later : 0;
#else
                labels = choose(uint, (PLACES(uint) & (rest ^ later)) != 0, label, labels);
#endif
                rest = later;
            } while (rest != 0);
        }
#if SEEDS
        store(dst, x, y, z, choose(uchar, (PLACES(ushort) & (ushort)shown) != (ushort)0, 1, 0));
#else
        store(dst, x, y, z, labels);
#endif
    }
}

#endif
