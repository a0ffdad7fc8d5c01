/* A range threshold of a volume in the caller's memory, with inside and outside values. */
#include "example.h"

// clang-format off
static const char source[] = OPENCL(
    kernel void select_range(global const short *in, global uchar *out, long count, short2 range,
                             uchar inside, uchar outside)
    {
        const long i = get_global_id(0);
        if (i < count)
            out[i] = in[i] >= range.x && in[i] <= range.y ? inside : outside;
    });
// clang-format on

enum {
    VOXELS = 67 * 45 * 23
};

int main(void)
{
    static int16_t volume[VOXELS];
    const int16_t range[2] = {-2000, 15000};
    const uint8_t inside = 200, outside = 7;
    fill_with_noise(volume, sizeof volume);

    voxcl_context *context = voxcl_context_open(NULL, NULL);
    voxcl_scope *scope = voxcl_scope_create(context);
    voxcl_buffer *in =
        voxcl_scope_buffer(scope, voxcl_buffer_wrap(context, volume, sizeof volume, VOXCL_READ));
    voxcl_buffer *out = voxcl_scope_buffer(scope, voxcl_buffer_create(context, VOXELS));
    voxcl_kernel *kernel =
        voxcl_scope_kernel(scope, voxcl_kernel_build(context, source, "select_range"));
    voxcl_kernel_set(kernel, "in", voxcl_arg_buffer(in));
    voxcl_kernel_set(kernel, "out", voxcl_arg_buffer(out));
    voxcl_kernel_set(kernel, "count", voxcl_arg_long(VOXELS));
    voxcl_kernel_set(kernel, "range", voxcl_arg_vector(VOXCL_INT16, 2, range));
    voxcl_kernel_set(kernel, "inside", voxcl_arg_vector(VOXCL_UINT8, 1, &inside));
    voxcl_kernel_set(kernel, "outside", voxcl_arg_vector(VOXCL_UINT8, 1, &outside));
    voxcl_scope_check(scope, voxcl_kernel_launch(kernel, &(voxcl_range){.global = {VOXELS}}, NULL));

    const uint8_t *mask = voxcl_buffer_host(out, VOXCL_READ);
    size_t wrong = !mask;
    for (size_t i = 0; mask && i < VOXELS; i++)
        wrong += mask[i] != (volume[i] >= range[0] && volume[i] <= range[1] ? inside : outside);
    voxcl_context_release(context);
    return verdict(voxcl_scope_finish(scope), wrong);
}
