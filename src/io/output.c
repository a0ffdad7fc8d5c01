/* Files that appear whole or not at all. Where the system allows, one has no name at all until it
 * is committed, so that not even a kill leaves anything behind. */
#define _GNU_SOURCE /* NOLINT: for O_TMPFILE and fallocate */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io/sink.h"

struct vx_output {
    vx_sink sink;
    char *path;      /* as the user gave it */
    char *final;     /* with links followed */
    char *temporary; /* its name meanwhile, if it has one */
    int descriptor;
    vx_output *data; /* the other file of a pair */
    vx_output *older, *newer;
};

/* All outputs. The lock is held whenever a file gets or changes a name. */
static struct {
    pthread_mutex_t lock;
    vx_output *newest;
    bool abandoned;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define fail_abandoned() vx_fail(VOXCL_ERROR_CANCELLED, "the program is stopping")

#define fail_write() vx_fail_errno(errno, "cannot write it")

static voxcl_status write_at(vx_sink *sink, int64_t offset, const void *bytes, size_t count)
{
    const int descriptor = sink->file->descriptor;
    for (size_t done = 0; done < count;) {
        const ssize_t put =
            pwrite(descriptor, (const char *)bytes + done, count - done, offset + (int64_t)done);
        if (put < 0 && errno != EINTR)
            return fail_write();
        done += (size_t)vx_max(put, 0);
    }
    return VOXCL_OK;
}

voxcl_status vx_output_reserve(vx_output *output, int64_t size)
{
#ifdef __linux__
    if (fallocate(output->descriptor, 0, 0, size) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return fail_write();
#endif
    return VOXCL_OK;
}

/* Ways to make a file called `name`, which fail with EEXIST if there is one. */
typedef bool naming_fn(vx_output *output, const char *name);

static bool create_named(vx_output *output, const char *name)
{
    output->descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return output->descriptor >= 0;
}

static bool link_nameless(vx_output *output, const char *name)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", output->descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool link_existing(vx_output *output, const char *name)
{
    return link(output->final, name) == 0;
}

static voxcl_status take_hidden_name(vx_output *output, naming_fn *make, char **taken)
{
    static atomic_uint serial;
    for (;;) {
        char name[48];
        snprintf(name, sizeof name, ".voxcl-%ld-%u.part", (long)getpid(), serial++);
        char *path = vx_path_beside(output->final, name);
        if (!path)
            return VOXCL_ERROR_MEMORY;
        if (make(output, path)) {
            *taken = path;
            return VOXCL_OK;
        }
        const int why = errno;
        free(path);
        if (why != EEXIST)
            return vx_fail_errno(why, "cannot write in its folder");
    }
}

static voxcl_status open_temporary(vx_output *output)
{
#ifdef O_TMPFILE
    char *folder = vx_path_beside(output->final, ".");
    if (!folder)
        return VOXCL_ERROR_MEMORY;
    if (access("/proc/self/fd", X_OK) == 0)
        output->descriptor = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
    free(folder);
    if (output->descriptor >= 0)
        return VOXCL_OK;
#endif
    return take_hidden_name(output, create_named, &output->temporary);
}

static voxcl_status open_output(vx_output *output, const char *path)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!exists && errno == ENAMETOOLONG)
        return fail_write();
    if (exists && !S_ISREG(old.st_mode))
        return vx_fail(VOXCL_ERROR_FILE, "cannot write it: it is not a regular file");
    if (exists && access(path, W_OK) != 0)
        return fail_write();
    output->final = exists ? realpath(path, NULL) : strdup(path);
    output->path = strdup(path);
    if (!output->final || !output->path)
        return fail_write();
    VX_TRY(open_temporary(output));
    if (exists)
        fchmod(output->descriptor, old.st_mode & 0777); /* some file systems have no modes */
    return VOXCL_OK;
}

vx_output *vx_output_create(const char *path)
{
    static const vx_sink_kind kind = {.write = write_at};
    vx_output *output = vx_sink_create(&kind, sizeof *output, NULL);
    if (!output)
        return NULL;
    output->sink.file = output;
    output->descriptor = -1;
    pthread_mutex_lock(&all.lock);
    output->older = all.newest;
    if (all.newest)
        all.newest->newer = output;
    all.newest = output;
    const voxcl_status status = all.abandoned ? fail_abandoned() : open_output(output, path);
    pthread_mutex_unlock(&all.lock);
    if (status == VOXCL_OK)
        return output;
    vx_output_free(output);
    return NULL;
}

vx_sink *vx_output_sink(vx_output *output)
{
    return &output->sink;
}

vx_output *vx_output_add(vx_output *output, const char *path)
{
    output->data = vx_output_create(path);
    if (!output->data)
        vx_blame(vx_failed(), path);
    return output->data;
}

static void drop_name(char **name)
{
    if (*name)
        unlink(*name);
    free(*name);
    *name = NULL;
}

/* Does all that a full disk can make fail. A network file system reports one only on closing. */
static voxcl_status seal(vx_output *output)
{
    if (!output->temporary)
        VX_TRY(take_hidden_name(output, link_nameless, &output->temporary));
    const int result = close(output->descriptor);
    output->descriptor = -1;
    return result == 0 ? VOXCL_OK : fail_write();
}

static voxcl_status publish(vx_output *output)
{
    if (rename(output->temporary, output->final) != 0)
        return fail_write();
    free(output->temporary);
    output->temporary = NULL;
    return VOXCL_OK;
}

/* The data go first, and the old data come back if the header cannot follow. */
static voxcl_status publish_pair(vx_output *header, vx_output *data)
{
    char *old = NULL;
    const bool existed = access(data->final, F_OK) == 0;
    if (existed) /* without hard links, there is no way back */
        take_hidden_name(data, link_existing, &old);
    voxcl_status status = publish(data);
    if (status == VOXCL_OK) {
        status = publish(header);
        if (status != VOXCL_OK && old)
            rename(old, data->final);
        else if (status != VOXCL_OK && !existed)
            unlink(data->final);
    }
    drop_name(&old);
    return status;
}

static voxcl_status commit(vx_output *output)
{
    VX_TRY(seal(output));
    if (!output->data)
        return publish(output);
    VX_TRY(seal(output->data));
    return publish_pair(output, output->data);
}

voxcl_status vx_output_commit(vx_output *output)
{
    if (!output)
        return vx_failed();
    sigset_t every, before;
    sigfillset(&every);
    pthread_sigmask(SIG_BLOCK, &every, &before);
    pthread_mutex_lock(&all.lock);
    const voxcl_status status = all.abandoned ? fail_abandoned() : commit(output);
    pthread_mutex_unlock(&all.lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return vx_blame(status, output->path);
}

void voxcl_abandon_files(void)
{
    pthread_mutex_lock(&all.lock);
    all.abandoned = true;
    for (vx_output *output = all.newest; output; output = output->older)
        drop_name(&output->temporary);
    pthread_mutex_unlock(&all.lock);
}

static void forget(vx_output *output)
{
    pthread_mutex_lock(&all.lock);
    drop_name(&output->temporary);
    *(output->newer ? &output->newer->older : &all.newest) = output->older;
    if (output->older)
        output->older->newer = output->newer;
    pthread_mutex_unlock(&all.lock);
}

void vx_output_free(vx_output *output)
{
    while (output) {
        vx_output *data = output->data;
        if (output->descriptor >= 0)
            close(output->descriptor);
        forget(output);
        free(output->final);
        free(output->path);
        free(output);
        output = data;
    }
}
