/* An OpenCL layer that gives any device cl_khr_external_memory_opaque_fd, for the descriptors of
 * cuda.c. The buffer and the file are separate, and only acquiring and releasing copy between them,
 * which the extension allows. So leaving either out gives a wrong result. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "layer.h"
#include "mock.h"

extern layer_install_fn *layer_install;

enum {
    DEVICE_UUID = 0x106A,
    OPAQUE_FD = 0x2060,
};

typedef struct imported {
    cl_mem mem;
    void *file; /* mapped */
    size_t bytes;
    bool acquired;
    struct imported *next;
} imported;

atomic_long mock_is_old, mock_contexts;

static const cl_icd_dispatch *real;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* the driver's threads free buffers */
static imported *all;

/* NVIDIA's driver can hang in the last release of a context that has imported memory. */
typedef struct counted_context {
    cl_context handle;
    int references;
    bool has_imported;
} counted_context;

static counted_context contexts[256];

static counted_context *find_context(cl_context handle)
{
    long index = mock_contexts - 1; /* the newest first, since addresses are used again */
    while (contexts[index].handle != handle)
        index--;
    return &contexts[index];
}

static cl_context
create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
               void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *user,
               cl_int *code)
{
    if (!mock_expect(mock_contexts < (long)(sizeof contexts / sizeof *contexts), "fewer contexts"))
        abort();
    cl_context handle = real->clCreateContext(properties, count, devices, notify, user, code);
    contexts[mock_contexts++] = (counted_context){handle, 1, false};
    return handle;
}

static cl_int retain_context(cl_context handle)
{
    find_context(handle)->references++;
    return real->clRetainContext(handle);
}

static cl_int release_context(cl_context handle)
{
    counted_context *context = find_context(handle);
    mock_expect(--context->references > 0 || !context->has_imported,
                "a context that has imported memory to be kept");
    return real->clReleaseContext(handle);
}

static cl_int ask_device(cl_device_id device, cl_device_info what, size_t room, void *value,
                         size_t *size)
{
    if (what == DEVICE_UUID) {
        unsigned char uuid[16];
        mock_uuid(MOCK_SHARED_DEVICE, uuid);
        return layer_answer(uuid, sizeof uuid, room, value, size);
    }
    if (what != CL_DEVICE_EXTENSIONS)
        return real->clGetDeviceInfo(device, what, room, value, size);
    char list[8192] = "cl_khr_external_memory cl_khr_external_memory_opaque_fd ";
    const size_t own = strlen(list);
    real->clGetDeviceInfo(device, what, sizeof list - own, list + own, NULL);
    return layer_answer(list, strlen(list) + 1, room, value, size);
}

static void CL_CALLBACK forget(cl_mem mem, void *user)
{
    (void)mem;
    imported *gone = user, **link = &all;
    pthread_mutex_lock(&lock);
    while (*link != gone)
        link = &(*link)->next;
    *link = gone->next;
    pthread_mutex_unlock(&lock);
    munmap(gone->file, gone->bytes);
    free(gone);
    mock_live--;
}

static cl_mem import(cl_context context, const cl_ulong *properties, cl_mem_flags flags,
                     size_t bytes, void *host, cl_int *code)
{
    const int file = (int)properties[1];
    struct stat status;
    *code = CL_INVALID_VALUE;
    if (!mock_expect(properties[0] == OPAQUE_FD && !properties[2] && !host &&
                         fstat(file, &status) == 0 && (size_t)status.st_size == bytes,
                     "an import of a whole allocation") ||
        mock_strikes())
        return NULL;
    find_context(context)->has_imported = true;
    imported *added = malloc(sizeof *added);
    cl_mem mem = real->clCreateBuffer(context, flags, bytes, NULL, code);
    void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    pthread_mutex_lock(&lock);
    *added = (imported){mem, mapped, bytes, false, all};
    all = added;
    pthread_mutex_unlock(&lock);
    real->clSetMemObjectDestructorCallback(mem, forget, added);
    mock_live++;
    return mem;
}

static cl_int hand_over(cl_command_queue queue, cl_uint count, const cl_mem *objects, bool acquires)
{
    pthread_mutex_lock(&lock);
    imported *found = all;
    while (found && found->mem != *objects)
        found = found->next;
    pthread_mutex_unlock(&lock);
    const bool is_due = count == 1 && found && found->acquired != acquires;
    mock_expect(is_due, "acquiring and releasing in turn");
    if (!is_due || mock_strikes())
        return CL_INVALID_VALUE;
    found->acquired = acquires;
    return acquires ? real->clEnqueueWriteBuffer(queue, found->mem, CL_FALSE, 0, found->bytes,
                                                 found->file, 0, NULL, NULL)
                    : real->clEnqueueReadBuffer(queue, found->mem, CL_FALSE, 0, found->bytes,
                                                found->file, 0, NULL, NULL);
}

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint waits,
                      const cl_event *events, cl_event *event)
{
    mock_expect(!waits && !events && !event, "no events");
    return hand_over(queue, count, objects, true);
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint waits,
                      const cl_event *events, cl_event *event)
{
    mock_expect(!waits && !events && !event, "no events");
    return hand_over(queue, count, objects, false);
}

static void *find_function(cl_platform_id platform, const char *name)
{
    if (mock_is_old)
        return NULL;
    if (strcmp(name, "clEnqueueAcquireExternalMemObjectsKHR") == 0)
        return (void *)acquire;
    if (strcmp(name, "clEnqueueReleaseExternalMemObjectsKHR") == 0)
        return (void *)release;
    return real->clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void install(cl_icd_dispatch *ours, const cl_icd_dispatch *driver)
{
    real = driver;
    ours->clCreateContext = create_context;
    ours->clRetainContext = retain_context;
    ours->clReleaseContext = release_context;
    ours->clGetDeviceInfo = ask_device;
    ours->clCreateBufferWithProperties = (void *)import;
    ours->clGetExtensionFunctionAddressForPlatform = find_function;
}

__attribute__((constructor)) static void set_up(void)
{
    layer_install = install;
}
