/* A made-up fluorescence stack: separate bright ellipsoids on a dim background, under noise. */
#ifndef CLI_NUCLEI_H
#define CLI_NUCLEI_H

#include <stdint.h>

extern const double nuclei_spacing[3]; /* x, y, z, in um */

/* The most nuclei that fit, well apart, in a stack of `size` voxels along x, y, z. */
uint64_t nuclei_capacity(const uint64_t size[3]);

/* Paints `count` of them, at least 1 and at most that many, into `voxels`, which start as zeros. */
void nuclei_paint(uint16_t *voxels, const uint64_t size[3], uint64_t count, uint64_t seed);

#endif
