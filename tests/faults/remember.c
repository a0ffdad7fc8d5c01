/* A driver that compiles each source once, so that a fresh engine costs microseconds and not
 * seconds. All contexts are one, and a program's binary is its place in a list. */
#include <pthread.h>

#include "../layer/layer.h"
#include "calls.h"
#include "fault.h"

char *__real_strdup(const char *text);

typedef struct remembered {
    char *source;
    cl_program program;
    bool built;
    cl_int code;
} remembered;

static cl_icd_dispatch driver;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cl_context the_context;
static remembered programs[256];
static size_t count;

static cl_context create_context(const cl_context_properties *properties, cl_uint devices,
                                 const cl_device_id *ids, context_callback *notify, void *user,
                                 cl_int *code)
{
    if (!the_context)
        the_context = driver.clCreateContext(properties, devices, ids, notify, user, code);
    *code = driver.clRetainContext(the_context);
    return the_context;
}

static cl_program from_source(cl_context context, cl_uint parts, const char **source,
                              const size_t *lengths, cl_int *code)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < count && strcmp(programs[i].source, *source) != 0)
        i++;
    if (i == sizeof programs / sizeof *programs)
        abort();
    if (i == count)
        programs[count++] = (remembered){
            .source = __real_strdup(*source),
            .program = driver.clCreateProgramWithSource(context, parts, source, lengths, code),
        };
    pthread_mutex_unlock(&lock);
    *code = driver.clRetainProgram(programs[i].program);
    return programs[i].program;
}

static cl_program from_binary(cl_context context, cl_uint devices, const cl_device_id *ids,
                              const size_t *sizes, const unsigned char **binaries, cl_int *each,
                              cl_int *code)
{
    (void)context, (void)devices, (void)ids, (void)sizes, (void)each;
    *code = driver.clRetainProgram(programs[**binaries].program);
    return programs[**binaries].program;
}

static remembered *find(cl_program program)
{
    remembered *r = programs;
    while (r->program != program)
        r++;
    return r;
}

static cl_int build(cl_program program, cl_uint devices, const cl_device_id *ids, const char *flags,
                    program_callback *notify, void *user)
{
    remembered *r = find(program);
    pthread_mutex_lock(&lock);
    if (!r->built)
        r->code = driver.clBuildProgram(program, devices, ids, flags, notify, user);
    r->built = true;
    pthread_mutex_unlock(&lock);
    return r->code;
}

static cl_int describe(cl_program program, cl_program_info what, size_t room, void *value,
                       size_t *size)
{
    if (what == CL_PROGRAM_BINARY_SIZES)
        return layer_answer(&(size_t){1}, sizeof(size_t), room, value, size);
    if (what != CL_PROGRAM_BINARIES)
        return driver.clGetProgramInfo(program, what, room, value, size);
    **(unsigned char **)value = (unsigned char)(find(program) - programs);
    return CL_SUCCESS;
}

void install_remembered_builds(cl_icd_dispatch *table)
{
    driver = *table;
    table->clCreateContext = create_context;
    table->clCreateProgramWithSource = from_source;
    table->clCreateProgramWithBinary = from_binary;
    table->clBuildProgram = build;
    table->clGetProgramInfo = describe;
}
