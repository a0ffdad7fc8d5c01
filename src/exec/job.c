#include "exec/job.h"

#include <string.h>

#include "exec/crew.h"
#include "exec/launch.h"

enum {
    SHORT_ROW = 256, /* samples, below which the end of a row costs much beside the rest */
};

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
    voxcl_buffer *buffer = voxcl_buffer_create(job->run->lane->context, (size_t)vx_max(bytes, 1));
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

voxcl_buffer *vx_job_zeros(vx_job *job, int64_t bytes)
{
    voxcl_buffer *buffer = vx_job_buffer(job, bytes);
    return voxcl_buffer_clear(buffer) == VOXCL_OK ? buffer : NULL;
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
    if (!buffer || (bytes > 0 && voxcl_buffer_write_rows(buffer, &row, data) != VOXCL_OK))
        return NULL;
    job->run->mover.report.uploaded_bytes += job->target->padded ? (uint64_t)bytes : 0;
    return buffer;
}

void *vx_job_download(vx_job *job, voxcl_buffer *buffer, int64_t offset, int64_t bytes)
{
    void *copy = buffer ? vx_job_alloc(job, bytes, 1) : NULL;
    const voxcl_rows row = one_row(offset, bytes);
    if (!copy || (bytes > 0 && voxcl_buffer_read_rows(buffer, &row, copy) != VOXCL_OK) ||
        vx_run_check_lane(job->run) != VOXCL_OK)
        return NULL;
    job->run->mover.report.downloaded_bytes += job->target->padded ? (uint64_t)bytes : 0;
    return copy;
}

static vx_port plain_port(voxcl_type type, int64_t channels, const vx_box *box)
{
    return (vx_port){
        .array.type = type,
        .type = type,
        .channels = channels,
        .box = *box,
        .fill = vx_int(0),
        .channel = VX_ALL_CHANNELS,
    };
}

vx_port vx_job_image(vx_job *job, voxcl_type type, int64_t channels, const vx_box *box)
{
    vx_port port = plain_port(type, channels, box);
    port.box.start[VOXCL_T] = 0;
    port.box.stop[VOXCL_T] = 1;
    port.array.layout = vx_layout_for(job->target, &port.box, channels);
    port.array.buffer = vx_job_buffer(job, vx_device_bytes(job->target, &port.box, channels, type));
    return port;
}

static const vx_value *value_at(const vx_job *job, int value)
{
    return &job->run->plan->values.items[value];
}

/* Every array that a stage uses is on the device by now. */
static vx_array frame_of(const vx_job *job, int value)
{
    vx_array array = job->run->arrays[value];
    if (value_at(job, value)->info->shape[VOXCL_T] > 1)
        array.layout.offset += job->frame * array.layout.frame;
    return array;
}

typedef struct term_list {
    vx_term terms[VX_MAX_TERMS];
    int values[VX_MAX_TERMS];
    int count;
} term_list;

/* Adds the terms for `value`, and gives the last. It recurses no deeper than a stage is long. */
static int add_term(const vx_job *job, term_list *list, int value, // NOLINT(misc-no-recursion)
                    bool is_last)
{
    for (int i = 0; i < list->count; i++)
        if (list->values[i] == value)
            return i;

    const vx_value *planned = value_at(job, value);
    vx_term term = {.kind = VX_TERM_ARRAY, .type = planned->info->type};
    const vx_task *task =
        planned->fused || is_last ? &job->run->plan->tasks.items[planned->task] : NULL;
    if (!task) {
        term.array = frame_of(job, value);
    } else if (task->node->op->kind != VX_POINT) {
        term.kind = VX_TERM_KERNEL;
    } else {
        const vx_rows *table = NULL;
        for (int i = 0; i < task->node->input_count; i++) {
            if (task->node->inputs[i].result->is_table)
                table = vx_run_rows(job->run, task->inputs[i]);
            else
                term.operands[term.operand_count++] = add_term(job, list, task->inputs[i], false);
        }
        term.kind = VX_TERM_STEP;
        const int64_t frame = planned->info->shape[VOXCL_T] > 1 ? job->frame : 0;
        term.formula = task->node->op->formula(task->node, table, frame);
    }
    list->values[list->count] = value;
    list->terms[list->count] = term;
    return list->count++;
}

static void add_chain(vx_job *job, vx_port *port, int value, bool is_last)
{
    term_list list; /* large, and mostly unused, so it is not cleared */
    list.count = 0;
    add_term(job, &list, value, is_last);
    vx_term *terms = vx_job_alloc(job, list.count, sizeof *terms);
    if (!terms) {
        port->array.buffer = NULL;
        return;
    }
    port->terms = memcpy(terms, list.terms, (size_t)list.count * sizeof *terms);
    port->term_count = list.count;
}

static vx_port port_of(const vx_job *job, int value)
{
    const vx_value *planned = value_at(job, value);
    return plain_port(planned->info->type, planned->info->shape[VOXCL_C], &planned->box);
}

vx_port vx_job_input(vx_job *job, int input)
{
    const int value = job->task->inputs[input];
    vx_port port = port_of(job, value);
    port.box = vx_plan_input_box(job->run->plan, job->task, input);
    if (value_at(job, value)->fused)
        add_chain(job, &port, value, false);
    else
        port.array = frame_of(job, value);
    return port;
}

vx_port vx_job_output(vx_job *job, int output)
{
    const vx_plan *plan = job->run->plan;
    const vx_task *last = vx_stage_last(plan, &plan->stages.items[job->run->stage]);
    vx_port port = port_of(job, job->task->outputs + output);
    port.array = frame_of(job, last->outputs + output);
    if (last->node->op->kind == VX_POINT)
        add_chain(job, &port, last->outputs, true);
    return port;
}

static bool has_pitch(const vx_array *array, int axis, int64_t samples)
{
    return !array->buffer || (axis == VOXCL_Y ? array->layout.row : array->layout.plane) == samples;
}

static bool runs_on(const vx_port *port, int axis)
{
    const int64_t samples = vx_box_size(&port->box, VOXCL_X) * port->channels;
    bool unbroken = has_pitch(&port->array, axis, samples);
    for (int i = 0; i < port->term_count; i++)
        unbroken &=
            has_pitch(&port->terms[i].array, axis, samples) && !port->terms[i].formula.placed;
    return unbroken;
}

/* An array's index is linear in x, y and z, so only the box changes. */
void vx_job_join_rows(const vx_job *job, vx_port *port, vx_port *other)
{
    vx_box *box = &port->box;
    for (int axis = VOXCL_Y; axis <= VOXCL_Z && job->target->cpu_shape; axis++) {
        const int64_t width = vx_box_size(box, VOXCL_X);
        if (width * port->channels >= SHORT_ROW || !runs_on(port, axis) ||
            (other && !runs_on(other, axis)))
            return;
        box->start[VOXCL_X] += box->start[axis] * width;
        box->stop[VOXCL_X] = box->start[VOXCL_X] + vx_box_size(box, axis) * width;
        box->start[axis] = 0;
        box->stop[axis] = 1;
        if (other)
            other->box = *box;
    }
}

voxcl_status vx_job_host_input(vx_job *job, int input, vx_view *view)
{
    return vx_run_view(job->run, job->task->inputs[input], view);
}

const vx_rows *vx_job_table(const vx_job *job, int input)
{
    return vx_run_rows(job->run, job->task->inputs[input]);
}

vx_rows *vx_job_rows(vx_job *job)
{
    return vx_run_rows(job->run, job->task->outputs + (int)job->node->images.count);
}

/* A GPU does best when a work-item moves 16 bytes of each array, and no more than 32 of any. */
static int point_lanes(const vx_port *port)
{
    int64_t narrowest = (int64_t)voxcl_type_size(port->array.type), widest = narrowest;
    for (int i = 0; i < port->term_count; i++) {
        if (port->terms[i].kind == VX_TERM_ARRAY) {
            narrowest = vx_min(narrowest, (int64_t)voxcl_type_size(port->terms[i].type));
            widest = vx_max(widest, (int64_t)voxcl_type_size(port->terms[i].type));
        }
    }
    return (int)vx_min(16 / narrowest, 32 / widest);
}

static voxcl_status run_points(vx_job *job)
{
    vx_port port = vx_job_output(job, 0);
    port.box = job->box;
    vx_job_join_rows(job, &port, NULL);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : point_lanes(&port));
    vx_code_write(&code, "dst", &port, VOXCL_NO_TYPE);
    vx_cover cover = vx_cover_of(&port.box, port.channels);
    cover.cost = 1;
    return vx_launch_vectors(job, &code, "codegen/points.cl", "points", cover);
}

void vx_job_free(vx_job *job)
{
    vx_job_release(job, 0);
    while (job->memory.count > 0)
        free(job->memory.items[--job->memory.count]);
    free(job->buffers.items);
    free(job->memory.items);
}

vx_job vx_run_job(vx_run *run)
{
    const vx_task *task = vx_stage_main(run->plan, &run->plan->stages.items[run->stage]);
    return (vx_job){
        .node = task->node,
        .target = &run->work->targets[run->lane->device->index],
        .box = task->box,
        .run = run,
        .task = task,
    };
}

voxcl_status vx_run_jobs(vx_run *run)
{
    const vx_job first = vx_run_job(run);
    const vx_op *op = first.node->op;
    const int64_t times = vx_box_size(&first.box, VOXCL_T), jobs = op->spans_time ? 1 : times;
    voxcl_status status = VOXCL_OK;
    for (int64_t i = 0; status == VOXCL_OK && i < jobs; i++) {
        vx_job job = first;
        job.frame = job.box.start[VOXCL_T] + i;
        job.tiles = run->leads ? vx_crew_sweep_tiles(run->crew) : times / jobs;
        status = vx_run_stage_progress(run, (double)i / (double)jobs);
        if (status == VOXCL_OK)
            status = op->kind == VX_POINT ? run_points(&job) : op->run(&job);
        vx_job_clear_shelves(&job);
        vx_job_free(&job);
    }
    return status;
}
