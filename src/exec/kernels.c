/* The kernels that a device has compiled, found by their glue. Its lanes share the programs. */
#include <string.h>

#include "base/errand.h"
#include "codegen/files.h"
#include "exec/run.h"
#include "runtime/rehearsal.h"

typedef struct wanted_kernel {
    const char *glue;
    size_t length;
    const char *flags, *name;
} wanted_kernel;

static void free_compiled(vx_compiled *entry)
{
    for (int lane = 0; lane < VX_MAX_LANES; lane++)
        voxcl_kernel_release(entry->kernels[lane]);
    if (entry->owns_program)
        voxcl_program_release(entry->program);
    free(entry->glue);
    free(entry->flags);
    free(entry->name);
}

void vx_device_free_kernels(vx_device *device)
{
    while (device->kernels.count > 0)
        free_compiled(&device->kernels.items[--device->kernels.count]);
    free(device->kernels.items);
}

/* With the lock held. Gives the kernel's entry, or else NULL and perhaps its program. */
static vx_compiled *find(vx_device *device, const wanted_kernel *wanted, voxcl_program **program)
{
    for (size_t i = 0; i < device->kernels.count; i++) {
        vx_compiled *known = &device->kernels.items[i];
        if (known->length != wanted->length ||
            memcmp(known->glue, wanted->glue, known->length) != 0 ||
            strcmp(known->flags, wanted->flags) != 0)
            continue;
        *program = known->program;
        if (strcmp(known->name, wanted->name) == 0)
            return known;
    }
    return NULL;
}

/* False if there is no entry. With one, `*kernel` is NULL only after a failure. */
static bool look_up(vx_lane *lane, const wanted_kernel *wanted, voxcl_kernel **kernel)
{
    voxcl_program *program;
    pthread_mutex_lock(&lane->device->lock);
    vx_compiled *entry = find(lane->device, wanted, &program);
    if (entry && !entry->kernels[lane->index])
        entry->kernels[lane->index] = voxcl_kernel_create_in(lane->context, program, wanted->name);
    *kernel = entry ? entry->kernels[lane->index] : NULL;
    pthread_mutex_unlock(&lane->device->lock);
    return entry != NULL;
}

/* A kernel that is not there yet. It has its own texts, since it may outlive the request. */
typedef struct order {
    vx_device *device;
    vx_compiled entry;
    bool rehearses;
    bool compiled; /* from source */
} order;

static void free_order(void *thing)
{
    order *o = thing;
    free_compiled(&o->entry);
    free(o);
}

static order *create_order(vx_device *device, const wanted_kernel *wanted)
{
    order *o = vx_alloc(1, sizeof *o);
    if (!o)
        return NULL;
    o->device = device;
    o->entry = (vx_compiled){
        .glue = vx_strdup(wanted->glue),
        .length = wanted->length,
        .flags = vx_strdup(wanted->flags),
        .name = vx_strdup(wanted->name),
    };
    if (o->entry.glue && o->entry.flags && o->entry.name)
        return o;
    free_order(o);
    return NULL;
}

static voxcl_status build(order *o)
{
    vx_compiled *entry = &o->entry;
    vx_text source = {0};
    vx_text_add_expanded(&source, entry->glue);
    const voxcl_program_options options = {
        .size = sizeof options, .name = entry->name, .flags = entry->flags};
    if (vx_text_string(&source))
        entry->program = voxcl_program_create(o->device->lanes->context, source.data, &options);
    vx_text_free(&source);
    entry->owns_program = true;
    o->compiled = entry->program && !voxcl_program_was_cached(entry->program);
    return entry->program ? VOXCL_OK : vx_failed();
}

static voxcl_status add_entry(order *o)
{
    vx_device *device = o->device;
    vx_compiled *entry = &o->entry;
    const wanted_kernel wanted = {entry->glue, entry->length, entry->flags, entry->name};
    pthread_mutex_lock(&device->lock);
    const bool another_came_first = find(device, &wanted, &entry->program) != NULL;
    pthread_mutex_unlock(&device->lock);
    if (another_came_first)
        return VOXCL_OK;
    if (!entry->program)
        VX_TRY(build(o));
    if (o->rehearses)
        vx_rehearse(entry->program, entry->name);
    pthread_mutex_lock(&device->lock);
    const voxcl_status status = VX_PUSH(device->kernels, *entry);
    pthread_mutex_unlock(&device->lock);
    if (status == VOXCL_OK)
        *entry = (vx_compiled){0};
    return status;
}

static voxcl_status fill_order(void *thing)
{
    order *o = thing;
    pthread_mutex_lock(&o->device->building);
    const voxcl_status status = add_entry(o);
    pthread_mutex_unlock(&o->device->building);
    return status;
}

voxcl_kernel *vx_run_find_kernel(vx_run *run, const vx_text *glue, const char *flags,
                                 const char *name, bool can_rehearse)
{
    const wanted_kernel wanted = {glue->data, glue->length, flags, name};
    voxcl_kernel *kernel;
    if (look_up(run->lane, &wanted, &kernel))
        return kernel;
    vx_device *device = run->lane->device;
    const bool aside = run->work->progress && vx_takes_errands(device->info);
    /* On PoCL a compile holds up the launches before it, for which stopping would have to wait. */
    if (aside && run->queued > 0 && device->target.cpu_shape &&
        vx_run_finish(run, VOXCL_OK) != VOXCL_OK)
        return NULL;
    order *o = create_order(device, &wanted);
    if (!o)
        return NULL;
    o->rehearses = can_rehearse && aside;
    const voxcl_status status =
        aside ? vx_errand_run(run->work->engine, fill_order, o, free_order) : fill_order(o);
    if (status == VOXCL_ERROR_CANCELLED)
        return NULL;
    run->mover.report.compiled += o->compiled;
    free_order(o);
    return status == VOXCL_OK && look_up(run->lane, &wanted, &kernel) ? kernel : NULL;
}
