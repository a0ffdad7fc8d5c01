/* A histogram. Each work-group counts the first LOCAL_BINS bins in local memory. */
#include "ops/reduce/reduce.cl"

/* Arithmetic only guesses the bin. The least sample of each bin, in `starts`, decides. */
INLINE int settle_bin(const Ports *io, T value, int guess)
{
#if !ONE_EACH
    if (value < io->starts[guess] || (guess < io->last_bin && value >= io->starts[guess + 1])) {
        guess = 0;
        for (int last = io->last_bin; guess < last;) {
            const int middle = (guess + last + 1) / 2;
            if (io->starts[middle] <= value)
                guess = middle;
            else
                last = middle - 1;
        }
    }
#endif
    return guess;
}

INLINE vec(int) guess_bins(const Ports *io, vec(T) value)
{
#if ONE_EACH
    return convert(int, value) - (int)io->first;
#else
    const vec(float) position = (convert(float, value) - io->low) * io->scale;
    const vec(float) last = io->last_bin, positive = choose(float, position > 0, position, 0);
    return convert(int, lesser(last, positive));
#endif
}

kernel GROUP_OF(GROUP) void tally(PORTS)
{
    OPEN_PORTS;
    local uint counts[LOCAL_BINS];
    const int local_bins = lesser(LOCAL_BINS, io->last_bin + 1);
    for (int bin = get_local_id(0); bin < local_bins; bin += GROUP)
        counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for_each_own_vector (x, y, z) {
        const lanes_of(T) value = {load(src, x, y, z)};
        const vec(int) counted = convert(int, (value.all >= io->first) & (value.all <= io->last)) &
                                 convert(int, x + lane_numbers() < io->stop.x);
        const lanes_of(int) guess = {choose(int, counted, guess_bins(io, value.all), -1)};
        for_each_lane (lane) {
            if (guess.at[lane] < 0)
                continue;
            const int bin = settle_bin(io, value.at[lane], guess.at[lane]);
            if (bin >= LOCAL_BINS)
                add_wide(io->tallies + 2 * bin, 1);
            else if (GROUP == 1)
                counts[bin]++;
            else
                atomic_inc(&counts[bin]);
        }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = get_local_id(0); bin < local_bins; bin += GROUP)
        add_wide(io->tallies + 2 * bin, counts[bin]);
}
