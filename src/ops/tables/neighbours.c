#include "algo/components/objects.h"
#include "algo/measure/object_list.h"
#include "algo/measure/pairs.h"
#include "base/vector.h"

/* Of a voxel's face across an axis: an area, or in 2D a length. */
static double face_size(const voxcl_info *image, int axis)
{
    if (vx_has_axis(image, VOXCL_Z) && vx_is_sheared(image, VX_XYZ))
        return vx_length(
            vx_cross(vx_voxel_step(image, (axis + 1) % 3), vx_voxel_step(image, (axis + 2) % 3)));
    double size = 1;
    for (voxcl_axis other = 0; other < 3; other++)
        size *= (int)other != axis && vx_has_axis(image, other) ? image->spacing[other] : 1;
    return size;
}

static voxcl_status add_row(vx_job *job, const vx_label_pair *pair, const double sizes[3])
{
    const voxcl_info *image = vx_node_input(job->node, 0);
    uint64_t faces = 0;
    double contact = 0;
    for (int axis = 0; axis < 3; axis++) {
        faces += pair->counts[axis];
        contact += (double)pair->counts[axis] * sizes[axis];
    }
    vx_rows *rows = vx_job_rows(job);
    vx_put_label(rows, "label", vx_from_sort_key(pair->keys[0], image->type), image->type);
    vx_put_label(rows, "other", vx_from_sort_key(pair->keys[1], image->type), image->type);
    vx_rows_put(rows, "faces", vx_int((int64_t)faces));
    vx_rows_put(rows, "contact", vx_double(contact));
    vx_rows_put_text(rows, "unit", image->has_spacing ? image->unit : "");
    vx_put_time(job);
    return vx_rows_end_row(rows, faces > 0);
}

static voxcl_status list_neighbours(vx_job *job, vx_label_pairs *pairs)
{
    const voxcl_info *image = vx_node_input(job->node, 0);
    const double sizes[3] = {face_size(image, 0), face_size(image, 1), face_size(image, 2)};
    VX_TRY(vx_find_contacts(job, 0, pairs));
    VX_TRY(add_row(job, &(vx_label_pair){0}, sizes)); /* the header, for an image with no pair */
    for (size_t i = 0; i < pairs->count; i++)
        VX_TRY(add_row(job, &pairs->items[i], sizes));
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    vx_label_pairs pairs = {0};
    const voxcl_status status = list_neighbours(job, &pairs);
    free(pairs.items);
    return status;
}

static vx_region region(const vx_node *node, int input, const vx_box *tile)
{
    (void)node, (void)input;
    vx_region needed = {*tile, VX_CONSTANT};
    for (int axis = 0; axis < 3; axis++)
        needed.box.start[axis]--;
    return needed;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    (void)node, (void)target;
    return vx_pairs_scratch(tile);
}

static const vx_op contacts_op = {
    .name = "neighbours",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .scans = 1,
    .region = region,
    .run = run,
    .scratch = scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *args)
{
    (void)args;
    if (vx_require_one_channel(&input->info) != VOXCL_OK)
        return NULL;
    return vx_step(b, &contacts_op, NULL, vx_integer_labels(b, input));
}

const vx_op vx_op_neighbours = {
    .name = "neighbours",
    .family = "tables",
    .summary = "Which objects touch, and over what area",
    .details =
        "A row for each pair of labels whose voxels share a face: label, other (the higher of the "
        "two), faces (how many), contact (their area, or their length in 2D), unit (that of "
        "lengths), and t where there is time. The background is no one's neighbour. For objects "
        "that are only near each other, dilate the labels first.",
    .kind = VX_COMPOSITE,
    .gives_table = true,
    .compose = compose,
};
