#include "ops/registration/pair.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/vector.h"
#include "exec/host.h"

enum {
    LEAST_SIDE = 4,
    RANGE_SAMPLES = 1 << 13, /* at most, from which a range is estimated */
    RARE = 500,              /* one sample in so many lies beyond each end of a range */
};

static voxcl_status check_size(const voxcl_info *image)
{
    const int64_t *n = image->shape;
    if (n[VOXCL_X] >= LEAST_SIDE && n[VOXCL_Y] >= LEAST_SIDE)
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "it takes 2D and 3D images with at least %d voxels along x and y, not %" PRId64
                   " by %" PRId64 "; pick a single plane with slice",
                   LEAST_SIDE, n[VOXCL_X], n[VOXCL_Y]);
}

static const char *kind_of(const voxcl_info *image)
{
    return vx_dimensions(image) < 3 ? "2D" : image->shape[VOXCL_Z] > 1 ? "3D" : "one slice in 3D";
}

static vx_vector normal_of(const voxcl_info *image)
{
    const vx_vector normal = vx_cross(vx_direction(image, VOXCL_X), vx_direction(image, VOXCL_Y));
    return vx_times(normal, 1 / vx_length(normal));
}

static voxcl_status check_alike(const voxcl_info *fixed, const voxcl_info *moving)
{
    if (kind_of(fixed) != kind_of(moving))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the fixed image is %s, and the moving one is %s; pick a plane with slice",
                       kind_of(fixed), kind_of(moving));
    if (fixed->shape[VOXCL_Z] == 1 && fabs(vx_dot(normal_of(fixed), normal_of(moving))) < 1 - 1e-6)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the two pictures lie in planes that are not parallel; register the volumes "
                       "that they came from, or save both without their directions");
    return VOXCL_OK;
}

voxcl_status vx_pair_place(vx_image_pair *pair, const voxcl_info *fixed, const voxcl_info *moving)
{
    VX_TRY(check_size(moving));
    VX_TRY(vx_add_context(check_size(fixed), "fixed"));
    *pair = (vx_image_pair){*fixed, *moving, .region = vx_whole_box(fixed)};
    pair->region.stop[VOXCL_T] = 1;
    pair->counted = (double)vx_box_voxels(&pair->region);
    VX_TRY(vx_share_grid(&pair->fixed, &pair->moving));
    VX_TRY(check_alike(&pair->fixed, &pair->moving));

    pair->to_world = vx_matrix_to_world(&pair->fixed);
    vx_matrix to_fixed;
    if (!vx_matrix_invert(&pair->to_world, &to_fixed))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "fixed: its direction is singular");
    VX_TRY(vx_index_map(&pair->fixed, &vx_identity, &pair->moving, &pair->to_moving));
    pair->to_moving = vx_matrix_product(&pair->to_moving, &to_fixed);
    return VOXCL_OK;
}

static voxcl_status check_mask(const vx_image_pair *pair, const voxcl_info *mask)
{
    VX_TRY(vx_check_same_grid(&pair->fixed, mask));
    if (mask->shape[VOXCL_T] > 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it has several time points; pick one with frame");
    return vx_require_one_channel(mask);
}

voxcl_status vx_pair_check_mask(const vx_image_pair *pair, const vx_result *mask)
{
    return mask ? vx_add_context(check_mask(pair, &mask->info), "mask") : VOXCL_OK;
}

static int64_t first_cell(const vx_rows *rows, const char *name, int64_t otherwise)
{
    const voxcl_column *column = vx_rows_find(rows, name);
    return column ? (int64_t)vx_number_to_double(vx_column_number(column, 0)) : otherwise;
}

vx_result *vx_pair_take_mask(vx_iteration *it, vx_image_pair *pair, vx_result *mask)
{
    static const char *const starts[] = {"start_x", "start_y", "start_z"};
    static const char *const stops[] = {"stop_x", "stop_y", "stop_z"};
    vx_result *marked = vx_foreground(&it->builder, mask);
    vx_result *table = vx_call(&it->builder, "measure", marked, {0});
    if (!vx_compute(it, 0, marked, table))
        return NULL;
    if (table->rows.count == 0)
        return vx_refuse("%s: mask: it is empty, so there is nothing to fit",
                         it->node->called->name);
    for (int axis = 0; axis < 3; axis++) {
        pair->region.start[axis] = first_cell(&table->rows, starts[axis], 0);
        pair->region.stop[axis] = first_cell(&table->rows, stops[axis], 1);
    }
    pair->counted = (double)first_cell(&table->rows, "count", 0);
    pair->masked = true;
    return marked;
}

vx_result *vx_without_colour(vx_builder *builder, vx_result *image)
{
    return image && image->info.role == VOXCL_COLOUR ? vx_call(builder, "gray", image, {0}) : image;
}

/* At most RANGE_SAMPLES voxels, evenly spread through space and time. */
static vx_result *thin_out(vx_builder *builder, vx_result *image)
{
    static const char *const names[] = {"x", "y", "z", "t"};
    int64_t kept[VX_BOX_AXES];
    for (int axis = 0; axis < VX_BOX_AXES; axis++)
        kept[axis] = image->info.shape[axis];
    while (kept[0] * kept[1] * kept[2] * kept[3] > RANGE_SAMPLES) {
        int longest = 0;
        for (int axis = 1; axis < VX_BOX_AXES; axis++)
            longest = kept[axis] > kept[longest] ? axis : longest;
        kept[longest] -= vx_divide_up(kept[longest], 8);
    }
    char ranges[VX_BOX_AXES][48];
    vx_named args[VX_BOX_AXES + 1] = {0}, *next = args;
    for (voxcl_axis axis = 0; axis < (voxcl_axis)VX_BOX_AXES; axis++) {
        const int64_t step = vx_divide_up(image->info.shape[axis], kept[axis]);
        snprintf(ranges[axis], sizeof ranges[axis], "%" PRId64 "::%" PRId64, step / 2, step);
        if (vx_has_axis(&image->info, axis))
            *next++ = (vx_named){names[axis], .text = ranges[axis]};
    }
    return vx_add_call(builder, "slice", image, args);
}

/* The mean of each voxel's channels, where that is finite. Gives how many there are. */
static size_t finite_values(const vx_view *view, double *values)
{
    const int64_t *n = view->shape, channels = n[VOXCL_C];
    size_t count = 0;
    for (int64_t voxel = 0; voxel < n[0] * n[1] * n[2] * n[3]; voxel++) {
        const char *sample = view->data;
        for (int64_t axis = 0, rest = voxel; axis < VX_BOX_AXES; rest /= n[axis++])
            sample += rest % n[axis] * view->strides[axis];
        double sum = 0;
        for (int64_t c = 0; c < channels; c++, sample += view->strides[VOXCL_C])
            sum += vx_number_to_double(vx_number_load(sample, view->type));
        values[count] = sum / (double)channels;
        count += isfinite(sum);
    }
    return count;
}

static int compare_doubles(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static voxcl_status estimate_range(vx_result *samples, vx_range *range)
{
    vx_view view;
    VX_TRY(vx_image_on_host(samples, &view));
    double *values = vx_alloc(RANGE_SAMPLES, sizeof *values);
    if (!values)
        return VOXCL_ERROR_MEMORY;
    const size_t count = finite_values(&view, values);
    qsort(values, count, sizeof *values, compare_doubles);
    *range = count ? (vx_range){values[count / RARE], values[count - 1 - count / RARE]}
                   : (vx_range){0, 0};
    free(values);
    return VOXCL_OK;
}

/* For an image such as a few beads on black, whose rarest values are all that it has. */
static voxcl_status find_whole_range(vx_iteration *it, vx_result *image, vx_range *range)
{
    vx_result *finite = vx_call(&it->builder, "calc", image, {"expr", .text = "a + (a - a)"});
    vx_result *stats = vx_call(&it->builder, "stats", finite, {0});
    if (!vx_compute(it, 0, stats))
        return vx_failed();
    bool varies = false;
    *range = (vx_range){INFINITY, -INFINITY};
    for (size_t row = 0; row < stats->rows.count; row++) {
        const double low =
            vx_number_to_double(vx_column_number(vx_rows_find(&stats->rows, "min"), row));
        const double high =
            vx_number_to_double(vx_column_number(vx_rows_find(&stats->rows, "max"), row));
        *range = (vx_range){fmin(range->low, low), fmax(range->high, high)};
        varies |= low < high;
    }
    range->high = varies ? range->high : range->low;
    return VOXCL_OK;
}

voxcl_status vx_find_range(vx_iteration *it, vx_result *image, const char *name, vx_range *range)
{
    vx_result *samples = image ? thin_out(&it->builder, image) : NULL;
    if (!vx_compute(it, 0, image, samples))
        return vx_failed();
    VX_TRY(estimate_range(samples, range));
    if (!(range->low < range->high))
        VX_TRY(find_whole_range(it, image, range));
    if (range->low < range->high)
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: %s is constant, so there is nothing to fit",
                   it->node->called->name, name);
}

void vx_pair_share_range(vx_image_pair *pair)
{
    const vx_range *a = &pair->fixed_range, *b = &pair->moving_range;
    pair->fixed_range = pair->moving_range =
        (vx_range){fmin(a->low, b->low), fmax(a->high, b->high)};
}

voxcl_status vx_describe_moved(vx_node *node, const void *args, const vx_sampling *asked)
{
    const vx_sampler *sampler = node->state;
    VX_TRY(vx_sampler_choose(node, args, asked));
    if (!vx_keeps_values(sampler->interpolation))
        vx_give_real(node);
    vx_note_fill(node, sampler->fill);
    return vx_check_fill(sampler->fill, vx_node_output(node)->type);
}
