/* Work that cannot be stopped, such as a driver's compile, done so that its caller still can be. */
#ifndef VX_BASE_ERRAND_H
#define VX_BASE_ERRAND_H

#include "base/error.h"

typedef voxcl_status vx_errand_fn(void *order);

/* Runs `errand` on another thread, while this one asks its lookout. If that says to stop, the
 * errand is abandoned: it goes on alone, and `order` goes to `discard`, if any, at its end. That is
 * so exactly if this gives VOXCL_ERROR_CANCELLED. Where exit cannot be made to wait for that, or no
 * thread can be had, the errand runs on this one. */
voxcl_status vx_errand_run(const void *owner, vx_errand_fn *errand, void *order,
                           void (*discard)(void *order));

/* Waits for the abandoned errands of `owner`, or with NULL for all, as the main thread's exit does.
 */
void vx_await_errands(const void *owner);

/* Waits a moment for all. False if some are left. */
bool vx_errands_have_ended(void);

#endif
