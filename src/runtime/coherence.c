/* Reaching a buffer's contents from either side, with no copy that can be avoided.
 *
 * With two copies, a write on one side makes the other stale. With shared memory, the host holds a
 * map instead. OpenCL lets kernels read what is mapped for reading, so such a map lasts until the
 * device writes; a map for writing lasts until the device does anything. */
#include "runtime/buffer.h"
#include "runtime/cuda/block.h"

static voxcl_status ensure_device(voxcl_buffer *root, vx_queue *queue)
{
    VX_TRY(vx_check_acquired(root->with_gl, "buffer"));
    if (root->user_mapped)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the buffer is mapped; unmap it first");
    if (!root->device.mem) {
        VX_TRY(vx_pool_take(&root->context->owner->device_pool, root->bytes ? root->bytes : 1,
                            &root->device));
        root->pooled = true;
    }
    VX_TRY(vx_queue_acquire(queue, &root->device.last_queue));
    return root->device.cuda ? vx_cuda_block_set_acquired(&root->device, true) : VOXCL_OK;
}

static char *host_copy(const voxcl_buffer *root)
{
    return root->wrapped ? root->wrapped : root->shared ? root->device.host : root->host.host;
}

static void count_transfer(voxcl_buffer *root, bool upload, size_t bytes)
{
    ++*(upload ? &root->uploads : &root->downloads);
    vx_count_transfer(upload ? &root->context->uploads : &root->context->downloads, bytes);
}

static voxcl_status refresh(voxcl_buffer *root, vx_queue *queue, bool upload)
{
    const vx_transfer transfer = {root->context,    queue->handle,
                                  root->device.mem, vx_one_row(0, root->bytes),
                                  host_copy(root),  upload};
    if (root->bytes == 0)
        return VOXCL_OK;
    VX_TRY(vx_transfer_run(&transfer));
    count_transfer(root, upload, root->bytes);
    return VOXCL_OK;
}

static cl_int enqueue_map(voxcl_buffer *root, size_t offset, size_t bytes, voxcl_access access)
{
    static const cl_map_flags flags[] = {[VOXCL_READ] = CL_MAP_READ,
                                         [VOXCL_WRITE] = CL_MAP_WRITE_INVALIDATE_REGION,
                                         [VOXCL_READ_WRITE] = CL_MAP_READ | CL_MAP_WRITE};
    vx_watch *watch = &root->context->watch;
    cl_int code;
    root->mapped_for = access;
    root->mapped = clEnqueueMapBuffer(root->device.last_queue->handle, root->device.mem, CL_TRUE,
                                      flags[access], offset, bytes ? bytes : 1, 0, NULL,
                                      vx_watch_place(watch), &code);
    return vx_watch_enqueued(watch, code);
}

static voxcl_status map(voxcl_buffer *root, size_t offset, size_t bytes, voxcl_access access)
{
    cl_int code;
    VX_TRY(vx_buffer_unmap(root));
    VX_RETRY(root->context, code, enqueue_map(root, offset, bytes, access));
    const voxcl_status status = vx_watch_waited(&root->context->watch, code, "map a buffer");
    /* A map that is held would pass for a good one. */
    if (status != VOXCL_OK && root->mapped &&
        vx_unmap_at_last(root->device.last_queue->handle, root->device.mem, root->mapped))
        root->mapped = NULL;
    return status;
}

voxcl_status vx_buffer_unmap(voxcl_buffer *root)
{
    if (root->mapped)
        VX_TRY(vx_cl(VX_ENQUEUE(&root->context->watch, clEnqueueUnmapMemObject,
                                root->device.last_queue->handle, root->device.mem, root->mapped),
                     "unmap a buffer"));
    root->mapped = NULL;
    return VOXCL_OK;
}

static voxcl_status use_on_host(voxcl_buffer *root, voxcl_access access)
{
    vx_queue *queue = root->device.last_queue ? root->device.last_queue : root->context->active;
    if (root->shared || root->host_stale || root->user_mapped || root->with_gl)
        VX_TRY(ensure_device(root, queue));
    if (root->shared) {
        const bool held = root->mapped && (access == VOXCL_READ || root->mapped_for & VOXCL_WRITE);
        return held ? VOXCL_OK : map(root, 0, root->bytes, access);
    }
    if (!host_copy(root))
        VX_TRY(vx_pool_take(&root->context->owner->host_pool, root->bytes ? root->bytes : 1,
                            &root->host));
    if (root->host_stale && access & VOXCL_READ)
        VX_TRY(refresh(root, queue, false));
    root->host_stale = false;
    root->device_stale |= access != VOXCL_READ;
    return VOXCL_OK;
}

/* From now on the device works on a copy of the caller's memory. */
static voxcl_status stop_sharing(voxcl_buffer *root)
{
    VX_TRY(use_on_host(root, VOXCL_READ));
    VX_TRY(vx_buffer_unmap(root));
    VX_TRY(vx_watch_waited(&root->context->watch, clFinish(root->device.last_queue->handle),
                           "finish the device's work"));
    vx_buffer_drop_device(root);
    root->shared = false;
    root->device_stale = true;
    return VOXCL_OK;
}

/* An `access` of 0 only makes sure that there is a device copy. */
static voxcl_status use_on_device(voxcl_buffer *root, vx_queue *queue, voxcl_access access,
                                  size_t alignment)
{
    if (access & VOXCL_WRITE && root->allowed == VOXCL_READ)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the buffer is read-only; a kernel's pointer to it must be const");
    if (root->shared && (uintptr_t)root->wrapped & (alignment - 1))
        VX_TRY(stop_sharing(root));
    if (root->mapped && !root->user_mapped && (access | root->mapped_for) & VOXCL_WRITE)
        VX_TRY(vx_buffer_unmap(root));
    VX_TRY(ensure_device(root, queue));
    if (root->device_stale && access & VOXCL_READ)
        VX_TRY(refresh(root, queue, true));
    root->device_stale &= access == 0;
    root->host_stale |= access & VOXCL_WRITE && !root->shared;
    return VOXCL_OK;
}

/* Overwriting a sub-buffer leaves the rest of its root to be kept. */
static voxcl_access root_access(const voxcl_buffer *buffer, voxcl_access access)
{
    return access == VOXCL_WRITE && buffer->bytes < buffer->root->bytes ? VOXCL_READ_WRITE : access;
}

voxcl_status vx_buffer_use(voxcl_buffer *buffer, vx_queue *queue, voxcl_access access,
                           size_t alignment, cl_mem *mem)
{
    voxcl_buffer *root = buffer->root;
    vx_mutex_lock(&root->lock);
    const voxcl_status status = use_on_device(root, queue, root_access(buffer, access), alignment);
    *mem = buffer->part ? buffer->part : root->device.mem;
    vx_mutex_unlock(&root->lock);
    return status;
}

cl_mem voxcl_buffer_cl(voxcl_buffer *buffer, voxcl_access access)
{
    cl_mem mem;
    if (vx_enter(buffer) || vx_check_access(access) ||
        vx_buffer_use(buffer, buffer->context->active, access, buffer->context->alignment, &mem))
        return NULL;
    return mem;
}

void *voxcl_buffer_host(voxcl_buffer *buffer, voxcl_access access)
{
    if (vx_enter(buffer) || vx_check_access(access))
        return NULL;
    voxcl_buffer *root = buffer->root;
    vx_mutex_lock(&root->lock);
    char *host =
        use_on_host(root, root_access(buffer, access)) ? NULL : host_copy(root) + buffer->offset;
    vx_mutex_unlock(&root->lock);
    return host;
}

static voxcl_status map_for_user(voxcl_buffer *root, size_t offset, size_t bytes,
                                 voxcl_access access)
{
    const voxcl_access whole = access == VOXCL_WRITE ? vx_write_access(root, bytes) : access;
    VX_TRY(use_on_device(root, root->context->active, whole, 1));
    VX_TRY(map(root, offset, bytes, access));
    root->user_mapped = bytes;
    if (!root->shared && access & VOXCL_READ)
        count_transfer(root, false, bytes);
    return VOXCL_OK;
}

void *voxcl_buffer_map(voxcl_buffer *buffer, size_t offset, size_t bytes, voxcl_access access)
{
    if (vx_buffer_check_range(buffer, offset, bytes) || vx_check_access(access))
        return NULL;
    voxcl_buffer *root = buffer->root;
    vx_mutex_lock(&root->lock);
    void *mapped = map_for_user(root, buffer->offset + offset, bytes, access) ? NULL : root->mapped;
    vx_mutex_unlock(&root->lock);
    return mapped;
}

voxcl_status voxcl_buffer_unmap(voxcl_buffer *buffer)
{
    VX_TRY(vx_enter(buffer));
    voxcl_buffer *root = buffer->root;
    vx_mutex_lock(&root->lock);
    const voxcl_status status = root->user_mapped
                                    ? vx_buffer_unmap(root)
                                    : vx_fail(VOXCL_ERROR_ARGUMENT, "the buffer is not mapped");
    if (status == VOXCL_OK) {
        if (!root->shared && root->mapped_for & VOXCL_WRITE)
            count_transfer(root, true, root->user_mapped);
        root->user_mapped = 0;
    }
    vx_mutex_unlock(&root->lock);
    return status;
}

static voxcl_status transfer_locked(voxcl_buffer *root, vx_transfer *t)
{
    const size_t bytes = vx_rows_bytes(&t->rows);
    const voxcl_access access = t->upload ? vx_write_access(root, bytes) : VOXCL_READ;
    if (t->upload && root->wrapped && root->allowed == VOXCL_READ)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the buffer wraps read-only memory");
    /* A map waits for the queue, which a small upload need not do. */
    if (root->shared ? !t->upload || bytes > VX_SMALL_TRANSFER : !t->upload && root->device_stale) {
        VX_TRY(use_on_host(root, access));
        vx_transfer_in_place(t, host_copy(root));
        return VOXCL_OK;
    }
    vx_queue *queue = root->context->active;
    VX_TRY(use_on_device(root, queue, root->allowed == VOXCL_READ ? VOXCL_READ : access, 1));
    t->queue = queue->handle;
    t->mem = root->device.mem;
    root->host_stale |= t->upload && !root->shared;
    VX_TRY(vx_transfer_run(t));
    if (!root->shared)
        count_transfer(root, t->upload, bytes);
    return VOXCL_OK;
}

static voxcl_status transfer(voxcl_buffer *buffer, const voxcl_rows *rows, void *host, bool upload)
{
    VX_TRY(vx_buffer_check_rows(buffer, rows));
    VX_TRY(vx_require(host, "the host's memory"));
    vx_transfer t = {.context = buffer->context, .rows = *rows, .host = host, .upload = upload};
    t.rows.offset += buffer->offset;
    vx_mutex_lock(&buffer->root->lock);
    const voxcl_status status = transfer_locked(buffer->root, &t);
    vx_mutex_unlock(&buffer->root->lock);
    return status;
}

voxcl_status voxcl_buffer_write_rows(voxcl_buffer *buffer, const voxcl_rows *rows, const void *from)
{
    return transfer(buffer, rows, (void *)from, true);
}

voxcl_status voxcl_buffer_read_rows(voxcl_buffer *buffer, const voxcl_rows *rows, void *to)
{
    return transfer(buffer, rows, to, false);
}

voxcl_status voxcl_buffer_write(voxcl_buffer *buffer, size_t offset, size_t bytes, const void *from)
{
    const voxcl_rows row = vx_one_row(offset, bytes);
    return voxcl_buffer_write_rows(buffer, &row, from);
}

voxcl_status voxcl_buffer_read(voxcl_buffer *buffer, size_t offset, size_t bytes, void *to)
{
    const voxcl_rows row = vx_one_row(offset, bytes);
    return voxcl_buffer_read_rows(buffer, &row, to);
}
