/* The yardsticks: a plain copy and plain arithmetic, in the shapes that suit each kind of device.
 */

kernel void copy_gpu(global const uint4 *restrict from, global uint4 *restrict to)
{
    to[get_global_id(0)] = from[get_global_id(0)];
}

#define CPU_VECTORS 4096

kernel void copy_cpu(global const uint16 *restrict from, global uint16 *restrict to)
{
    const size_t first = get_global_id(0) * CPU_VECTORS;
    for (size_t i = first; i < first + CPU_VECTORS; i++)
        to[i] = from[i];
}

/* The chains are independent, and enough to hide an FMA's latency while they stay in registers. */
kernel void multiply_add(global const VECTOR *restrict from, global VECTOR *restrict to)
{
    const VECTOR gain = from[0], offset = from[1];
    VECTOR chains[CHAINS], total = 0;
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        chains[i] = from[i + get_global_id(0)];
#pragma unroll 16
    for (int step = 0; step < STEPS; step++)
#pragma unroll
        for (int i = 0; i < CHAINS; i++)
            chains[i] = fma(chains[i], gain, offset);
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        total += chains[i];
    to[get_global_id(0)] = total;
}
