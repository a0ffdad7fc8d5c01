/* Blurs an RGBA PNG through a texture and a clamp-to-edge sampler: gaussian_png [INPUT OUTPUT] */
#include "example.h"

// clang-format off
static const char source[] = OPENCL(
    kernel void blur(read_only image2d_t in, sampler_t edge, write_only image2d_t out)
    {
        const int2 p = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        float total = 0;
        for (int y = -4; y <= 4; y++)
            for (int x = -4; x <= 4; x++) {
                const float weight = exp(-0.5f * (x * x + y * y));
                sum += weight * read_imagef(in, edge, p + (int2)(x, y));
                total += weight;
            }
        if (all(p < get_image_dim(out)))
            write_imagef(out, p, sum / total);
    });
// clang-format on

static const char *make_picture(voxcl_engine *engine)
{
    static uint8_t noise[61][83][4];
    fill_with_noise(noise, sizeof noise);
    const voxcl_info *info = WITH(voxcl_info, .type = VOXCL_UINT8, .role = VOXCL_COLOUR,
                                  .axes = "yxc", .shape = {83, 61, 1, 1, 4});
    voxcl_image *picture = voxcl_image_copy(info, noise, NULL);
    voxcl_write(engine, picture, "noise.png");
    voxcl_image_release(picture);
    return "noise.png";
}

int main(int argc, char **argv)
{
    voxcl_engine *engine = voxcl_default_engine();
    voxcl_image *photo = voxcl_read(argc > 2 ? argv[1] : make_picture(engine), NULL);
    voxcl_context *context = voxcl_engine_context(engine);
    voxcl_scope *scope = voxcl_scope_create(context);
    voxcl_texture *in = voxcl_scope_texture(scope, voxcl_texture_from_image(engine, photo, true));
    const voxcl_texture_info *t = voxcl_texture_describe(in);
    if (!t)
        return verdict(voxcl_scope_finish(scope), 0);
    voxcl_texture *out = voxcl_scope_texture(
        scope, voxcl_texture_create(context, WITH(voxcl_texture_options, .width = t->width,
                                                  .height = t->height, .type = t->type,
                                                  .channels = t->channels, .normalized = true)));
    voxcl_sampler *edge = voxcl_scope_sampler(
        scope, voxcl_sampler_create(
                   context, WITH(voxcl_sampler_options, .addressing = VOXCL_CLAMP_TO_EDGE)));
    voxcl_kernel *blur = voxcl_scope_kernel(scope, voxcl_kernel_build(context, source, "blur"));
    const voxcl_arg args[] = {voxcl_arg_texture(in), voxcl_arg_sampler(edge),
                              voxcl_arg_texture(out)};
    const voxcl_range range = {.global = {t->width, t->height}};
    voxcl_scope_check(scope, voxcl_kernel_run(blur, args, COUNT(args), &range, NULL));
    voxcl_image *soft = voxcl_image_from_texture(engine, out, photo);
    voxcl_scope_check(scope, voxcl_write(engine, soft, argc > 2 ? argv[2] : "soft.png"));

    voxcl_image *built_in = voxcl_gaussian(photo, voxcl_voxels(1), NULL);
    const float *expected = voxcl_image_pixels(engine, built_in, NULL);
    const void *found = voxcl_image_pixels(engine, soft, NULL);
    size_t wrong = !expected || !found;
    for (size_t i = 0; expected && found && i < t->width * t->height * t->channels; i++)
        wrong +=
            fabsf(expected[i] - (t->type == VOXCL_UINT8 ? ((const uint8_t *)found)[i]
                                                        : ((const uint16_t *)found)[i])) > 0.7f;
    voxcl_image_release(built_in);
    voxcl_image_release(soft);
    voxcl_image_release(photo);
    return verdict(voxcl_scope_finish(scope), wrong);
}
