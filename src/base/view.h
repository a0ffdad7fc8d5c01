/* Pixels in host memory, in any layout. A view owns nothing. */
#ifndef VX_BASE_VIEW_H
#define VX_BASE_VIEW_H

#include "base/box.h"

typedef struct vx_view {
    char *data; /* the first sample */
    voxcl_type type;
    int64_t shape[VOXCL_AXES];
    int64_t strides[VOXCL_AXES]; /* in bytes */
} vx_view;

/* `box` of an image, packed at `data` in the order t, z, y, x, c. */
vx_view vx_packed_view(void *data, const voxcl_info *info, const vx_box *box);

/* The part of `view` in `box`, which counts from the view's first sample. */
vx_view vx_view_part(const vx_view *view, const vx_box *box);

/* The same where `view` holds `held` of an image, and both boxes are in the image's coordinates. */
vx_view vx_view_within(const vx_view *view, const vx_box *held, const vx_box *box);

int64_t vx_view_bytes(const vx_view *view);
bool vx_view_is_packed(const vx_view *view);

/* Copies between views of one shape and type. Nothing is written between `to`'s samples. */
void vx_view_copy(const vx_view *to, const vx_view *from);

#endif
