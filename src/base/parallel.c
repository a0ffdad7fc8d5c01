#include "base/parallel.h"

#include <time.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    MOST_THREADS = 32,
};

/* Starting a thread can cost as much as copying a few megabytes, so one stays a while for more. */
static const double IDLE_SECONDS = 0.5;

typedef struct shared_work {
    vx_task_fn *task;
    void *user;
    size_t count, crowd;
    atomic_size_t next;
    atomic_bool failed;
    vx_sticky failure; /* written by the one thread that sets `failed` */

    /* Under the pool's lock. */
    size_t wanted, helping;
    pthread_cond_t left;
    struct shared_work *older;
} shared_work;

typedef struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t offered;
    shared_work *newest;
    size_t idle, helping, wanted; /* threads */
} thread_pool;

static thread_pool pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .newest = NULL};
static size_t cores;

static void forget_threads(void)
{
    pool = (thread_pool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .newest = NULL};
}

static void set_up(void)
{
    cores = (size_t)vx_clamp(sysconf(_SC_NPROCESSORS_ONLN), 1, MOST_THREADS);
    pthread_atfork(NULL, NULL, forget_threads);
}

size_t vx_core_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return cores;
}

static void take_tasks(shared_work *work)
{
    for (size_t index; !work->failed && (index = work->next++) < work->count;) {
        const voxcl_status status = work->task(work->user, index);
        if (status != VOXCL_OK && !atomic_exchange(&work->failed, true))
            vx_sticky_note(&work->failure, status);
    }
}

/* With the pool's lock held. False if no work has a place for another thread. */
static bool help_once(void)
{
    shared_work *work = pool.newest;
    while (work && (work->wanted == 0 || pool.helping >= work->crowd))
        work = work->older;
    if (!work)
        return false;
    work->wanted--, pool.wanted--;
    work->helping++, pool.helping++, pool.idle--;
    pthread_mutex_unlock(&pool.lock);
    take_tasks(work);
    pthread_mutex_lock(&pool.lock);
    pool.helping--, pool.idle++;
    if (--work->helping == 0)
        pthread_cond_signal(&work->left);
    return true;
}

static void *help(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    for (double since = vx_now(); pool.wanted > 0 || vx_now() < since + IDLE_SECONDS;) {
        if (help_once())
            since = vx_now();
        else
            vx_wait_a_moment(&pool.offered, &pool.lock);
    }
    pool.idle--;
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

static void offer(shared_work *work)
{
    pthread_cond_init(&work->left, NULL);
    pthread_mutex_lock(&pool.lock);
    work->older = pool.newest;
    pool.newest = work;
    pool.wanted += work->wanted;
    const size_t places = work->crowd > pool.helping ? work->crowd - pool.helping : 0;
    const size_t wanted = pool.wanted < places ? pool.wanted : places;
    for (pthread_t thread; pool.idle < wanted && !pthread_create(&thread, NULL, help, NULL);
         pool.idle++)
        pthread_detach(thread);
    pthread_mutex_unlock(&pool.lock);
    for (size_t i = 0; i < wanted; i++)
        pthread_cond_signal(&pool.offered);
}

static void withdraw(shared_work *work)
{
    pthread_mutex_lock(&pool.lock);
    shared_work **link = &pool.newest;
    while (*link != work)
        link = &(*link)->older;
    *link = work->older;
    pool.wanted -= work->wanted;
    while (work->helping > 0)
        pthread_cond_wait(&work->left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_destroy(&work->left);
}

voxcl_status vx_parallel_among(size_t crowd, size_t count, vx_task_fn *task, void *user)
{
    const size_t helpers = (size_t)vx_clamp((int64_t)count, 1, (int64_t)vx_core_count()) - 1;
    shared_work work = {
        .task = task, .user = user, .count = count, .crowd = crowd, .wanted = helpers};
    if (helpers > 0)
        offer(&work);
    take_tasks(&work);
    if (helpers > 0)
        withdraw(&work);
    const voxcl_status status = vx_sticky_note(&work.failure, VOXCL_OK);
    vx_sticky_free(&work.failure);
    return status;
}

voxcl_status vx_parallel(size_t count, vx_task_fn *task, void *user)
{
    return vx_parallel_among(vx_core_count() - 1, count, task, user);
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
