INLINE vec(R) STEP(Place at, vec(A) a, vec(B) b)
{
#if IS_FLOAT
    return a - b;
#else
    return sub_sat(a, b);
#endif
}
