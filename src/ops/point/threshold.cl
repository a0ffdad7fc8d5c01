INLINE vec(R) STEP(Place at, vec(A) a, A lower, A upper, R inside, R outside)
{
    return choose(R, (a >= lower) & (a <= upper), inside, outside);
}
