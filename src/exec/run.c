#include "exec/run.h"

static int64_t array_bytes(const vx_array *array)
{
    return array->layout.samples * (int64_t)voxcl_type_size(array->type);
}

void vx_run_count_memory(vx_run *run, int64_t change)
{
    run->live_bytes += change;
    if ((uint64_t)run->live_bytes > run->report->peak_device_bytes)
        run->report->peak_device_bytes = (uint64_t)run->live_bytes;
}

voxcl_status vx_run_progress(vx_run *run, size_t step, double part, const char *name)
{
    const size_t steps = run->plan->stages.count + run->extra_steps;
    if (run->progress && !run->progress(run->user, ((double)step + part) / (double)steps, name))
        return vx_fail(VOXCL_ERROR_CANCELLED, "cancelled");
    return VOXCL_OK;
}

static const char *stage_name(const vx_run *run)
{
    const vx_stage *stage = &run->plan->stages.items[run->stage];
    const int task = stage->core != VX_NONE ? stage->core : stage->tasks[0];
    return run->plan->tasks.items[task].node->op->name;
}

voxcl_status vx_run_stage_progress(vx_run *run, double part)
{
    if (!run->progress)
        return VOXCL_OK;
    /* Launches return at once, so only waiting tells how far the work has come. */
    VX_TRY(voxcl_context_finish(run->engine->context));
    return vx_run_progress(run, run->stage, part, stage_name(run));
}

voxcl_status vx_run_array(vx_run *run, int value, vx_array *array)
{
    vx_slot *slot = &run->slots[value];
    if (!slot->array.buffer) {
        VX_TRY(vx_pixels_on_device(slot->pixels, run->engine, run->report, &slot->array));
        vx_run_count_memory(run, array_bytes(&slot->array));
    }
    *array = slot->array;
    return VOXCL_OK;
}

static voxcl_status ensure_pixels(vx_run *run, size_t value)
{
    vx_slot *slot = &run->slots[value];
    const vx_value *planned = &run->plan->values.items[value];
    if (!slot->pixels)
        slot->pixels =
            vx_pixels_from_array(run->engine, planned->info, &planned->box, &slot->array);
    return slot->pixels ? VOXCL_OK : vx_failed();
}

voxcl_status vx_run_view(vx_run *run, int value, vx_view *view)
{
    VX_TRY(ensure_pixels(run, (size_t)value));
    return vx_pixels_on_host(run->slots[value].pixels, run->report, view);
}

const vx_rows *vx_run_rows(const vx_run *run, int value)
{
    const vx_value *planned = &run->plan->values.items[value];
    return planned->task == VX_NONE ? &planned->result->rows : &run->slots[value].rows;
}

static void empty_slot(vx_slot *slot)
{
    voxcl_buffer_release(slot->array.buffer);
    vx_pixels_release(slot->pixels);
    slot->array = (vx_array){0};
    slot->pixels = NULL;
}

/* The buffer goes back to the pool, from which a later stage takes it. */
static void retire(vx_run *run, int value)
{
    const vx_value *planned = &run->plan->values.items[value];
    if (planned->last_stage != (int)run->stage || planned->wanted || planned->task == VX_NONE)
        return;
    vx_run_count_memory(run, -array_bytes(&run->slots[value].array));
    empty_slot(&run->slots[value]);
}

static voxcl_status run_stage(vx_run *run)
{
    const vx_plan *plan = run->plan;
    const vx_stage *stage = &plan->stages.items[run->stage];
    const vx_task *last = vx_stage_last(plan, stage);
    for (size_t i = 0; i < last->node->images.count; i++) {
        const vx_value *value = &plan->values.items[(size_t)last->outputs + i];
        vx_array *array = &run->slots[(size_t)last->outputs + i].array;
        VX_TRY(vx_array_create(run->engine, value->info->type, value->info->shape[VOXCL_C],
                               &value->box, array));
        vx_run_count_memory(run, array_bytes(array));
    }
    VX_TRY(vx_run_jobs(run));
    for (int t = 0; t < stage->task_count; t++) {
        const vx_task *task = &plan->tasks.items[stage->tasks[t]];
        for (int i = 0; i < task->node->input_count; i++)
            retire(run, task->inputs[i]);
        for (int i = 0; i < vx_output_count(task->node); i++)
            retire(run, task->outputs + i);
    }
    return VOXCL_OK;
}

/* Files are read before anything is compiled, so that a damaged one is reported at once. */
static voxcl_status take_inputs(vx_run *run)
{
    for (size_t i = 0; i < run->plan->values.count; i++) {
        const vx_value *value = &run->plan->values.items[i];
        if (value->task != VX_NONE || !value->info)
            continue;
        run->slots[i].pixels = vx_pixels_retain(value->result->pixels);
        vx_array array;
        if (value->on_device) {
            VX_TRY(vx_run_progress(run, 0, 0, "read"));
            VX_TRY(vx_run_array(run, (int)i, &array));
        }
    }
    return VOXCL_OK;
}

static voxcl_status run_stages(vx_run *run)
{
    VX_TRY(take_inputs(run));
    for (run->stage = 0; run->stage < run->plan->stages.count; run->stage++) {
        const voxcl_status status = run_stage(run);
        if (status != VOXCL_OK)
            return status == VOXCL_ERROR_CANCELLED ? status : vx_blame(status, stage_name(run));
    }
    for (size_t i = 0; i < run->plan->values.count; i++)
        if (run->plan->values.items[i].wanted && run->plan->values.items[i].info)
            VX_TRY(ensure_pixels(run, i));
    return VOXCL_OK;
}

voxcl_status vx_run_plan(vx_run *run)
{
    run->slots = vx_alloc(run->plan->values.count, sizeof *run->slots);
    if (!run->slots)
        return VOXCL_ERROR_MEMORY;

    /* Wait even after a failure: kernels may still be reading memory that the caller lent. */
    vx_sticky failure = {0};
    voxcl_status status = vx_sticky_note(&failure, run_stages(run));
    if (run->plan->stages.count > 0)
        status = vx_sticky_note(&failure, voxcl_context_finish(run->engine->context));
    vx_sticky_free(&failure);
    return status;
}

void vx_run_settle(vx_run *run)
{
    for (size_t i = 0; i < run->plan->values.count; i++) {
        const vx_value *value = &run->plan->values.items[i];
        if (value->task == VX_NONE || !value->result)
            continue;
        const vx_box whole = value->info ? vx_whole_box(value->info) : value->box;
        if (!value->info || (value->wanted && vx_box_holds(&value->box, &whole)))
            vx_result_settle(value->result, run->slots[i].pixels, &run->slots[i].rows);
    }
}

void vx_run_free(vx_run *run)
{
    for (size_t i = 0; run->slots && i < run->plan->values.count; i++) {
        empty_slot(&run->slots[i]);
        vx_rows_free(&run->slots[i].rows);
    }
    for (size_t i = 0; i < run->timed.count; i++)
        voxcl_event_release(run->timed.items[i].event);
    free(run->slots);
    free(run->timed.items);
}
