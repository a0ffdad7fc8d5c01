/* Working on OpenGL's textures and buffers, under EGL or GLX. Windows is not supported yet.
 *
 * Where the driver has cl_khr_gl_sharing for the GL context, the two share memory. Elsewhere the
 * same calls copy. voxcl does not link against GL: it uses the library that the program has loaded,
 * for OpenGL 3.1 or OpenGL ES 3.1 and later.
 *
 * These calls need the GL context to be current on the calling thread. They leave its state as they
 * found it, but for its error flags, which they clear. */
#ifndef VOXCL_RUNTIME_GL_H
#define VOXCL_RUNTIME_GL_H

#include <voxcl/runtime/texture.h>

VOXCL_BEGIN

typedef struct voxcl_gl_object voxcl_gl_object;

/* A context for the current GL context. `choice` is as for voxcl_device_find, but if nothing
 * chooses a device, one that can share comes first. The `copy` option forces the copying path. */
VOXCL_API voxcl_context *voxcl_gl_context(const char *choice, const voxcl_context_options *options);

/* Which path a context takes. Any context may wrap GL's objects; all others copy. */
VOXCL_API bool voxcl_gl_context_shares(const voxcl_context *context);

/* `target` is GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE or GL_TEXTURE_3D, and the texture's level 0 is
 * used. The GL object must have its storage, and keep it while it is wrapped. */
VOXCL_API voxcl_gl_object *voxcl_gl_wrap_texture(voxcl_context *context, uint32_t target,
                                                 uint32_t name, voxcl_access access);
VOXCL_API voxcl_gl_object *voxcl_gl_wrap_buffer(voxcl_context *context, uint32_t name,
                                                voxcl_access access);

/* Gives the object back to GL first, if need be. */
VOXCL_API void voxcl_gl_unwrap(voxcl_gl_object *object);

/* What kernels use, borrowed from the object. Any use is refused unless it is acquired. */
VOXCL_API voxcl_texture *voxcl_gl_texture(const voxcl_gl_object *object);
VOXCL_API voxcl_buffer *voxcl_gl_buffer(const voxcl_gl_object *object);

/* Which path one object takes: a driver that shares may still refuse a format, such as RGB. */
VOXCL_API bool voxcl_gl_object_shares(const voxcl_gl_object *object);

/* Takes the object from GL, with all that GL has drawn, and hands it back, with all that kernels
 * have written. Each waits for the side that it takes from. */
VOXCL_API voxcl_status voxcl_gl_acquire(voxcl_gl_object *object);
VOXCL_API voxcl_status voxcl_gl_release(voxcl_gl_object *object);

VOXCL_END

#endif
