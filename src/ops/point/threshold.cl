/* Floats are compared as integers that sort alike, with NaN beyond the infinities. A strict limit
 * of 0 is the least subnormal number, which a device may flush to 0 in a float comparison. */
#define BITS PASTE(MASK_, A)
#if IS_FLOAT
#define BITS_OF(value) PASTE(as_, vec(BITS))((vec(A))(value))
#define SORTABLE(value)                                                                            \
    choose(BITS, BITS_OF(value) < 0, -(BITS_OF(value) & highest(BITS)), BITS_OF(value))
#else
#define SORTABLE(value) (value)
#endif

INLINE vec(R) STEP(Place at, vec(A) a, A lower, A upper, R inside, R outside)
{
    return choose(R, (SORTABLE(a) >= SORTABLE(lower)) & (SORTABLE(a) <= SORTABLE(upper)), inside,
                  outside);
}

#undef BITS
#undef BITS_OF
#undef SORTABLE
