/* What the operations that are made of erosions and dilations share. */
#ifndef VX_OPS_MORPHOLOGY_MORPHOLOGY_H
#define VX_OPS_MORPHOLOGY_MORPHOLOGY_H

#include "ops/op.h"

extern const voxcl_param_info vx_morphology_params[];
extern const vx_op vx_op_erode, vx_op_dilate, vx_op_opening, vx_op_closing;

#endif
