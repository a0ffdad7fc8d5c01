/* Each fault ends in the right result or a clear error, leaks nothing, and spares the next job.
 * An argument picks tests by a pattern, such as 'tiled*'. */
#include <fcntl.h>

#include "../layer/layer.h"
#include "ledger.h"
#include "paths.h"
#include "sweep.h"

static bool remembering;
static cl_api_clGetDeviceInfo ask_device;

/* Scratch memory grows with the compute units, and the jobs' budgets are chosen for two. */
static cl_int describe_device(cl_device_id device, cl_device_info what, size_t room, void *value,
                              size_t *size)
{
    return what == CL_DEVICE_MAX_COMPUTE_UNITS
               ? layer_answer(&(cl_uint){2}, sizeof(cl_uint), room, value, size)
               : ask_device(device, what, room, value, size);
}

static void install(cl_icd_dispatch *ours, const cl_icd_dispatch *driver)
{
    ask_device = driver->clGetDeviceInfo;
    ours->clGetDeviceInfo = describe_device;
    if (remembering)
        install_remembered_builds(ours);
    install_faults(ours);
}

static int prepare(void **state)
{
    (void)state;
    remembering = true;
    prepare_chains();
    register_twice();
    return 0;
}

static void survives_every_fault(void **state)
{
    const char *problem = sweep(*state);
    if (problem)
        fail_msg("%s", problem);
}

static void every_kind_of_call_has_failed(void **state)
{
    (void)state;
    if (!voxcl_device_describe(made(voxcl_device_find(NULL)))->shares_host_memory)
        skip(); /* some calls are made only for such memory */
    for (size_t i = 0; kind_at(i); i++)
        if (kind_at(i)->strikes == 0)
            fail_msg("no job calls %s", kind_at(i)->name);
}

enum flaw {
    HOST_LEAK,
    OBJECT_LEAK,
    DESCRIPTOR_LEAK,
    FILE_LEFT,
    WRONG_RESULT,
    CAUSE_HIDDEN,
    NO_RECOVERY,
    FLAWS,
};

static enum flaw planted;
static struct {
    void *volatile memory;
    voxcl_buffer *buffer;
    int descriptor;
} leaked;

/* A sound job, but for what it does when one call fails. */
static voxcl_status flawed_job(bench *b)
{
    static bool spoilt;
    voxcl_buffer *buffer = voxcl_buffer_create(context_of(b), 64);
    const bool broken = spoilt;
    voxcl_status status = broken ? VOXCL_ERROR_DEVICE : voxcl_buffer_clear(buffer);
    spoilt = false;
    if (!broken && status != VOXCL_OK && strstr(voxcl_last_error(), "cannot clear a buffer")) {
        leaked.memory = planted == HOST_LEAK ? malloc(1) : NULL;
        leaked.buffer = planted == OBJECT_LEAK ? voxcl_buffer_retain(buffer) : NULL;
        leaked.descriptor = planted == DESCRIPTOR_LEAK ? open(".", O_RDONLY) : -1;
        spoilt = planted == NO_RECOVERY;
        if (planted == FILE_LEFT)
            write_text(".partial", "");
        if (planted == CAUSE_HIDDEN)
            voxcl_clear_error();
        b->wrong = planted == WRONG_RESULT;
    }
    status = status ? drain(b->context, status) : voxcl_context_finish(b->context);
    voxcl_buffer_release(buffer);
    return status;
}

static void planted_flaws_are_found(void **state)
{
    (void)state;
    static const char *const verdicts[FLAWS] = {
        "host memory leaked", "an OpenCL object leaked", "a file descriptor leaked",
        "a file left behind", "a wrong result",          "an unclear error",
        "the next job fails",
    };
    const scenario flawed = {flawed_job, .copy = true, .in_full = true, .one_thread = true};
    for (planted = 0; planted < FLAWS; planted++) {
        forget_paths();
        const char *problem = sweep(&flawed);
        assert_non_null(problem);
        assert_contains(problem, "clEnqueueFillBuffer 1, passing");
        assert_contains(problem, verdicts[planted]);
        free(leaked.memory);
        voxcl_buffer_release(leaked.buffer);
        if (leaked.descriptor >= 0)
            close(leaked.descriptor);
        ledger_close();
    }
    forget_paths();
    assert_null(sweep(&flawed));
}

#define SWEEP(job, ...)                                                                            \
    {                                                                                              \
#job ": " #__VA_ARGS__, survives_every_fault, NULL, name_the_latest_fault, &(scenario)     \
        {                                                                                          \
            job, __VA_ARGS__                                                                       \
        }                                                                                          \
    }

int main(int argc, char **argv)
{
    const struct CMUnitTest new_processes[] = {
        cmocka_unit_test(finding_the_devices_survives_every_fault),
        IN_NEW_PROCESS(shared_work_is_done_without_threads),
    };
    const struct CMUnitTest sweeps[] = {
        SWEEP(buffers_and_events, .cold = true, .in_full = true),
        SWEEP(buffers_and_events, .copy = true, .in_full = true),
        SWEEP(textures_and_adoption, .cold = true, .in_full = true),
        SWEEP(textures_and_adoption, .copy = true, .in_full = true),
        SWEEP(large_transfers, .copy = true, .in_full = true),
        SWEEP(buffers_as_images, .copy = true, .in_full = true),
        SWEEP(registered_operation, .cold = true, .in_full = true),
        SWEEP(registered_operation, .copy = true, .in_full = true),
        SWEEP(whole_chain, .copy = true, .cold = true),
        SWEEP(tiled_chain, .copy = true),
        SWEEP(finely_tiled_chain, .copy = true),
        SWEEP(whole_film, .copy = true),
        SWEEP(tiled_film, .copy = true),
#if !SANITIZED /* they would add compiles, and hardly a path */
        SWEEP(whole_chain, .copy = false),
        SWEEP(tiled_chain, .copy = false),
#endif
        cmocka_unit_test(the_tiled_chains_spill_and_use_lanes),
        cmocka_unit_test(a_failure_reaches_every_request_on_its_queue),
        cmocka_unit_test(planted_flaws_are_found),
        cmocka_unit_test(every_kind_of_call_has_failed),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    use_layer(install);
    enter_sweep_folder();
    const int failures = cmocka_run_group_tests(new_processes, NULL, NULL);
    const int more = cmocka_run_group_tests(sweeps, prepare, NULL);
    leave_sweep_folder();
    return failures + more;
}
