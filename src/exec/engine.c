#include "exec/engine.h"

#include <stdio.h>
#include <string.h>

#include "codegen/files.h"

enum force {
    GPU_SHAPE,
    CPU_SHAPE,
    COPY,
    WIDE_INDEX,
    NO_DOUBLE,
};

static const char *const force_names[] = {"gpu-shape",  "cpu-shape", "copy",
                                          "wide-index", "no-double", NULL};

static voxcl_status parse_force(const char *text, unsigned *forced)
{
    while (text && *(text += strspn(text, ", "))) {
        char word[32];
        const size_t length = strcspn(text, ", ");
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        size_t index;
        VX_TRY(vx_choose(word, force_names, "setting to force", &index));
        *forced |= 1U << index;
        text += length;
    }
    return VOXCL_OK;
}

static voxcl_status configure(voxcl_engine *engine, const voxcl_engine_options *theirs)
{
    voxcl_engine_options options;
    VX_TRY(vx_struct_in(&options, sizeof options, theirs));
    engine->no_fuse = options.no_fuse;
    engine->profile = options.profile;
    if (options.device && !(engine->choice = vx_strdup(options.device)))
        return VOXCL_ERROR_MEMORY;
    if (options.force)
        return parse_force(options.force, &engine->forced);
    return vx_blame(parse_force(getenv("VOXCL_FORCE"), &engine->forced), "VOXCL_FORCE");
}

voxcl_engine *voxcl_engine_create(const voxcl_engine_options *options)
{
    voxcl_engine *engine = vx_alloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    atomic_init(&engine->refs, 1);
    pthread_mutex_init(&engine->lock, NULL);
    pthread_mutex_init(&engine->building, NULL);
    if (configure(engine, options) == VOXCL_OK)
        return engine;
    voxcl_engine_release(engine);
    return NULL;
}

voxcl_engine *voxcl_engine_retain(voxcl_engine *engine)
{
    if (engine)
        vx_ref(&engine->refs);
    return engine;
}

static void free_compiled(vx_compiled *entry)
{
    voxcl_kernel_release(entry->kernel);
    if (entry->owns_program)
        voxcl_program_release(entry->program);
    free(entry->glue);
    free(entry->flags);
    free(entry->name);
}

void voxcl_engine_release(voxcl_engine *engine)
{
    if (!engine || !vx_unref(&engine->refs))
        return;
    while (engine->kernels.count > 0)
        free_compiled(&engine->kernels.items[--engine->kernels.count]);
    free(engine->kernels.items);
    voxcl_context_release(engine->context);
    pthread_mutex_destroy(&engine->lock);
    pthread_mutex_destroy(&engine->building);
    free(engine->choice);
    free(engine);
}

voxcl_engine *voxcl_default_engine(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static voxcl_engine *the_engine;
    pthread_mutex_lock(&lock);
    if (!the_engine)
        the_engine = voxcl_engine_create(NULL);
    voxcl_engine *engine = the_engine;
    pthread_mutex_unlock(&lock);
    return engine;
}

static bool forces(const voxcl_engine *engine, enum force what)
{
    return engine->forced >> what & 1;
}

static vx_target describe_target(const voxcl_engine *engine, const voxcl_device_info *device)
{
    vx_target target = {
        .cpu_shape =
            forces(engine, CPU_SHAPE) || (device->type == VOXCL_CPU && !forces(engine, GPU_SHAPE)),
        .padded = !device->shares_host_memory || forces(engine, COPY),
        .has_double = device->has_double && !forces(engine, NO_DOUBLE),
        .exact_division = device->has_exact_division,
        .wide = forces(engine, WIDE_INDEX),
        .fuse = !engine->no_fuse,
        .compute_units = vx_max(device->compute_units, 1),
        .group = 1,
        .local_memory = (int64_t)device->local_memory,
    };
    while (!target.cpu_shape && target.group * 2 <= vx_min((int64_t)device->max_work_group, 256))
        target.group *= 2;
    return target;
}

static voxcl_status open_device(voxcl_engine *engine)
{
    voxcl_device *device = voxcl_device_find(engine->choice);
    if (!device)
        return vx_failed();
    const voxcl_context_options options = {
        .size = sizeof options,
        .profile = engine->profile,
        .copy = forces(engine, COPY),
    };
    engine->device = voxcl_device_describe(device);
    engine->target = describe_target(engine, engine->device);
    engine->context = voxcl_context_create(&device, 1, &options);
    return engine->context ? VOXCL_OK : vx_failed();
}

voxcl_status vx_engine_open(voxcl_engine *engine)
{
    if (!engine)
        return vx_failed();
    pthread_mutex_lock(&engine->lock);
    const voxcl_status status = engine->context ? VOXCL_OK : open_device(engine);
    pthread_mutex_unlock(&engine->lock);
    return status;
}

const char *voxcl_engine_device(voxcl_engine *engine)
{
    return vx_engine_open(engine) == VOXCL_OK ? engine->device->name : NULL;
}

static voxcl_program *build(voxcl_engine *engine, const char *glue, const char *flags,
                            const char *name, voxcl_report *report)
{
    vx_text source = {0};
    vx_text_add_expanded(&source, glue);
    const voxcl_program_options options = {.size = sizeof options, .name = name, .flags = flags};
    voxcl_program *program = NULL;
    if (vx_text_string(&source))
        program = voxcl_program_create(engine->context, source.data, &options);
    vx_text_free(&source);
    report->compiled += program && !voxcl_program_was_cached(program);
    return program;
}

/* Fills in what the engine has of `entry`: its kernel, or only its program, or neither. */
static void look_up(voxcl_engine *engine, const char *glue, const char *flags, const char *name,
                    vx_compiled *entry)
{
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < engine->kernels.count && !entry->kernel; i++) {
        const vx_compiled *known = &engine->kernels.items[i];
        if (known->length != entry->length || memcmp(known->glue, glue, entry->length) != 0 ||
            strcmp(known->flags, flags) != 0)
            continue;
        entry->program = known->program;
        entry->kernel = strcmp(known->name, name) == 0 ? known->kernel : NULL;
    }
    pthread_mutex_unlock(&engine->lock);
}

static voxcl_kernel *add_kernel(voxcl_engine *engine, const char *glue, const char *flags,
                                const char *name, vx_compiled entry, voxcl_report *report)
{
    entry.owns_program = !entry.program;
    if (entry.owns_program)
        entry.program = build(engine, glue, flags, name, report);
    entry.kernel = voxcl_kernel_create(entry.program, name);
    entry.glue = vx_strdup(glue);
    entry.flags = vx_strdup(flags);
    entry.name = vx_strdup(name);
    pthread_mutex_lock(&engine->lock);
    const bool kept = entry.kernel && entry.glue && entry.flags && entry.name &&
                      VX_PUSH(engine->kernels, entry) == VOXCL_OK;
    pthread_mutex_unlock(&engine->lock);
    if (kept)
        return entry.kernel;
    free_compiled(&entry);
    return NULL;
}

voxcl_kernel *vx_engine_kernel(voxcl_engine *engine, const vx_text *glue, const char *flags,
                               const char *name, voxcl_report *report)
{
    vx_compiled entry = {.length = glue->length};
    look_up(engine, glue->data, flags, name, &entry);
    if (entry.kernel)
        return entry.kernel;
    pthread_mutex_lock(&engine->building);
    look_up(engine, glue->data, flags, name, &entry); /* another thread may have come first */
    voxcl_kernel *kernel =
        entry.kernel ? entry.kernel : add_kernel(engine, glue->data, flags, name, entry, report);
    pthread_mutex_unlock(&engine->building);
    return kernel;
}
