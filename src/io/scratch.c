#define _GNU_SOURCE /* NOLINT: for O_TMPFILE, fallocate and mkostemp */

#include "io/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/text.h"

enum {
    BLOCK = 4096,
};

struct vx_scratch {
    vx_sink sink;
    vx_stream stream;
    vx_refs refs;
    int descriptor;
    char *folder;
    atomic_int_fast64_t end;
};

static const char *scratch_folder(void)
{
    static const char *const variables[] = {"VOXCL_SCRATCH_DIR", "TMPDIR"};
    for (size_t i = 0; i < VX_COUNT(variables); i++) {
        const char *folder = getenv(variables[i]);
        if (folder && *folder)
            return folder;
    }
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

static voxcl_status fail(const vx_scratch *scratch, const char *verb)
{
    return vx_fail_errno(errno, "cannot %s a scratch file in %s (VOXCL_SCRATCH_DIR names another)",
                         verb, scratch->folder);
}

static voxcl_status create(vx_scratch *scratch)
{
#ifdef O_TMPFILE
    scratch->descriptor = open(scratch->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (scratch->descriptor >= 0)
        return VOXCL_OK;
#endif
    vx_text path = {0};
    vx_text_printf(&path, "%s/voxcl-XXXXXX", scratch->folder);
    voxcl_status status = vx_text_string(&path) ? VOXCL_OK : VOXCL_ERROR_MEMORY;
    if (status == VOXCL_OK &&
        ((scratch->descriptor = mkostemp(path.data, O_CLOEXEC)) < 0 || unlink(path.data) != 0))
        status = fail(scratch, "make");
    vx_text_free(&path);
    return status;
}

vx_scratch *vx_scratch_open(void)
{
    vx_scratch *scratch = vx_alloc(1, sizeof *scratch);
    if (!scratch)
        return NULL;
    atomic_init(&scratch->refs, 1);
    scratch->descriptor = -1;
    if ((scratch->folder = vx_strdup(scratch_folder())) && create(scratch) == VOXCL_OK)
        return scratch;
    vx_scratch_release(scratch);
    return NULL;
}

vx_scratch *vx_scratch_retain(vx_scratch *scratch)
{
    vx_ref(&scratch->refs);
    return scratch;
}

void vx_scratch_release(vx_scratch *scratch)
{
    if (!scratch || !vx_unref(&scratch->refs))
        return;
    if (scratch->descriptor >= 0)
        close(scratch->descriptor);
    free(scratch->folder);
    free(scratch);
}

/* Some file systems report no size at all. */
voxcl_status vx_scratch_check_room(const vx_scratch *scratch, int64_t bytes)
{
    struct statvfs disk;
    if (fstatvfs(scratch->descriptor, &disk) != 0 || disk.f_blocks == 0)
        return VOXCL_OK;
    const double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if ((double)bytes <= room)
        return VOXCL_OK;
    return vx_fail_errno(ENOSPC,
                         "%.5g GiB fit neither in memory nor in the %.5g GiB that are free in %s "
                         "(VOXCL_SCRATCH_DIR names another folder)",
                         (double)bytes / 0x1p30, room / 0x1p30, scratch->folder);
}

int64_t vx_scratch_claim(vx_scratch *scratch, int64_t bytes)
{
    return atomic_fetch_add(&scratch->end, vx_round_up(bytes, BLOCK));
}

/* Where the system cannot do this, the space comes back when the file is closed. */
void vx_scratch_return(vx_scratch *scratch, int64_t offset, int64_t bytes)
{
#ifdef FALLOC_FL_PUNCH_HOLE
    fallocate(scratch->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
              vx_round_up(bytes, BLOCK));
#else
    (void)scratch, (void)offset, (void)bytes;
#endif
}

voxcl_status vx_scratch_move(vx_scratch *scratch, int64_t offset, void *data, int64_t bytes,
                             bool write)
{
    for (int64_t done = 0; done < bytes;) {
        char *at = (char *)data + done;
        const size_t left = (size_t)(bytes - done);
        errno = EIO; /* what the end of the file means here */
        const ssize_t moved = write ? pwrite(scratch->descriptor, at, left, offset + done)
                                    : pread(scratch->descriptor, at, left, offset + done);
        if (moved <= 0 && errno != EINTR)
            return fail(scratch, write ? "write" : "read");
        done += vx_max(moved, 0);
    }
    return VOXCL_OK;
}

static voxcl_status write_at(vx_sink *sink, int64_t offset, const void *bytes, size_t count)
{
    return vx_scratch_move((vx_scratch *)sink, offset, (void *)bytes, (int64_t)count, true);
}

vx_sink *vx_scratch_sink(vx_scratch *scratch)
{
    static const vx_sink_kind kind = {.write = write_at};
    scratch->sink.kind = &kind;
    return &scratch->sink;
}

static voxcl_status read_at(vx_stream *stream, int64_t offset, void *bytes, size_t count)
{
    void *scratch = (char *)stream - offsetof(vx_scratch, stream);
    return vx_scratch_move(scratch, offset, bytes, (int64_t)count, false);
}

vx_stream *vx_scratch_stream(vx_scratch *scratch)
{
    static const vx_stream_kind kind = {.read = read_at};
    scratch->stream = (vx_stream){.kind = &kind, .most = scratch->sink.end};
    return &scratch->stream;
}

/* The space is claimed first, because a store that finds the disk full is a signal. */
void *vx_scratch_map(vx_scratch *scratch, int64_t bytes)
{
    if (posix_fallocate(scratch->descriptor, 0, bytes) != 0)
        return NULL;
    void *at =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, scratch->descriptor, 0);
    return at == MAP_FAILED ? NULL : at;
}
