/* The port does the picking. */

kernel void pick(PORTS)
{
    OPEN_PORTS;
    for_each_vector (x, y, z)
        store(dst, x, y, z, load(src, x, y, z));
}
