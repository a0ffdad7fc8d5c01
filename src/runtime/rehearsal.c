#include "runtime/rehearsal.h"

#include <string.h>

#include "runtime/program.h"

static bool compiles_at_launch(const vx_queue *queue)
{
    const char *setting = getenv("POCL_WORK_GROUP_SPECIALIZATION");
    return queue->device->platform->is_pocl && (!setting || *setting == '1');
}

static cl_int set_zeros(cl_kernel kernel, const vx_signatures *all, const char *name)
{
    static const cl_long16 zeros[8]; /* for a struct, whose size the driver does not tell */
    const vx_signature *own = all->kernels.items;
    while (strcmp(own->name, name) != 0)
        own++;
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; code == CL_SUCCESS && i < own->count; i++) {
        const vx_parameter *parameter = &all->parameters.items[own->first + i];
        const size_t bytes =
            parameter->info.kind == VOXCL_ARG_BUFFER ? sizeof(cl_mem) : parameter->bytes;
        code = clSetKernelArg(kernel, i, bytes ? bytes : sizeof zeros, zeros);
    }
    return code;
}

void vx_rehearse(const voxcl_program *program, const char *name)
{
    const voxcl_context *context = program->context;
    cl_kernel kernel =
        compiles_at_launch(context->queues) ? clCreateKernel(program->handle, name, NULL) : NULL;
    if (!kernel)
        return;
    cl_command_queue queue = clCreateCommandQueue(context->handle, context->queues->id, 0, NULL);
    const size_t one = 1;
    if (queue && set_zeros(kernel, &program->signatures, name) == CL_SUCCESS &&
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) == CL_SUCCESS)
        clFinish(queue);
    if (queue)
        clReleaseCommandQueue(queue);
    clReleaseKernel(kernel);
}
