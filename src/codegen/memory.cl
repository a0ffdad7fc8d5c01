/* Moving vectors of one pixel type, NAME, which is STORED in memory and HELD in registers. */

#if IS_HALF
#define READ_ONE(p) vload_half(0, p)
#define WRITE_ONE(p, value) vstore_half_rte(value, 0, p)
#define READ_ALL(p) WITH_LANES(vload_half)(0, p)
#define WRITE_ALL(p, value) PASTE(WITH_LANES(vstore_half), _rte)(value, 0, p)
#else
#define READ_ONE(p) *(p)
#define WRITE_ONE(p, value) *(p) = (value)
#if PADDED
#define READ_ALL(p) *(global const vec(HELD) *)(p)
#define WRITE_ALL(p, value) *(global vec(HELD) *)(p) = (value)
#else
#define READ_ALL(p) *(global const loose(HELD) *)(p)
#define WRITE_ALL(p, value) *(global loose(HELD) *)(p) = (value)
#endif
#endif

INLINE vec(HELD) PASTE(read_run_, NAME)(global const STORED *from)
{
#if IS_HALF && !PADDED
    /* PoCL's vload_half and vstore_half can fault where a vector is not aligned. */
    const vec(ushort) bits = *(global const loose(ushort) *)from;
    return READ_ALL((private const half *)&bits);
#else
    return READ_ALL(from);
#endif
}

INLINE vec(HELD) PASTE(read_lanes_, NAME)(global const STORED *from, vec(idx) indices)
{
    const lanes_of(idx) index = {indices};
    lanes_of(HELD) value;
    for_each_lane (lane)
        value.at[lane] = READ_ONE(from + index.at[lane]);
    return value.all;
}

INLINE void PASTE(write_run_, NAME)(global STORED *to, vec(HELD) values)
{
#if IS_HALF && !PADDED
    vec(ushort) bits;
    WRITE_ALL((private half *)&bits, values);
    *(global loose(ushort) *)to = bits;
#else
    WRITE_ALL(to, values);
#endif
}

INLINE void PASTE(write_some_, NAME)(global STORED *to, vec(HELD) values, idx count)
{
    const lanes_of(HELD) value = {values};
    KEEP_LOOP
    for (int lane = 0; lane < count; lane++)
        WRITE_ONE(to + lane, value.at[lane]);
}

#undef READ_ONE
#undef WRITE_ONE
#undef READ_ALL
#undef WRITE_ALL
#undef NAME
#undef STORED
#undef HELD
#undef IS_HALF
