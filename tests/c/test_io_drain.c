/* A file that is larger than the host's budget leaves the system's cache as it is written. The
 * program's own definitions of the calls that do that take the place of the C library's. */
#include "io_support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>

enum {
    SIDE = 8192,
    BYTES = SIDE * SIDE,
    MEBIBYTE = 1 << 20,
    MOST_NAPS = 60000,
};

static struct {
    atomic_int error;
    atomic_long calls, late_writes;
    _Atomic int64_t synced, dropped_bytes;
    atomic_bool dropped[2 * BYTES / MEBIBYTE];
} disk;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int sync_file_range(int file, off_t start, off_t bytes, unsigned flags);
int sync_file_range(int file, off_t start, off_t bytes, unsigned flags)
{
    const unsigned waits_after = 4;
    (void)file;
    if (flags & waits_after)
        disk.synced = start + bytes;
    disk.calls++;
    errno = disk.error;
    return disk.error ? -1 : 0;
}

/* Only what is on the disk can be dropped. */
int posix_fadvise(int file, off_t start, off_t bytes, int advice)
{
    (void)file;
    if (advice != POSIX_FADV_DONTNEED || start + bytes != disk.synced)
        return 0;
    for (off_t at = start; at < start + bytes; at += MEBIBYTE)
        disk.dropped[at / MEBIBYTE] = true;
    disk.dropped_bytes += bytes;
    return 0;
}

/* The first mebibyte has the header, which may be finished last. */
ssize_t pwrite(int file, const void *bytes, size_t count, off_t offset)
{
    disk.late_writes += offset >= MEBIBYTE && disk.dropped[offset / MEBIBYTE];
    return syscall(SYS_pwrite64, file, bytes, count, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static picture large;

static bool has_caught_up(void)
{
    return disk.error ? disk.calls > 0 : disk.dropped_bytes >= BYTES / 4 * 3;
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
    disk.calls = disk.late_writes = disk.synced = disk.dropped_bytes = 0;
    for (size_t i = 0; i < VX_COUNT(disk.dropped); i++)
        disk.dropped[i] = false;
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
        assert_in_range(disk.dropped_bytes, BYTES / 4 * 3, BYTES);
        assert_holds_the_picture(paths[i]);
    }
}

static void channels_that_are_written_apart_leave_nothing_behind(void **state)
{
    (void)state;
    const voxcl_info plain = large.info;
    large.info = (voxcl_info){.size = sizeof plain,
                              .type = VOXCL_UINT8,
                              .axes = "yxc",
                              .shape = {SIDE, SIDE / 2, 1, 1, 2}};
    assert_ok(write_within(BYTES / 8, "a.nii", 0));
    large.info = plain;
    assert_in_range(disk.dropped_bytes, BYTES / 4 * 3, BYTES);
    assert_int_equal(disk.late_writes, 0);
    assert_holds_the_picture("a.nii");
}

static void so_does_the_compressed_file_of_a_pair(void **state)
{
    (void)state;
    large.info.role = VOXCL_LABELS;
    assert_ok(write_within(BYTES / 8, "a.mhd", 0));
    large.info.role = VOXCL_INTENSITY;
    assert_int_equal(access("a.zraw", F_OK), 0);
    assert_in_range(disk.dropped_bytes, BYTES / 4 * 3, BYTES);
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
        cmocka_unit_test(channels_that_are_written_apart_leave_nothing_behind),
        cmocka_unit_test(so_does_the_compressed_file_of_a_pair),
        cmocka_unit_test(a_failing_disk_is_reported_and_leaves_no_file),
        cmocka_unit_test(a_system_that_cannot_drain_still_writes),
    };
    large = make_picture(VOXCL_UINT8, "yx", (int64_t[]){SIDE, SIDE});
    uint64_t noise = 1;
    for (size_t i = 0; i < BYTES; i++, noise = noise * 6364136223846793005 + 1)
        large.view.data[i] = (char)(noise >> 56);
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
