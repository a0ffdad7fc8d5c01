#include "runtime/cuda/kept_contexts.h"

#include "os/thread.h"

typedef struct kept_context {
    const voxcl_device *device;
    cl_context context;
} kept_context;

static vx_mutex lock = VX_MUTEX_INIT;
static VX_LIST(kept_context) kept;

void vx_keep_context(const voxcl_device *device, cl_context context)
{
    vx_mutex_lock(&lock);
    /* Without the memory to list it, it is only not used again. */
    (void)VX_PUSH(kept, (kept_context){device, context});
    vx_mutex_unlock(&lock);
}

cl_context vx_take_kept_context(const voxcl_device *device)
{
    cl_context found = NULL;
    vx_mutex_lock(&lock);
    for (size_t i = 0; !found && i < kept.count; i++)
        if (kept.items[i].device == device) {
            found = kept.items[i].context;
            kept.items[i] = kept.items[--kept.count];
        }
    vx_mutex_unlock(&lock);
    return found;
}
