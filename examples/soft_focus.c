/* A soft focus on BGRA pixels in the caller's own memory, whose rows are padded. */
#include "example.h"

// clang-format off
static const char source[] = OPENCL(
    constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

    kernel void soften(read_only image2d_t in, write_only image2d_t out, float4 amount)
    {
        const int2 p = (int2)(get_global_id(0), get_global_id(1));
        float4 glow = 0;
        for (int i = 0; i < 25; i++)
            glow += read_imagef(in, edge, p + (int2)(i % 5 - 2, i / 5 - 2)) / 25;
        if (all(p < get_image_dim(out)))
            write_imagef(out, p, mix(read_imagef(in, edge, p), glow, amount));
    });
// clang-format on

enum {
    WIDTH = 101,
    PITCH = 112,
    HEIGHT = 67
};
static _Alignas(64) uint8_t sharp[HEIGHT][PITCH][4], soft[HEIGHT][PITCH][4];
static const float amount[4] = {0.8f, 0.5f, 0.3f, 0}; /* a kernel sees red first: a warm glow */

static size_t count_wrong(void)
{
    size_t wrong = 0;
    for (int n = 0; n < HEIGHT * WIDTH * 4; n++) {
        const int c = n % 4, x = n / 4 % WIDTH, y = n / 4 / WIDTH;
        const float share = amount[c < 3 ? 2 - c : c];
        float expected = (1 - share) * sharp[y][x][c];
        for (int i = 0; i < 25; i++)
            expected += share / 25 *
                        sharp[clamped(y + i / 5 - 2, HEIGHT)][clamped(x + i % 5 - 2, WIDTH)][c];
        wrong += fabsf(expected - soft[y][x][c]) > 0.7f;
    }
    return wrong;
}

int main(void)
{
    fill_with_noise(sharp, sizeof sharp);
    voxcl_context *context = voxcl_context_open(NULL, NULL);
    voxcl_scope *scope = voxcl_scope_create(context);
    voxcl_texture_options *bgra = WITH(
        voxcl_texture_options, .width = WIDTH, .height = HEIGHT, .type = VOXCL_UINT8,
        .normalized = true, .order = VOXCL_ORDER_BGRA, .memory = sharp, .row_pitch = sizeof *sharp);
    voxcl_texture *in = voxcl_scope_texture(scope, voxcl_texture_create(context, bgra));
    bgra->memory = soft;
    voxcl_texture *out = voxcl_scope_texture(scope, voxcl_texture_create(context, bgra));

    voxcl_kernel *soften = voxcl_scope_kernel(scope, voxcl_kernel_build(context, source, "soften"));
    voxcl_kernel_set(soften, "in", voxcl_arg_texture(in));
    voxcl_kernel_set(soften, "out", voxcl_arg_texture(out));
    voxcl_kernel_set(soften, "amount", voxcl_arg_vector(VOXCL_FLOAT32, 4, amount));
    voxcl_scope_check(scope,
                      voxcl_kernel_launch(soften, &(voxcl_range){.global = {WIDTH, HEIGHT}}, NULL));

    const size_t wrong = voxcl_texture_host(out, VOXCL_READ) ? count_wrong() : 1;
    const voxcl_status status = voxcl_scope_finish(scope);
    voxcl_context_release(context);
    return verdict(status, wrong);
}
