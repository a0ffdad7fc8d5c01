/* Writing an image of any format, whole or a box at a time. */
#include "io/narrow.h"
#include "io/spool.h"

struct vx_writer {
    char *path;
    const vx_format *format;
    voxcl_info info;
    vx_target target;
    bool started, drains;
    int64_t voxels_left;
    /* The image so far, while the file's type waits on its values. */
    vx_survey survey;
    vx_spool *held;
};

voxcl_status vx_target_use(vx_target *target, vx_sink *sink)
{
    if (!sink)
        return vx_failed();
    if (VX_PUSH(target->owned, sink) != VOXCL_OK) {
        vx_sink_close(sink);
        return VOXCL_ERROR_MEMORY;
    }
    target->sink = sink;
    return VOXCL_OK;
}

voxcl_status vx_target_use_data_file(vx_target *target, const char *path)
{
    vx_output *data = path ? vx_output_add(target->output, path) : NULL;
    if (!data)
        return vx_failed();
    target->sink = vx_output_sink(data);
    return VOXCL_OK;
}

static voxcl_status prepare(vx_writer *writer)
{
    vx_target *target = &writer->target;
    writer->format = vx_format_of_ending(writer->path, &target->ending);
    if (!writer->format)
        return vx_failed();
    VX_TRY(vx_check_built_in(writer->format));
    if (writer->format->check)
        VX_TRY(writer->format->check(&writer->info));
    target->path = writer->path;
    target->output = vx_output_create(writer->path);
    if (!target->output)
        return vx_failed();
    target->sink = vx_output_sink(target->output);
    return VOXCL_OK;
}

vx_writer *vx_writer_open(const char *path, const voxcl_info *info, voxcl_type source_type,
                          vx_encoding encoding)
{
    vx_writer *writer = vx_alloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    const bool sparse = info->role == VOXCL_MASK || info->role == VOXCL_LABELS;
    *writer = (vx_writer){
        .path = vx_strdup(path),
        .info = *info,
        .survey = vx_survey_start(source_type),
        .target.encoding = encoding != VX_USUAL ? encoding
                           : sparse             ? VX_COMPRESSED
                                                : VX_RAW,
        .voxels_left = vx_info_samples(info) / info->shape[VOXCL_C],
    };
    if (writer->path && vx_blame(prepare(writer), path) == VOXCL_OK)
        return writer;
    vx_writer_free(writer);
    return NULL;
}

voxcl_status vx_check_image_output(const char *path, const voxcl_info *info, voxcl_type source_type)
{
    vx_writer *writer = vx_writer_open(path, info, source_type, VX_USUAL);
    const voxcl_status status = writer ? VOXCL_OK : vx_failed();
    vx_writer_free(writer);
    return status;
}

void vx_writer_drain(vx_writer *writer)
{
    writer->drains = true;
}

static voxcl_status start(vx_writer *writer, voxcl_type type)
{
    vx_target *target = &writer->target;
    target->info = writer->info;
    target->info.type = type;
    VX_TRY(writer->format->start(target));
    vx_layout_settle(&target->layout, &target->info);
    target->layout.offset = target->sink->end;
    writer->started = true;
    if (writer->drains)
        vx_output_drain(target->sink->file);
    if (!target->sink->kind->write)
        return VOXCL_OK;
    return vx_output_reserve(target->sink->file, target->sink->end + vx_info_bytes(&target->info));
}

static voxcl_status put(vx_writer *writer, const vx_region *region)
{
    const vx_target *target = &writer->target;
    return vx_layout_write(&target->layout, writer->info.shape, target->sink, region);
}

static voxcl_status put_held(void *user, const vx_region *slab)
{
    vx_writer *writer = user;
    VX_TRY(vx_spool_read(writer->held, slab));
    return put(writer, slab);
}

static voxcl_status put_narrowed(vx_writer *writer, const vx_region *region)
{
    VX_TRY(vx_survey_add(&writer->survey, &region->view));
    if (writer->voxels_left > 0 && !writer->held) {
        writer->held = vx_spool_create();
        if (!writer->held)
            return vx_failed();
    }
    if (writer->held)
        VX_TRY(vx_spool_add(writer->held, region));
    if (writer->voxels_left > 0)
        return VOXCL_OK;
    voxcl_type type;
    VX_TRY(vx_narrow_type(writer->format, writer->path, &writer->survey, writer->info.type, &type));
    VX_TRY(start(writer, type));
    return writer->held ? vx_each_slab(&writer->info, writer->target.layout.order, put_held, writer)
                        : put(writer, region);
}

static voxcl_status write_box(vx_writer *writer, const vx_box *box, const vx_view *pixels)
{
    const vx_box whole = vx_whole_box(&writer->info);
    if (!vx_box_holds(&whole, box) || vx_box_voxels(box) > writer->voxels_left)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the box is outside the image, or was written before");
    if (vx_box_voxels(box) == 0)
        return VOXCL_OK;
    writer->voxels_left -= vx_box_voxels(box);
    vx_region region = {.view = *pixels};
    memcpy(region.start, box->start, sizeof box->start);

    const voxcl_type own = writer->info.type, type = vx_type_that_holds(writer->format, own);
    if (!type)
        return put_narrowed(writer, &region);
    if (!writer->started && type != own)
        vx_log(VOXCL_LOG_NOTE, "%s: %s cannot hold %s; written as %s, which loses nothing",
               writer->path, writer->format->name, voxcl_type_name(own), voxcl_type_name(type));
    if (!writer->started)
        VX_TRY(start(writer, type));
    return put(writer, &region);
}

voxcl_status vx_writer_write(vx_writer *writer, const vx_box *box, const vx_view *pixels)
{
    return writer ? vx_blame(write_box(writer, box, pixels), writer->path) : vx_failed();
}

static voxcl_status finish(vx_writer *writer)
{
    if (writer->voxels_left > 0 || !writer->started)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "part of the image was never written");
    for (size_t i = writer->target.owned.count; i-- > 0;)
        VX_TRY(vx_sink_finish(writer->target.owned.items[i]));
    return VOXCL_OK;
}

vx_output *vx_writer_finish(vx_writer *writer)
{
    if (!writer || vx_blame(finish(writer), writer->path) != VOXCL_OK)
        return NULL;
    vx_output *output = writer->target.output;
    writer->target.output = NULL;
    return output;
}

void vx_writer_free(vx_writer *writer)
{
    if (!writer)
        return;
    vx_target *target = &writer->target;
    while (target->owned.count > 0)
        vx_sink_close(target->owned.items[--target->owned.count]);
    free(target->owned.items);
    vx_output_free(target->output);
    vx_spool_free(writer->held);
    free(writer->path);
    free(writer);
}
