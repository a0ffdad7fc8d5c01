/* Bytes for a codec that must have all its input or output in one array. A large array is a mapped
 * scratch file, so that only the pages in use are in memory. */
#ifndef VX_IO_PAGED_H
#define VX_IO_PAGED_H

#include "io/stream.h"

/* Whether `bytes` for each core would add much to an image of `image_bytes`. */
bool vx_too_much_to_hold(int64_t bytes, int64_t image_bytes);

/* How many threads may each hold `bytes` without that; at least one. */
int64_t vx_how_many_may_hold(int64_t bytes, int64_t image_bytes);

/* It is read and closed as a stream, whose `most` is its size. */
typedef struct vx_paged {
    vx_stream stream;
    unsigned char *bytes;
    struct vx_scratch *file; /* NULL for plain memory */
} vx_paged;

/* Plain memory unless `large`, or if there is no room for a scratch file. */
vx_paged *vx_paged_create(int64_t size, bool large);

/* The same, filled from `offset` in `from`. */
vx_paged *vx_paged_copy(vx_stream *from, int64_t offset, int64_t size, bool large);

/* Lets go of the pages that have been touched. Their bytes stay. */
void vx_paged_shed(const vx_paged *paged);

/* Calls `work`, and sheds both arrays every millisecond until it returns. */
voxcl_status vx_paged_shed_during(const vx_paged *input, const vx_paged *output,
                                  voxcl_status (*work)(void *user), void *user);

#endif
