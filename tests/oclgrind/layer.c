/* An OpenCL layer over Oclgrind. It records what is launched, and fills the gaps in Oclgrind that
 * would otherwise hide faults or invent them. */
#include <stdbool.h>

#include "../layer/layer.h"

extern layer_install_fn *layer_install;

enum {
    NAME_SIZE = 256,
    MOST_BUFFERS = 128,
};

static const cl_icd_dispatch *driver;

/* The arguments of the launch that this thread is preparing. */
static _Thread_local struct {
    cl_mem buffers[MOST_BUFFERS];
    size_t count;
} given;

/* A device with its own memory gets padded rows, in which an overrun goes unseen. */
static cl_int describe_device(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size)
{
    const cl_bool yes = CL_TRUE;
    return name == CL_DEVICE_HOST_UNIFIED_MEMORY
               ? layer_answer(&yes, sizeof yes, room, value, size)
               : driver->clGetDeviceInfo(device, name, room, value, size);
}

static bool tracks_initialisation(void)
{
    const char *setting = getenv("OCLGRIND_UNINITIALIZED");
    return setting && *setting == '1';
}

/* A map for writing is the one way to tell Oclgrind that a whole buffer is initialised. */
static void mark_initialised(cl_command_queue queue, cl_mem buffer)
{
    size_t bytes;
    driver->clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    void *mapped = driver->clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0,
                                              NULL, NULL, NULL);
    driver->clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL);
    driver->clFinish(queue);
}

static void mark_input(cl_context context, cl_mem buffer)
{
    cl_device_id device;
    driver->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    cl_command_queue queue = driver->clCreateCommandQueue(context, device, 0, NULL);
    mark_initialised(queue, buffer);
    driver->clReleaseCommandQueue(queue);
}

/* Oclgrind takes the caller's memory for uninitialised. And a buffer is kept for good, since a
 * later one at its address would inherit the record of what is. */
static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *code)
{
    cl_mem buffer = driver->clCreateBuffer(context, flags, bytes, host, code);
    if (buffer && tracks_initialisation()) {
        driver->clRetainMemObject(buffer);
        if (host && flags & CL_MEM_READ_ONLY)
            mark_input(context, buffer);
    }
    return buffer;
}

/* Oclgrind remembers only the last pattern of a fill. The library fills whole buffers. */
static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t size,
                          size_t offset, size_t bytes, cl_uint waits, const cl_event *events,
                          cl_event *done)
{
    const cl_int code = driver->clEnqueueFillBuffer(queue, buffer, pattern, size, offset, bytes,
                                                    waits, events, done);
    if (code == CL_SUCCESS && tracks_initialisation())
        mark_initialised(queue, buffer);
    return code;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_kernel_arg_address_qualifier space = 0;
    driver->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                               NULL);
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL && value && given.count < MOST_BUFFERS)
        given.buffers[given.count++] = *(const cl_mem *)value;
    return driver->clSetKernelArg(kernel, index, size, value);
}

/* $UNCHECKED names the kernels in which Oclgrind errs, each with a space on both sides. */
static bool is_unchecked(const char *name)
{
    char word[NAME_SIZE + 2];
    snprintf(word, sizeof word, " %s ", name);
    return getenv("UNCHECKED") && strstr(getenv("UNCHECKED"), word);
}

/* Leaves the kernel's source in the folder $LAUNCHES, as KERNEL.PROGRAM.cl. */
static void record(cl_kernel kernel, const char *name)
{
    cl_program program;
    char path[4096];
    size_t size = 0;
    driver->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    snprintf(path, sizeof path, "%s/%s.%p.cl", getenv("LAUNCHES"), name, (void *)program);

    char *source = calloc(size + 1, 1);
    FILE *file = fopen(path, "w");
    if (!source || !file ||
        driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL))
        abort();
    fputs(source, file);
    fclose(file);
    free(source);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint waits,
                     const cl_event *events, cl_event *done)
{
    char name[NAME_SIZE];
    driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    record(kernel, name);
    const cl_int code = driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                       local, waits, events, done);
    /* Its errors must not spread to the kernels that read its results. */
    for (size_t i = 0; i < given.count && is_unchecked(name); i++)
        mark_initialised(queue, given.buffers[i]);
    given.count = 0;
    return code;
}

static void install(cl_icd_dispatch *ours, const cl_icd_dispatch *theirs)
{
    driver = theirs;
    ours->clGetDeviceInfo = describe_device;
    ours->clCreateBuffer = create_buffer;
    ours->clEnqueueFillBuffer = fill_buffer;
    ours->clSetKernelArg = set_argument;
    ours->clEnqueueNDRangeKernel = launch;
}

__attribute__((constructor)) static void on_load(void)
{
    layer_install = install;
}
