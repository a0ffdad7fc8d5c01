#include "io/paged.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "base/parallel.h"
#include "io/scratch.h"

enum {
    COPY_BYTES = 1 << 18,
};

bool vx_too_much_to_hold(int64_t bytes, int64_t image_bytes)
{
    return bytes > vx_clamp(image_bytes / 8 / (int64_t)vx_core_count(), 2 << 20, 64 << 20);
}

int64_t vx_how_many_may_hold(int64_t bytes, int64_t image_bytes)
{
    return vx_clamp(vx_max(image_bytes / 8, 4 << 20) / bytes, 1, (int64_t)vx_core_count());
}

static voxcl_status read_paged(vx_stream *stream, int64_t offset, void *bytes, size_t count)
{
    const vx_paged *paged = (vx_paged *)stream;
    if (paged->file)
        return vx_scratch_move(paged->file, offset, bytes, (int64_t)count, false);
    memcpy(bytes, paged->bytes + offset, count);
    return VOXCL_OK;
}

static void close_paged(vx_stream *stream)
{
    vx_paged *paged = (vx_paged *)stream;
    if (paged->file)
        munmap(paged->bytes, (size_t)stream->most);
    else
        free(paged->bytes);
    vx_scratch_release(paged->file);
}

static void try_mapping(vx_paged *paged)
{
    vx_scratch *file = vx_scratch_open();
    paged->bytes = file ? vx_scratch_map(file, paged->stream.most) : NULL;
    if (paged->bytes)
        paged->file = file;
    else
        vx_scratch_release(file);
}

vx_paged *vx_paged_create(int64_t size, bool large)
{
    static const vx_stream_kind kind = {.read = read_paged, .close = close_paged};
    vx_paged *paged = vx_stream_create(&kind, sizeof *paged, size);
    if (!paged)
        return NULL;
    if (large)
        try_mapping(paged);
    if (!paged->bytes)
        paged->bytes = vx_alloc(1, (size_t)size);
    if (paged->bytes)
        return paged;
    free(paged);
    return NULL;
}

/* Writing to the file spares a fault on each page. */
static voxcl_status fill(vx_paged *paged, vx_stream *from, int64_t offset)
{
    const int64_t size = paged->stream.most;
    if (!paged->file)
        return vx_stream_read(from, offset, paged->bytes, (size_t)size);
    void *bytes = vx_alloc(1, COPY_BYTES);
    voxcl_status status = bytes ? VOXCL_OK : VOXCL_ERROR_MEMORY;
    for (int64_t done = 0; status == VOXCL_OK && done < size; done += COPY_BYTES) {
        const size_t count = (size_t)vx_min(COPY_BYTES, size - done);
        status = vx_stream_read(from, offset + done, bytes, count);
        if (status == VOXCL_OK)
            status = vx_sink_write(vx_scratch_sink(paged->file), done, bytes, count);
    }
    free(bytes);
    return status;
}

vx_paged *vx_paged_copy(vx_stream *from, int64_t offset, int64_t size, bool large)
{
    vx_paged *paged = vx_paged_create(size, large);
    if (paged && fill(paged, from, offset) == VOXCL_OK)
        return paged;
    vx_stream_close((vx_stream *)paged);
    return NULL;
}

void vx_paged_shed(const vx_paged *paged)
{
    if (paged->file)
        madvise(paged->bytes, (size_t)paged->stream.most, MADV_DONTNEED);
}

typedef struct shedder {
    const vx_paged *input, *output;
    atomic_bool done;
} shedder;

static void *keep_shedding(void *user)
{
    const shedder *s = user;
    for (bool last = false; !last;) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        last = s->done;
        vx_paged_shed(s->input);
        vx_paged_shed(s->output);
    }
    return NULL;
}

voxcl_status vx_paged_shed_during(const vx_paged *input, const vx_paged *output,
                                  voxcl_status (*work)(void *user), void *user)
{
    shedder s = {input, output, false};
    pthread_t thread;
    const bool started =
        (input->file || output->file) && pthread_create(&thread, NULL, keep_shedding, &s) == 0;
    const voxcl_status status = work(user);
    s.done = true;
    if (started)
        pthread_join(thread, NULL);
    return status;
}
