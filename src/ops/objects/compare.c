/* The device lists the surfels of both images, and finds each one's distance from the same object's
 * surface in the other. The host sorts them in between, and sums them up afterwards. */
#include <math.h>

#include "algo/common/exact.h"
#include "base/parallel.h"
#include "ops/objects/cells.h"
#include "ops/objects/cube_cases.h"
#include "ops/objects/surfels.h"

typedef struct arguments {
    vx_args base;
    vx_result *reference;
    vx_per_axis tolerance;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, reference, IMAGE), .required = true,
     .help = "The labels or mask to compare with, on the same grid."},
    {VX_PARAM(arguments, tolerance, LENGTHS), .fallback = "1",
     .help = "How far apart two surfaces may be and still agree, for surface_dice. "
             "Like the distances, it is in the image's own unit unless it has one."},
    {0},
};

typedef struct state {
    bool are_labels; /* by the role of either image */
    voxcl_info grid;
    vx_metric metric;
    double tolerance;
    double areas[VX_CUBE_CASES];
} state;

/* One label. Its surfels end at `stop` in each image's list, and start where the last one's end. */
typedef struct object {
    uint64_t key;
    size_t stop[2];
} object;

typedef struct comparison {
    vx_word_pairs surfels[2];
    VX_LIST(object) objects; /* after one that has no surfels */
} comparison;

/* What one image's surface of an object adds up to. */
typedef struct totals {
    int64_t voxels, twice_shared;
    double area, area_within, weighted_distance;
    double farthest, percentile;
} totals;

static voxcl_status list_tile(vx_job *tile, void *context)
{
    comparison *c = context;
    VX_TRY(vx_list_surfels(tile, 0, &c->surfels[0]));
    return vx_list_surfels(tile, 1, &c->surfels[1]);
}

static voxcl_status sort_side(void *context, size_t side)
{
    return vx_sort_surfels(&((comparison *)context)->surfels[side]);
}

/* Finds the objects, and gives each surfel the range of its object in the other image. */
static voxcl_status match_objects(comparison *c)
{
    vx_word_pairs *lists = c->surfels;
    if (lists[0].count > UINT32_MAX || lists[1].count > UINT32_MAX)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "an image has 2^32 or more surface elements");
    object last = {0};
    VX_TRY(VX_PUSH(c->objects, last));
    while (last.stop[0] < lists[0].count || last.stop[1] < lists[1].count) {
        object next = {UINT64_MAX, {last.stop[0], last.stop[1]}};
        for (int side = 0; side < 2; side++)
            if (last.stop[side] < lists[side].count &&
                lists[side].items[last.stop[side]].major < next.key)
                next.key = lists[side].items[last.stop[side]].major;
        for (int side = 0; side < 2; side++)
            while (next.stop[side] < lists[side].count &&
                   lists[side].items[next.stop[side]].major == next.key)
                next.stop[side]++;
        for (int side = 0; side < 2; side++)
            for (size_t i = last.stop[side]; i < next.stop[side]; i++)
                lists[side].items[i].major = vx_search_range(last.stop[!side], next.stop[!side]);
        VX_TRY(VX_PUSH(c->objects, next));
        last = next;
    }
    return VOXCL_OK;
}

/* The search needs a device but no image, so the first tile does it all. */
static voxcl_status find_distances(vx_job *tile, void *context)
{
    comparison *c = context;
    const state *s = tile->node->state;
    for (int side = 0; tile->tile == 0 && side < 2; side++)
        VX_TRY(vx_find_nearest_surfels(tile, &s->metric, &c->surfels[side], &c->surfels[!side]));
    return VOXCL_OK;
}

static double distance_of(const state *s, uint64_t square)
{
    return square == VX_NO_DISTANCE ? INFINITY : s->metric.unit * sqrt((double)square);
}

/* The least square such that the surfels up to it have `area`. This is a quickselect that weighs
 * them, and it overwrites them. */
static uint64_t square_at_area(const state *s, vx_word_pair *surfels, size_t count, double area)
{
    for (uint64_t random = 1;; random = random * 6364136223846793005U + 1) {
        const uint64_t pivot = surfels[(random >> 32) * count >> 32].major;
        double below = 0, level = 0;
        bool any_above = false;
        for (size_t i = 0; i < count; i++) {
            const double own = s->areas[vx_surfel_case(surfels[i])];
            below += own * (surfels[i].major < pivot);
            level += own * (surfels[i].major == pivot);
            any_above |= surfels[i].major > pivot;
        }
        const bool goes_down = below >= area;
        if (!goes_down && (below + level >= area || !any_above))
            return pivot;
        area -= goes_down ? 0 : below + level;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            surfels[kept] = surfels[i];
            kept += goes_down ? surfels[i].major < pivot : surfels[i].major > pivot;
        }
        count = kept;
    }
}

static totals sum_up(const state *s, vx_word_pair *surfels, size_t count)
{
    totals t = {0};
    vx_count_enclosed(surfels, count, &t.voxels, &t.twice_shared);
    for (size_t i = 0; i < count; i++) {
        const double area = s->areas[vx_surfel_case(surfels[i])];
        const double distance = distance_of(s, surfels[i].major);
        t.area += area;
        t.area_within += area * (distance <= s->tolerance);
        t.weighted_distance += area * distance;
        t.farthest = distance > t.farthest ? distance : t.farthest;
    }
    t.percentile = distance_of(s, square_at_area(s, surfels, count, 0.95 * t.area));
    return t;
}

static double ratio(double part, double whole, double if_empty)
{
    return whole > 0 ? part / whole : if_empty;
}

static voxcl_status add_row(vx_job *job, vx_number label, const totals t[2], bool keep)
{
    const state *s = job->node->state;
    vx_rows *rows = vx_job_rows(job);
    const double voxels = (double)(t[0].voxels + t[1].voxels), area = t[0].area + t[1].area;
    const double shared = (double)(t[0].twice_shared + t[1].twice_shared) / 2;
    vx_rows_put(rows, "label", label);
    vx_rows_put(rows, "dice", vx_double(ratio(2 * shared, voxels, 1)));
    vx_rows_put(rows, "jaccard", vx_double(ratio(shared, voxels - shared, 1)));
    vx_rows_put(rows, "hausdorff", vx_double(fmax(t[0].farthest, t[1].farthest)));
    vx_rows_put(rows, "hausdorff95", vx_double(fmax(t[0].percentile, t[1].percentile)));
    vx_rows_put(rows, "mean_distance",
                vx_double(ratio(t[0].weighted_distance + t[1].weighted_distance, area, 0)));
    vx_rows_put(rows, "surface_dice",
                vx_double(ratio(t[0].area_within + t[1].area_within, area, 1)));
    vx_rows_put(rows, "volume", vx_double(vx_volume_of(&s->grid, (double)t[0].voxels)));
    vx_rows_put(rows, "reference_volume", vx_double(vx_volume_of(&s->grid, (double)t[1].voxels)));
    vx_rows_put_text(rows, "unit", s->grid.has_spacing ? s->grid.unit : "");
    vx_put_time(job);
    return vx_rows_end_row(rows, keep);
}

static voxcl_status add_rows(vx_job *job, const comparison *c)
{
    const state *s = job->node->state;
    const voxcl_type type = vx_surfel_label_type(job->node);
    /* This makes the header, and is the row of two empty masks. */
    VX_TRY(add_row(job, type == VOXCL_UINT64 ? vx_uint(1) : vx_int(1), (totals[2]){0},
                   c->objects.count == 1 && !s->are_labels));
    for (const object *o = c->objects.items + 1; o < c->objects.items + c->objects.count; o++) {
        totals t[2] = {0};
        for (int side = 0; side < 2; side++)
            if (o->stop[side] > o[-1].stop[side])
                t[side] = sum_up(s, c->surfels[side].items + o[-1].stop[side],
                                 o->stop[side] - o[-1].stop[side]);
        VX_TRY(add_row(job, vx_listed_label(o->key, type), t, true));
    }
    return VOXCL_OK;
}

/* Programs save a mask with 1 or with 255, and those would be two objects that share nothing. */
static voxcl_status check_mask_values(const vx_node *node, const comparison *c)
{
    if (((const state *)node->state)->are_labels || c->objects.count != 3)
        return VOXCL_OK;
    const object *low = &c->objects.items[1], *high = low + 1;
    const voxcl_type type = vx_surfel_label_type(node);
    if (vx_listed_label(low->key, type).u != 1 || vx_listed_label(high->key, type).u != 255)
        return VOXCL_OK;
    for (int side = 0; side < 2; side++)
        if (low->stop[side] == 0 && low->stop[!side] == high->stop[!side])
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "one image has only the value 1 and the other only 255; if they are "
                           "masks, start with threshold above=0, and if not, give the role labels");
    return VOXCL_OK;
}

static voxcl_status compare(vx_job *job, comparison *c)
{
    VX_TRY(vx_job_scan(job, VX_READS, list_tile, c));
    VX_TRY(vx_parallel(2, sort_side, c));
    VX_TRY(match_objects(c));
    VX_TRY(check_mask_values(job->node, c));
    VX_TRY(vx_job_scan(job, 0, find_distances, c));
    return add_rows(job, c);
}

static voxcl_status run(vx_job *job)
{
    comparison c = {0};
    const voxcl_status status = compare(job, &c);
    free(c.surfels[0].items);
    free(c.surfels[1].items);
    free(c.objects.items);
    return status;
}

static voxcl_status take_tolerance(state *s, const arguments *args)
{
    voxcl_info unit_voxels = s->grid;
    unit_voxels.spacing[0] = unit_voxels.spacing[1] = unit_voxels.spacing[2] = 1;
    double lengths[3];
    VX_TRY(vx_args_per_axis(args, &args->tolerance, &unit_voxels, lengths));
    if (!args->tolerance.uniform || !(lengths[0] >= 0))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "tolerance: give one length for all axes, in the range from 0");
    s->tolerance = lengths[0] * (1 + VX_RADIUS_SLACK);
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *args)
{
    state *s = node->state;
    s->grid = *vx_node_input(node, 0);
    VX_TRY(vx_join_grid(&s->grid, vx_node_input(node, 1)));
    VX_TRY(vx_require_perpendicular(&s->grid, VX_XYZ, "a distance"));
    for (int axis = 0; axis < 3; axis++)
        if (s->grid.shape[axis] >= 1 << VX_SURFEL_AXIS_BITS)
            return vx_fail(VOXCL_ERROR_UNSUPPORTED, "an axis has 2^%d or more voxels; crop it",
                           VX_SURFEL_AXIS_BITS);
    VX_TRY(vx_metric_of(&s->grid, 3, &s->metric));
    vx_find_cube_areas(s->grid.spacing, vx_has_axis(&s->grid, VOXCL_Z), s->areas);
    return take_tolerance(s, args);
}

static const vx_op compare_op = {
    .name = "compare",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(state),
    .scans = 1,
    .infer = infer,
    .region = vx_cell_region,
    .run = run,
    .scratch = vx_surfel_scratch,
};

/* Integers that can be compared, as 64 bits, with those of the other image. */
static vx_result *labels_beside(vx_builder *b, vx_result *image, const voxcl_info *other)
{
    const voxcl_type type = image->info.type;
    if (image->info.role == VOXCL_MASK || other->role == VOXCL_MASK)
        return vx_foreground(b, image);
    if (other->type == VOXCL_UINT64 && !vx_is_unsigned(type))
        return vx_cast_exactly(b, image, VOXCL_UINT64, VX_WHOLE_NUMBERS);
    return vx_is_float(type) ? vx_cast_exactly(b, image, VOXCL_INT64, VX_WHOLE_NUMBERS) : image;
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    vx_result *reference = vx_companion(b, input, args, &args->reference);
    if (!reference || vx_require_one_channel(&input->info) != VOXCL_OK)
        return NULL;
    const voxcl_role ours = input->info.role, theirs = reference->info.role;
    const state s = {.are_labels = (ours == VOXCL_LABELS || theirs == VOXCL_LABELS) &&
                                   ours != VOXCL_MASK && theirs != VOXCL_MASK};
    return vx_step(b, &compare_op, &s, labels_beside(b, input, &reference->info),
                   labels_beside(b, reference, &input->info));
}

const vx_op vx_op_compare = {
    .name = "compare",
    .family = "objects",
    .summary = "Score a segmentation against a reference, by overlap and surface distance",
    .details =
        "A row for each label of either image: label, dice, jaccard, hausdorff, hausdorff95, "
        "mean_distance, surface_dice, volume, reference_volume and unit, and t where there is "
        "time. "
        "Distances are those of DeepMind's surface-distance: between surface elements at the "
        "voxels' corners, each weighted by its area, or by its length in 2D. The image's border "
        "closes a surface. hausdorff95 is the greater of the two surfaces' 95th percentiles, "
        "mean_distance is the mean over both, and surface_dice is the share of both that is within "
        "the tolerance of the other. A label on one side only has overlaps of 0 and infinite "
        "distances. If either image is a mask, all that is not 0 in each is label 1, and two empty "
        "masks agree perfectly.",
    .params = params,
    .kind = VX_COMPOSITE,
    .gives_table = true,
    .compose = compose,
};
