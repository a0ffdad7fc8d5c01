/* HOW is a vx_combination of PARTS images. */

INLINE vec(R) STEP(Place at, vec(A) a,
#if PARTS > 1
                   vec(B) second,
#endif
#if PARTS > 2
                   vec(C) c,
#endif
                   R amount)
{
#if PARTS > 1
    const vec(R) b = convert(R, second);
#else
    const vec(R) b = 0;
#endif
#if PARTS < 3
    const vec(R) c = 0;
#endif

#if HOW == 0
    return a + b + c;
#elif HOW == 1
    /* Squares that would leave the type's range are taken at another scale, a power of two. */
    const R root = 0x1p80f, far = sizeof(R) == 8 ? root * root * root * root : 1;
    const R limit = 0x1p50f * far, step = 0x1p90f * far * far;
    const vec(R) size = fabs(a) + fabs(b) + fabs(c);
    const vec(R) down = choose(R, size > limit, 1 / step, choose(R, size < 1 / limit, step, 1));
    const vec(R) up = choose(R, size > limit, step, choose(R, size < 1 / limit, 1 / step, 1));
    const vec(R) x = a * down, y = b * down, z = c * down;
    return sqrt(x * x + y * y + z * z) * up;
#elif HOW == 2
    return a - b;
#else
    return fma((vec(R))amount, b - a, b);
#endif
}
