/* Events, and the markers and barriers that order work by them. */
#include "runtime/context.h"

struct voxcl_event {
    vx_refs refs;
    voxcl_context *context;
    cl_event handle;
};

voxcl_event *vx_event_wrap(voxcl_context *context, cl_event handle)
{
    voxcl_event *event = vx_alloc(1, sizeof *event);
    if (!event) {
        clReleaseEvent(handle);
        return NULL;
    }
    event->refs = 1;
    event->context = voxcl_context_retain(context);
    event->handle = handle;
    return event;
}

static voxcl_status query(cl_event handle, cl_event_info what, void *value, size_t size)
{
    return vx_cl(clGetEventInfo(handle, what, size, value, NULL), "query an event");
}

static voxcl_status check_owner(const voxcl_context *context, cl_event handle)
{
    cl_context owner = NULL;
    VX_TRY(query(handle, CL_EVENT_CONTEXT, &owner, sizeof(cl_context)));
    return vx_context_check_owner(context, owner, "event");
}

/* Work may wait in its queue for ever unless that is flushed. A user event has no queue. */
static voxcl_status flush_queue_of(cl_event handle)
{
    cl_command_queue queue = NULL;
    VX_TRY(query(handle, CL_EVENT_COMMAND_QUEUE, &queue, sizeof(cl_command_queue)));
    return queue ? vx_cl(clFlush(queue), "start the device's work") : VOXCL_OK;
}

voxcl_event *voxcl_event_adopt(voxcl_context *context, cl_event handle)
{
    if (vx_enter(context) || vx_require(handle, "the cl_event") || check_owner(context, handle) ||
        vx_cl(clRetainEvent(handle), "retain the event"))
        return NULL;
    return vx_event_wrap(context, handle);
}

voxcl_event *voxcl_event_retain(voxcl_event *event)
{
    if (event)
        vx_ref(&event->refs);
    return event;
}

void voxcl_event_release(voxcl_event *event)
{
    if (!event || !vx_drop(&event->refs))
        return;
    clReleaseEvent(event->handle);
    voxcl_context_release(event->context);
    free(event);
}

cl_event voxcl_event_cl(const voxcl_event *event)
{
    return vx_enter(event) ? NULL : event->handle;
}

static voxcl_status get_state(const voxcl_event *event, cl_int *state)
{
    VX_TRY(query(event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS, state, sizeof *state));
    return *state > CL_COMPLETE
               ? VOXCL_OK
               : vx_watch_waited(&event->context->watch, *state, "complete the device's work");
}

voxcl_status voxcl_event_poll(voxcl_event *event, bool *done)
{
    cl_int state = CL_QUEUED;
    VX_TRY(vx_enter(event));
    VX_TRY(vx_require(done, "done"));
    const voxcl_status status = get_state(event, &state);
    *done = state <= CL_COMPLETE;
    return status == VOXCL_OK && !*done ? flush_queue_of(event->handle) : status;
}

voxcl_status voxcl_event_wait(voxcl_event *event)
{
    VX_TRY(vx_enter(event));
    cl_int state;
    const cl_int code = clWaitForEvents(1, &event->handle);
    VX_TRY(get_state(event, &state)); /* this names the cause, where the wait only says "failed" */
    return vx_cl(code, "wait for the device");
}

voxcl_status voxcl_event_timing(voxcl_event *event, voxcl_timing *timing)
{
    static const cl_profiling_info moments[] = {
        CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START,
        CL_PROFILING_COMMAND_END};
    cl_ulong times[VX_COUNT(moments)];
    VX_TRY(voxcl_event_wait(event));
    for (size_t i = 0; i < VX_COUNT(moments); i++) {
        const cl_int code =
            clGetEventProfilingInfo(event->handle, moments[i], sizeof *times, &times[i], NULL);
        if (code == CL_PROFILING_INFO_NOT_AVAILABLE)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "the event has no timings: set `profile` in the context's options");
        VX_TRY(vx_cl(code, "read an event's timings"));
    }
    const voxcl_timing ours = {sizeof ours, times[0], times[1], times[2], times[3]};
    return vx_struct_out(timing, &ours, sizeof ours);
}

voxcl_status voxcl_event_seconds(voxcl_event *event, double *seconds)
{
    voxcl_timing timing = {.size = sizeof timing};
    VX_TRY(voxcl_event_timing(event, &timing));
    VX_TRY(vx_require(seconds, "seconds"));
    *seconds = 1e-9 * (double)(timing.ended - timing.started);
    return VOXCL_OK;
}

static voxcl_status mark(const vx_queue *queue, cl_event *marker)
{
    return vx_cl(clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, marker), "enqueue a marker");
}

static voxcl_status wait_for(const vx_queue *queue, cl_event handle)
{
    VX_TRY(flush_queue_of(handle));
    return vx_cl(clEnqueueBarrierWithWaitList(queue->handle, 1, &handle, NULL),
                 "enqueue a barrier");
}

voxcl_status vx_queue_follow(const vx_queue *queue, const vx_queue *earlier)
{
    cl_event marker;
    VX_TRY(mark(earlier, &marker));
    const voxcl_status status = wait_for(queue, marker);
    clReleaseEvent(marker);
    return status;
}

voxcl_event *voxcl_context_marker(voxcl_context *context)
{
    cl_event marker;
    return vx_enter(context) || mark(context->active, &marker) ? NULL
                                                               : vx_event_wrap(context, marker);
}

voxcl_status voxcl_context_barrier(voxcl_context *context, voxcl_event *const *events, size_t count)
{
    VX_TRY(vx_enter(context));
    const vx_queue *queue = context->active;
    for (size_t i = 0; i < count; i++) {
        VX_TRY(vx_enter(events ? events[i] : NULL));
        VX_TRY(check_owner(context, events[i]->handle));
    }
    for (size_t i = 0; i < count; i++)
        VX_TRY(wait_for(queue, events[i]->handle));
    for (size_t i = 0; count == 0 && i < context->queue_count; i++)
        if (&context->queues[i] != queue)
            VX_TRY(vx_queue_follow(queue, &context->queues[i]));
    return VOXCL_OK;
}
