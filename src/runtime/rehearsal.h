/* PoCL compiles a kernel once more at its first launch, for that launch's work-groups. A real
 * launch must be waited for, as it uses the caller's memory. A rehearsal need not be. */
#ifndef VX_RUNTIME_REHEARSAL_H
#define VX_RUNTIME_REHEARSAL_H

#include <voxcl/runtime.h>

/* Where that holds, runs one work-item of the kernel `name` on a queue of its own. Every argument
 * is zero or NULL, and the kernel must then do nothing. A failure is left to the real launch. */
void vx_rehearse(const voxcl_program *program, const char *name);

#endif
