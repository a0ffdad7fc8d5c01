/* What request.c shares with the one-result shortcuts of fetch.c. */
#ifndef VX_EXEC_REQUEST_H
#define VX_EXEC_REQUEST_H

#include "base/view.h"
#include "exec/engine.h"

/* Asks for `box` of an image to be copied to `to`. */
voxcl_status vx_request_copy(voxcl_request *request, voxcl_image *image, const vx_box *box,
                             const vx_view *to);

#endif
