/* Inverts every slice of a 3D texture of 1, 3 and 4 channels. */
#include "example.h"

/* Writing 3D textures is optional in OpenCL, so this writes a buffer, which works everywhere. */
// clang-format off
static const char source[] = OPENCL(
    kernel void invert(read_only image3d_t in, int channels, int first, global uchar *out)
    {
        const int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
        const int4 size = get_image_dim(in);
        if (any(p.xyz >= size.xyz))
            return;
        const uint4 texel = read_imageui(in, p);
        const uint lanes[4] = {texel.x, texel.y, texel.z, texel.w};
        for (int c = 0; c < channels; c++)
            out[((p.z * size.y + p.y) * size.x + p.x) * channels + c] = 255 - lanes[first + c];
    });
// clang-format on

enum {
    WIDTH = 37,
    HEIGHT = 21,
    DEPTH = 11,
    VOXELS = WIDTH * HEIGHT * DEPTH
};

static voxcl_status invert(voxcl_context *context, int channels, size_t *wrong)
{
    static uint8_t before[4 * VOXELS], after[4 * VOXELS];
    const size_t bytes = (size_t)channels * VOXELS;
    fill_with_noise(before, bytes);
    voxcl_scope *scope = voxcl_scope_create(context);
    voxcl_texture *volume = voxcl_scope_texture(
        scope,
        voxcl_texture_create(context, WITH(voxcl_texture_options, .width = WIDTH, .height = HEIGHT,
                                           .depth = DEPTH, .type = VOXCL_UINT8,
                                           .channels = (size_t)channels)));
    if (!volume)
        return voxcl_scope_finish(scope);
    const voxcl_order order = voxcl_texture_describe(volume)->format.order;
    printf("%d channels are held as %s\n", channels, voxcl_order_name(order));

    voxcl_buffer *out = voxcl_scope_buffer(scope, voxcl_buffer_create(context, bytes));
    voxcl_kernel *kernel = voxcl_scope_kernel(scope, voxcl_kernel_build(context, source, "invert"));
    const voxcl_arg args[] = {voxcl_arg_texture(volume), voxcl_arg_int(channels),
                              voxcl_arg_int(order == VOXCL_ORDER_A ? 3 : 0), voxcl_arg_buffer(out)};
    const voxcl_range range = {.global = {WIDTH, HEIGHT, DEPTH}};
    voxcl_scope_check(scope, voxcl_texture_write(volume, NULL, before));
    voxcl_scope_check(scope, voxcl_kernel_run(kernel, args, COUNT(args), &range, NULL));
    voxcl_scope_check(scope, voxcl_texture_from_buffer(volume, out, 0));
    voxcl_scope_check(scope, voxcl_texture_read(volume, NULL, after));
    for (size_t i = 0; i < bytes; i++)
        *wrong += after[i] != 255 - before[i];
    return voxcl_scope_finish(scope);
}

int main(void)
{
    voxcl_context *context = voxcl_context_open(NULL, NULL);
    size_t wrong = 0;
    const bool failed =
        invert(context, 1, &wrong) || invert(context, 3, &wrong) || invert(context, 4, &wrong);
    voxcl_context_release(context);
    return verdict(failed ? voxcl_last_status() : VOXCL_OK, wrong);
}
