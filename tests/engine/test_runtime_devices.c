/* Finding and choosing devices, among real ones and among those that a layer makes up. */
#include "../layer/layer.h"
#include "runtime_support.h"

typedef struct fake {
    const char *name;
    cl_device_type type;
    cl_bool unified;
    cl_ulong memory;
    size_t platform;
} fake;

static const char *const platforms[] = {"Soft", "Broken", "Hard"};
static const fake fakes[] = {
    {"Oclgrind", CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR, 0, 1L << 40,
     0},
    {"  Plain   Processor ", CL_DEVICE_TYPE_CPU, 1, 64L << 30, 0},
    {"Built In 770", CL_DEVICE_TYPE_GPU, 1, 32L << 30, 2},
    {"Card 4090", CL_DEVICE_TYPE_GPU, 0, 3L << 29, 2},
    {"Card 4090", CL_DEVICE_TYPE_GPU, 0, 3L << 29, 2},
};
static size_t fake_count = COUNT(fakes);

static cl_int list_platforms(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    for (size_t i = 0; i < room && i < COUNT(platforms); i++)
        ids[i] = (cl_platform_id)&platforms[i];
    *count = COUNT(platforms);
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id id, cl_platform_info query, size_t room, void *value,
                            size_t *size)
{
    const char *name = *(const char *const *)id;
    return query == CL_PLATFORM_NAME ? layer_answer(name, strlen(name) + 1, room, value, size)
                                     : CL_INVALID_VALUE;
}

static cl_int list_devices(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids,
                           cl_uint *count)
{
    (void)type;
    *count = 0;
    for (size_t i = 0; i < fake_count && *count < room; i++)
        if (id == (cl_platform_id)&platforms[fakes[i].platform])
            ids[(*count)++] = (cl_device_id)&fakes[i];
    return *count ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_int device_info(cl_device_id id, cl_device_info query, size_t room, void *value,
                          size_t *size)
{
    const fake *device = (const fake *)id;
    static const char extensions[] = "cl_khr_fp16_not cl_khr_fp64 ";
    switch (query) {
    case CL_DEVICE_NAME:
        return layer_answer(device->name, strlen(device->name) + 1, room, value, size);
    case CL_DEVICE_TYPE:
        return layer_answer(&device->type, sizeof device->type, room, value, size);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return layer_answer(&device->unified, sizeof device->unified, room, value, size);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return layer_answer(&device->memory, sizeof device->memory, room, value, size);
    case CL_DEVICE_EXTENSIONS:
        return layer_answer(extensions, sizeof extensions, room, value, size);
    default:
        return CL_INVALID_VALUE;
    }
}

static void install_fakes(cl_icd_dispatch *ours, const cl_icd_dispatch *driver)
{
    (void)driver;
    ours->clGetPlatformIDs = list_platforms;
    ours->clGetPlatformInfo = platform_info;
    ours->clGetDeviceIDs = list_devices;
    ours->clGetDeviceInfo = device_info;
}

static void use_fakes(void)
{
    unsetenv("VOXCL_DEVICE");
    use_layer(install_fakes);
}

static size_t chosen(const char *choice)
{
    return voxcl_device_describe(made(voxcl_device_find(choice)))->index;
}

static void the_discrete_gpu_is_the_default_and_the_simulator_comes_last(void)
{
    static const voxcl_device_type types[] = {VOXCL_SIMULATOR, VOXCL_CPU, VOXCL_INTEGRATED_GPU,
                                              VOXCL_DISCRETE_GPU, VOXCL_DISCRETE_GPU};
    use_fakes();
    for (size_t i = 0; i < COUNT(fakes); i++) {
        const voxcl_device_info *info = made(voxcl_device_describe(voxcl_device_at(i)));
        assert_int_equal(info->type, types[i]);
        assert_int_equal(info->is_default, i == 3);
    }
    assert_int_equal(chosen(NULL), 3);

    voxcl_device *all[5];
    size_t count;
    assert_ok(voxcl_device_select("all,oclgrind, 3", all, COUNT(all), &count));
    assert_int_equal(count, 5);
    for (size_t i = 0; i < count; i++)
        assert_ptr_equal(all[i], voxcl_device_at((size_t[]){3, 4, 2, 1, 0}[i]));
    assert_misuse(!voxcl_context_create(all + 2, 2, NULL), "different platforms");
}

static void a_device_is_chosen_by_index_type_or_name(void)
{
    use_fakes();
    assert_int_equal(chosen("4"), 4);
    assert_int_equal(chosen("0"), 0);
    assert_int_equal(chosen("GPU"), 3);
    assert_int_equal(chosen("cpu"), 1);
    assert_int_equal(chosen("built in"), 2);
    assert_int_equal(chosen("4090"), 3);
    assert_int_equal(chosen("soft"), 1);
    setenv("VOXCL_DEVICE", "770", 1);
    assert_int_equal(chosen(NULL), 2);

    assert_refused(!voxcl_device_find("7"), VOXCL_ERROR_NO_DEVICE, "no device matches '7'");
    assert_contains(voxcl_last_error(), "\n  1: Plain Processor (CPU, Soft)\n");
    assert_refused(!voxcl_device_at(5), VOXCL_ERROR_NO_DEVICE, "4: Card 4090 (discrete GPU, Hard)");
    setenv("VOXCL_DEVICE", "absent", 1);
    assert_refused(!voxcl_context_open(NULL, NULL), VOXCL_ERROR_NO_DEVICE, "from VOXCL_DEVICE");
}

static const voxcl_device_property *property(const voxcl_device *device, const char *label)
{
    for (size_t i = 0;; i++)
        if (strcmp(
                ((const voxcl_device_property *)made(voxcl_device_property_at(device, i)))->label,
                label) == 0)
            return voxcl_device_property_at(device, i);
}

static void a_failed_query_leaves_one_field_unknown(void)
{
    use_fakes();
    const voxcl_device *device = made(voxcl_device_at(3));
    const voxcl_device_info *info = voxcl_device_describe(device);
    assert_string_equal(info->driver_version, "unknown");
    assert_int_equal(info->local_memory, 0);
    assert_false(property(device, "Local memory")->known);
    assert_string_equal(property(device, "Global memory")->text, "1.5 GiB");
    assert_true(info->has_double && !info->has_half);

    size_t count;
    assert_ok(voxcl_platform_count(&count));
    assert_int_equal(count, 3);
    assert_int_equal(voxcl_platform_at(1)->device_count, 0);
    assert_int_equal(voxcl_platform_at(2)->first_device, 2);
    assert_int_equal(voxcl_platform_at(2)->device_count, 3);
}

static void drivers_without_devices_are_named_and_asked_again(void)
{
    use_fakes();
    fake_count = 0;
    assert_refused(!voxcl_device_find(NULL), VOXCL_ERROR_NO_DEVICE,
                   "(Soft, Broken, Hard) list none. Soft fails with CL_OUT_OF_HOST_MEMORY.");
    fake_count = 1;
    assert_int_equal(chosen(NULL), 0);
}

static void no_driver_says_what_to_install(void)
{
    setenv("OCL_ICD_VENDORS", "/nonexistent/", 1);
    setenv("VOXCL_EXTRA_DRIVERS", "", 1);
    unsetenv("OCL_ICD_FILENAMES");
    assert_refused(!voxcl_device_find(NULL), VOXCL_ERROR_NO_DEVICE, "apt install pocl-opencl-icd");
}

static void a_real_device_agrees_with_its_driver(void)
{
    const voxcl_device *device = made(voxcl_device_find(NULL));
    const voxcl_device_info *info = voxcl_device_describe(device);
    for (size_t i = 0; voxcl_device_property_at(device, i); i++)
        assert_true(voxcl_device_property_at(device, i)->known);
    size_t items[3], depth;
    cl_uint writes;
    cl_device_id id = voxcl_device_cl(device);
    assert_false(clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items, NULL) ||
                 clGetDeviceInfo(id, CL_DEVICE_IMAGE3D_MAX_DEPTH, sizeof depth, &depth, NULL) ||
                 clGetDeviceInfo(id, CL_DEVICE_MAX_WRITE_IMAGE_ARGS, sizeof writes, &writes, NULL));
    assert_memory_equal(info->max_work_items, items, sizeof items);
    assert_int_equal(info->max_image_3d[2], depth);
    assert_int_equal(info->max_write_images, writes);
    assert_ptr_equal(voxcl_device_adopt(id), device);
}

static void every_error_code_has_its_name(void)
{
    for (int code = 0; code >= -72; code--)
        assert_int_equal(strncmp(voxcl_cl_error_name(code), "CL_", 3) == 0,
                         code > -20 || code <= -30);
    assert_string_equal(voxcl_cl_error_name(CL_INVALID_KERNEL_ARGS), "CL_INVALID_KERNEL_ARGS");
    assert_string_equal(voxcl_cl_error_name(CL_PLATFORM_NOT_FOUND_KHR),
                        "CL_PLATFORM_NOT_FOUND_KHR");
}

static voxcl_context *parents_context;

static void use_after_fork(void)
{
    alarm(20); /* a hang is a failure */
    assert_refused(!voxcl_buffer_create(parents_context, 4), VOXCL_ERROR_DEVICE, "forked");
    assert_refused(voxcl_context_finish(parents_context), VOXCL_ERROR_DEVICE, "spawn");
    assert_refused(!voxcl_context_open(NULL, NULL), VOXCL_ERROR_DEVICE, "forked");
    voxcl_context_release(parents_context);
}

static void a_forked_child_fails_at_once(void)
{
    parents_context = open_context(false);
    assert_true(small_job_works(parents_context, 1));
    assert_child_passes(start_child(use_after_fork));
    assert_true(small_job_works(parents_context, 2));
}

static voxcl_context *open_two_devices(bool copy)
{
    setenv("POCL_DEVICES", "pthread pthread cpu cpu", 1); /* each version knows one of the names */
    const voxcl_device_info *first = voxcl_device_describe(made(voxcl_device_find("pocl")));
    const size_t index = voxcl_platform_at(first->platform_index)->first_device;
    voxcl_device *devices[] = {voxcl_device_at(index), voxcl_device_at(index + 1)};
    const voxcl_context_options options = {.size = sizeof options, .copy = copy};
    return made(voxcl_context_create(devices, 2, &options));
}

/* The first device is held up, so the second would run too early if it did not wait. */
static void work_follows_a_buffer_from_device_to_device(void)
{
    for (int copy = 0; copy < 2; copy++) {
        voxcl_context *context = open_two_devices(copy);
        voxcl_program *program = made(voxcl_program_create(context, add_source, NULL));
        voxcl_kernel *add = made(voxcl_kernel_create(program, "add"));
        assert_true(!copy || voxcl_program_was_cached(program));
        voxcl_buffer *buffer = made(voxcl_buffer_from(context, (int[]){1, 2}, 8));
        cl_event raw = clCreateUserEvent(voxcl_context_cl(context), NULL);
        voxcl_event *gate = made(voxcl_event_adopt(context, raw));
        assert_ok(voxcl_context_barrier(context, &gate, 1));
        assert_ok(run_add(add, buffer, buffer, 10));

        cl_command_queue first = voxcl_context_cl_queue(context);
        assert_ok(voxcl_context_activate(context, 1));
        assert_ptr_not_equal(voxcl_context_cl_queue(context), first);
        assert_ptr_equal(voxcl_context_device(context), voxcl_context_device_at(context, 1));
        assert_ok(run_add(add, buffer, buffer, 100));
        voxcl_event *marker = made(voxcl_context_marker(context));
        bool done = true;
        usleep(200000);
        assert_ok(voxcl_event_poll(marker, &done));
        assert_false(done);
        clSetUserEventStatus(raw, CL_COMPLETE);
        assert_ok(voxcl_event_wait(marker));
        assert_memory_equal(voxcl_buffer_host(buffer, VOXCL_READ), ((int[]){111, 112}), 8);
        assert_misuse(voxcl_context_activate(context, 2), "no device 2");
        assert_ok(voxcl_context_barrier(context, NULL, 0));
        assert_ok(voxcl_context_finish(context));

        voxcl_format format;
        const voxcl_texture_options rgb = {.size = sizeof rgb, .type = VOXCL_UINT8, .channels = 3};
        assert_ok(voxcl_texture_nearest(context, &rgb, &format));
        assert_int_equal(format.order, VOXCL_ORDER_RGBA);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_NEW_PROCESS(the_discrete_gpu_is_the_default_and_the_simulator_comes_last),
        IN_NEW_PROCESS(a_device_is_chosen_by_index_type_or_name),
        IN_NEW_PROCESS(a_failed_query_leaves_one_field_unknown),
        IN_NEW_PROCESS(drivers_without_devices_are_named_and_asked_again),
        IN_NEW_PROCESS(no_driver_says_what_to_install),
        IN_NEW_PROCESS(a_real_device_agrees_with_its_driver),
        IN_NEW_PROCESS(every_error_code_has_its_name),
        IN_NEW_PROCESS(a_forked_child_fails_at_once),
        IN_NEW_PROCESS(work_follows_a_buffer_from_device_to_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
