/* Defines NORM, the length of a vector of R. Squares that would leave the type's range are taken at
 * another scale, a power of two. */

INLINE vec(R) NORM(vec(R) a, vec(R) b, vec(R) c)
{
    const R root = 0x1p80f, wider = sizeof(R) == 8 ? root * root * root * root : 1;
    const R limit = 0x1p50f * wider, step = 0x1p90f * wider * wider;
    const vec(R) size = fabs(a) + fabs(b) + fabs(c);
    const vec(R) down = choose(R, size > limit, 1 / step, choose(R, size < 1 / limit, step, 1));
    const vec(R) up = choose(R, size > limit, step, choose(R, size < 1 / limit, 1 / step, 1));
    const vec(R) x = a * down, y = b * down, z = c * down;
    return sqrt(fma(x, x, fma(y, y, z * z))) * up;
}
