/* Moving rows of bytes between ordinary host memory and a cl_mem, at the speed of the bus. */
#ifndef VX_RUNTIME_TRANSFER_H
#define VX_RUNTIME_TRANSFER_H

#include "runtime/ring.h"

enum {
    VX_SMALL_TRANSFER = 256 << 10, /* up to here, the calls cost more than the bytes */
};

typedef struct vx_staging {
    vx_ring ring; /* a sibling context uses that of its `owner` */

    vx_mutex small_lock; /* over what follows */
    vx_slot small;
    size_t small_used;
    cl_command_queue small_queue;
} vx_staging;

void vx_staging_init(vx_staging *staging);
void vx_staging_free(vx_staging *staging, cl_command_queue queue);

typedef struct vx_transfer {
    voxcl_context *context;
    cl_command_queue queue;
    cl_mem mem;
    voxcl_rows rows; /* known to lie within `mem` */
    char *host;
    bool upload;
} vx_transfer;

/* `host` is free for other use on return, though an upload may still be in flight. */
voxcl_status vx_transfer_run(const vx_transfer *transfer);

/* The same with no driver call, for a buffer that the host can reach at `memory`. */
void vx_transfer_in_place(const vx_transfer *transfer, void *memory);

static inline size_t vx_rows_bytes(const voxcl_rows *rows)
{
    return rows->bytes * rows->rows * rows->planes;
}

static inline voxcl_rows vx_one_row(size_t offset, size_t bytes)
{
    return (voxcl_rows){.bytes = bytes, .rows = 1, .planes = 1, .offset = offset};
}

#endif
