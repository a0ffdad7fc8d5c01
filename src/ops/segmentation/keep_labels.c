/* `measure` gives the objects, the host chooses among them, and relabel.c renumbers the image. */
#include <math.h>

#include "ops/segmentation/relabel.h"

extern const vx_op vx_op_label, vx_op_measure;

enum {
    MIN_SIZE,
    MAX_SIZE,
    LARGEST,
    TOUCHING_BORDER,
    OBJECTS, /* not the user's: the table from `measure` */
};

static const voxcl_param_info params[] = {
    [MIN_SIZE] = {.name = "min_size", .kind = VOXCL_PARAM_SIZE, .help = "Drop smaller objects."},
    [MAX_SIZE] = {.name = "max_size", .kind = VOXCL_PARAM_SIZE, .help = "Drop larger objects."},
    [LARGEST] = {.name = "largest",
                 .kind = VOXCL_PARAM_INTEGER,
                 .minimum = 1,
                 .maximum = UINT32_MAX,
                 .help = "Of the objects that pass the other tests, keep this many."},
    [TOUCHING_BORDER] = {.name = "touching_border",
                         .kind = VOXCL_PARAM_BOOL,
                         .fallback = "true",
                         .help = "Keep objects that touch the image's border."},
    {0},
};

typedef struct state {
    double min_size, max_size; /* in voxels */
    int64_t largest;
    bool touching_border;
} state;

typedef struct objects {
    vx_object *items;
    int64_t count;
} objects;

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    state *s = node->state;
    *s = (state){
        .max_size = INFINITY,
        .largest = args->at[LARGEST].given ? args->at[LARGEST].number.i : INT64_MAX,
        .touching_border = args->at[TOUCHING_BORDER].number.i,
    };
    if (args->at[MIN_SIZE].given)
        VX_TRY(vx_args_size(args, MIN_SIZE, vx_node_input(node, 0), &s->min_size));
    if (args->at[MAX_SIZE].given)
        VX_TRY(vx_args_size(args, MAX_SIZE, vx_node_input(node, 0), &s->max_size));
    if (s->min_size > s->max_size)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "min_size= is %g voxels, above the %g of max_size=; swap them", s->min_size,
                       s->max_size);
    vx_node_output(node)->type = VOXCL_UINT32;
    vx_node_output(node)->role = VOXCL_LABELS;
    node->has_table = true;
    return vx_node_add_input(node, args->at[OBJECTS].result, true);
}

static const int64_t *column(const vx_rows *table, const char *name)
{
    return vx_rows_find(table, name)->values;
}

/* The first row of a time point. */
static int64_t first_row(const vx_rows *table, int64_t frame)
{
    if (!vx_rows_find(table, "t"))
        return frame > 0 ? (int64_t)table->count : 0;
    const int64_t *times = column(table, "t");
    int64_t first = 0;
    for (int64_t last = (int64_t)table->count; first < last;) {
        const int64_t middle = first + (last - first) / 2;
        if (times[middle] < frame)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

static voxcl_status read_objects(vx_job *job, objects *all)
{
    static const char *const starts[] = {"start_x", "start_y", "start_z"};
    static const char *const stops[] = {"stop_x", "stop_y", "stop_z"};
    const vx_rows *table = vx_job_table(job, 1);
    const int64_t first = first_row(table, job->frame);
    all->count = first_row(table, job->frame + 1) - first;
    if (!(all->items = vx_job_alloc(job, all->count, sizeof *all->items)))
        return VOXCL_ERROR_MEMORY;

    const int64_t *labels = column(table, "label"), *sizes = column(table, "count");
    for (int64_t i = 0; i < all->count; i++)
        all->items[i] = (vx_object){(uint64_t)labels[first + i], .size = sizes[first + i]};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t *start = column(table, starts[axis]), *stop = column(table, stops[axis]);
        for (int64_t i = 0; i < all->count; i++) {
            all->items[i].start[axis] = start[first + i];
            all->items[i].stop[axis] = stop[first + i];
        }
    }
    return VOXCL_OK;
}

static bool passes(const vx_node *node, const vx_object *object)
{
    const state *s = node->state;
    const voxcl_info *image = vx_node_input(node, 0);
    for (voxcl_axis axis = 0; axis < 3 && !s->touching_border; axis++)
        if (vx_has_axis(image, axis) &&
            (object->start[axis] == 0 || object->stop[axis] == image->shape[axis]))
            return false;
    return (double)object->size >= s->min_size && (double)object->size <= s->max_size;
}

static int larger_first(const void *a, const void *b)
{
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x < y) - (x > y);
}

/* Objects stay in order of label, so of those at the least size that is kept, the first win. */
static voxcl_status keep_largest(vx_job *job, objects *all, int64_t wanted)
{
    int64_t *sizes = vx_job_alloc(job, all->count, sizeof *sizes);
    if (!sizes)
        return VOXCL_ERROR_MEMORY;
    for (int64_t i = 0; i < all->count; i++)
        sizes[i] = all->items[i].size;
    qsort(sizes, (size_t)all->count, sizeof *sizes, larger_first);
    const int64_t least = sizes[wanted - 1];
    int64_t ties = 0, kept = 0;
    for (int64_t i = 0; i < wanted; i++)
        ties += sizes[i] == least;
    for (int64_t i = 0; i < all->count; i++)
        if (all->items[i].size > least || (all->items[i].size == least && ties-- > 0))
            all->items[kept++] = all->items[i];
    all->count = kept;
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    objects all;
    VX_TRY(read_objects(job, &all));
    objects kept = {.items = all.items};
    for (int64_t i = 0; i < all.count; i++)
        if (passes(job->node, &all.items[i]))
            kept.items[kept.count++] = all.items[i];
    if (kept.count > s->largest)
        VX_TRY(keep_largest(job, &kept, s->largest));
    VX_TRY(vx_report_count(job, kept.count));
    return vx_relabel(job, kept.items, kept.count);
}

static const vx_op choose_op = {
    .name = "keep_labels",
    .kind = VX_GLOBAL,
    .state_size = sizeof(state),
    .sweeps = 1,
    .infer = infer,
    .run = run,
    .scratch = vx_relabel_scratch,
};

/* Arguments of zeros are the defaults of both `label` and `measure`. */
static voxcl_image *compose(voxcl_image *input, const vx_args *args)
{
    voxcl_image *all = input->result.info.role == VOXCL_MASK
                           ? (voxcl_image *)vx_apply(&vx_op_label, input, &(vx_args){0})
                           : voxcl_image_retain(input);
    vx_args with_objects = *args;
    vx_result *table = vx_apply(&vx_op_measure, all, &(vx_args){0});
    with_objects.at[OBJECTS].result = table;
    vx_result *kept = table ? vx_apply(&choose_op, all, &with_objects) : NULL;
    vx_result_release(table);
    voxcl_image_release(all);
    return (voxcl_image *)kept;
}

const vx_op vx_op_keep_labels = {
    .name = "keep_labels",
    .family = "segmentation",
    .summary = "Keep objects by size and place, and renumber them",
    .details = "An object is all the voxels of one value other than 0. A mask is first taken apart "
               "by label, through faces; one that comes from a file needs --role mask, or label, "
               "to count as such. Sizes are inclusive, and ties for largest go to the lower label. "
               "Those kept are numbered from 1 in the order of their old labels, for each time "
               "point alone. Gives uint32, and reports count.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
