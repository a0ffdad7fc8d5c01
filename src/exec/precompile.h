/* Compiling a whole plan's kernels before its stages ask for them, side by side where the driver
 * can.
 *
 * Only an operation's `run` knows its kernels. So another thread makes a dry run of each stage: one
 * whose buffers are all a placeholder, and whose launches only note their kernels. That ends where
 * the operation would read a result back, and its later kernels are compiled when it gets to them.
 * One that has `dry_runs_on_zeros` runs to its end instead, and the stages that read its table can
 * follow. */
#ifndef VX_EXEC_PRECOMPILE_H
#define VX_EXEC_PRECOMPILE_H

#include "base/background.h"
#include "exec/kernels.h"

/* Starts as zeros. */
typedef struct vx_precompiler {
    vx_background background;
    bool was_started;
    vx_work *work;
    size_t first_stage;
} vx_precompiler;

typedef struct vx_dry_run {
    voxcl_buffer *placeholder;
    VX_LIST(vx_kernel_name) wanted; /* whose texts it owns */
    int launches;                   /* in the stage at hand */
} vx_dry_run;

/* Starts on the stages from `stage` on, unless it has been started before. What fails there is
 * left for the real run to meet. */
void vx_precompiler_start(vx_precompiler *precompiler, vx_work *work, size_t stage);

/* Waits for the compiles that are under way, and starts no more. */
void vx_precompiler_stop(vx_precompiler *precompiler);

/* Stands for a launch. A failure ends the stage's dry run. */
voxcl_status vx_dry_run_launch(vx_dry_run *dry, const vx_kernel_name *kernel);

#define vx_fail_dry_run() vx_fail(VOXCL_ERROR_UNSUPPORTED, "a dry run has no results")

#endif
