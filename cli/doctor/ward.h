/* Runs tasks in a child process, so that a driver that crashes or hangs costs only the task at
 * hand. The parent must never call OpenCL itself, since that does not survive a fork. */
#ifndef CLI_DOCTOR_WARD_H
#define CLI_DOCTOR_WARD_H

#include <stdio.h>
#include <sys/types.h>

#include "finding.h"

/* The caller sets the first four, and the rest start as zeros. */
typedef struct ward {
    void (*task)(const void *user, size_t index, void *result);
    const void *user;
    size_t count, result_size;

    size_t next;
    pid_t child;
    FILE *results;
} ward;

/* Gives the next task's result. If there is none, it gives false and says why in `failure`. */
bool ward_next(ward *w, void *result, finding *failure);

/* Abandons the tasks that are left. */
void ward_close(ward *w);

#endif
