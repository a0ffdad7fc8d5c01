/* What the examples share. Each checks its own result, and its exit status says if that is right.
 */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <voxcl/runtime.h>
#include <voxcl/voxcl.h>

/* Lets a kernel stand in the C file as it is. Longer ones belong in files: see voxcl_program_read.
 */
#define OPENCL(...) #__VA_ARGS__

/* One of voxcl's structs, with its size filled in. */
#define WITH(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The same noise on every run. */
static inline void fill_with_noise(void *memory, size_t bytes)
{
    uint32_t state = 1;
    for (size_t i = 0; i < bytes; i++) {
        state = state * 1664525 + 1013904223;
        ((uint8_t *)memory)[i] = (uint8_t)(state >> 24);
    }
}

static inline int clamped(int i, int count)
{
    return i < 0 ? 0 : i < count ? i : count - 1;
}

/* The exit status, given that of voxcl and the number of wrong values. */
static inline int verdict(voxcl_status status, size_t wrong)
{
    if (status != VOXCL_OK)
        fprintf(stderr, "%s\n", voxcl_last_error());
    else
        printf("%zu wrong values\n", wrong);
    return status != VOXCL_OK || wrong > 0;
}

#endif
