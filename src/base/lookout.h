/* Stopping long work on the host, however deep in a planner or a file format it is. */
#ifndef VX_BASE_LOOKOUT_H
#define VX_BASE_LOOKOUT_H

#include "base/error.h"

typedef voxcl_status vx_lookout_fn(void *user);

/* Until the next call, this thread's vx_look_up asks `lookout`, which may be NULL. */
void vx_post_lookout(vx_lookout_fn *lookout, void *user);

/* Fails if the work should stop. It asks only every so often, so any loop can afford it. */
voxcl_status vx_look_up(void);

#endif
