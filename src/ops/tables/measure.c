/* measure.cl describes the method. */
#include <inttypes.h>
#include <math.h>

#include "ops/reduce/reduce.h"
#include "ops/tables/record.h"

enum {
    INTENSITY,
};

static const voxcl_param_info params[] = {
    [INTENSITY] = {.name = "intensity",
                   .kind = VOXCL_PARAM_IMAGE,
                   .help = "An image whose values within each object are measured too."},
    {0},
};

static const char file[] = "ops/tables/measure.cl";

/* The labels that have a record: `count` integers from `first` on, or those of a sorted list. */
typedef struct label_set {
    vx_port port;
    voxcl_type type;
    int64_t count;
    vx_number first;
    vx_number *list;
    voxcl_buffer *device_list;
} label_set;

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    const voxcl_info *labels = vx_node_input(node, 0);
    VX_TRY(vx_require_one_channel(labels));
    if (vx_max(labels->shape[0], vx_max(labels->shape[1], labels->shape[2])) > UINT32_MAX)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "an axis is longer than 2^32 - 1");
    return args->at[INTENSITY].given ? vx_add_companion(node, args, INTENSITY) : VOXCL_OK;
}

/* Up to this many, a record for every integer in the labels' range costs less than listing them. */
static int64_t most_unlisted(const vx_box *box)
{
    return vx_max(vx_box_voxels(box) / vx_box_size(box, VOXCL_T) / 256, 1 << 12);
}

/* Listing shares the first pass's program, so that no new data costs a compile. */
static vx_code begin_code(vx_job *job, const label_set *labels, voxcl_buffer *records,
                          int64_t listed, bool first)
{
    vx_code code = vx_job_code(job, vx_reduction_lanes(job->target));
    vx_code_read(&code, "labels", &labels->port, labels->type);
    vx_code_define_type(&code, "L", labels->type);
    vx_code_define(&code, "FIRST_PASS", first);
    vx_code_buffer(&code, "records", VOXCL_UINT32, records, true);
    vx_code_buffer(&code, "list", labels->type, labels->device_list, true);
    vx_code_scalar(&code, "listed", VOXCL_UINT32, vx_int(listed));
    vx_code_scalar(&code, "first_label", labels->type, labels->first);
    if (job->node->input_count > 1) {
        const vx_port intensity = vx_job_input(job, 1);
        const voxcl_type type = vx_value_type(intensity.type);
        vx_code_read(&code, "intensity", &intensity, type);
        vx_code_define_type(&code, "T", type);
        vx_code_define(&code, "BITS", 8 * (int64_t)voxcl_type_size(type));
        vx_code_define(&code, "IS_FLOAT", vx_is_float(type));
        vx_code_define(&code, "SUMS", vx_is_float(type) ? !first : first);
    }
    return code;
}

/* On a GPU each work-item goes down a column, so that it stays long within one object. */
static vx_cover cover_of(const vx_job *job, const label_set *labels)
{
    vx_cover cover = vx_reduction_cover(job->target, &labels->port);
    if (!job->target->cpu_shape) {
        cover.group = vx_min(job->target->group, 32);
        cover.block[VOXCL_X] = cover.group * vx_reduction_lanes(job->target);
        cover.block[VOXCL_Y] = 64;
        cover.block[VOXCL_Z] = 1;
        cover.most_groups = job->target->compute_units * 32;
    }
    return cover;
}

/* Gives how many entries there are, of which the first `room` are in the device's list. */
static voxcl_status collect(vx_job *job, label_set *labels, int64_t room, int64_t *length)
{
    voxcl_buffer *counter = vx_job_zeros(job, sizeof(uint32_t));
    labels->device_list = vx_job_buffer(job, room * (int64_t)voxcl_type_size(labels->type));
    vx_code code = begin_code(job, labels, counter, room, true);
    VX_TRY(vx_launch_blocks(job, &code, file, "list_labels", cover_of(job, labels)));
    const uint32_t *found = vx_job_download(job, counter, 0, sizeof *found);
    if (!found)
        return vx_failed();
    *length = *found;
    return VOXCL_OK;
}

static int compare_numbers(const void *a, const void *b)
{
    return vx_number_compare(*(const vx_number *)a, *(const vx_number *)b);
}

static voxcl_status sort_labels(label_set *labels, char *entries, int64_t length)
{
    const size_t size = voxcl_type_size(labels->type);
    for (int64_t i = 0; i < length; i++) {
        const vx_number label = vx_number_load(entries + (size_t)i * size, labels->type);
        if (label.type == VOXCL_FLOAT64 && !(label.f == floor(label.f) && fabs(label.f) < 0x1p63))
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "it takes labels, and %g is not a whole number; make some with "
                           "threshold or otsu, and label",
                           label.f);
        labels->list[i] = label;
    }
    qsort(labels->list, (size_t)length, sizeof *labels->list, compare_numbers);
    for (int64_t i = 0; i < length; i++) {
        if (i > 0 && vx_number_compare(labels->list[i], labels->list[labels->count - 1]) == 0)
            continue;
        vx_number_store(entries + (size_t)labels->count * size, labels->type, labels->list[i]);
        labels->list[labels->count++] = labels->list[i];
    }
    return VOXCL_OK;
}

static voxcl_status list_labels(vx_job *job, label_set *labels)
{
    const int64_t size = (int64_t)voxcl_type_size(labels->type);
    const size_t mark = vx_job_mark(job);
    int64_t room = most_unlisted(&job->box), length;
    VX_TRY(collect(job, labels, room, &length));
    if (length > room) {
        vx_job_release(job, mark);
        VX_TRY(collect(job, labels, length, &length));
    }
    char *entries = vx_job_download(job, labels->device_list, 0, length * size);
    vx_job_release(job, mark);
    labels->list = vx_job_alloc(job, length, sizeof *labels->list);
    if (!entries || !labels->list)
        return vx_failed();
    VX_TRY(sort_labels(labels, entries, length));
    labels->device_list = vx_job_upload(job, entries, labels->count * size);
    return labels->device_list ? VOXCL_OK : vx_failed();
}

static voxcl_status find_labels(vx_job *job, label_set *labels)
{
    *labels = (label_set){.port = vx_job_input(job, 0), .first = vx_int(0)};
    labels->port.border = VX_CONSTANT;
    labels->type = vx_value_type(labels->port.type);
    if (vx_is_float(labels->type))
        return list_labels(job, labels);

    vx_summary range = {0};
    VX_TRY(vx_summarise(job, &labels->port, NULL, VX_FINITE_RANGE, &range));
    const uint64_t span = range.max.u - range.min.u;
    if (span >= (uint64_t)most_unlisted(&job->box))
        return list_labels(job, labels);
    labels->first = range.min;
    labels->count = (int64_t)span + 1;
    labels->device_list = vx_job_buffer(job, 0);
    return VOXCL_OK;
}

static voxcl_status launch_pass(vx_job *job, const label_set *labels, voxcl_buffer *records,
                                bool first)
{
    vx_code code = begin_code(job, labels, records, labels->list ? labels->count : 0, first);
    return vx_launch_blocks(job, &code, file, "measure", cover_of(job, labels));
}

static voxcl_status add_row(vx_job *job, vx_number label, const vx_record *record)
{
    vx_rows *rows = vx_job_rows(job);
    const voxcl_info *labels = vx_node_input(job->node, 0), *geometry = labels;
    const voxcl_info *intensity = job->node->input_count > 1 ? vx_node_input(job->node, 1) : NULL;
    if (intensity && !labels->has_spacing)
        geometry = intensity;
    vx_rows_put(rows, "label",
                vx_number_cast(label, labels->type == VOXCL_UINT64 ? VOXCL_UINT64 : VOXCL_INT64));
    vx_put_geometry(rows, record, geometry);
    if (intensity)
        vx_put_intensity(rows, record, intensity->type);
    vx_put_time(job);
    return vx_rows_end_row(rows, vx_record_count(record) > 0);
}

static voxcl_status run(vx_job *job)
{
    label_set labels;
    VX_TRY(find_labels(job, &labels));
    const voxcl_type intensity =
        job->node->input_count > 1 ? vx_node_input(job->node, 1)->type : VOXCL_NO_TYPE;
    const int64_t bytes = labels.count * (int64_t)sizeof(vx_record);
    voxcl_buffer *buffer = vx_job_zeros(job, bytes);
    VX_TRY(launch_pass(job, &labels, buffer, true));
    if (vx_is_float(intensity) || voxcl_type_size(intensity) == 8)
        VX_TRY(launch_pass(job, &labels, buffer, false));
    const vx_record *records = vx_job_download(job, buffer, 0, bytes);
    if (!records)
        return vx_failed();

    VX_TRY(add_row(job, vx_int(0), &(vx_record){0})); /* the header, for an image with no object */
    for (int64_t i = 0; i < labels.count; i++, labels.first.u++)
        if (vx_record_count(&records[i]) > 0)
            VX_TRY(add_row(job, labels.list ? labels.list[i] : labels.first, &records[i]));
    return VOXCL_OK;
}

/* The records are the table itself, whose length no plan can know: this allows for the usual. */
static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)node;
    return vx_summary_scratch(target) + most_unlisted(output) * ((int64_t)sizeof(vx_record) + 8);
}

static void explain(const vx_node *node, vx_text *text)
{
    const vx_box whole = vx_whole_box(vx_node_input(node, 0));
    vx_text_printf(text, "each object past %" PRId64 " adds %zu bytes to the memory below",
                   most_unlisted(&whole), sizeof(vx_record) + sizeof(uint64_t));
}

const vx_op vx_op_measure = {
    .name = "measure",
    .family = "tables",
    .summary = "Size, position and intensity of each labelled object",
    .details = "A row for each label that is present: label, count, volume, unit, centroid_x/y/z "
               "(as an index), world_x/y/z, start_x/y/z and stop_x/y/z (half-open); with intensity "
               "also min, max, mean, std (ddof 0) and sum; and t where there is time. unit is that "
               "of lengths: volume is in its cube, or its square in 2D. A NaN spoils the "
               "intensities of its own object. Every device gives the same digits.",
    .params = params,
    .kind = VX_REDUCTION,
    .gives_table = true,
    .infer = infer,
    .run = run,
    .scratch = scratch,
    .explain = explain,
};
