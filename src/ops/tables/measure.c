/* A first scan finds the objects of all the job's time points. Each further group of columns takes
 * scans of its own, for one time point at a time. */
#include <inttypes.h>

#include "algo/components/objects.h"
#include "algo/measure/distribution.h"
#include "algo/measure/pairs.h"
#include "algo/measure/shape.h"
#include "ops/tables/column_groups.h"

typedef struct arguments {
    vx_args base;
    vx_result *intensity;
    const char *columns;
    vx_result *parent, *children;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, intensity, IMAGE),
     .help = "An image whose values within each object are measured too."},
    {VX_PARAM(arguments, columns, TEXT),
     .help = "Further columns: shape, distribution, or both as shape,distribution."},
    {VX_PARAM(arguments, parent, IMAGE),
     .help = "Labels that the objects lie in, for the column parent."},
    {VX_PARAM(arguments, children, IMAGE),
     .help = "Labels or a mask of what lies in the objects, for the column children."},
    {0},
};

enum {
    SHAPE,
    DISTRIBUTION,
    GROUPS,
};

static const char *const group_names[] = {"shape", "distribution", NULL};

typedef struct state {
    int labels, intensity, parent, children; /* which input each is, or VX_NO_INPUT */
    bool wants[GROUPS];
} state;

/* What is known of one time point. Each array has an entry for each object, or is NULL. */
typedef struct measurements {
    int64_t channel;
    vx_object_list list; /* borrowed */
    vx_label_pairs overlaps;
    vx_object_shape *shapes;
    vx_distribution *distributions;
    vx_number *parents;
    int64_t *children;
} measurements;

static const state *state_of(const vx_job *job)
{
    return job->node->state;
}

static const voxcl_info *input_or_null(const vx_node *node, int input)
{
    return input == VX_NO_INPUT ? NULL : vx_node_input(node, input);
}

/* Labels with no spacing take the intensity's. */
static const voxcl_info *geometry_of(const vx_node *node)
{
    const state *s = node->state;
    const voxcl_info *labels = vx_node_input(node, s->labels);
    return labels->has_spacing || s->intensity == VX_NO_INPUT ? labels
                                                              : vx_node_input(node, s->intensity);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    const state *s = node->state;
    VX_TRY(vx_check_measurable(vx_node_input(node, s->labels)));
    return s->wants[SHAPE] ? vx_check_shapes(geometry_of(node)) : VOXCL_OK;
}

/* The object whose label has a key, as its place in the list. */
static size_t place_of(const vx_job *job, const measurements *m, uint64_t key)
{
    const vx_number label = vx_from_sort_key(key, vx_node_input(job->node, m->list.input)->type);
    return (size_t)(vx_object_labelled(&m->list, label) - m->list.items);
}

static voxcl_status find_parents(vx_job *job, measurements *m)
{
    const state *s = state_of(job);
    if (!(m->parents = vx_job_alloc(job, (int64_t)m->list.count, sizeof *m->parents)))
        return VOXCL_ERROR_MEMORY;
    for (size_t i = 0; i < m->list.count; i++)
        m->parents[i] = vx_int(0);
    VX_TRY(vx_find_parents(job, s->labels, s->parent, &m->overlaps));
    for (size_t i = 0; i < m->overlaps.count; i++) {
        const uint64_t *keys = m->overlaps.items[i].keys;
        m->parents[place_of(job, m, keys[0])] =
            vx_from_sort_key(keys[1], vx_node_input(job->node, s->parent)->type);
    }
    return VOXCL_OK;
}

static voxcl_status count_children(vx_job *job, measurements *m)
{
    const state *s = state_of(job);
    if (!(m->children = vx_job_alloc(job, (int64_t)m->list.count, sizeof *m->children)))
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_find_parents(job, s->children, s->labels, &m->overlaps));
    for (size_t i = 0; i < m->overlaps.count; i++)
        m->children[place_of(job, m, m->overlaps.items[i].keys[1])]++;
    return VOXCL_OK;
}

static voxcl_status find_shapes(vx_job *job, measurements *m)
{
    m->shapes = vx_job_alloc(job, (int64_t)m->list.count, sizeof *m->shapes);
    return m->shapes ? vx_find_shapes(job, &m->list, geometry_of(job->node), m->shapes)
                     : VOXCL_ERROR_MEMORY;
}

/* What is the same for every channel. */
static voxcl_status measure_labels(vx_job *job, measurements *m)
{
    const state *s = state_of(job);
    if (s->wants[SHAPE])
        VX_TRY(find_shapes(job, m));
    if (s->parent != VX_NO_INPUT)
        VX_TRY(find_parents(job, m));
    return s->children != VX_NO_INPUT ? count_children(job, m) : VOXCL_OK;
}

static voxcl_status add_row(vx_job *job, const measurements *m, size_t i)
{
    const state *s = state_of(job);
    const vx_object *object = &m->list.items[i];
    const voxcl_info *intensity = input_or_null(job->node, s->intensity);
    vx_rows *rows = vx_job_rows(job);
    vx_put_label(rows, "label", object->label, vx_node_input(job->node, s->labels)->type);
    vx_put_geometry(rows, &object->record, geometry_of(job->node));
    if (s->wants[SHAPE])
        vx_put_shape(rows, &m->shapes[i]);
    if (intensity)
        vx_put_intensity(rows, &object->record, intensity->type);
    if (s->wants[DISTRIBUTION])
        vx_put_distribution(rows, &m->distributions[i]);
    if (s->parent != VX_NO_INPUT)
        vx_put_label(rows, "parent", m->parents[i], vx_node_input(job->node, s->parent)->type);
    if (s->children != VX_NO_INPUT)
        vx_rows_put(rows, "children", vx_int(m->children[i]));
    if (intensity && intensity->shape[VOXCL_C] > 1)
        vx_rows_put(rows, "channel", vx_int(m->channel));
    vx_put_time(job);
    return vx_rows_end_row(rows, vx_record_count(&object->record) > 0);
}

/* The row of an object with no voxels is not kept, but gives an empty table its columns. */
static voxcl_status add_header(vx_job *job)
{
    const measurements nothing = {
        .list.items = &(vx_object){.label = vx_int(0)},
        .shapes = &(vx_object_shape){0},
        .distributions = &(vx_distribution){0},
        .parents = (vx_number[]){vx_int(0)},
        .children = (int64_t[]){0},
    };
    return add_row(job, &nothing, 0);
}

static voxcl_status add_rows(vx_job *frame, void *context)
{
    measurements *m = context;
    const state *s = state_of(frame);
    if (m->channel == 0)
        VX_TRY(measure_labels(frame, m));
    const size_t mark = vx_job_mark_host(frame);
    if (s->wants[DISTRIBUTION]) {
        const vx_input_channel values = {s->intensity, m->channel};
        m->distributions = vx_job_alloc(frame, (int64_t)m->list.count, sizeof *m->distributions);
        VX_TRY(m->distributions ? vx_find_distributions(frame, &m->list, values, m->distributions)
                                : VOXCL_ERROR_MEMORY);
    }
    for (size_t i = 0; i < m->list.count; i++)
        VX_TRY(add_row(frame, m, i));
    vx_job_release_host(frame, mark);
    return VOXCL_OK;
}

static int64_t channel_count(const vx_job *job)
{
    const voxcl_info *intensity = input_or_null(job->node, state_of(job)->intensity);
    return intensity ? intensity->shape[VOXCL_C] : 1;
}

/* `lists` has those of all time points for each channel. A channel's are found when the first is
 * needed, and each is freed once it has given its rows. */
static voxcl_status measure_frame(vx_job *job, int64_t frame, vx_object_list *lists,
                                  measurements *m)
{
    const int intensity = state_of(job)->intensity;
    for (m->channel = 0; m->channel < channel_count(job); m->channel++, lists += job->frames) {
        const vx_input_channel values = {intensity, m->channel};
        if (frame == 0)
            VX_TRY(vx_find_objects(job, intensity != VX_NO_INPUT ? &values : NULL, lists));
        m->list = lists[frame];
        VX_TRY(vx_job_at_frame(job, frame, add_rows, m));
        free(lists[frame].items);
        lists[frame].items = NULL;
    }
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const int64_t count = channel_count(job) * job->frames;
    vx_object_list *lists = vx_job_alloc(job, count, sizeof *lists);
    if (!lists)
        return VOXCL_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        lists[i].input = state_of(job)->labels;
    measurements m = {0};
    voxcl_status status = add_header(job);
    for (int64_t frame = 0; status == VOXCL_OK && frame < job->frames; frame++) {
        const size_t mark = vx_job_mark_host(job);
        status = measure_frame(job, frame, lists, &m);
        vx_job_release_host(job, mark);
    }
    for (int64_t i = 0; i < count; i++)
        free(lists[i].items);
    free(m.overlaps.items);
    return status;
}

static vx_region region(const vx_node *node, int input, const vx_box *tile)
{
    const state *s = node->state;
    vx_region needed = {*tile, VX_CONSTANT};
    for (int axis = 0; axis < 3 && input == s->labels && s->wants[SHAPE]; axis++) {
        needed.box.start[axis]--;
        needed.box.stop[axis]++;
    }
    return needed;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    const state *s = node->state;
    const bool relates = s->parent != VX_NO_INPUT || s->children != VX_NO_INPUT;
    const int64_t further = s->wants[SHAPE]          ? vx_shapes_scratch(tile)
                            : s->wants[DISTRIBUTION] ? vx_batch_scratch(tile)
                                                     : 0;
    return vx_max(vx_records_scratch(node, target, tile),
                  vx_max(further, relates ? vx_pairs_scratch(tile) : 0));
}

#define MEASURE_OP(usual_scans)                                                                    \
    {                                                                                              \
        .name = "measure", .kind = VX_REDUCTION, .gives_table = true, .state_size = sizeof(state), \
        .many_frames = true, .dry_runs_on_zeros = true, .scans = (usual_scans), .infer = infer,    \
        .region = region, .run = run, .scratch = scratch                                           \
    }

static const vx_op measure_op = MEASURE_OP(2), distribution_op = MEASURE_OP(6);

/* Unlike other companions, it may have channels, and time points that the labels lack. */
static voxcl_status check_intensity(const voxcl_info *labels, const vx_result *intensity)
{
    VX_TRY(intensity ? vx_check_same_grid(labels, &intensity->info) : vx_failed());
    const int64_t ours = labels->shape[VOXCL_T], theirs = intensity->info.shape[VOXCL_T];
    if (ours == 1 || theirs == 1 || ours == theirs)
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "it has %" PRId64 " time points, and the image has %" PRId64
                   "; pick one with frame",
                   theirs, ours);
}

static voxcl_status read_groups(const arguments *args, state *s)
{
    VX_TRY(vx_parse_column_groups(args->columns, group_names, s->wants));
    if (s->wants[DISTRIBUTION] && !args->intensity)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "columns: distribution needs values; give intensity=");
    return VOXCL_OK;
}

static vx_result *compose(vx_builder *b, vx_result *labels, const void *parsed)
{
    const arguments *args = parsed;
    state s = {.intensity = VX_NO_INPUT, .parent = VX_NO_INPUT, .children = VX_NO_INPUT};
    vx_result *inputs[4], *intensity = args->intensity;
    int count = 1;
    if (args->parent || args->children)
        labels = vx_integer_labels(b, labels);
    if (intensity)
        labels = vx_stack_like(b, labels, &intensity->info);
    if (!labels || read_groups(args, &s) != VOXCL_OK)
        return NULL;
    if (intensity) {
        intensity = vx_stack_like(b, intensity, &labels->info);
        if (vx_add_context(check_intensity(&labels->info, intensity), "intensity") != VOXCL_OK)
            return NULL;
        /* A node has the time points of its first input. */
        s.labels = intensity->info.shape[VOXCL_T] > labels->info.shape[VOXCL_T];
        s.intensity = !s.labels;
        inputs[s.intensity] = intensity;
        count++;
    }
    inputs[s.labels] = labels;
    if (args->parent)
        inputs[s.parent = count++] =
            vx_integer_labels(b, vx_companion(b, inputs[0], args, &args->parent));
    if (args->children)
        inputs[s.children = count++] = vx_objects_of(
            b, vx_companion(b, inputs[0], args, &args->children), VX_FACE, &(vx_result *){0});
    return vx_add_step(b, s.wants[DISTRIBUTION] ? &distribution_op : &measure_op, &s, inputs,
                       count);
}

const vx_op vx_op_measure = {
    .name = "measure",
    .family = "tables",
    .summary = "Size, position, shape and intensity of each labelled object",
    .details =
        "A row for each label that is present: label, count, volume, unit, centroid_x/y/z (as an "
        "index), world_x/y/z, start_x/y/z and stop_x/y/z (half-open); with intensity also min, "
        "max, "
        "mean, std (ddof 0) and sum. unit is that of lengths: volume is in its cube, or its square "
        "in "
        "2D. Each time point and each channel of the intensity has its own rows, marked by the "
        "columns "
        "t and channel, and labels without time serve every time point. A NaN spoils the "
        "intensities of "
        "its own object. Every device gives the same digits.\n\n"
        "`columns=shape` adds, in that unit, surface (by Crofton's formula; the perimeter in 2D), "
        "roundness (the surface of a ball of the same volume, over the object's; it can pass 1 for "
        "a few voxels) and feret (the greatest distance between two voxels' centres). These are "
        "ITK's, but where the spacing is uneven: there Crofton's directions are weighted for it, "
        "and ITK's surface can be out by a third or more. It also adds scikit-image's axis_major, "
        "axis_middle and axis_minor (of the ellipsoid with the same moments; in 2D the last two "
        "are equal), euler (pieces, less tunnels, plus cavities, with full connectivity) and "
        "solidity (the share that it fills of the voxels in its convex hull). Outside the image is "
        "background.\n\n"
        "`columns=distribution` adds median, p10, p25, p75 and p90, which are exact and "
        "interpolate as "
        "NumPy's do, and SciPy's skewness and kurtosis (excess), which are 0 where all values are "
        "equal.\n\n"
        "parent is the label of that image which the object overlaps most: the lower of two that "
        "tie, "
        "and 0 if there is none. children counts the objects of that image whose parent it is; a "
        "mask, or "
        "an image with no role and one value besides 0, is first taken apart by label.",
    .params = params,
    .kind = VX_COMPOSITE,
    .gives_table = true,
    .compose = compose,
};
