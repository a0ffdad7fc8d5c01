/* Making and releasing buffers. coherence.c keeps their two copies in step. */
#include "runtime/buffer.h"

#include "base/text.h"

voxcl_status vx_check_access(voxcl_access access)
{
    if (access < VOXCL_READ || access > VOXCL_READ_WRITE)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the access is %d; it must be VOXCL_READ, VOXCL_WRITE or VOXCL_READ_WRITE",
                       (int)access);
    return VOXCL_OK;
}

voxcl_status vx_buffer_check_range(const voxcl_buffer *buffer, size_t offset, size_t bytes)
{
    VX_TRY(vx_enter(buffer));
    if (bytes == 0 || offset > buffer->bytes || bytes > buffer->bytes - offset)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "%zu bytes at offset %zu are %s of a buffer of %zu bytes", bytes, offset,
                       bytes ? "out of the bounds" : "no part", buffer->bytes);
    return VOXCL_OK;
}

/* Extends `*span` to `count` items that are `pitch` apart. False if they overlap, or overflow. */
static bool extend(size_t *span, size_t count, size_t pitch)
{
    if (count > 1 && (pitch < *span || pitch > (SIZE_MAX - *span) / (count - 1)))
        return false;
    *span += (count - 1) * pitch;
    return true;
}

voxcl_status vx_buffer_check_rows(const voxcl_buffer *buffer, const voxcl_rows *rows)
{
    VX_TRY(vx_enter(buffer));
    VX_TRY(vx_require(rows, "rows"));
    size_t span = rows->bytes;
    if (rows->bytes == 0 || rows->rows == 0 || rows->planes == 0 ||
        !extend(&span, rows->rows, rows->row_pitch) ||
        !extend(&span, rows->planes, rows->plane_pitch))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "%zu planes of %zu rows of %zu bytes do not fit a row pitch of %zu and a "
                       "plane pitch of %zu",
                       rows->planes, rows->rows, rows->bytes, rows->row_pitch, rows->plane_pitch);
    return vx_buffer_check_range(buffer, rows->offset, span);
}

/* Some drivers do not enforce their own maximum, and fail later, or not at all. */
static voxcl_status check_size(const voxcl_context *context, size_t bytes)
{
    VX_TRY(vx_enter(context));
    if (bytes > context->owner->device_pool.largest)
        return vx_fail(VOXCL_ERROR_MEMORY,
                       "a buffer of %zu bytes is larger than the device's largest allocation, %llu "
                       "bytes",
                       bytes, (unsigned long long)context->owner->device_pool.largest);
    return VOXCL_OK;
}

static voxcl_buffer *new_buffer(voxcl_context *context, size_t bytes)
{
    voxcl_buffer *buffer = check_size(context, bytes) ? NULL : vx_alloc(1, sizeof *buffer);
    if (!buffer)
        return NULL;
    buffer->refs = 1;
    buffer->context = voxcl_context_retain(context);
    buffer->root = buffer;
    buffer->bytes = bytes;
    buffer->allowed = VOXCL_READ_WRITE;
    vx_mutex_init(&buffer->lock);
    return buffer;
}

static voxcl_buffer *unless_failed(voxcl_buffer *buffer, voxcl_status status)
{
    if (status == VOXCL_OK)
        return buffer;
    voxcl_buffer_release(buffer);
    return NULL;
}

voxcl_buffer *voxcl_buffer_create(voxcl_context *context, size_t bytes)
{
    voxcl_buffer *buffer = new_buffer(context, bytes);
    if (buffer)
        buffer->shared = context->shared;
    return buffer;
}

voxcl_buffer *voxcl_buffer_from(voxcl_context *context, const void *data, size_t bytes)
{
    voxcl_buffer *buffer = voxcl_buffer_create(context, bytes);
    return buffer && bytes ? unless_failed(buffer, voxcl_buffer_write(buffer, 0, bytes, data))
                           : buffer;
}

/* OpenCL leaves work on overlapping CL_MEM_USE_HOST_PTR ranges undefined, so the first to wrap a
 * range works in place, and any other gets a copy. */
static voxcl_status claim_memory(voxcl_buffer *buffer)
{
    voxcl_context *context = buffer->context;
    const uintptr_t start = (uintptr_t)buffer->wrapped;
    bool overlaps = false;
    vx_mutex_lock(&context->lock);
    for (size_t i = 0; i < context->wrapped.count; i++) {
        const voxcl_buffer *other = context->wrapped.items[i];
        overlaps |= start < (uintptr_t)other->wrapped + other->bytes &&
                    (uintptr_t)other->wrapped < start + buffer->bytes;
    }
    const voxcl_status status = overlaps ? VOXCL_OK : VX_PUSH(context->wrapped, buffer);
    vx_mutex_unlock(&context->lock);
    if (overlaps || status != VOXCL_OK)
        return status;

    cl_int code;
    const cl_mem_flags flags = buffer->allowed == VOXCL_READ ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    buffer->shared = true;
    buffer->device_stale = false;
    buffer->device.host = buffer->wrapped;
    buffer->device.mem = clCreateBuffer(context->handle, flags | CL_MEM_USE_HOST_PTR, buffer->bytes,
                                        buffer->wrapped, &code);
    return vx_cl(code, "wrap the caller's memory");
}

static void yield_memory(const voxcl_buffer *buffer)
{
    voxcl_context *context = buffer->context;
    vx_mutex_lock(&context->lock);
    for (size_t i = 0; i < context->wrapped.count; i++)
        if (context->wrapped.items[i] == buffer)
            context->wrapped.items[i] = context->wrapped.items[--context->wrapped.count];
    vx_mutex_unlock(&context->lock);
}

voxcl_buffer *voxcl_buffer_wrap(voxcl_context *context, void *memory, size_t bytes,
                                voxcl_access access)
{
    if (vx_enter(context) || vx_require(memory, "the memory to wrap") || vx_check_access(access))
        return NULL;
    voxcl_buffer *buffer = voxcl_buffer_create(context, bytes);
    if (!buffer || bytes == 0)
        return buffer;
    buffer->wrapped = memory;
    buffer->allowed = access;
    buffer->shared = false;
    buffer->device_stale = true;
    return context->shared ? unless_failed(buffer, claim_memory(buffer)) : buffer;
}

voxcl_buffer *voxcl_buffer_adopt(voxcl_context *context, cl_mem mem)
{
    voxcl_memory_info info = {.size = sizeof info};
    if (vx_enter(context) || voxcl_memory_describe(mem, &info) ||
        vx_context_check_owner(context, info.context, "cl_mem"))
        return NULL;
    if (!vx_ends_with(info.type, "buffer") || vx_contains(info.type, "image")) {
        vx_set_error(VOXCL_ERROR_ARGUMENT, "the cl_mem is a %s, not a buffer", info.type);
        return NULL;
    }
    voxcl_buffer *buffer = new_buffer(context, info.bytes);
    if (!buffer || !unless_failed(buffer, vx_cl(clRetainMemObject(mem), "retain the buffer")))
        return NULL;
    buffer->device.mem = mem;
    buffer->allowed = vx_flags_access(info.flags);
    buffer->host_stale = true;
    return buffer;
}

static voxcl_status make_part(voxcl_buffer *part)
{
    voxcl_context *context = part->context;
    if (part->offset % context->alignment)
        return vx_fail(
            VOXCL_ERROR_ARGUMENT,
            "a sub-buffer cannot start at offset %zu: the device needs a multiple of %zu",
            part->offset, context->alignment);
    cl_mem whole;
    cl_int code;
    VX_TRY(vx_buffer_use(part->root, context->active, 0, context->alignment, &whole));
    const cl_buffer_region region = {part->offset, part->bytes};
    part->part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    return vx_cl(code, "create a sub-buffer");
}

voxcl_buffer *voxcl_buffer_part(voxcl_buffer *buffer, size_t offset, size_t bytes)
{
    if (vx_buffer_check_range(buffer, offset, bytes))
        return NULL;
    voxcl_buffer *part = new_buffer(buffer->context, bytes);
    if (!part)
        return NULL;
    part->root = voxcl_buffer_retain(buffer->root);
    part->offset = buffer->offset + offset;
    return unless_failed(part, make_part(part));
}

voxcl_buffer *voxcl_buffer_retain(voxcl_buffer *buffer)
{
    if (buffer)
        vx_ref(&buffer->refs);
    return buffer;
}

void vx_buffer_drop_device(voxcl_buffer *root)
{
    if (root->wrapped && root->shared)
        yield_memory(root);
    if (root->pooled)
        vx_pool_give(&root->context->owner->device_pool, &root->device);
    else if (root->device.mem)
        clReleaseMemObject(root->device.mem);
    root->device = (vx_block){0};
}

static void destroy(voxcl_buffer *buffer)
{
    if (buffer->part)
        clReleaseMemObject(buffer->part);
    if (buffer->mapped &&
        !vx_unmap_at_last(buffer->device.last_queue->handle, buffer->device.mem, buffer->mapped) &&
        buffer->pooled) { /* it is of no use to the pool while it is mapped */
        vx_pool_disown(&buffer->context->owner->device_pool, &buffer->device);
        buffer->pooled = false;
    }
    vx_buffer_drop_device(buffer);
    vx_pool_give(&buffer->context->owner->host_pool, &buffer->host);
    voxcl_context_release(buffer->context);
    vx_mutex_free(&buffer->lock);
    free(buffer);
}

void voxcl_buffer_release(voxcl_buffer *buffer)
{
    while (buffer && vx_drop(&buffer->refs)) {
        voxcl_buffer *parent = buffer->root == buffer ? NULL : buffer->root;
        destroy(buffer);
        buffer = parent;
    }
}

size_t voxcl_buffer_size(const voxcl_buffer *buffer)
{
    return buffer ? buffer->bytes : 0;
}

voxcl_status voxcl_buffer_get_state(voxcl_buffer *buffer, voxcl_buffer_state *state)
{
    VX_TRY(vx_enter(buffer));
    voxcl_buffer *root = buffer->root;
    vx_mutex_lock(&root->lock);
    const voxcl_buffer_state now = {
        .shared = root->shared,
        .host_stale = root->host_stale,
        .device_stale = root->device_stale,
        .uploads = root->uploads,
        .downloads = root->downloads,
    };
    vx_mutex_unlock(&root->lock);
    return vx_struct_out(state, &now, sizeof now);
}
