/* Work on buffers that the device does by itself. */
#include "runtime/buffer.h"

voxcl_status voxcl_buffer_copy(voxcl_buffer *to, size_t to_offset, voxcl_buffer *from,
                               size_t from_offset, size_t bytes)
{
    VX_TRY(vx_buffer_check_range(to, to_offset, bytes));
    VX_TRY(vx_buffer_check_range(from, from_offset, bytes));
    VX_TRY(vx_same_context(to->context, from->context, "source buffer"));
    const size_t a = to->offset + to_offset, b = from->offset + from_offset;
    if (to->root == from->root && a < b + bytes && b < a + bytes)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the two ranges of a copy overlap");

    vx_queue *queue = to->context->active;
    cl_mem source, target;
    cl_int code;
    VX_TRY(vx_buffer_use(from->root, queue, VOXCL_READ, 1, &source));
    VX_TRY(vx_buffer_use(to->root, queue, vx_write_access(to->root, bytes), 1, &target));
    VX_RETRY(to->context, code,
             clEnqueueCopyBuffer(queue->handle, source, target, b, a, bytes, 0, NULL, NULL));
    return vx_cl(code, "copy a buffer");
}

voxcl_status voxcl_buffer_clear(voxcl_buffer *buffer)
{
    static const char zeros[64];
    VX_TRY(vx_enter(buffer));
    if (buffer->bytes == 0)
        return VOXCL_OK;
    vx_queue *queue = buffer->context->active;
    cl_mem mem;
    cl_int code;
    VX_TRY(vx_buffer_use(buffer, queue, VOXCL_WRITE, 1, &mem));
    /* Drivers store a pattern at a time, so take the widest that the size and address allow. */
    const size_t bits = buffer->bytes | (uintptr_t)buffer->root->wrapped | sizeof zeros;
    VX_RETRY(buffer->context, code,
             clEnqueueFillBuffer(queue->handle, mem, zeros, bits & -bits, 0, buffer->bytes, 0, NULL,
                                 NULL));
    return vx_cl(code, "clear a buffer");
}
