/* Sharing host work, such as compression and staging, among the processor's cores. */
#ifndef VX_BASE_PARALLEL_H
#define VX_BASE_PARALLEL_H

#include <pthread.h>

#include "base/error.h"

typedef voxcl_status vx_task_fn(void *user, size_t index);

size_t vx_core_count(void);

/* Runs `task` for each index below `count`, starting them in order, on this thread and on as many
 * others as help. The first failure stops the rest and becomes this thread's. Calls that nest or
 * overlap share one helper for each other core. */
voxcl_status vx_parallel(size_t count, vx_task_fn *task, void *user);

/* The same, but a thread joins in only while fewer than `crowd` are helping with any work. For
 * tasks that share something, such as a bus, that more threads would only fight over. */
voxcl_status vx_parallel_among(size_t crowd, size_t count, vx_task_fn *task, void *user);

/* pthread_cond_wait for at most a twentieth of a second, so that the waiter can also look up. */
void vx_wait_a_moment(pthread_cond_t *condition, pthread_mutex_t *lock);

/* Seconds on a clock that never steps. */
double vx_now(void);

#endif
