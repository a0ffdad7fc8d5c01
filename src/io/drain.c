#define _GNU_SOURCE /* NOLINT: for sync_file_range */

#include "io/drain.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>

#include "base/memory.h"

enum {
    STRETCH = 8 << 20, /* long enough for a fast disk; stopping waits for one */
};

struct vx_drain {
    int descriptor;
    pthread_t thread;
    int error;

    pthread_mutex_t lock; /* over what follows */
    pthread_cond_t changed;
    int64_t written;
    bool stopped;
};

/* False if the drain is stopped first. */
static bool await_written(vx_drain *drain, int64_t end)
{
    pthread_mutex_lock(&drain->lock);
    while (!drain->stopped && drain->written < end)
        pthread_cond_wait(&drain->changed, &drain->lock);
    const bool goes_on = !drain->stopped;
    pthread_mutex_unlock(&drain->lock);
    return goes_on;
}

/* The next stretch is set going first, so that the disk does not idle. Gives an errno. */
static int drop_stretch(int descriptor, int64_t start)
{
#ifdef SYNC_FILE_RANGE_WRITE
    const unsigned all_of_it =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    if (sync_file_range(descriptor, start + STRETCH, STRETCH, SYNC_FILE_RANGE_WRITE) != 0 ||
        sync_file_range(descriptor, start, STRETCH, all_of_it) != 0)
        return errno;
    return posix_fadvise(descriptor, start, STRETCH, POSIX_FADV_DONTNEED);
#else
    (void)descriptor, (void)start;
    return ENOSYS;
#endif
}

static void *follow(void *argument)
{
    vx_drain *drain = argument;
    for (int64_t at = 0; !drain->error && await_written(drain, at + 2 * STRETCH); at += STRETCH)
        drain->error = drop_stretch(drain->descriptor, at);
    return NULL;
}

static void free_drain(vx_drain *drain)
{
    pthread_mutex_destroy(&drain->lock);
    pthread_cond_destroy(&drain->changed);
    free(drain);
}

vx_drain *vx_drain_start(int descriptor)
{
    vx_drain *drain = calloc(1, sizeof *drain);
    if (!drain)
        return NULL;
    drain->descriptor = descriptor;
    pthread_mutex_init(&drain->lock, NULL);
    pthread_cond_init(&drain->changed, NULL);
    if (pthread_create(&drain->thread, NULL, follow, drain) == 0)
        return drain;
    free_drain(drain);
    return NULL;
}

void vx_drain_advance(vx_drain *drain, int64_t end)
{
    if (!drain)
        return;
    pthread_mutex_lock(&drain->lock);
    if (end / STRETCH > drain->written / STRETCH) {
        drain->written = end;
        pthread_cond_signal(&drain->changed);
    }
    pthread_mutex_unlock(&drain->lock);
}

int vx_drain_stop(vx_drain *drain)
{
    if (!drain)
        return 0;
    pthread_mutex_lock(&drain->lock);
    drain->stopped = true;
    pthread_cond_signal(&drain->changed);
    pthread_mutex_unlock(&drain->lock);
    pthread_join(drain->thread, NULL);
    const int error = drain->error;
    free_drain(drain);
    /* These say only that the system, or a sandbox, does not offer it for this file. */
    const bool refused = error == ENOSYS || error == EINVAL || error == ESPIPE ||
                         error == EOPNOTSUPP || error == EPERM;
    return refused ? 0 : error;
}
