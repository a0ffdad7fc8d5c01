#include "runtime/cuda/sharing.h"

#include "runtime/buffer.h"
#include "runtime/cuda/block.h"
#include "runtime/cuda/driver.h"
#include "runtime/cuda/memory.h"

enum {
    DEVICE_UUID = 0x106A, /* CL_DEVICE_UUID_KHR */
};

static bool find_functions(const voxcl_device *device, vx_cuda_link *link)
{
    cl_platform_id platform = device->platform->id;
    link->import = (vx_import_fn *)vx_cl_import_function(platform);
    link->acquire = (vx_hand_over_fn *)vx_cl_extension_function(
        platform, "clEnqueueAcquireExternalMemObjectsKHR");
    link->release = (vx_hand_over_fn *)vx_cl_extension_function(
        platform, "clEnqueueReleaseExternalMemObjectsKHR");
    return link->import && link->acquire && link->release;
}

static voxcl_status make_link(const voxcl_context *context, vx_cuda_link *link)
{
    const voxcl_device *device = context->active->device;
    unsigned char uuid[VX_CU_UUID_BYTES];
    if (context->shared)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "it works in the host's memory");
    if (!voxcl_device_has_extension(device, "cl_khr_external_memory_opaque_fd") ||
        !find_functions(device, link))
        return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                       "its OpenCL driver or loader lacks cl_khr_external_memory_opaque_fd");
    VX_TRY(
        vx_cl(clGetDeviceInfo(device->id, DEVICE_UUID, sizeof uuid, uuid, NULL), "get its UUID"));
    VX_TRY(vx_cuda_find_device(uuid, &link->device));
    return vx_cuda_query_granularity(link->device, &link->granularity);
}

voxcl_status vx_share_with_cuda(voxcl_context *context, int *device)
{
    VX_TRY(vx_enter(context));
    vx_pool *pool = &context->owner->device_pool;
    if (!pool->cuda) {
        vx_cuda_link *link = vx_alloc(1, sizeof *link), *none = NULL;
        const voxcl_status status = link ? make_link(context, link) : VOXCL_ERROR_MEMORY;
        if (status != VOXCL_OK || !atomic_compare_exchange_strong(&pool->cuda, &none, link))
            free(link);
        if (status != VOXCL_OK)
            return vx_fail(status, "%s shares no memory with CUDA: %s",
                           context->active->device->info.name, voxcl_last_error());
    }
    *device = pool->cuda->device;
    return VOXCL_OK;
}

size_t vx_cuda_granularity(const voxcl_context *context)
{
    const vx_cuda_link *link = context->owner->device_pool.cuda;
    return link ? link->granularity : 0;
}

static voxcl_status take_block(voxcl_buffer *buffer)
{
    vx_pool *pool = &buffer->context->owner->device_pool;
    const int64_t bytes = vx_round_up((int64_t)buffer->bytes, (int64_t)pool->cuda->granularity);
    VX_TRY(vx_pool_take_for_cuda(pool, (size_t)bytes, &buffer->device));
    buffer->pooled = true;
    vx_cuda_block *side = buffer->device.cuda;
    if (side->in_flight)
        VX_TRY(vx_cuda_wait(side->link->device));
    side->in_flight = false;
    return VOXCL_OK;
}

voxcl_buffer *vx_buffer_create_for_cuda(voxcl_context *context, size_t bytes)
{
    voxcl_buffer *buffer = voxcl_buffer_create(context, bytes);
    if (!buffer || take_block(buffer) == VOXCL_OK)
        return buffer;
    voxcl_buffer_release(buffer);
    return NULL;
}

bool vx_buffer_is_for_cuda(voxcl_buffer *buffer)
{
    vx_mutex_lock(&buffer->lock);
    const bool is_shared = buffer->device.cuda != NULL;
    vx_mutex_unlock(&buffer->lock);
    return is_shared;
}

static voxcl_status release_to_cuda(voxcl_buffer *buffer)
{
    vx_block *block = &buffer->device;
    if (!block->cuda->acquired && !block->last_queue)
        return VOXCL_OK;
    VX_TRY(vx_queue_acquire(buffer->context->active, &block->last_queue));
    VX_TRY(vx_cuda_block_set_acquired(block, false));
    VX_TRY(voxcl_context_finish(buffer->context));
    block->last_queue = NULL;
    return VOXCL_OK;
}

voxcl_status vx_buffer_give_to_cuda(voxcl_buffer *buffer, bool in_flight, uint64_t *address)
{
    VX_TRY(vx_enter(buffer));
    vx_mutex_lock(&buffer->lock);
    const voxcl_status status = release_to_cuda(buffer);
    buffer->host_stale = true;
    buffer->device.cuda->in_flight |= in_flight;
    *address = buffer->device.cuda->address;
    vx_mutex_unlock(&buffer->lock);
    return status;
}
