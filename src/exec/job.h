/* What an operation's `run` works with: one stage, at one or more time points.
 *
 * An operation is written for one time point. If it has `many_frames`, its job may stand for
 * several. Each launch then covers all of them, with its ports and scratch memory moved to each
 * one's own. What else differs between them goes through vx_code_frame_scalar and
 * vx_code_frame_buffer, and one download brings back the results of all.
 *
 * All that a job hands out is freed when it ends, so `run` needs no cleanup. A function that fails
 * gives NULL, or a port without a buffer, and the launch that is given it returns that failure. */
#ifndef VX_EXEC_JOB_H
#define VX_EXEC_JOB_H

#include <voxcl/runtime.h>

#include "codegen/code.h"
#include "graph/graph.h"

typedef struct vx_job_buffer_use {
    voxcl_buffer *buffer;
    int64_t bytes;
} vx_job_buffer_use;

struct vx_job {
    const vx_node *node;
    const vx_target *target;
    vx_box box;     /* to compute */
    int64_t frame;  /* the first time point; an operation that spans time sets this itself */
    int64_t frames; /* how many it takes; if it spans time, how many each of its tiles does */

    int64_t tile, tiles; /* in a scan: which this is, from 0, and how many there are */

    /* The executor's. */
    struct vx_state_slot *slots; /* a tile's own, or those of all the job's tiles */
    struct vx_run *run;
    const struct vx_task *task;
    VX_LIST(vx_job_buffer_use) buffers;
    VX_LIST(void *) memory;
};

/* An input or output, with whatever is fused into it. An input without time serves every frame. */
vx_port vx_job_input(vx_job *job, int input);
vx_port vx_job_output(vx_job *job, int output);

/* For work that does not care where a sample is: on a CPU, makes one long row of the short rows of
 * a port's box that follow one another in memory. `other` has the same box, or is NULL. */
void vx_job_join_rows(const vx_job *job, vx_port *port, vx_port *other);

/* An input that the node marked `on_host`. */
voxcl_status vx_job_host_input(vx_job *job, int input, vx_view *view);

/* Whether the job runs only so that its kernels are compiled early; see precompile.h. */
bool vx_job_is_dry(const vx_job *job);

/* The rows of an input that is a table. */
const vx_rows *vx_job_table(const vx_job *job, int input);

/* The node's table, to which each time point adds its rows. */
vx_rows *vx_job_rows(vx_job *job);

/* Zeroed host memory. */
void *vx_job_alloc(vx_job *job, int64_t count, size_t size);

/* Device memory: undefined, zeroed, or a copy of `data`. */
voxcl_buffer *vx_job_buffer(vx_job *job, int64_t bytes);
voxcl_buffer *vx_job_zeros(vx_job *job, int64_t bytes);
voxcl_buffer *vx_job_upload(vx_job *job, const void *data, int64_t bytes);

/* Gives the kernel `io.name`: `samples` of undefined memory that it alone reads and writes. */
void vx_job_bind_scratch(vx_job *job, vx_code *code, const char *name, voxcl_type type,
                         int64_t samples);

/* Frees the host memory taken since a mark, before the job ends. */
size_t vx_job_mark_host(const vx_job *job);
void vx_job_release_host(vx_job *job, size_t mark);

/* Frees the device memory taken since a mark, before the job ends. */
size_t vx_job_mark(const vx_job *job);
void vx_job_release(vx_job *job, size_t mark);

/* A port, to write and then read, on a temporary image. */
vx_port vx_job_image(vx_job *job, voxcl_type type, int64_t channels, const vx_box *box);

/* A copy of part of a buffer, once the launches so far are done. */
void *vx_job_download(vx_job *job, voxcl_buffer *buffer, int64_t offset, int64_t bytes);

/* The same into the caller's memory. */
voxcl_status vx_job_download_to(vx_job *job, voxcl_buffer *buffer, int64_t offset, int64_t bytes,
                                void *to);

typedef voxcl_status vx_tile_fn(vx_job *tile, void *context);

/* Calls `callback` with the job narrowed to one of its time points, counted from 0. */
voxcl_status vx_job_at_frame(vx_job *job, int64_t frame, vx_tile_fn *callback, void *context);

/* Calls `callback` for each tile of the job's time points, or of every time point if the operation
 * spans time. An operation that scans reaches its images only so, and its own job gives it only
 * host memory, host inputs, tables and rows.
 *
 * Every scan of a job has the same tiles. Each is a stretch of the raster order: whole planes,
 * or else whole rows of one plane. Only whole time points come several to a tile. Callbacks come in
 * that order, one at a time, but each may be on another thread or device, and what it takes from
 * `tile` is freed when it returns. */
voxcl_status vx_job_scan(vx_job *job, unsigned uses, vx_tile_fn *callback, void *context);

/* With VX_CONCURRENT, callbacks only start in order. What they must do one at a time, and in order,
 * they do through this: once in each of the scan's callbacks, or in none. */
voxcl_status vx_tile_in_order(vx_job *tile, vx_tile_fn *step, void *context);

/* Says that the callback is done with its inputs, and takes no more device memory. The next tile
 * may then have that memory. */
void vx_tile_release_inputs(vx_job *tile);

enum {
    VX_STATE_SLOTS = 4,
};

/* Puts the first `bytes` of a buffer in one of this tile's state slots, from where a later scan's
 * callback for the same tile takes them back, which empties the slot. A scan that reads no input
 * must take back every slot. In work that is not tiled the buffer stays on the device. */
voxcl_status vx_tile_keep(vx_job *tile, int slot, voxcl_buffer *buffer, int64_t bytes);
voxcl_buffer *vx_tile_take_back(vx_job *tile, int slot);

/* A copy on the host of part of a state slot, made without the device. Only with several tiles.
 */
void *vx_tile_copy_kept(vx_job *tile, int slot, int64_t offset, int64_t bytes);

#endif
