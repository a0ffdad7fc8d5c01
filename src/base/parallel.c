#include "base/parallel.h"

#include <time.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    MOST_THREADS = 32,
};

typedef struct shared_work {
    vx_task_fn *task;
    void *user;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
    vx_sticky failure; /* written by the one thread that sets `failed` */
} shared_work;

size_t vx_core_count(void)
{
    return (size_t)vx_clamp(sysconf(_SC_NPROCESSORS_ONLN), 1, MOST_THREADS);
}

static void *take_tasks(void *argument)
{
    shared_work *work = argument;
    for (size_t index; !work->failed && (index = work->next++) < work->count;) {
        const voxcl_status status = work->task(work->user, index);
        if (status != VOXCL_OK && !atomic_exchange(&work->failed, true))
            vx_sticky_note(&work->failure, status);
    }
    return NULL;
}

voxcl_status vx_parallel(size_t count, vx_task_fn *task, void *user)
{
    shared_work work = {.task = task, .user = user, .count = count};
    pthread_t threads[MOST_THREADS];
    const size_t cores = count > 1 ? vx_core_count() : 1;
    size_t started = 0;
    while (started + 1 < cores && started + 1 < count &&
           pthread_create(&threads[started], NULL, take_tasks, &work) == 0)
        started++;
    take_tasks(&work);
    while (started > 0)
        pthread_join(threads[--started], NULL);

    const voxcl_status status = vx_sticky_note(&work.failure, VOXCL_OK);
    vx_sticky_free(&work.failure);
    return status;
}

void vx_wait_a_moment(pthread_cond_t *condition, pthread_mutex_t *lock)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 50000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_cond_timedwait(condition, lock, &until);
}

double vx_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
