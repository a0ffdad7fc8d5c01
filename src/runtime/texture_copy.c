/* Moving pixels to, from and between textures, widening them to the format's channels. */
#include <string.h>

#include "base/type.h"
#include "runtime/texture.h"

enum {
    LARGEST_TEXEL = 16,
};

static size_t pixel_bytes(const voxcl_texture *texture)
{
    return texture->info.channels * voxcl_type_size(texture->info.type);
}

static size_t texel_bytes(const voxcl_texture *texture)
{
    return vx_order_channels(texture->info.format.order) * voxcl_type_size(texture->info.type);
}

static size_t volume(const size_t size[3])
{
    return size[0] * size[1] * size[2];
}

/* The texel that supplies the channels that a pixel lacks. */
static void make_padding(const voxcl_texture *texture, char texel[LARGEST_TEXEL])
{
    const voxcl_type type = texture->info.type;
    memset(texel, 0, LARGEST_TEXEL);
    vx_number_store(texel + 3 * voxcl_type_size(type), type,
                    vx_is_float(type) ? vx_double(1) : vx_type_highest(type));
}

static voxcl_status settle(const voxcl_texture *texture, const voxcl_region *given, voxcl_region *r)
{
    VX_TRY(vx_enter(texture));
    const size_t whole[3] = {texture->info.width, texture->info.height, texture->info.depth};
    bool inside = true;
    *r = given ? *given : (voxcl_region){0};
    for (int axis = 0; axis < 3; axis++) {
        const size_t rest = r->origin[axis] < whole[axis] ? whole[axis] - r->origin[axis] : 0;
        r->size[axis] = r->size[axis] ? r->size[axis] : rest;
        inside &= rest > 0 && r->size[axis] <= rest;
    }
    if (!inside)
        return vx_fail(
            VOXCL_ERROR_ARGUMENT,
            "a region of %zux%zux%zu at %zu,%zu,%zu is out of the bounds of a texture of "
            "%zux%zux%zu",
            r->size[0], r->size[1], r->size[2], r->origin[0], r->origin[1], r->origin[2], whole[0],
            whole[1], whole[2]);
    return VOXCL_OK;
}

/* Between the caller's pixels and packed texels. */
static void repack(const voxcl_texture *texture, const voxcl_region *r, char *pixels, char *texels,
                   bool widen)
{
    const size_t narrow = pixel_bytes(texture), wide = texel_bytes(texture);
    char padding[LARGEST_TEXEL];
    make_padding(texture, padding);
    for (size_t row = 0; row < r->size[1] * r->size[2]; row++) {
        char *pixel = pixels + row / r->size[1] * r->slice_pitch + row % r->size[1] * r->row_pitch;
        for (size_t x = 0; x < r->size[0]; x++, pixel += narrow, texels += wide)
            if (widen)
                memcpy(memcpy(texels, padding, wide), pixel, narrow);
            else
                memcpy(pixel, texels, narrow);
    }
}

static cl_int enqueue_transfer(const voxcl_texture *t, const vx_queue *queue, const voxcl_region *r,
                               void *texels, bool upload)
{
    const size_t slice_pitch = t->info.dimensions == 3 ? r->slice_pitch : 0;
    return upload ? VX_ENQUEUE(&t->context->watch, clEnqueueWriteImage, queue->handle, t->mem,
                               CL_TRUE, r->origin, r->size, r->row_pitch, slice_pitch, texels)
                  : VX_ENQUEUE(&t->context->watch, clEnqueueReadImage, queue->handle, t->mem,
                               CL_TRUE, r->origin, r->size, r->row_pitch, slice_pitch, texels);
}

static voxcl_status transfer_texels(voxcl_texture *texture, const voxcl_region *r, void *texels,
                                    bool upload)
{
    voxcl_context *context = texture->context;
    vx_queue *queue = context->active;
    cl_int code;
    VX_TRY(vx_texture_use(texture, queue));
    VX_RETRY(context, code, enqueue_transfer(texture, queue, r, texels, upload));
    VX_TRY(vx_watch_waited(&context->watch, code, upload ? "write a texture" : "read a texture"));
    vx_count_transfer(upload ? &context->uploads : &context->downloads,
                      volume(r->size) * texel_bytes(texture));
    return VOXCL_OK;
}

static voxcl_status transfer(voxcl_texture *texture, const voxcl_region *given, void *pixels,
                             bool upload)
{
    voxcl_region r;
    VX_TRY(settle(texture, given, &r));
    VX_TRY(vx_require(pixels, "the host's memory"));
    const size_t narrow = pixel_bytes(texture), wide = texel_bytes(texture);
    VX_TRY(vx_settle_pitches(&r.row_pitch, &r.slice_pitch, r.size[0] * narrow, r.size[1]));
    /* Drivers differ over pitches that are not whole texels and whole rows. */
    if (narrow == wide && r.row_pitch % wide == 0 && r.slice_pitch % r.row_pitch == 0)
        return transfer_texels(texture, &r, pixels, upload);

    char *texels = vx_alloc_pixels(volume(r.size) * wide);
    if (!texels)
        return VOXCL_ERROR_MEMORY;
    voxcl_region packed = r;
    packed.row_pitch = packed.slice_pitch = 0;
    if (upload)
        repack(texture, &r, pixels, texels, true);
    const voxcl_status status = transfer_texels(texture, &packed, texels, upload);
    if (status == VOXCL_OK && !upload)
        repack(texture, &r, pixels, texels, false);
    free(texels);
    return status;
}

voxcl_status voxcl_texture_write(voxcl_texture *texture, const voxcl_region *region,
                                 const void *pixels)
{
    return transfer(texture, region, (void *)pixels, true);
}

voxcl_status voxcl_texture_read(voxcl_texture *texture, const voxcl_region *region, void *pixels)
{
    return transfer(texture, region, pixels, false);
}

voxcl_status voxcl_texture_copy(voxcl_texture *to, const size_t origin[3], voxcl_texture *from,
                                const voxcl_region *region)
{
    voxcl_region source, target;
    VX_TRY(settle(from, region, &source));
    target = source;
    bool overlap = to == from;
    for (int axis = 0; axis < 3; axis++) {
        const size_t a = source.origin[axis], b = target.origin[axis] = origin ? origin[axis] : 0;
        overlap &= (a < b ? b - a : a - b) < source.size[axis];
    }
    VX_TRY(settle(to, &target, &target));
    VX_TRY(vx_same_context(to->context, from->context, "source texture"));
    const voxcl_format a = from->info.format, b = to->info.format;
    if (a.order != b.order || a.texel != b.texel)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "cannot copy a texture of format %s %s to one of %s %s",
                       voxcl_order_name(a.order), voxcl_texel_name(a.texel),
                       voxcl_order_name(b.order), voxcl_texel_name(b.texel));
    if (overlap)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the two regions of a copy overlap");

    vx_queue *queue = to->context->active;
    cl_int code;
    VX_TRY(vx_texture_use(from, queue));
    VX_TRY(vx_texture_use(to, queue));
    VX_RETRY(to->context, code,
             VX_ENQUEUE(&to->context->watch, clEnqueueCopyImage, queue->handle, from->mem, to->mem,
                        source.origin, target.origin, source.size));
    return vx_cl(code, "copy a texture");
}

/* A copy between a whole texture and a buffer of pixels, by way of `texels` where those are wider.
 * Each pixel is then a row of a rectangular copy, which needs no kernel. */
typedef struct exchange {
    const voxcl_texture *texture;
    vx_watch *watch;
    cl_command_queue queue;
    size_t size[3];
    cl_mem pixels, texels;
    size_t offset;
} exchange;

static const size_t zero[3];

static cl_int enqueue_from_buffer(const exchange *e)
{
    const size_t narrow = pixel_bytes(e->texture), wide = texel_bytes(e->texture);
    const size_t start[3] = {e->offset % narrow, e->offset / narrow},
                 rows[3] = {narrow, volume(e->size), 1};
    char padding[LARGEST_TEXEL];
    make_padding(e->texture, padding);
    cl_int code = CL_SUCCESS;
    if (e->texels && !(code = VX_ENQUEUE(e->watch, clEnqueueFillBuffer, e->queue, e->texels,
                                         padding, wide, 0, rows[1] * wide)))
        code = VX_ENQUEUE(e->watch, clEnqueueCopyBufferRect, e->queue, e->pixels, e->texels, start,
                          zero, rows, narrow, 0, wide, 0);
    return code ? code
                : VX_ENQUEUE(e->watch, clEnqueueCopyBufferToImage, e->queue,
                             e->texels ? e->texels : e->pixels, e->texture->mem,
                             e->texels ? 0 : e->offset, zero, e->size);
}

static cl_int enqueue_to_buffer(const exchange *e)
{
    const size_t narrow = pixel_bytes(e->texture), wide = texel_bytes(e->texture);
    const size_t start[3] = {e->offset % narrow, e->offset / narrow},
                 rows[3] = {narrow, volume(e->size), 1};
    const cl_int code =
        VX_ENQUEUE(e->watch, clEnqueueCopyImageToBuffer, e->queue, e->texture->mem,
                   e->texels ? e->texels : e->pixels, zero, e->size, e->texels ? 0 : e->offset);
    return code || !e->texels ? code
                              : VX_ENQUEUE(e->watch, clEnqueueCopyBufferRect, e->queue, e->texels,
                                           e->pixels, zero, start, rows, wide, 0, narrow, 0);
}

static voxcl_status run_exchange(voxcl_texture *texture, voxcl_buffer *buffer, size_t offset,
                                 bool to_buffer)
{
    VX_TRY(vx_enter(texture));
    voxcl_context *context = texture->context;
    vx_queue *queue = context->active;
    exchange e = {.texture = texture,
                  .watch = &context->watch,
                  .queue = queue->handle,
                  .size = {texture->info.width, texture->info.height, texture->info.depth}};
    const size_t bytes = volume(e.size) * pixel_bytes(texture);
    VX_TRY(vx_buffer_check_range(buffer, offset, bytes));
    VX_TRY(vx_same_context(context, buffer->context, "buffer"));
    VX_TRY(vx_texture_use(texture, queue));
    VX_TRY(vx_buffer_use(buffer->root, queue,
                         to_buffer ? vx_write_access(buffer->root, bytes) : VOXCL_READ, 1,
                         &e.pixels));
    e.offset = buffer->offset + offset;

    voxcl_buffer *scratch = NULL;
    voxcl_status status = VOXCL_OK;
    if (pixel_bytes(texture) != texel_bytes(texture)) {
        scratch = voxcl_buffer_create(context, volume(e.size) * texel_bytes(texture));
        status = scratch ? vx_buffer_use(scratch, queue, VOXCL_WRITE, 1, &e.texels) : vx_failed();
    }
    if (status == VOXCL_OK) {
        cl_int code;
        VX_RETRY(context, code, to_buffer ? enqueue_to_buffer(&e) : enqueue_from_buffer(&e));
        status = vx_cl(code, "copy between a texture and a buffer");
    }
    voxcl_buffer_release(scratch);
    return status;
}

voxcl_status voxcl_texture_from_buffer(voxcl_texture *texture, voxcl_buffer *buffer, size_t offset)
{
    return run_exchange(texture, buffer, offset, false);
}

voxcl_status voxcl_texture_to_buffer(voxcl_texture *texture, voxcl_buffer *buffer, size_t offset)
{
    return run_exchange(texture, buffer, offset, true);
}
