/* Describing a sampler: its taps, its fixed-point map and its region. */
#include "algo/sampler/sampler.h"

#include <inttypes.h>
#include <math.h>

#include "algo/sampler/spline.h"
#include "algo/sampler/unmarked.h"

/* Added to each position, so that one which should be a whole number or a half is not left just
 * under it by rounding. It is below the last bit of a kernel's fraction. */
#define NUDGE 0x1p-30
#define MOST_ERROR 1e-4 /* of a position, in voxels */

enum {
    POSITION_BITS = 61,
    /* A perspective's error grows as the cube of this: 1e-5 voxel at a quarter of it. */
    MOST_PERSPECTIVE_SIZE = 1 << 17,
};

const char *const vx_interpolation_names[] = {"nearest", "linear", "cubic", "labels", NULL};

voxcl_status vx_sampler_choose(vx_node *node, const void *args, const vx_sampling *asked)
{
    vx_sampler *s = node->state;
    vx_result *source = node->inputs[0].result;
    s->fill = asked->fill;
    s->interpolation = asked->interpolation;
    if (vx_arg_of(args, &asked->interpolation)->given)
        return VOXCL_OK;
    bool discrete = vx_is_segmentation(&source->info);
    if (!discrete) {
        VX_TRY(vx_is_plainly_labels(source, &discrete));
        if (discrete)
            vx_log(VOXCL_LOG_NOTE,
                   "%s: the image is plainly labels or a mask, so it takes the nearest voxel; for "
                   "a grey image give --role intensity, or interpolation=linear",
                   node->op->name);
    }
    s->interpolation = discrete ? VX_NEAREST_VOXEL : VX_LINEAR;
    return VOXCL_OK;
}

void vx_sampler_lineage(const vx_result *result, const vx_result *grid, vx_lineage *from)
{
    from->is_moved = true;
    if (grid && vx_has_geometry(&grid->info))
        from->grid_of = grid;
    /* Floats, such as a statistic or a field, mean the same between their voxels. */
    if (result->info.type != from->values_of->info.type)
        from->values = VX_SAME_SCALE;
}

voxcl_status vx_sampler_take_grid(vx_node *node, const voxcl_info *info)
{
    voxcl_info *output = vx_node_output(node);
    if (info->shape[VOXCL_T] > 1 && info->shape[VOXCL_T] != output->shape[VOXCL_T]) {
        if (output->shape[VOXCL_T] > 1)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "it has %" PRId64 " time points, and the image has %" PRId64
                           "; pick one with frame",
                           info->shape[VOXCL_T], output->shape[VOXCL_T]);
        vx_info_add_axis(output, VOXCL_T, info->shape[VOXCL_T]);
        output->time_step = info->time_step;
    }
    return vx_take_grid(output, info);
}

voxcl_status vx_sampler_displace_world(vx_node *node)
{
    vx_sampler *s = node->state;
    voxcl_info source = *vx_node_input(node, 0), *grid = vx_node_output(node);
    VX_TRY(vx_share_grid(&source, grid));
    s->displaced = true;
    s->push = vx_displacement_map(grid, &source);
    return vx_index_map(grid, &vx_identity, &source, &s->map);
}

/* The most that a row of coefficients can give, in magnitude, at an index of `grid`. */
static double row_reach(const double row[4], const voxcl_info *grid)
{
    double reach = fabs(row[3]);
    for (int axis = 0; axis < 3; axis++)
        reach += fabs(row[axis]) * (double)(grid->shape[axis] - 1);
    return reach;
}

static bool stays_on_voxels(const vx_sampler *s, int axis, const voxcl_info *grid)
{
    double fractions[4];
    for (int j = 0; j < 4; j++)
        fractions[j] = remainder(s->map.at[axis][j], 1);
    return !s->perspective && !s->varies && row_reach(fractions, grid) < 1e-8;
}

/* Divides an affine map through by its last number, and drops what an index of 0 makes idle. */
static voxcl_status simplify_map(vx_sampler *s, const voxcl_info *grid)
{
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 4 && grid->shape[j] == 1; i++)
            s->map.at[i][j] = 0;
    const double *last = s->map.at[3];
    s->perspective = last[0] != 0 || last[1] != 0 || last[2] != 0;
    const double scale = s->perspective ? 1 : last[3];
    if (scale == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the transform's last row makes every point infinite");
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            s->map.at[i][j] /= scale;
    return VOXCL_OK;
}

/* Gives how far an affine position can be off. The constant term takes up that much, so that
 * rounding only ever moves a position upwards. */
static double fix_row(vx_sampler *s, int row, const double exact[4], const voxcl_info *grid)
{
    double errors[4];
    for (int j = 0; j < 4; j++) {
        const double scaled = ldexp(exact[j], s->shift);
        s->fixed[row][j] = llround(scaled);
        errors[j] = scaled - round(scaled);
    }
    const double error = row_reach(errors, grid);
    if (!s->perspective)
        s->fixed[row][3] += (int64_t)ceil(error);
    return ldexp(2 * error, -s->shift);
}

static voxcl_status fix_map(vx_sampler *s, const voxcl_info *grid)
{
    vx_matrix raise = vx_identity;
    raise.at[0][3] = raise.at[1][3] = raise.at[2][3] = 0.5 + NUDGE;
    const vx_matrix raised = vx_matrix_product(&raise, &s->map);
    double reach = 0, error = 0;
    for (int i = 0; i < 4; i++)
        reach += row_reach(raised.at[i], grid);
    const bool in_range = isfinite(reach) && (s->perspective || reach < 0x1p36);
    s->shift = in_range ? POSITION_BITS - 1 - ilogb(reach) : 0;
    for (int i = 0; i < 4 && in_range; i++)
        error = fmax(error, fix_row(s, i, raised.at[i], grid));
    if (!in_range || (!s->perspective && error > MOST_ERROR))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "points lie up to %.3g voxels from the image's first, too far to place them "
                       "to %g of a voxel; check the units and any transform, or crop",
                       reach, MOST_ERROR);
    s->whole =
        stays_on_voxels(s, 0, grid) && stays_on_voxels(s, 1, grid) && stays_on_voxels(s, 2, grid);
    for (int i = 0; i < 16 && s->whole; i++)
        s->fixed[i / 4][i % 4] = llround(s->map.at[i / 4][i % 4]);
    return VOXCL_OK;
}

voxcl_status vx_sampler_set_map(vx_sampler *s, const voxcl_info *grid, const vx_matrix *map)
{
    s->map = *map;
    VX_TRY(simplify_map(s, grid));
    return fix_map(s, grid);
}

/* A cubic's source is the spline's coefficients, along the axes that are interpolated. */
static voxcl_status take_coefficients(vx_node *node, const int taps[3])
{
    const bool along[3] = {taps[0] == 4, taps[1] == 4, taps[2] == 4};
    if (!along[0] && !along[1] && !along[2])
        return VOXCL_OK;
    return vx_node_replace_input(node, 0, vx_spline_coefficients(node->inputs[0].result, along));
}

voxcl_status vx_sampler_settle(vx_node *node)
{
    static const int taps[] = {
        [VX_NEAREST_VOXEL] = 1, [VX_LINEAR] = 2, [VX_CUBIC] = 4, [VX_LARGEST_SHARE] = 2};
    vx_sampler *s = node->state;
    const voxcl_info *source = vx_node_input(node, 0), *grid = vx_node_output(node);
    VX_TRY(vx_sampler_set_map(s, grid, &s->map));
    s->dimensions = (int)vx_max(vx_dimensions(source), vx_dimensions(grid));
    for (int axis = 0; axis < 3; axis++) {
        s->size[axis] = source->shape[axis];
        const bool copied = s->size[axis] == 1 || (!s->displaced && stays_on_voxels(s, axis, grid));
        s->taps[axis] = copied ? 1 : taps[s->interpolation];
        if (s->perspective && vx_max(s->size[axis], grid->shape[axis]) > MOST_PERSPECTIVE_SIZE)
            return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                           "a perspective takes at most %d voxels along an axis; crop first",
                           MOST_PERSPECTIVE_SIZE);
    }
    if (!vx_keeps_values(s->interpolation))
        vx_give_real(node);
    VX_TRY(vx_check_fill(s->fill, vx_node_output(node)->type));
    vx_note_fill(node, s->fill);
    if (source->role == VOXCL_VECTOR && vx_unit_ratio(source->unit, grid->unit) != 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the vectors are in %s, and the new grid is in %s; give both one unit",
                       source->unit, grid->unit);
    node->inputs[0].plain = true;
    return take_coefficients(node, s->taps);
}

/* The least and greatest positions of a box's voxels, which are at its corners. False if the
 * horizon of a perspective crosses the box. */
static bool find_extremes(const vx_matrix *map, const vx_box *box, double low[3], double high[3])
{
    double first_weight = 0;
    for (int corner = 0; corner < 8; corner++) {
        double point[4];
        for (int i = 0; i < 4; i++) {
            point[i] = map->at[i][3];
            for (int j = 0; j < 3; j++)
                point[i] +=
                    map->at[i][j] * (double)(corner >> j & 1 ? box->stop[j] - 1 : box->start[j]);
        }
        first_weight = corner ? first_weight : point[3];
        if (point[3] == 0 || signbit(point[3]) != signbit(first_weight))
            return false;
        for (int i = 0; i < 3; i++) {
            low[i] = fmin(corner ? low[i] : INFINITY, point[i] / point[3]);
            high[i] = fmax(corner ? high[i] : -INFINITY, point[i] / point[3]);
        }
    }
    return true;
}

/* The first voxel that a position reads, kept where all its taps are in a source of `length`. */
static int64_t first_tap(double position, int taps, int64_t length)
{
    const double first = taps == 1 ? position + 0.5 : taps == 2 ? position : position + 1;
    return (int64_t)fmax(0, fmin(floor(first), (double)(length - taps)));
}

vx_region vx_sampler_region(const vx_node *node, int input, const vx_box *output)
{
    vx_region region = {.box = *output};
    if (input > 0)
        return region;
    const vx_sampler *s = node->state;
    const int64_t *length = vx_node_input(node, 0)->shape;
    const double slack = s->perspective ? 0.25 : 2 * MOST_ERROR;
    double low[3], high[3];
    const bool bounded = !s->displaced && !s->varies && find_extremes(&s->map, output, low, high);
    for (int axis = 0; axis < 3; axis++) {
        const int taps = s->taps[axis];
        region.box.start[axis] = bounded ? first_tap(low[axis] - slack, taps, length[axis]) : 0;
        region.box.stop[axis] =
            bounded ? first_tap(high[axis] + slack, taps, length[axis]) + taps : length[axis];
    }
    return region;
}

void vx_sampler_explain(const vx_node *node, vx_text *text)
{
    const vx_sampler *s = node->state;
    vx_text_printf(text, "%s, from %dx%dx%d voxels", vx_interpolation_names[s->interpolation],
                   s->taps[0], s->taps[1], s->taps[2]);
}
