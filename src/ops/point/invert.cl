INLINE vec(R) STEP(Place at, vec(A) a)
{
#if IS_MASK
    const vec(R) inverse = choose(R, a == (A)0, 1, 0);
#elif IS_FLOAT
    const vec(R) inverse = 1 - a;
#else
    const vec(R) inverse = ~a; /* both maximum - a and -1 - a */
#endif

#if ALPHA_EVERY
    return choose(R, at.x % ALPHA_EVERY == ALPHA_EVERY - 1, a, inverse);
#else
    return inverse;
#endif
}
