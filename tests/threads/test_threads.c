/* The host's code under ThreadSanitizer, which ends the program at its first report. */
#include <pthread.h>

#include "together.h"

typedef struct runner {
    pthread_t thread;
    pthread_barrier_t *start;
    thread_fn *body;
    void *shared;
    int index;
    bool right;
} runner;

static void *run(void *argument)
{
    runner *r = argument;
    pthread_barrier_wait(r->start);
    r->right = r->body(r->shared, r->index);
    if (!r->right)
        fprintf(stderr, "thread %d: %s\n", r->index, voxcl_last_error());
    return NULL;
}

void run_together(thread_fn *body, void *shared)
{
    runner runners[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        runners[i] = (runner){.start = &start, body, shared, i};
        assert_int_equal(pthread_create(&runners[i].thread, NULL, run, &runners[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(runners[i].thread, NULL);
    pthread_barrier_destroy(&start);
    for (int i = 0; i < THREADS; i++)
        assert_true(runners[i].right);
}

static bool watch_progress(void *request, int index)
{
    voxcl_request_set_progress(request, NULL, &index);
    return true;
}

/* A request belongs to one thread at a time, so this races within the library. */
static void share_a_request(void)
{
    made(freopen("/dev/null", "w", stderr));
    run_together(watch_progress, made(voxcl_request_create(voxcl_default_engine())));
}

static void a_planted_race_is_found(void **state)
{
    (void)state;
    int status;
    assert_true(waitpid(start_child(share_a_request), &status, 0) > 0);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 66); /* ThreadSanitizer's own */
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planted_race_is_found),
        cmocka_unit_test(threads_meet_opencl_together),
        BOTH_WAYS(threads_share_a_context),
        cmocka_unit_test(threads_share_lazy_images_and_engines),
        cmocka_unit_test(threads_share_a_budget_of_tiles),
        cmocka_unit_test(threads_share_two_devices),
        cmocka_unit_test(some_threads_cancel),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    /* PoCL's name for its driver changed with version 4. It passes over one that it lacks. */
    setenv("POCL_DEVICES", "pthread pthread cpu cpu", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
