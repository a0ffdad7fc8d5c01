/* Threads in the runtime layer. */
#include <stdatomic.h>

#include "together.h"

enum {
    ROUNDS = 10,
    SMALL = 100,
    LARGE = 7 << 18, /* several pieces of the pinned ring */
};

static void count_message(void *count, voxcl_log_level level, const char *message)
{
    (void)level, (void)message;
    ++*(int *)count;
}

static bool start_up(void *messages, int index)
{
    char name[16];
    snprintf(name, sizeof name, "own_%d", index);
    voxcl_set_log(count_message, messages);
    voxcl_operation *own = voxcl_operation_create(name, "", NULL);
    voxcl_operation_add(own, &(voxcl_data){sizeof(voxcl_data), "out", .access = VOXCL_WRITE});
    const bool registered = voxcl_operation_register(own) == VOXCL_OK;
    voxcl_operation_release(own);

    voxcl_op_info info = {.size = sizeof info};
    return registered && !voxcl_op_find(name, &info) && !voxcl_op_at(voxcl_op_count() - 1, &info) &&
           small_job_works(voxcl_engine_context(voxcl_default_engine()), index);
}

void threads_meet_opencl_together(void **state)
{
    (void)state;
    static int messages;
    run_together(start_up, &messages);
    voxcl_set_log(NULL, NULL);
}

typedef struct commons {
    voxcl_context *context;
    voxcl_kernel *add;
    voxcl_buffer *input; /* of 0, 1, 2 and so on */
    atomic_int open_scopes;
} commons;

static void note_end(void *open_scopes)
{
    --*(atomic_int *)open_scopes;
}

static bool add_to_the_input(commons *c, int amount)
{
    voxcl_scope *scope = voxcl_scope_create(c->context);
    c->open_scopes += voxcl_scope_defer(scope, note_end, &c->open_scopes) == VOXCL_OK;
    voxcl_program *program =
        voxcl_scope_program(scope, voxcl_store_add(c->context, "add", add_source, NULL));
    voxcl_kernel *own = voxcl_scope_kernel(scope, voxcl_kernel_create(program, "add"));
    voxcl_buffer *between = voxcl_scope_buffer(scope, voxcl_buffer_create(c->context, 4 * SMALL));
    voxcl_buffer *out = voxcl_scope_buffer(scope, voxcl_buffer_create(c->context, 4 * SMALL));
    const bool ran = !run_add(c->add, c->input, between, amount) &&
                     !run_add(own, between, out, 1) &&
                     !voxcl_event_wait(voxcl_scope_event(scope, voxcl_context_marker(c->context)));
    const int *sums = ran ? voxcl_buffer_host(out, VOXCL_READ) : NULL;
    const int *input = voxcl_buffer_host(c->input, VOXCL_READ);
    const bool right = sums && input && sums[SMALL - 1] == input[SMALL - 1] + amount + 1;
    return !voxcl_scope_close(scope) && right;
}

static bool send_there_and_back(const commons *c, int seed)
{
    int *values = calloc(2, LARGE * sizeof *values), *back = values + LARGE;
    values[0] = values[LARGE - 1] = seed;
    voxcl_buffer *buffer = voxcl_buffer_from(c->context, values, LARGE * sizeof *values);
    const bool right = !voxcl_buffer_read(buffer, 0, LARGE * sizeof *back, back) &&
                       back[0] == seed && back[LARGE - 1] == seed;
    voxcl_buffer_release(buffer);
    free(values);
    return right;
}

static bool use_a_texture(const commons *c, float value)
{
    const voxcl_texture_options options = {sizeof options, 1, 1, .type = VOXCL_FLOAT32};
    voxcl_texture *texture = voxcl_texture_create(c->context, &options);
    float back = 0;
    const bool moved =
        !voxcl_texture_write(texture, NULL, &value) && !voxcl_texture_read(texture, NULL, &back);
    voxcl_texture_release(texture);
    return moved && back == value;
}

static bool use_the_context(void *shared, int index)
{
    commons *c = shared;
    voxcl_counters counters = {.size = sizeof counters};
    bool right = true;
    for (int round = 0; right && round < ROUNDS; round++) {
        const int seed = 1 + index * ROUNDS + round;
        right = add_to_the_input(c, seed) && use_a_texture(c, (float)seed) &&
                (round > 0 || index % 2 || send_there_and_back(c, seed)) &&
                !voxcl_context_counters(c->context, &counters) &&
                !(round % 4 ? voxcl_context_finish : voxcl_context_trim)(c->context);
    }
    return right;
}

void threads_share_a_context(void **state)
{
    int values[SMALL];
    for (int i = 0; i < SMALL; i++)
        values[i] = i;
    commons c = {*state, made(voxcl_kernel_build(*state, add_source, "add")),
                 .input = made(voxcl_buffer_from(*state, values, sizeof values))};
    run_together(use_the_context, &c);
    while (c.open_scopes > 0)
        usleep(100);
    voxcl_buffer_release(c.input);
    voxcl_kernel_release(c.add);
    assert_int_equal(counters_of(*state).launches, 2 * THREADS * ROUNDS);
    assert_int_equal(counters_of(*state).used_bytes, 0);
}
