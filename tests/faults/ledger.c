#include "ledger.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct entry {
    const void *object;
    const char *maker;
    int references;
    bool mapped, mapped_to_write;
    mapping refused;
    cl_int failure;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry entries[4096];
static size_t count;
static const char *misuse;

/* Takes the lock. An unknown object gets a blank entry, which lasts only if it is retained. */
static entry *take(const void *object)
{
    pthread_mutex_lock(&lock);
    for (size_t i = count; i-- > 0;)
        if (entries[i].object == object)
            return &entries[i];
    if (count == sizeof entries / sizeof *entries)
        abort();
    entries[count] = (entry){.object = object};
    return &entries[count++];
}

static void put_back(entry *e, const char *wrong)
{
    misuse = misuse ? misuse : wrong;
    if (e->references <= 0)
        *e = entries[--count];
    pthread_mutex_unlock(&lock);
}

void ledger_retain(const void *object, const char *maker)
{
    entry *e = take(object);
    e->maker = e->maker ? e->maker : maker;
    e->references += object != NULL;
    put_back(e, NULL);
}

mapping ledger_release(const void *object)
{
    entry *e = take(object);
    const bool last = --e->references == 0;
    const mapping owed = last ? e->refused : (mapping){0};
    put_back(e, e->references < 0                ? "a release too many"
                : last && e->mapped && !owed.map ? "memory released while it is mapped"
                                                 : NULL);
    return owed;
}

void ledger_map(cl_mem memory, cl_map_flags flags)
{
    entry *e = take(memory);
    const bool was = e->mapped_to_write;
    e->mapped = true;
    e->mapped_to_write = flags != CL_MAP_READ;
    put_back(e, was ? "a map of memory that is mapped for writing" : NULL);
}

void ledger_unmap(cl_mem memory)
{
    entry *e = take(memory);
    e->mapped = e->mapped_to_write = false;
    e->refused = (mapping){0};
    put_back(e, NULL);
}

void ledger_refuse_unmap(mapping m)
{
    entry *e = take(m.memory);
    e->refused = m;
    put_back(e, NULL);
}

void ledger_give_to_kernel(const void *argument)
{
    entry *e = take(argument);
    put_back(e, e->mapped_to_write ? "a kernel's argument that is mapped for writing" : NULL);
}

void ledger_fail(cl_event event, cl_int code)
{
    entry *e = take(event);
    e->failure = code;
    put_back(e, NULL);
}

cl_int ledger_failure(cl_event event)
{
    entry *e = take(event);
    const cl_int code = e->failure;
    put_back(e, NULL);
    return code;
}

const char *ledger_close(void)
{
    pthread_mutex_lock(&lock);
    const char *found = misuse ? misuse : count ? entries->maker : NULL;
    misuse = NULL;
    count = 0;
    pthread_mutex_unlock(&lock);
    return found;
}
