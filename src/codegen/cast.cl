/* From A to R: rounded half to even, saturated, and NaN to 0 in an integer. */

INLINE vec(R) STEP(Place at, vec(A) a)
{
#if FROM_FLOAT_BITS == 64 && !HAS_DOUBLE
    /* `a` is the bits of a float64, which has 52 fraction bits and a bias of 1023. Those that do
     * not fit a float32, more of them if it is subnormal, are rounded away. A carry reaches the
     * exponent by itself. */
    const vec(long) magnitude = convert(long, a &(ulong)LONG_MAX);
    const vec(long) exponent = (magnitude >> 52) - (1023 - 127);
    const vec(long) drop = clamp(30 - exponent, 29L, 54L), unit = (vec(long))1 << drop;
    const vec(long) fraction = (magnitude & ((1L << 52) - 1)) | (1L << 52);
    const vec(long) rounded = (fraction + unit / 2 - 1 + (fraction >> drop & 1)) >> drop;
    const vec(long) finite = min((max(exponent - 1, 0L) << 23) + rounded, 0x7f800000L);
    const vec(long) bits = choose(long, magnitude > 0x7ffL << 52, 0x7fc00000L, finite);
    return PASTE(as_, vec(float))(convert(uint, bits) | convert(uint, a >> 63) << 31);
#elif FROM_FLOAT_BITS == 64 && TO_FLOAT && TO_BITS == 16
    ROUND_TO_HALF(a); /* by way of float32 it would round twice */
#elif TO_FLOAT
    return convert(R, a);
#elif !FROM_FLOAT_BITS
    return PASTE(PASTE(convert_, vec(R)), _sat)(a);
#elif TO_BITS <= 16 && CPU_SHAPE
    /* As below, but each bound is one instruction, and the sum's own low bits are the result. */
    const A shift = FROM_FLOAT_BITS == 64 ? 0x1.8p52f : 0x1.8p23f;
    const vec(A) low = (A)lowest(R), number = lowest(R) == 0 ? a : choose(A, a == a, a, 0);
    const vec(PASTE(MASK_, A)) zero = PASTE(as_, PASTE(MASK_, A))(shift),
                               bits =
                                   PASTE(as_, vec(PASTE(MASK_, A)))(greater(low, number) + shift);
    return convert(R, lesser(bits, zero + highest(R)) - zero);
#elif TO_BITS <= 16
    /* Adding a number whose last bit is worth 1 rounds, and costs far less than convert_sat_rte. */
    const A shift = FROM_FLOAT_BITS == 64 ? 0x1.8p52f : 0x1.8p23f;
    const vec(A) low = (A)lowest(R), high = (A)highest(R);
    vec(A) inside = choose(A, a == a, a, 0);
    inside = greater(low, inside);
    inside = lesser(high, inside);
    return convert(R, convert(int, (inside + shift) - shift));
#else
    const vec(A) whole = rint(a), low = (A)lowest(R), high = (A)highest(R);
    const vec(R) inside = convert(R, choose(A, whole > low && whole < high, whole, 0));
    return choose(R, whole >= high, highest(R), choose(R, whole <= low, lowest(R), inside));
#endif
}
