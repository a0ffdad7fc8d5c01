/* An engine: a device, opened on first use, and the kernels compiled for it. */
#ifndef VX_EXEC_ENGINE_H
#define VX_EXEC_ENGINE_H

#include <pthread.h>
#include <voxcl/engine.h>
#include <voxcl/runtime.h>

#include "graph/op.h"

typedef struct vx_compiled {
    char *glue;
    size_t length;
    char *flags, *name;
    voxcl_program *program; /* owned by the first entry for its glue */
    bool owns_program;
    voxcl_kernel *kernel;
} vx_compiled;

struct voxcl_engine {
    vx_refs refs;
    char *choice; /* of device */
    unsigned forced;
    bool no_fuse, profile;

    /* The next three are set together, under the lock, and then never change. */
    pthread_mutex_t lock;
    const voxcl_device_info *device;
    voxcl_context *context;
    vx_target target;

    VX_LIST(vx_compiled) kernels; /* under the lock */
    pthread_mutex_t building;     /* one build at a time, which holds up no launch */
};

voxcl_status vx_engine_open(voxcl_engine *engine);

/* The kernel `name` of the program that `glue` stands for, with the compiler's `flags`. Borrowed
 * for the engine's life. A build from source is counted in `report`. */
voxcl_kernel *vx_engine_kernel(voxcl_engine *engine, const vx_text *glue, const char *flags,
                               const char *name, voxcl_report *report);

#endif
