/* A histogram. Each work-group counts the first LOCAL_BINS bins in local memory. Where they are few
 * each has several copies, so that neighbouring samples never wait for one counter. */
#include "ops/reduce/reduce.cl"

#define MOST_COPIES 32

/* The last bin whose least sample, in `starts`, is not above `value`. */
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

/* Arithmetic decides, unless a sample is so near an edge that rounding could have moved it across.
 */
INLINE vec(int) find_bins(const Ports *io, vec(T) values, vec(int) counted)
{
#if ONE_EACH
    return convert(int, values) - (int)io->first;
#else
    const vec(float) position = (convert(float, values) - io->low) * io->scale;
    const vec(float) last = io->last_bin, positive = choose(float, position > 0, position, 0);
    lanes_of(int) bin = {convert(int, lesser(last, positive))};
    const vec(float) within = position - convert(float, bin.all);
    const vec(int) unsure = counted & ~((within > io->margin) & (within < 1 - io->margin));
    if (any_lane(unsure)) {
        const lanes_of(T) value = {values};
        for_each_busy_lane (lane)
            bin.at[lane] = settle_bin(io, value.at[lane], bin.at[lane]);
    }
    return bin.all;
#endif
}

/* A CPU finds many samples' counters before it raises any. Its loads may otherwise wait for the
 * address of each earlier store, and so for all the arithmetic behind it. */
#define BATCH (CPU_SHAPE ? 32 : 1)

INLINE void raise_counts(local uint *counts, const vec(int) * slots, int vectors)
{
    for (int v = 0; v < vectors; v++) {
        const lanes_of(int) slot = {slots[v]};
        for_each_lane (lane) {
            if (GROUP == 1)
                counts[slot.at[lane]]++;
            else
                atomic_inc(&counts[slot.at[lane]]);
        }
    }
}

kernel GROUP_OF(GROUP) void tally(PORTS)
{
    OPEN_PORTS;
    /* One more bin takes the samples that are not counted here. */
    local uint counts[LOCAL_BINS + MOST_COPIES];
    const int item = get_local_id(0), local_bins = lesser(LOCAL_BINS, io->last_bin + 1);
    const int shift = io->copy_bits, copies = 1 << shift;
    for (int i = item; i < (local_bins + 1) << shift; i += GROUP)
        counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const vec(int) copy = (GROUP == 1 ? convert(int, lane_numbers()) : item) & (copies - 1);
    vec(int) slots[BATCH];
    int waiting = 0;
    for_each_own_vector (x, y, z) {
        if (CPU_SHAPE)
            expect(src, x + 1024, y, z);
        const vec(T) value = load(src, x, y, z);
        const vec(int) counted = convert(int, (value >= io->first) & (value <= io->last)) &
                                 convert(int, x + lane_numbers() < io->stop.x);
        const lanes_of(int) bin = {find_bins(io, value, counted)};
        const vec(int) nearby = counted & (bin.all < LOCAL_BINS);
        slots[waiting] = choose(int, nearby, bin.all, local_bins) << shift | copy;
        waiting = (waiting + 1) % BATCH;
        if (waiting == 0)
            raise_counts(counts, slots, BATCH);
        if (io->last_bin >= LOCAL_BINS) {
            const lanes_of(int) far = {counted & ~nearby};
            for_each_busy_lane (lane)
                if (far.at[lane])
                    add_wide(io->tallies + 2 * bin.at[lane], 1);
        }
    }
    raise_counts(counts, slots, waiting);

    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = item; bin < local_bins; bin += GROUP) {
        uint count = 0;
        for (int i = 0; i < copies; i++)
            count += counts[bin << shift | ((i + bin) & (copies - 1))];
        add_wide(io->tallies + 2 * bin, count);
    }
}
