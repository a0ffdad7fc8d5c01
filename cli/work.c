#include "work.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static const double FIRST_DRAW_SECONDS = 0.5, REDRAW_SECONDS = 0.1;

static atomic_bool interrupted;

static void interrupt(int number)
{
    (void)number;
    interrupted = true;
}

/* Dying at once would leave temporary files behind, so these signals only ask the work to stop. One
 * that the caller has had ignored, as nohup does, stays ignored. */
static void catch_stop_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool show_progress(void *user, double done, const char *step)
{
    double *next_draw = user;
    if (now() >= *next_draw) {
        bar_draw(done, step);
        *next_draw = now() + REDRAW_SECONDS;
    }
    return !interrupted;
}

exit_status work_on(voxcl_request *request)
{
    double next_draw = now() + FIRST_DRAW_SECONDS;
    catch_stop_signals();
    voxcl_request_set_progress(request, show_progress, &next_draw);
    const voxcl_status status = voxcl_request_run(request);
    voxcl_request_set_progress(request, NULL, NULL);
    bar_erase();
    if (status == VOXCL_OK)
        return SUCCESS;
    /* Ctrl-C also reaches a driver's linker, and then shows as a failed build. */
    return interrupted ? failure("interrupted; no file was written") : library_failure();
}
