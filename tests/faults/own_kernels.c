/* Users' kernels: as an operation of the registry, and through all parts of the runtime. */
#include "sweep.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (call)                                                                                  \
            return voxcl_last_status();                                                            \
    } while (0)

enum {
    W = 7,
    H = 3,
    N = W * H,
};

/* They differ from job to job, so that what an earlier one left in memory is never right. */
static void fill(int *values, int count)
{
    static int next;
    next = (next + 1) % 1000;
    for (int i = 0; i < count; i++)
        values[i] = next + i;
}

static const char twice_source[] =
    "kernel void twice(voxcl_box box, global const int *in, voxcl_layout a, global int *out,\n"
    "                  voxcl_layout b, global const float *weights, long count)\n"
    "{ const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
    "  if (voxcl_inside(box))\n"
    "      out[voxcl_index(b, x, y, z)] = in[voxcl_index(a, x, y, z)] * weights[count - 1]; }\n";

static voxcl_operation *declare_twice(void)
{
    const voxcl_data data[] = {
        {sizeof *data, .name = "in"},
        {sizeof *data, .name = "out", .access = VOXCL_WRITE},
        {sizeof *data, .name = "weights", .kind = VOXCL_DATA_ARRAY, .fallback = "1,2"},
    };
    voxcl_operation *twice = voxcl_operation_create("twice", twice_source, NULL);
    for (size_t i = 0; i < COUNT(data); i++)
        voxcl_operation_add(twice, &data[i]);
    return twice;
}

void register_twice(void)
{
    voxcl_operation *twice = declare_twice();
    assert_ok(voxcl_operation_register(twice));
    voxcl_operation_release(twice);
}

/* The registry keeps its operation for ever, so the second step is declared anew. */
voxcl_status registered_operation(bench *b)
{
    static int values[N];
    const voxcl_info info = {
        .size = sizeof info, .type = VOXCL_INT32, .axes = "yx", .shape = {W, H}};
    if (!b->input) {
        fill(values, N);
        b->input = voxcl_image_copy(&info, values, NULL);
    }
    int result[N] = {0};
    voxcl_operation *twice = declare_twice();
    voxcl_image *doubled = voxcl_finish_image(voxcl_call_create("twice", b->input));
    voxcl_image *fourfold = voxcl_finish_image(voxcl_operation_call(twice, doubled));
    const voxcl_status status = voxcl_image_get(
        engine_of(b, (voxcl_engine_options){.profile = true}), fourfold, result, NULL);
    for (int i = 0; status == VOXCL_OK && i < N; i++)
        b->wrong |= result[i] != 4 * values[i];
    voxcl_image_release(fourfold);
    voxcl_image_release(doubled);
    voxcl_operation_release(twice);
    return status;
}

static void note_end(void *ended)
{
    *(atomic_bool *)ended = true;
}

typedef struct scoped {
    bench *bench;
    voxcl_context *context;
    voxcl_scope *scope;
    int values[N], lent[N];
} scoped;

/* The scope ends on a thread, and what it has lent the device must last until then. */
static voxcl_status in_scope(bench *b, voxcl_status (*body)(scoped *s))
{
    atomic_bool ended = false;
    scoped s = {b, context_of(b), .scope = voxcl_scope_create(b->context)};
    fill(s.values, N);
    const bool deferred = voxcl_scope_defer(s.scope, note_end, &ended) == VOXCL_OK;
    if (deferred)
        voxcl_scope_check(s.scope, drain(s.context, body(&s)));
    const voxcl_status status = voxcl_scope_close(s.scope);
    while (deferred && !ended)
        usleep(20);
    return status;
}

static voxcl_status expect(const scoped *s, const int *found, int more)
{
    for (int i = 0; found && i < N; i++)
        s->bench->wrong |= found[i] != s->values[i] + more;
    return found ? VOXCL_OK : voxcl_last_status();
}

static voxcl_buffer *new_buffer(const scoped *s, size_t bytes)
{
    return voxcl_scope_buffer(s->scope, voxcl_buffer_create(s->context, bytes));
}

static voxcl_status add_with_an_event(scoped *s, voxcl_kernel *add, voxcl_buffer *in,
                                      voxcl_buffer *out)
{
    voxcl_event *event;
    double seconds;
    bool done;
    TRY(voxcl_kernel_set(add, "in", voxcl_arg_buffer(in)));
    TRY(voxcl_kernel_set(add, "out", voxcl_arg_buffer(out)));
    TRY(voxcl_kernel_set(add, "n", voxcl_arg_int(N)));
    TRY(voxcl_kernel_set(add, "amount", voxcl_arg_int(1)));
    TRY(voxcl_kernel_launch(add, &(voxcl_range){.global = {N}}, &event));
    TRY(!voxcl_scope_event(s->scope, event) || voxcl_context_barrier(s->context, &event, 1));
    TRY(voxcl_event_seconds(event, &seconds) || voxcl_event_poll(event, &done));
    return expect(s, voxcl_buffer_host(out, VOXCL_READ), 1);
}

static voxcl_status move_rows(scoped *s, voxcl_buffer *packed)
{
    const size_t row = W * sizeof(int);
    const voxcl_rows close = {row, H, 1, 0, row, H * row, row, H * row};
    const voxcl_rows apart = {row, H, 1, 0, 2 * row, 2 * H * row, row, H * row};
    voxcl_buffer *wide = new_buffer(s, apart.plane_pitch);
    int back[N] = {0};
    TRY(voxcl_buffer_clear(wide) || voxcl_buffer_write_rows(wide, &apart, s->values));
    TRY(voxcl_buffer_read_rows(wide, &apart, back) || expect(s, back, 0));
    TRY(voxcl_buffer_copy_rows(packed, &close, wide, &apart));
    return expect(s, voxcl_buffer_host(packed, VOXCL_READ), 0);
}

static voxcl_status use_buffers(scoped *s)
{
    const size_t bytes = sizeof s->values;
    voxcl_program *program =
        voxcl_scope_program(s->scope, voxcl_store_add(s->context, "add", add_source, NULL));
    voxcl_kernel *add = voxcl_scope_kernel(s->scope, voxcl_kernel_create(program, "add"));
    voxcl_buffer *in = new_buffer(s, bytes), *out = new_buffer(s, bytes);
    void *map = add && out ? voxcl_buffer_map(in, 0, bytes, VOXCL_WRITE) : NULL;
    TRY(!map);
    memcpy(map, s->values, bytes);
    TRY(voxcl_buffer_unmap(in) || add_with_an_event(s, add, in, out));

    voxcl_buffer *part =
        voxcl_scope_buffer(s->scope, voxcl_buffer_part(new_buffer(s, 8192), 4096, bytes));
    voxcl_buffer *lent = voxcl_scope_buffer(
        s->scope, voxcl_buffer_wrap(s->context, s->lent, bytes, VOXCL_READ_WRITE));
    TRY(voxcl_buffer_copy(part, 0, out, 0, bytes) || run_add(add, part, lent, 2));
    TRY(expect(s, voxcl_buffer_host(lent, VOXCL_READ), 3) || move_rows(s, out));
    TRY(!voxcl_buffer_host(new_buffer(s, bytes), VOXCL_WRITE)); /* to be released while mapped */

    /* The one failure that this job wants. */
    TRY(!voxcl_program_create(s->context, "no program", NULL) &&
        voxcl_last_status() != VOXCL_ERROR_BUILD);
    return VOXCL_OK;
}

voxcl_status buffers_and_events(bench *b)
{
    return in_scope(b, use_buffers);
}

static const char sample_source[] =
    "kernel void sample(read_only image2d_t in, sampler_t sampler, write_only image2d_t out)\n"
    "{ int2 at = {get_global_id(0), get_global_id(1)};\n"
    "  write_imagei(out, at, read_imagei(in, sampler, at) + 1); }\n";

static voxcl_texture *new_texture(const scoped *s, void *memory, voxcl_order order)
{
    const voxcl_texture_options options = {
        sizeof options, W, H, .type = VOXCL_INT32, .channels = 1, .order = order, .memory = memory};
    return voxcl_scope_texture(s->scope, voxcl_texture_create(s->context, &options));
}

/* Each handle goes out as OpenCL's and comes back as a new one. */
static voxcl_status sample_adopted(scoped *s, voxcl_texture *in, voxcl_texture *out)
{
    voxcl_scope *scope = s->scope;
    voxcl_context *context = s->context;
    voxcl_program *program =
        voxcl_scope_program(scope, voxcl_program_create(context, sample_source, NULL));
    voxcl_sampler *sampler = voxcl_scope_sampler(scope, voxcl_sampler_create(context, NULL));
    voxcl_event *event = voxcl_scope_event(scope, voxcl_context_marker(context));
    cl_mem memory = voxcl_texture_cl(in);
    TRY(voxcl_scope_check(scope, VOXCL_OK) || !memory);
    program = voxcl_scope_program(scope, voxcl_program_adopt(context, voxcl_program_cl(program)));
    sampler = voxcl_scope_sampler(scope, voxcl_sampler_adopt(context, voxcl_sampler_cl(sampler)));
    voxcl_scope_event(scope, voxcl_event_adopt(context, voxcl_event_cl(event)));
    in = voxcl_scope_texture(scope, voxcl_texture_adopt(context, memory));
    voxcl_kernel *kernel = voxcl_scope_kernel(scope, voxcl_kernel_create(program, "sample"));
    TRY(voxcl_scope_check(scope, VOXCL_OK));

    cl_command_queue queue = voxcl_context_cl_queue(context);
    voxcl_context *adopted = voxcl_context_adopt(voxcl_context_cl(context), &queue, 1, NULL);
    TRY(!adopted);
    voxcl_context_release(adopted);
    const voxcl_arg args[] = {voxcl_arg_texture(in), voxcl_arg_sampler(sampler),
                              voxcl_arg_texture(out)};
    const voxcl_range range = {.global = {W, H}, .exact = true};
    return voxcl_kernel_run(kernel, args, COUNT(args), &range, NULL);
}

static voxcl_status use_textures(scoped *s)
{
    voxcl_texture *in = new_texture(s, NULL, VOXCL_ORDER_R);
    voxcl_texture *out = new_texture(s, NULL, VOXCL_ORDER_R);
    voxcl_texture *wide = new_texture(s, NULL, VOXCL_ORDER_RGBA);
    voxcl_texture *lent = new_texture(s, s->lent, VOXCL_ORDER_R);
    voxcl_buffer *buffer = new_buffer(s, sizeof s->values);
    int back[N] = {0};
    TRY(voxcl_scope_check(s->scope, VOXCL_OK));
    TRY(voxcl_texture_write(in, NULL, s->values) || sample_adopted(s, in, out));
    TRY(voxcl_texture_copy(lent, NULL, out, NULL));
    TRY(expect(s, voxcl_texture_host(lent, VOXCL_READ), 1));
    TRY(voxcl_texture_to_buffer(lent, buffer, 0) || voxcl_texture_from_buffer(wide, buffer, 0));
    TRY(voxcl_texture_read(wide, NULL, back) || expect(s, back, 1));

    cl_mem memory = voxcl_buffer_cl(buffer, VOXCL_READ);
    TRY(!memory);
    buffer = voxcl_scope_buffer(s->scope, voxcl_buffer_adopt(s->context, memory));
    return expect(s, voxcl_buffer_host(buffer, VOXCL_READ), 1);
}

voxcl_status textures_and_adoption(bench *b)
{
    return in_scope(b, use_textures);
}

/* Enough to go through the pinned ring on two threads. */
voxcl_status large_transfers(bench *b)
{
    enum {
        COUNT = 25 << 16,
        STEP = 1 << 14,
    };
    static int values[COUNT], back[COUNT];
    for (int i = 0; i < COUNT; i += STEP)
        fill(&values[i], 1);
    voxcl_buffer *buffer = voxcl_buffer_from(context_of(b), values, sizeof values);
    const voxcl_status status = voxcl_buffer_read(buffer, 0, sizeof back, back);
    for (int i = 0; status == VOXCL_OK && i < COUNT; i += STEP)
        b->wrong |= back[i] != values[i];
    voxcl_buffer_release(buffer);
    return drain(b->context, status);
}
