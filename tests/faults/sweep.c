#include "sweep.h"

#include <dirent.h>
#include <sys/stat.h>

#include "ledger.h"
#include "paths.h"

static char top[64], programs[128];

void enter_sweep_folder(void)
{
    /* Thousands of files are written, and a disk would make that the test's main cost. */
    snprintf(top, sizeof top, "%s/voxcl-XXXXXX", access("/dev/shm", W_OK) ? "/tmp" : "/dev/shm");
    assert_int_equal(chdir(made(mkdtemp(top))) || mkdir("work", 0700) || chdir("work"), 0);
    snprintf(programs, sizeof programs, "%s/programs-%lu", top, (unsigned long)geteuid());
    setenv("VOXCL_CACHE_DIR", top, 1);
    setenv("VOXCL_SCRATCH_DIR", ".", 1);
}

void leave_sweep_folder(void)
{
    remove_folder(made(strdup(top)));
}

/* Counts the files whose names hold `part`. */
static int count_files(const char *folder, const char *part, bool remove)
{
    int count = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        if (item->d_type == DT_DIR || !strstr(item->d_name, part))
            continue;
        count++;
        if (remove)
            unlinkat(dirfd(listing), item->d_name, 0);
    }
    if (listing)
        closedir(listing);
    return count;
}

bool can_happen(const kind *k)
{
    const voxcl_device_info *device = voxcl_device_describe(made(voxcl_device_find(NULL)));
    return k != &lost_command || !strstr(device->platform, "NVIDIA");
}

bool names_the_cause(const fault *f, voxcl_status status)
{
    const char *message = voxcl_last_error();
    if (status != voxcl_last_status())
        return false;
    if (f->kind == &host_allocation)
        return status == VOXCL_ERROR_MEMORY && strstr(message, "memory");
    return status == (f->lasting ? VOXCL_ERROR_DEVICE : VOXCL_ERROR_MEMORY) &&
           strstr(message, voxcl_cl_error_name(code_of(f)));
}

static const char *run_twice(bench *b, fault f, bool *struck)
{
    voxcl_clear_error();
    arm(f);
    const voxcl_status status = b->scenario->job(b);
    *struck = disarm();
    if (b->wrong)
        return "a wrong result";
    if (status != VOXCL_OK && (!*struck || f.kind == &new_thread))
        return "a needless failure";
    if (status != VOXCL_OK && !names_the_cause(&f, status))
        return "an unclear error";
    if (count_files(".", "", true) + count_files(programs, ".program.", true) > 0)
        return "a file left behind";
    if (b->scenario->job(b) != VOXCL_OK)
        return "the next job fails";
    return b->wrong ? "the next job gives a wrong result" : NULL;
}

/* A fault that the job did not reach waits for the calls that releasing makes. */
static void release(bench *b, fault f, bool *struck)
{
    f.number = *struck ? 0 : f.number - f.kind->calls;
    arm(f);
    voxcl_image_release(b->input);
    voxcl_engine_release(b->engine);
    voxcl_context_release(b->context);
    *struck |= disarm();
}

/* The driver and scopes free some memory on threads of their own. */
static bool host_blocks_return_to(long count, bool at_once)
{
    voxcl_clear_error();
    for (int waits = 0; host_blocks() != count && !at_once && waits < 200000; waits++)
        usleep(200);
    return host_blocks() == count;
}

/* A thread of the driver may have a file open for a moment, at either count. A leak stays. */
static int count_descriptors(void)
{
    const int first = count_files("/proc/self/fd", "", false);
    const int second = count_files("/proc/self/fd", "", false);
    return first < second ? first : second;
}

static bool descriptors_return_to(int count)
{
    for (int waits = 0; count_descriptors() != count && waits < 500; waits++)
        usleep(200);
    return count_descriptors() == count;
}

/* cmocka catches a crash and ends the test, so this is all that tells where it was. */
static fault latest;

int name_the_latest_fault(void **state)
{
    (void)state;
    if (latest.kind)
        print_error("it ended at %s %ld\n", latest.kind->name, latest.number);
    latest.kind = NULL;
    return 0;
}

static const char *trial(const scenario *s, fault f, bool *struck)
{
    static char verdict[2048];
    char message[1024];
    if (s->cold)
        count_files(programs, ".program", true);
    voxcl_clear_error();
    const long blocks = host_blocks();
    const int descriptors = count_descriptors();

    bench b = {.scenario = s};
    latest = f;
    const char *problem = run_twice(&b, f, struck);
    snprintf(message, sizeof message, "%s", voxcl_last_error());
    release(&b, f, struck);
    latest.kind = NULL;
    const bool returned = host_blocks_return_to(blocks, s->one_thread);
    const char *object = ledger_close();
    if (!problem && object)
        problem = "an OpenCL object leaked or misused: ";
    if (!problem && !returned)
        problem = "host memory leaked";
    if (!problem && !descriptors_return_to(descriptors))
        problem = "a file descriptor leaked";
    if (problem)
        snprintf(verdict, sizeof verdict, "%s %ld, %s: %s%s (%s)", f.kind->name, f.number,
                 f.lasting ? "lasting" : "passing", problem, object ? object : "", message);
    return problem ? verdict : NULL;
}

static const char *sweep_kind(const scenario *s, fault f, long *faults)
{
    const bool in_full = getenv("VOXCL_SLOW_TESTS") || (s->in_full && !SANITIZED);
    const char *problem = NULL;
    for (bool struck = true; !problem && (struck || !in_full); *faults += struck) {
        f.number = in_full ? f.number + 1 : next_new_path(f.kind, f.number);
        if (f.number == 0)
            break;
        problem = trial(s, f, &struck);
    }
    return problem;
}

const char *sweep(const scenario *s)
{
    const fault none = {.kind = &host_allocation};
    bool struck;
    long faults = 0;
    const char *problem = trial(s, none, &struck); /* it fills the caches */
    follow_paths(true);
    problem = problem ? problem : trial(s, none, &struck);
    follow_paths(false);
    for (size_t i = 0; !problem && kind_at(i / 2); i++)
        if (can_happen(kind_at(i / 2)))
            problem = sweep_kind(s, (fault){kind_at(i / 2), 0, i % 2}, &faults);
    print_message("%ld faults\n", faults);
    return problem;
}
