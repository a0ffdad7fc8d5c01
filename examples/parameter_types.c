/* A graph of two kernels, in parameter_types.cl, that take every kind of parameter between them. */
#include "example.h"

#define DATA(text, kind_, ...)                                                                     \
    {                                                                                              \
        .size = sizeof(voxcl_data), .name = text, .kind = VOXCL_DATA_##kind_, __VA_ARGS__          \
    }

static const voxcl_data prepare[] = {
    DATA("in", IMAGE, .type = VOXCL_UINT8, .planes = 2),
    DATA("from", REMAP, .help = "Where each pixel comes from."),
    DATA("mixer", MATRIX, .fallback = "2,1"),
    DATA("tone", LUT, .fallback = "0,10,20,30,40,50,60,70"),
    DATA("out", IMAGE, .access = VOXCL_WRITE, .type = VOXCL_FLOAT32, .channels = 1),
    {0},
};
static const voxcl_data survey[] = {
    DATA("in", TEXTURE, .type = VOXCL_FLOAT32),
    DATA("weights", CONVOLUTION, .fallback = "1,2,1"),
    DATA("offsets", ARRAY, .fallback = "0,100"),
    DATA("gain", SCALAR, .fallback = "2"),
    DATA("bright", THRESHOLD, .fallback = "150"),
    DATA("band", RANGE, .fallback = "30,60"),
    DATA("counts", HISTOGRAM, .access = VOXCL_WRITE, .width = 4, .fallback = "0,256"),
    DATA("found", SCALAR, .access = VOXCL_READ_WRITE, .type = VOXCL_UINT32, .fallback = "1000"),
    {0},
};

static void define(const char *name, const voxcl_data *data)
{
    voxcl_operation *operation =
        voxcl_operation_create(name, "#include \"parameter_types.cl\"", NULL);
    for (; data->name; data++)
        voxcl_operation_add(operation, data);
    voxcl_operation_register(operation);
    voxcl_operation_release(operation);
}

int main(void)
{
    /* Turned half round and toned, the rows are 70 50 30 and 20 10 0; surveyed, they come to
     * 130 100 70 and 135 120 105. Of those, 135 is bright, and 70 is in the band. */
    static const uint8_t pixels[2][3][2] = {{{0, 0}, {0, 1}, {1, 0}}, {{1, 1}, {2, 1}, {9, 9}}};
    static const float turn[2][3][2] = {{{2, 1}, {1, 1}, {0, 1}}, {{2, 0}, {1, 0}, {0, 0}}};
    voxcl_info *info =
        WITH(voxcl_info, .type = VOXCL_UINT8, .axes = "yxc", .shape = {3, 2, 1, 1, 2});
    voxcl_image *images[5] = {voxcl_image_copy(info, pixels, NULL)};
    info->type = VOXCL_FLOAT32;
    images[1] = voxcl_image_copy(info, turn, NULL);
    define("prepare", prepare);
    define("survey", survey);

    voxcl_call *call = voxcl_call_create("prepare", images[0]);
    voxcl_call_set_image(call, "from", images[1]);
    images[2] = voxcl_finish_image(call);
    call = voxcl_call_create("survey", images[2]);
    voxcl_call_set_double(call, "weights_scale", 0.25);
    voxcl_call_set_double(call, "bright", 132);
    voxcl_call_set_text(call, "band", "60,80");
    voxcl_call_images(call, &images[3], 2);
    voxcl_call_release(call);

    uint32_t counts[4] = {0}, found = 0;
    const bool failed = voxcl_image_get(voxcl_default_engine(), images[3], counts, NULL) ||
                        voxcl_image_get(voxcl_default_engine(), images[4], &found, NULL);
    for (size_t i = 0; i < COUNT(images); i++)
        voxcl_image_release(images[i]);
    return verdict(failed ? voxcl_last_status() : VOXCL_OK, counts[0] != 0 || counts[1] != 4 ||
                                                                counts[2] != 2 || counts[3] != 0 ||
                                                                found != 1002);
}
