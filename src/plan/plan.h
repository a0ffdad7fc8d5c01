/* A plan: what to compute, over which boxes, fused into which stages, and what is kept how long.
 * It is plain data, made without a device, and it keeps alive all that it points to. */
#ifndef VX_PLAN_PLAN_H
#define VX_PLAN_PLAN_H

#include "graph/graph.h"

enum {
    VX_NONE = -1,
    VX_MAX_FUSED = 16, /* point operations in one stage */
};

/* A result that the caller asks for, and for an image which box of it. */
typedef struct vx_want {
    vx_result *result;
    vx_box box;
    int value; /* set by planning */
} vx_want;

/* An image or table that the plan reads or makes. */
typedef struct vx_value {
    vx_result *result;      /* NULL for an output that nobody holds */
    const voxcl_info *info; /* NULL for a table */
    int task;               /* that makes it; VX_NONE if it is computed already */
    vx_box box;             /* what is needed of it */
    int uses;
    bool wanted;
    bool on_device; /* a kernel reads or writes it */
    bool fused;     /* it exists only inside a kernel */
    int last_stage; /* after which its memory is free again, unless it is wanted */
} vx_value;

/* A node of the graph. Its outputs are consecutive values. */
typedef struct vx_task {
    vx_node *node;
    int inputs[VX_MAX_INPUTS];
    int outputs;
    vx_box box; /* that it computes */
} vx_task;

/* Point operations, at most one other operation (the core), and more point operations. */
typedef struct vx_stage {
    int tasks[VX_MAX_FUSED + 1]; /* in order; the last one's outputs are the stage's */
    int task_count;
    int core;
} vx_stage;

typedef struct vx_plan {
    VX_LIST(vx_value) values;
    VX_LIST(vx_task) tasks; /* each after those that it needs */
    VX_LIST(vx_stage) stages;
    int64_t peak_bytes; /* of device memory, at most */
} vx_plan;

/* Gathers the tasks that `wants` need, with their boxes. `plan` starts as zeros, and needs freeing
 * even after a failure. A plan with no task needs no device. */
voxcl_status vx_plan_gather(vx_plan *plan, vx_want *wants, size_t count);

/* Groups the tasks into stages for `target`, and works out lifetimes. */
voxcl_status vx_plan_schedule(vx_plan *plan, const vx_target *target);

void vx_plan_free(vx_plan *plan);

/* "gaussian + threshold". */
void vx_text_add_stage(vx_text *text, const vx_plan *plan, const vx_stage *stage);
void vx_text_add_plan(vx_text *text, const vx_plan *plan, const vx_target *target);

static inline const vx_task *vx_stage_last(const vx_plan *plan, const vx_stage *stage)
{
    return &plan->tasks.items[stage->tasks[stage->task_count - 1]];
}

static inline int vx_output_count(const vx_node *node)
{
    return (int)node->images.count + node->has_table;
}

#endif
