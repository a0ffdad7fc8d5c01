/* Launching a kernel. This is the hot path of every operation: it allocates nothing. */
#include <string.h>

#include "runtime/kernel.h"

typedef struct launch {
    vx_queue *queue;
    const voxcl_kernel_info *limits;
    cl_uint dimensions;
    size_t global[3], local[3];
    const size_t *offset;
} launch;

/* The size is not fitted to the range unless it must be, since PoCL compiles anew for each. */
static void choose_local(launch *l, bool exact)
{
    const size_t *most = l->queue->device->info.max_work_items;
    const bool flat = l->dimensions == 1;
    size_t room = l->limits->max_work_group;
    for (cl_uint d = 0; d < 3; d++) {
        size_t size = d == 0 ? (flat ? 256 : 32) : d == 1 && !flat ? 8 : 1;
        while (size > 1 &&
               (size > room || (most[d] && size > most[d]) || (exact && l->global[d] % size)))
            size /= 2;
        l->local[d] = size;
        room /= size;
    }
}

static voxcl_status check_local(const launch *l)
{
    const size_t *local = l->local, *required = l->limits->required_local;
    const size_t *most = l->queue->device->info.max_work_items;
    if (required[0] && memcmp(local, required, sizeof l->local) != 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it requires work-groups of %zux%zux%zu, not %zux%zux%zu", required[0],
                       required[1], required[2], local[0], local[1], local[2]);
    if (most[0] && (local[0] > most[0] || local[1] > most[1] || local[2] > most[2]))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "a work-group of %zux%zux%zu is past the device's limits of %zux%zux%zu",
                       local[0], local[1], local[2], most[0], most[1], most[2]);
    return VOXCL_OK;
}

static voxcl_status shape(launch *l, const voxcl_range *range)
{
    VX_TRY(vx_require(range, "the range"));
    l->dimensions = range->global[2] ? 3 : range->global[1] ? 2 : 1;
    l->offset = range->offset;
    if (!range->global[0])
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the range is empty: its first global size is 0");
    for (cl_uint d = 0; d < 3; d++) {
        l->global[d] = range->global[d] ? range->global[d] : 1;
        l->local[d] = range->local[d] && d < l->dimensions ? range->local[d] : 1;
    }
    if (range->local[0] || range->local[1] || range->local[2]) {
        VX_TRY(check_local(l));
    } else if (l->limits->required_local[0]) {
        memcpy(l->local, l->limits->required_local, sizeof l->local);
        l->dimensions = 3;
    } else {
        choose_local(l, range->exact);
    }
    for (cl_uint d = 0; d < l->dimensions; d++) {
        const size_t rest = l->global[d] % l->local[d];
        if (rest && range->exact)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "the local size %zu does not divide the exact global size %zu",
                           l->local[d], l->global[d]);
        if (l->global[d] > SIZE_MAX / 2)
            return vx_fail(VOXCL_ERROR_ARGUMENT, "the global size %zu is too large", l->global[d]);
        l->global[d] += rest ? l->local[d] - rest : 0;
    }
    return VOXCL_OK;
}

/* PoCL aborts on a launch that asks for too much. */
static voxcl_status check_local_memory(const launch *l, const voxcl_arg *args, size_t count)
{
    const uint64_t most = l->queue->device->info.local_memory;
    uint64_t bytes = l->limits->local_memory;
    for (size_t i = 0; i < count && bytes <= most; i++)
        if (args[i].kind == VOXCL_ARG_LOCAL)
            bytes = args[i].bytes > most ? args[i].bytes : bytes + args[i].bytes;
    if (most && bytes > most)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                       "it needs %llu bytes of local memory, and the device has %llu",
                       (unsigned long long)bytes, (unsigned long long)most);
    return VOXCL_OK;
}

static voxcl_status enqueue(const voxcl_kernel *kernel, const launch *l, cl_event *done)
{
    vx_watch *watch = &kernel->context->watch;
    cl_int code;
    VX_RETRY(kernel->context, code,
             clEnqueueNDRangeKernel(l->queue->handle, kernel->handle, l->dimensions, l->offset,
                                    l->global, l->local, 0, NULL,
                                    done ? done : vx_watch_place(watch)));
    vx_watch_shared(watch, code, done);
    /* The limit that NVIDIA reports is often below the real one, so the driver is the judge. */
    const size_t items = l->local[0] * l->local[1] * l->local[2];
    if (code != CL_SUCCESS && items > l->limits->max_work_group)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "a work-group of %zu items is past its limit of %zu on this device (%s)",
                       items, l->limits->max_work_group, voxcl_cl_error_name(code));
    return vx_cl(code, "launch it");
}

static voxcl_status add_kernel_name(const voxcl_kernel *kernel, voxcl_status status)
{
    return status == VOXCL_OK ? status
                              : vx_fail(status, "kernel %s: %s", kernel->name, voxcl_last_error());
}

static bool only_overwrites(const voxcl_arg *arg)
{
    return arg->kind == VOXCL_ARG_BUFFER && arg->access == VOXCL_WRITE;
}

/* With the kernel's lock held, and `args` checked. */
static voxcl_status run_locked(voxcl_kernel *kernel, const voxcl_arg *args,
                               const voxcl_range *range, voxcl_event **event)
{
    voxcl_context *context = kernel->context;
    launch l = {.queue = context->active};
    l.limits = &kernel->limits[l.queue - context->queues];
    VX_TRY(add_kernel_name(kernel, shape(&l, range)));
    VX_TRY(add_kernel_name(kernel, check_local_memory(&l, args, kernel->count)));
    /* Overwriting discards a buffer's contents, which another argument may still have to read. */
    for (int last = 0; last < 2; last++)
        for (size_t i = 0; i < kernel->count; i++)
            if (only_overwrites(&args[i]) == last)
                VX_TRY(vx_argument_bind(kernel, i, &args[i], l.queue));
    cl_event done = NULL;
    VX_TRY(add_kernel_name(kernel, enqueue(kernel, &l, event ? &done : NULL)));
    atomic_fetch_add_explicit(&context->launches, 1, memory_order_relaxed);
    return !event || (*event = vx_event_wrap(context, done)) ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

voxcl_status voxcl_kernel_run(voxcl_kernel *kernel, const voxcl_arg *args, size_t count,
                              const voxcl_range *range, voxcl_event **event)
{
    if (event)
        *event = NULL;
    VX_TRY(vx_enter(kernel));
    if (count != kernel->count || (count && !args))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "kernel %s takes %zu arguments, but was given %zu",
                       kernel->name, kernel->count, args ? count : 0);
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_argument_check(kernel, i, &args[i]));
    vx_mutex_lock(&kernel->lock);
    const voxcl_status status = run_locked(kernel, args, range, event);
    vx_mutex_unlock(&kernel->lock);
    return status;
}

static voxcl_status check_all_set(const voxcl_kernel *kernel)
{
    for (size_t i = 0; i < kernel->count; i++)
        if (!kernel->is_set[i])
            return vx_argument_add_context(kernel, i,
                                           vx_fail(VOXCL_ERROR_ARGUMENT, "it is not set"));
    return VOXCL_OK;
}

voxcl_status voxcl_kernel_launch(voxcl_kernel *kernel, const voxcl_range *range,
                                 voxcl_event **event)
{
    if (event)
        *event = NULL;
    VX_TRY(vx_enter(kernel));
    vx_mutex_lock(&kernel->lock);
    voxcl_status status = check_all_set(kernel);
    if (status == VOXCL_OK)
        status = run_locked(kernel, kernel->kept, range, event);
    vx_mutex_unlock(&kernel->lock);
    return status;
}
