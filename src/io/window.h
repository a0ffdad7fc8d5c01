/* A moving window on part of a stream, for decoders whose inner loops want plain pointers. */
#ifndef VX_IO_WINDOW_H
#define VX_IO_WINDOW_H

#include "io/stream.h"

/* Starts with the first two and the rest zero; free `bytes`. */
typedef struct vx_window {
    vx_stream *stream;
    vx_extent rest;                  /* what follows `end` */
    const unsigned char *next, *end; /* the user moves `next` */
    unsigned char *bytes;
    size_t room;
} vx_window;

/* Starts again, at the front of `part`. */
void vx_window_move(vx_window *window, vx_extent part);
voxcl_status vx_window_refill(vx_window *window, int64_t least);

/* Has `least` bytes at `next`, or all that are left. */
static inline voxcl_status vx_window_fill(vx_window *window, int64_t least)
{
    return window->end - window->next >= least ? VOXCL_OK : vx_window_refill(window, least);
}

/* Where `next` is in the stream. */
static inline int64_t vx_window_offset(const vx_window *window)
{
    return window->rest.offset - (window->end - window->next);
}

#endif
