/* OpenCL contexts that have shared memory with CUDA. NVIDIA's driver 580 can wait forever in the
 * last clReleaseContext of one. So they last as long as the process, as CUDA's own do, and each is
 * used again before another is made. */
#ifndef VX_RUNTIME_CUDA_KEPT_CONTEXTS_H
#define VX_RUNTIME_CUDA_KEPT_CONTEXTS_H

#include "runtime/device.h"

/* Takes over a reference to a context that has `device`. */
void vx_keep_context(const voxcl_device *device, cl_context context);

/* Gives such a reference back, or NULL if there is none for `device`. */
cl_context vx_take_kept_context(const voxcl_device *device);

#endif
