/* What the runtime itself costs: a checked launch beside a raw one, loading a cached program, and a
 * large transfer beside a raw one. Each figure is a median. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <voxcl/runtime.h>

#include "timing.h"

enum {
    ROUNDS = 41,
    BATCH = 200,
    TRANSFER_ROUNDS = 5,
    TRANSFER_BYTES = 128 << 20
};

static const char source[] =
    "kernel void scale(global const float *in, global float *out, int count, float gain)\n"
    "{ int i = get_global_id(0); if (i < count) out[i] = gain * in[i]; }\n";

static void require(bool good)
{
    if (!good) {
        fprintf(stderr, "the benchmark failed: %s\n", voxcl_last_error());
        exit(1);
    }
}

/* The host's time for each launch, with all four arguments set. The queue is held back meanwhile,
 * so that a CPU device does not compete for the cores. */
static double time_launches(voxcl_context *context, voxcl_kernel *kernel, voxcl_buffer *buffers[2],
                            bool raw)
{
    cl_mem in = voxcl_buffer_cl(buffers[0], VOXCL_READ),
           out = voxcl_buffer_cl(buffers[1], VOXCL_WRITE);
    cl_command_queue queue = voxcl_context_cl_queue(context);
    cl_kernel handle = voxcl_kernel_cl(kernel);
    cl_event gate = clCreateUserEvent(voxcl_context_cl(context), NULL);
    if (voxcl_device_describe(voxcl_context_device(context))->type == VOXCL_CPU)
        require(!clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    const voxcl_range range = {.global = {64}, .local = {64}};
    const int count = 64;
    const double start = now();
    for (int i = 0; i < BATCH; i++) {
        const float gain = (float)i;
        if (raw) {
            require(!clSetKernelArg(handle, 0, sizeof(cl_mem), &in) &&
                    !clSetKernelArg(handle, 1, sizeof(cl_mem), &out) &&
                    !clSetKernelArg(handle, 2, sizeof count, &count) &&
                    !clSetKernelArg(handle, 3, sizeof gain, &gain) &&
                    !clEnqueueNDRangeKernel(queue, handle, 1, NULL, range.global, range.local, 0,
                                            NULL, NULL));
        } else {
            const voxcl_arg args[] = {voxcl_arg_buffer(buffers[0]), voxcl_arg_buffer(buffers[1]),
                                      voxcl_arg_int(count), voxcl_arg_float(gain)};
            require(!voxcl_kernel_run(kernel, args, 4, &range, NULL));
        }
    }
    const double seconds = (now() - start) / BATCH;
    require(!clSetUserEventStatus(gate, CL_COMPLETE) && !clReleaseEvent(gate) && !clFinish(queue));
    return seconds;
}

static void report_launches(voxcl_context *context, voxcl_kernel *kernel)
{
    voxcl_buffer *buffers[] = {voxcl_buffer_create(context, 256),
                               voxcl_buffer_create(context, 256)};
    double times[2][ROUNDS];
    for (int i = 0; i < 2 * ROUNDS; i++)
        times[i % 2][i / 2] = time_launches(context, kernel, buffers, i % 2);
    const double checked = 1e6 * median(times[0], ROUNDS), raw = 1e6 * median(times[1], ROUNDS);
    printf("| checked launch | %.2f us | %.2f us | at most 2 us more: %s |\n", checked, raw,
           checked - raw <= 2 ? "met" : "missed");
    voxcl_buffer_release(buffers[0]);
    voxcl_buffer_release(buffers[1]);
}

static void report_loads(voxcl_context *context)
{
    double times[ROUNDS];
    bool cached = true;
    for (int i = 0; i < ROUNDS; i++) {
        const double start = now();
        voxcl_program *program = voxcl_program_create(context, source, NULL);
        voxcl_kernel *kernel = voxcl_kernel_create(program, "scale");
        times[i] = now() - start;
        require(kernel);
        cached &= voxcl_program_was_cached(program);
        voxcl_kernel_release(kernel);
        voxcl_program_release(program);
    }
    const double first = 1e3 * times[0], usual = 1e3 * median(times, ROUNDS);
    printf("| cached program | %.2f ms (first %.2f) | | under 10 ms: %s |\n", usual, first,
           !cached      ? "the cache is not in use"
           : usual < 10 ? "met"
                        : "missed");
}

static void report_transfer(voxcl_context *context, char *host, bool upload)
{
    voxcl_buffer *buffer = voxcl_buffer_from(context, host, TRANSFER_BYTES);
    cl_command_queue queue = voxcl_context_cl_queue(context);
    double times[2][TRANSFER_ROUNDS];
    for (int i = 0; i < 2 * TRANSFER_ROUNDS; i++) {
        cl_mem mem = voxcl_buffer_cl(buffer, VOXCL_READ_WRITE);
        const double start = now();
        if (i % 2)
            require(upload ? !clEnqueueWriteBuffer(queue, mem, CL_TRUE, 0, TRANSFER_BYTES, host, 0,
                                                   NULL, NULL)
                           : !clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, TRANSFER_BYTES, host, 0,
                                                  NULL, NULL));
        else
            require(upload ? !voxcl_buffer_write(buffer, 0, TRANSFER_BYTES, host)
                           : !voxcl_buffer_read(buffer, 0, TRANSFER_BYTES, host));
        require(!clFinish(queue));
        times[i % 2][i / 2] = now() - start;
    }
    printf("| %s 128 MiB | %.1f GB/s | %.1f GB/s | |\n", upload ? "write" : "read",
           TRANSFER_BYTES / 1e9 / median(times[0], TRANSFER_ROUNDS),
           TRANSFER_BYTES / 1e9 / median(times[1], TRANSFER_ROUNDS));
    voxcl_buffer_release(buffer);
}

int main(void)
{
    voxcl_context *context = voxcl_context_open(NULL, NULL);
    voxcl_kernel *kernel = voxcl_kernel_build(context, source, "scale");
    char *host = malloc(TRANSFER_BYTES);
    require(kernel && host);
    memset(host, 1, TRANSFER_BYTES);
    puts("| runtime | voxcl | raw OpenCL | target |\n| --- | --- | --- | --- |");
    report_launches(context, kernel);
    voxcl_kernel_release(kernel);
    report_loads(context);
    report_transfer(context, host, true);
    report_transfer(context, host, false);
    free(host);
    voxcl_context_release(context);
    return 0;
}
