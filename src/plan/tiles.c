/* Choosing the tiles of one pass.
 *
 * The search starts from whole time points, and again and again splits the axis that saves memory
 * most cheaply. It knows the operations only by what their regions and scratch do to a tile's
 * memory and traffic, so an axis that a region spans, or that has a wide halo, stays whole by
 * itself. */
#include <math.h>

#include "graph/layout.h"
#include "plan/tiling.h"

/* Costs are in bytes of the host's memory traffic. */
enum {
    TRANSFER_COST = 2, /* for each byte that comes into a tile or leaves it */
    ROW_COST = 512,    /* for each unbroken run of those */
    REORDER_COST = 4,  /* for each byte of a file that is not written in its own order */
    TILE_COST = 1 << 19,
    STAGE_COST = 1 << 17,
    BUS_TILE_COST = 1 << 22, /* of waiting for a device across a bus */
    BUS_SLOWNESS = 16,       /* of that bus, beside the device's own memory */

    AMPLE_TILE = 256 << 20, /* a larger one gains little, and delays a cancellation */
    TILES_FOR_A_LANE = 4,   /* fewer leave the lanes idle at the start and the end */
    MOST_CHECKED = 1 << 20, /* tiles of a time point; of more, a sample of this many */
    MOST_MISFITS = 1 << 15,
};

static const int64_t least_size[3] = {VX_ROW_ALIGNMENT, 4, 4};
static const double OVERLAPPED = 0.6; /* of the time, when transfers go beside the kernels */
static const double CHEAP_SPLIT = 1.05;

static double transfer_cost(const vx_value *value)
{
    const vx_box *box = &value->box;
    double runs = 1;
    for (int axis = 0, broken = 0; axis < VX_BOX_AXES; axis++) {
        runs *= broken ? (double)vx_box_size(box, axis) : 1;
        broken |= vx_box_size(box, axis) != value->info->shape[axis];
    }
    const bool reordered = value->to_file && value->wanted && runs > 1;
    return (double)vx_value_bytes(value) * (TRANSFER_COST + reordered * REORDER_COST) +
           runs * ROW_COST;
}

/* Raises the pass's memory to that of one tile, and gives its cost if all were like that one. */
static double weigh_tile(vx_tiled_pass *pass, const vx_limits *limits, int64_t index)
{
    vx_plan *part = &pass->part;
    const vx_node *node = vx_pass_node(pass);
    const vx_box tile = vx_grid_tile(&pass->grid, index);
    vx_part_aim(part, &tile, VX_READS | VX_WRITES);

    vx_memory_use use = {0};
    for (int device = 0; device < pass->devices; device++) {
        use = vx_plan_memory(part, &limits->targets[device]);
        pass->peak = vx_max(pass->peak, use.peak);
        /* Scratch is often several buffers, so it counts only where a smaller tile can help. */
        pass->largest = vx_max(pass->largest,
                               vx_max(use.largest_image, vx_divides(node) * use.largest_scratch));
    }
    double cost =
        STAGE_COST * (double)part->stages.count + (limits->targets[pass->devices - 1].padded
                                                       ? BUS_TILE_COST + use.traffic / BUS_SLOWNESS
                                                       : TILE_COST + use.traffic);
    for (size_t i = 0; i < part->values.count; i++) {
        const vx_value *value = &part->values.items[i];
        if (value->info && value->on_device && (value->task == VX_NONE || value->wanted))
            cost += transfer_cost(value);
    }
    const double tiles = (double)vx_box_voxels(&pass->grid.box) / (double)vx_box_voxels(&tile);
    return cost * tiles * (double)vx_max(node->op->sweeps, 1);
}

static int64_t tiles_in_frame(const vx_grid *grid)
{
    return vx_grid_count(grid) / vx_grid_along(grid, VOXCL_T);
}

static bool fits(const vx_tiled_pass *pass, const vx_limits *limits)
{
    return pass->peak <= limits->memory / pass->lanes && pass->largest <= limits->allocation;
}

/* The middle tile has all its halos, and the first shows what a wrapping border takes. */
static void weigh(vx_tiled_pass *pass, const vx_limits *limits, bool thorough)
{
    const vx_grid *grid = &pass->grid;
    int64_t middle = 0;
    for (int axis = 3; axis-- > 0;)
        middle = middle * vx_grid_along(grid, axis) + (vx_grid_along(grid, axis) - 1) / 2;
    pass->peak = pass->largest = 0;
    pass->cost = weigh_tile(pass, limits, 0);
    if (middle > 0)
        pass->cost = fmax(pass->cost, weigh_tile(pass, limits, middle));

    /* What does not fit anyway is looked at only for its error, which should come quickly. */
    const int64_t count = thorough ? tiles_in_frame(grid) : 0;
    const int64_t step = (count / (fits(pass, limits) ? MOST_CHECKED : MOST_MISFITS) + 1) | 1;
    for (int64_t i = 1; i < count; i += step)
        weigh_tile(pass, limits, i);
    pass->fits = fits(pass, limits);
}

/* A sweep's tiles are stretches of whole rows. False if `axis` cannot be split further. */
static bool split(vx_grid *grid, const vx_node *node, int axis)
{
    const bool sweeps = node->op->sweeps > 0;
    if (sweeps ? axis != (grid->size[VOXCL_Z] > 1 ? VOXCL_Z : VOXCL_Y) : !vx_is_local(node))
        return false;
    const int64_t size = grid->size[axis], step = axis == VOXCL_X ? VX_ROW_ALIGNMENT : 1;
    const int64_t count = vx_grid_along(grid, axis), least = sweeps ? 1 : least_size[axis];
    if (size <= least)
        return false;
    const int64_t even = vx_divide_up(vx_box_size(&grid->box, axis), count + 1 + count / 8);
    grid->size[axis] = vx_clamp(vx_round_up(even, step), least, (size - 1) / step * step);
    return true;
}

/* Makes the best split, unless it raises the cost by more than `most`, a factor. */
static bool split_best(vx_tiled_pass *pass, const vx_limits *limits, double most)
{
    vx_tiled_pass best = *pass;
    double best_price = INFINITY;
    for (int axis = 3; axis-- > 0;) {
        vx_tiled_pass trial = *pass;
        if (!split(&trial.grid, vx_pass_node(pass), axis))
            continue;
        weigh(&trial, limits, false);
        const double saved = log((double)(pass->peak + 1) / (double)(trial.peak + 1));
        const double price = (log(trial.cost / pass->cost) + 1e-3) / fmax(saved, 1e-6);
        if (price < best_price && trial.cost <= most * pass->cost) {
            best = trial;
            best_price = price;
        }
    }
    *pass = best;
    return best_price < INFINITY;
}

static void search(vx_tiled_pass *pass, const vx_limits *limits)
{
    for (int axis = 0; axis < VX_BOX_AXES; axis++)
        pass->grid.size[axis] = vx_box_size(&pass->grid.box, axis);
    const vx_node *node = vx_pass_node(pass);
    if (!node->op->spans_time || node->op->sweeps)
        pass->grid.size[VOXCL_T] = 1;
    weigh(pass, limits, false);
    while (!pass->fits && split_best(pass, limits, INFINITY))
        continue;

    const int64_t workers = (int64_t)pass->devices * pass->lanes;
    const int64_t enough = workers > 1 ? workers * TILES_FOR_A_LANE : 1;
    while (pass->fits && (pass->peak > AMPLE_TILE || vx_grid_count(&pass->grid) < enough) &&
           split_best(pass, limits, vx_grid_count(&pass->grid) < pass->devices ? 2 : CHEAP_SPLIT))
        continue;

    const int64_t tiles = node->op->sweeps && !node->op->spans_time ? tiles_in_frame(&pass->grid)
                                                                    : vx_grid_count(&pass->grid);
    pass->devices = (int)vx_min(pass->devices, tiles);
    pass->lanes = (int)vx_min(pass->lanes, vx_divide_up(tiles, pass->devices));
}

static double time_of(const vx_tiled_pass *pass)
{
    return pass->cost * (pass->lanes > 1 ? OVERLAPPED : 1) / pass->devices;
}

static void check_every_tile(vx_tiled_pass *pass, const vx_limits *limits)
{
    for (weigh(pass, limits, true); !pass->fits; weigh(pass, limits, true)) {
        if (pass->lanes > 1)
            pass->lanes--;
        else if (!split_best(pass, limits, INFINITY))
            return;
    }
}

/* More lanes overlap their work, but leave each a smaller tile with more halo. */
void vx_pass_choose_tiles(vx_tiled_pass *pass, const vx_limits *limits, bool thorough)
{
    const int choices[][2] = {{limits->devices, limits->lanes}, {limits->devices, 1}, {1, 1}};
    vx_tiled_pass trial = *pass;
    pass->fits = false;
    for (size_t i = 0; i < VX_COUNT(choices); i++) {
        if (i > 0 && choices[i][0] == choices[i - 1][0] && choices[i][1] == choices[i - 1][1])
            continue;
        trial.devices = choices[i][0];
        trial.lanes = choices[i][1];
        search(&trial, limits);
        if (!pass->fits || (trial.fits && time_of(&trial) < time_of(pass)))
            *pass = trial;
    }
    if (thorough)
        check_every_tile(pass, limits);
    pass->cost = time_of(pass);
}
