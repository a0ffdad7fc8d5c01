/* Delivers a filtered image into an OpenGL texture, here in a context with no window. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include "example.h"

enum {
    WIDTH = 75,
    HEIGHT = 41
};

static bool start_gl(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    EGLContext context = eglCreateContext(display, NULL, EGL_NO_CONTEXT, NULL);
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

int main(void)
{
    static uint8_t noise[HEIGHT * WIDTH * 4], expected[sizeof noise], shown[sizeof noise];
    if (!start_gl()) {
        fprintf(stderr, "cannot start OpenGL without a window: EGL error %#x\n", eglGetError());
        return 1;
    }
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);

    fill_with_noise(noise, sizeof noise);
    voxcl_image *picture = voxcl_image_copy(
        WITH(voxcl_info, .type = VOXCL_UINT8, .axes = "yxc", .shape = {WIDTH, HEIGHT, 1, 1, 4}),
        noise, NULL);
    voxcl_image *soft =
        voxcl_gaussian(picture, voxcl_voxels(1), &(voxcl_gaussian_options){.type = VOXCL_UINT8});

    voxcl_engine *engine = voxcl_default_engine();
    voxcl_context *context = voxcl_gl_context(NULL, NULL);
    printf("OpenCL %s OpenGL\n", voxcl_gl_context_shares(context) ? "shares with" : "copies to");
    voxcl_gl_object *target = voxcl_gl_wrap_texture(context, GL_TEXTURE_2D, name, VOXCL_WRITE);
    const bool failed = voxcl_gl_acquire(target) ||
                        voxcl_texture_write_image(voxcl_gl_texture(target), engine, soft) ||
                        voxcl_gl_release(target) || voxcl_image_get(engine, soft, expected, NULL);

    size_t wrong = 0;
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, shown);
    for (size_t i = 0; i < sizeof shown; i++)
        wrong += shown[i] != expected[i];
    voxcl_gl_unwrap(target);
    voxcl_context_release(context);
    voxcl_image_release(soft);
    voxcl_image_release(picture);
    return verdict(failed ? voxcl_last_status() : VOXCL_OK, wrong);
}
