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
    VX_LIST(int64_t) written; /* bytes, in each stretch */
    VX_LIST(int64_t) full;    /* the starts of stretches, as they have filled */
    bool stopped;
};

/* The start of the `n`th stretch to fill. Negative if the drain is stopped first. */
static int64_t await_full(vx_drain *drain, size_t n)
{
    pthread_mutex_lock(&drain->lock);
    while (!drain->stopped && drain->full.count <= n)
        pthread_cond_wait(&drain->changed, &drain->lock);
    const int64_t start = drain->stopped ? -1 : drain->full.items[n];
    pthread_mutex_unlock(&drain->lock);
    return start;
}

/* The next stretch is set going first, so that the disk does not idle. Gives an errno. */
static int drop_stretch(int descriptor, int64_t start, int64_t next)
{
#ifdef SYNC_FILE_RANGE_WRITE
    const unsigned all_of_it =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    if (sync_file_range(descriptor, next, STRETCH, SYNC_FILE_RANGE_WRITE) != 0 ||
        sync_file_range(descriptor, start, STRETCH, all_of_it) != 0)
        return errno;
    return posix_fadvise(descriptor, start, STRETCH, POSIX_FADV_DONTNEED);
#else
    (void)descriptor, (void)start, (void)next;
    return ENOSYS;
#endif
}

static void *follow(void *argument)
{
    vx_drain *drain = argument;
    int64_t start = await_full(drain, 0), next;
    for (size_t n = 1; !drain->error && (next = await_full(drain, n)) >= 0; n++, start = next)
        drain->error = drop_stretch(drain->descriptor, start, next);
    return NULL;
}

static void free_drain(vx_drain *drain)
{
    pthread_mutex_destroy(&drain->lock);
    pthread_cond_destroy(&drain->changed);
    free(drain->written.items);
    free(drain->full.items);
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

/* With the lock held. */
static voxcl_status count_bytes(vx_drain *drain, size_t stretch, int64_t bytes)
{
    while (drain->written.count <= stretch)
        VX_TRY(VX_PUSH(drain->written, 0));
    const int64_t before = drain->written.items[stretch];
    if ((drain->written.items[stretch] += bytes) < STRETCH || before >= STRETCH)
        return VOXCL_OK;
    pthread_cond_signal(&drain->changed);
    return VX_PUSH(drain->full, (int64_t)stretch * STRETCH);
}

/* A stretch for which there is no memory only stays in the cache. */
void vx_drain_note(vx_drain *drain, int64_t offset, int64_t bytes)
{
    if (!drain)
        return;
    pthread_mutex_lock(&drain->lock);
    for (int64_t part; bytes > 0; offset += part, bytes -= part) {
        part = vx_min(bytes, STRETCH - offset % STRETCH);
        count_bytes(drain, (size_t)(offset / STRETCH), part);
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
