/* The insides of a context, for the rest of the runtime. */
#ifndef VX_RUNTIME_CONTEXT_H
#define VX_RUNTIME_CONTEXT_H

#include "runtime/device.h"
#include "runtime/pool.h"
#include "runtime/store.h"
#include "runtime/transfer.h"
#include "runtime/watch.h"

typedef struct vx_queue {
    voxcl_device *device;
    cl_device_id id; /* differs from the device's for an adopted sub-device */
    cl_command_queue handle;
} vx_queue;

typedef struct vx_transfer_count {
    atomic_uint_fast64_t count, bytes;
} vx_transfer_count;

typedef struct vx_formats {
    voxcl_format *items; /* NULL until the driver has been asked */
    size_t count;
} vx_formats;

struct voxcl_context {
    vx_refs refs;
    cl_context handle;
    vx_queue *queues;
    size_t queue_count;
    vx_queue *_Atomic active;
    bool shared;   /* every device works in the host's memory */
    bool was_kept; /* `handle` comes from cuda/kept_contexts.h, and goes back there */
    bool shares_gl;
    size_t alignment;

    voxcl_context *owner; /* whose pools it uses: itself, unless it is a sibling */
    vx_pool device_pool, host_pool;
    vx_staging staging;
    vx_store store;
    vx_watch watch;

    vx_mutex lock;                   /* guards the next two */
    vx_formats formats[2][3];        /* by dimensions and access */
    VX_LIST(voxcl_buffer *) wrapped; /* the buffers that work in the caller's memory, in place */

    atomic_uint_fast64_t launches, compiled, loaded;
    vx_transfer_count uploads, downloads;
};

/* voxcl_context_create, with more cl_context_properties: up to 3 pairs, then 0. */
voxcl_context *vx_context_create(voxcl_device *const *devices, size_t count,
                                 const voxcl_context_options *options,
                                 const cl_context_properties *more);

/* Makes later work on `queue` wait for the work given so far to `earlier`. */
voxcl_status vx_queue_follow(const vx_queue *queue, const vx_queue *earlier);

/* Orders the work on one memory object, which was last used on `*last`, across queues. */
static inline voxcl_status vx_queue_acquire(vx_queue *queue, vx_queue **last)
{
    if (*last && *last != queue)
        VX_TRY(vx_queue_follow(queue, *last));
    *last = queue;
    return VOXCL_OK;
}

/* Drivers allocate lazily, so any enqueue can run out of memory. True if `code` says so and some
 * has now been freed: the call is worth one more try. */
bool vx_context_recover(voxcl_context *context, cl_int code);

/* Sets `code` to the result of `call`, which is made again if that may help. */
#define VX_RETRY(context, code, call)                                                              \
    do {                                                                                           \
        if (((code) = (call)) != CL_SUCCESS && vx_context_recover(context, code))                  \
            (code) = (call);                                                                       \
    } while (0)

/* Unmaps memory whose contents no longer matter, and whose owner has no later chance. */
static inline bool vx_unmap_at_last(cl_command_queue queue, cl_mem mem, void *mapped)
{
    for (int attempt = 0; attempt < 2; attempt++)
        if (clEnqueueUnmapMemObject(queue, mem, mapped, 0, NULL, NULL) == CL_SUCCESS)
            return true;
    return false;
}

static inline void vx_count_transfer(vx_transfer_count *total, size_t bytes)
{
    total->count++;
    total->bytes += bytes;
}

static inline voxcl_status vx_same_context(const voxcl_context *context, const voxcl_context *owner,
                                           const char *what)
{
    return owner == context
               ? VOXCL_OK
               : vx_fail(VOXCL_ERROR_ARGUMENT, "the %s belongs to another context", what);
}

/* Fails unless `owner`, the context of the `what` that the caller gave, is this one. */
voxcl_status vx_context_check_owner(const voxcl_context *context, cl_context owner,
                                    const char *what);

/* Takes over the reference to `handle`, even if it fails. */
voxcl_event *vx_event_wrap(voxcl_context *context, cl_event handle);

#endif
