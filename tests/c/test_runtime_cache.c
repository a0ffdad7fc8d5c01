/* The disk cache, as one process after another meets it. */
#include <glob.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "runtime/cache.h"
#include "runtime_support.h"

static char *folder;

static int with_folder(void **state)
{
    (void)state;
    folder = make_folder();
    return setenv("VOXCL_CACHE_DIR", path_in(folder, "not/made/yet"), 1);
}

static int without_folder(void **state)
{
    (void)state;
    remove_folder(folder);
    return 0;
}

static uint64_t compiles_of_a_job(void)
{
    voxcl_context *context = open_context(false);
    assert_true(small_job_works(context, getpid()));
    const voxcl_counters counters = counters_of(context);
    assert_int_equal(counters.compiled + counters.loaded, 1);
    voxcl_context_release(context);
    return counters.compiled;
}

static glob_t entries(void)
{
    glob_t found = {0};
    glob(path_in(folder, "not/made/yet/*/*.program*"), 0, NULL, &found);
    return found;
}

static void job_compiles(void)
{
    assert_int_equal(compiles_of_a_job(), 1);
}

static void job_loads(void)
{
    assert_int_equal(compiles_of_a_job(), 0);
}

static void a_second_process_compiles_nothing(void)
{
    assert_child_passes(start_child(job_compiles));
    job_loads();
    struct stat status;
    const glob_t found = entries();
    assert_int_equal(found.gl_pathc, 1);
    *strrchr(found.gl_pathv[0], '/') = '\0';
    assert_int_equal(stat(found.gl_pathv[0], &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);

    assert_int_equal(chmod(found.gl_pathv[0], 0777), 0); /* now anyone could have planted code */
    job_compiles();
}

static void a_damaged_entry_is_built_again(void)
{
    static char whole[4 << 20];
    job_compiles();
    const char *path = entries().gl_pathv[0];
    for (int damage = 0; damage < 5; damage++) {
        FILE *file = made(fopen(path, "rb"));
        const size_t size = fread(whole, 1, sizeof whole, file);
        fclose(file);
        if (damage == 3)
            whole[size - 100] ^= 1;
        if (damage == 4)
            memset(whole + 16, 0xff, 24);
        write_bytes(path, whole, (size_t[]){0, 20, size - 1, size, size}[damage]);
        job_compiles();
        job_loads();
    }
}

static void a_cache_that_cannot_be_written_costs_only_time(void)
{
    write_text(path_in(folder, "file"), "");
    const char *const places[] = {"/proc/version/voxcl", "/proc", path_in(folder, "file")};
    for (size_t i = 0; i < COUNT(places); i++) {
        setenv("VOXCL_CACHE_DIR", places[i], 1);
        job_compiles();
        job_compiles();
    }
}

static void the_default_folder_is_the_users(void)
{
    unsetenv("VOXCL_CACHE_DIR");
    setenv("XDG_CACHE_HOME", folder, 1);
    assert_true(vx_cache_open() >= 0);
    assert_int_equal(access(path_in(folder, "voxcl"), W_OK), 0);
    setenv("XDG_CACHE_HOME", "", 1);
    setenv("HOME", folder, 1);
    assert_true(vx_cache_open() >= 0);
    assert_int_equal(access(path_in(folder, ".cache/voxcl"), W_OK), 0);
}

static int reports[2];

static void report_compiles(void)
{
    const char compiled = (char)compiles_of_a_job();
    assert_int_equal(write(reports[1], &compiled, 1), 1);
}

static void eight_processes_on_an_empty_cache_compile_once(void)
{
    pid_t children[8];
    char compiled[8], total = 0;
    setenv("POCL_CACHE_DIR", path_in(folder, "pocl"), 1);
    assert_int_equal(pipe(reports), 0);
    for (int i = 0; i < 8; i++)
        children[i] = start_child(report_compiles);
    for (int i = 0; i < 8; i++)
        assert_child_passes(children[i]);
    assert_int_equal(read(reports[0], compiled, 8), 8);
    for (int i = 0; i < 8; i++)
        total += compiled[i];
    assert_int_equal(total, 1);
    assert_int_equal(entries().gl_pathc, 1);
}

static void the_oldest_entries_make_room(void)
{
    static const unsigned char binary[900];
    const int cache = vx_cache_open();
    vx_cache_entry entry = {"k a", binary, sizeof binary, NULL};
    vx_cache_store(cache, "old", &entry, 3000);
    assert_int_equal(utimes(entries().gl_pathv[0], (struct timeval[2]){{1, 0}, {1, 0}}), 0);
    vx_cache_store(cache, "b", &entry, 3000);
    vx_cache_store(cache, "c", &entry, 3000);
    assert_int_equal(entries().gl_pathc, 3);
    vx_cache_store(cache, "d", &entry, 3000);
    assert_int_equal(entries().gl_pathc, 3);
    assert_false(vx_cache_load(cache, "old", &entry));
    assert_true(vx_cache_load(cache, "b", &entry) && vx_cache_load(cache, "d", &entry));
    assert_string_equal(entry.signatures, "k a");
}

#define WITH_EMPTY_CACHE(test)                                                                     \
    {                                                                                              \
#test, run_in_child, with_folder, without_folder, &(child_test)                            \
        {                                                                                          \
            test                                                                                   \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EMPTY_CACHE(a_second_process_compiles_nothing),
        WITH_EMPTY_CACHE(a_damaged_entry_is_built_again),
        WITH_EMPTY_CACHE(a_cache_that_cannot_be_written_costs_only_time),
        WITH_EMPTY_CACHE(the_default_folder_is_the_users),
        WITH_EMPTY_CACHE(eight_processes_on_an_empty_cache_compile_once),
        WITH_EMPTY_CACHE(the_oldest_entries_make_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
