/* The OpenGL side of an exchange, through the GL library that the program has loaded. */
#ifndef VX_RUNTIME_GL_CALLS_H
#define VX_RUNTIME_GL_CALLS_H

#include "runtime/driver.h"

/* The calling thread's current GL context. */
typedef struct vx_gl {
    void *context, *display;
    bool egl; /* else GLX */
    void (*(*get_function)(const char *name))(void);
} vx_gl;

voxcl_status vx_gl_current(vx_gl *gl);

/* A texture, or with a `target` of 0 a buffer, whose `bytes` are packed on the host. */
typedef struct vx_gl_storage {
    uint32_t target, name;
    size_t bytes;
    voxcl_texture_options texture;
    uint32_t format, type; /* GL's words for a texture's pixels on the host */
} vx_gl_storage;

/* Fills in the rest from `target` and `name`. */
voxcl_status vx_gl_describe(const vx_gl *gl, vx_gl_storage *storage);

voxcl_status vx_gl_read(const vx_gl *gl, const vx_gl_storage *storage, void *bytes);
voxcl_status vx_gl_write(const vx_gl *gl, const vx_gl_storage *storage, const void *bytes);
voxcl_status vx_gl_finish(const vx_gl *gl);

#endif
