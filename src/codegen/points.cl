/* A stage of point operations alone: the port does all the work. */

kernel void points(PORTS)
{
    OPEN_PORTS;
    for_each_vector (x, y, z)
        store(dst, x, y, z, 0);
}
