/* A stage of point operations alone: the port does all the work. */

KERNEL(points)
{
    for_each_vector (x, y, z)
        store(dst, x, y, z, 0);
}
