/* The runtime: devices, contexts, programs, kernels and buffers, for people who write kernels.
 * The built-in operations run on this same layer. Everything here is thread-safe. */
#ifndef VOXCL_RUNTIME_H
#define VOXCL_RUNTIME_H

#include <voxcl/core.h>

VOXCL_BEGIN

typedef struct voxcl_device voxcl_device;
typedef struct voxcl_context voxcl_context;
typedef struct voxcl_program voxcl_program;
typedef struct voxcl_kernel voxcl_kernel;
typedef struct voxcl_buffer voxcl_buffer;
typedef struct voxcl_event voxcl_event;

/* Best first. */
typedef enum voxcl_device_type {
    VOXCL_DISCRETE_GPU,
    VOXCL_INTEGRATED_GPU,
    VOXCL_ACCELERATOR,
    VOXCL_CPU,
    VOXCL_SIMULATOR,
} voxcl_device_type;

typedef struct voxcl_device_info {
    size_t size;
    size_t index;
    const char *name;
    const char *platform;
    const char *driver_version;
    voxcl_device_type type;
    bool is_default;
    bool shares_host_memory;
    bool has_double;
    uint32_t compute_units;
    uint64_t global_memory;
    uint64_t max_allocation;
    uint64_t local_memory;
    size_t max_work_group;
} voxcl_device_info;

/* The devices of all platforms, borrowed for the life of the process. */
VOXCL_API voxcl_status voxcl_device_count(size_t *count);
VOXCL_API voxcl_device *voxcl_device_at(size_t index);

/* The best device that `choice` matches: an index, part of a name, "gpu" or "cpu". NULL takes
 * $VOXCL_DEVICE, or else the best of all. With no match, the error lists the devices. */
VOXCL_API voxcl_device *voxcl_device_find(const char *choice);
VOXCL_API const voxcl_device_info *voxcl_device_describe(const voxcl_device *device);

typedef struct voxcl_context_options {
    size_t size;
    bool profile; /* events carry timings */
    bool copy;    /* transfer even where the device shares the host's memory */
} voxcl_context_options;

/* Work on a device runs in the order in which it was given. */
VOXCL_API voxcl_context *voxcl_context_create(voxcl_device *const *devices, size_t count,
                                              const voxcl_context_options *options);
VOXCL_API void voxcl_context_release(voxcl_context *context);
VOXCL_API voxcl_status voxcl_context_flush(voxcl_context *context);
VOXCL_API voxcl_status voxcl_context_finish(voxcl_context *context);

typedef struct voxcl_program_options {
    size_t size;
    const char *name;  /* for messages */
    const char *flags; /* for the compiler */
} voxcl_program_options;

/* Builds OpenCL C, or loads it from the disk cache. A failure's message holds the build log. */
VOXCL_API voxcl_program *voxcl_program_create(voxcl_context *context, const char *source,
                                              const voxcl_program_options *options);
VOXCL_API void voxcl_program_release(voxcl_program *program);
VOXCL_API bool voxcl_program_was_cached(const voxcl_program *program);

VOXCL_API voxcl_kernel *voxcl_kernel_create(voxcl_program *program, const char *name);
VOXCL_API void voxcl_kernel_release(voxcl_kernel *kernel);

typedef enum voxcl_access {
    VOXCL_READ = 1,
    VOXCL_WRITE = 2, /* alone, it also says that the old contents do not matter */
    VOXCL_READ_WRITE = 3,
} voxcl_access;

typedef enum voxcl_arg_kind {
    VOXCL_ARG_VALUE,  /* `bytes` at `data` */
    VOXCL_ARG_LOCAL,  /* `bytes` of local memory */
    VOXCL_ARG_BUFFER, /* `data` is a voxcl_buffer, used with `access` */
} voxcl_arg_kind;

typedef struct voxcl_arg {
    voxcl_arg_kind kind;
    voxcl_access access;
    const void *data;
    size_t bytes;
} voxcl_arg;

/* A `global` size of 0 leaves that dimension out. Sizes are rounded up to whole work-groups, which
 * are chosen for you if `local` is all 0. */
typedef struct voxcl_range {
    size_t global[3];
    size_t local[3];
    size_t offset[3];
} voxcl_range;

/* Sets all the arguments and enqueues the kernel, as one step. `event` may be NULL. */
VOXCL_API voxcl_status voxcl_kernel_run(voxcl_kernel *kernel, const voxcl_arg *args, size_t count,
                                        const voxcl_range *range, voxcl_event **event);

VOXCL_API voxcl_status voxcl_event_wait(voxcl_event *event);
VOXCL_API voxcl_status voxcl_event_seconds(voxcl_event *event, double *seconds); /* waits */
VOXCL_API void voxcl_event_release(voxcl_event *event);

/* A buffer has a host copy and a device copy, each made when first needed and refreshed only when
 * stale. Where the device shares the host's memory they are one. A new buffer comes from the
 * context's pool, with undefined contents, and may be released while work on it is in flight. */
VOXCL_API voxcl_buffer *voxcl_buffer_create(voxcl_context *context, size_t bytes);

/* A buffer whose host copy is the caller's memory, which kernels use with `access`. The memory must
 * outlive the buffer and the work on it. */
VOXCL_API voxcl_buffer *voxcl_buffer_wrap(voxcl_context *context, void *memory, size_t bytes,
                                          voxcl_access access);
VOXCL_API voxcl_buffer *voxcl_buffer_retain(voxcl_buffer *buffer);
VOXCL_API void voxcl_buffer_release(voxcl_buffer *buffer);

/* The host copy, up to date; waits if it must. It stays valid for reading until the device next
 * writes the buffer, and for writing until the device next uses it. */
VOXCL_API void *voxcl_buffer_host(voxcl_buffer *buffer, voxcl_access access);

/* `planes` planes of `rows` rows of `bytes`, laid out differently in a buffer and on the host. */
typedef struct voxcl_rows {
    size_t bytes, rows, planes;
    size_t offset, row_pitch, plane_pitch; /* in the buffer */
    size_t host_row_pitch, host_plane_pitch;
} voxcl_rows;

/* Transfers that bypass the host copy. The host's memory is free for other use on return. */
VOXCL_API voxcl_status voxcl_buffer_write_rows(voxcl_buffer *buffer, const voxcl_rows *rows,
                                               const void *from);
VOXCL_API voxcl_status voxcl_buffer_read_rows(voxcl_buffer *buffer, const voxcl_rows *rows,
                                              void *to);

/* Enqueues the setting of every byte to 0. */
VOXCL_API voxcl_status voxcl_buffer_clear(voxcl_buffer *buffer);

VOXCL_END

#endif
