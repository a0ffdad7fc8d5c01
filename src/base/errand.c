#define _GNU_SOURCE /* NOLINT: for syscall */

#include "base/errand.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/lookout.h"
#include "base/parallel.h"

typedef struct trip {
    const void *owner;
    vx_errand_fn *errand;
    void *order;
    void (*discard)(void *order);
    vx_sticky failure;
    bool ended, abandoned; /* under the board's lock */
    struct trip *next;
} trip;

typedef struct notice_board {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    trip *abandoned;
} notice_board;

static notice_board board = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL};

static void forget_errands(void)
{
    board = (notice_board){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL};
}

/* Exit destroys a compiler's static objects, and those that it has only just made go before any
 * handler of atexit. Only the exiting thread's own destructors come sooner, which glibc offers. */
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library) /* NOLINT */
    __attribute__((weak));

static bool exit_waits;

static void await_at_exit(void *unused)
{
    (void)unused;
    vx_await_errands(NULL);
}

__attribute__((constructor)) static void set_up(void)
{
#ifdef SYS_gettid
    exit_waits = __cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid() &&
                 pthread_atfork(NULL, NULL, forget_errands) == 0 &&
                 __cxa_thread_atexit_impl(await_at_exit, NULL, &board) == 0;
#endif
}

static void free_trip(trip *t)
{
    vx_sticky_free(&t->failure);
    free(t);
}

/* These two are called with the board's lock held. */

static trip **link_to(const trip *t)
{
    trip **link = &board.abandoned;
    while (*link != t)
        link = &(*link)->next;
    return link;
}

static bool has_abandoned(const void *owner)
{
    const trip *t = board.abandoned;
    while (t && owner && t->owner != owner)
        t = t->next;
    return t != NULL;
}

static void *travel(void *argument)
{
    trip *t = argument;
    /* LLVM gives the thread that starts it a signal stack from malloc, and AddressSanitizer would
     * try to unmap that as its own when the thread ends. */
    stack_t usual;
    const bool is_known = sigaltstack(NULL, &usual) == 0;
    vx_sticky_note(&t->failure, t->errand(t->order));
    if (is_known)
        sigaltstack(&usual, NULL);
    pthread_mutex_lock(&board.lock);
    t->ended = true;
    if (t->abandoned) {
        if (t->discard)
            t->discard(t->order);
        *link_to(t) = t->next;
        free_trip(t);
    }
    pthread_cond_broadcast(&board.changed);
    pthread_mutex_unlock(&board.lock);
    return NULL;
}

/* False if the trip had to be abandoned. */
static bool await_end(trip *t)
{
    bool waits = true;
    pthread_mutex_lock(&board.lock);
    while (waits && !t->ended) {
        vx_wait_a_moment(&board.changed, &board.lock);
        if (t->ended)
            break;
        pthread_mutex_unlock(&board.lock);
        waits = vx_look_up() == VOXCL_OK;
        pthread_mutex_lock(&board.lock);
    }
    const bool ended = t->ended;
    t->abandoned = !ended;
    if (t->abandoned)
        *link_to(NULL) = t;
    pthread_mutex_unlock(&board.lock);
    return ended;
}

voxcl_status vx_errand_run(const void *owner, vx_errand_fn *errand, void *order,
                           void (*discard)(void *order))
{
    trip *t = exit_waits ? malloc(sizeof *t) : NULL;
    if (t)
        *t = (trip){owner, errand, order, .discard = discard};
    pthread_t thread;
    if (!t || pthread_create(&thread, NULL, travel, t) != 0) {
        free(t);
        return errand(order);
    }
    if (!await_end(t)) {
        pthread_detach(thread);
        return VOXCL_ERROR_CANCELLED;
    }
    pthread_join(thread, NULL);
    const voxcl_status status = vx_sticky_note(&t->failure, VOXCL_OK);
    free_trip(t);
    return status;
}

void vx_await_errands(const void *owner)
{
    pthread_mutex_lock(&board.lock);
    while (has_abandoned(owner))
        pthread_cond_wait(&board.changed, &board.lock);
    pthread_mutex_unlock(&board.lock);
}

bool vx_errands_have_ended(void)
{
    pthread_mutex_lock(&board.lock);
    if (board.abandoned)
        vx_wait_a_moment(&board.changed, &board.lock);
    const bool ended = !board.abandoned;
    pthread_mutex_unlock(&board.lock);
    return ended;
}
