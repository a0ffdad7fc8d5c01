/* Lengths are in samples of sound. Element z of the probe lies at x = 2 z on the row y = 0. */

/* A plane wave goes straight down to each pixel, and its echo comes back to each element. */
kernel void delay_table(voxcl_box box, global float *delays, voxcl_layout delays_at)
{
    const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (voxcl_inside(box))
        delays[voxcl_index(delays_at, x, y, z)] = y + hypot((float)(x - 2 * z), (float)y);
}

kernel void delay_and_sum(voxcl_box box, global const float *delays, voxcl_layout delays_at,
                          global const float *echoes, voxcl_layout echoes_at, global float *picture,
                          voxcl_layout picture_at)
{
    const long x = get_global_id(0), y = get_global_id(1);
    if (!voxcl_inside(box))
        return;
    float sum = 0;
    for (long element = 0; element < delays_at.size.z; element++) {
        const long sample = convert_long_rte(delays[voxcl_index(delays_at, x, y, element)]);
        sum += echoes[voxcl_index(echoes_at, sample, element, 0)];
    }
    picture[voxcl_index(picture_at, x, y, 0)] = sum;
}
