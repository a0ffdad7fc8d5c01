/* Textures, which are OpenCL's 2D and 3D image objects, and the samplers that read them. */
#ifndef VOXCL_RUNTIME_TEXTURE_H
#define VOXCL_RUNTIME_TEXTURE_H

#include <voxcl/runtime/kernel.h>

VOXCL_BEGIN

/* Both have OpenCL's own numbers, so a format that is not named here can still be listed. */
typedef enum voxcl_order {
    VOXCL_ANY_ORDER = 0,
    VOXCL_ORDER_R = 0x10B0, /* a kernel finds the value in .x */
    VOXCL_ORDER_A = 0x10B1, /* and here in .w */
    VOXCL_ORDER_RG = 0x10B2,
    VOXCL_ORDER_RGBA = 0x10B5,
    VOXCL_ORDER_BGRA = 0x10B6, /* in memory; a kernel still finds red in .x */
} voxcl_order;

typedef enum voxcl_texel {
    VOXCL_TEXEL_SNORM8 = 0x10D0, /* read_imagef, from -1 to 1 */
    VOXCL_TEXEL_SNORM16 = 0x10D1,
    VOXCL_TEXEL_UNORM8 = 0x10D2, /* read_imagef, from 0 to 1 */
    VOXCL_TEXEL_UNORM16 = 0x10D3,
    VOXCL_TEXEL_INT8 = 0x10D7, /* read_imagei */
    VOXCL_TEXEL_INT16 = 0x10D8,
    VOXCL_TEXEL_INT32 = 0x10D9,
    VOXCL_TEXEL_UINT8 = 0x10DA, /* read_imageui */
    VOXCL_TEXEL_UINT16 = 0x10DB,
    VOXCL_TEXEL_UINT32 = 0x10DC,
    VOXCL_TEXEL_HALF = 0x10DD, /* read_imagef */
    VOXCL_TEXEL_FLOAT = 0x10DE,
} voxcl_texel;

typedef struct voxcl_format {
    voxcl_order order;
    voxcl_texel texel;
} voxcl_format;

/* "RGBA" and "unorm8", as static text; "unknown" for a vendor's own. */
VOXCL_API const char *voxcl_order_name(voxcl_order order);
VOXCL_API const char *voxcl_texel_name(voxcl_texel texel);

/* The formats that every device of the context supports, for 2 or 3 `dimensions` and a kernel's
 * `access`. The table is borrowed for the context's life, and empty on a device without images. */
VOXCL_API voxcl_status voxcl_texture_formats(voxcl_context *context, size_t dimensions,
                                             voxcl_access access, const voxcl_format **formats,
                                             size_t *count);

typedef struct voxcl_texture_options {
    size_t size;
    size_t width, height;
    size_t depth;        /* 0 for 2D */
    voxcl_type type;     /* of up to 32 bits */
    size_t channels;     /* 1 to 4; by default as many as `order` has, or else 1 */
    bool normalized;     /* kernels see 8- and 16-bit integers as floats, up to 1 */
    voxcl_order order;   /* by default the nearest that is supported */
    voxcl_access access; /* by kernels; by default both */

    /* The caller's pixels, for the texture to use in place of its own. They must outlive the
     * texture and the work on it. Call voxcl_texture_host before reading or changing them. */
    void *memory;
    size_t row_pitch, slice_pitch; /* of `memory`, in bytes; by default packed */
} voxcl_texture_options;

/* The format that a texture with these options would have. It holds the pixel type exactly, in the
 * fewest channels that are supported: one channel goes to R, else A, else more; RGB goes to RGBA.
 */
VOXCL_API voxcl_status voxcl_texture_nearest(voxcl_context *context,
                                             const voxcl_texture_options *options,
                                             voxcl_format *format);

VOXCL_API voxcl_texture *voxcl_texture_create(voxcl_context *context,
                                              const voxcl_texture_options *options);
VOXCL_API voxcl_texture *voxcl_texture_retain(voxcl_texture *texture);
VOXCL_API void voxcl_texture_release(voxcl_texture *texture);

typedef struct voxcl_texture_info {
    size_t size;
    size_t width, height, depth; /* depth is 1 for 2D */
    size_t dimensions;
    voxcl_type type;
    size_t channels; /* of the pixels that you write and read; the format may have more */
    voxcl_format format;
    voxcl_access access;
    voxcl_context *context;
} voxcl_texture_info;

/* Borrowed from the texture. */
VOXCL_API const voxcl_texture_info *voxcl_texture_describe(const voxcl_texture *texture);

/* A box of texels, x first, and its layout on the host. A `size` of 0 reaches the texture's end,
 * and a pitch of 0 is packed. A NULL region is the whole texture. */
typedef struct voxcl_region {
    size_t origin[3];
    size_t size[3];
    size_t row_pitch, slice_pitch; /* in bytes */
} voxcl_region;

/* Both wait. The pixels have the texture's `channels`. Any more that the format has are written as
 * 0, and alpha as opaque: 1.0, or an integer type's maximum. */
VOXCL_API voxcl_status voxcl_texture_write(voxcl_texture *texture, const voxcl_region *region,
                                           const void *pixels);
VOXCL_API voxcl_status voxcl_texture_read(voxcl_texture *texture, const voxcl_region *region,
                                          void *pixels);

/* Enqueues a copy of `region` of `from` to `origin` in `to`, which has the same format. A NULL
 * `origin` is the first texel. Within one texture, the two boxes must not overlap. */
VOXCL_API voxcl_status voxcl_texture_copy(voxcl_texture *to, const size_t origin[3],
                                          voxcl_texture *from, const voxcl_region *region);

/* Enqueue a copy of the whole texture from or to packed pixels at `offset` bytes into a buffer. */
VOXCL_API voxcl_status voxcl_texture_from_buffer(voxcl_texture *texture, voxcl_buffer *buffer,
                                                 size_t offset);
VOXCL_API voxcl_status voxcl_texture_to_buffer(voxcl_texture *texture, voxcl_buffer *buffer,
                                               size_t offset);

/* The `memory` of the options, up to date; waits. It stays valid until the texture's next use. */
VOXCL_API void *voxcl_texture_host(voxcl_texture *texture, voxcl_access access);

/* What a read outside the texture gives. */
typedef enum voxcl_addressing {
    VOXCL_CLAMP_TO_EDGE,
    VOXCL_CLAMP_TO_ZERO,
    VOXCL_REPEAT, /* these two need normalized coordinates */
    VOXCL_MIRRORED_REPEAT,
    VOXCL_NEVER_OUTSIDE, /* the kernel's promise */
} voxcl_addressing;

typedef struct voxcl_sampler_options {
    size_t size;
    voxcl_addressing addressing;
    bool linear;     /* interpolate; else take the nearest texel */
    bool normalized; /* coordinates run from 0 to 1 */
} voxcl_sampler_options;

/* `options` may be NULL. */
VOXCL_API voxcl_sampler *voxcl_sampler_create(voxcl_context *context,
                                              const voxcl_sampler_options *options);
VOXCL_API voxcl_sampler *voxcl_sampler_retain(voxcl_sampler *sampler);
VOXCL_API void voxcl_sampler_release(voxcl_sampler *sampler);

VOXCL_END

#endif
