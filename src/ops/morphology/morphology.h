/* What the operations that are made of erosions and dilations share. */
#ifndef VX_OPS_MORPHOLOGY_MORPHOLOGY_H
#define VX_OPS_MORPHOLOGY_MORPHOLOGY_H

#include "ops/morphology/window.h"

extern const vx_param vx_morphology_params[];
extern const vx_op vx_op_erode, vx_op_dilate, vx_op_opening, vx_op_closing;

/* The window that those parameters describe over `image`. `fold` is VX_MIN or VX_MAX. */
voxcl_status vx_window_of(const void *parsed, const voxcl_info *image, vx_fold fold, bool flipped,
                          vx_window *window);

/* The footprint among those arguments, or NULL. */
vx_result *vx_footprint_of(const void *parsed);

/* The grey minimum or maximum of each window. `footprint` is NULL for a ball or a box. */
vx_result *vx_fold_windows(vx_builder *builder, vx_result *image, const vx_window *window,
                           vx_result *footprint);

/* The four on labels, where each object is treated alone. In labels.c. */
vx_compose_fn vx_erode_labels, vx_dilate_labels, vx_open_labels, vx_close_labels;

#endif
