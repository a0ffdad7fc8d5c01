/* Checking the two images of a fit, and finding what vx_image_pair holds of them. */
#ifndef VX_OPS_REGISTRATION_PAIR_H
#define VX_OPS_REGISTRATION_PAIR_H

#include "algo/sampler/sampler.h"
#include "graph/iteration.h"
#include "ops/registration/pyramid.h"

/* Fills in the geometry, for a fit without a mask. Fails if the two cannot be registered. */
voxcl_status vx_pair_place(vx_image_pair *pair, const voxcl_info *fixed, const voxcl_info *moving);

/* Checks that `mask`, unless it is NULL, is a mask for the pair's fixed image. */
voxcl_status vx_pair_check_mask(const vx_image_pair *pair, const vx_result *mask);

/* Limits the pair to what `mask` marks, and gives that as 0 and 1. Fails if it is empty. */
vx_result *vx_pair_take_mask(vx_iteration *it, vx_image_pair *pair, vx_result *mask);

/* A colour image as grey, and any other as it is. */
vx_result *vx_without_colour(vx_builder *builder, vx_result *image);

/* Computes `image`, and finds the range of all but its rarest values. Fails, calling the image
 * `name`, if it is constant. */
voxcl_status vx_find_range(vx_iteration *it, vx_result *image, const char *name, vx_range *range);

/* Gives both images one range, for a metric that compares their values. */
void vx_pair_share_range(vx_image_pair *pair);

/* Gives a node's output the type that resample would, for `asked`, a field of `args`. Its state
 * starts with a vx_sampler, which gets the interpolation and the fill. */
voxcl_status vx_describe_moved(vx_node *node, const void *args, const vx_sampling *asked);

#endif
