/* Moving pixels among files, the host and devices: only when asked, and never twice. Transfers are
 * counted in `report`. */
#ifndef VX_EXEC_PIXELS_H
#define VX_EXEC_PIXELS_H

#include "codegen/code.h"
#include "exec/engine.h"
#include "graph/graph.h"

/* Room on the engine's device for `box` of an image. The caller releases the array's buffer. */
voxcl_status vx_array_create(voxcl_engine *engine, voxcl_type type, int64_t channels,
                             const vx_box *box, vx_array *array);

/* Pixels that are in `array`, or will be once the work given to the device is done. */
vx_pixels *vx_pixels_from_array(voxcl_engine *engine, const voxcl_info *info, const vx_box *box,
                                const vx_array *array);

/* The pixels on the engine's device. The caller releases the array's buffer. */
voxcl_status vx_pixels_on_device(vx_pixels *pixels, voxcl_engine *engine, voxcl_report *report,
                                 vx_array *array);

/* The pixels on the host, valid for as long as they live. */
voxcl_status vx_pixels_on_host(vx_pixels *pixels, voxcl_report *report, vx_view *view);

/* Copies out `box`, in the whole image's coordinates. */
voxcl_status vx_pixels_get(vx_pixels *pixels, const vx_box *box, voxcl_report *report,
                           const vx_view *to);

#endif
