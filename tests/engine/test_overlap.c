/* What a request does at the same time. In each test one part waits for another to begin, which it
 * would never see if they took turns. */
#include <stdatomic.h>
#include <voxcl/voxcl.h>

#include "../layer/layer.h"
#include "os/system.h"
#include "os/thread.h"
#include "runtime_support.h"

enum {
    SIDE = 40,
    VOXELS = SIDE * SIDE * SIDE,
    PATIENCE_SECONDS = 120, /* only so that a failure ends */
};

static const voxcl_info volume = {
    .size = sizeof volume, .type = VOXCL_UINT8, .axes = "zyx", .shape = {SIDE, SIDE, SIDE, 1, 1}};

static const cl_icd_dispatch *driver;
static atomic_int builds, launches, downloads;
static bool second_launch_waits;
static atomic_bool waited_in_vain;

static void wait_for(const atomic_int *counter, int least)
{
    const double began = vx_now();
    while (*counter < least && !waited_in_vain) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        if (vx_now() - began > PATIENCE_SECONDS)
            waited_in_vain = true;
    }
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *flags, void(CL_CALLBACK *notify)(cl_program, void *), void *user)
{
    builds++;
    return driver->clBuildProgram(program, count, devices, flags, notify, user);
}

/* Those that have had a launch. */
static cl_program used[32];
static int used_count;

static void note_use(cl_kernel kernel)
{
    cl_program program;
    driver->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    for (int i = 0; i < used_count; i++)
        if (used[i] == program)
            return;
    assert_in_range(used_count, 0, COUNT(used) - 1);
    used[used_count++] = program;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
                     const cl_event *wait, cl_event *event)
{
    launches++;
    note_use(kernel);
    return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                          wait, event);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code)
{
    if (second_launch_waits && launches == 1)
        wait_for(&downloads, 1);
    return driver->clCreateKernel(program, name, code);
}

static cl_int download(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                       const size_t *host_origin, const size_t *region, size_t row, size_t plane,
                       size_t host_row, size_t host_plane, void *to, cl_uint count,
                       const cl_event *wait, cl_event *event)
{
    downloads++;
    return driver->clEnqueueReadBufferRect(queue, buffer, blocks, origin, host_origin, region, row,
                                           plane, host_row, host_plane, to, count, wait, event);
}

static void install(cl_icd_dispatch *ours, const cl_icd_dispatch *next)
{
    driver = next;
    ours->clBuildProgram = build;
    ours->clCreateKernel = create_kernel;
    ours->clEnqueueNDRangeKernel = launch;
    ours->clEnqueueReadBufferRect = download;
}

static voxcl_engine *new_engine(uint64_t host_memory)
{
    builds = launches = downloads = used_count = 0;
    return made(voxcl_engine_create(&(voxcl_engine_options){.size = sizeof(voxcl_engine_options),
                                                            .force = "cpu-shape,copy",
                                                            .no_fuse = true,
                                                            .host_memory = host_memory}));
}

typedef struct source {
    int builds_awaited;
    bool fails;
    atomic_int most_voxels;
} source;

static bool supply(void *user, const int64_t start[4], const int64_t size[4], void *pixels)
{
    (void)start;
    source *s = user;
    const int voxels = (int)(size[0] * size[1] * size[2]);
    wait_for(&builds, s->builds_awaited);
    s->most_voxels = voxels > s->most_voxels ? voxels : s->most_voxels;
    memset(pixels, 5, (size_t)voxels);
    return !s->fails;
}

/* Two stages, with a program each. The first is also written, if there is a `path`. */
static voxcl_status invert_and_dilate(voxcl_engine *engine, source *s, const char *path)
{
    static uint8_t found[VOXELS];
    voxcl_image *input = voxcl_image_from_source(&volume, supply, NULL, s);
    voxcl_image *inverted = voxcl_invert(input, NULL);
    voxcl_image *dilated =
        voxcl_dilate(inverted, &(voxcl_dilate_options){.radius = voxcl_voxels(1)});
    voxcl_request *request = voxcl_request_create(engine);
    voxcl_request_get_box(request, dilated, (int64_t[4]){0}, volume.shape, found, NULL);
    if (path)
        voxcl_request_write_image(request, inverted, path);
    memset(found, 0, sizeof found);
    const voxcl_status status = voxcl_request_run(request);
    for (int i = 0; status == VOXCL_OK && i < VOXELS; i++)
        assert_int_equal(found[i], 250);
    assert_false(waited_in_vain);
    voxcl_request_release(request);
    voxcl_image_release(dilated);
    voxcl_image_release(inverted);
    voxcl_image_release(input);
    voxcl_engine_release(engine);
    return status;
}

static void every_stage_compiles_once_while_the_input_is_read(void **state)
{
    (void)state;
    assert_ok(invert_and_dilate(new_engine(0), &(source){.builds_awaited = 2}, NULL));
    assert_int_equal(builds, 2);
}

/* Stripes, which are brighter at each time point. */
static bool supply_stripes(void *user, const int64_t start[4], const int64_t size[4], void *pixels)
{
    wait_for(&builds, *(const int *)user);
    const int64_t each = size[0] * size[1] * size[2];
    for (int64_t i = 0; i < each * size[3]; i++)
        ((float *)pixels)[i] = (float)(10 * (start[3] + i / each) + i / 4 % 2);
    return true;
}

static void measure_stripes(const voxcl_info *info, int builds_awaited)
{
    voxcl_engine *engine = new_engine(0);
    voxcl_image *input = voxcl_image_from_source(info, supply_stripes, NULL, &builds_awaited);
    voxcl_image *mask = voxcl_otsu(input, NULL), *labels = voxcl_label(mask, NULL);
    voxcl_image *kept = voxcl_keep_labels(labels, NULL);
    voxcl_table *table =
        voxcl_measure(kept, &(voxcl_measure_options){.intensity = voxcl_img(input)});
    voxcl_request *request = voxcl_request_create(engine);
    voxcl_request_add_table(request, table);
    assert_ok(voxcl_request_run(request));
    voxcl_request_release(request);
    voxcl_table_release(table);
    voxcl_image_release(kept);
    voxcl_image_release(labels);
    voxcl_image_release(mask);
    voxcl_image_release(input);
    voxcl_engine_release(engine);
}

/* The first run finds how many programs the chain launches, and the second waits for them all. */
static void kernels_that_follow_a_download_compile_early_too(void **state)
{
    (void)state;
    voxcl_info info = volume;
    info.type = VOXCL_FLOAT32;
    strcpy(info.axes, "tzyx");
    for (int64_t *times = &info.shape[VOXCL_T]; *times <= 2; ++*times) {
        measure_stripes(&info, 0);
        measure_stripes(&info, used_count);
        assert_false(waited_in_vain);
        assert_int_equal(builds, used_count);
    }
}

static void a_failure_to_read_ahead_is_the_requests(void **state)
{
    (void)state;
    source s = {.builds_awaited = 1, .fails = true};
    assert_int_not_equal(invert_and_dilate(new_engine(0), &s, NULL), VOXCL_OK);
    assert_contains(voxcl_last_error(), "source");
    assert_int_equal(launches, 0);
}

static void an_input_past_the_budget_is_not_read_ahead(void **state)
{
    (void)state;
    source s = {0};
    assert_ok(invert_and_dilate(new_engine(VOXELS - 1), &s, NULL));
    assert_in_range(s.most_voxels, 1, VOXELS / 2);
}

static void a_file_is_written_while_later_stages_run(void **state)
{
    (void)state;
    char *folder = make_folder();
    second_launch_waits = true;
    assert_ok(invert_and_dilate(new_engine(0), &(source){0}, path_in(folder, "inverted.nii")));
    second_launch_waits = false;
    voxcl_image *written = voxcl_read(path_in(folder, "inverted.nii"), NULL);
    const uint8_t *pixels = voxcl_image_pixels(voxcl_default_engine(), written, NULL);
    assert_non_null(pixels);
    for (int i = 0; i < VOXELS; i++)
        assert_int_equal(pixels[i], 250);
    voxcl_image_release(written);
    remove_folder(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stage_compiles_once_while_the_input_is_read),
        cmocka_unit_test(kernels_that_follow_a_download_compile_early_too),
        cmocka_unit_test(a_failure_to_read_ahead_is_the_requests),
        cmocka_unit_test(an_input_past_the_budget_is_not_read_ahead),
        cmocka_unit_test(a_file_is_written_while_later_stages_run),
    };
    use_layer(install);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
