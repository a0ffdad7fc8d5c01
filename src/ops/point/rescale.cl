INLINE vec(R) STEP(Place at, vec(A) a, R scale, R start, R start_rest, R width, R lower, R upper)
{
    const vec(R) part = (convert(R, a) * scale - start - start_rest) / width;
    const vec(R) raised = greater(part, (vec(R))0), inside = lesser(raised, (vec(R))1);
    /* This form is exact at both ends, but between them may round to just outside. */
    const vec(R) mapped = (1 - inside) * lower + inside * upper;
    const vec(R) above = greater(mapped, (vec(R))lower);
    return lesser(above, (vec(R))upper);
}
