#include "api/self_test/trials.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    SEEDS = 9,
    BINS = 16,
    BLOCK = 20, /* the width of each labelled block */
    MEDIAN_CELLS = 7 * 7 * 3,
};

static int index_of(voxel v)
{
    return (v.z * HEIGHT + v.y) * WIDTH + v.x;
}

static int clamped(int value, int length)
{
    return value < 0 ? 0 : value < length ? value : length - 1;
}

static voxel nearest_inside(voxel v, int dx, int dy, int dz)
{
    return (voxel){clamped(v.x + dx, WIDTH), clamped(v.y + dy, HEIGHT), clamped(v.z + dz, DEPTH)};
}

/* Whole numbers from 0 to 4095. */
static double noise(voxel v)
{
    const uint32_t mixed = (uint32_t)(index_of(v) + 1) * 2654435761U;
    return (mixed ^ mixed >> 15) * 2246822519U >> 20;
}

/* A third of the voxels, which is about where objects start to span the image. */
static double specks(voxel v)
{
    return noise(v) < 4096 / 3.0;
}

static double blocks(voxel v)
{
    const int block = v.x / BLOCK;
    return block + 1;
}

static voxel seed(int number)
{
    return voxel_at(number * 3371 + 17);
}

/* The first of the seeds that are nearest to `v`, by the sum of each axis's steps to the `power`.
 */
static int nearest_seed(voxel v, int power, double *least)
{
    int nearest = 0;
    *least = INFINITY;
    for (int i = 0; i < SEEDS; i++) {
        const voxel s = seed(i);
        const double sum =
            pow(abs(v.x - s.x), power) + pow(abs(v.y - s.y), power) + pow(abs(v.z - s.z), power);
        nearest = sum < *least ? i : nearest;
        *least = fmin(sum, *least);
    }
    return nearest;
}

static double distance_to_seed(voxel v)
{
    double square;
    nearest_seed(v, 2, &square);
    return sqrt(square);
}

static double all_but_seeds(voxel v)
{
    return distance_to_seed(v) > 0;
}

/* Floods that rise over these funnels meet where two seeds are equally many steps away. */
static double funnels(voxel v)
{
    double steps;
    nearest_seed(v, 1, &steps);
    return steps;
}

static double basins(voxel v)
{
    double steps;
    return nearest_seed(v, 1, &steps) + 1;
}

static double markers(voxel v)
{
    return funnels(v) == 0 ? basins(v) : 0;
}

static double calculated(voxel v)
{
    return fmin(fmax(rint(noise(v) / 8 - v.x - v.y * v.z), 0), 255);
}

static double blurred(voxel v)
{
    double sum = 0, total = 0;
    for (int dz = -2; dz <= 2; dz++)
        for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++) {
                const double weight = exp(-(dx * dx + dy * dy + dz * dz) / (2 * 0.6 * 0.6));
                sum += weight * noise(nearest_inside(v, dx, dy, dz));
                total += weight;
            }
    return sum / total;
}

/* The maximum in a box of `radius` along x and y and `depth` along z, within `reach` of its centre.
 */
static double maximum(voxel v, int radius, int depth, double reach)
{
    double most = 0;
    for (int dz = -depth; dz <= depth; dz++)
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                if (dx * dx + dy * dy + dz * dz <= reach * reach)
                    most = fmax(most, noise(nearest_inside(v, dx, dy, dz)));
    return most;
}

static double small_ball_maximum(voxel v)
{
    return maximum(v, 1, 1, 1);
}

static double large_ball_maximum(voxel v)
{
    return maximum(v, 5, 5, 5);
}

static double box_maximum(voxel v)
{
    return maximum(v, 9, 0, INFINITY);
}

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static double median(voxel v, int radius, int depth)
{
    int cells[MEDIAN_CELLS];
    size_t count = 0;
    for (int dz = -depth; dz <= depth; dz++)
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                cells[count++] = (int)noise(nearest_inside(v, dx, dy, dz));
    qsort(cells, count, sizeof *cells, ascending);
    const int middle = cells[count / 2];
    return middle;
}

static double small_median(voxel v)
{
    return median(v, 1, 0);
}

static double large_median(voxel v)
{
    return median(v, 3, 1);
}

static void paint_object(int *labels, int first, int label)
{
    static const int steps[6][3] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                    {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    static int waiting[VOXELS];
    labels[waiting[0] = first] = label;
    for (int count = 1; count > 0;) {
        const voxel v = voxel_at(waiting[--count]);
        for (size_t i = 0; i < VX_COUNT(steps); i++) {
            const voxel next = nearest_inside(v, steps[i][0], steps[i][1], steps[i][2]);
            if (specks(next) != 0 && !labels[index_of(next)])
                labels[waiting[count++] = index_of(next)] = label;
        }
    }
}

static double labelled(voxel v)
{
    static int labels[VOXELS], count, searched;
    for (; searched < VOXELS; searched++)
        if (specks(voxel_at(searched)) != 0 && !labels[searched])
            paint_object(labels, searched, ++count);
    return labels[index_of(v)];
}

static double sheared(voxel v)
{
    const double x = v.x + v.y / 4.0 - 4.125, part = x - floor(x);
    const voxel left = {(int)floor(x), v.y, v.z};
    if (x < -0.5 || x >= WIDTH - 0.5)
        return 0;
    return (1 - part) * noise(nearest_inside(left, 0, 0, 0)) +
           part * noise(nearest_inside(left, 1, 0, 0));
}

static double deviation(voxel row)
{
    (void)row;
    double sum = 0, squares = 0;
    for (int i = 0; i < VOXELS; i++) {
        sum += noise(voxel_at(i));
        squares += pow(noise(voxel_at(i)), 2);
    }
    return sqrt(squares / VOXELS - pow(sum / VOXELS, 2));
}

static double bin_count(voxel row)
{
    int count = 0;
    for (int i = 0; i < VOXELS; i++)
        count += (int)noise(voxel_at(i)) * BINS / 4096 == row.x;
    return count;
}

static double block_sum(voxel row)
{
    double sum = 0;
    for (int i = 0; i < VOXELS; i++)
        sum += blocks(voxel_at(i)) == row.x + 1 ? noise(voxel_at(i)) : 0;
    return sum;
}

const trial vx_trials[] = {
    {{"points", "calc"},
     {{"expr", "a/8-x-y*z"}, {"type", "uint8"}},
     {{noise, VOXCL_FLOAT32, NULL}},
     .is_short = true,
     .answer = calculated},
    {{"separable stencils", "gaussian"},
     {{"sigma", "0.6"}},
     {{noise, VOXCL_FLOAT32, NULL}},
     .is_short = true,
     .answer = blurred,
     .tolerance = 1e-5},
    {{"tiles", "gaussian"},
     {{"sigma", "0.6"}},
     {{noise, VOXCL_FLOAT32, NULL}},
     .memory = VOXELS * sizeof(float),
     .answer = blurred,
     .tolerance = 1e-5},
    {{"windowed stencils", "dilate"},
     {{"radius", "1"}},
     {{noise, VOXCL_UINT16, NULL}},
     .is_short = true,
     .answer = small_ball_maximum},
    {{"long boxes", "dilate"},
     {{"radius", "9,9,0"}, {"shape", "box"}},
     {{noise, VOXCL_UINT16, NULL}},
     .answer = box_maximum},
    {{"large balls", "dilate"},
     {{"radius", "5"}},
     {{noise, VOXCL_UINT16, NULL}},
     .answer = large_ball_maximum},
    {{"small medians", "median"},
     {{"radius", "1,1,0"}},
     {{noise, VOXCL_UINT16, NULL}},
     .is_short = true,
     .answer = small_median},
    {{"large medians", "median"},
     {{"radius", "3,3,1"}},
     {{noise, VOXCL_UINT16, NULL}},
     .answer = large_median},
    {{"components", "label"},
     .images = {{specks, VOXCL_UINT8, NULL}},
     .is_short = true,
     .answer = labelled},
    {{"distance", "distance"},
     .images = {{all_but_seeds, VOXCL_UINT8, NULL}},
     .is_short = true,
     .answer = distance_to_seed,
     .tolerance = 1e-6},
    {{"floods", "watershed"},
     .images = {{funnels, VOXCL_FLOAT32, NULL}, {markers, VOXCL_UINT32, "markers"}},
     .answer = basins},
    {{"sampler", "resample"},
     {{"transform", "1,0.25,0,-4.125;0,1,0,0;0,0,1,0"}},
     {{noise, VOXCL_FLOAT32, NULL}},
     .is_short = true,
     .answer = sheared,
     .tolerance = 1e-4},
    {{"sums", "stats"},
     .images = {{noise, VOXCL_FLOAT32, NULL}},
     .is_short = true,
     .answer = deviation,
     .tolerance = 1e-6,
     .column = "std",
     .rows = 1},
    {{"histograms", "histogram"},
     {{"bins", "16"}, {"range", "0,4096"}},
     {{noise, VOXCL_FLOAT32, NULL}},
     .is_short = true,
     .answer = bin_count,
     .column = "count",
     .rows = BINS},
    {{"measurements", "measure"},
     .images = {{blocks, VOXCL_UINT32, NULL}, {noise, VOXCL_UINT16, "intensity"}},
     .is_short = true,
     .answer = block_sum,
     .column = "sum",
     .rows = WIDTH / BLOCK + 1},
};

const size_t vx_trial_count = VX_COUNT(vx_trials);
