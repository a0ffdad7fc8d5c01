/* Faults in what a process does only once. Each needs a process that has not met OpenCL. */
#include "base/parallel.h"
#include "sweep.h"

static fault at_hand;
static int reports[2];

/* A query that fails leaves its field unknown, and a device that cannot be listed is not found. */
static void find_devices(void)
{
    setenv("VOXCL_CACHE_DIR", "../real", 1); /* for real binaries, which outlast a process */
    const long blocks = host_blocks();
    size_t count;
    arm(at_hand);
    const voxcl_status status = voxcl_device_count(&count);
    const bool struck = disarm();
    assert_int_equal(write(reports[1], &struck, 1), 1);
    if (status != VOXCL_OK) {
        assert_true(struck);
        assert_contains(voxcl_last_error(), voxcl_cl_error_name(code_of(&at_hand)));
        voxcl_clear_error();
        assert_int_equal(host_blocks(), blocks);
    }
    register_twice();
    bench b = {.scenario = &(scenario){0}};
    assert_ok(registered_operation(&b));
    assert_false(b.wrong);
}

/* A discovery that fails is tried again, so these all fit in one process. */
static void find_devices_without_memory(void)
{
    const long blocks = host_blocks();
    size_t count;
    fault f = {&host_allocation, 1, true};
    for (;; f.number++) {
        arm(f);
        const voxcl_status status = voxcl_device_count(&count);
        if (!disarm())
            break;
        assert_true(names_the_cause(&f, status));
        assert_int_equal(host_blocks(), blocks);
    }
    assert_true(f.number > 1 && count > 0);
}

void finding_the_devices_survives_every_fault(void **state)
{
    (void)state;
    assert_child_passes(start_child(find_devices_without_memory));
    assert_int_equal(pipe(reports), 0);
    for (size_t i = 0; (at_hand.kind = kind_at(i)); i++) {
        const char *name = at_hand.kind->name;
        bool struck = strstr(name, "GetPlatform") || strstr(name, "GetDevice");
        for (at_hand.number = 1; struck; at_hand.number += SANITIZED ? 7 : 1) {
            assert_child_passes(start_child(find_devices));
            assert_int_equal(read(reports[0], &struck, 1), 1);
            at_hand.kind->strikes += struck;
        }
    }
    close(reports[0]);
    close(reports[1]);
}

static voxcl_status add_index(void *sum, size_t index)
{
    *(atomic_size_t *)sum += index;
    return VOXCL_OK;
}

void shared_work_is_done_without_threads(void)
{
    atomic_size_t sum = 0;
    arm((fault){&new_thread, 1, true});
    assert_ok(vx_parallel(100, add_index, &sum));
    assert_int_equal(disarm(), vx_core_count() > 1);
    assert_ok(vx_parallel(100, add_index, &sum));
    assert_int_equal(sum, 2 * 4950);
}
