/* Reusing memory: allocation is slow on a GPU, and the first touch of a page is slow on a CPU. */
#ifndef VX_RUNTIME_POOL_H
#define VX_RUNTIME_POOL_H

#include "runtime/driver.h"

enum {
    VX_POOL_BLOCKS = 128,
};

/* Memory on the host, on the device, or, with both set, shared between them. */
typedef struct vx_block {
    void *host;
    cl_mem mem;
    struct vx_cuda_block *cuda; /* if CUDA can reach it too */
    size_t bytes;
    size_t spare;                /* of those, beyond what its user asked for */
    struct vx_queue *last_queue; /* where work on it may still be in flight */
    uint64_t number;             /* of an idle block: how many were given back before it */
} vx_block;

typedef struct vx_pool {
    cl_context context; /* NULL for a pool of host memory */
    bool shared;
    bool exact;       /* no block is rounded up or reused, which would blind a simulator's checks */
    uint64_t largest; /* block */
    uint64_t limit;   /* on all blocks together, if the user set one */
    uint64_t quota;   /* beyond which no block is kept idle */
    struct vx_cuda_link *_Atomic cuda; /* set once, when it begins to share with CUDA */

    vx_mutex lock;
    vx_block idle[VX_POOL_BLOCKS]; /* oldest first */
    size_t idle_count;
    uint64_t used_bytes, spare_bytes, idle_bytes, most_used, most_held, allocations;
    _Atomic uint64_t given;
} vx_pool;

/* A block of at least `bytes`, aligned to 256 bytes or more. */
voxcl_status vx_pool_take(vx_pool *pool, size_t bytes, vx_block *block);

/* The same from the blocks that are shared with CUDA. `bytes` is a multiple of its granularity. */
voxcl_status vx_pool_take_for_cuda(vx_pool *pool, size_t bytes, vx_block *block);

/* Work on the block may be in flight: its next user queues behind that. Zeroes `block`. */
void vx_pool_give(vx_pool *pool, vx_block *block);

/* Makes a block that is in use its user's, to release. */
void vx_pool_disown(vx_pool *pool, const vx_block *block);

/* Says that `queue` has done all the work that it had when `given` blocks had come back. Other
 * queues then take those without waiting for it. */
void vx_pool_note_finish(vx_pool *pool, const struct vx_queue *queue, uint64_t given);

void vx_pool_set_quota(vx_pool *pool, uint64_t quota);

/* Frees the idle blocks. False if there were none. */
bool vx_pool_trim(vx_pool *pool);

#endif
