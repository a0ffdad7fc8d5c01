/* A request: from the results that are wanted, through a plan and a run, to their delivery. */
#include "exec/request.h"

#include <string.h>

#include "base/parallel.h"
#include "exec/run.h"
#include "io/io.h"

/* Where a wanted result goes besides its own handle: to a file, to memory, or nowhere. */
typedef struct delivery {
    char *path;
    vx_output *output;
    vx_view view;
} delivery;

struct voxcl_request {
    voxcl_engine *engine;
    VX_LIST(vx_want) wants;
    VX_LIST(delivery) deliveries; /* one for each want */
    size_t files;
    voxcl_progress_fn *progress;
    void *user;
    vx_sticky failure;

    vx_text explanation;
    voxcl_report report;
    VX_LIST(voxcl_kernel_time) times;
};

voxcl_request *voxcl_request_create(voxcl_engine *engine)
{
    if (!engine) {
        vx_failed();
        return NULL;
    }
    voxcl_request *request = vx_alloc(1, sizeof *request);
    if (request) {
        request->engine = voxcl_engine_retain(engine);
        request->report.size = sizeof request->report;
    }
    return request;
}

static void forget_times(voxcl_request *request)
{
    while (request->times.count > 0)
        free((char *)request->times.items[--request->times.count].stage);
}

void voxcl_request_release(voxcl_request *request)
{
    if (!request)
        return;
    for (size_t i = 0; i < request->wants.count; i++) {
        vx_result_release(request->wants.items[i].result);
        free(request->deliveries.items[i].path);
    }
    forget_times(request);
    free(request->wants.items);
    free(request->deliveries.items);
    free(request->times.items);
    vx_text_free(&request->explanation);
    vx_sticky_free(&request->failure);
    voxcl_engine_release(request->engine);
    free(request);
}

static voxcl_status add_want(voxcl_request *request, vx_result *result, const vx_box *box,
                             delivery where)
{
    if (!result)
        return vx_failed();
    VX_TRY(VX_PUSH(request->deliveries, where));
    const vx_want want = {result, box ? *box : vx_whole_box(&result->info), 0};
    if (VX_PUSH(request->wants, want) != VOXCL_OK) {
        request->deliveries.count--;
        return VOXCL_ERROR_MEMORY;
    }
    vx_result_retain(result);
    return VOXCL_OK;
}

static voxcl_status add_file(voxcl_request *request, vx_result *result, const char *path)
{
    if (!result)
        return vx_failed();
    if (!path)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the path to write is NULL");
    VX_TRY(result->is_table ? vx_check_table_output(path)
                            : vx_check_image_output(path, &result->info, result->source_type));
    const delivery where = {.path = vx_strdup(path)};
    const voxcl_status status = where.path ? add_want(request, result, NULL, where) : vx_failed();
    if (status == VOXCL_OK)
        request->files++;
    else
        free(where.path);
    return status;
}

static voxcl_status ask(voxcl_request *request, vx_result *result, const vx_box *box,
                        delivery where)
{
    return request ? vx_sticky_note(&request->failure, add_want(request, result, box, where))
                   : vx_failed();
}

static voxcl_status ask_for_file(voxcl_request *request, vx_result *result, const char *path)
{
    return request ? vx_sticky_note(&request->failure, add_file(request, result, path))
                   : vx_failed();
}

voxcl_status voxcl_request_add_image(voxcl_request *request, voxcl_image *image)
{
    return ask(request, (vx_result *)image, NULL, (delivery){0});
}

voxcl_status voxcl_request_add_table(voxcl_request *request, voxcl_table *table)
{
    return ask(request, (vx_result *)table, NULL, (delivery){0});
}

voxcl_status vx_request_copy(voxcl_request *request, voxcl_image *image, const vx_box *box,
                             const vx_view *to)
{
    return ask(request, (vx_result *)image, box, (delivery){.view = *to});
}

voxcl_status voxcl_request_write_image(voxcl_request *request, voxcl_image *image, const char *path)
{
    return ask_for_file(request, (vx_result *)image, path);
}

voxcl_status voxcl_request_write_table(voxcl_request *request, voxcl_table *table, const char *path)
{
    return ask_for_file(request, (vx_result *)table, path);
}

void voxcl_request_set_progress(voxcl_request *request, voxcl_progress_fn *progress, void *user)
{
    if (request) {
        request->progress = progress;
        request->user = user;
    }
}

static voxcl_status make_plan(voxcl_request *request, vx_plan *plan)
{
    VX_TRY(vx_sticky_note(&request->failure, VOXCL_OK));
    VX_TRY(vx_plan_gather(plan, request->wants.items, request->wants.count));
    if (plan->tasks.count == 0)
        return VOXCL_OK;
    VX_TRY(vx_engine_open(request->engine));
    return vx_plan_schedule(plan, &request->engine->target);
}

const char *voxcl_request_explain(voxcl_request *request)
{
    if (!request) {
        vx_failed();
        return NULL;
    }
    vx_plan plan = {0};
    vx_text *text = &request->explanation;
    vx_text_free(text);
    const voxcl_status status = make_plan(request, &plan);
    if (status == VOXCL_OK && plan.tasks.count == 0) {
        vx_text_add(text, "nothing to compute: no device is needed\n");
    } else if (status == VOXCL_OK) {
        vx_text_printf(text, "device: %s\n", request->engine->device->name);
        vx_text_add_plan(text, &plan, &request->engine->target);
    }
    vx_plan_free(&plan);
    return status == VOXCL_OK ? vx_text_string(text) : NULL;
}

/* Launches of one kernel in one stage share an entry; those of the stage start at `first`. */
static voxcl_kernel_time *find_time(voxcl_request *request, const vx_plan *plan, size_t first,
                                    const vx_timed_launch *launch)
{
    for (size_t i = first; i < request->times.count; i++)
        if (strcmp(request->times.items[i].kernel, launch->kernel) == 0)
            return &request->times.items[i];
    vx_text name = {0};
    vx_text_add_stage(&name, plan, &plan->stages.items[launch->stage]);
    char *stage = vx_text_take(&name);
    const voxcl_kernel_time time = {.size = sizeof time, .stage = stage, .kernel = launch->kernel};
    if (stage && VX_PUSH(request->times, time) == VOXCL_OK)
        return &request->times.items[request->times.count - 1];
    free(stage);
    return NULL;
}

static voxcl_status collect_times(voxcl_request *request, const vx_run *run)
{
    size_t first = 0;
    for (size_t i = 0; i < run->timed.count; i++) {
        const vx_timed_launch *launch = &run->timed.items[i];
        if (i > 0 && launch->stage != launch[-1].stage)
            first = request->times.count;
        double seconds;
        VX_TRY(voxcl_event_seconds(launch->event, &seconds));
        voxcl_kernel_time *time = find_time(request, run->plan, first, launch);
        if (!time)
            return VOXCL_ERROR_MEMORY;
        time->launches++;
        time->seconds += seconds;
        time->bytes += (uint64_t)launch->bytes;
    }
    return VOXCL_OK;
}

static voxcl_status write_file(vx_run *run, const vx_want *want, delivery *where)
{
    const vx_result *result = want->result;
    if (result->is_table) {
        where->output = vx_write_table(where->path, &result->rows);
    } else {
        vx_view view;
        VX_TRY(vx_run_view(run, want->value, &view));
        where->output = vx_write_image(where->path, &result->info, result->source_type, &view);
    }
    return where->output ? VOXCL_OK : vx_failed();
}

/* No file takes its name until all are written. */
static voxcl_status deliver(voxcl_request *request, vx_run *run)
{
    size_t step = run->plan->stages.count;
    for (size_t i = 0; i < request->wants.count; i++) {
        const vx_want *want = &request->wants.items[i];
        delivery *where = &request->deliveries.items[i];
        if (where->view.data)
            VX_TRY(vx_pixels_get(run->slots[want->value].pixels, &want->box, run->report,
                                 &where->view));
        if (where->path) {
            VX_TRY(vx_run_progress(run, step++, 0, "write"));
            VX_TRY(write_file(run, want, where));
        }
    }
    if (step > 0)
        VX_TRY(vx_run_progress(run, step, 0, "done"));
    for (size_t i = 0; i < request->wants.count; i++)
        if (request->deliveries.items[i].output)
            VX_TRY(vx_output_commit(request->deliveries.items[i].output));
    return VOXCL_OK;
}

static voxcl_status plan_and_run(voxcl_request *request, vx_plan *plan, vx_run *run)
{
    VX_TRY(make_plan(request, plan));
    if (plan->tasks.count > 0) {
        request->report.device = request->engine->device->name;
        request->report.tiles = 1;
    }
    VX_TRY(vx_run_plan(run));
    vx_run_settle(run);
    VX_TRY(collect_times(request, run));
    return deliver(request, run);
}

voxcl_status voxcl_request_run(voxcl_request *request)
{
    if (!request)
        return vx_failed();
    const double started = vx_now();
    request->report = (voxcl_report){.size = sizeof request->report};
    forget_times(request);

    vx_plan plan = {0};
    vx_run run = {
        .engine = request->engine,
        .plan = &plan,
        .report = &request->report,
        .progress = request->progress,
        .user = request->user,
        .extra_steps = request->files,
    };
    const voxcl_status status = plan_and_run(request, &plan, &run);
    for (size_t i = 0; i < request->wants.count; i++) {
        vx_output_free(request->deliveries.items[i].output);
        request->deliveries.items[i].output = NULL;
    }
    vx_run_free(&run);
    vx_plan_free(&plan);
    request->report.seconds = vx_now() - started;
    return status;
}

const voxcl_report *voxcl_request_report(const voxcl_request *request)
{
    return request ? &request->report : NULL;
}

const voxcl_kernel_time *voxcl_request_kernel_time(const voxcl_request *request, size_t index)
{
    return request && index < request->times.count ? &request->times.items[index] : NULL;
}
