/* How samples of type T are folded together. FOLD is a vx_fold. */

#define SUM 0
#define MIN 1
#define MAX 2

#if FOLD == SUM
#define IDENTITY ((vec(T))0)
#define fold(so_far, weight, value) fma((vec(T))(weight), value, so_far)
#define merge(a, b) ((a) + (b))
#else
#define IDENTITY ((vec(T))(FOLD == MIN ? highest(T) : lowest(T)))
#define fold(so_far, weight, value) extreme(so_far, value)
#define merge(a, b) extreme(a, b)

/* A NaN gets in, and nothing beats it afterwards. */
INLINE vec(T) extreme(vec(T) so_far, vec(T) value)
{
    return (FOLD == MIN ? value < so_far : value > so_far) | (value != value) ? value : so_far;
}
#endif
