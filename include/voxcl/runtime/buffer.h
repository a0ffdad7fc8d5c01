/* Buffers: bytes that the host and the device share.
 *
 * A buffer has a host copy and a device copy, each made when first needed and refreshed only when
 * stale. Where the device shares the host's memory they are one, and nothing is ever copied.
 * Threads may read one buffer together; while one writes it, the others must leave it alone. */
#ifndef VOXCL_RUNTIME_BUFFER_H
#define VOXCL_RUNTIME_BUFFER_H

#include <voxcl/runtime/context.h>

VOXCL_BEGIN

typedef struct voxcl_buffer voxcl_buffer;

typedef enum voxcl_access {
    VOXCL_READ = 1,
    VOXCL_WRITE = 2, /* alone, it also says that the old contents do not matter */
    VOXCL_READ_WRITE = 3,
} voxcl_access;

/* A new buffer comes from the context's pool, with undefined contents, aligned to 256 bytes at
 * least. Any buffer may be released while work on it is in flight. */
VOXCL_API voxcl_buffer *voxcl_buffer_create(voxcl_context *context, size_t bytes);

/* A new buffer that holds a copy of `data`. */
VOXCL_API voxcl_buffer *voxcl_buffer_from(voxcl_context *context, const void *data, size_t bytes);

/* A buffer whose host copy is the caller's memory, which kernels use with `access`. The memory must
 * outlive the buffer and the work on it. Call voxcl_buffer_host before reading or changing it.
 *
 * Any alignment will do. A device that shares the host's memory works in place, and so a kernel
 * sees the memory's own alignment. It gets a copy instead if that is too little for the type that
 * its parameter points to, or if the memory overlaps that of another wrapping buffer. */
VOXCL_API voxcl_buffer *voxcl_buffer_wrap(voxcl_context *context, void *memory, size_t bytes,
                                          voxcl_access access);

/* A sub-buffer: `bytes` of `buffer` from `offset`, a multiple of the device's `alignment`. The two
 * share their contents and their stale flags. One launch must not write to one and use the other.
 */
VOXCL_API voxcl_buffer *voxcl_buffer_part(voxcl_buffer *buffer, size_t offset, size_t bytes);

VOXCL_API voxcl_buffer *voxcl_buffer_retain(voxcl_buffer *buffer);
VOXCL_API void voxcl_buffer_release(voxcl_buffer *buffer);
VOXCL_API size_t voxcl_buffer_size(const voxcl_buffer *buffer);

/* The host copy, up to date; waits if it must. It stays valid for reading until the device next
 * writes the buffer, and for writing until the device next uses it. */
VOXCL_API void *voxcl_buffer_host(voxcl_buffer *buffer, voxcl_access access);

/* Maps part of the device copy, and waits for it. Until it is unmapped, any other use of the buffer
 * is refused. */
VOXCL_API void *voxcl_buffer_map(voxcl_buffer *buffer, size_t offset, size_t bytes,
                                 voxcl_access access);
VOXCL_API voxcl_status voxcl_buffer_unmap(voxcl_buffer *buffer);

/* `planes` planes of `rows` rows of `bytes`, laid out differently in a buffer and on the host. */
typedef struct voxcl_rows {
    size_t bytes, rows, planes;
    size_t offset, row_pitch, plane_pitch; /* in the buffer */
    size_t host_row_pitch, host_plane_pitch;
} voxcl_rows;

/* Transfers that bypass the host copy. The host's memory is free for other use on return. Large
 * ones go through pinned memory, on several threads. */
VOXCL_API voxcl_status voxcl_buffer_write_rows(voxcl_buffer *buffer, const voxcl_rows *rows,
                                               const void *from);
VOXCL_API voxcl_status voxcl_buffer_read_rows(voxcl_buffer *buffer, const voxcl_rows *rows,
                                              void *to);
VOXCL_API voxcl_status voxcl_buffer_write(voxcl_buffer *buffer, size_t offset, size_t bytes,
                                          const void *from);
VOXCL_API voxcl_status voxcl_buffer_read(voxcl_buffer *buffer, size_t offset, size_t bytes,
                                         void *to);

/* Enqueues a copy on the device. The two ranges must not overlap. */
VOXCL_API voxcl_status voxcl_buffer_copy(voxcl_buffer *to, size_t to_offset, voxcl_buffer *from,
                                         size_t from_offset, size_t bytes);

/* The same for rows, between two different buffers. The two sets of rows are alike but for their
 * offsets and pitches, and the host's pitches are not used. */
VOXCL_API voxcl_status voxcl_buffer_copy_rows(voxcl_buffer *to, const voxcl_rows *to_rows,
                                              voxcl_buffer *from, const voxcl_rows *from_rows);

/* Enqueues the setting of every byte to 0. */
VOXCL_API voxcl_status voxcl_buffer_clear(voxcl_buffer *buffer);

typedef struct voxcl_buffer_state {
    size_t size;
    bool shared; /* the two copies are one */
    bool host_stale, device_stale;
    uint64_t uploads, downloads;
} voxcl_buffer_state;

VOXCL_API voxcl_status voxcl_buffer_get_state(voxcl_buffer *buffer, voxcl_buffer_state *state);

VOXCL_END

#endif
