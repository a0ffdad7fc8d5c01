/* The stack is cut into a grid of cells, and each nucleus lies somewhere inside a cell of its own.
 * That keeps them apart with no search, and makes it exact how many fit. */
#include "nuclei.h"

#include <math.h>

const double nuclei_spacing[3] = {0.5, 0.5, 1.0};

/* In um. The gap is wide enough that a blur does not join two neighbours. */
static const double GAP = 5, LARGEST_RADIUS = 5.5, SMALLEST_CELL = 11, LARGEST_CELL = 20;

/* In grey levels. NOISE is a standard deviation. */
static const double BACKGROUND = 1000, DIMMEST = 850, BRIGHTEST = 1100, NOISE = 250;

typedef struct grid {
    uint64_t cells[3], total;
    double edge[3]; /* of a cell */
} grid;

typedef struct nucleus {
    double centre[3], radius[3]; /* in voxels */
    uint16_t brightness;
} nucleus;

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t random_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

static double random_between(uint64_t *state, double low, double high)
{
    return low + (high - low) * (double)(random_bits(state) >> 11) * 0x1p-53;
}

/* A stack that is thinner than a cell still has one layer of cells, and cuts through its nuclei. */
static grid make_grid(const uint64_t size[3], double least_edge)
{
    grid g = {.total = 1};
    for (int axis = 0; axis < 3; axis++) {
        const double extent = (double)size[axis] * nuclei_spacing[axis];
        g.cells[axis] = (uint64_t)fmax(extent / least_edge, axis == 2 || extent >= SMALLEST_CELL);
        g.edge[axis] = extent / fmax((double)g.cells[axis], 1);
        g.total *= g.cells[axis];
    }
    return g;
}

uint64_t nuclei_capacity(const uint64_t size[3])
{
    return make_grid(size, SMALLEST_CELL).total;
}

/* The grid with the largest cells that has enough of them. Where it can, it has an odd number along
 * each axis, so that a preview's middle planes go through cells and not between them. */
static grid roomiest_grid(const uint64_t size[3], uint64_t count)
{
    double edge = LARGEST_CELL;
    while (edge > SMALLEST_CELL && make_grid(size, edge).total < count)
        edge -= 0.5;
    grid g = make_grid(size, edge);
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t cells = g.cells[axis];
        if (cells == 0 || cells % 2 || g.total - g.total / cells < count)
            continue;
        g.total -= g.total / cells;
        g.edge[axis] *= (double)cells / (double)--g.cells[axis];
    }
    return g;
}

static nucleus make_nucleus(const grid *g, uint64_t cell, uint64_t *state)
{
    nucleus n = {.brightness = (uint16_t)random_between(state, DIMMEST, BRIGHTEST)};
    for (int axis = 0; axis < 3; axis++) {
        const double room = (fmax(g->edge[axis], SMALLEST_CELL) - GAP) / 2;
        const double radius = fmin(room, LARGEST_RADIUS) * random_between(state, 0.8, 1);
        const double play = fmax((g->edge[axis] - GAP) / 2 - radius, 0);
        const double middle = ((double)(cell % g->cells[axis]) + 0.5) * g->edge[axis];
        n.centre[axis] = (middle + random_between(state, -play, play)) / nuclei_spacing[axis] - 0.5;
        n.radius[axis] = radius / nuclei_spacing[axis];
        cell /= g->cells[axis];
    }
    return n;
}

static double squared_offset(const nucleus *n, int axis, uint64_t index)
{
    const double offset = ((double)index - n->centre[axis]) / n->radius[axis];
    return offset * offset;
}

/* Gives the number of voxels painted. */
static uint64_t paint_nucleus(uint16_t *voxels, const uint64_t size[3], const nucleus *n)
{
    uint64_t start[3], stop[3], painted = 0;
    for (int axis = 0; axis < 3; axis++) {
        start[axis] = (uint64_t)fmax(n->centre[axis] - n->radius[axis], 0);
        stop[axis] = (uint64_t)fmin(n->centre[axis] + n->radius[axis] + 1, (double)size[axis]);
    }
    for (uint64_t z = start[2]; z < stop[2]; z++)
        for (uint64_t y = start[1]; y < stop[1]; y++) {
            const double left = 1 - squared_offset(n, 2, z) - squared_offset(n, 1, y);
            for (uint64_t x = start[0]; x < stop[0]; x++)
                if (squared_offset(n, 0, x) <= left) {
                    voxels[(z * size[1] + y) * size[0] + x] = n->brightness;
                    painted++;
                }
        }
    return painted;
}

/* The sum of four uniform numbers is close to normal. It stays within 3.5 standard deviations, so
 * no voxel goes below 0. */
static void add_background(uint16_t *voxels, uint64_t count, double deviation, uint64_t state)
{
    const double scale = deviation * sqrt(3) / 0x10000;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t bits = random_bits(&state);
        const uint64_t pairs = (bits & 0xFFFF0000FFFF) + (bits >> 16 & 0xFFFF0000FFFF);
        const int32_t sum = (int32_t)(pairs >> 32) + (int32_t)(pairs & 0xFFFFFFFF);
        voxels[i] += (uint16_t)(BACKGROUND + 0.5 + (sum - 2 * 0xFFFF) * scale);
    }
}

void nuclei_paint(uint16_t *voxels, const uint64_t size[3], uint64_t count, uint64_t seed)
{
    const grid g = roomiest_grid(size, count);
    uint64_t state = seed, painted = 0;

    /* Selection sampling (Knuth's algorithm S) picks exactly `count` cells in one pass. */
    for (uint64_t cell = 0; cell < g.total && count > 0; cell++)
        if (random_bits(&state) % (g.total - cell) < count) {
            const nucleus n = make_nucleus(&g, cell, &state);
            painted += paint_nucleus(voxels, size, &n);
            count--;
        }

    /* Otsu's method splits the noise instead if that has more variance than the nuclei give, so a
     * nearly empty stack gets less of it. */
    const uint64_t total = size[0] * size[1] * size[2];
    const double signal = DIMMEST * sqrt((double)painted / (double)total);
    add_background(voxels, total, fmin(NOISE, 2 * signal), state);
}
