/* The accessor of one port that is written: PORT, in vectors of T. CHAIN takes `value` and leaves
 * what belongs in the array TARGET in LAST. */

/* A processor's own prefetcher stops at each page; this runs ahead of it. */
INLINE void PASTE(PORT, _expect)(const Ports *io, idx x, idx y, idx z)
{
    const Place at = {0, y, z};
    const vec(T) value = 0;
    CHAIN(READ_AHEAD)
    PREFETCH(ADDRESS(TARGET));
}

INLINE void PASTE(PORT, _poke)(const Ports *io, idx x, idx y, idx z, vec(T) value)
{
    const Place at = {x + lane_numbers(), y, z};
    CHAIN(READ_RUN)
    PASTE(write_run_, TARGET_TYPE)(ADDRESS(TARGET), LAST);
}

INLINE void PASTE(PORT, _store)(const Ports *io, idx x, idx y, idx z, vec(T) value)
{
    /* Padded rows have room for a whole last vector. */
    if (PADDED || x + LANES <= io->stop.x) {
#if CPU_SHAPE
        PASTE(PORT, _expect)(io, x + 1024, y, z);
#endif
        PASTE(PORT, _poke)(io, x, y, z, value);
    } else {
        const Place at = {lesser(x + lane_numbers(), (vec(idx))(io->stop.x - 1)), y, z};
        CHAIN(READ_LANES)
        PASTE(write_some_, TARGET_TYPE)(ADDRESS(TARGET), LAST, io->stop.x - x);
    }
}

#undef TARGET
#undef TARGET_TYPE
#undef PORT
#undef T
#undef CHAIN
#undef LAST
