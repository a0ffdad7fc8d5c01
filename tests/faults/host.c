/* The C library as the linker's --wrap shows it to voxcl. Other libraries get the real one. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "fault.h"

#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

static atomic_long blocks;

long host_blocks(void)
{
    return blocks;
}

static bool runs_out(void)
{
    if (!strike(&host_allocation))
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

WRAP(void *, malloc, size_t bytes)
{
    return runs_out() ? NULL : counted(__real_malloc(bytes));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return runs_out() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, void *old, size_t bytes)
{
    if (runs_out())
        return NULL;
    return old ? __real_realloc(old, bytes) : counted(__real_realloc(NULL, bytes));
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t bytes)
{
    const int failure = runs_out() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    blocks += !failure;
    return failure;
}

WRAP(char *, strdup, const char *text)
{
    return runs_out() ? NULL : counted(__real_strdup(text));
}

WRAP(char *, realpath, const char *path, char *room)
{
    if (room)
        return __real_realpath(path, room);
    return runs_out() ? NULL : counted(__real_realpath(path, NULL));
}

WRAP(void, free, void *block)
{
    blocks -= block != NULL;
    __real_free(block);
}

WRAP(void *, mmap64, void *at, size_t bytes, int protection, int flags, int file, off_t offset)
{
    void *map = runs_out() ? MAP_FAILED : __real_mmap64(at, bytes, protection, flags, file, offset);
    blocks += map != MAP_FAILED;
    return map;
}

WRAP(int, munmap, void *map, size_t bytes)
{
    blocks--;
    return __real_munmap(map, bytes);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*start)(void *), void *argument)
{
    return strike(&new_thread) ? EAGAIN
                               : __real_pthread_create(thread, attributes, start, argument);
}
