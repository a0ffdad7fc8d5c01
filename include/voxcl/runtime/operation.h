/* Your own kernel as an operation: a node of the lazy graph, among the built-in ones.
 *
 * Declare the kernel's parameters, then call it as any other operation is called (see call.h). Its
 * inputs and outputs are images, small or large, which stay on the device from node to node.
 *
 * The kernel runs once for each time point, with a work-item for each voxel of a box. That box is
 * its first argument, and the arguments of each parameter follow in order. The range is rounded up,
 * so the kernel starts with the test below. docs/kernels.md has the types and helpers that it sees.
 *
 *     kernel void twice(voxcl_box box, global const float *in, voxcl_layout in_at,
 *                       global float *out, voxcl_layout out_at)
 *     {
 *         const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
 *         if (voxcl_inside(box))
 *             out[voxcl_index(out_at, x, y, z)] = 2 * in[voxcl_index(in_at, x, y, z)];
 *     }
 */
#ifndef VOXCL_RUNTIME_OPERATION_H
#define VOXCL_RUNTIME_OPERATION_H

#include <voxcl/call.h>
#include <voxcl/runtime/buffer.h>
#include <voxcl/runtime/program.h>

VOXCL_BEGIN

/* It belongs to one thread until it is first called or registered. After that it cannot change, and
 * any thread may use it. The first failure sticks, so it is enough to check the call's result. */
typedef struct voxcl_operation voxcl_operation;

/* With the kernel arguments of a parameter `p` of type T. A pointer to an input is const, and all
 * but an image are packed, x fastest. */
typedef enum voxcl_data_kind {
    VOXCL_DATA_IMAGE,   /* global T *p, voxcl_layout p_at */
    VOXCL_DATA_TEXTURE, /* image2d_t p, voxcl_layout p_at; image3d_t if the image has a z axis */
    VOXCL_DATA_ARRAY,   /* global T *p, long p_count */
    VOXCL_DATA_LUT,     /* global T *p, long p_count; one-dimensional */
    VOXCL_DATA_MATRIX,  /* global T *p, long p_rows, long p_columns */
    VOXCL_DATA_CONVOLUTION, /* global T *p, long4 p_size, float p_scale */
    VOXCL_DATA_HISTOGRAM,   /* global T *p, long p_bins, float p_lower, float p_upper */
    VOXCL_DATA_REMAP,       /* global T *p, long4 p_size; x, y(, z) of a source voxel as channels */
    VOXCL_DATA_SCALAR,      /* T p; or global T *p where it is written */
    VOXCL_DATA_THRESHOLD,   /* the same */
    VOXCL_DATA_RANGE, /* T p_lower, T p_upper; or global T *p, for both, where it is written */
} voxcl_data_kind;

/* One parameter. A call sets an input by its name: the last three kinds with numbers, an image or
 * texture with an image, and the rest with an image or with text such as "1,2;3,4". A convolution
 * adds the number `NAME_scale`, by default 1, and a histogram the range `NAME_range`. */
typedef struct voxcl_data {
    size_t size;
    const char *name;
    voxcl_data_kind kind;

    /* In (the default), out or in-out. An in-out parameter starts as a copy of its input, which
     * never changes. An in-out texture is two: `p` to read, and then `p_out` to write, each with
     * its layout. An output image starts undefined, and any other output as zeros. */
    voxcl_access access;

    /* An input is converted to this, but an image only to a float type. By default an image keeps
     * its type, a histogram is uint32 and the rest are float32. The kernel sees it as `NAME_type`.
     */
    voxcl_type type;

    const char *help;
    const char *fallback; /* an input's default, as text; for a histogram, that of its range */
    size_t planes;   /* takes an image of this many channels as that many images of one channel */
    bool normalized; /* a texture's integers read as floats */

    /* An output image starts as the input image `like`, by default the call's own input, and any
     * other output as one value. Each size here that is not 0 then replaces that axis, and last
     * `describe`, if there is one, may change anything but the type and the time points. */
    const char *like;
    int64_t width, height, depth, channels;
    void (*describe)(void *user, voxcl_info *output);
    void *user;
} voxcl_data;

/* An operation called `name`, which runs the kernel of that name in `source`. That is compiled when
 * work first needs it. `options` may be NULL. */
VOXCL_API voxcl_operation *voxcl_operation_create(const char *name, const char *source,
                                                  const voxcl_program_options *options);
VOXCL_API voxcl_operation *voxcl_operation_retain(voxcl_operation *operation);
VOXCL_API void voxcl_operation_release(voxcl_operation *operation);

/* Adds the next parameter, and copies its text. The first image or texture that is read is the
 * call's own input, and is not set by name. The box that the kernel covers is the first image or
 * texture that it writes, or else the call's input, or else its first output. */
VOXCL_API voxcl_status voxcl_operation_add(voxcl_operation *operation, const voxcl_data *data);

/* Promises that a voxel of the output needs those of the input images only within `radius`, in x, y
 * and z. The kernel can then be run on tiles, and on just the box that is asked for. */
VOXCL_API voxcl_status voxcl_operation_set_radius(voxcl_operation *operation,
                                                  const int64_t radius[3]);

/* Declares the valid output box: all but `before` and `after` voxels at the two ends of each axis
 * that the image has. The kernel covers only that box, and output images are 0 around it. */
VOXCL_API voxcl_status voxcl_operation_set_valid(voxcl_operation *operation,
                                                 const int64_t before[3], const int64_t after[3]);

/* What the registry says of it. Either may be NULL. */
VOXCL_API voxcl_status voxcl_operation_set_help(voxcl_operation *operation, const char *summary,
                                                const char *details);

/* The kernel's parameter list that the declarations so far stand for. Borrowed until the next. */
VOXCL_API const char *voxcl_operation_signature(const voxcl_operation *operation);

/* Starts a call. `input` may be NULL if the operation reads no image. voxcl_call_images gives the
 * outputs, in the order of their parameters, and voxcl_call_image the first. */
VOXCL_API voxcl_call *voxcl_operation_call(voxcl_operation *operation, voxcl_image *input);

/* Adds it to the registry, in the family "user", for the life of the process, so that
 * voxcl_call_create finds it by name. The name must be free. */
VOXCL_API voxcl_status voxcl_operation_register(voxcl_operation *operation);

VOXCL_END

#endif
