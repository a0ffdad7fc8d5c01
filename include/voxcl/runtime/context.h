/* Contexts and events.
 *
 * A context has a queue for each of its devices, and work goes to the active one. Work on a device
 * runs in the order in which it was given. Work on a buffer or texture also waits for earlier work
 * on it on other devices. What is made in a context keeps that context alive. The driver's own
 * error reports go to the log, as warnings.
 *
 * Work may fail after it was accepted. The next call that waits for any of the context's work then
 * fails, once, and what that work and any after it wrote is undefined. Threads that share a context
 * can each see it in `failed_commands`. */
#ifndef VOXCL_RUNTIME_CONTEXT_H
#define VOXCL_RUNTIME_CONTEXT_H

#include <voxcl/runtime/device.h>

VOXCL_BEGIN

typedef struct voxcl_context voxcl_context;
typedef struct voxcl_event voxcl_event;

typedef struct voxcl_context_options {
    size_t size;
    bool profile;          /* events carry timings */
    bool copy;             /* transfer even where the device shares the host's memory */
    uint64_t memory_limit; /* the most device memory that buffers and their pool may hold */
} voxcl_context_options;

/* The devices are of one platform, and the first is active. `options` may be NULL. */
VOXCL_API voxcl_context *voxcl_context_create(voxcl_device *const *devices, size_t count,
                                              const voxcl_context_options *options);

/* A context on the one device that voxcl_device_find gives for `choice`. */
VOXCL_API voxcl_context *voxcl_context_open(const char *choice,
                                            const voxcl_context_options *options);

/* A context on the same devices, with its own queues, so that its transfers and kernels overlap
 * those of `context`. They share their pool, its limits and pinned memory, so of the options only
 * `profile` counts. They share programs through voxcl_kernel_create_in. */
VOXCL_API voxcl_context *voxcl_context_create_sibling(voxcl_context *context,
                                                      const voxcl_context_options *options);
VOXCL_API voxcl_context *voxcl_context_retain(voxcl_context *context);

/* The last release waits for the work in flight. */
VOXCL_API void voxcl_context_release(voxcl_context *context);

/* Devices count from 0, in the order in which the context was given them. The active device is
 * the context's, not the calling thread's. */
VOXCL_API size_t voxcl_context_device_count(const voxcl_context *context);
VOXCL_API voxcl_device *voxcl_context_device_at(const voxcl_context *context, size_t index);
VOXCL_API voxcl_device *voxcl_context_device(const voxcl_context *context); /* the active one */
VOXCL_API voxcl_status voxcl_context_activate(voxcl_context *context, size_t index);

/* Starts, or waits for, the work given so far to every device. */
VOXCL_API voxcl_status voxcl_context_flush(voxcl_context *context);
VOXCL_API voxcl_status voxcl_context_finish(voxcl_context *context);

/* An event that completes with the work given so far to the active device. */
VOXCL_API voxcl_event *voxcl_context_marker(voxcl_context *context);

/* Later work on the active device waits for `events`, which are of this context; with a `count` of
 * 0, it waits for the work given so far to every device. The host does not wait. */
VOXCL_API voxcl_status voxcl_context_barrier(voxcl_context *context, voxcl_event *const *events,
                                             size_t count);

/* Gives the pool's idle memory back to the system. */
VOXCL_API voxcl_status voxcl_context_trim(voxcl_context *context);

/* From now on the pool keeps idle memory only while it and that in use come to at most `bytes` on
 * the device, and `host_bytes` for host copies. */
VOXCL_API voxcl_status voxcl_context_limit_pool(voxcl_context *context, uint64_t bytes,
                                                uint64_t host_bytes);

/* Totals since the context was made. */
typedef struct voxcl_counters {
    size_t size;
    uint64_t launches;
    uint64_t compiled; /* programs built from source */
    uint64_t loaded;   /* programs that came from the disk cache */
    uint64_t uploads, uploaded_bytes;
    uint64_t downloads, downloaded_bytes;
    uint64_t allocations; /* of device memory that the pool could not supply */
    uint64_t used_bytes;  /* of device memory, by buffers, now */
    uint64_t idle_bytes;  /* in the pool, now */
    uint64_t peak_bytes;  /* the most of those two together */
    uint64_t
        failed_commands; /* that the driver accepted, and that a wait has found to have failed */
} voxcl_counters;

VOXCL_API voxcl_status voxcl_context_counters(voxcl_context *context, voxcl_counters *counters);

VOXCL_API voxcl_event *voxcl_event_retain(voxcl_event *event);
VOXCL_API void voxcl_event_release(voxcl_event *event);

/* Both fail if the work did. */
VOXCL_API voxcl_status voxcl_event_wait(voxcl_event *event);
VOXCL_API voxcl_status voxcl_event_poll(voxcl_event *event, bool *done);

/* Nanoseconds on the device's clock. */
typedef struct voxcl_timing {
    size_t size;
    uint64_t queued, submitted, started, ended;
} voxcl_timing;

/* Both wait, and need the context's `profile`. `seconds` is from started to ended. */
VOXCL_API voxcl_status voxcl_event_timing(voxcl_event *event, voxcl_timing *timing);
VOXCL_API voxcl_status voxcl_event_seconds(voxcl_event *event, double *seconds);

VOXCL_END

#endif
