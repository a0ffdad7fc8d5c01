/* The kernels that a device has compiled, found by their glue. Its lanes share the programs. */
#include <string.h>

#include "codegen/files.h"
#include "exec/engine.h"

typedef struct wanted_kernel {
    const vx_text *glue;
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

static voxcl_program *build(const vx_device *device, const wanted_kernel *wanted,
                            voxcl_report *report)
{
    vx_text source = {0};
    vx_text_add_expanded(&source, wanted->glue->data);
    const voxcl_program_options options = {
        .size = sizeof options, .name = wanted->name, .flags = wanted->flags};
    voxcl_program *program = NULL;
    if (vx_text_string(&source))
        program = voxcl_program_create(device->lanes->context, source.data, &options);
    vx_text_free(&source);
    report->compiled += program && !voxcl_program_was_cached(program);
    return program;
}

/* With the lock held. Gives the kernel's entry, or else NULL and perhaps its program. */
static vx_compiled *find(vx_device *device, const wanted_kernel *wanted, voxcl_program **program)
{
    for (size_t i = 0; i < device->kernels.count; i++) {
        vx_compiled *known = &device->kernels.items[i];
        if (known->length != wanted->glue->length ||
            memcmp(known->glue, wanted->glue->data, known->length) != 0 ||
            strcmp(known->flags, wanted->flags) != 0)
            continue;
        *program = known->program;
        if (strcmp(known->name, wanted->name) == 0)
            return known;
    }
    return NULL;
}

/* False if there is no entry. With one, `*kernel` is NULL only after a failure. */
static bool look_up(vx_lane *lane, const wanted_kernel *wanted, voxcl_program **program,
                    voxcl_kernel **kernel)
{
    pthread_mutex_lock(&lane->device->lock);
    vx_compiled *entry = find(lane->device, wanted, program);
    if (entry && !entry->kernels[lane->index])
        entry->kernels[lane->index] = voxcl_kernel_create_in(lane->context, *program, wanted->name);
    *kernel = entry ? entry->kernels[lane->index] : NULL;
    pthread_mutex_unlock(&lane->device->lock);
    return entry != NULL;
}

static bool add_entry(vx_device *device, const wanted_kernel *wanted, voxcl_program *program,
                      voxcl_report *report)
{
    vx_compiled entry = {
        .glue = vx_strdup(wanted->glue->data),
        .length = wanted->glue->length,
        .flags = vx_strdup(wanted->flags),
        .name = vx_strdup(wanted->name),
        .program = program ? program : build(device, wanted, report),
        .owns_program = !program,
    };
    pthread_mutex_lock(&device->lock);
    const bool kept = entry.program && entry.glue && entry.flags && entry.name &&
                      VX_PUSH(device->kernels, entry) == VOXCL_OK;
    pthread_mutex_unlock(&device->lock);
    if (!kept)
        free_compiled(&entry);
    return kept;
}

voxcl_kernel *vx_lane_kernel(vx_lane *lane, const vx_text *glue, const char *flags,
                             const char *name, voxcl_report *report)
{
    const wanted_kernel wanted = {glue, flags, name};
    voxcl_program *program = NULL;
    voxcl_kernel *kernel;
    if (look_up(lane, &wanted, &program, &kernel))
        return kernel;
    pthread_mutex_lock(&lane->device->building);
    if (!look_up(lane, &wanted, &program, &kernel) && /* another thread may have come first */
        add_entry(lane->device, &wanted, program, report))
        look_up(lane, &wanted, &program, &kernel);
    pthread_mutex_unlock(&lane->device->building);
    return kernel;
}
