#include "runtime/transfer.h"

#include <string.h>

#include "base/parallel.h"
#include "runtime/context.h"

enum {
    LEAST_PIECE = 512 << 10, /* that is worth waking a thread for */
    PAGE = 4096,
    SMALL_ALIGNMENT = 256,
};

/* Joins rows, and planes, that follow one another both in the buffer and on the host. */
static voxcl_rows simplify(voxcl_rows r)
{
    if (r.rows == 1 || (r.plane_pitch == r.rows * r.row_pitch &&
                        r.host_plane_pitch == r.rows * r.host_row_pitch)) {
        if (r.rows == 1) {
            r.row_pitch = r.plane_pitch;
            r.host_row_pitch = r.host_plane_pitch;
        }
        r.rows *= r.planes;
        r.planes = 1;
    }
    if (r.row_pitch == r.bytes && r.host_row_pitch == r.bytes) {
        r.bytes *= r.rows;
        r.rows = 1;
    }
    return r;
}

/* A transfer cut into pieces that each fit a slot. */
typedef struct job {
    vx_transfer whole;
    size_t step[3], steps[3]; /* in bytes, rows and planes */
    size_t count;
    atomic_size_t next;
    char *memory; /* for a transfer in place */
} job;

/* As large as gives every thread the same number of pieces. */
static size_t piece_bytes(const voxcl_rows *rows)
{
    const int64_t bytes = (int64_t)vx_rows_bytes(rows), threads = (int64_t)vx_copier_count();
    const int64_t count = vx_round_up(vx_divide_up(bytes, VX_SLOT_BYTES), threads);
    return (size_t)vx_max(vx_round_up(vx_divide_up(bytes, count), PAGE), LEAST_PIECE);
}

static void plan(job *j)
{
    j->whole.rows = simplify(j->whole.rows);
    const size_t extent[3] = {j->whole.rows.bytes, j->whole.rows.rows, j->whole.rows.planes};
    j->count = 1;
    for (size_t axis = 0, room = piece_bytes(&j->whole.rows); axis < 3; axis++) {
        j->step[axis] = extent[axis] < room ? extent[axis] : room;
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): callers refuse empty transfers */
        j->steps[axis] = (extent[axis] + j->step[axis] - 1) / j->step[axis];
        j->count *= j->steps[axis];
        room /= j->step[axis];
    }
}

static vx_transfer piece_at(const job *j, size_t index)
{
    vx_transfer piece = j->whole;
    voxcl_rows *r = &piece.rows;
    size_t *const extent[3] = {&r->bytes, &r->rows, &r->planes};
    const size_t pitch[3] = {1, r->row_pitch, r->plane_pitch};
    const size_t host_pitch[3] = {1, r->host_row_pitch, r->host_plane_pitch};
    for (size_t axis = 0; axis < 3; index /= j->steps[axis++]) {
        const size_t start = index % j->steps[axis] * j->step[axis], left = *extent[axis] - start;
        *extent[axis] = left < j->step[axis] ? left : j->step[axis];
        r->offset += start * pitch[axis];
        piece.host += start * host_pitch[axis];
    }
    return piece;
}

/* Copies between the host's rows and those at `other`, in the transfer's direction. */
static void copy_rows(const vx_transfer *t, char *other, size_t row_pitch, size_t plane_pitch)
{
    const voxcl_rows *r = &t->rows;
    for (size_t plane = 0; plane < r->planes; plane++)
        for (size_t row = 0; row < r->rows; row++) {
            char *host = t->host + plane * r->host_plane_pitch + row * r->host_row_pitch;
            char *ours = other + plane * plane_pitch + row * row_pitch;
            memcpy(t->upload ? ours : host, t->upload ? host : ours, r->bytes);
        }
}

static void copy_packed(const vx_transfer *t, char *packed)
{
    copy_rows(t, packed, t->rows.bytes, t->rows.bytes * t->rows.rows);
}

static voxcl_status copy_piece(void *user, size_t index)
{
    const job *j = user;
    const vx_transfer piece = piece_at(j, index);
    copy_rows(&piece, j->memory + piece.rows.offset, piece.rows.row_pitch, piece.rows.plane_pitch);
    return VOXCL_OK;
}

void vx_transfer_in_place(const vx_transfer *transfer, void *memory)
{
    job j = {*transfer, .memory = memory};
    plan(&j);
    vx_parallel(j.count, copy_piece, &j);
}

/* `count` rows that are packed on the host and `pitch` apart in the buffer. */
static cl_int enqueue_rows(const vx_transfer *t, char *packed, size_t offset, size_t bytes,
                           size_t count, size_t pitch, cl_event *done)
{
    if (count == 1 || pitch == bytes)
        return t->upload ? clEnqueueWriteBuffer(t->queue, t->mem, CL_FALSE, offset, bytes * count,
                                                packed, 0, NULL, done)
                         : clEnqueueReadBuffer(t->queue, t->mem, CL_FALSE, offset, bytes * count,
                                               packed, 0, NULL, done);
    const size_t origin[3] = {offset % pitch, offset / pitch}, zero[3] = {0};
    const size_t region[3] = {bytes, count, 1};
    return t->upload ? clEnqueueWriteBufferRect(t->queue, t->mem, CL_FALSE, origin, zero, region,
                                                pitch, 0, bytes, 0, packed, 0, NULL, done)
                     : clEnqueueReadBufferRect(t->queue, t->mem, CL_FALSE, origin, zero, region,
                                               pitch, 0, bytes, 0, packed, 0, NULL, done);
}

/* Starts the transfer to or from `packed`. After a failure nothing is left in flight. */
static voxcl_status enqueue(const vx_transfer *t, char *packed, cl_event *done)
{
    voxcl_rows r = t->rows;
    r.host_row_pitch = r.bytes;
    r.host_plane_pitch = r.bytes * r.rows;
    r = simplify(simplify(r));
    cl_int code = CL_SUCCESS;
    for (size_t plane = 0; code == CL_SUCCESS && plane < r.planes; plane++) {
        cl_event *ours = plane + 1 == r.planes ? done : NULL;
        VX_RETRY(t->context, code,
                 enqueue_rows(t, packed + plane * r.host_plane_pitch,
                              r.offset + plane * r.plane_pitch, r.bytes, r.rows, r.row_pitch,
                              ours ? ours : vx_watch_place(&t->context->watch)));
        vx_watch_shared(&t->context->watch, code, ours);
    }
    if (code != CL_SUCCESS) {
        *done = NULL;
        clFinish(t->queue);
    }
    return vx_cl(code, t->upload ? "copy to the device" : "copy from the device");
}

static cl_int failure_of(cl_event failed)
{
    cl_int state = CL_COMPLETE;
    clGetEventInfo(failed, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state < CL_COMPLETE ? state : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

/* Waits for `*event`, if there is one, and lets go of it. Unless its data is `wanted` it may be of
 * an earlier job, whose failure has been reported. */
static voxcl_status settle(const vx_transfer *t, cl_command_queue queue, cl_event *event,
                           bool wanted)
{
    if (!*event)
        return VOXCL_OK;
    cl_int code = clWaitForEvents(1, event);
    if (code != CL_SUCCESS)
        clFinish(queue);
    /* The event has the cause. So may the watch, unless another thread has taken it from there. */
    if (code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        code = wanted ? failure_of(*event) : CL_SUCCESS;
    clReleaseEvent(*event);
    *event = NULL;
    return vx_watch_waited(&t->context->watch, code, "complete a transfer");
}

/* Sets the next piece going, if one is left and nothing has failed. */
static voxcl_status start_piece(job *j, vx_slot *slot, vx_transfer *piece)
{
    const size_t index = j->next++;
    piece->host = NULL;
    if (index >= j->count)
        return VOXCL_OK;
    *piece = piece_at(j, index);
    VX_TRY(vx_slot_pin(slot, piece->context->handle, piece->queue));
    VX_TRY(settle(piece, piece->queue, &slot->busy, false));
    if (piece->upload)
        copy_packed(piece, slot->pinned);
    VX_TRY(enqueue(piece, slot->pinned, &slot->busy));
    return vx_cl(clFlush(piece->queue), "start a transfer");
}

/* Each piece leaves its slot busy, and the thread goes on to fill another. */
static voxcl_status send_pieces(job *j, vx_ring *ring)
{
    voxcl_status status = VOXCL_OK;
    while (status == VOXCL_OK && j->next < j->count) {
        vx_transfer piece;
        vx_slot slot = vx_ring_take(ring);
        status = start_piece(j, &slot, &piece);
        vx_ring_give(ring, slot);
    }
    return status;
}

/* With two slots, one piece crosses the bus while the thread copies another out. */
static voxcl_status receive_through(job *j, vx_slot *slots, size_t count)
{
    vx_transfer pieces[2];
    for (size_t i = 0; i < count; i++)
        VX_TRY(start_piece(j, &slots[i], &pieces[i]));
    for (size_t i = 0; pieces[i].host; i = (i + 1) % count) {
        VX_TRY(settle(&pieces[i], pieces[i].queue, &slots[i].busy, true));
        copy_packed(&pieces[i], slots[i].pinned);
        VX_TRY(start_piece(j, &slots[i], &pieces[i]));
    }
    return VOXCL_OK;
}

static voxcl_status receive_pieces(job *j, vx_ring *ring)
{
    vx_slot slots[2] = {vx_ring_take(ring)};
    const bool enough_for_all = j->count >= 2 * vx_copier_count();
    size_t count = enough_for_all && vx_ring_take_another(ring, &slots[1]) ? 2 : 1;
    const voxcl_status status = receive_through(j, slots, count);
    while (count > 0)
        vx_ring_give(ring, slots[--count]);
    return status;
}

static voxcl_status take_pieces(void *user, size_t thread)
{
    (void)thread;
    job *j = user;
    vx_ring *ring = &j->whole.context->owner->staging.ring;
    if (j->next >= j->count)
        return VOXCL_OK;
    const voxcl_status status = (j->whole.upload ? send_pieces : receive_pieces)(j, ring);
    j->next = j->count; /* so that a failure stops the other threads */
    return status;
}

static voxcl_status run_staged(const vx_transfer *t)
{
    job j = {.whole = *t};
    plan(&j);
    const size_t copiers = vx_copier_count();
    return vx_parallel_among(copiers - 1, j.count < copiers ? j.count : copiers, take_pieces, &j);
}

/* Small transfers follow one another through one slot, so that an upload need not wait for the
 * kernels ahead of it. A queue runs in order, so the last one's event stands for them all. Freeing
 * a copy in an event's callback instead can deadlock NVIDIA's driver. */
static voxcl_status pass_small(const vx_transfer *t, vx_staging *staging)
{
    const size_t bytes = (size_t)vx_round_up((int64_t)vx_rows_bytes(&t->rows), SMALL_ALIGNMENT);
    vx_slot *slot = &staging->small;
    VX_TRY(vx_slot_pin(slot, t->context->handle, t->queue));
    if (!slot->busy || staging->small_queue != t->queue ||
        staging->small_used + bytes > VX_SLOT_BYTES) {
        VX_TRY(settle(t, staging->small_queue, &slot->busy, false));
        staging->small_queue = t->queue;
        staging->small_used = 0;
    }
    char *packed = slot->pinned + staging->small_used;
    staging->small_used += bytes;
    if (t->upload)
        copy_packed(t, packed);
    cl_event done = NULL;
    VX_TRY(enqueue(t, packed, &done));
    if (slot->busy)
        clReleaseEvent(slot->busy);
    slot->busy = done;
    if (!t->upload) {
        VX_TRY(settle(t, t->queue, &slot->busy, true));
        copy_packed(t, packed);
    }
    return VOXCL_OK;
}

static voxcl_status run_small(const vx_transfer *t)
{
    vx_staging *staging = &t->context->staging;
    vx_mutex_lock(&staging->small_lock);
    const voxcl_status status = pass_small(t, staging);
    vx_mutex_unlock(&staging->small_lock);
    return status;
}

voxcl_status vx_transfer_run(const vx_transfer *t)
{
    return vx_rows_bytes(&t->rows) <= VX_SMALL_TRANSFER ? run_small(t) : run_staged(t);
}

void vx_staging_init(vx_staging *staging)
{
    vx_ring_init(&staging->ring);
    vx_mutex_init(&staging->small_lock);
}

void vx_staging_free(vx_staging *staging, cl_command_queue queue)
{
    vx_ring_free(&staging->ring, queue);
    vx_slot_free(&staging->small, queue);
    vx_mutex_free(&staging->small_lock);
}
