#include "exec/precompile.h"

#include "base/cancel.h"
#include "base/parallel.h"
#include "exec/run.h"

enum {
    MOST_LAUNCHES = 64, /* in a stage; more would be the same again, in a loop */
    MOST_KERNELS = 256,
};

static void free_name(vx_kernel_name *kernel)
{
    free((char *)kernel->glue);
    free((char *)kernel->flags);
    free((char *)kernel->name);
}

voxcl_status vx_dry_run_launch(vx_dry_run *dry, const vx_kernel_name *kernel)
{
    if (++dry->launches > MOST_LAUNCHES || dry->wanted.count == MOST_KERNELS)
        return vx_fail_dry_run();
    for (size_t i = 0; i < dry->wanted.count; i++)
        if (vx_is_same_program(&dry->wanted.items[i], kernel))
            return VOXCL_OK;
    vx_kernel_name copy = {vx_strdup(kernel->glue), kernel->length, vx_strdup(kernel->flags),
                           vx_strdup(kernel->name)};
    if (copy.glue && copy.flags && copy.name && VX_PUSH(dry->wanted, copy) == VOXCL_OK)
        return VOXCL_OK;
    free_name(&copy);
    return VOXCL_ERROR_MEMORY;
}

/* The only tables are those that the dry run has made. An operation with no input works on the
 * host. */
static bool can_run_dry(const vx_run *run, const vx_stage *stage)
{
    const vx_plan *plan = run->plan;
    for (int t = 0; t < stage->task_count; t++) {
        const vx_task *task = &plan->tasks.items[stage->tasks[t]];
        for (int i = 0; i < task->node->input_count; i++)
            if (!plan->values.items[task->inputs[i]].info &&
                vx_run_held(run, task->inputs[i])->rows.count == 0)
                return false;
    }
    const vx_task *main = vx_stage_main(plan, stage);
    return main->node->input_count > 0 && vx_box_voxels(&main->box) > 0;
}

/* A stage that stops early leaves no table, since part of one would mislead its readers. */
static void run_stage_dry(vx_run *run, const vx_stage *stage)
{
    run->dry->launches = 0;
    if (!can_run_dry(run, stage) || vx_run_jobs(run) == VOXCL_OK)
        return;
    const vx_task *main = vx_stage_main(run->plan, stage);
    for (int i = 0; i < vx_output_count(main->node); i++)
        vx_run_held(run, main->outputs + i)->rows.count = 0;
}

static voxcl_status find_kernels(vx_run *run)
{
    const vx_plan *plan = run->plan;
    VX_TRY(vx_run_init(run));
    for (size_t i = 0; i < plan->values.count; i++) {
        const vx_value *value = &plan->values.items[i];
        if (value->info)
            run->arrays[i] = (vx_array){run->dry->placeholder, value->info->type,
                                        vx_layout_for(&run->stream->device->target, &value->box,
                                                      value->info->shape[VOXCL_C])};
    }
    for (; run->stage < plan->stages.count; run->stage++) {
        VX_TRY(vx_check_cancelled());
        run_stage_dry(run, &plan->stages.items[run->stage]);
    }
    return VOXCL_OK;
}

typedef struct compiles {
    vx_precompiler *precompiler;
    vx_device *device;
    const vx_kernel_name *kernels;
} compiles;

static voxcl_status compile(void *user, size_t index)
{
    const compiles *c = user;
    if (c->precompiler->background.should_stop)
        return VOXCL_OK;
    return vx_device_build_kernel(c->device, &c->kernels[index], c->precompiler->work);
}

/* The dry run has a work of its own, so that the rows and memory that it counts go nowhere. */
static voxcl_status precompile(void *user)
{
    vx_precompiler *precompiler = user;
    const vx_work *real = precompiler->work;
    vx_device_stream *stream = vx_engine_stream(real->engine);
    vx_work work = {real->engine, real->plan, .targets = real->targets};
    vx_dry_run dry = {.placeholder = voxcl_buffer_create(stream->context, 1)};
    vx_run run = {&work, stream, work.plan, .stage = precompiler->first_stage, .dry = &dry};
    voxcl_status status = vx_work_init(&work);
    if (status == VOXCL_OK)
        status = dry.placeholder ? find_kernels(&run) : vx_failed();
    free(run.arrays);
    vx_work_free(&work);
    voxcl_buffer_release(dry.placeholder);

    if (status == VOXCL_OK)
        status = vx_parallel_among(stream->device->builds_side_by_side ? vx_core_count() - 1 : 0,
                                   dry.wanted.count, compile,
                                   &(compiles){precompiler, stream->device, dry.wanted.items});
    for (size_t i = 0; i < dry.wanted.count; i++)
        free_name(&dry.wanted.items[i]);
    free(dry.wanted.items);
    return status;
}

void vx_precompiler_start(vx_precompiler *precompiler, vx_work *work, size_t stage)
{
    /* Oclgrind's programs must be built on the thread that uses them. */
    if (precompiler->was_started || work->engine->devices->info->type == VOXCL_SIMULATOR)
        return;
    *precompiler = (vx_precompiler){.was_started = true, work, stage};
    vx_background_start(&precompiler->background, precompile, precompiler);
}

void vx_precompiler_stop(vx_precompiler *precompiler)
{
    vx_background_abandon(&precompiler->background);
}
