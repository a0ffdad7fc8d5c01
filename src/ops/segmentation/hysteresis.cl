INLINE vec(R) STEP(Place at, vec(A) weak, vec(B) strong)
{
    return weak + strong;
}
