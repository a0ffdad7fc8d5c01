#include "exec/pixels.h"

#include "io/io.h"

/* What a vx_pixels holds as its `device`. */
typedef struct resident {
    voxcl_engine *engine;
    vx_array array;
} resident;

static void release_resident(void *thing)
{
    resident *copy = thing;
    voxcl_buffer_release(copy->array.buffer);
    voxcl_engine_release(copy->engine);
    free(copy);
}

static void release_buffer(void *buffer)
{
    voxcl_buffer_release(buffer);
}

static void close_reader(void *reader)
{
    vx_reader_close(reader);
}

voxcl_image *voxcl_read(const char *path, const voxcl_read_options *options)
{
    if (!path) {
        vx_set_error(VOXCL_ERROR_ARGUMENT, "the path to read is NULL");
        return NULL;
    }
    vx_reader *reader = vx_reader_open(path, options);
    if (!reader)
        return NULL;
    const vx_box whole = vx_whole_box(vx_reader_info(reader));
    vx_pixels *pixels = vx_pixels_create(vx_reader_info(reader), &whole);
    if (pixels)
        pixels->file = (vx_hold){reader, close_reader};
    else
        vx_reader_close(reader);
    return vx_image_from_pixels(pixels);
}

voxcl_status vx_array_create(voxcl_engine *engine, voxcl_type type, int64_t channels,
                             const vx_box *box, vx_array *array)
{
    *array = (vx_array){.type = type, .layout = vx_layout_for(&engine->target, box, channels)};
    array->buffer =
        voxcl_buffer_create(engine->context, (size_t)array->layout.samples * voxcl_type_size(type));
    return array->buffer ? VOXCL_OK : vx_failed();
}

static voxcl_status keep_on_device(vx_pixels *pixels, voxcl_engine *engine, const vx_array *array)
{
    resident *copy = vx_alloc(1, sizeof *copy);
    if (!copy)
        return VOXCL_ERROR_MEMORY;
    *copy = (resident){voxcl_engine_retain(engine), *array};
    voxcl_buffer_retain(array->buffer);
    vx_hold_drop(&pixels->device);
    pixels->device = (vx_hold){copy, release_resident};
    return VOXCL_OK;
}

vx_pixels *vx_pixels_from_array(voxcl_engine *engine, const voxcl_info *info, const vx_box *box,
                                const vx_array *array)
{
    vx_pixels *pixels = vx_pixels_create(info, box);
    if (pixels && keep_on_device(pixels, engine, array) == VOXCL_OK)
        return pixels;
    vx_pixels_release(pixels);
    return NULL;
}

/* True if each row is unbroken, and rows, planes and frames follow in order without overlap. Such a
 * view can be transferred by rows, or read by a kernel where it lies. */
static bool has_plain_rows(const vx_view *view)
{
    const int64_t sample = (int64_t)voxcl_type_size(view->type);
    const int64_t *shape = view->shape, *strides = view->strides;
    if ((uintptr_t)view->data % (size_t)sample != 0 || strides[VOXCL_C] != sample ||
        strides[VOXCL_X] != sample * shape[VOXCL_C])
        return false;
    for (int axis = VOXCL_Y; axis <= VOXCL_T; axis++)
        if (strides[axis] < strides[axis - 1] * shape[axis - 1] || strides[axis] % sample != 0)
            return false;
    return true;
}

/* The stride of an axis of length 1 is free: make it the one that follows from the others. */
static vx_view tidy(vx_view view)
{
    int64_t extent = (int64_t)voxcl_type_size(view.type);
    for (int i = 0; i < VOXCL_AXES; i++) {
        const int axis = (i + VOXCL_C) % VOXCL_AXES;
        if (view.shape[axis] == 1)
            view.strides[axis] = extent;
        extent = view.strides[axis] * view.shape[axis];
    }
    return view;
}

/* Moves `box` between an array and a view with plain rows. */
static voxcl_status transfer(const vx_array *array, const vx_box *box, const vx_view *host, bool up,
                             voxcl_report *report)
{
    const vx_layout *layout = &array->layout;
    const size_t sample = voxcl_type_size(array->type);
    const int64_t *start = box->start, *shape = host->shape;
    const int64_t first = layout->offset + start[VOXCL_X] * shape[VOXCL_C] +
                          start[VOXCL_Y] * layout->row + start[VOXCL_Z] * layout->plane;
    voxcl_rows rows = {
        .bytes = (size_t)(shape[VOXCL_X] * shape[VOXCL_C]) * sample,
        .rows = (size_t)shape[VOXCL_Y],
        .planes = (size_t)shape[VOXCL_Z],
        .row_pitch = (size_t)layout->row * sample,
        .plane_pitch = (size_t)layout->plane * sample,
        .host_row_pitch = (size_t)host->strides[VOXCL_Y],
        .host_plane_pitch = (size_t)host->strides[VOXCL_Z],
    };
    for (int64_t t = 0; t < shape[VOXCL_T]; t++) {
        char *frame = host->data + t * host->strides[VOXCL_T];
        rows.offset = (size_t)(first + (start[VOXCL_T] + t) * layout->frame) * sample;
        VX_TRY(up ? voxcl_buffer_write_rows(array->buffer, &rows, frame)
                  : voxcl_buffer_read_rows(array->buffer, &rows, frame));
    }
    *(up ? &report->uploaded_bytes : &report->downloaded_bytes) += (uint64_t)vx_view_bytes(host);
    return VOXCL_OK;
}

static voxcl_status fetch_to_host(vx_pixels *pixels, voxcl_report *report)
{
    const resident *copy = pixels->device.thing;
    vx_view view = vx_packed_view(NULL, &pixels->info, &pixels->box);
    vx_hold owner = {0};
    voxcl_status status = VOXCL_OK;
    if (copy && !copy->engine->target.padded) {
        view.data = voxcl_buffer_host(copy->array.buffer, VOXCL_READ);
        owner = (vx_hold){voxcl_buffer_retain(copy->array.buffer), release_buffer};
    } else if ((view.data = vx_alloc_pixels((size_t)vx_view_bytes(&view)))) {
        owner = (vx_hold){view.data, free};
        status = copy ? transfer(&copy->array, &pixels->box, &view, false, report)
                      : vx_reader_read(pixels->file.thing, &pixels->box, view.data);
    }
    if (status != VOXCL_OK || !view.data) {
        status = vx_failed();
        vx_hold_drop(&owner);
        return status;
    }
    pixels->host = view;
    pixels->host_owner = owner;
    vx_hold_drop(&pixels->file);
    return VOXCL_OK;
}

static voxcl_status ensure_host(vx_pixels *pixels, voxcl_report *report)
{
    return pixels->host.data ? VOXCL_OK : fetch_to_host(pixels, report);
}

voxcl_status vx_pixels_on_host(vx_pixels *pixels, voxcl_report *report, vx_view *view)
{
    pthread_mutex_lock(&pixels->lock);
    const voxcl_status status = ensure_host(pixels, report);
    *view = pixels->host;
    pthread_mutex_unlock(&pixels->lock);
    return status;
}

/* Only whole images come from the host, so the array starts at the view's first sample. */
static voxcl_status wrap_host(voxcl_engine *engine, const vx_view *host, vx_array *array)
{
    const int64_t sample = (int64_t)voxcl_type_size(host->type);
    vx_layout layout = {
        .row = host->strides[VOXCL_Y] / sample,
        .plane = host->strides[VOXCL_Z] / sample,
        .frame = host->strides[VOXCL_T] / sample,
        .samples = 1,
    };
    for (int axis = 0; axis < VOXCL_AXES; axis++)
        layout.samples += (host->shape[axis] - 1) * host->strides[axis] / sample;
    const size_t bytes = (size_t)(layout.samples * sample);
    *array = (vx_array){voxcl_buffer_wrap(engine->context, host->data, bytes, VOXCL_READ),
                        host->type, layout};
    return array->buffer ? VOXCL_OK : vx_failed();
}

static voxcl_status fill_array(const vx_pixels *pixels, const vx_view *host, bool shared,
                               const vx_array *array, voxcl_report *report)
{
    if (has_plain_rows(host))
        return transfer(array, &pixels->box, host, true, report);
    vx_view packed = vx_packed_view(NULL, &pixels->info, &pixels->box);
    packed.data = shared ? voxcl_buffer_host(array->buffer, VOXCL_WRITE)
                         : vx_alloc_pixels((size_t)vx_view_bytes(host));
    if (!packed.data)
        return vx_failed();
    vx_view_copy(&packed, host);
    if (shared)
        return VOXCL_OK;
    const voxcl_status status = transfer(array, &pixels->box, &packed, true, report);
    free(packed.data);
    return status;
}

static voxcl_status send_to_device(vx_pixels *pixels, voxcl_engine *engine, voxcl_report *report)
{
    VX_TRY(ensure_host(pixels, report));
    const vx_view host = tidy(pixels->host);
    const bool shared = !engine->target.padded;
    vx_array array = {0};
    voxcl_status status;
    if (shared && has_plain_rows(&host)) {
        status = wrap_host(engine, &host, &array);
    } else {
        status = vx_array_create(engine, host.type, host.shape[VOXCL_C], &pixels->box, &array);
        if (status == VOXCL_OK)
            status = fill_array(pixels, &host, shared, &array, report);
    }
    if (status == VOXCL_OK)
        status = keep_on_device(pixels, engine, &array);
    voxcl_buffer_release(array.buffer);
    return status;
}

voxcl_status vx_pixels_on_device(vx_pixels *pixels, voxcl_engine *engine, voxcl_report *report,
                                 vx_array *array)
{
    pthread_mutex_lock(&pixels->lock);
    const resident *copy = pixels->device.thing;
    const voxcl_status status =
        copy && copy->engine == engine ? VOXCL_OK : send_to_device(pixels, engine, report);
    if (status == VOXCL_OK) {
        copy = pixels->device.thing;
        *array = copy->array;
        voxcl_buffer_retain(array->buffer);
    }
    pthread_mutex_unlock(&pixels->lock);
    return status;
}

static voxcl_status copy_out(vx_pixels *pixels, const vx_box *box, voxcl_report *report,
                             const vx_view *to)
{
    const resident *copy = pixels->device.thing;
    if (!pixels->host.data && copy && copy->engine->target.padded && has_plain_rows(to))
        return transfer(&copy->array, box, to, false, report);

    VX_TRY(ensure_host(pixels, report));
    vx_box within = *box;
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        within.start[axis] -= pixels->box.start[axis];
        within.stop[axis] -= pixels->box.start[axis];
    }
    const vx_view part = vx_view_part(&pixels->host, &within);
    vx_view_copy(to, &part);
    return VOXCL_OK;
}

voxcl_status vx_pixels_get(vx_pixels *pixels, const vx_box *box, voxcl_report *report,
                           const vx_view *to)
{
    const vx_view tidied = tidy(*to);
    pthread_mutex_lock(&pixels->lock);
    const voxcl_status status = copy_out(pixels, box, report, &tidied);
    pthread_mutex_unlock(&pixels->lock);
    return status;
}
