/* What code.c shares with ports.c. */
#ifndef VX_CODEGEN_ARGUMENTS_H
#define VX_CODEGEN_ARGUMENTS_H

#include "codegen/code.h"

/* What OpenCL C calls `type` in memory. */
const char *vx_cl_memory_type(const vx_target *target, voxcl_type type);

#endif
