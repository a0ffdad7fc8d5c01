/* Running a plan. */
#ifndef VX_EXEC_RUN_H
#define VX_EXEC_RUN_H

#include "exec/pixels.h"
#include "plan/plan.h"

/* What a run holds of one of the plan's values. */
typedef struct vx_slot {
    vx_pixels *pixels; /* of an image that is wanted, read on the host, or was computed before */
    vx_array array;    /* of an image that is on the device */
    vx_rows rows;      /* of a table that this run makes */
} vx_slot;

typedef struct vx_timed_launch {
    size_t stage;
    const char *kernel;
    voxcl_event *event;
    int64_t bytes;
} vx_timed_launch;

typedef struct vx_run {
    /* The caller's part; the rest starts as zeros. */
    voxcl_engine *engine;
    const vx_plan *plan;
    voxcl_report *report;
    voxcl_progress_fn *progress;
    void *user;
    size_t extra_steps; /* that follow the stages, for the progress */

    vx_slot *slots;
    size_t stage;
    int64_t live_bytes;
    VX_LIST(vx_timed_launch) timed;
} vx_run;

/* Runs every stage and waits for the device. Wanted results are then in their slots. */
voxcl_status vx_run_plan(vx_run *run);

/* Gives the wanted whole images, and all tables, what was computed for them. */
void vx_run_settle(vx_run *run);
void vx_run_free(vx_run *run);

/* Tells the callback that `part` of step number `step` is done, and fails if it cancels. */
voxcl_status vx_run_progress(vx_run *run, size_t step, double part, const char *name);

/* The same for the stage at hand. */
voxcl_status vx_run_stage_progress(vx_run *run, double part);

void vx_run_count_memory(vx_run *run, int64_t change);

/* A value's array, brought to the device if need be; its pixels, on the host; or its rows. */
voxcl_status vx_run_array(vx_run *run, int value, vx_array *array);
voxcl_status vx_run_view(vx_run *run, int value, vx_view *view);
const vx_rows *vx_run_rows(const vx_run *run, int value);

/* Runs the stage at hand for each time point; in job.c. */
voxcl_status vx_run_jobs(vx_run *run);

#endif
