/* Draining a file from the system's cache while it is written.
 *
 * A file that is larger than the memory it may use would push other files out of the cache, and
 * take a fresh page for every one of its own, which can cost several times as much as filling it.
 * Drained, it uses the same few again. A thread does that, so a slow disk holds up no write. */
#ifndef VX_IO_DRAIN_H
#define VX_IO_DRAIN_H

#include "base/error.h"

typedef struct vx_drain vx_drain;

/* NULL where the system cannot do it, which is no failure. The functions below take that too. */
vx_drain *vx_drain_start(int descriptor);

/* Says that some bytes have been written, in any order. Any thread may call it. */
void vx_drain_note(vx_drain *drain, int64_t offset, int64_t bytes);

/* Frees the drain, and leaves the rest of the file to the system. Gives 0, or the errno with which
 * the disk failed: a later fsync or close is not told of that again. */
int vx_drain_stop(vx_drain *drain);

#endif
