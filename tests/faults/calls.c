/* OpenCL functions that can fail, and that keep the ledger. */
#include "calls.h"

#include <string.h>

#include "fault.h"
#include "ledger.h"

static cl_icd_dispatch driver;

#define DECLARE(function, ...) static kind function##_kind = {.name = #function, .of_driver = true};
ALL_CALLS(DECLARE)

kind *kind_at(size_t index)
{
#define ADDRESS(function, ...) &function##_kind,
    static kind *const kinds[] = {&host_allocation, &new_thread, &lost_command,
                                  ALL_CALLS(ADDRESS) NULL};
    return kinds[index];
}

#define PLAIN(name, n, ...)                                                                        \
    static cl_int faulty_##name(PARAMS_##n(__VA_ARGS__))                                           \
    {                                                                                              \
        const cl_int code = strike(&name##_kind);                                                  \
        return code ? code : driver.name(ARGS_##n);                                                \
    }
PLAIN_CALLS(PLAIN)

#define QUERY(name, n, ...)                                                                        \
    static cl_int faulty_##name(PARAMS_##n(__VA_ARGS__), cl_uint what, size_t room, void *value,   \
                                size_t *size)                                                      \
    {                                                                                              \
        const cl_int code = strike(&name##_kind);                                                  \
        return code ? code : driver.name(ARGS_##n, what, room, value, size);                       \
    }
QUERIES(QUERY)

#define MAKER(name, type, n, ...)                                                                  \
    static type faulty_##name(PARAMS_##n(__VA_ARGS__), cl_int *place)                              \
    {                                                                                              \
        cl_int code = strike(&name##_kind);                                                        \
        type object = code ? NULL : driver.name(ARGS_##n, &code);                                  \
        ledger_retain(object, #name);                                                              \
        if (place)                                                                                 \
            *place = code;                                                                         \
        return object;                                                                             \
    }
MAKERS(MAKER)

#define RETAIN(name, type)                                                                         \
    static cl_int faulty_##name(type object)                                                       \
    {                                                                                              \
        const cl_int code = strike(&name##_kind);                                                  \
        ledger_retain(code ? NULL : object, #name);                                                \
        return code ? code : driver.name(object);                                                  \
    }
RETAINS(RETAIN)

/* No caller could do anything about an object that stays, so it goes all the same, and so does a
 * map that cannot be ended. */
#define RELEASE(name, type)                                                                        \
    static cl_int faulty_##name(type object)                                                       \
    {                                                                                              \
        const mapping owed = ledger_release(object);                                               \
        if (owed.map)                                                                              \
            driver.clEnqueueUnmapMemObject(owed.queue, owed.memory, owed.map, 0, NULL, NULL);      \
        const cl_int code = driver.name(object);                                                   \
        return code ? code : strike(&name##_kind);                                                 \
    }
RELEASES(RELEASE)

/* Only its own event tells of a lost command, as on AMD's driver. The kernels behind it would work
 * on rubbish, which a CPU does not survive, so they do nothing until the library could know. */
static struct {
    _Atomic(cl_command_queue) queue;
    atomic_bool waited, asked;
} spoilt;

static bool is_spoilt(cl_command_queue queue)
{
    return queue == spoilt.queue && !(spoilt.waited && spoilt.asked);
}

static void note_wait(cl_command_queue queue)
{
    if (queue == spoilt.queue)
        spoilt.waited = true;
}

static cl_int give_event(cl_int code, cl_event *event, cl_int failure, const char *maker)
{
    if (code == CL_SUCCESS && event) {
        ledger_retain(*event, maker);
        ledger_fail(*event, failure);
    }
    return code;
}

static cl_int lose(cl_command_queue queue, cl_int failure, cl_event *event, const char *maker)
{
    if (failure) {
        spoilt.waited = spoilt.asked = false;
        spoilt.queue = queue;
    }
    /* The command might have been one that blocks. */
    const cl_int code = driver.clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
    driver.clFinish(queue);
    return give_event(code, event, failure, maker);
}

#define COMMAND(name, n, ...)                                                                      \
    static cl_int faulty_##name(cl_command_queue queue, PARAMS_##n(__VA_ARGS__), cl_uint count,    \
                                const cl_event *list, cl_event *event)                             \
    {                                                                                              \
        const cl_int code = strike(&name##_kind), lost = code ? 0 : strike(&lost_command);         \
        if (code)                                                                                  \
            return code;                                                                           \
        if (lost || (&name##_kind == &clEnqueueNDRangeKernel_kind && is_spoilt(queue)))            \
            return lose(queue, lost, event, #name);                                                \
        return give_event(driver.name(queue, ARGS_##n, count, list, event), event, 0, #name);      \
    }
COMMANDS(COMMAND)

/* These, and maps, take effect even when lost, since only their events can show it. */
#define ORDERING(name, ...)                                                                        \
    static cl_int faulty_##name(cl_command_queue queue, cl_uint count, const cl_event *list,       \
                                cl_event *event)                                                   \
    {                                                                                              \
        const cl_int code = strike(&name##_kind);                                                  \
        return code ? code                                                                         \
                    : give_event(driver.name(queue, count, list, event), event,                    \
                                 strike(&lost_command), #name);                                    \
    }
ORDERINGS(ORDERING)

static void *mapped(void *map, cl_command_queue queue, cl_mem memory, cl_map_flags flags,
                    cl_event *event)
{
    if (map) {
        ledger_map(memory, flags);
        note_wait(queue);
        give_event(CL_SUCCESS, event, strike(&lost_command), "a map's event");
    }
    return map;
}

static void *faulty_clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks,
                                       cl_map_flags flags, size_t offset, size_t bytes,
                                       cl_uint count, const cl_event *list, cl_event *event,
                                       cl_int *code)
{
    if ((*code = strike(&clEnqueueMapBuffer_kind)))
        return NULL;
    return mapped(driver.clEnqueueMapBuffer(queue, memory, blocks, flags, offset, bytes, count,
                                            list, event, code),
                  queue, memory, flags, event);
}

static void *faulty_clEnqueueMapImage(cl_command_queue queue, cl_mem memory, cl_bool blocks,
                                      cl_map_flags flags, const size_t *origin, const size_t *size,
                                      size_t *row_pitch, size_t *slice_pitch, cl_uint count,
                                      const cl_event *list, cl_event *event, cl_int *code)
{
    if ((*code = strike(&clEnqueueMapImage_kind)))
        return NULL;
    return mapped(driver.clEnqueueMapImage(queue, memory, blocks, flags, origin, size, row_pitch,
                                           slice_pitch, count, list, event, code),
                  queue, memory, flags, event);
}

static cl_int faulty_clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *map,
                                             cl_uint count, const cl_event *list, cl_event *event)
{
    const cl_int code = strike(&clEnqueueUnmapMemObject_kind);
    if (code == LASTING_CODE)
        ledger_refuse_unmap((mapping){queue, memory, map});
    if (code)
        return code;
    ledger_unmap(memory);
    return give_event(driver.clEnqueueUnmapMemObject(queue, memory, map, count, list, event), event,
                      strike(&lost_command), "clEnqueueUnmapMemObject");
}

static cl_int faulty_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const cl_int code = strike(&clSetKernelArg_kind);
    void *handle = NULL;
    if (value && size == sizeof handle)
        memcpy(&handle, value, size);
    ledger_give_to_kernel(handle);
    return code ? code : driver.clSetKernelArg(kernel, index, size, value);
}

static cl_int faulty_clGetEventInfo(cl_event event, cl_event_info what, size_t room, void *value,
                                    size_t *size)
{
    cl_int code = strike(&clGetEventInfo_kind);
    if (code || (code = driver.clGetEventInfo(event, what, room, value, size)) ||
        what != CL_EVENT_COMMAND_EXECUTION_STATUS)
        return code;
    cl_int *state = value;
    if (*state == CL_COMPLETE && (*state = ledger_failure(event)))
        spoilt.asked = true;
    return CL_SUCCESS;
}

/* A wait that fails has still seen the work to its end, as when it reports a kernel's crash. */
static cl_int faulty_clWaitForEvents(cl_uint count, const cl_event *events)
{
    cl_int code = driver.clWaitForEvents(count, events);
    for (cl_uint i = 0; i < count; i++) {
        cl_command_queue queue = NULL;
        driver.clGetEventInfo(events[i], CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
        note_wait(queue);
        if (ledger_failure(events[i]))
            code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    return code ? code : strike(&clWaitForEvents_kind);
}

static cl_int faulty_clFinish(cl_command_queue queue)
{
    const cl_int code = driver.clFinish(queue);
    note_wait(queue);
    return code ? code : strike(&clFinish_kind);
}

void mend_queues(void)
{
    spoilt.queue = NULL;
}

void install_faults(cl_icd_dispatch *table)
{
    driver = *table;
#define INSTALL(name, ...) table->name = faulty_##name;
    ALL_CALLS(INSTALL)
}
