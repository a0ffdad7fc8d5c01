/* voxcl doctor: what this build has, what is wrong with the drivers, and a test of each device. */
#include <inttypes.h>

#include <voxcl/runtime.h>

#include "../commands.h"
#include "../json.h"
#include "../path.h"
#include "../text.h"
#include "selftest.h"
#include "subprocess.h"

enum {
    MOST_DEVICES = 100,
    MOST_DRIVERS = 64,
    NO_DEVICE = -1,
};

static const char gpu_advice[] =
    "To use a GPU, install its driver. On Debian and Ubuntu that is nvidia-opencl-icd or "
    "libnvidia-compute for NVIDIA, intel-opencl-icd for Intel, and rocm-opencl-icd or "
    "mesa-opencl-icd for AMD. For the last two makers, be in the group that owns "
    "/dev/dri/renderD128. Mesa also needs RUSTICL_ENABLE=radeonsi";

static const char compiler_advice[] =
    ". No kernel can run here. Install the driver again, or choose another device with --device. "
    "PoCL also needs a linker (binutils and gcc), and room in POCL_CACHE_DIR";

typedef struct report {
    bool as_json;
    json out;
    const char *section;
    int device;
    size_t failures;
} report;

static void begin_section(report *r, const char *name, int device)
{
    if (!r->as_json)
        printf("%s%s\n", r->section ? "\n" : "", name);
    r->section = name;
    r->device = device;
}

static void tell(report *r, const char *name, const finding *f)
{
    static const char *const words[] = {"ok", "warning", "failed", "skipped"};
    r->failures += f->verdict == FAILED;
    if (!r->as_json) {
        print_wrapped(f->text, printf("  %-8s %-18s ", words[f->verdict], name));
        fflush(stdout);
        return;
    }
    json_begin_object(&r->out, NULL);
    json_string(&r->out, "section", r->section);
    if (r->device == NO_DEVICE)
        json_string(&r->out, "device", NULL);
    else
        json_int(&r->out, "device", r->device);
    json_string(&r->out, "name", name);
    json_string(&r->out, "result", words[f->verdict]);
    json_string(&r->out, "text", f->text);
    json_end_object(&r->out);
}

static void tell_formats(report *r)
{
    finding present = {SOUND, ""};
    const voxcl_feature *feature;
    for (size_t i = 0; (feature = voxcl_feature_at(i)); i++)
        if (feature->built_in)
            finding_add(&present, "%s%s", *present.text ? ", " : "", feature->name);
    tell(r, "formats", &present);
    for (size_t i = 0; (feature = voxcl_feature_at(i)); i++) {
        if (feature->built_in)
            continue;
        const finding absent =
            found(DOUBTFUL, "not in this build; install %s and build again", feature->package);
        tell(r, feature->name, &absent);
    }
}

static finding examine_cache(void)
{
    voxcl_cache_info cache = {.size = sizeof cache};
    if (voxcl_cache_describe(&cache) != VOXCL_OK)
        return found(FAILED, "%s", voxcl_last_error());
    if (cache.usable)
        return found(SOUND, "%s has %" PRIu64 " programs, in %s of at most %s", cache.folder,
                     cache.programs, size_text(cache.bytes).text, size_text(cache.most_bytes).text);
    return found(DOUBTFUL,
                 "cannot use %s, so every run compiles its kernels again. Set VOXCL_CACHE_DIR to "
                 "a folder that only you can write",
                 *cache.folder ? cache.folder : "a folder without HOME");
}

typedef struct driver_list {
    char paths[MOST_DRIVERS][1024];
    size_t count;
} driver_list;

static void add_driver(void *user, const char *path)
{
    driver_list *list = user;
    if (list->count < MOST_DRIVERS)
        snprintf(list->paths[list->count++], sizeof *list->paths, "%s", path);
}

static void load_driver(const void *list, size_t index, void *result)
{
    const char *path = ((const driver_list *)list)->paths[index];
    *(finding *)result = voxcl_check_driver(path) == VOXCL_OK
                             ? found(SOUND, "%s loads", path)
                             : found(FAILED, "%s", voxcl_last_error());
}

static void tell_drivers(report *r)
{
    static driver_list list;
    const char *folder = voxcl_list_drivers(add_driver, &list);
    finding f = found(DOUBTFUL, "no .icd file in %s names a driver", folder);
    if (list.count == 0)
        tell(r, "loader", &f);
    subprocess w = {load_driver, &list, list.count, .result_size = sizeof f};
    for (size_t i = 0; i < list.count; i++) {
        subprocess_next(&w, &f, &f);
        tell(r, path_name(list.paths[i], false).text, &f);
    }
    subprocess_close(&w);
}

typedef struct listed_device {
    size_t index;
    char title[512];
} listed_device;

typedef struct device_list {
    finding finding;
    listed_device devices[MOST_DEVICES];
    size_t count;
} device_list;

/* Says how many devices each driver has. It fails if $VOXCL_DEVICE names none of them. */
static finding count_devices(void)
{
    size_t platforms, devices, usual;
    if (voxcl_platform_count(&platforms) != VOXCL_OK || voxcl_device_count(&devices) != VOXCL_OK ||
        voxcl_device_select(NULL, NULL, 0, &usual) != VOXCL_OK)
        return found(FAILED, "%s", voxcl_last_error());
    finding result = {SOUND, ""};
    for (size_t i = 0; i < platforms; i++) {
        const voxcl_platform_info *platform = voxcl_platform_at(i);
        finding_add(&result, "%s%zu on %s", i ? ", " : "", platform->device_count, platform->name);
    }
    bool has_gpu = false;
    for (size_t i = 0; i < devices; i++)
        has_gpu |= voxcl_device_describe(voxcl_device_at(i))->type <= VOXCL_INTEGRATED_GPU;
    if (!has_gpu)
        finding_add(&result, ". %s", gpu_advice);
    return result;
}

static void list_devices(const void *choice, size_t index, void *result)
{
    (void)index;
    device_list *c = result;
    voxcl_device *chosen[MOST_DEVICES];
    size_t count = 0;
    c->finding = count_devices();
    if (!choice)
        voxcl_device_count(&count);
    else if (voxcl_device_select(choice, chosen, MOST_DEVICES, &count) != VOXCL_OK)
        c->finding = found(FAILED, "%s", voxcl_last_error());
    for (c->count = 0; c->count < count && c->count < MOST_DEVICES; c->count++) {
        const voxcl_device_info *info =
            voxcl_device_describe(choice ? chosen[c->count] : voxcl_device_at(c->count));
        listed_device *device = &c->devices[c->count];
        device->index = info->index;
        snprintf(device->title, sizeof device->title, "device %zu: %s (%s, %s %s)", info->index,
                 info->name, voxcl_device_type_name(info->type), info->platform,
                 info->driver_version);
    }
}

static void run_test(const void *device, size_t index, void *result)
{
    const size_t number = ((const listed_device *)device)->index;
    *(finding *)result = index == 0 ? test_compiler(number) : test_family(number, index - 1);
}

static void tell_device(report *r, const listed_device *device)
{
    finding f;
    size_t count = 0;
    while (voxcl_self_test_at(count))
        count++;
    subprocess w = {run_test, device, 1 + count, .result_size = sizeof f};
    begin_section(r, device->title, (int)device->index);
    subprocess_next(&w, &f, &f);
    const bool compiles = f.verdict != FAILED;
    if (!compiles)
        finding_add(&f, "%s", compiler_advice);
    tell(r, "compiler", &f);
    for (size_t i = 0; i < count; i++) {
        if (compiles)
            subprocess_next(&w, &f, &f);
        else
            f = found(SKIPPED, "%s", voxcl_self_test_at(i)->op);
        tell(r, voxcl_self_test_at(i)->family, &f);
    }
    subprocess_close(&w);
}

static void examine(report *r, const char *choice)
{
    static device_list c;
    begin_section(r, "voxcl", NO_DEVICE);
    tell_formats(r);
    const finding cache = examine_cache();
    tell(r, "cache", &cache);

    begin_section(r, "drivers", NO_DEVICE);
    tell_drivers(r);
    subprocess w = {list_devices, choice, 1, .result_size = sizeof c};
    if (!subprocess_next(&w, &c, &c.finding))
        c.count = 0;
    subprocess_close(&w);
    tell(r, "devices", &c.finding);
    for (size_t i = 0; i < c.count; i++)
        tell_device(r, &c.devices[i]);
}

exit_status doctor_command(const arguments *args)
{
    report r = {.as_json = args->options[OPTION_JSON] != NULL};
    if (r.as_json) {
        json_begin_object(&r.out, NULL);
        json_string(&r.out, "version", voxcl_version());
        json_begin_list(&r.out, "checks");
    }
    examine(&r, args->options[OPTION_DEVICE]);
    if (r.as_json) {
        json_end_list(&r.out);
        json_boolean(&r.out, "ok", r.failures == 0);
        json_end_object(&r.out);
    }
    fflush(stdout);
    return r.failures == 0 ? SUCCESS : failure("%zu of the checks failed", r.failures);
}
