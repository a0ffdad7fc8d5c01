#include "ops/op.h"

#include <inttypes.h>
#include <math.h>

const char *const vx_border_names[] = {"nearest", "constant", "reflect", "mirror", "wrap", NULL};

void vx_give_real(vx_node *node)
{
    voxcl_info *output = vx_node_output(node);
    output->type = vx_real_type(output->type);
    if (output->role == VOXCL_MASK || output->role == VOXCL_LABELS)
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
                   "it takes one channel, and the image has %" PRId64
                   "; pick one with channel, or mix them with gray",
                   info->shape[VOXCL_C]);
}

voxcl_status vx_check_companion(const voxcl_info *image, const voxcl_info *other)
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

voxcl_status vx_add_companion(vx_node *node, const vx_args *args, int index)
{
    vx_result *other = args->at[index].result;
    const char *name = args->params[index].name;
    VX_TRY(vx_blame(vx_check_companion(vx_node_input(node, 0), &other->info), name));
    if (node->images.count > 0)
        VX_TRY(vx_blame(vx_join_grid(vx_node_output(node), &other->info), name));
    return vx_node_add_input(node, other, false);
}

void vx_put_time(vx_job *job)
{
    if (vx_has_axis(vx_node_input(job->node, 0), VOXCL_T))
        vx_rows_put(vx_job_rows(job), "t", vx_int(job->frame));
}
