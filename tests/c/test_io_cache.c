/* How much of an output stays in the system's cache. The program's own posix_fadvise takes the
 * place of the C library's. */
#include "io_support.h"

#include <fcntl.h>

#include <voxcl/voxcl.h>

enum {
    MIB = 1 << 20,
    SIDE = 1024,
    PLANES = 100,
    HOST_MEMORY = 40 * MIB,
};

static struct {
    int count;
    off_t from;
} advice;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int posix_fadvise(int file, off_t from, off_t length, int what)
{
    (void)file, (void)length;
    if (what == POSIX_FADV_DONTNEED) {
        advice.count++;
        advice.from = from;
    }
    return 0;
}

static picture volume;

static int times_advised(const char *path, uint64_t host_memory)
{
    advice.count = 0;
    const voxcl_engine_options options = {sizeof options, .host_memory = host_memory};
    voxcl_engine *engine = voxcl_engine_create(&options);
    voxcl_image *image = voxcl_read("source.npy", NULL);
    assert_ok(voxcl_write(engine, image, path));
    voxcl_image_release(image);
    voxcl_engine_release(engine);
    assert_file_holds(path, &volume);
    return advice.count;
}

static void only_half_the_budget_stays(void **state)
{
    (void)state;
    assert_ok(save(&volume, "source.npy"));
    assert_int_equal(times_advised("a.nii", (uint64_t)2 * PLANES * MIB), 0);
    static const char *const paths[] = {"a.nii", "a.mhd", "a.tif"};
    for (size_t i = 0; i < VX_COUNT(paths); i++) {
        assert_int_equal(times_advised(paths[i], HOST_MEMORY), 2); /* at about 52 and 84 MiB */
        assert_int_equal(advice.from, HOST_MEMORY / 2);
    }
}

static void nothing_leaves_while_the_file_has_gaps(void **state)
{
    (void)state;
    const vx_box whole = vx_whole_box(&volume.info);
    vx_writer *writer = vx_writer_open("b.nii", &volume.info, VOXCL_UINT8, VX_USUAL);
    vx_writer_limit_cache(writer, 0);
    advice.count = 0;
    for (int half = 0; half < 2; half++) {
        vx_box box = whole;
        box.start[VOXCL_Y] = half * SIDE / 2;
        box.stop[VOXCL_Y] = (half + 1) * SIDE / 2;
        const vx_view part = vx_view_within(&volume.view, &whole, &box);
        assert_ok(vx_writer_write(writer, &box, &part));
        assert_int_equal(advice.count, half);
    }
    assert_ok(commit(vx_writer_finish(writer)));
    vx_writer_free(writer);
    assert_file_holds("b.nii", &volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_half_the_budget_stays),
        cmocka_unit_test(nothing_leaves_while_the_file_has_gaps),
    };
    volume = make_picture(VOXCL_UINT8, "zyx", (int64_t[]){PLANES, SIDE, SIDE});
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
