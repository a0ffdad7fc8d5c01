#include "runtime/gl_calls.h"

#include <string.h>

#include "os/library.h"

/* From the OpenGL registry, so that building needs no GL headers. */
enum {
    GL_UNPACK_SWAP_BYTES = 0x0CF0,
    GL_UNPACK_ROW_LENGTH = 0x0CF2,
    GL_UNPACK_SKIP_ROWS = 0x0CF3,
    GL_UNPACK_SKIP_PIXELS = 0x0CF4,
    GL_UNPACK_ALIGNMENT = 0x0CF5,
    GL_PACK_SWAP_BYTES = 0x0D00,
    GL_PACK_ROW_LENGTH = 0x0D02,
    GL_PACK_SKIP_ROWS = 0x0D03,
    GL_PACK_SKIP_PIXELS = 0x0D04,
    GL_PACK_ALIGNMENT = 0x0D05,
    GL_TEXTURE_2D = 0x0DE1,
    GL_TEXTURE_WIDTH = 0x1000,
    GL_TEXTURE_HEIGHT = 0x1001,
    GL_TEXTURE_INTERNAL_FORMAT = 0x1003,
    GL_BYTE = 0x1400,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_SHORT = 0x1402,
    GL_UNSIGNED_SHORT = 0x1403,
    GL_INT = 0x1404,
    GL_UNSIGNED_INT = 0x1405,
    GL_FLOAT = 0x1406,
    GL_HALF_FLOAT = 0x140B,
    GL_RED = 0x1903,
    GL_RGB = 0x1907,
    GL_RGBA = 0x1908,
    GL_VERSION = 0x1F02,
    GL_TEXTURE_BINDING_2D = 0x8069,
    GL_TEXTURE_BINDING_3D = 0x806A,
    GL_PACK_SKIP_IMAGES = 0x806B,
    GL_PACK_IMAGE_HEIGHT = 0x806C,
    GL_UNPACK_SKIP_IMAGES = 0x806D,
    GL_UNPACK_IMAGE_HEIGHT = 0x806E,
    GL_TEXTURE_3D = 0x806F,
    GL_TEXTURE_DEPTH = 0x8071,
    GL_RG = 0x8227,
    GL_RG_INTEGER = 0x8228,
    GL_TEXTURE_RECTANGLE = 0x84F5,
    GL_TEXTURE_BINDING_RECTANGLE = 0x84F6,
    GL_BUFFER_SIZE = 0x8764,
    GL_STREAM_COPY = 0x88E2,
    GL_PIXEL_PACK_BUFFER = 0x88EB,
    GL_PIXEL_UNPACK_BUFFER = 0x88EC,
    GL_PIXEL_PACK_BUFFER_BINDING = 0x88ED,
    GL_PIXEL_UNPACK_BUFFER_BINDING = 0x88EF,
    GL_READ_FRAMEBUFFER = 0x8CA8,
    GL_READ_FRAMEBUFFER_BINDING = 0x8CAA,
    GL_COLOR_ATTACHMENT0 = 0x8CE0,
    GL_RED_INTEGER = 0x8D94,
    GL_RGB_INTEGER = 0x8D98,
    GL_RGBA_INTEGER = 0x8D99,
    GL_MAP_READ_BIT = 1,
};

/* The sized internal formats with 1 to 4 channels of each type. */
static const struct {
    uint32_t internal[4];
    uint32_t gl_type;
    voxcl_type type;
    bool normalized;
} formats[] = {
    {{0x8229, 0x822B, 0x8051, 0x8058}, GL_UNSIGNED_BYTE, VOXCL_UINT8, true},    /* R8 */
    {{GL_RED, GL_RG, GL_RGB, GL_RGBA}, GL_UNSIGNED_BYTE, VOXCL_UINT8, true},    /* unsized */
    {{0, 0, 0x8C41, 0x8C43}, GL_UNSIGNED_BYTE, VOXCL_UINT8, true},              /* SRGB8 */
    {{0x822A, 0x822C, 0x8054, 0x805B}, GL_UNSIGNED_SHORT, VOXCL_UINT16, true},  /* R16 */
    {{0x822D, 0x822F, 0x881B, 0x881A}, GL_HALF_FLOAT, VOXCL_FLOAT16, false},    /* R16F */
    {{0x822E, 0x8230, 0x8815, 0x8814}, GL_FLOAT, VOXCL_FLOAT32, false},         /* R32F */
    {{0x8231, 0x8237, 0x8D8F, 0x8D8E}, GL_BYTE, VOXCL_INT8, false},             /* R8I */
    {{0x8232, 0x8238, 0x8D7D, 0x8D7C}, GL_UNSIGNED_BYTE, VOXCL_UINT8, false},   /* R8UI */
    {{0x8233, 0x8239, 0x8D89, 0x8D88}, GL_SHORT, VOXCL_INT16, false},           /* R16I */
    {{0x8234, 0x823A, 0x8D77, 0x8D76}, GL_UNSIGNED_SHORT, VOXCL_UINT16, false}, /* R16UI */
    {{0x8235, 0x823B, 0x8D83, 0x8D82}, GL_INT, VOXCL_INT32, false},             /* R32I */
    {{0x8236, 0x823C, 0x8D71, 0x8D70}, GL_UNSIGNED_INT, VOXCL_UINT32, false},   /* R32UI */
};

/* Pixel storage modes that would bend a transfer. OpenGL ES lacks those after the first ten. */
static const uint32_t storage_modes[] = {
    GL_PACK_ALIGNMENT,     GL_UNPACK_ALIGNMENT,    GL_PACK_ROW_LENGTH,  GL_PACK_SKIP_ROWS,
    GL_PACK_SKIP_PIXELS,   GL_UNPACK_ROW_LENGTH,   GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
    GL_UNPACK_SKIP_IMAGES, GL_UNPACK_IMAGE_HEIGHT, GL_PACK_SKIP_IMAGES, GL_PACK_IMAGE_HEIGHT,
    GL_PACK_SWAP_BYTES,    GL_UNPACK_SWAP_BYTES,
};

#define GL_FUNCTIONS(X)                                                                            \
    X(const char *, GetString, uint32_t)                                                           \
    X(uint32_t, GetError, void)                                                                    \
    X(void, GetIntegerv, uint32_t, int *)                                                          \
    X(void, Finish, void)                                                                          \
    X(void, PixelStorei, uint32_t, int)                                                            \
    X(uint8_t, IsTexture, uint32_t)                                                                \
    X(void, BindTexture, uint32_t, uint32_t)                                                       \
    X(void, GetTexLevelParameteriv, uint32_t, int, uint32_t, int *)                                \
    X(void, GetTexImage, uint32_t, int, uint32_t, uint32_t, void *)                                \
    X(void, TexSubImage2D, uint32_t, int, int, int, int, int, uint32_t, uint32_t, const void *)    \
    X(void, TexSubImage3D, uint32_t, int, int, int, int, int, int, int, uint32_t, uint32_t,        \
      const void *)                                                                                \
    X(void, GenFramebuffers, int, uint32_t *)                                                      \
    X(void, DeleteFramebuffers, int, const uint32_t *)                                             \
    X(void, BindFramebuffer, uint32_t, uint32_t)                                                   \
    X(void, FramebufferTexture2D, uint32_t, uint32_t, uint32_t, uint32_t, int)                     \
    X(void, FramebufferTextureLayer, uint32_t, uint32_t, uint32_t, int, int)                       \
    X(void, ReadPixels, int, int, int, int, uint32_t, uint32_t, void *)                            \
    X(uint8_t, IsBuffer, uint32_t)                                                                 \
    X(void, GenBuffers, int, uint32_t *)                                                           \
    X(void, DeleteBuffers, int, const uint32_t *)                                                  \
    X(void, BindBuffer, uint32_t, uint32_t)                                                        \
    X(void, GetBufferParameteriv, uint32_t, uint32_t, int *)                                       \
    X(void, BufferData, uint32_t, ptrdiff_t, const void *, uint32_t)                               \
    X(void, CopyBufferSubData, uint32_t, uint32_t, ptrdiff_t, ptrdiff_t, ptrdiff_t)                \
    X(void *, MapBufferRange, uint32_t, ptrdiff_t, ptrdiff_t, uint32_t)                            \
    X(uint8_t, UnmapBuffer, uint32_t)

/* GL's functions, and the state of the caller's that we have set aside. */
typedef struct gl_state {
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
    GL_FUNCTIONS(DECLARE)
    bool es;
    size_t mode_count;
    int modes[VX_COUNT(storage_modes)];
    int pack_buffer, unpack_buffer, texture;
} gl_state;

static bool find_current(vx_gl *gl, const char *library, bool egl)
{
    void *handle = vx_os_find_library(library);
    if (!handle)
        return false;
    void *(*get_context)(void), *(*get_display)(void);
    void *const found[] = {
        vx_os_library_symbol(handle, egl ? "eglGetCurrentContext" : "glXGetCurrentContext"),
        vx_os_library_symbol(handle, egl ? "eglGetCurrentDisplay" : "glXGetCurrentDisplay"),
        vx_os_library_symbol(handle, egl ? "eglGetProcAddress" : "glXGetProcAddressARB"),
    };
    memcpy(&get_context, &found[0], sizeof *found);
    memcpy(&get_display, &found[1], sizeof *found);
    memcpy(&gl->get_function, &found[2], sizeof *found);
    gl->egl = egl;
    gl->context = found[0] && found[1] && found[2] ? get_context() : NULL;
    gl->display = gl->context ? get_display() : NULL;
    vx_os_close_library(handle); /* the program's own reference keeps it loaded */
    return gl->context;
}

voxcl_status vx_gl_current(vx_gl *gl)
{
    if (find_current(gl, "libEGL.so.1", true) || find_current(gl, "libGLX.so.0", false) ||
        find_current(gl, "libGL.so.1", false))
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "no OpenGL context (EGL or GLX) is current on this thread");
}

static voxcl_status load(gl_state *state, const vx_gl *gl)
{
#define LOAD(result, name, ...)                                                                    \
    if (!(state->name = (result(*)(__VA_ARGS__))gl->get_function("gl" #name)) &&                   \
        strcmp(#name, "GetTexImage") != 0)                                                         \
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "this OpenGL has no gl%s", #name);
    GL_FUNCTIONS(LOAD)
    const char *version = state->GetString(GL_VERSION);
    state->es = !state->GetTexImage || (version && strstr(version, "OpenGL ES"));
    for (int flags = 0; flags < 16 && state->GetError() != 0; flags++)
        continue;
    return VOXCL_OK;
}

static uint32_t binding_of(uint32_t target)
{
    return target == GL_TEXTURE_2D          ? GL_TEXTURE_BINDING_2D
           : target == GL_TEXTURE_3D        ? GL_TEXTURE_BINDING_3D
           : target == GL_TEXTURE_RECTANGLE ? GL_TEXTURE_BINDING_RECTANGLE
                                            : 0;
}

/* Binds the texture, or the buffer as the pixel pack buffer, with plain packing. */
static voxcl_status bind_storage(gl_state *state, const vx_gl *gl, const vx_gl_storage *s)
{
    VX_TRY(load(state, gl));
    if (s->target && !binding_of(s->target))
        return vx_fail(
            VOXCL_ERROR_UNSUPPORTED,
            "the GL target %#x is not GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE or GL_TEXTURE_3D",
            s->target);
    if (!(s->target ? state->IsTexture : state->IsBuffer)(s->name))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the current GL context has no %s %u",
                       s->target ? "texture" : "buffer", s->name);
    if (s->target) {
        state->GetIntegerv(binding_of(s->target), &state->texture);
        state->BindTexture(s->target, s->name);
        if (state->GetError() != 0)
            return vx_fail(VOXCL_ERROR_ARGUMENT, "GL texture %u is not of the target %#x", s->name,
                           s->target);
    }
    state->mode_count = state->es ? 10 : VX_COUNT(storage_modes);
    for (size_t i = 0; i < state->mode_count; i++) {
        state->GetIntegerv(storage_modes[i], &state->modes[i]);
        state->PixelStorei(storage_modes[i], i < 2); /* an alignment of 1, and 0 for the rest */
    }
    state->GetIntegerv(GL_PIXEL_PACK_BUFFER_BINDING, &state->pack_buffer);
    state->GetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &state->unpack_buffer);
    state->BindBuffer(GL_PIXEL_PACK_BUFFER, s->target ? 0 : s->name);
    state->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    return VOXCL_OK;
}

static voxcl_status restore_state(const gl_state *state, const vx_gl_storage *s, const char *action)
{
    const uint32_t error = state->GetError();
    for (size_t i = 0; i < state->mode_count; i++)
        state->PixelStorei(storage_modes[i], state->modes[i]);
    state->BindBuffer(GL_PIXEL_PACK_BUFFER, (uint32_t)state->pack_buffer);
    state->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (uint32_t)state->unpack_buffer);
    if (s->target)
        state->BindTexture(s->target, (uint32_t)state->texture);
    if (error)
        return vx_fail(VOXCL_ERROR_DEVICE, "cannot %s GL %s %u: OpenGL reports error %#06x", action,
                       s->target ? "texture" : "buffer", s->name, error);
    return VOXCL_OK;
}

static voxcl_status set_format(vx_gl_storage *s, uint32_t internal)
{
    static const uint32_t plain[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    static const uint32_t integer[] = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER,
                                       GL_RGBA_INTEGER};
    voxcl_texture_options *t = &s->texture;
    for (size_t i = 0; i < 4 * VX_COUNT(formats); i++) {
        if (formats[i / 4].internal[i % 4] != internal)
            continue;
        t->type = formats[i / 4].type;
        t->normalized = formats[i / 4].normalized;
        t->channels = i % 4 + 1;
        s->type = formats[i / 4].gl_type;
        s->format = (t->normalized || t->type >= VOXCL_FLOAT16 ? plain : integer)[i % 4];
        s->bytes *= t->height * (t->depth ? t->depth : 1) * t->channels * voxcl_type_size(t->type);
        return VOXCL_OK;
    }
    return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                   "GL texture %u has the internal format %#x, which is not supported", s->name,
                   internal);
}

voxcl_status vx_gl_describe(const vx_gl *gl, vx_gl_storage *s)
{
    gl_state state;
    int width = 0, height = 0, depth = 0, internal = 0;
    VX_TRY(bind_storage(&state, gl, s));
    if (s->target) {
        state.GetTexLevelParameteriv(s->target, 0, GL_TEXTURE_WIDTH, &width);
        state.GetTexLevelParameteriv(s->target, 0, GL_TEXTURE_HEIGHT, &height);
        state.GetTexLevelParameteriv(s->target, 0, GL_TEXTURE_DEPTH, &depth);
        state.GetTexLevelParameteriv(s->target, 0, GL_TEXTURE_INTERNAL_FORMAT, &internal);
    } else {
        state.GetBufferParameteriv(GL_PIXEL_PACK_BUFFER, GL_BUFFER_SIZE, &width);
    }
    VX_TRY(restore_state(&state, s, "query"));
    if (width <= 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "GL %s %u has no storage yet",
                       s->target ? "texture" : "buffer", s->name);
    if (width == INT32_MAX)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "GL buffer %u has 2 GiB or more", s->name);
    s->bytes = (size_t)width;
    s->texture = (voxcl_texture_options){.size = sizeof s->texture,
                                         .width = (size_t)width,
                                         .height = (size_t)height,
                                         .depth = s->target == GL_TEXTURE_3D ? (size_t)depth : 0};
    return s->target ? set_format(s, (uint32_t)internal) : VOXCL_OK;
}

/* OpenGL ES reads a texture only as the attachment of a framebuffer. */
static void read_slices(const gl_state *state, const vx_gl_storage *s, char *bytes)
{
    const size_t slices = s->texture.depth ? s->texture.depth : 1;
    int callers = 0;
    uint32_t ours = 0;
    state->GetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &callers);
    state->GenFramebuffers(1, &ours);
    state->BindFramebuffer(GL_READ_FRAMEBUFFER, ours);
    for (size_t z = 0; z < slices; z++) {
        if (s->texture.depth)
            state->FramebufferTextureLayer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, s->name, 0,
                                           (int)z);
        else
            state->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, s->target,
                                        s->name, 0);
        state->ReadPixels(0, 0, (int)s->texture.width, (int)s->texture.height, s->format, s->type,
                          bytes + z * (s->bytes / slices));
    }
    state->BindFramebuffer(GL_READ_FRAMEBUFFER, (uint32_t)callers);
    state->DeleteFramebuffers(1, &ours);
}

/* Through a buffer of our own, since immutable storage may forbid both mapping and updating. */
static void copy_buffer(const gl_state *state, const vx_gl_storage *s, void *bytes, bool to_gl)
{
    const uint32_t theirs = GL_PIXEL_PACK_BUFFER, ours = GL_PIXEL_UNPACK_BUFFER;
    const ptrdiff_t size = (ptrdiff_t)s->bytes;
    uint32_t name = 0;
    state->GenBuffers(1, &name);
    state->BindBuffer(ours, name);
    state->BufferData(ours, size, to_gl ? bytes : NULL, GL_STREAM_COPY);
    state->CopyBufferSubData(to_gl ? ours : theirs, to_gl ? theirs : ours, 0, 0, size);
    const void *mapped = to_gl ? NULL : state->MapBufferRange(ours, 0, size, GL_MAP_READ_BIT);
    if (mapped) {
        memcpy(bytes, mapped, s->bytes);
        state->UnmapBuffer(ours);
    }
    state->DeleteBuffers(1, &name);
}

voxcl_status vx_gl_read(const vx_gl *gl, const vx_gl_storage *s, void *bytes)
{
    gl_state state;
    VX_TRY(bind_storage(&state, gl, s));
    if (!s->target)
        copy_buffer(&state, s, bytes, false);
    else if (state.es)
        read_slices(&state, s, bytes);
    else
        state.GetTexImage(s->target, 0, s->format, s->type, bytes);
    return restore_state(&state, s, "read");
}

voxcl_status vx_gl_write(const vx_gl *gl, const vx_gl_storage *s, const void *bytes)
{
    const int width = (int)s->texture.width, height = (int)s->texture.height;
    gl_state state;
    VX_TRY(bind_storage(&state, gl, s));
    if (!s->target)
        copy_buffer(&state, s, (void *)bytes, true);
    else if (s->texture.depth)
        state.TexSubImage3D(s->target, 0, 0, 0, 0, width, height, (int)s->texture.depth, s->format,
                            s->type, bytes);
    else
        state.TexSubImage2D(s->target, 0, 0, 0, width, height, s->format, s->type, bytes);
    return restore_state(&state, s, "write");
}

voxcl_status vx_gl_finish(const vx_gl *gl)
{
    gl_state state;
    VX_TRY(load(&state, gl));
    state.Finish();
    return VOXCL_OK;
}
