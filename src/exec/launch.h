/* Launching a job's kernels. Each launch takes a vx_code from vx_job_code, with its ports and
 * arguments added, compiles it if need be, and frees it. `file` and `kernel` are static text. */
#ifndef VX_EXEC_LAUNCH_H
#define VX_EXEC_LAUNCH_H

#include "exec/job.h"

enum {
    VX_UNKNOWN_COST = 1024, /* for each sample, of the user's code or a costly formula */
};

/* What a launch covers, along x, y and z. */
typedef struct vx_cover {
    int64_t start[3], stop[3];

    /* Operations for each sample, by which long work is cut into launches that no display driver
     * will kill. Leave it 0 if the kernel must see the whole cover at once. */
    int64_t cost;

    /* For vx_launch_blocks. */
    int64_t block[3];
    int64_t group;       /* work-items in each work-group */
    int64_t most_groups; /* if fewer than the blocks, each takes several; 0 for no limit */
} vx_cover;

/* `box`, with x counting `channels` samples for each voxel. */
vx_cover vx_cover_of(const vx_box *box, int64_t channels);

/* Gives a cover blocks of about `samples`, as wide as they can be. */
void vx_cover_rows(vx_cover *cover, int64_t samples);

/* How many work-groups vx_launch_blocks starts. */
int64_t vx_cover_groups(const vx_cover *cover);

static inline vx_code vx_job_code(const vx_job *job, int lanes)
{
    return (vx_code){.target = job->target, .lanes = lanes};
}

/* For a job that cuts its own work into launches: says how much is done, and fails if cancelled. */
voxcl_status vx_job_progress(vx_job *job, double part);

/* For kernels written with for_each_block, for_each_vector and for_each_item. */
voxcl_status vx_launch_blocks(vx_job *job, vx_code *code, const char *file, const char *kernel,
                              vx_cover cover);
voxcl_status vx_launch_vectors(vx_job *job, vx_code *code, const char *file, const char *kernel,
                               vx_cover cover);
voxcl_status vx_launch_items(vx_job *job, vx_code *code, const char *file, const char *kernel,
                             int64_t count);

#endif
