INLINE vec(R) STEP(Place at, vec(A) a, vec(B) mask, R fill)
{
    return choose(R, mask != (B)0, a, fill);
}
