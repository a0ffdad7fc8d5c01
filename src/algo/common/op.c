#include "algo/common/op.h"

#include <inttypes.h>
#include <math.h>

const char *const vx_border_names[] = {"nearest", "constant", "reflect", "mirror", "wrap", NULL};

void vx_give_real(vx_node *node)
{
    voxcl_info *output = vx_node_output(node);
    output->type = vx_real_type(output->type);
    if (vx_is_segmentation(output))
        output->role = VOXCL_INTENSITY;
}

voxcl_status vx_check_fill(vx_number fill, voxcl_type type)
{
    const double real = vx_number_to_double(fill);
    if (vx_is_float(type) ||
        (!isnan(real) && vx_number_compare(vx_number_cast(fill, type), fill) == 0))
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "fill: %s cannot hold %g; start with cast to a type that can",
                   voxcl_type_name(type), real);
}

voxcl_status vx_require_one_channel(const voxcl_info *info)
{
    if (info->shape[VOXCL_C] == 1)
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT,
                   "it takes one channel, and the image has %" PRId64 "; pick one with channel%s",
                   info->shape[VOXCL_C],
                   info->role == VOXCL_COLOUR ? ", or mix them with gray" : "");
}

void vx_note_fill(vx_node *node, vx_number fill)
{
    const double value = vx_number_to_double(fill);
    if (vx_node_output(node)->role == VOXCL_MASK && value != 0 && value != 1)
        vx_node_output(node)->role = VOXCL_INTENSITY;
}

vx_result *vx_foreground(vx_builder *builder, vx_result *image)
{
    return vx_call(builder, "calc", image, {"expr", .text = "!!a"});
}

vx_box vx_halve_box(vx_box *box)
{
    int axis = VOXCL_Z;
    while (axis > VOXCL_X && vx_box_size(box, axis) == 1)
        axis--;
    const int64_t half = vx_round_up(vx_box_size(box, axis) / 2, axis ? 1 : VX_ROW_ALIGNMENT);
    vx_box rest = *box;
    rest.start[axis] = box->stop[axis] = box->start[axis] + half;
    return rest;
}

vx_region vx_same_box(const vx_node *node, int input, const vx_box *output)
{
    (void)node, (void)input;
    return (vx_region){.box = *output};
}

static voxcl_status check_companion(const voxcl_info *image, const voxcl_info *other)
{
    VX_TRY(vx_check_same_grid(image, other));
    const int64_t ours = image->shape[VOXCL_T], theirs = other->shape[VOXCL_T];
    if (theirs != 1 && theirs != ours)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it has %" PRId64 " time points, and the image has %" PRId64
                       "; pick one with frame",
                       theirs, ours);
    return vx_require_one_channel(other);
}

vx_result *vx_companion(vx_builder *builder, const vx_result *image, const void *args,
                        vx_result *const *field)
{
    vx_result *other = vx_stack_like(builder, *field, &image->info);
    const voxcl_status status = other ? check_companion(&image->info, &other->info) : vx_failed();
    return vx_add_context(status, vx_param_of(args, field)->name) == VOXCL_OK ? other : NULL;
}

voxcl_status vx_add_companion(vx_node *node, const void *args, vx_result *const *field)
{
    vx_builder builder = {0};
    vx_result *other = vx_companion(&builder, node->inputs[0].result, args, field);
    const voxcl_status status = vx_node_add_input(node, other, false);
    vx_builder_finish(&builder, NULL);
    if (status != VOXCL_OK || node->images.count == 0)
        return status;
    return vx_join_grid(vx_node_output(node), vx_node_input(node, node->input_count - 1));
}

void vx_put_time(vx_job *job)
{
    if (vx_has_axis(vx_node_input(job->node, 0), VOXCL_T))
        vx_rows_put(vx_job_rows(job), "t", vx_int(job->frame));
}
