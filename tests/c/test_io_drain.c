/* A file that is larger than the host's budget leaves the system's cache as it is written. The
 * program's own definitions of the calls that do that take the place of the C library's. */
#include "io_support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <time.h>

enum {
    SIDE = 8192,
    BYTES = SIDE * SIDE,
    MOST_NAPS = 60000,
};

static struct {
    atomic_int error;
    atomic_long calls;
    _Atomic int64_t synced, dropped; /* from the file's start */
} disk;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int sync_file_range(int file, off_t start, off_t bytes, unsigned flags);
int sync_file_range(int file, off_t start, off_t bytes, unsigned flags)
{
    const unsigned waits_after = 4;
    (void)file;
    if (flags & waits_after && start == disk.synced)
        disk.synced += bytes;
    disk.calls++;
    errno = disk.error;
    return disk.error ? -1 : 0;
}

/* Only what is on the disk can be dropped. */
int posix_fadvise(int file, off_t start, off_t bytes, int advice)
{
    (void)file;
    if (advice == POSIX_FADV_DONTNEED && start == disk.dropped && start + bytes <= disk.synced)
        disk.dropped += bytes;
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static picture large;

static bool has_caught_up(void)
{
    return disk.error ? disk.calls > 0 : disk.dropped >= BYTES / 4 * 3;
}

/* Nothing waits for the drain, so this does, before the file gets its name. */
static bool await_drain(void *awaits, double done, const char *step)
{
    (void)done;
    for (int i = 0; awaits && strcmp(step, "done") == 0 && !has_caught_up() && i < MOST_NAPS; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return true;
}

static voxcl_status write_within(int64_t budget, const char *path, int error)
{
    count_files(true);
    disk.error = error;
    disk.calls = disk.synced = disk.dropped = 0;
    const voxcl_engine_options options = {.size = sizeof options, .host_memory = (uint64_t)budget};
    voxcl_engine *engine = voxcl_engine_create(&options);
    voxcl_image *image = voxcl_image_borrow(&large.info, large.view.data, NULL, NULL, NULL);
    voxcl_request *request = voxcl_request_create(engine);
    voxcl_request_write_image(request, image, path);
    voxcl_request_set_progress(request, await_drain, budget < BYTES ? &disk : NULL);
    const voxcl_status status = voxcl_request_run(request);
    voxcl_request_release(request);
    voxcl_image_release(image);
    voxcl_engine_release(engine);
    return status;
}

static void assert_holds_the_picture(const char *path)
{
    voxcl_image *image = voxcl_read(path, NULL);
    const void *pixels = voxcl_image_pixels(voxcl_default_engine(), image, NULL);
    assert_non_null(pixels);
    assert_int_equal(memcmp(pixels, large.view.data, BYTES), 0);
    voxcl_image_release(image);
}

static void only_a_file_past_the_budget_is_drained(void **state)
{
    (void)state;
    assert_ok(write_within(BYTES, "a.npy", 0));
    assert_int_equal(disk.calls, 0);
    static const char *const paths[] = {"a.npy", "a.mhd"};
    for (size_t i = 0; i < VX_COUNT(paths); i++) {
        assert_ok(write_within(BYTES - 1, paths[i], 0));
        assert_in_range(disk.dropped, BYTES / 4 * 3, BYTES);
        assert_holds_the_picture(paths[i]);
    }
}

static void a_failing_disk_is_reported_and_leaves_no_file(void **state)
{
    (void)state;
    assert_int_equal(write_within(BYTES / 2, "a.mhd", EIO), VOXCL_ERROR_FILE);
    assert_error_has("a.mhd");
    assert_error_has(strerror(EIO));
    assert_int_equal(count_files(false), 0);
}

static void a_system_that_cannot_drain_still_writes(void **state)
{
    (void)state;
    assert_ok(write_within(BYTES / 2, "a.npy", ENOSYS));
    assert_int_equal(disk.calls, 1);
    assert_holds_the_picture("a.npy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_file_past_the_budget_is_drained),
        cmocka_unit_test(a_failing_disk_is_reported_and_leaves_no_file),
        cmocka_unit_test(a_system_that_cannot_drain_still_writes),
    };
    large = make_picture(VOXCL_UINT8, "yx", (int64_t[]){SIDE, SIDE});
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
