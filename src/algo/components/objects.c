/* Only the values tell whether an image is binary, so both readings are built, and a table chooses
 * between them when the work runs. */
#include "algo/components/objects.h"

#include "algo/common/exact.h"
#include "algo/reduce/reduce.h"

static voxcl_status add_foreground(vx_job *tile, void *range)
{
    const vx_port image = vx_tile_input(tile, 0);
    return vx_summarise(tile, &image, &image, VX_FINITE_RANGE, range);
}

static voxcl_status run_test(vx_job *job)
{
    vx_summary range = {0};
    VX_TRY(vx_job_scan(job, VX_READS, add_foreground, &range));
    const bool binary =
        range.count > 0 && range.skipped == 0 && vx_number_compare(range.min, range.max) == 0;
    vx_rows_put(vx_job_rows(job), "binary", vx_int(binary));
    return vx_rows_end_row(vx_job_rows(job), true);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    (void)node, (void)tile;
    return vx_summary_scratch(target);
}

static const vx_op test_op = {
    .name = "is binary",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .spans_time = true,
    .many_frames = true,
    .scans = 1,
    .run = run_test,
    .scratch = scratch,
};

static voxcl_status infer_choice(vx_node *node, const void *args)
{
    (void)args;
    vx_node_output(node)->type = *(const voxcl_type *)node->state;
    vx_node_output(node)->role = VOXCL_LABELS;
    return VOXCL_OK;
}

static vx_formula choice_formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)node, (void)frame;
    return (vx_formula){
        .file = "algo/components/objects.cl",
        .scalars = {{VOXCL_INT32, vx_column_number(vx_rows_find(table, "binary"), 0)}}};
}

/* The second image if the table says binary, and else the first. The state is the result's type. */
static const vx_op choice_op = {
    .name = "choose objects",
    .kind = VX_POINT,
    .state_size = sizeof(voxcl_type),
    .infer = infer_choice,
    .formula = choice_formula,
};

/* A type that holds both the values of `type`, if they are whole, and a count of objects. */
static voxcl_type type_for_objects(voxcl_type type)
{
    if (vx_is_float(type))
        return VOXCL_INT64;
    return voxcl_type_size(type) == 8 ? type : vx_is_unsigned(type) ? VOXCL_UINT32 : VOXCL_INT32;
}

vx_result *vx_integer_labels(vx_builder *b, vx_result *image)
{
    return image && vx_is_float(image->info.type)
               ? vx_cast_exactly(b, image, VOXCL_INT64, VX_WHOLE_NUMBERS)
               : image;
}

vx_result *vx_objects_of(vx_builder *b, vx_result *image, vx_connectivity connectivity,
                         vx_result **binary)
{
    *binary = NULL;
    if (!image || vx_require_one_channel(&image->info) != VOXCL_OK)
        return NULL;
    const voxcl_type own = image->info.type, type = type_for_objects(own);
    if (image->info.role == VOXCL_LABELS)
        return vx_integer_labels(b, image);
    vx_result *components =
        vx_components_of(b, image, (vx_components){connectivity, .painting = VX_NUMBERS});
    if (image->info.role == VOXCL_MASK)
        return components;
    *binary = vx_step(b, &test_op, NULL, image);
    if (vx_is_float(own)) /* a mask's one value need not be whole */
        image = vx_cast_exactly(
            b, vx_step(b, &choice_op, &own, image, vx_foreground(b, image), *binary), type,
            VX_WHOLE_NUMBERS);
    return vx_step(b, &choice_op, &type, image, components, *binary);
}
