#include "runtime/pool.h"

#include <string.h>

#include "os/system.h"
#include "runtime/cuda/block.h"

enum {
    SMALLEST = 256,
    ALWAYS_KEPT = 32 << 20,
};

/* Eight classes to each doubling, so that at most an eighth is wasted. */
static size_t size_class(size_t bytes)
{
    size_t step = SMALLEST;
    while (step <= bytes / 16)
        step *= 2;
    return (bytes + step - 1) / step * step;
}

static void CL_CALLBACK free_backing(cl_mem mem, void *host)
{
    (void)mem;
    vx_os_free_pages(host);
}

static voxcl_status allocate(const vx_pool *pool, size_t bytes, bool for_cuda, vx_block *block)
{
    if (for_cuda)
        return vx_cuda_block_create(pool, bytes, block);
    void *host = NULL;
    if ((pool->shared || !pool->context) && !(host = vx_alloc_pages(bytes)))
        return VOXCL_ERROR_MEMORY;
    cl_int code = CL_SUCCESS;
    cl_mem mem = NULL;
    if (pool->context)
        mem = clCreateBuffer(pool->context, CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0),
                             bytes, host, &code);
    /* Only the driver knows when the last work on a released buffer has ended. */
    if (mem && host)
        code = clSetMemObjectDestructorCallback(mem, free_backing, host);
    if (code == CL_SUCCESS) {
        *block = (vx_block){.host = host, .mem = mem, .bytes = bytes};
        return VOXCL_OK;
    }
    if (mem)
        clReleaseMemObject(mem);
    vx_os_free_pages(host);
    return vx_cl(code == CL_INVALID_BUFFER_SIZE ? CL_MEM_OBJECT_ALLOCATION_FAILURE : code,
                 "allocate a buffer");
}

static vx_block remove_idle(vx_pool *pool, size_t index)
{
    const vx_block block = pool->idle[index];
    memmove(&pool->idle[index], &pool->idle[index + 1],
            (--pool->idle_count - index) * sizeof block);
    pool->idle_bytes -= block.bytes;
    return block;
}

static void free_block(vx_pool *pool, size_t index)
{
    const vx_block block = remove_idle(pool, index);
    if (block.mem)
        clReleaseMemObject(block.mem);
    else
        vx_os_free_pages(block.host);
    if (block.cuda)
        vx_cuda_block_free(&block);
}

static bool free_idle(vx_pool *pool)
{
    const bool any = pool->idle_count > 0;
    while (pool->idle_count > 0)
        free_block(pool, 0);
    return any;
}

/* The oldest block that goes some way to cover `excess`. A small one costs as much to make again.
 */
static size_t choose_victim(const vx_pool *pool, uint64_t excess)
{
    for (size_t i = 0; i < pool->idle_count; i++)
        if (pool->idle[i].bytes >= excess / 4)
            return i;
    return 0;
}

/* The pool holds at most twice what has ever been in use at once. That covers a repeated job, whose
 * buffers differ in size and are not all alive together, and stays flat when every job differs. */
static void evict_idle(vx_pool *pool, size_t bytes)
{
    const uint64_t used = pool->used_bytes + bytes;
    uint64_t most = 2 * (used > pool->most_used ? used : pool->most_used);
    most = most > ALWAYS_KEPT ? most : ALWAYS_KEPT;
    most = most < pool->quota ? most : pool->quota;
    while (pool->idle_count > 0 && used + pool->idle_bytes > most)
        free_block(pool, choose_victim(pool, used + pool->idle_bytes - most));
}

/* The largest idle block that will do for `bytes`. Tiles differ in size, and under a tight budget
 * each block that is passed over is soon freed and made again. A fifth of the budget is what tiles
 * try to leave free across a bus. */
static size_t largest_match(const vx_pool *pool, size_t bytes, size_t rounded)
{
    const size_t spare = bytes / 2;
    const bool affordable = pool->spare_bytes + spare <= pool->quota / 5 &&
                            pool->used_bytes + bytes + spare <= pool->quota;
    return !pool->exact && !pool->limit && affordable && bytes + spare > rounded ? bytes + spare
                                                                                 : rounded;
}

/* Of the smallest, the newest, which is likeliest to be in the cache. Else the count of them all.
 */
static size_t best_match(const vx_pool *pool, size_t least, size_t most, bool for_cuda)
{
    size_t best = pool->idle_count;
    for (size_t i = 0; i < pool->idle_count; i++) {
        if (pool->idle[i].bytes >= least && pool->idle[i].bytes <= most &&
            (pool->idle[i].cuda != NULL) == for_cuda) {
            best = i;
            most = pool->idle[i].bytes;
        }
    }
    return best;
}

static voxcl_status take(vx_pool *pool, size_t bytes, bool for_cuda, vx_block *block)
{
    const size_t rounded = pool->exact ? bytes : size_class(bytes);
    const size_t match = best_match(pool, bytes, largest_match(pool, bytes, rounded), for_cuda);
    if (match < pool->idle_count) {
        *block = remove_idle(pool, match);
        return VOXCL_OK;
    }
    if (pool->limit && pool->used_bytes + bytes > pool->limit)
        return vx_fail(VOXCL_ERROR_MEMORY,
                       "out of device memory: %zu bytes were needed, and %llu of the limit of %llu "
                       "are in use",
                       bytes, (unsigned long long)pool->used_bytes,
                       (unsigned long long)pool->limit);
    const bool can_round = rounded <= pool->largest && pool->used_bytes + rounded <= pool->quota;
    evict_idle(pool, can_round ? rounded : bytes);
    voxcl_status status = allocate(pool, can_round ? rounded : bytes, for_cuda, block);
    if (status == VOXCL_ERROR_MEMORY && free_idle(pool))
        status = allocate(pool, bytes, for_cuda, block);
    pool->allocations += status == VOXCL_OK;
    return status;
}

static voxcl_status take_and_count(vx_pool *pool, size_t bytes, bool for_cuda, vx_block *block)
{
    vx_mutex_lock(&pool->lock);
    const voxcl_status status = take(pool, bytes, for_cuda, block);
    if (status == VOXCL_OK) {
        block->spare = block->bytes - bytes;
        pool->used_bytes += block->bytes;
        pool->spare_bytes += block->spare;
    }
    if (pool->most_used < pool->used_bytes)
        pool->most_used = pool->used_bytes;
    if (pool->most_held < pool->used_bytes + pool->idle_bytes)
        pool->most_held = pool->used_bytes + pool->idle_bytes;
    vx_mutex_unlock(&pool->lock);
    return status;
}

voxcl_status vx_pool_take(vx_pool *pool, size_t bytes, vx_block *block)
{
    return take_and_count(pool, bytes, false, block);
}

voxcl_status vx_pool_take_for_cuda(vx_pool *pool, size_t bytes, vx_block *block)
{
    return take_and_count(pool, bytes, true, block);
}

void vx_pool_give(vx_pool *pool, vx_block *block)
{
    if (block->bytes == 0)
        return;
    vx_mutex_lock(&pool->lock);
    if (pool->idle_count == VX_POOL_BLOCKS)
        free_block(pool, 0);
    block->number = pool->given++;
    pool->idle[pool->idle_count++] = *block;
    pool->used_bytes -= block->bytes;
    pool->spare_bytes -= block->spare;
    pool->idle_bytes += block->bytes;
    if (pool->exact)
        free_idle(pool);
    vx_mutex_unlock(&pool->lock);
    *block = (vx_block){0};
}

void vx_pool_disown(vx_pool *pool, const vx_block *block)
{
    vx_mutex_lock(&pool->lock);
    pool->used_bytes -= block->bytes;
    pool->spare_bytes -= block->spare;
    vx_mutex_unlock(&pool->lock);
}

void vx_pool_note_finish(vx_pool *pool, const struct vx_queue *queue, uint64_t given)
{
    vx_mutex_lock(&pool->lock);
    for (size_t i = 0; i < pool->idle_count; i++)
        if (pool->idle[i].last_queue == queue && pool->idle[i].number < given)
            pool->idle[i].last_queue = NULL;
    vx_mutex_unlock(&pool->lock);
}

void vx_pool_set_quota(vx_pool *pool, uint64_t quota)
{
    vx_mutex_lock(&pool->lock);
    pool->quota = pool->limit && pool->limit < quota ? pool->limit : quota;
    evict_idle(pool, 0);
    vx_mutex_unlock(&pool->lock);
}

bool vx_pool_trim(vx_pool *pool)
{
    vx_mutex_lock(&pool->lock);
    const bool any = free_idle(pool);
    vx_mutex_unlock(&pool->lock);
    return any;
}
