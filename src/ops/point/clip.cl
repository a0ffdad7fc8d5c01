INLINE vec(R) STEP(Place at, vec(A) a, A lower, A upper)
{
    const vec(A) raised = greater(a, (vec(A))lower);
    return lesser(raised, (vec(A))upper);
}
