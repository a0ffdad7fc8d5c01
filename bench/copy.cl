/* The yardstick: a plain copy, in the shape that suits each kind of device. */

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
