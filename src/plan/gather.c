/* From the graph to tasks in order, and from the boxes that are wanted to those that are needed. */
#include "graph/layout.h"
#include "plan/plan.h"

/* During the walk, a node's mark is its task plus 1, and a computed result's is its value plus 1.
 */

static voxcl_status add_value(vx_plan *plan, const voxcl_info *info, int task)
{
    return VX_PUSH(plan->values, (vx_value){.info = info, .task = task, .last_stage = VX_NONE});
}

static void attach(vx_plan *plan, int value, vx_result *result)
{
    if (!plan->values.items[value].result)
        plan->values.items[value].result = vx_result_retain(result);
}

/* The value of a result that is computed already, or whose node has its task. */
static voxcl_status find_value(vx_plan *plan, vx_result *result, int *value)
{
    if (result->node) {
        const int outputs = plan->tasks.items[result->node->mark - 1].outputs;
        *value = outputs + result->output;
        if (result->values && result->values->node == result->node)
            attach(plan, outputs + result->values->output, result->values);
    } else {
        if (!result->mark) {
            VX_TRY(add_value(plan, result->is_table ? NULL : &result->info, VX_NONE));
            result->mark = (int)plan->values.count;
        }
        *value = result->mark - 1;
    }
    attach(plan, *value, result);
    return VOXCL_OK;
}

static voxcl_status add_task(vx_plan *plan, vx_node *node)
{
    vx_task task = {.node = node};
    for (int i = 0; i < node->input_count; i++) {
        VX_TRY(find_value(plan, node->inputs[i].result, &task.inputs[i]));
        plan->values.items[task.inputs[i]].uses++;
    }
    task.outputs = (int)plan->values.count;
    for (size_t i = 0; i < (size_t)vx_output_count(node); i++)
        VX_TRY(add_value(plan, i < node->images.count ? &node->images.items[i] : NULL,
                         (int)plan->tasks.count));
    VX_TRY(VX_PUSH(plan->tasks, task));
    vx_node_retain(node)->mark = (int)plan->tasks.count;
    return VOXCL_OK;
}

static vx_node *first_unplanned_input(const vx_node *node)
{
    for (int i = 0; i < node->input_count; i++) {
        vx_node *parent = node->inputs[i].result->node;
        if (parent && !parent->mark)
            return parent;
    }
    return NULL;
}

/* Depth first, which finishes one branch before it starts the next and so keeps few images alive.
 */
static voxcl_status add_tasks(vx_plan *plan, vx_node *last)
{
    VX_LIST(vx_node *) path = {0};
    voxcl_status status = last && !last->mark ? VX_PUSH(path, last) : VOXCL_OK;
    while (status == VOXCL_OK && path.count > 0) {
        vx_node *parent = first_unplanned_input(path.items[path.count - 1]);
        status = parent ? VX_PUSH(path, parent) : add_task(plan, path.items[--path.count]);
    }
    free(path.items);
    return status;
}

static voxcl_status walk(vx_plan *plan, vx_want *wants, size_t count)
{
    voxcl_status status = VOXCL_OK;
    vx_graph_lock();
    for (size_t i = 0; status == VOXCL_OK && i < count; i++) {
        status = add_tasks(plan, wants[i].result->node);
        if (status == VOXCL_OK)
            status = find_value(plan, wants[i].result, &wants[i].value);
    }
    for (size_t i = 0; i < plan->tasks.count; i++)
        plan->tasks.items[i].node->mark = 0;
    for (size_t i = 0; i < plan->values.count; i++)
        if (plan->values.items[i].result)
            plan->values.items[i].result->mark = 0;
    vx_graph_unlock();
    return status;
}

/* The smallest box inside the image from which the border rule can supply all of `region`. */
static vx_box cover(const vx_region *region, const voxcl_info *info)
{
    vx_box box;
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        const int64_t n = info->shape[axis];
        int64_t start = region->box.start[axis], stop = region->box.stop[axis];
        const int64_t under = -start, over = stop - n;
        if (region->border == VX_WRAP && (under > 0 || over > 0)) {
            start = 0;
            stop = n;
        } else if (region->border == VX_REFLECT || region->border == VX_MIRROR) {
            stop = vx_max(stop, under + 1);
            start = vx_min(start, n - over - 1);
        }
        box.start[axis] = vx_clamp(start, 0, n - 1);
        box.stop[axis] = vx_clamp(stop, 1, n);
    }
    return box;
}

static void need(vx_value *value, vx_box box)
{
    box.start[VOXCL_X] -= box.start[VOXCL_X] % VX_ROW_ALIGNMENT;
    value->box = vx_box_join(value->box, &box);
}

/* A task that fills a table, or has no region to speak of, is done whole. */
static void choose_box(vx_plan *plan, vx_task *task)
{
    const vx_node *node = task->node;
    vx_value *outputs = &plan->values.items[task->outputs];
    const bool local = node->op->kind == VX_POINT || node->op->region;
    if (local && !node->has_table &&
        !node->op->sweeps) { /* its images share one grid, and are made together */
        for (size_t i = 0; i < node->images.count; i++)
            if (vx_box_voxels(&outputs[i].box) > 0)
                task->box = vx_box_join(task->box, &outputs[i].box);
        for (size_t i = 0; i < node->images.count; i++)
            outputs[i].box = task->box;
        return;
    }
    for (size_t i = 0; i < node->images.count; i++)
        outputs[i].box = vx_whole_box(outputs[i].info);
    task->box = node->images.count ? outputs->box : vx_whole_box(vx_node_input(node, 0));
}

static void need_inputs(vx_plan *plan, const vx_task *task)
{
    const vx_node *node = task->node;
    for (int i = 0; i < node->input_count; i++) {
        vx_value *input = &plan->values.items[task->inputs[i]];
        if (!input->info)
            continue;
        vx_region region = {.box = vx_whole_box(input->info)};
        if (node->op->region && !node->inputs[i].on_host)
            region = node->op->region(node, i, &task->box);
        else if (node->op->kind == VX_POINT)
            region.box = task->box;
        need(input, cover(&region, input->info));
        input->on_device |= !node->inputs[i].on_host;
    }
}

voxcl_status vx_plan_gather(vx_plan *plan, vx_want *wants, size_t count)
{
    VX_TRY(walk(plan, wants, count));
    for (size_t i = 0; i < count; i++) {
        vx_value *value = &plan->values.items[wants[i].value];
        value->wanted = true;
        if (value->info)
            need(value, wants[i].box);
    }
    for (size_t i = plan->tasks.count; i-- > 0;) {
        vx_task *task = &plan->tasks.items[i];
        choose_box(plan, task);
        need_inputs(plan, task);
        for (size_t j = 0; j < task->node->images.count; j++)
            plan->values.items[(size_t)task->outputs + j].on_device = true;
    }
    return VOXCL_OK;
}

void vx_plan_free(vx_plan *plan)
{
    for (size_t i = 0; i < plan->values.count; i++)
        vx_result_release(plan->values.items[i].result);
    for (size_t i = 0; i < plan->tasks.count; i++)
        vx_node_release(plan->tasks.items[i].node);
    free(plan->values.items);
    free(plan->tasks.items);
    free(plan->stages.items);
    *plan = (vx_plan){0};
}
