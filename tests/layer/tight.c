/* A layer that makes a device's kernels take less than the device does, as on AMD's, Intel's and
 * Apple's GPUs. $TIGHT is three numbers:
 *
 *     the most work-items in a kernel's work-group
 *     the device's bytes of local memory; a kernel that declares more does not compile
 *     the bytes of those that the driver adds to what each kernel declares */
#include "layer.h"

extern layer_install_fn *layer_install;

static const cl_icd_dispatch *real;
static size_t most_items;
static cl_ulong local_memory, reserved;

static cl_int ask_device(cl_device_id device, cl_device_info what, size_t room, void *value,
                         size_t *size)
{
    return what == CL_DEVICE_LOCAL_MEM_SIZE
               ? layer_answer(&local_memory, sizeof local_memory, room, value, size)
               : real->clGetDeviceInfo(device, what, room, value, size);
}

static cl_ulong declared_by(cl_kernel kernel, cl_device_id device)
{
    cl_ulong bytes = 0;
    real->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                   NULL);
    return bytes;
}

static cl_int ask_kernel(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                         size_t room, void *value, size_t *size)
{
    const cl_ulong bytes = declared_by(kernel, device) + reserved;
    if (what == CL_KERNEL_WORK_GROUP_SIZE)
        return layer_answer(&most_items, sizeof most_items, room, value, size);
    if (what == CL_KERNEL_LOCAL_MEM_SIZE)
        return layer_answer(&bytes, sizeof bytes, room, value, size);
    return real->clGetKernelWorkGroupInfo(kernel, device, what, room, value, size);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *user)
{
    cl_kernel kernels[32];
    cl_uint made = 0;
    cl_int code = real->clBuildProgram(program, count, devices, options, notify, user);
    if (code == CL_SUCCESS)
        code = real->clCreateKernelsInProgram(program, 32, kernels, &made);
    for (cl_uint i = 0; i < made; i++) {
        if (declared_by(kernels[i], *devices) > local_memory)
            code = CL_BUILD_PROGRAM_FAILURE;
        real->clReleaseKernel(kernels[i]);
    }
    return code;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint waits,
                     const cl_event *list, cl_event *event)
{
    size_t items = 1;
    for (cl_uint d = 0; local && d < dimensions; d++)
        items *= local[d];
    return items > most_items ? CL_INVALID_WORK_GROUP_SIZE
                              : real->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset,
                                                             global, local, waits, list, event);
}

static void install(cl_icd_dispatch *ours, const cl_icd_dispatch *driver)
{
    char *rest = getenv("TIGHT");
    most_items = strtoul(rest, &rest, 10);
    local_memory = strtoul(rest, &rest, 10);
    reserved = strtoul(rest, &rest, 10);
    real = driver;
    ours->clGetDeviceInfo = ask_device;
    ours->clGetKernelWorkGroupInfo = ask_kernel;
    ours->clBuildProgram = build;
    ours->clEnqueueNDRangeKernel = launch;
}

__attribute__((constructor)) static void set_up(void)
{
    layer_install = install;
}
