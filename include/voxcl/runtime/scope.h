/* A scope holds the temporary objects of one piece of work, so that there is one thing to release
 * and one status to check. It belongs to one thread at a time.
 *
 *     voxcl_scope *scope = voxcl_scope_create(context);
 *     voxcl_buffer *sums = voxcl_scope_buffer(scope, voxcl_buffer_create(context, 1024));
 *     voxcl_scope_check(scope, voxcl_buffer_clear(sums));
 *     if (voxcl_scope_finish(scope) != VOXCL_OK)
 *         puts(voxcl_last_error());
 */
#ifndef VOXCL_RUNTIME_SCOPE_H
#define VOXCL_RUNTIME_SCOPE_H

#include <voxcl/runtime/kernel.h>

VOXCL_BEGIN

typedef struct voxcl_scope voxcl_scope;

VOXCL_API voxcl_scope *voxcl_scope_create(voxcl_context *context);

/* Each takes over the caller's reference and gives the handle back, borrowed until the scope ends.
 * A NULL handle counts as a failure. If the scope cannot keep one, it releases it and gives NULL.
 */
VOXCL_API voxcl_buffer *voxcl_scope_buffer(voxcl_scope *scope, voxcl_buffer *buffer);
VOXCL_API voxcl_texture *voxcl_scope_texture(voxcl_scope *scope, voxcl_texture *texture);
VOXCL_API voxcl_sampler *voxcl_scope_sampler(voxcl_scope *scope, voxcl_sampler *sampler);
VOXCL_API voxcl_program *voxcl_scope_program(voxcl_scope *scope, voxcl_program *program);
VOXCL_API voxcl_kernel *voxcl_scope_kernel(voxcl_scope *scope, voxcl_kernel *kernel);
VOXCL_API voxcl_event *voxcl_scope_event(voxcl_scope *scope, voxcl_event *event);

/* Calls `done(user)` once the scope has ended and its work is complete: the moment to free wrapped
 * memory. It may run on another thread, and must not call voxcl. If this fails, it is never
 * called. */
VOXCL_API voxcl_status voxcl_scope_defer(voxcl_scope *scope, void (*done)(void *user), void *user);

/* Keeps `status` if it is the scope's first failure, and gives the one that is kept. */
VOXCL_API voxcl_status voxcl_scope_check(voxcl_scope *scope, voxcl_status status);

/* Both end the scope, and give its first failure, with that message. `close` does not wait: what
 * the scope holds is freed, or reused, only after the work given so far. `finish` waits for that.
 */
VOXCL_API voxcl_status voxcl_scope_close(voxcl_scope *scope);
VOXCL_API voxcl_status voxcl_scope_finish(voxcl_scope *scope);

VOXCL_END

#endif
