/* bench_call SIDE CALLS: the work of bench/python.py, in C. For each line of input, it prints the
 * median seconds of CALLS Gaussians, each from a cube in host memory to pixels there. */
#include <stdio.h>
#include <stdlib.h>
#include <voxcl/voxcl.h>

#include "timing.h"

static bool blur(const voxcl_info *info, const float *pixels)
{
    voxcl_image *image = voxcl_image_borrow(info, pixels, NULL, NULL, NULL);
    voxcl_image *smooth = voxcl_gaussian(image, voxcl_voxels(2), NULL);
    const bool done = voxcl_image_pixels(voxcl_default_engine(), smooth, NULL);
    voxcl_image_release(smooth);
    voxcl_image_release(image);
    return done;
}

static bool serve(const voxcl_info *info, const float *pixels, double *times, size_t calls)
{
    while (getchar() != EOF) {
        for (size_t i = 0; i < calls; i++) {
            const double start = now();
            if (!blur(info, pixels))
                return false;
            times[i] = now() - start;
        }
        printf("%.9f\n", median(times, calls));
        fflush(stdout);
    }
    return true;
}

int main(int argc, char **argv)
{
    const long side = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    const long calls = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (side < 1 || side > 1024 || calls < 1) {
        fprintf(stderr, "usage: bench_call SIDE CALLS\n");
        return 2;
    }
    const voxcl_info info = {sizeof info, VOXCL_FLOAT32, .axes = "zyx",
                             .shape = {side, side, side}};
    const size_t count = (size_t)(side * side * side);
    float *pixels = calloc(count, sizeof *pixels);
    double *times = calloc((size_t)calls, sizeof *times);
    for (size_t i = 0; pixels && i < count; i++)
        pixels[i] = (float)(i * 7919 % 1009) / 1009;
    const bool done = pixels && times && serve(&info, pixels, times, (size_t)calls);
    if (!done)
        fprintf(stderr, "bench_call: %s\n", pixels && times ? voxcl_last_error() : "out of memory");
    free(pixels);
    free(times);
    return !done;
}
