/* What a box of one image needs of another. */
#include <inttypes.h>

#include "plan/plan.h"

voxcl_status vx_box_of_caller(const voxcl_info *info, const int64_t *start, const int64_t *size,
                              vx_box *box)
{
    if (!start || !size)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the box's start or size is NULL");
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        if (start[axis] < 0 || size[axis] < 1 || size[axis] > info->shape[axis] - start[axis])
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "a box of %" PRId64 " at %c = %" PRId64
                           " is not inside the image's %" PRId64,
                           size[axis], VX_AXIS_LETTERS[axis], start[axis], info->shape[axis]);
        box->start[axis] = start[axis];
        box->stop[axis] = start[axis] + size[axis];
    }
    return VOXCL_OK;
}

/* `follows` marks the values that depend on the source. */
static voxcl_status check_local(const vx_plan *plan, bool *follows)
{
    for (size_t t = 0; t < plan->tasks.count; t++) {
        const vx_task *task = &plan->tasks.items[t];
        bool reached = false;
        for (int i = 0; i < task->node->input_count; i++)
            reached |= follows[task->inputs[i]];
        if (reached && !vx_is_local(task->node))
            return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                           "%s is global: each part of its result depends on the whole image",
                           task->node->op->name);
        for (int i = 0; i < vx_output_count(task->node); i++)
            follows[task->outputs + i] |= reached;
    }
    return VOXCL_OK;
}

static voxcl_status find_need(const vx_plan *plan, const vx_result *source, vx_box *need)
{
    bool *follows = vx_alloc(plan->values.count, sizeof *follows);
    if (!follows)
        return VOXCL_ERROR_MEMORY;
    for (size_t i = 0; i < plan->values.count; i++)
        if ((follows[i] = plan->values.items[i].result == source))
            *need = vx_value_inside(&plan->values.items[i]);
    const voxcl_status status = check_local(plan, follows);
    free(follows);
    return status;
}

voxcl_status voxcl_image_needs(voxcl_image *image, voxcl_image *source, const int64_t start[4],
                               const int64_t size[4], int64_t needed_start[4],
                               int64_t needed_size[4])
{
    if (!image || !source)
        return vx_failed();
    if (!needed_start || !needed_size)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the place for the needed box is NULL");
    vx_want want = {.result = &image->result};
    VX_TRY(vx_box_of_caller(&image->result.info, start, size, &want.box));
    vx_plan plan = {0};
    vx_box need = {0};
    voxcl_status status = vx_plan_gather(&plan, &want, 1);
    if (status == VOXCL_OK)
        status = find_need(&plan, &source->result, &need);
    vx_plan_free(&plan);
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        needed_start[axis] = need.start[axis];
        needed_size[axis] = vx_box_size(&need, axis);
    }
    return status;
}
