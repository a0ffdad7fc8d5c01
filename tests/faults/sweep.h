/* Meeting a job with every fault in turn, and judging what comes of it. */
#ifndef TEST_SWEEP_H
#define TEST_SWEEP_H

#include <voxcl/voxcl.h>

#include "../support/runtime_support.h"
#include "fault.h"

/* What lasts from a job to the next. A job makes what it needs and finds missing. */
typedef struct bench {
    const struct scenario *scenario;
    voxcl_engine *engine;
    voxcl_context *context;
    voxcl_image *input;
    bool wrong; /* the job succeeded, or left a file, with other values than the right ones */
} bench;

typedef struct scenario {
    voxcl_status (*job)(bench *b);
    bool copy; /* as on a device that does not share the host's memory */
    bool cold; /* the disk cache starts empty */

    /* It is cheap enough for every call to fail in turn in every run of the tests. Otherwise only
     * those fail that come by a new path, unless $VOXCL_SLOW_TESTS is set. */
    bool in_full;
    bool one_thread; /* so its memory is all freed by the time that it returns */
} scenario;

/* The working folder, which is also that of scratch files, must be empty after each job. */
void enter_sweep_folder(void);
void leave_sweep_folder(void);

/* NVIDIA's driver loses no command in silence: the wait after it fails, as the waits do here. */
bool can_happen(const kind *k);

/* Whether this thread's latest failure is `status`, and is what `f` should lead to. */
bool names_the_cause(const fault *f, voxcl_status status);

/* For each call of each kind: runs the job with that call failing, then again with no fault, and
 * then releases everything. Gives the first thing that was wrong, or NULL. */
const char *sweep(const scenario *s);

int name_the_latest_fault(void **state); /* a teardown, for a sweep that crashed */

/* The jobs, in chains.c, time_points.c, own_kernels.c and device_arrays.c. */
void prepare_chains(void);
void register_twice(void);
voxcl_status whole_chain(bench *b);
voxcl_status tiled_chain(bench *b);
voxcl_status finely_tiled_chain(bench *b);
voxcl_status whole_film(bench *b);
voxcl_status tiled_film(bench *b);
voxcl_status registered_operation(bench *b);
voxcl_status buffers_and_events(bench *b);
voxcl_status textures_and_adoption(bench *b);
voxcl_status large_transfers(bench *b);
voxcl_status buffers_as_images(bench *b);

/* Tests that are no sweeps, in chains.c, start_up.c and shared_queue.c. */
void the_tiled_chains_spill_and_use_lanes(void **state);
void finding_the_devices_survives_every_fault(void **state);
void shared_work_is_done_without_threads(void);
void a_failure_reaches_every_request_on_its_queue(void **state);

/* Work that a failed job abandons may have failed too, which the next wait would report. */
static inline voxcl_status drain(voxcl_context *context, voxcl_status status)
{
    if (status == VOXCL_OK || !context)
        return status;
    return voxcl_context_finish(context) ? voxcl_last_status() : status;
}

static inline voxcl_engine *engine_of(bench *b, voxcl_engine_options options)
{
    options.size = sizeof options;
    options.force = b->scenario->copy ? "cpu-shape,copy" : "cpu-shape";
    return b->engine ? b->engine : (b->engine = voxcl_engine_create(&options));
}

static inline voxcl_context *context_of(bench *b)
{
    const voxcl_context_options options = {
        .size = sizeof options, .profile = true, .copy = b->scenario->copy};
    return b->context ? b->context : (b->context = voxcl_context_open(NULL, &options));
}

#endif
