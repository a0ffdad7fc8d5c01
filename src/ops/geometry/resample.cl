/* resample, and with a field warp and remap. */
#include "ops/geometry/sampler.cl"

INLINE vec(VALUE) sample(const Ports *io, const Taps *block, vec(int) inside, idx channel)
{
    if (!any_lane(inside))
        return io->fill;
    return choose(VALUE, inside, interpolate(io, block, channel), io->fill);
}

GROUP_KERNEL(resample)
{
    for_each_spot (x, y, z) {
        Spot spot = locate(io, map_values, x, y, z);
#ifdef PORT_field
        vec(FIELD) vectors[FIELD_CHANNELS];
        load_field(io, x, y, z, vectors);
        displace(&spot, push_values, vectors);
#endif
        const vec(int) inside = is_inside(io, &spot);
        const Taps block = find_taps(io, &spot);
#if LANES == 1
        for (idx c = 0; c < DST_CHANNELS; c++)
            store(dst, x * DST_CHANNELS + c, y, z, sample(io, &block, inside, c));
#else
        vec(VALUE) channels[DST_CHANNELS];
        KEEP_LOOP
        for (int c = 0; c < DST_CHANNELS; c++)
            channels[c] = sample(io, &block, inside, c);
        store_voxels(io, x, y, z, channels);
#endif
    }
}
