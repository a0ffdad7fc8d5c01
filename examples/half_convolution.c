/* A 9x9 convolution of a half-float RGBA texture. Prints the device's limits and its speed. */
#include "example.h"

// clang-format off
static const char source[] = OPENCL(
    constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

    kernel void convolve(read_only image2d_t in, constant float *weights, write_only image2d_t out)
    {
        const int2 p = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        for (int y = 0; y < 9; y++)
            for (int x = 0; x < 9; x++)
                sum += weights[9 * y + x] * read_imagef(in, edge, p + (int2)(4 - x, 4 - y));
        if (all(p < get_image_dim(out)))
            write_imagef(out, p, sum);
    });
// clang-format on

enum {
    WIDTH = 640,
    HEIGHT = 480,
    HALF_ONE = 0x3c00,
    HALF_STEPS = 1024
};
static uint16_t pixels[HEIGHT][WIDTH][4];

int main(void)
{
    float weights[81]; /* 1 + i / 1024 is exact as a half, whose bits are then HALF_ONE + i */
    for (int i = 0; i < 81; i++)
        weights[i] = 1 + (float)i / HALF_STEPS;
    pixels[100][200][2] = HALF_ONE; /* a point, which must spread into a copy of the weights */

    voxcl_context *context = voxcl_context_open(NULL, WITH(voxcl_context_options, .profile = true));
    const voxcl_device_property *property;
    for (size_t i = 0; (property = voxcl_device_property_at(voxcl_context_device(context), i)); i++)
        printf("%-22s %.70s\n", property->label, property->text);

    voxcl_scope *scope = voxcl_scope_create(context);
    const voxcl_texture_options *rgba =
        WITH(voxcl_texture_options, .width = WIDTH, .height = HEIGHT, .type = VOXCL_FLOAT16,
             .channels = 4);
    voxcl_texture *in = voxcl_scope_texture(scope, voxcl_texture_create(context, rgba));
    voxcl_texture *out = voxcl_scope_texture(scope, voxcl_texture_create(context, rgba));
    voxcl_buffer *table =
        voxcl_scope_buffer(scope, voxcl_buffer_from(context, weights, sizeof weights));
    voxcl_kernel *kernel =
        voxcl_scope_kernel(scope, voxcl_kernel_build(context, source, "convolve"));
    const voxcl_arg args[] = {voxcl_arg_texture(in), voxcl_arg_buffer(table),
                              voxcl_arg_texture(out)};
    const voxcl_range range = {.global = {WIDTH, HEIGHT}};
    voxcl_event *timed;
    double seconds;
    voxcl_scope_check(scope, voxcl_texture_write(in, NULL, pixels));
    voxcl_scope_check(scope, voxcl_kernel_run(kernel, args, 3, &range, NULL)); /* to warm up */
    voxcl_kernel_run(kernel, args, 3, &range, &timed);
    if (!voxcl_scope_check(scope, voxcl_event_seconds(voxcl_scope_event(scope, timed), &seconds)))
        printf("%.1f GOP/s\n", 2.0 * 81 * 4 * WIDTH * HEIGHT / seconds / 1e9);
    voxcl_scope_check(scope, voxcl_texture_read(out, NULL, pixels));

    size_t wrong = 0;
    for (int n = 0; n < HEIGHT * WIDTH * 4; n++) {
        const int x = n / 4 % WIDTH - 196, y = n / 4 / WIDTH - 96;
        const bool reached = n % 4 == 2 && x >= 0 && x < 9 && y >= 0 && y < 9;
        wrong += pixels[y + 96][x + 196][n % 4] != (reached ? HALF_ONE + 9 * y + x : 0);
    }
    voxcl_context_release(context); /* the scope still holds it */
    return verdict(voxcl_scope_finish(scope), wrong);
}
