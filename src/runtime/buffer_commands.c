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
             VX_ENQUEUE(&to->context->watch, clEnqueueCopyBuffer, queue->handle, source, target, b,
                        a, bytes));
    return vx_cl(code, "copy a buffer");
}

/* OpenCL takes many planes at once only if each is a whole number of rows. */
static bool has_whole_rows(const voxcl_rows *r)
{
    return r->plane_pitch % r->row_pitch == 0 && r->plane_pitch >= r->rows * r->row_pitch;
}

static cl_int enqueue_rows(vx_watch *watch, cl_command_queue queue, cl_mem to, voxcl_rows a,
                           cl_mem from, voxcl_rows b)
{
    if (a.rows == 1)
        a.row_pitch = b.row_pitch = a.bytes;
    const bool together = a.planes > 1 && has_whole_rows(&a) && has_whole_rows(&b);
    const size_t region[3] = {a.bytes, a.rows, together ? a.planes : 1};
    cl_int code = CL_SUCCESS;
    for (size_t plane = 0; code == CL_SUCCESS && plane < a.planes; plane += region[2])
        code = VX_ENQUEUE(watch, clEnqueueCopyBufferRect, queue, from, to,
                          (size_t[3]){b.offset + plane * b.plane_pitch},
                          (size_t[3]){a.offset + plane * a.plane_pitch}, region, b.row_pitch,
                          together ? b.plane_pitch : 0, a.row_pitch, together ? a.plane_pitch : 0);
    return code;
}

voxcl_status voxcl_buffer_copy_rows(voxcl_buffer *to, const voxcl_rows *to_rows, voxcl_buffer *from,
                                    const voxcl_rows *from_rows)
{
    VX_TRY(vx_buffer_check_rows(to, to_rows));
    VX_TRY(vx_buffer_check_rows(from, from_rows));
    VX_TRY(vx_same_context(to->context, from->context, "source buffer"));
    if (to->root == from->root)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "rows cannot be copied within one buffer");
    if (to_rows->bytes != from_rows->bytes || to_rows->rows != from_rows->rows ||
        to_rows->planes != from_rows->planes)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the two sides of a copy differ in bytes, rows or planes");

    vx_queue *queue = to->context->active;
    cl_mem source, target;
    cl_int code;
    VX_TRY(vx_buffer_use(from, queue, VOXCL_READ, 1, &source));
    VX_TRY(vx_buffer_use(to, queue, vx_write_access(to, vx_rows_bytes(to_rows)), 1, &target));
    VX_RETRY(
        to->context, code,
        enqueue_rows(&to->context->watch, queue->handle, target, *to_rows, source, *from_rows));
    return vx_cl(code, "copy rows of a buffer");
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
             VX_ENQUEUE(&buffer->context->watch, clEnqueueFillBuffer, queue->handle, mem, zeros,
                        bits & -bits, 0, buffer->bytes));
    return vx_cl(code, "clear a buffer");
}
