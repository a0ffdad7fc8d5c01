/* Ultrasound beamforming. A kernel with no input makes a table of delays, which a second kernel
 * reads on the device. The kernels are in beamform.cl. */
#include "example.h"

enum {
    WIDTH = 64,
    DEPTH = 90,
    ELEMENTS = 32,
    SAMPLES = 256,
    TARGET_X = 21,
    TARGET_Y = 55
};

int main(void)
{
    static float signals[ELEMENTS][SAMPLES], picture[DEPTH][WIDTH]; /* the echo of one point */
    for (int e = 0; e < ELEMENTS; e++)
        signals[e][lrint(TARGET_Y + hypot(TARGET_X - 2 * e, TARGET_Y))] = 1;
    voxcl_image *echoes = voxcl_image_copy(
        WITH(voxcl_info, .type = VOXCL_FLOAT32, .axes = "yx", .shape = {SAMPLES, ELEMENTS}),
        signals, NULL);

    const char *source = "#include \"beamform.cl\"";
    const voxcl_program_options *here =
        WITH(voxcl_program_options, .include_paths = (const char *[]){".", NULL});
    voxcl_operation *table = voxcl_operation_create("delay_table", source, here);
    voxcl_operation_add(table, WITH(voxcl_data, .name = "delays", .access = VOXCL_WRITE,
                                    .width = WIDTH, .height = DEPTH, .depth = ELEMENTS));
    voxcl_operation *sum = voxcl_operation_create("delay_and_sum", source, here);
    voxcl_operation_add(sum, WITH(voxcl_data, .name = "delays"));
    voxcl_operation_add(sum, WITH(voxcl_data, .name = "echoes"));
    voxcl_operation_add(sum,
                        WITH(voxcl_data, .name = "picture", .access = VOXCL_WRITE, .depth = 1));

    voxcl_image *delays = voxcl_finish_image(voxcl_operation_call(table, NULL));
    voxcl_call *call = voxcl_operation_call(sum, delays);
    voxcl_call_set_image(call, "echoes", echoes);
    voxcl_image *focused = voxcl_finish_image(call);
    voxcl_engine *engine = voxcl_default_engine();
    voxcl_counters counters = {.size = sizeof counters};
    voxcl_status status = voxcl_image_get(engine, focused, picture, NULL);
    if (status == VOXCL_OK)
        status = voxcl_context_counters(voxcl_engine_context(engine), &counters);

    /* Only the echoes went to the device and only the picture came back. All meet at the target. */
    size_t wrong =
        counters.uploaded_bytes > sizeof signals || counters.downloaded_bytes > sizeof picture;
    for (int y = 0; y < DEPTH; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong += (picture[y][x] == ELEMENTS) != (x == TARGET_X && y == TARGET_Y);
    voxcl_image_release(echoes);
    voxcl_image_release(delays);
    voxcl_image_release(focused);
    voxcl_operation_release(table);
    voxcl_operation_release(sum);
    return verdict(status, wrong);
}
