/* To and from raw OpenCL handles.
 *
 * A `struct _cl_mem *` is a cl_mem, and so on, so this header works with or without <CL/cl.h>.
 * A handle that is given out is borrowed from its owner. A handle that is adopted is retained: the
 * caller keeps, and still releases, its own reference. */
#ifndef VOXCL_RUNTIME_OPENCL_H
#define VOXCL_RUNTIME_OPENCL_H

#include <voxcl/runtime/kernel.h>

VOXCL_BEGIN

struct _cl_platform_id;
struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _cl_program;
struct _cl_kernel;
struct _cl_event;
struct _cl_mem;
struct _cl_sampler;

/* "CL_INVALID_VALUE" for -30, and so on, as static text; "an unknown OpenCL error" for the rest. */
VOXCL_API const char *voxcl_cl_error_name(int32_t code);

VOXCL_API struct _cl_platform_id *voxcl_device_cl_platform(const voxcl_device *device);
VOXCL_API struct _cl_device_id *voxcl_device_cl(const voxcl_device *device);
VOXCL_API struct _cl_context *voxcl_context_cl(const voxcl_context *context);
VOXCL_API struct _cl_command_queue *
voxcl_context_cl_queue(const voxcl_context *context); /* active */
VOXCL_API struct _cl_program *voxcl_program_cl(const voxcl_program *program);
VOXCL_API struct _cl_kernel *voxcl_kernel_cl(const voxcl_kernel *kernel);
VOXCL_API struct _cl_sampler *voxcl_sampler_cl(const voxcl_sampler *sampler);
VOXCL_API struct _cl_event *voxcl_event_cl(const voxcl_event *event);

/* The device copy, brought up to date for work with `access` on the active queue. Ask again after
 * any other use of the buffer. It may be larger than the buffer. */
VOXCL_API struct _cl_mem *voxcl_buffer_cl(voxcl_buffer *buffer, voxcl_access access);
VOXCL_API struct _cl_mem *voxcl_texture_cl(voxcl_texture *texture);

/* A sub-device stands for the device that it is part of. */
VOXCL_API voxcl_device *voxcl_device_adopt(struct _cl_device_id *device);

/* A context over the caller's, with the device of each of `queues`, which must be in order. With a
 * `count` of 0 it makes a queue of its own for each device. */
VOXCL_API voxcl_context *voxcl_context_adopt(struct _cl_context *context,
                                             struct _cl_command_queue *const *queues, size_t count,
                                             const voxcl_context_options *options);

/* Each must belong to `context`. The program must be built, and with -cl-kernel-arg-info if its
 * kernels' arguments are to have names and checks beyond their count. */
VOXCL_API voxcl_program *voxcl_program_adopt(voxcl_context *context, struct _cl_program *program);
VOXCL_API voxcl_buffer *voxcl_buffer_adopt(voxcl_context *context, struct _cl_mem *buffer);
VOXCL_API voxcl_texture *voxcl_texture_adopt(voxcl_context *context, struct _cl_mem *image);
VOXCL_API voxcl_sampler *voxcl_sampler_adopt(voxcl_context *context, struct _cl_sampler *sampler);
VOXCL_API voxcl_event *voxcl_event_adopt(voxcl_context *context, struct _cl_event *event);

/* What the driver says of a memory object. */
typedef struct voxcl_memory_info {
    size_t size;
    const char *type;    /* "buffer", "sub-buffer", "2D image" and so on, as static text */
    uint64_t flags;      /* cl_mem_flags */
    char flag_names[96]; /* "READ_WRITE | USE_HOST_PTR" */
    size_t bytes;
    void *host_pointer;
    struct _cl_context *context;
    uint32_t references;
    uint32_t maps;
    struct _cl_mem *parent; /* of a sub-buffer, with its `offset` there */
    size_t offset;
} voxcl_memory_info;

VOXCL_API voxcl_status voxcl_memory_describe(struct _cl_mem *memory, voxcl_memory_info *info);

VOXCL_END

#endif
