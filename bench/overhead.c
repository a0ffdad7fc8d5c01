/* What voxcl costs apart from its kernels, for bench/overheads.py.
 *
 *   bench_overhead IN OUT   opens the device, and takes IN through the chain to OUT. It prints the
 *                           seconds of that job alone, and how many programs it compiled.
 *   bench_overhead          prints the calling thread's seconds for a tiny point operation and for
 * a tiny Gaussian, each one of many in a request, and then the wall clock's for a request of one
 * Gaussian. */
#include <stdio.h>
#include <voxcl/voxcl.h>

#include "timing.h"

enum {
    SIDE = 16,
    ROUNDS = 200,
    MANY = 100
};

typedef voxcl_image *operation(voxcl_image *input);

static voxcl_image *invert(voxcl_image *input)
{
    return voxcl_invert(input, NULL);
}

static voxcl_image *blur(voxcl_image *input)
{
    return voxcl_gaussian(input, voxcl_voxels(2), NULL);
}

static voxcl_image *threshold(voxcl_image *input)
{
    return voxcl_threshold(input, &(voxcl_threshold_options){.above = voxcl_num(1005)});
}

static voxcl_image *opening(voxcl_image *input)
{
    const voxcl_opening_options box = {.radius = voxcl_voxels(1), .shape = VOXCL_SHAPE_BOX};
    return voxcl_opening(input, &box);
}

static voxcl_image *label(voxcl_image *input)
{
    return voxcl_label(input, NULL);
}

static void advance(voxcl_image **image, operation *step)
{
    voxcl_image *result = step(*image);
    voxcl_image_release(*image);
    *image = result;
}

static bool report_job(voxcl_engine *engine, const char *in, const char *out)
{
    if (!voxcl_engine_device(engine))
        return false;
    const double start = now();
    operation *const chain[] = {blur, threshold, opening, label};
    voxcl_image *image = voxcl_read(in, NULL);
    for (size_t i = 0; i < sizeof chain / sizeof *chain; i++)
        advance(&image, chain[i]);
    voxcl_request *request = voxcl_request_create(engine);
    const bool done = voxcl_request_write_image(request, image, out) == VOXCL_OK &&
                      voxcl_request_run(request) == VOXCL_OK;
    if (done)
        printf("%.9f %d\n", now() - start, (int)voxcl_request_report(request)->compiled);
    voxcl_request_release(request);
    voxcl_image_release(image);
    return done;
}

/* Each round starts from the last one's result, which is on the device. It gives the mean, since a
 * thread's clock may tick only every 10 ms. */
static bool report_steps(voxcl_engine *engine, operation *step, int count, clockid_t which)
{
    static float pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i] = 1 + (float)(i % 7);
    const voxcl_info info = {sizeof info, VOXCL_FLOAT32, .axes = "yx", .shape = {SIDE, SIDE}};
    voxcl_image *image = voxcl_image_borrow(&info, pixels, NULL, NULL, NULL);
    double start = 0;
    bool done = true;
    for (int round = -1; done && round < ROUNDS; round++) {
        if (round == 0)
            start = read_clock(which);
        for (int i = 0; i < count; i++)
            advance(&image, step);
        voxcl_request *request = voxcl_request_create(engine);
        done = voxcl_request_add_image(request, image) == VOXCL_OK &&
               voxcl_request_run(request) == VOXCL_OK;
        voxcl_request_release(request);
    }
    voxcl_image_release(image);
    if (done)
        printf("%.9f\n", (read_clock(which) - start) / ROUNDS / count);
    return done;
}

int main(int argc, char **argv)
{
    if (argc != 1 && argc != 3) {
        fprintf(stderr, "usage: bench_overhead [IN OUT]\n");
        return 2;
    }
    const voxcl_engine_options options = {.size = sizeof options, .no_fuse = argc == 1};
    voxcl_engine *engine = voxcl_engine_create(&options);
    const bool done = argc == 3 ? report_job(engine, argv[1], argv[2])
                                : report_steps(engine, invert, MANY, CLOCK_THREAD_CPUTIME_ID) &&
                                      report_steps(engine, blur, MANY, CLOCK_THREAD_CPUTIME_ID) &&
                                      report_steps(engine, blur, 1, CLOCK_MONOTONIC);
    if (!done)
        fprintf(stderr, "bench_overhead: %s\n", voxcl_last_error());
    voxcl_engine_release(engine);
    return !done;
}
