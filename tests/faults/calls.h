/* Every OpenCL function that the library calls, but those for OpenGL, with the number and the types
 * of its parameters. */
#ifndef TEST_CALLS_H
#define TEST_CALLS_H

#include <CL/cl.h>

typedef void CL_CALLBACK context_callback(const char *, const void *, size_t, void *);
typedef void CL_CALLBACK program_callback(cl_program, void *);
typedef void CL_CALLBACK memory_callback(cl_mem, void *);

/* clang-format off */
#define PLAIN_CALLS(X) \
    X(clGetPlatformIDs, 3, cl_uint, cl_platform_id *, cl_uint *) \
    X(clGetDeviceIDs, 5, cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *) \
    X(clGetSupportedImageFormats, 6, cl_context, cl_mem_flags, cl_mem_object_type, cl_uint, \
      cl_image_format *, cl_uint *) \
    X(clBuildProgram, 6, cl_program, cl_uint, const cl_device_id *, const char *, \
      program_callback *, void *) \
    X(clSetMemObjectDestructorCallback, 3, cl_mem, memory_callback *, void *) \
    X(clFlush, 1, cl_command_queue)

/* These go on with what to ask and where to answer. */
#define QUERIES(X) \
    X(clGetPlatformInfo, 1, cl_platform_id) \
    X(clGetDeviceInfo, 1, cl_device_id) \
    X(clGetContextInfo, 1, cl_context) \
    X(clGetCommandQueueInfo, 1, cl_command_queue) \
    X(clGetMemObjectInfo, 1, cl_mem) \
    X(clGetImageInfo, 1, cl_mem) \
    X(clGetSamplerInfo, 1, cl_sampler) \
    X(clGetProgramInfo, 1, cl_program) \
    X(clGetProgramBuildInfo, 2, cl_program, cl_device_id) \
    X(clGetKernelInfo, 1, cl_kernel) \
    X(clGetKernelArgInfo, 2, cl_kernel, cl_uint) \
    X(clGetKernelWorkGroupInfo, 2, cl_kernel, cl_device_id) \
    X(clGetEventProfilingInfo, 1, cl_event)

/* These end with a place for the code. */
#define MAKERS(X) \
    X(clCreateContext, cl_context, 5, const cl_context_properties *, cl_uint, \
      const cl_device_id *, context_callback *, void *) \
    X(clCreateCommandQueue, cl_command_queue, 3, cl_context, cl_device_id, \
      cl_command_queue_properties) \
    X(clCreateBuffer, cl_mem, 4, cl_context, cl_mem_flags, size_t, void *) \
    X(clCreateSubBuffer, cl_mem, 4, cl_mem, cl_mem_flags, cl_buffer_create_type, const void *) \
    X(clCreateImage, cl_mem, 5, cl_context, cl_mem_flags, const cl_image_format *, \
      const cl_image_desc *, void *) \
    X(clCreateSampler, cl_sampler, 4, cl_context, cl_bool, cl_addressing_mode, cl_filter_mode) \
    X(clCreateProgramWithSource, cl_program, 4, cl_context, cl_uint, const char **, \
      const size_t *) \
    X(clCreateProgramWithBinary, cl_program, 6, cl_context, cl_uint, const cl_device_id *, \
      const size_t *, const unsigned char **, cl_int *) \
    X(clCreateKernel, cl_kernel, 2, cl_program, const char *)

#define RETAINS(X) \
    X(clRetainContext, cl_context) \
    X(clRetainCommandQueue, cl_command_queue) \
    X(clRetainMemObject, cl_mem) \
    X(clRetainSampler, cl_sampler) \
    X(clRetainProgram, cl_program) \
    X(clRetainEvent, cl_event)

#define RELEASES(X) \
    X(clReleaseContext, cl_context) \
    X(clReleaseCommandQueue, cl_command_queue) \
    X(clReleaseMemObject, cl_mem) \
    X(clReleaseSampler, cl_sampler) \
    X(clReleaseProgram, cl_program) \
    X(clReleaseKernel, cl_kernel) \
    X(clReleaseEvent, cl_event)

/* These start with a queue, and end with a wait list and a place for an event. */
#define COMMANDS(X) \
    X(clEnqueueNDRangeKernel, 5, cl_kernel, cl_uint, const size_t *, const size_t *, \
      const size_t *) \
    X(clEnqueueReadBuffer, 5, cl_mem, cl_bool, size_t, size_t, void *) \
    X(clEnqueueWriteBuffer, 5, cl_mem, cl_bool, size_t, size_t, const void *) \
    X(clEnqueueReadBufferRect, 10, cl_mem, cl_bool, const size_t *, const size_t *, \
      const size_t *, size_t, size_t, size_t, size_t, void *) \
    X(clEnqueueWriteBufferRect, 10, cl_mem, cl_bool, const size_t *, const size_t *, \
      const size_t *, size_t, size_t, size_t, size_t, const void *) \
    X(clEnqueueCopyBuffer, 5, cl_mem, cl_mem, size_t, size_t, size_t) \
    X(clEnqueueCopyBufferRect, 9, cl_mem, cl_mem, const size_t *, const size_t *, \
      const size_t *, size_t, size_t, size_t, size_t) \
    X(clEnqueueFillBuffer, 5, cl_mem, const void *, size_t, size_t, size_t) \
    X(clEnqueueReadImage, 7, cl_mem, cl_bool, const size_t *, const size_t *, size_t, size_t, \
      void *) \
    X(clEnqueueWriteImage, 7, cl_mem, cl_bool, const size_t *, const size_t *, size_t, size_t, \
      const void *) \
    X(clEnqueueCopyImage, 5, cl_mem, cl_mem, const size_t *, const size_t *, const size_t *) \
    X(clEnqueueCopyImageToBuffer, 5, cl_mem, cl_mem, const size_t *, const size_t *, size_t) \
    X(clEnqueueCopyBufferToImage, 5, cl_mem, cl_mem, size_t, const size_t *, const size_t *)

#define ORDERINGS(X) \
    X(clEnqueueMarkerWithWaitList, ) \
    X(clEnqueueBarrierWithWaitList, )

/* calls.c writes these out. */
#define OTHER_CALLS(X) \
    X(clSetKernelArg, ) \
    X(clEnqueueMapBuffer, ) \
    X(clEnqueueMapImage, ) \
    X(clEnqueueUnmapMemObject, ) \
    X(clGetEventInfo, ) \
    X(clWaitForEvents, ) \
    X(clFinish, )

#define ALL_CALLS(X) \
    PLAIN_CALLS(X) QUERIES(X) MAKERS(X) RETAINS(X) RELEASES(X) COMMANDS(X) ORDERINGS(X) \
    OTHER_CALLS(X)

/* PARAMS_2(int, char) is `int p2, char p1`, and ARGS_2 is `p2, p1`. */
#define PARAMS_1(type) type p1
#define PARAMS_2(type, ...) type p2, PARAMS_1(__VA_ARGS__)
#define PARAMS_3(type, ...) type p3, PARAMS_2(__VA_ARGS__)
#define PARAMS_4(type, ...) type p4, PARAMS_3(__VA_ARGS__)
#define PARAMS_5(type, ...) type p5, PARAMS_4(__VA_ARGS__)
#define PARAMS_6(type, ...) type p6, PARAMS_5(__VA_ARGS__)
#define PARAMS_7(type, ...) type p7, PARAMS_6(__VA_ARGS__)
#define PARAMS_8(type, ...) type p8, PARAMS_7(__VA_ARGS__)
#define PARAMS_9(type, ...) type p9, PARAMS_8(__VA_ARGS__)
#define PARAMS_10(type, ...) type p10, PARAMS_9(__VA_ARGS__)
#define ARGS_1 p1
#define ARGS_2 p2, ARGS_1
#define ARGS_3 p3, ARGS_2
#define ARGS_4 p4, ARGS_3
#define ARGS_5 p5, ARGS_4
#define ARGS_6 p6, ARGS_5
#define ARGS_7 p7, ARGS_6
#define ARGS_8 p8, ARGS_7
#define ARGS_9 p9, ARGS_8
#define ARGS_10 p10, ARGS_9
/* clang-format on */

#endif
