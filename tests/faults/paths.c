#include "paths.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    FRAMES = SANITIZED ? 8 : 9, /* the innermost; three to five are the test's and the loader's */
    MOST = 1 << 14,
};

static atomic_bool following;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uint64_t hash;
    const kind *kind;
    long number;
} paths[MOST];
static size_t count, first_of_job;

void follow_paths(bool on)
{
    following = on;
    first_of_job = on ? count : first_of_job;
}

void forget_paths(void)
{
    count = 0;
}

void note_path(const kind *k, long number)
{
    if (!following)
        return;
    void *frames[FRAMES];
    uint64_t hash = (uintptr_t)k;
    for (int i = backtrace(frames, FRAMES); i-- > 0;)
        hash = (hash ^ (uintptr_t)frames[i]) * 0x100000001b3;
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < count && paths[i].hash != hash)
        i++;
    if (i == MOST)
        abort();
    if (i == count) {
        paths[i].hash = hash;
        paths[i].kind = k;
        paths[count++].number = number;
    }
    pthread_mutex_unlock(&lock);
}

long next_new_path(const kind *k, long number)
{
    long next = 0;
    for (size_t i = first_of_job; i < count; i++)
        if (paths[i].kind == k && paths[i].number > number && (!next || paths[i].number < next))
            next = paths[i].number;
    return next;
}
