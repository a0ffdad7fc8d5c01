#include "exec/job.h"

#include <string.h>

#include "exec/run.h"

void *vx_job_alloc(vx_job *job, int64_t count, size_t size)
{
    void *memory = vx_alloc((size_t)count, size);
    if (memory && VX_PUSH(job->memory, memory) == VOXCL_OK)
        return memory;
    free(memory);
    return NULL;
}

voxcl_buffer *vx_job_buffer(vx_job *job, int64_t bytes)
{
    if (job->run->dry)
        return job->run->dry->placeholder;
    voxcl_buffer *buffer = voxcl_buffer_create(job->run->stream->context, (size_t)vx_max(bytes, 1));
    if (!buffer || VX_PUSH(job->buffers, (vx_job_buffer_use){buffer, bytes}) != VOXCL_OK) {
        voxcl_buffer_release(buffer);
        return NULL;
    }
    vx_run_count_memory(job->run, bytes);
    return buffer;
}

size_t vx_job_mark(const vx_job *job)
{
    return job->buffers.count;
}

void vx_job_release(vx_job *job, size_t mark)
{
    while (job->buffers.count > mark) {
        const vx_job_buffer_use *use = &job->buffers.items[--job->buffers.count];
        voxcl_buffer_release(use->buffer);
        vx_run_count_memory(job->run, -use->bytes);
    }
}

size_t vx_job_mark_host(const vx_job *job)
{
    return job->memory.count;
}

void vx_job_release_host(vx_job *job, size_t mark)
{
    while (job->memory.count > mark)
        free(job->memory.items[--job->memory.count]);
}

void vx_job_bind_scratch(vx_job *job, vx_code *code, const char *name, voxcl_type type,
                         int64_t samples)
{
    const int64_t bytes = job->frames * samples * (int64_t)voxcl_type_size(type);
    vx_code_scratch(code, name, type, vx_job_buffer(job, bytes), samples);
}

voxcl_buffer *vx_job_zeros(vx_job *job, int64_t bytes)
{
    voxcl_buffer *buffer = vx_job_buffer(job, bytes);
    return job->run->dry || voxcl_buffer_clear(buffer) == VOXCL_OK ? buffer : NULL;
}

static voxcl_rows one_row(int64_t offset, int64_t bytes)
{
    const size_t size = (size_t)bytes;
    return (voxcl_rows){
        .bytes = size,
        .rows = 1,
        .planes = 1,
        .offset = (size_t)offset,
        .row_pitch = size,
        .plane_pitch = size,
        .host_row_pitch = size,
        .host_plane_pitch = size,
    };
}

voxcl_buffer *vx_job_upload(vx_job *job, const void *data, int64_t bytes)
{
    voxcl_buffer *buffer = data ? vx_job_buffer(job, bytes) : NULL;
    const voxcl_rows row = one_row(0, bytes);
    if (job->run->dry)
        return buffer;
    if (!buffer || (bytes > 0 && voxcl_buffer_write_rows(buffer, &row, data) != VOXCL_OK))
        return NULL;
    job->run->transfer.report.uploaded_bytes += job->target->padded ? (uint64_t)bytes : 0;
    return buffer;
}

voxcl_status vx_job_download_to(vx_job *job, voxcl_buffer *buffer, int64_t offset, int64_t bytes,
                                void *to)
{
    const voxcl_rows row = one_row(offset, bytes);
    if (!buffer)
        return vx_failed();
    if (job->run->dry) {
        if (!job->node->op->dry_runs_on_zeros)
            return vx_fail_dry_run();
        memset(to, 0, (size_t)bytes);
        return VOXCL_OK;
    }
    if (bytes > 0)
        VX_TRY(voxcl_buffer_read_rows(buffer, &row, to));
    job->run->transfer.report.downloaded_bytes += job->target->padded ? (uint64_t)bytes : 0;
    return vx_run_check_stream(job->run);
}

void *vx_job_download(vx_job *job, voxcl_buffer *buffer, int64_t offset, int64_t bytes)
{
    void *copy = buffer ? vx_job_alloc(job, bytes, 1) : NULL;
    return copy && vx_job_download_to(job, buffer, offset, bytes, copy) == VOXCL_OK ? copy : NULL;
}

voxcl_status vx_job_at_frame(vx_job *job, int64_t frame, vx_tile_fn *callback, void *context)
{
    const int64_t first = job->frame, frames = job->frames;
    job->frame += frame;
    job->frames = 1;
    const voxcl_status status = callback(job, context);
    job->frame = first;
    job->frames = frames;
    return status;
}

voxcl_status vx_job_host_input(vx_job *job, int input, vx_view *view)
{
    return vx_run_view(job->run, job->task->inputs[input], view);
}

bool vx_job_is_dry(const vx_job *job)
{
    return job->run->dry != NULL;
}

const vx_rows *vx_job_table(const vx_job *job, int input)
{
    return vx_run_rows(job->run, job->task->inputs[input]);
}

vx_rows *vx_job_rows(vx_job *job)
{
    return vx_run_rows(job->run, job->task->outputs + (int)job->node->images.count);
}

void vx_job_free(vx_job *job)
{
    vx_job_release(job, 0);
    vx_job_release_host(job, 0);
    free(job->buffers.items);
    free(job->memory.items);
}

vx_job vx_run_job(vx_run *run)
{
    const vx_task *task = vx_stage_main(run->plan, &run->plan->stages.items[run->stage]);
    return (vx_job){
        .node = task->node,
        .target = &run->work->targets[run->stream->device->index],
        .box = task->box,
        .frames = 1,
        .run = run,
        .task = task,
    };
}
