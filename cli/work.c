#include "work.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/process.h"
#include "os/system.h"
#include "os/thread.h"
#include "text.h"

static const double FIRST_DRAW_SECONDS = 0.5;
static const double PATIENCE_SECONDS = 0.4; /* for the work to stop by itself */
static const double LEAST_TIMED_SECONDS = 1;

static atomic_bool interrupted;

static struct {
    vx_mutex lock;
    vx_condition ended;
    vx_thread thread;
    bool is_running;
    size_t count, finished;
    double under_way; /* the fractions done of the requests that are running */
    char step[64];
} watch = {.lock = VX_MUTEX_INIT, .ended = VX_CONDITION_INIT};

/* Dying at once could leave temporary files behind, so a signal only asks the work to stop. */
static void interrupt(int number)
{
    (void)number;
    interrupted = true;
}

bool work_is_interrupted(void)
{
    return interrupted;
}

exit_status work_interrupted(void)
{
    return watch.count == 1
               ? failure("interrupted; no file was written")
               : failure("interrupted; only the inputs that were finished have outputs");
}

typedef struct moment {
    double time, done;
} moment;

/* The rate is taken from the first progress on, which leaves out most of the compiling. */
static void draw(moment *first)
{
    const moment latest = {vx_now(),
                           ((double)watch.finished + watch.under_way) / (double)watch.count};
    if (first->done <= 0)
        *first = latest;
    const double seconds = latest.time - first->time, gain = latest.done - first->done;
    char left[48] = "", text[160];
    if (seconds >= LEAST_TIMED_SECONDS && gain > 0)
        snprintf(left, sizeof left, "%s left  ",
                 time_text((1 - latest.done) * seconds / gain).text);
    if (watch.count > 1)
        snprintf(text, sizeof text, "%s%zu of %zu files", left, watch.finished, watch.count);
    else
        snprintf(text, sizeof text, "%s%s", left, watch.step);
    bar_draw(latest.done, text);
}

/* A driver's kernels and some codecs cannot be stopped, so the process ends without them. */
static void *keep_watch(void *user)
{
    (void)user;
    const double started = vx_now();
    double calm = started;
    moment first = {0};
    vx_mutex_lock(&watch.lock);
    for (; watch.is_running; vx_condition_wait_briefly(&watch.ended, &watch.lock)) {
        calm = interrupted ? calm : vx_now();
        if (vx_now() - calm > PATIENCE_SECONDS) {
            voxcl_abandon_files();
            _Exit((int)work_interrupted());
        }
        if (vx_now() - started >= FIRST_DRAW_SECONDS)
            draw(&first);
    }
    vx_mutex_unlock(&watch.lock);
    return NULL;
}

void work_begin(size_t count)
{
    process_catch_stops(interrupt);
    watch.count = count;
    vx_mutex_lock(&watch.lock);
    watch.is_running = vx_thread_start(&watch.thread, keep_watch, NULL);
    vx_mutex_unlock(&watch.lock);
}

void work_end(void)
{
    vx_mutex_lock(&watch.lock);
    const bool was_running = watch.is_running;
    watch.is_running = false;
    vx_condition_signal(&watch.ended);
    vx_mutex_unlock(&watch.lock);
    if (was_running)
        vx_thread_join(watch.thread);
    bar_erase();
}

static bool note_progress(void *user, double done, const char *step)
{
    double *counted = user;
    vx_mutex_lock(&watch.lock);
    watch.under_way += done - *counted;
    *counted = done;
    snprintf(watch.step, sizeof watch.step, "%s", step ? step : "");
    vx_mutex_unlock(&watch.lock);
    return !interrupted;
}

exit_status work_run(voxcl_request *request)
{
    double counted = 0;
    voxcl_request_set_progress(request, note_progress, &counted);
    const voxcl_status status = voxcl_request_run(request);
    voxcl_request_set_progress(request, NULL, NULL);
    note_progress(&counted, 0, NULL);
    /* Ctrl-C also reaches a driver's linker, and then shows as a failed build. */
    return status == VOXCL_OK ? SUCCESS : interrupted ? FAILURE : library_failure();
}

void work_count_file(void)
{
    vx_mutex_lock(&watch.lock);
    watch.finished++;
    vx_mutex_unlock(&watch.lock);
}

exit_status work_on(voxcl_request *request)
{
    work_begin(1);
    const exit_status status = work_run(request);
    work_count_file();
    work_end();
    return status != SUCCESS && interrupted ? work_interrupted() : status;
}

void work_release_engine(voxcl_engine *engine)
{
    if (!interrupted)
        voxcl_engine_release(engine);
}

void work_exit(exit_status status)
{
    if (!interrupted)
        exit((int)status);
    fflush(NULL);
    _Exit((int)status);
}
