/* slice, and flip, which is a slice with a step of -1. */
#include <inttypes.h>
#include <string.h>

#include "ops/geometry/selection.h"
#include "ops/geometry/take.h"

#define FAR (INT64_C(1) << 60) /* past the end of any axis, and safe to add to */

static const char *const axis_names[] = {"x", "y", "z", "t", "c", NULL};

typedef struct flip_arguments {
    vx_args base;
    voxcl_axis axis;
} flip_arguments;

static const vx_param flip_params[] = {
    {VX_PARAM(flip_arguments, axis, CHOICE), .choices = axis_names, .required = true,
     .help = "The axis to reverse."},
    {0},
};

typedef struct slice_arguments {
    vx_args base;
    const char *along[VOXCL_AXES];
} slice_arguments;

static const vx_param slice_params[] = {
    {VX_NAMED_PARAM("x", slice_arguments, along[VOXCL_X], TEXT),
     .help = "An index, start:stop:step, or a list such as 0,3,5."},
    {VX_NAMED_PARAM("y", slice_arguments, along[VOXCL_Y], TEXT), .help = "The same for rows."},
    {VX_NAMED_PARAM("z", slice_arguments, along[VOXCL_Z], TEXT), .help = "The same for planes."},
    {VX_NAMED_PARAM("t", slice_arguments, along[VOXCL_T], TEXT),
     .help = "The same for time points."},
    {VX_NAMED_PARAM("c", slice_arguments, along[VOXCL_C], TEXT), .help = "The same for channels."},
    {0},
};

static voxcl_status require_axis(const voxcl_info *image, voxcl_axis axis)
{
    if (vx_has_axis(image, axis))
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT, "the image has no %c axis; its axes are %s",
                   VX_AXIS_LETTERS[axis], image->axes);
}

static voxcl_status infer_flip(vx_node *node, const void *parsed)
{
    const flip_arguments *args = parsed;
    const voxcl_info *input = vx_node_input(node, 0);
    const voxcl_axis axis = args->axis;
    VX_TRY(require_axis(input, axis));
    vx_selection selection = vx_select_all(input);
    selection.along[axis] = vx_reversed(input->shape[axis]);
    return vx_select(node, &selection);
}

/* Up to three integers with colons between them, any of which may be left out. */
typedef struct fields {
    int64_t value[3];
    bool given[3];
    int count;
} fields;

static bool scan_fields(const char *cursor, fields *f)
{
    for (*f = (fields){0}; f->count < 3; cursor++) {
        char *end;
        f->value[f->count] = vx_clamp(strtoll(cursor, &end, 10), -FAR, FAR);
        f->given[f->count++] = end != cursor;
        cursor = end + strspn(end, " ");
        if (*cursor != ':')
            return !*cursor && (f->count > 1 || f->given[0]);
    }
    return false;
}

static int64_t from_start(int64_t index, int64_t length)
{
    return index < 0 ? index + length : index;
}

static voxcl_status take_index(int64_t index, int64_t length, vx_stride *stride)
{
    if (index < -length || index >= length)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "%" PRId64 " is outside the range %" PRId64 " to %" PRId64, index, -length,
                       length - 1);
    *stride = (vx_stride){from_start(index, length), .step = 1, .count = 1, .dropped = true};
    return VOXCL_OK;
}

/* Python's rules: an end that lies outside the axis is moved to just past it. */
static voxcl_status take_range(const fields *f, int64_t length, vx_stride *stride)
{
    const int64_t step = f->given[2] ? f->value[2] : 1;
    if (step == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the step cannot be 0");
    const int64_t low = step < 0 ? -1 : 0, high = low + length;
    int64_t ends[2] = {step < 0 ? high : low, step < 0 ? low : high};
    for (int i = 0; i < 2; i++)
        if (f->given[i])
            ends[i] = vx_clamp(from_start(f->value[i], length), low, high);
    const int64_t span = step < 0 ? ends[0] - ends[1] : ends[1] - ends[0];
    if (span < 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it selects none of the axis's %" PRId64 ", and an image cannot be empty",
                       length);
    *stride = (vx_stride){ends[0], vx_clamp(step, -length, length),
                          .count = vx_divide_up(span, llabs(step))};
    return VOXCL_OK;
}

/* Integers with commas between them, and perhaps one at the end. */
static voxcl_status read_list(const char *text, int64_t length, vx_indices *list)
{
    for (const char *cursor = text; *cursor;) {
        char *end;
        const int64_t index = vx_clamp(strtoll(cursor, &end, 10), -FAR, FAR);
        const char *after = end + strspn(end, " ");
        if (end == cursor || (*after && *after != ','))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "'%s' is not a list of indices such as 0,3,5",
                           text);
        vx_stride one;
        VX_TRY(take_index(index, length, &one));
        VX_TRY(VX_PUSH(*list, one.start));
        cursor = after + (*after == ',');
    }
    return VOXCL_OK;
}

/* The longest start of a list that is evenly spaced. */
static vx_stride even_run(const int64_t *indices, size_t count)
{
    const int64_t gap = count > 1 ? indices[1] - indices[0] : 0;
    vx_stride run = {count ? indices[0] : 0, gap ? gap : 1, .count = 1};
    while ((size_t)run.count < count && indices[run.count] == run.start + run.count * run.step)
        run.count++;
    return run;
}

/* Gives the stride, or else a list that no stride could stand for. */
static voxcl_status read_axis(const char *text, const voxcl_info *image, voxcl_axis axis,
                              vx_stride *stride, vx_indices *list)
{
    fields f;
    VX_TRY(require_axis(image, axis));
    if (strchr(text, ',')) {
        VX_TRY(read_list(text, image->shape[axis], list));
        *stride = even_run(list->items, list->count);
        if ((size_t)stride->count == list->count)
            list->count = 0;
        else
            *stride = (vx_stride){.step = 1, .count = (int64_t)list->count};
        return VOXCL_OK;
    }
    if (!scan_fields(text, &f))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "'%s' is not an index such as 5, or a range such as 10:20 or ::-2, or a "
                       "list such as 0,3,5",
                       text);
    return f.count == 1 ? take_index(f.value[0], image->shape[axis], stride)
                        : take_range(&f, image->shape[axis], stride);
}

/* Each list is a step of its own, before the one that takes all the strides. */
static vx_result *slice(vx_builder *b, vx_result *image, const void *parsed)
{
    const slice_arguments *args = parsed;
    vx_selection selection = vx_select_all(&image->info);
    bool has_list = false, has_stride = false;
    for (voxcl_axis axis = 0; image && axis < VOXCL_AXES; axis++) {
        if (!args->along[axis])
            continue;
        vx_indices list = {0};
        const voxcl_status status =
            read_axis(args->along[axis], &image->info, axis, &selection.along[axis], &list);
        if (vx_add_context(status, axis_names[axis]) != VOXCL_OK)
            image = NULL;
        else if (list.count > 0)
            image = vx_take(b, image, axis, &list);
        *(list.count > 0 ? &has_list : &has_stride) = true;
        free(list.items);
    }
    return has_list && !has_stride ? image : vx_add_selection(b, image, &selection);
}

/* The text has been read once, so only a lack of memory can lose the channels' names. */
static void slice_lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const slice_arguments *args = parsed;
    if (!vx_has_geometry(&result->info))
        from->grid_of = NULL;
    const vx_result *input = from->values_of;
    const char *text = args->along[VOXCL_C];
    if (!text)
        return;
    vx_stride run;
    vx_indices list = {0};
    const bool is_read = read_axis(text, &input->info, VOXCL_C, &run, &list) == VOXCL_OK;
    from->channels[0].of = NULL;
    for (size_t i = 0, done = 0; is_read && i < VX_COUNT(from->channels); i++) {
        if (list.count > 0)
            run = even_run(list.items + done, list.count - done);
        from->channels[i] = (vx_channel_run){input, run.start, run.step, run.count};
        if ((done += (size_t)run.count) >= list.count)
            break;
    }
    free(list.items);
}

const vx_op vx_op_flip = {
    .name = "flip",
    .values = VX_SAME_VALUES,
    .summary = "Reverse an axis",
    .details = "Keeps the type. The direction and the origin change with the voxels, so that each "
               "keeps its place in the world; to mirror the world itself, resample with a "
               "transform.",
    .params = flip_params,
    .infer = infer_flip,
    VX_SELECTION_OP,
};

const vx_op vx_op_slice = {
    .name = "slice",
    .values = VX_SAME_VALUES,
    .summary = "Index any axes as Python does",
    .details = "Each axis takes an index or a range, as in x=10:-10 y=::2 z=5. Negative numbers "
               "count from the end, and a negative step runs backwards. An index drops its axis, "
               "and the spatial axes that remain become x and y; if none does, x stays, with a "
               "length of 1. Keeps the type, and every voxel keeps its place in the world.\n\n"
               "A list keeps its axis, and may repeat and reorder: t=0,3,5 or c=2,0. Each axis's "
               "list is taken on its own. If one is not evenly spaced, no spacing could be true of "
               "the result, which then has no geometry, or for t no time step.",
    .family = "geometry",
    .params = slice_params,
    .kind = VX_COMPOSITE,
    .compose = slice,
    .lineage = slice_lineage,
};
