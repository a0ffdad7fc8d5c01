/* Scans find each object's range in both images, and a last one sums their products exactly. */
#include <math.h>

#include "algo/common/exact.h"
#include "algo/measure/batch.h"
#include "algo/measure/deviation.h"

typedef struct arguments {
    vx_args base;
    vx_result *b, *mask;
    vx_number thresholds[2];
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, b, IMAGE), .required = true, .help = "The second image."},
    {VX_PARAM(arguments, mask, IMAGE),
     .help = "A mask of the voxels to take, or labels, for a row for each object."},
    {VX_NAMED_PARAM("threshold_a", arguments, thresholds[0], NUMBER), .fallback = "0",
     .help = "For manders_b: the current image has signal where it is above this."},
    {VX_NAMED_PARAM("threshold_b", arguments, thresholds[1], NUMBER), .fallback = "0",
     .help = "For manders_a: b has signal where it is above this."},
    {0},
};

enum {
    MASK_INPUT = 2, /* after the two images */
};

/* The sums of colocalize.cl. Each but the last is two, for the two images. */
enum {
    VALUES = 0,
    SQUARES = 2,
    SHARED_VOXELS = 4, /* where the other image has signal */
    SHARED_VALUES = 6,
    PRODUCTS = 8,
    SUMS,
};

typedef struct state {
    vx_number thresholds[2];
} state;

/* One channel at one time point. Each array has an entry for each of the two images. */
typedef struct comparison {
    voxcl_type type;
    vx_input_channel images[2];
    vx_object_list lists[2]; /* the same objects, with each image's extremes */
    bool has_nan;            /* in a mask; the record of a label says so itself */
    vx_sum *sums;
} comparison;

static bool is_by_label(const vx_node *node)
{
    return node->input_count > MASK_INPUT && vx_node_input(node, MASK_INPUT)->role != VOXCL_MASK;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    for (int i = 0; i < 2; i++) {
        s->thresholds[i] = args->thresholds[i];
        if (isnan(vx_number_to_double(s->thresholds[i])))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: nothing is above NaN",
                           vx_param_of(args, &args->thresholds[i])->name);
    }
    return vx_check_measurable(vx_node_input(node, 1));
}

typedef struct summaries {
    const comparison *comparison;
    vx_summary of[2];
} summaries;

static voxcl_status summarise_tile(vx_job *tile, void *context)
{
    summaries *s = context;
    const bool masked = tile->node->input_count > MASK_INPUT;
    const vx_port mask = vx_tile_input(tile, masked ? MASK_INPUT : 0);
    for (int i = 0; i < 2; i++) {
        const vx_port port = vx_tile_channel(tile, s->comparison->images[i]);
        VX_TRY(vx_summarise(tile, &port, masked ? &mask : NULL, VX_FINITE_RANGE, &s->of[i]));
    }
    return VOXCL_OK;
}

/* The mask, or else the whole image, as one object. */
static voxcl_status find_one_object(vx_job *job, comparison *c)
{
    summaries s = {.comparison = c};
    VX_TRY(vx_job_scan(job, VX_READS, summarise_tile, &s));
    c->has_nan = s.of[0].skipped + s.of[1].skipped > 0;
    for (int i = 0; i < 2; i++) {
        s.of[i].count += s.of[i].skipped;
        c->lists[i].count = 0;
        VX_TRY(VX_PUSH(c->lists[i], vx_whole_object(&s.of[i], vx_node_input(job->node, i))));
    }
    return VOXCL_OK;
}

static vx_key_range keys_of(const comparison *c, int image, size_t object)
{
    return vx_record_keys(&c->lists[image].items[object].record, c->type);
}

static bool is_finite(const comparison *c, size_t object)
{
    return !c->has_nan && vx_keys_are_finite(keys_of(c, 0, object), c->type) &&
           vx_keys_are_finite(keys_of(c, 1, object), c->type);
}

/* From the least value, which keeps zeros exact. */
static vx_deviation_scale scale_of(const comparison *c, int image, size_t object)
{
    const vx_key_range keys = keys_of(c, image, object);
    return vx_scale_deviations(keys, keys.low, c->type);
}

static int64_t object_bytes(void *context, const vx_job *tile, size_t object)
{
    (void)tile;
    return is_finite(context, object) ? 2 * sizeof(vx_deviation_scale) + SUMS * VX_SUM_BYTES : 0;
}

static voxcl_status sum_batch(void *context, vx_job *tile, const vx_batch *batch)
{
    static const char *const names[2][3] = {{"a", "a_signal", "a_has_signal"},
                                            {"b", "b_signal", "b_has_signal"}};
    const comparison *c = context;
    vx_deviation_scale *scales = vx_job_alloc(tile, 2 * batch->count, sizeof *scales);
    for (int64_t i = 0; scales && i < 2 * batch->count; i++)
        scales[i] = scale_of(c, (int)(i % 2), batch->members[i / 2]);
    vx_code code = vx_batch_code(tile, batch);
    for (int i = 0; i < 2; i++) {
        vx_number least = vx_int(0);
        const bool exists = vx_number_bound(((const state *)tile->node->state)->thresholds[i],
                                            c->type, 1, true, &least);
        vx_batch_read(tile, &code, names[i][0], c->images[i]);
        vx_code_scalar(&code, names[i][1], c->type, least);
        vx_code_scalar(&code, names[i][2], VOXCL_INT32, vx_int(exists));
    }
    vx_code_buffer(&code, "scales", VOXCL_UINT64,
                   vx_job_upload(tile, scales, 2 * batch->count * (int64_t)sizeof *scales), false);
    voxcl_buffer *sums = vx_bind_sums(tile, &code, batch, SUMS);
    VX_TRY(vx_launch_batch(tile, &code, "ops/tables/colocalize.cl", "sum_products", batch));
    return vx_collect_sums(tile, batch, sums, SUMS, c->sums);
}

static double pearson(const vx_sum *sums, double count)
{
    double means[2], spread = 1;
    for (int i = 0; i < 2; i++) {
        means[i] = vx_sum_value(sums[VALUES + i]) / count;
        spread *= vx_sum_value(sums[SQUARES + i]) / count - means[i] * means[i];
    }
    const double covariance = vx_sum_value(sums[PRODUCTS]) / count - means[0] * means[1];
    return spread > 0 ? fmax(-1, fmin(covariance / sqrt(spread), 1)) : 0;
}

static double manders(const comparison *c, int image, size_t object, double count)
{
    const vx_sum *sums = c->sums + object * SUMS + image;
    const double least =
        ldexp(vx_number_to_double(vx_from_sort_key(keys_of(c, image, object).low, c->type)),
              (int)-scale_of(c, image, object).exponent);
    const double all = count * least + vx_sum_value(sums[VALUES]);
    const double shared =
        vx_sum_value(sums[SHARED_VOXELS]) * least + vx_sum_value(sums[SHARED_VALUES]);
    return all != 0 ? shared / all : 0;
}

/* `results` has pearson, manders_a and manders_b. */
static voxcl_status put_row(vx_job *job, const comparison *c, const vx_object *object,
                            const double results[3], bool keep)
{
    vx_rows *rows = vx_job_rows(job);
    if (is_by_label(job->node))
        vx_put_label(rows, "label", object->label, vx_node_input(job->node, MASK_INPUT)->type);
    vx_rows_put(rows, "count", vx_int((int64_t)vx_record_count(&object->record)));
    vx_rows_put(rows, "pearson", vx_double(results[0]));
    vx_rows_put(rows, "manders_a", vx_double(results[1]));
    vx_rows_put(rows, "manders_b", vx_double(results[2]));
    if (vx_has_axis(vx_node_input(job->node, 0), VOXCL_C))
        vx_rows_put(rows, "channel", vx_int(c->images[0].channel));
    vx_put_time(job);
    return vx_rows_end_row(rows, keep);
}

static voxcl_status add_rows(vx_job *job, const comparison *c)
{
    /* An empty image with no role may be a mask, and so has a row; labels have only the header. */
    if (c->lists[0].count == 0)
        return put_row(job, c, &(vx_object){.label = vx_int(0)}, (double[3]){0},
                       vx_node_input(job->node, MASK_INPUT)->role != VOXCL_LABELS);
    for (size_t i = 0; i < c->lists[0].count; i++) {
        const double count = (double)vx_record_count(&c->lists[0].items[i].record);
        double results[3] = {NAN, NAN, NAN};
        if (is_finite(c, i)) {
            results[0] = count > 0 ? pearson(c->sums + i * SUMS, count) : 0;
            results[1] = manders(c, 0, i, count);
            results[2] = manders(c, 1, i, count);
        }
        VX_TRY(put_row(job, c, &c->lists[0].items[i], results, true));
    }
    return VOXCL_OK;
}

static voxcl_status compare_channel(vx_job *job, comparison *c)
{
    if (!is_by_label(job->node))
        VX_TRY(find_one_object(job, c));
    for (int i = 0; i < 2 && is_by_label(job->node); i++)
        VX_TRY(vx_find_objects(job, &c->images[i], &c->lists[i]));
    if (!(c->sums = vx_job_alloc(job, (int64_t)c->lists[0].count * SUMS, sizeof *c->sums)))
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_scan_batches(job, &(vx_batch_scan){&c->lists[0], object_bytes, sum_batch, c}));
    return add_rows(job, c);
}

static voxcl_status run(vx_job *job)
{
    const voxcl_info *a = vx_node_input(job->node, 0);
    const bool masked = job->node->input_count > MASK_INPUT;
    const vx_object_list none = {masked ? MASK_INPUT : VX_NO_INPUT,
                                 .is_mask = masked && !is_by_label(job->node)};
    comparison c = {vx_value_type(a->type), {{0, 0}, {1, 0}}, .lists = {none, none}};
    voxcl_status status = VOXCL_OK;
    for (; status == VOXCL_OK && c.images[0].channel < a->shape[VOXCL_C]; c.images[0].channel++)
        status = compare_channel(job, &c);
    free(c.lists[0].items);
    free(c.lists[1].items);
    return status;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    return vx_max(vx_records_scratch(node, target, tile), vx_batch_scratch(tile));
}

static const vx_op compare_op = {
    .name = "colocalize",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(state),
    .scans = 3,
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

static voxcl_type common_type(voxcl_type a, voxcl_type b)
{
    const voxcl_type choices[] = {a, b, VOXCL_FLOAT32, VOXCL_INT64};
    for (size_t i = 0; i < VX_COUNT(choices); i++)
        if (vx_type_holds(choices[i], a) && vx_type_holds(choices[i], b))
            return choices[i];
    return VOXCL_FLOAT64;
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    vx_result *inputs[] = {input, vx_companion(b, input, args, &args->b), NULL};
    if (!inputs[1])
        return NULL;
    const voxcl_type type = common_type(input->info.type, inputs[1]->info.type);
    for (int i = 0; i < 2; i++)
        if (inputs[i]->info.type != type)
            inputs[i] = vx_cast(b, inputs[i], type);
    if (args->mask)
        inputs[MASK_INPUT] = vx_companion(b, input, args, &args->mask);
    return vx_add_step(b, &compare_op, NULL, inputs, 2 + (args->mask != NULL));
}

const vx_op vx_op_colocalize = {
    .name = "colocalize",
    .family = "tables",
    .summary = "Pearson's and Manders' coefficients of two images",
    .details = "A row for each channel of the current image and each time point: count, pearson, "
               "manders_a (the "
               "share of the current image's sum that lies where b is above its threshold) and "
               "manders_b (the "
               "reverse), as in scikit-image. Set the thresholds above the background, or both "
               "shares are 1. "
               "Unless mask has the role mask, each of its values but 0 is an object with a row of "
               "its own, named "
               "by the column label. pearson is 0 where an image is constant, a share is 0 where "
               "its sum is, and "
               "so an empty mask gives zeros. A NaN or an infinity spoils its own row. The shares "
               "are meant for values of 0 or more, so clip what a subtraction has left below that.",
    .params = params,
    .kind = VX_COMPOSITE,
    .gives_table = true,
    .compose = compose,
};
