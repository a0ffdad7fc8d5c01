/* Moves each pixel by a remap table, mixes its two planes by a matrix, and looks the result up. */
kernel void prepare(voxcl_box box, global const uchar *in0, voxcl_layout in0_at,
                    global const uchar *in1, voxcl_layout in1_at, global const float *from,
                    long4 from_size, global const float *mixer, long mixer_rows, long mixer_columns,
                    global const float *tone, long tone_count, global float *out,
                    voxcl_layout out_at)
{
    const long x = get_global_id(0), y = get_global_id(1);
    if (!voxcl_inside(box))
        return;
    const long2 p = convert_long2(vload2(y * from_size.x + x, from));
    const float mixed = mixer[0] * in0[voxcl_index(in0_at, p.x, p.y, 0)] +
                        mixer[1] * in1[voxcl_index(in1_at, p.x, p.y, 0)];
    out[voxcl_index(out_at, x, y, 0)] = tone[clamp((long)mixed, 0L, tone_count - 1)];
}

/* Smooths along x, adds an offset for each row, and counts the values. */
kernel void survey(voxcl_box box, read_only image2d_t in, voxcl_layout in_at,
                   global const float *weights, long4 weights_size, float weights_scale,
                   global const float *offsets, long offsets_count, float gain, float bright,
                   float band_lower, float band_upper, global uint *counts, long counts_bins,
                   float counts_lower, float counts_upper, global uint *found)
{
    const long x = get_global_id(0), y = get_global_id(1);
    if (!voxcl_inside(box))
        return;
    float sum = 0;
    for (long i = 0; i < weights_size.x; i++)
        sum +=
            weights[i] * read_imagef(in, voxcl_texel(in_at, x + i - weights_size.x / 2, y, 0).xy).x;
    const float value = gain * weights_scale * sum + offsets[y % offsets_count];
    const long bin = (value - counts_lower) * counts_bins / (counts_upper - counts_lower);
    atomic_inc(counts + clamp(bin, 0L, counts_bins - 1));
    if (value > bright || (value >= band_lower && value <= band_upper))
        atomic_inc(found);
}
