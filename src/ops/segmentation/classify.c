/* Comparing an image with the thresholds in a table. With one threshold for each time point that is
 * a point operation, which can fuse; any more are passed in a buffer. */
#include "ops/point/threshold.h"
#include "ops/segmentation/find_thresholds.h"

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    const vx_threshold_rule *rule = node->state;
    vx_node_output(node)->type = VOXCL_UINT8;
    vx_node_output(node)->role = rule->method == VX_BY_MULTI_OTSU ? VOXCL_LABELS : VOXCL_MASK;
    return VOXCL_OK;
}

static vx_interval above_row(const vx_node *node, const vx_rows *table, int64_t row)
{
    vx_interval above = vx_interval_all(vx_node_input(node, 0)->type);
    vx_interval_limit(&above, vx_column_number(vx_rows_find(table, "threshold"), (size_t)row), 1,
                      true);
    return above;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    const vx_interval above = above_row(node, table, frame);
    return vx_threshold_formula(&above, VOXCL_UINT8, vx_int(1), vx_int(0));
}

static const vx_op one_threshold_op = {
    .name = "threshold",
    .kind = VX_POINT,
    .state_size = sizeof(vx_threshold_rule),
    .infer = infer,
    .formula = formula,
};

static int64_t threshold_count(const vx_node *node, const vx_box *box)
{
    const vx_threshold_rule *rule = node->state;
    return (rule->classes - 1) * (rule->slices ? vx_box_size(box, VOXCL_Z) : 1);
}

/* Both ends of the interval above each threshold. */
static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target;
    return threshold_count(node, output) * 2 * (int64_t)sizeof(double);
}

static voxcl_status run(vx_job *job)
{
    const vx_threshold_rule *rule = job->node->state;
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    const voxcl_type type = vx_value_type(from.type);
    const vx_box whole = vx_whole_box(vx_node_input(job->node, 0));
    const int64_t count = threshold_count(job->node, &job->box),
                  size = (int64_t)voxcl_type_size(type);
    const int64_t slice_pitch = rule->slices ? rule->classes - 1 : 0;
    const int64_t frame_pitch = threshold_count(job->node, &whole);
    const int64_t first_row = job->frame * frame_pitch + job->box.start[VOXCL_Z] * slice_pitch;
    char *ends = vx_job_alloc(job, 2 * count * job->frames, (size_t)size);
    for (int64_t i = 0; ends && i < count * job->frames; i++) {
        const vx_interval above = above_row(job->node, vx_job_table(job, 1),
                                            first_row + i / count * frame_pitch + i % count);
        vx_number_store(ends + 2 * i * size, type, above.lower);
        vx_number_store(ends + (2 * i + 1) * size, type, above.upper);
    }
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "src", &from, type);
    vx_code_write(&code, "dst", &to, VOXCL_UINT8);
    vx_code_define_type(&code, "VALUE", type);
    vx_code_define(&code, "FLOATS", vx_is_float(type));
    vx_code_frame_buffer(&code, "ends", type,
                         vx_job_upload(job, ends, 2 * count * job->frames * size), false,
                         2 * count);
    vx_code_scalar(&code, "thresholds", VOXCL_INT32, vx_int(rule->classes - 1));
    vx_code_scalar(&code, "slice_pitch", VOXCL_INT32, vx_int(slice_pitch));
    vx_code_scalar(&code, "first_slice", VOXCL_INT64, vx_int(job->box.start[VOXCL_Z]));
    return vx_launch_vectors(job, &code, "ops/segmentation/classify.cl", "classify",
                             vx_cover_of(&job->box, 1));
}

static const vx_op many_thresholds_op = {
    .name = "classify",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(vx_threshold_rule),
    .infer = infer,
    .region = vx_same_box,
    .run = run,
    .scratch = scratch,
};

vx_result *vx_classify(vx_builder *builder, vx_result *image, vx_result *thresholds,
                       const vx_threshold_rule *rule)
{
    const bool one = rule->classes == 2 && !rule->slices;
    return vx_step(builder, one ? &one_threshold_op : &many_thresholds_op, rule, image, thresholds);
}
