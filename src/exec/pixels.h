/* Moving pixels among files, the host and devices. Boxes are in the whole image's coordinates. */
#ifndef VX_EXEC_PIXELS_H
#define VX_EXEC_PIXELS_H

#include "exec/array.h"
#include "graph/graph.h"

/* One thread's means of moving pixels, a chunk at a time. It may start as zeros. */
typedef struct vx_mover {
    voxcl_report report; /* counts the transfers */
    int64_t chunk;       /* the most bytes to take from a file, or to stage, at a time */
    void *staging;
    int64_t staging_bytes;

    /* Told of each chunk that has moved, and when that began. A failure stops the move. */
    voxcl_status (*watch)(void *watcher, const char *what, double started, int64_t bytes);
    void *watcher;
} vx_mover;

void vx_mover_free(vx_mover *mover);

/* Takes over the reference. */
vx_hold vx_hold_buffer(voxcl_buffer *buffer);

/* Pixels that are in `array`, or will be once the work given to the lane is done. */
vx_pixels *vx_pixels_from_array(const vx_lane *lane, const voxcl_info *info, const vx_box *box,
                                const vx_array *array);

/* All the pixels, on the host or on a device, where they stay for as long as they live. */
voxcl_status vx_pixels_on_host(vx_pixels *pixels, vx_mover *mover, vx_view *view);
voxcl_status vx_pixels_on_device(vx_pixels *pixels, const vx_lane *lane, vx_mover *mover,
                                 vx_array *array);

/* An array that holds `box`, which wraps around where it reaches outside the image. With `in_place`
 * it may be the host's own memory, which OpenCL forbids if another lane uses that meanwhile. */
voxcl_status vx_pixels_load(vx_pixels *pixels, const vx_box *box, const vx_lane *lane,
                            bool in_place, vx_mover *mover, vx_array *array);

/* Where pixels go: into `view`, or else to `write`, in chunks in raster order. */
typedef struct vx_outlet {
    vx_box box; /* that it takes */
    vx_view view;
    voxcl_status (*write)(void *sink, const vx_box *box, const vx_view *pixels);
    void *sink;
} vx_outlet;

/* Gives the outlet all that `pixels` have of its box. */
voxcl_status vx_pixels_pour(vx_pixels *pixels, const vx_outlet *outlet, vx_mover *mover);

#endif
