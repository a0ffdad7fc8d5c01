/* Buffers: their two copies, transfers, the pool, and threads. */
#include <pthread.h>

#include "runtime_support.h"

enum {
    N = 1001,
    BYTES = N * sizeof(int),
};

static voxcl_buffer_state state_of(voxcl_buffer *buffer)
{
    voxcl_buffer_state state = {.size = sizeof state};
    assert_ok(voxcl_buffer_get_state(buffer, &state));
    return state;
}

static voxcl_buffer *ramp(voxcl_context *context)
{
    voxcl_buffer *buffer = made(voxcl_buffer_create(context, BYTES));
    int *values = made(voxcl_buffer_host(buffer, VOXCL_WRITE));
    for (int i = 0; i < N; i++)
        values[i] = i;
    return buffer;
}

static void assert_ramp(voxcl_buffer *buffer, int first)
{
    const int *values = made(voxcl_buffer_host(buffer, VOXCL_READ));
    for (size_t i = 0; i < voxcl_buffer_size(buffer) / sizeof(int); i++)
        assert_int_equal(values[i], first + (int)i);
}

static void nothing_is_copied_twice(void **state)
{
    voxcl_kernel *add = made(voxcl_kernel_build(*state, add_source, "add"));
    voxcl_buffer *in = ramp(*state), *out = voxcl_buffer_create(*state, BYTES);
    const bool copies = !state_of(in).shared;
    assert_int_equal(state_of(in).device_stale, copies);
    assert_ok(run_add(add, in, out, 1));
    assert_ok(run_add(add, in, out, 2));
    assert_false(state_of(in).device_stale || state_of(in).host_stale);
    assert_int_equal(state_of(out).host_stale, copies);
    assert_ramp(out, 2);
    assert_ramp(out, 2);
    assert_ramp(in, 0);
    assert_int_equal(state_of(in).uploads, copies);
    assert_int_equal(state_of(in).downloads + state_of(out).uploads, 0);
    assert_int_equal(state_of(out).downloads, copies);
    assert_int_equal(counters_of(*state).uploaded_bytes, copies ? BYTES : 0);
    assert_int_equal(counters_of(*state).downloaded_bytes, copies ? BYTES : 0);

    ((int *)made(voxcl_buffer_host(in, VOXCL_READ_WRITE)))[0] = 40;
    assert_ok(run_add(add, in, out, 2));
    assert_int_equal(*(int *)made(voxcl_buffer_host(out, VOXCL_READ)), 42);
    assert_int_equal(state_of(in).uploads, 2 * copies);
    voxcl_buffer_release(in);
    voxcl_buffer_release(out);
    voxcl_kernel_release(add);
}

static void memory_is_shared_exactly_where_the_device_shares_it(void **state)
{
    voxcl_context *copying = open_context(true);
    voxcl_buffer *plain = ramp(*state), *forced = ramp(copying);
    assert_int_equal(state_of(plain).shared, device_of(*state)->shares_host_memory);
    assert_false(state_of(forced).shared);
    assert_int_equal((uintptr_t)voxcl_buffer_host(plain, VOXCL_READ) % 256, 0);
    voxcl_buffer_release(plain);
    voxcl_context_release(copying); /* the buffer keeps it alive */
    assert_ramp(forced, 0);
    voxcl_buffer_release(forced);
}

static void a_buffer_that_is_read_and_overwritten_in_one_launch_is_uploaded(void **state)
{
    voxcl_kernel *twice =
        made(voxcl_kernel_build(*state,
                                "kernel void k(global int *out, global const int *in)"
                                "{ out[get_global_id(0)] = in[get_global_id(0)] + 9; }",
                                "k"));
    voxcl_buffer *buffer = ramp(*state);
    const voxcl_arg args[] = {{.kind = VOXCL_ARG_BUFFER, .access = VOXCL_WRITE, .data = buffer},
                              voxcl_arg_buffer(buffer)};
    assert_ok(voxcl_kernel_run(twice, args, 2, &(voxcl_range){.global = {N}, .exact = true}, NULL));
    assert_ramp(buffer, 9);
    voxcl_buffer_release(buffer);
    voxcl_kernel_release(twice);
}

static void wrapped_memory_may_have_any_alignment(void **state)
{
    voxcl_kernel *kernel = made(voxcl_kernel_build(
        *state, "kernel void k(global int8 *v) { v[get_global_id(0)] += 3; }", "k"));
    char *block = made(aligned_alloc(4096, 8192));
    for (size_t shift = 0; shift <= 32; shift = shift ? 2 * shift : 1) {
        for (int i = 0; i < 800; i++)
            memcpy(block + shift + i * sizeof i, &i, sizeof i);
        voxcl_buffer *buffer =
            made(voxcl_buffer_wrap(*state, block + shift, 3200, VOXCL_READ_WRITE));
        const bool was_shared = state_of(buffer).shared;
        assert_ok(voxcl_kernel_set_at(kernel, 0, voxcl_arg_buffer(buffer)));
        assert_ok(
            voxcl_kernel_launch(kernel, &(voxcl_range){.global = {100}, .exact = true}, NULL));
        assert_ptr_equal(voxcl_buffer_host(buffer, VOXCL_READ), block + shift);
        for (int i = 0; i < 800; i++)
            assert_memory_equal(block + shift + i * sizeof i, &(int){i + 3}, sizeof i);
        assert_int_equal(state_of(buffer).shared, was_shared && shift % 32 == 0);
        assert_ok(voxcl_kernel_set_at(kernel, 0, (voxcl_arg){.kind = VOXCL_ARG_NULL}));
        voxcl_buffer_release(buffer);
    }
    assert_ok(voxcl_context_finish(*state));
    free(block);
    voxcl_kernel_release(kernel);
}

static void overlapping_and_read_only_memory_is_safe(void **state)
{
    int values[N + 1];
    for (int i = 0; i <= N; i++)
        values[i] = i;
    voxcl_kernel *add = made(voxcl_kernel_build(*state, add_source, "add"));
    voxcl_buffer *first = made(voxcl_buffer_wrap(*state, values, BYTES, VOXCL_READ));
    voxcl_buffer *second = made(voxcl_buffer_wrap(*state, values + 1, BYTES, VOXCL_READ));
    voxcl_buffer *out = voxcl_buffer_create(*state, BYTES);
    assert_false(state_of(second).shared);
    assert_ok(run_add(add, second, out, 1));
    assert_ramp(out, 2);
    assert_misuse(run_add(add, out, first, 1), "read-only");
    assert_misuse(voxcl_buffer_clear(first), "read-only");
    assert_misuse(voxcl_buffer_write(first, 0, 4, values), "read-only");
    assert_ramp(first, 0);
    voxcl_buffer_release(first);
    voxcl_buffer_release(second);
    voxcl_buffer_release(out);
    voxcl_kernel_release(add);
}

static void a_sub_buffer_changes_only_its_part(void **state)
{
    const size_t skip = device_of(*state)->alignment, first = skip / sizeof(int);
    voxcl_kernel *add = made(voxcl_kernel_build(*state, add_source, "add"));
    voxcl_buffer *whole = ramp(*state), *rest = made(voxcl_buffer_part(whole, skip, BYTES - skip));
    voxcl_buffer *part = made(voxcl_buffer_part(rest, skip, 40));
    assert_misuse(!voxcl_buffer_part(whole, 4, 40), "needs a multiple of");
    assert_misuse(!voxcl_buffer_part(rest, skip, BYTES), "out of the bounds");
    voxcl_buffer_release(rest);
    assert_ok(run_add(add, part, part, 5000));
    assert_ramp(part, 2 * (int)first + 5000);
    assert_ok(voxcl_buffer_clear(part));
    const int *values = made(voxcl_buffer_host(whole, VOXCL_READ));
    for (size_t i = 0; i < N; i++)
        assert_int_equal(values[i], i >= 2 * first && i < 2 * first + 10 ? 0 : i);
    voxcl_buffer_release(whole);
    voxcl_buffer_release(part);
    voxcl_kernel_release(add);
}

static void mapping_and_copying_reach_the_device_copy(void **state)
{
    voxcl_buffer *a = ramp(*state), *b = ramp(*state);
    int *mapped = made(voxcl_buffer_map(a, 40, 8, VOXCL_READ_WRITE));
    assert_int_equal(mapped[1], 11);
    mapped[1] = -1;
    assert_misuse(voxcl_buffer_clear(a), "is mapped");
    assert_misuse(!voxcl_buffer_host(a, VOXCL_READ), "is mapped");
    assert_ok(voxcl_buffer_unmap(a));
    assert_misuse(voxcl_buffer_unmap(a), "not mapped");
    assert_misuse(!voxcl_buffer_map(a, BYTES - 4, 8, VOXCL_READ), "out of the bounds");
    assert_misuse(voxcl_buffer_copy(a, 0, a, 4, 8), "overlap");
    assert_ok(voxcl_buffer_copy(b, 4, a, 40, 8));
    assert_memory_equal(voxcl_buffer_host(b, VOXCL_READ), ((int[]){0, 10, -1, 3}), 16);
    voxcl_buffer_release(a);
    voxcl_buffer_release(b);
}

static void copy_rows(uint8_t *buffer, uint8_t *host, const voxcl_rows *r, bool to_buffer)
{
    for (size_t i = 0; i < r->planes * r->rows; i++) {
        const size_t plane = i / r->rows, row = i % r->rows;
        uint8_t *ours = buffer + r->offset + plane * r->plane_pitch + row * r->row_pitch;
        uint8_t *theirs = host + plane * r->host_plane_pitch + row * r->host_row_pitch;
        memcpy(to_buffer ? ours : theirs, to_buffer ? theirs : ours, r->bytes);
    }
}

static void rows_arrive_and_nothing_between_them_changes(void **state)
{
    enum {
        SIZE = 20 << 20
    };
    static const voxcl_rows cases[] = {
        {1, 1, 1, 77, 0, 0, 0, 0},
        {5, 7, 3, 11, 9, 100, 6, 50},
        {5, 1, 9, 3, 0, 8, 0, 5},
        {SIZE - 5, 1, 1, 5, 0, 0, 0, 0},
        {3000001, 3, 2, 9, 3000007, 9000100, 3000001, 9000003},
        {1001, 3001, 5, 700, 1003, 3100001, 1009, 3028009},
        {1000, 100, 150, 0, 1000, 100000, 1024, 110000},
        {1000, 100, 150, 8, 1024, 102400, 1000, 100000},
        {1000, 100, 150, 8, 1000, 110000, 1000, 100000},
    };
    uint8_t *expected = random_bytes(SIZE, 1), *from = random_bytes(SIZE, 2);
    uint8_t *got = made(malloc(SIZE)), *wanted = made(malloc(SIZE));
    voxcl_buffer *buffer = made(voxcl_buffer_from(*state, expected, SIZE));
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(voxcl_buffer_write_rows(buffer, &cases[i], from));
        copy_rows(expected, from, &cases[i], true);
        assert_ok(voxcl_buffer_read(buffer, 0, SIZE, got));
        assert_true(memcmp(got, expected, SIZE) == 0);

        const voxcl_rows *other = &cases[(i + 1) % COUNT(cases)];
        memcpy(wanted, got, SIZE);
        assert_ok(voxcl_buffer_read_rows(buffer, other, got));
        copy_rows(expected, wanted, other, false);
        assert_true(memcmp(got, wanted, SIZE) == 0);
    }
    assert_misuse(voxcl_buffer_read(buffer, SIZE, 1, got), "out of the bounds");
    assert_misuse(voxcl_buffer_read_rows(buffer, &(voxcl_rows){8, 2, 1, 0, 4, 0, 8, 0}, got),
                  "pitch");
    assert_misuse(
        voxcl_buffer_read_rows(buffer, &(voxcl_rows){8, 3, 1, 0, SIZE_MAX / 2 + 1, 0, 8, 0}, got),
        "pitch");
    voxcl_buffer_release(buffer);
    free(expected), free(from), free(got), free(wanted);
}

static void a_thousand_shapes_keep_memory_flat(void **state)
{
    enum {
        LARGEST = 24 << 20
    };
    uint32_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        seed = seed * 1664525 + 1013904223;
        voxcl_buffer *buffer = made(voxcl_buffer_create(*state, 1 + seed % LARGEST));
        assert_ok(voxcl_buffer_write(buffer, 0, 1, &seed));
        voxcl_buffer_release(buffer);
    }
    assert_int_equal(counters_of(*state).used_bytes, 0);
    assert_in_range(counters_of(*state).peak_bytes, LARGEST / 2, 2 * LARGEST);
    assert_ok(voxcl_context_trim(*state));
    assert_int_equal(counters_of(*state).idle_bytes, 0);

    const uint64_t before = counters_of(*state).allocations;
    for (size_t i = 0; i < 100; i++) {
        voxcl_buffer *buffer = voxcl_buffer_create(*state, 1000000 + i);
        assert_ok(voxcl_buffer_clear(buffer));
        voxcl_buffer_release(buffer);
    }
    assert_int_equal(counters_of(*state).allocations, before + 1);
}

static voxcl_buffer *cleared(voxcl_context *context, size_t mebibytes)
{
    voxcl_buffer *buffer = made(voxcl_buffer_create(context, mebibytes << 20));
    assert_ok(voxcl_buffer_clear(buffer));
    return buffer;
}

/* Gives the size of the block that a buffer gets, from a pool that has two of 12 MiB and one of 10.
 */
static uint64_t block_for(size_t mebibytes, uint64_t limit)
{
    const voxcl_context_options options = {.size = sizeof options};
    voxcl_context *context = made(voxcl_context_open(NULL, &options));
    assert_ok(voxcl_context_limit_pool(context, limit << 20, 0));
    voxcl_buffer *buffers[] = {cleared(context, 12), cleared(context, 10), cleared(context, 12)};
    for (size_t i = 0; i < COUNT(buffers); i++)
        voxcl_buffer_release(buffers[i]);
    voxcl_buffer *first = cleared(context, 8), *second = cleared(context, 8);
    assert_int_equal(counters_of(context).used_bytes, 22 << 20);
    voxcl_buffer *third = cleared(context, mebibytes);
    const uint64_t bytes = counters_of(context).used_bytes - (22 << 20);
    voxcl_buffer_release(first);
    voxcl_buffer_release(second);
    voxcl_buffer_release(third);
    voxcl_context_release(context);
    return bytes >> 20;
}

static void a_larger_block_serves_while_little_is_wasted(void **state)
{
    (void)state;
    assert_int_equal(block_for(8, 50), 12);
    assert_int_equal(block_for(7, 50), 7);
    assert_int_equal(block_for(8, 49), 8);
}

/* The owner's clear is still queued when the sibling takes the block, and must come first. */
static void a_sibling_shares_the_pool(void **state)
{
    voxcl_context *sibling = made(voxcl_context_create_sibling(*state, NULL));
    const size_t bytes = 8 << 20;
    const uint32_t sent = 0x01020304;
    uint32_t found = 0;
    voxcl_buffer *buffer = made(voxcl_buffer_create(*state, bytes));
    assert_ok(voxcl_buffer_clear(buffer));
    voxcl_buffer_release(buffer);
    const uint64_t before = counters_of(*state).allocations;

    buffer = made(voxcl_buffer_create(sibling, bytes));
    assert_ok(voxcl_buffer_write(buffer, bytes - sizeof sent, sizeof sent, &sent));
    assert_ok(voxcl_context_finish(sibling));
    assert_ok(voxcl_context_finish(*state));
    assert_ok(voxcl_buffer_read(buffer, bytes - sizeof found, sizeof found, &found));
    assert_int_equal(found, sent);
    assert_int_equal(counters_of(*state).allocations, before);
    assert_int_equal(counters_of(*state).used_bytes, bytes);
    voxcl_buffer_release(buffer);
    voxcl_context_release(sibling);
}

static void a_failed_allocation_leaves_the_context_usable(void **state)
{
    assert_refused(!voxcl_buffer_create(*state, device_of(*state)->max_allocation + 1),
                   VOXCL_ERROR_MEMORY, "largest allocation");
    assert_true(small_job_works(*state, 3));

    const voxcl_context_options options = {.size = sizeof options, .memory_limit = 1000000};
    voxcl_context *small = made(voxcl_context_open(NULL, &options));
    voxcl_buffer *a = voxcl_buffer_create(small, 600000), *b = voxcl_buffer_create(small, 999999);
    assert_ok(voxcl_buffer_clear(a));
    assert_refused(voxcl_buffer_clear(b), VOXCL_ERROR_MEMORY, "limit of 1000000");
    voxcl_buffer_release(a);
    assert_ok(voxcl_buffer_clear(b));
    voxcl_buffer_release(b);
    assert_true(small_job_works(small, 4));
    assert_in_range(counters_of(small).peak_bytes, 999999, 1000000);
    voxcl_context_release(small);
}

typedef struct worker {
    voxcl_context *context;
    voxcl_kernel *add;
    voxcl_buffer *in;
    int amount, right;
} worker;

static void *work(void *argument)
{
    worker *w = argument;
    for (int round = 0; round < 50; round++) {
        voxcl_buffer *out = voxcl_buffer_create(w->context, BYTES);
        const int *values = run_add(w->add, w->in, out, w->amount + round)
                                ? NULL
                                : voxcl_buffer_host(out, VOXCL_READ);
        w->right += values && values[N - 1] == N - 1 + w->amount + round;
        voxcl_buffer_release(out);
    }
    w->right += small_job_works(w->context, w->amount);
    return NULL;
}

static void eight_threads_share_a_context_a_kernel_and_an_input(void **state)
{
    voxcl_kernel *add = made(voxcl_kernel_build(*state, add_source, "add"));
    voxcl_buffer *in = ramp(*state);
    worker workers[8];
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) {
        workers[i] = (worker){*state, add, in, 1000 * i, 0};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < 8; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(workers[i].right, 51);
    }
    assert_int_equal(state_of(in).uploads, !state_of(in).shared);
    voxcl_buffer_release(in);
    voxcl_kernel_release(add);
}

static void rows_of_no_bytes_are_refused(void **state)
{
    voxcl_buffer *a = voxcl_buffer_create(*state, 64), *b = voxcl_buffer_create(*state, 64);
    const voxcl_rows rows = {.rows = 1, .planes = 2, .plane_pitch = 8};
    assert_misuse(voxcl_buffer_copy_rows(a, &rows, b, &rows), "rows of 0 bytes");
    voxcl_buffer_release(a);
    voxcl_buffer_release(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_WAYS(nothing_is_copied_twice),
        IN_CONTEXT(memory_is_shared_exactly_where_the_device_shares_it),
        BOTH_WAYS(a_buffer_that_is_read_and_overwritten_in_one_launch_is_uploaded),
        BOTH_WAYS(wrapped_memory_may_have_any_alignment),
        BOTH_WAYS(overlapping_and_read_only_memory_is_safe),
        BOTH_WAYS(a_sub_buffer_changes_only_its_part),
        BOTH_WAYS(mapping_and_copying_reach_the_device_copy),
        BOTH_WAYS(rows_arrive_and_nothing_between_them_changes),
        BOTH_WAYS(a_thousand_shapes_keep_memory_flat),
        cmocka_unit_test(a_larger_block_serves_while_little_is_wasted),
        BOTH_WAYS(a_sibling_shares_the_pool),
        BOTH_WAYS(a_failed_allocation_leaves_the_context_usable),
        BOTH_WAYS(eight_threads_share_a_context_a_kernel_and_an_input),
        IN_CONTEXT(rows_of_no_bytes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
