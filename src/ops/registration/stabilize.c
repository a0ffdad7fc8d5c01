/* stabilize. Time points are fitted in batches, each a request of its own, so a film of any length
 * fits the device. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ops/registration/drift.h"
#include "ops/registration/pair.h"

enum {
    BATCH_VOXELS = 1 << 22,
    MOST_IN_BATCH = 256, /* time points */
    MEAN = -1,           /* references that are no time point */
    PREVIOUS = -2,
};

typedef struct arguments {
    vx_args base;
    const char *reference;
    vx_model model;
    vx_similarity metric;
    int64_t channel;
    vx_result *mask;
    vx_sampling sampling;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, reference, TEXT), .fallback = "0",
     .help = "What each time point is aligned with: the one of this index, which "
             "counts from the end if it is negative; mean; or previous."},
    {VX_PARAM(arguments, model, CHOICE),
     .choices = (const char *const[]){"translation", "rigid", NULL}, .fallback = "translation",
     .help = "How a time point may move."},
    {VX_PARAM(arguments, metric, CHOICE), .choices = vx_metric_names, .fallback = "correlation",
     .help = "correlation allows for bleaching and uneven light. The others are those "
             "of register; take mi where the contrast changes."},
    {VX_PARAM(arguments, channel, INTEGER), .maximum = 1e9,
     .help = "The channel to follow. Without it, their mean."},
    {VX_PARAM(arguments, mask, IMAGE),
     .help = "Follow only what lies where this image is not 0, in the reference."},
    VX_INTERPOLATION_PARAM(arguments),
    VX_OUTSIDE_PARAM(arguments),
    {0},
};

typedef struct settings {
    vx_sampler sampler; /* for its interpolation and its fill */
    vx_drift_task task;
    int64_t reference;
    int64_t channel; /* or VX_ALL_CHANNELS */
} settings;

static voxcl_status read_reference(const char *text, int64_t times, int64_t *reference)
{
    *reference = strcmp(text, "mean") == 0 ? MEAN : PREVIOUS;
    if (*reference == MEAN || strcmp(text, "previous") == 0)
        return VOXCL_OK;
    char *end;
    const int64_t index = strtoll(text, &end, 10);
    if (end == text || *end || index < -times || index >= times)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "reference: '%s' is not mean, previous, or a time point from 0 to %" PRId64,
                       text, times - 1);
    *reference = vx_modulo(index, times);
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    settings *s = node->state;
    const voxcl_info *film = vx_node_input(node, 0);
    if (!vx_has_axis(film, VOXCL_T))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "the image has the axes %s, and no time; if its planes are time points, "
                       "name them with --axes",
                       film->axes);
    VX_TRY(vx_pair_place(&s->task.pair, film, film));
    VX_TRY(read_reference(args->reference, film->shape[VOXCL_T], &s->reference));
    s->task.model = args->model;
    s->task.metric = args->metric;
    s->channel = VX_GIVEN(args, channel) ? args->channel : VX_ALL_CHANNELS;
    if (s->channel >= film->shape[VOXCL_C])
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "channel: %" PRId64 " is outside the range 0 to %" PRId64, s->channel,
                       film->shape[VOXCL_C] - 1);
    VX_TRY(vx_pair_check_mask(&s->task.pair, args->mask));
    if (args->mask)
        VX_TRY(vx_node_add_input(node, args->mask, false));
    node->has_table = true;
    return vx_describe_moved(node, args, &args->sampling);
}

/* One call's work. */
typedef struct stabilizing {
    vx_iteration *it;
    vx_drift_task task;
    vx_result *film, *mask; /* what is followed, and where */
    vx_drift *drifts;
    int64_t times;
    double done, share; /* of the progress: before this pass over the film, and of the pass */
} stabilizing;

static vx_result *time_points(vx_builder *builder, vx_result *film, int64_t start, int64_t stop)
{
    char range[48];
    snprintf(range, sizeof range, "%" PRId64 ":%" PRId64, start, stop);
    return vx_call(builder, "slice", film, {"t", .text = range});
}

/* Fits the time points from `start` on to `fixed`, or each to the one before it if that is NULL. */
static voxcl_status fit_all(stabilizing *s, vx_result *fixed, int64_t start)
{
    const int64_t *n = s->film->info.shape;
    const int64_t most = vx_clamp(BATCH_VOXELS / (n[0] * n[1] * n[2]), 1, MOST_IN_BATCH);
    for (int64_t stop; start < s->times; start = stop) {
        stop = vx_min(start + most, s->times);
        s->task.drifts = s->drifts + start;
        s->task.likely = fixed && start > 0 ? s->drifts[start - 1].transform : vx_identity;
        vx_builder b = {0};
        vx_result *found =
            vx_find_drifts(&b, &s->task, time_points(&b, s->film, start, stop),
                           fixed ? fixed : time_points(&b, s->film, start - 1, stop - 1), s->mask);
        const bool computed =
            vx_compute(s->it, s->done + s->share * (double)stop / (double)s->times, found);
        vx_builder_finish(&b, NULL);
        if (!computed)
            return vx_failed();
    }
    s->done += s->share;
    return VOXCL_OK;
}

static voxcl_status fit_to_time_point(stabilizing *s, int64_t index)
{
    vx_result *fixed = time_points(&s->it->builder, s->film, index, index + 1);
    VX_TRY(vx_find_range(s->it, fixed, "the reference", &(vx_range){0}));
    VX_TRY(fit_all(s, fixed, 0));
    s->drifts[index].transform = vx_identity;
    return VOXCL_OK;
}

static voxcl_status fit_to_previous(stabilizing *s)
{
    s->drifts[0] = (vx_drift){vx_identity, NAN, NAN};
    VX_TRY(fit_all(s, NULL, 1));
    for (int64_t t = 1; t < s->times; t++)
        s->drifts[t].transform =
            vx_matrix_product(&s->drifts[t].transform, &s->drifts[t - 1].transform);
    return VOXCL_OK;
}

/* Counts every drift from their mean. */
static void centre_drifts(stabilizing *s)
{
    const vx_axes axes = vx_axes_of(&s->task.pair);
    double mean_turn[3] = {0}, turn[3], shift[3];
    vx_vector mean_shift = {0};
    for (int64_t t = 0; t < s->times; t++) {
        vx_split_motion(&axes, &s->drifts[t].transform, turn, shift);
        for (int axis = 0; axis < 3; axis++) {
            mean_turn[axis] += turn[axis] / (double)s->times;
            mean_shift =
                vx_minus(mean_shift, vx_times(axes.along[axis], -shift[axis] / (double)s->times));
        }
    }
    const vx_matrix mean = vx_rigid_motion(&axes, mean_turn, mean_shift);
    vx_matrix back = vx_identity;
    vx_matrix_invert(&mean, &back);
    for (int64_t t = 0; t < s->times; t++)
        s->drifts[t].transform = vx_matrix_product(&s->drifts[t].transform, &back);
}

/* The mean of a drifting film is blurred, so it is taken after a first alignment. */
static voxcl_status fit_to_mean(stabilizing *s)
{
    vx_builder *b = &s->it->builder;
    s->share = 0.6;
    VX_TRY(fit_to_time_point(s, s->times / 2));
    const vx_sampler how = {VX_LINEAR, vx_int(0), .clamps = true};
    vx_result *mean = vx_call(b, "project", vx_undo_drifts(b, s->film, &how, s->drifts),
                              {"axis", .text = "t"}, {"method", .text = "mean"});
    if (!vx_compute(s->it, s->done += 0.1, mean))
        return vx_failed();
    s->task.searches = false;
    s->share = 1 - s->done;
    VX_TRY(fit_all(s, mean, 0));
    centre_drifts(s);
    return VOXCL_OK;
}

/* Shifts are those of the whole image's middle, whatever the mask. */
static voxcl_status report(const stabilizing *s, const vx_image_pair *whole)
{
    static const char *const shifts[] = {"shift_x", "shift_y", "shift_z"};
    static const char *const angles[] = {"angle_x", "angle_y", "angle_z"};
    const vx_axes axes = vx_axes_of(whole);
    const vx_similarity metric = s->task.metric;
    vx_rows *rows = &s->it->values;
    for (int64_t t = 0; t < s->times; t++) {
        const vx_drift *drift = &s->drifts[t];
        double turn[3], shift[3];
        vx_split_motion(&axes, &drift->transform, turn, shift);
        vx_rows_put(rows, "t", vx_int(t));
        for (int axis = 0; axis < 3; axis++)
            vx_rows_put(rows, shifts[axis], vx_double(shift[axis]));
        for (int axis = 0; axis < 3 && s->task.model == VX_RIGID; axis++)
            vx_rows_put(rows, angles[axis], vx_double(turn[axis] * 180 / acos(-1)));
        vx_rows_put(rows, "metric_before",
                    vx_double(vx_metric_shown(metric, &s->task.pair, drift->before)));
        vx_rows_put(rows, "metric_after",
                    vx_double(vx_metric_shown(metric, &s->task.pair, drift->after)));
        VX_TRY(vx_rows_end_row(rows, true));
    }
    return VOXCL_OK;
}

static voxcl_status find_drifts(stabilizing *s, const settings *given)
{
    vx_iteration *it = s->it;
    vx_image_pair *pair = &s->task.pair;
    s->film = it->node->inputs[0].result;
    if (vx_is_lazy(s->film) && !vx_compute(it, 0, s->film)) /* it is read many times */
        return vx_failed();
    s->film =
        given->channel != VX_ALL_CHANNELS && vx_has_axis(&s->film->info, VOXCL_C)
            ? vx_call(&it->builder, "channel", s->film, {"index", .number = vx_int(given->channel)})
            : vx_without_colour(&it->builder, s->film);
    VX_TRY(vx_find_range(it, s->film, "the image", &pair->moving_range));
    pair->fixed_range = pair->moving_range;
    if (it->node->input_count > 1 &&
        !(s->mask = vx_pair_take_mask(it, pair, it->node->inputs[1].result)))
        return vx_failed();
    VX_TRY(given->reference == MEAN       ? fit_to_mean(s)
           : given->reference == PREVIOUS ? fit_to_previous(s)
                                          : fit_to_time_point(s, given->reference));
    return report(s, &given->task.pair);
}

static vx_result *iterate(vx_iteration *it)
{
    const settings *given = it->node->state;
    vx_result *film = it->node->inputs[0].result, *result = NULL;
    stabilizing s = {it, given->task, .times = film->info.shape[VOXCL_T], .share = 1};
    s.task.searches = true;
    s.drifts = vx_alloc((size_t)s.times, sizeof *s.drifts);
    if (s.drifts && find_drifts(&s, given) == VOXCL_OK)
        result = vx_undo_drifts(&it->builder, film, &given->sampler, s.drifts);
    free(s.drifts);
    return result;
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args;
    vx_sampler_lineage(result, NULL, from);
}

const vx_op vx_op_stabilize = {
    .name = "stabilize",
    .values = VX_SAME_VALUES,
    .family = "registration",
    .summary = "Correct drift or motion over time",
    .details =
        "Aligns each time point with the reference, and moves all its channels alike, interpolated "
        "as by resample. Shifts of up to about a third of the image are found, and further ones "
        "that grow slowly. mean aligns with the middle time point and then with the mean of the "
        "result, and the shifts then average 0. previous suits a scene that changes, but its small "
        "errors add up. A time point that no fit improves, such as a blank one, is not moved. "
        "Reports a row for each: t; shift_x, shift_y and shift_z, how far its content had moved "
        "along the image's own axes, in the image's unit; for rigid also angle_x, angle_y and "
        "angle_z, a rotation vector in degrees about the image's middle, where a positive angle_z "
        "turns x towards y; and metric_before and metric_after. In a chain that is the latest "
        "table, which -o saves. A time point must fit the device.",
    .params = params,
    .kind = VX_ITERATIVE,
    .state_size = sizeof(settings),
    .infer = infer,
    .iterate = iterate,
    .lineage = lineage,
};
