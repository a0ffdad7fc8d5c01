/* Kernels, their arguments and their launches.
 *
 * Each argument is checked against the kernel's real signature, also when the program came from the
 * cache: its kind and address space, and the type and size of a built-in type. Of a struct or a
 * typedef OpenCL tells only the name, so its size is left for the driver to check. */
#ifndef VOXCL_RUNTIME_KERNEL_H
#define VOXCL_RUNTIME_KERNEL_H

#include <voxcl/runtime/buffer.h>
#include <voxcl/runtime/program.h>

VOXCL_BEGIN

typedef struct voxcl_kernel voxcl_kernel;
typedef struct voxcl_texture voxcl_texture;
typedef struct voxcl_sampler voxcl_sampler;

VOXCL_API voxcl_kernel *voxcl_kernel_create(voxcl_program *program, const char *name);

/* The same, to run in `context`, which is the program's own or a sibling of that. */
VOXCL_API voxcl_kernel *voxcl_kernel_create_in(voxcl_context *context, voxcl_program *program,
                                               const char *name);

/* The kernel of that name in `source`, for when the program itself is of no interest. */
VOXCL_API voxcl_kernel *voxcl_kernel_build(voxcl_context *context, const char *source,
                                           const char *name);
VOXCL_API voxcl_kernel *voxcl_kernel_retain(voxcl_kernel *kernel);
VOXCL_API void voxcl_kernel_release(voxcl_kernel *kernel);

typedef enum voxcl_arg_kind {
    VOXCL_ARG_VALUE,   /* `bytes` at `data` */
    VOXCL_ARG_LOCAL,   /* `bytes` of local memory */
    VOXCL_ARG_BUFFER,  /* `data` is a voxcl_buffer, used with `access` */
    VOXCL_ARG_TEXTURE, /* `data` is a voxcl_texture */
    VOXCL_ARG_SAMPLER, /* `data` is a voxcl_sampler */
    VOXCL_ARG_NULL,    /* a null pointer, for a buffer that the kernel does not use */
} voxcl_arg_kind;

/* The functions below make one of each kind. */
typedef struct voxcl_arg {
    voxcl_arg_kind kind;
    voxcl_access access; /* 0 reads a const pointer, and reads and writes any other */
    const void *data;
    size_t bytes;
    voxcl_type type; /* of a value's or a buffer's elements; VOXCL_NO_TYPE leaves it unchecked */
    union {
        int32_t i32;
        uint32_t u32;
        int64_t i64;
        uint64_t u64;
        float f32;
        double f64;
    } scalar; /* the value, where `data` is NULL */
} voxcl_arg;

VOXCL_API voxcl_arg voxcl_arg_int(int32_t value);
VOXCL_API voxcl_arg voxcl_arg_uint(uint32_t value);
VOXCL_API voxcl_arg voxcl_arg_long(int64_t value);
VOXCL_API voxcl_arg voxcl_arg_ulong(uint64_t value);
VOXCL_API voxcl_arg voxcl_arg_float(float value);
VOXCL_API voxcl_arg voxcl_arg_double(double value);

/* Any scalar or vector: a float4 is VOXCL_FLOAT32 and 4. As in OpenCL, 3 lanes take the room of 4.
 */
VOXCL_API voxcl_arg voxcl_arg_vector(voxcl_type type, size_t lanes, const void *values);
VOXCL_API voxcl_arg voxcl_arg_struct(const void *data, size_t bytes);
VOXCL_API voxcl_arg voxcl_arg_local(size_t bytes);
VOXCL_API voxcl_arg voxcl_arg_buffer(voxcl_buffer *buffer);
VOXCL_API voxcl_arg voxcl_arg_texture(voxcl_texture *texture);
VOXCL_API voxcl_arg voxcl_arg_sampler(voxcl_sampler *sampler);

/* A `global` size of 0 leaves that dimension out. Sizes are rounded up to whole work-groups, so the
 * kernel must test its position. The work-group is chosen for you if `local` is all 0. */
typedef struct voxcl_range {
    size_t global[3];
    size_t local[3];
    size_t offset[3];
    bool exact; /* never round up: choose a work-group that divides, or refuse one that does not */
} voxcl_range;

/* Sets all the arguments and enqueues the kernel, as one step, so that threads can share a kernel.
 * `event` may be NULL. */
VOXCL_API voxcl_status voxcl_kernel_run(voxcl_kernel *kernel, const voxcl_arg *args, size_t count,
                                        const voxcl_range *range, voxcl_event **event);

/* Or set arguments one at a time. The kernel keeps each, with a copy of a value or a reference to a
 * handle, until it is set again. One that is refused leaves that argument unset, and a launch with
 * an unset argument is refused and names it. voxcl_kernel_run neither uses nor changes them. */
VOXCL_API voxcl_status voxcl_kernel_set_at(voxcl_kernel *kernel, size_t index, voxcl_arg arg);
VOXCL_API voxcl_status voxcl_kernel_set(voxcl_kernel *kernel, const char *name, voxcl_arg arg);
VOXCL_API voxcl_status voxcl_kernel_launch(voxcl_kernel *kernel, const voxcl_range *range,
                                           voxcl_event **event);

typedef enum voxcl_address_space {
    VOXCL_PRIVATE,
    VOXCL_GLOBAL,
    VOXCL_CONSTANT,
    VOXCL_LOCAL,
} voxcl_address_space;

/* One parameter, as the kernel declares it. */
typedef struct voxcl_kernel_param {
    size_t size;
    const char *name;
    const char *type_name; /* "float4*", "image2d_t" */
    voxcl_arg_kind kind;
    voxcl_address_space space;
    voxcl_access access; /* what the kernel may do to a buffer or a texture */
    voxcl_type type;     /* of a built-in value, or of what a pointer points to */
    size_t lanes;        /* of that; 0 if it is not built in */
} voxcl_kernel_param;

/* Borrowed from the kernel. NULL, and no failure, past the last. */
VOXCL_API const voxcl_kernel_param *voxcl_kernel_param_at(const voxcl_kernel *kernel, size_t index);

/* On the active device. */
typedef struct voxcl_kernel_info {
    size_t size;
    const char *name; /* borrowed from the kernel */
    size_t param_count;
    size_t max_work_group;
    size_t preferred_multiple; /* of a work-group's size */
    size_t required_local[3];  /* from reqd_work_group_size; else 0 */
    uint64_t local_memory;     /* that it declares itself, in bytes */
    uint64_t private_memory;
} voxcl_kernel_info;

VOXCL_API voxcl_status voxcl_kernel_describe(const voxcl_kernel *kernel, voxcl_kernel_info *info);

VOXCL_END

#endif
