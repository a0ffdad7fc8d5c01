#include "runtime/context.h"

#include <string.h>

#include "runtime/cuda/kept_contexts.h"

static voxcl_context *new_context(size_t queue_count)
{
    voxcl_context *context = vx_alloc(1, sizeof *context);
    if (!context || !(context->queues = vx_alloc(queue_count, sizeof(vx_queue)))) {
        free(context);
        return NULL;
    }
    context->refs = 1;
    context->owner = context;
    context->queue_count = queue_count;
    context->active = context->queues;
    vx_store_init(&context->store);
    vx_mutex_init(&context->lock);
    vx_staging_init(&context->staging);
    vx_mutex_init(&context->watch.lock);
    vx_mutex_init(&context->device_pool.lock);
    vx_mutex_init(&context->host_pool.lock);
    return context;
}

/* The lesser of two limits, of which `limit` may be 0 for none or unknown. */
static uint64_t tighten(uint64_t so_far, uint64_t limit)
{
    return limit && limit < so_far ? limit : so_far;
}

/* A buffer may go to any of the devices, so it keeps to the limits of them all. */
static void set_limits(voxcl_context *context, const voxcl_context_options *options)
{
    vx_pool *pool = &context->device_pool;
    pool->context = context->handle;
    pool->shared = !options->copy;
    pool->limit = options->memory_limit;
    pool->largest = context->host_pool.largest = context->host_pool.quota = SIZE_MAX / 4;
    pool->quota = tighten(pool->largest, pool->limit);
    context->alignment = 1;
    for (size_t i = 0; i < context->queue_count; i++) {
        const voxcl_device_info *info = &context->queues[i].device->info;
        pool->shared &= info->shares_host_memory;
        pool->exact |= info->type == VOXCL_SIMULATOR;
        pool->largest = tighten(pool->largest, info->max_allocation);
        pool->quota = tighten(pool->quota, info->global_memory / 4 * 3);
        context->alignment = (size_t)vx_max((int64_t)context->alignment, info->alignment);
    }
    context->shared = pool->shared;
}

/* Makes the queues that are still missing. Gives the context, or releases it on failure. */
static voxcl_context *complete(voxcl_context *context, voxcl_status status,
                               const voxcl_context_options *given)
{
    voxcl_context_options options;
    if (status == VOXCL_OK)
        status = vx_struct_in(&options, sizeof options, given);
    for (size_t i = 0; status == VOXCL_OK && i < context->queue_count; i++) {
        vx_queue *queue = &context->queues[i];
        cl_int code = CL_SUCCESS;
        if (!queue->handle)
            queue->handle = clCreateCommandQueue(
                context->handle, queue->id, options.profile ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
        status = vx_cl(code, "create a queue");
    }
    if (status != VOXCL_OK) {
        voxcl_context_release(context);
        return NULL;
    }
    set_limits(context, &options);
    context->watch.needless = context->queues->device->platform->is_nvidia;
    return context;
}

static void CL_CALLBACK log_driver_error(const char *message, const void *data, size_t size,
                                         void *user)
{
    (void)data, (void)size, (void)user;
    vx_log(VOXCL_LOG_WARNING, "OpenCL driver: %s", message);
}

static voxcl_status check_devices(voxcl_device *const *devices, size_t count)
{
    if (!devices || count == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "a context needs at least one device");
    for (size_t i = 0; i < count; i++) {
        VX_TRY(vx_enter(devices[i]));
        if (devices[i]->platform != devices[0]->platform)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "devices %zu and %zu are of different platforms; give each a context",
                           devices[0]->info.index, devices[i]->info.index);
        for (size_t j = 0; j < i; j++)
            if (devices[j] == devices[i])
                return vx_fail(VOXCL_ERROR_ARGUMENT, "device %zu is given twice",
                               devices[i]->info.index);
    }
    return VOXCL_OK;
}

static voxcl_status open_devices(voxcl_context *context, voxcl_device *const *devices,
                                 const cl_context_properties *more)
{
    cl_context_properties properties[9] = {CL_CONTEXT_PLATFORM,
                                           (cl_context_properties)devices[0]->platform->id};
    for (size_t i = 0; more && more[i]; i += 2)
        memcpy(&properties[2 + i], &more[i], 2 * sizeof *more);
    cl_device_id *ids = vx_alloc(context->queue_count, sizeof(cl_device_id));
    if (!ids)
        return VOXCL_ERROR_MEMORY;
    for (size_t i = 0; i < context->queue_count; i++)
        context->queues[i] = (vx_queue){.device = devices[i], .id = ids[i] = devices[i]->id};
    cl_int code = CL_SUCCESS;
    if (context->queue_count == 1 && !more)
        context->handle = vx_take_kept_context(devices[0]);
    context->was_kept = context->handle != NULL;
    if (!context->was_kept)
        context->handle = clCreateContext(properties, (cl_uint)context->queue_count, ids,
                                          log_driver_error, NULL, &code);
    free(ids);
    return vx_add_context(vx_cl(code, "open the device"), devices[0]->info.name);
}

voxcl_context *vx_context_create(voxcl_device *const *devices, size_t count,
                                 const voxcl_context_options *options,
                                 const cl_context_properties *more)
{
    voxcl_context *context = check_devices(devices, count) ? NULL : new_context(count);
    return context ? complete(context, open_devices(context, devices, more), options) : NULL;
}

voxcl_context *voxcl_context_create(voxcl_device *const *devices, size_t count,
                                    const voxcl_context_options *options)
{
    return vx_context_create(devices, count, options, NULL);
}

voxcl_context *voxcl_context_open(const char *choice, const voxcl_context_options *options)
{
    voxcl_device *device = voxcl_device_find(choice);
    return voxcl_context_create(&device, 1, options);
}

voxcl_status vx_context_check_owner(const voxcl_context *context, cl_context owner,
                                    const char *what)
{
    return vx_same_context(context, owner == context->handle ? context : NULL, what);
}

static voxcl_status adopt_queue(voxcl_context *context, vx_queue *queue, cl_command_queue handle)
{
    cl_context owner = NULL;
    cl_command_queue_properties properties = 0;
    VX_TRY(vx_require(handle, "the cl_command_queue"));
    cl_int code = clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &owner, NULL);
    if (code == CL_SUCCESS)
        code =
            clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &queue->id, NULL);
    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                     NULL);
    VX_TRY(vx_cl(code, "query the queue"));
    VX_TRY(vx_context_check_owner(context, owner, "queue"));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                       "the queue runs out of order; give one that runs in order, or none");
    VX_TRY(vx_cl(clRetainCommandQueue(handle), "retain the queue"));
    queue->handle = handle;
    return VOXCL_OK;
}

static voxcl_status take_own_devices(voxcl_context *context)
{
    cl_device_id *ids = vx_alloc(context->queue_count, sizeof(cl_device_id));
    if (!ids)
        return VOXCL_ERROR_MEMORY;
    const cl_int code = clGetContextInfo(context->handle, CL_CONTEXT_DEVICES,
                                         context->queue_count * sizeof(cl_device_id), ids, NULL);
    for (size_t i = 0; i < context->queue_count; i++)
        context->queues[i].id = ids[i];
    free(ids);
    return vx_cl(code, "list the context's devices");
}

static voxcl_status adopt(voxcl_context *context, cl_context handle, const cl_command_queue *queues)
{
    VX_TRY(vx_cl(clRetainContext(handle), "retain the context"));
    context->handle = handle;
    if (!queues)
        VX_TRY(take_own_devices(context));
    for (size_t i = 0; i < context->queue_count; i++) {
        vx_queue *queue = &context->queues[i];
        if (queues)
            VX_TRY(adopt_queue(context, queue, queues[i]));
        if (!(queue->device = voxcl_device_adopt(queue->id)))
            return vx_failed();
    }
    return VOXCL_OK;
}

voxcl_context *voxcl_context_adopt(cl_context handle, const cl_command_queue *queues, size_t count,
                                   const voxcl_context_options *options)
{
    cl_uint devices = 0;
    size_t listed; /* listing the devices loads OpenCL, which may not have been done yet */
    if (voxcl_device_count(&listed) || vx_require(handle, "the cl_context") ||
        (count && vx_require(queues, "the list of queues")) ||
        vx_cl(clGetContextInfo(handle, CL_CONTEXT_NUM_DEVICES, sizeof devices, &devices, NULL),
              "query the context"))
        return NULL;
    voxcl_context *context = new_context(count ? count : devices);
    return context ? complete(context, adopt(context, handle, count ? queues : NULL), options)
                   : NULL;
}

voxcl_context *voxcl_context_create_sibling(voxcl_context *context,
                                            const voxcl_context_options *options)
{
    voxcl_context *sibling = vx_enter(context) ? NULL : new_context(context->queue_count);
    if (!sibling)
        return NULL;
    for (size_t i = 0; i < context->queue_count; i++)
        sibling->queues[i] = (vx_queue){context->queues[i].device, context->queues[i].id, NULL};
    const voxcl_status status = vx_cl(clRetainContext(context->handle), "retain the context");
    sibling->handle = status == VOXCL_OK ? context->handle : NULL;
    if ((sibling = complete(sibling, status, options))) {
        sibling->owner = voxcl_context_retain(context->owner);
        sibling->shared = context->shared;
    }
    return sibling;
}

voxcl_context *voxcl_context_retain(voxcl_context *context)
{
    if (context)
        vx_ref(&context->refs);
    return context;
}

static bool trim(voxcl_context *context)
{
    return vx_pool_trim(&context->owner->device_pool) + vx_pool_trim(&context->owner->host_pool);
}

static void destroy(voxcl_context *context)
{
    vx_staging_free(&context->staging, context->queues[0].handle);
    for (size_t i = 0; i < context->queue_count; i++)
        if (context->queues[i].handle)
            clFinish(context->queues[i].handle);
    vx_watch_free(&context->watch);
    trim(context); /* a sibling too, since idle blocks may point to its queues */
    for (size_t i = 0; i < context->queue_count; i++)
        if (context->queues[i].handle)
            clReleaseCommandQueue(context->queues[i].handle);
    if (context->device_pool.cuda || context->was_kept)
        vx_keep_context(context->queues[0].device, context->handle);
    else if (context->handle)
        clReleaseContext(context->handle);
    for (size_t i = 0; i < 6; i++)
        free(context->formats[i / 3][i % 3].items);
    vx_store_free(&context->store);
    vx_mutex_free(&context->lock);
    vx_mutex_free(&context->device_pool.lock);
    vx_mutex_free(&context->host_pool.lock);
    free(context->device_pool.cuda);
    free(context->wrapped.items);
    free(context->queues);
    free(context);
}

void voxcl_context_release(voxcl_context *context)
{
    while (context && vx_drop(&context->refs)) {
        voxcl_context *owner = context->owner == context ? NULL : context->owner;
        destroy(context);
        context = owner;
    }
}

size_t voxcl_context_device_count(const voxcl_context *context)
{
    return context ? context->queue_count : 0;
}

static voxcl_status check_index(const voxcl_context *context, size_t index)
{
    VX_TRY(vx_enter(context));
    if (index >= context->queue_count)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the context has no device %zu; they run from 0 to %zu", index,
                       context->queue_count - 1);
    return VOXCL_OK;
}

voxcl_device *voxcl_context_device_at(const voxcl_context *context, size_t index)
{
    return check_index(context, index) ? NULL : context->queues[index].device;
}

voxcl_device *voxcl_context_device(const voxcl_context *context)
{
    return vx_enter(context) ? NULL : context->active->device;
}

voxcl_status voxcl_context_activate(voxcl_context *context, size_t index)
{
    VX_TRY(check_index(context, index));
    context->active = &context->queues[index];
    return VOXCL_OK;
}

voxcl_status voxcl_context_flush(voxcl_context *context)
{
    VX_TRY(vx_enter(context));
    for (size_t i = 0; i < context->queue_count; i++)
        VX_TRY(vx_cl(clFlush(context->queues[i].handle), "start the device's work"));
    return VOXCL_OK;
}

voxcl_status voxcl_context_finish(voxcl_context *context)
{
    VX_TRY(vx_enter(context));
    /* Whatever fails, every queue is waited for: the caller may be about to free what they use. */
    cl_int code = CL_SUCCESS;
    vx_pool *pool = &context->owner->device_pool;
    const uint64_t given = pool->given;
    for (size_t i = 1; i < context->queue_count; i++)
        clFlush(context->queues[i].handle);
    for (size_t i = 0; i < context->queue_count; i++) {
        const cl_int own = clFinish(context->queues[i].handle);
        if (own == CL_SUCCESS)
            vx_pool_note_finish(pool, &context->queues[i], given);
        code = code ? code : own;
    }
    return vx_watch_waited(&context->watch, code, "finish the device's work");
}

voxcl_status voxcl_context_trim(voxcl_context *context)
{
    VX_TRY(vx_enter(context));
    trim(context);
    return VOXCL_OK;
}

voxcl_status voxcl_context_limit_pool(voxcl_context *context, uint64_t bytes, uint64_t host_bytes)
{
    VX_TRY(vx_enter(context));
    vx_pool_set_quota(&context->owner->device_pool, bytes);
    vx_pool_set_quota(&context->owner->host_pool, host_bytes);
    return VOXCL_OK;
}

bool vx_context_recover(voxcl_context *context, cl_int code)
{
    if (!vx_cl_out_of_memory(code))
        return false;
    const bool freed = trim(context);
    /* Released memory comes back only when the work on it has ended. */
    for (size_t i = 0; freed && i < context->queue_count; i++)
        clFinish(context->queues[i].handle);
    return freed;
}

voxcl_status voxcl_context_counters(voxcl_context *context, voxcl_counters *counters)
{
    VX_TRY(vx_enter(context));
    vx_pool *pool = &context->owner->device_pool;
    vx_mutex_lock(&pool->lock);
    const voxcl_counters now = {
        .launches = context->launches,
        .compiled = context->compiled,
        .loaded = context->loaded,
        .uploads = context->uploads.count,
        .uploaded_bytes = context->uploads.bytes,
        .downloads = context->downloads.count,
        .downloaded_bytes = context->downloads.bytes,
        .allocations = pool->allocations,
        .used_bytes = pool->used_bytes,
        .idle_bytes = pool->idle_bytes,
        .peak_bytes = pool->most_held,
        .failed_commands = context->watch.failures,
    };
    vx_mutex_unlock(&pool->lock);
    return vx_struct_out(counters, &now, sizeof now);
}

cl_context voxcl_context_cl(const voxcl_context *context)
{
    return vx_enter(context) ? NULL : context->handle;
}

cl_command_queue voxcl_context_cl_queue(const voxcl_context *context)
{
    return vx_enter(context) ? NULL : context->active->handle;
}
