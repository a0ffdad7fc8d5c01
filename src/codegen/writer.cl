/* The accessor of one port that is written: PORT, in vectors of T. CHAIN takes `value` and leaves
 * what belongs in the array TARGET in LAST. */

INLINE void PASTE(PORT, _store)(const Ports *io, idx x, idx y, idx z, vec(T) value)
{
    /* Padded rows have room for a whole last vector. */
    if (PADDED || x + LANES <= io->stop.x) {
        const Place at = {x + lane_numbers(), y, z};
        CHAIN(READ_RUN)
        PASTE(write_run_, TARGET_TYPE)(io->TARGET + (ROW(TARGET) + x), LAST);
    } else {
        const Place at = {lesser(x + lane_numbers(), (vec(idx))(io->stop.x - 1)), y, z};
        CHAIN(READ_LANES)
        PASTE(write_some_, TARGET_TYPE)(io->TARGET + (ROW(TARGET) + x), LAST, io->stop.x - x);
    }
}

#undef TARGET
#undef TARGET_TYPE
#undef PORT
#undef T
#undef CHAIN
#undef LAST
