#include "folders.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct folder {
    struct folder *earlier;
    char path[];
} folder;

/* The lock keeps each folder later in the list than its parent. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static folder *latest;

void folders_make(const char *path)
{
    pthread_mutex_lock(&lock);
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        const size_t length = (size_t)(slash - path);
        folder *made = calloc(1, sizeof *made + length + 1);
        if (made && mkdir(memcpy(made->path, path, length), 0777) == 0) {
            made->earlier = latest;
            latest = made;
        } else {
            free(made);
        }
    }
    pthread_mutex_unlock(&lock);
}

void folders_remove_empty(void)
{
    while (latest) {
        folder *made = latest;
        latest = made->earlier;
        rmdir(made->path);
        free(made);
    }
}
