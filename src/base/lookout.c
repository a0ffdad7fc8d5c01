#include "base/lookout.h"

#include "base/parallel.h"

static const double INTERVAL_SECONDS = 0.02;

static _Thread_local struct {
    vx_lookout_fn *lookout;
    void *user;
    double due;
} own;

void vx_post_lookout(vx_lookout_fn *lookout, void *user)
{
    own.lookout = lookout;
    own.user = user;
    own.due = 0;
}

voxcl_status vx_look_up(void)
{
    if (!own.lookout || vx_now() < own.due)
        return VOXCL_OK;
    VX_TRY(own.lookout(own.user));
    own.due = vx_now() + INTERVAL_SECONDS;
    return VOXCL_OK;
}
