/* A plan in words. */
#include <inttypes.h>

#include "plan/plan.h"

void vx_text_add_stage(vx_text *text, const vx_plan *plan, const vx_stage *stage)
{
    for (int i = 0; i < stage->task_count; i++) {
        vx_text_add(text, i ? " + " : "");
        vx_text_add(text, plan->tasks.items[stage->tasks[i]].node->op->name);
    }
}

static void add_outputs(vx_text *text, const vx_plan *plan, const vx_task *task)
{
    for (int i = 0; i < vx_output_count(task->node); i++) {
        const vx_value *value = &plan->values.items[task->outputs + i];
        vx_text_add(text, i ? ", and " : " -> ");
        if (value->info)
            vx_text_add_info(text, value->info);
        else
            vx_text_add(text, "a table");
    }
}

static void add_details(vx_text *text, const vx_node *node)
{
    if (!node->op->explain)
        return;
    vx_text_printf(text, "     %s: ", node->op->name);
    node->op->explain(node, text);
    vx_text_add(text, "\n");
}

void vx_text_add_plan(vx_text *text, const vx_plan *plan, const vx_target *target)
{
    for (size_t s = 0; s < plan->stages.count; s++) {
        const vx_stage *stage = &plan->stages.items[s];
        vx_text_printf(text, "%3zu. ", s + 1);
        vx_text_add_stage(text, plan, stage);
        vx_text_add(text, stage->task_count > 1 ? " (fused)" : "");
        add_outputs(text, plan, vx_stage_last(plan, stage));
        vx_text_add(text, "\n");
        for (int i = 0; i < stage->task_count; i++)
            add_details(text, plan->tasks.items[stage->tasks[i]].node);
    }
    vx_text_printf(text, "kernels: %s-shaped\ntiles: 1\ndevice memory: at most ",
                   target->cpu_shape ? "CPU" : "GPU");
    vx_text_add_size(text, (uint64_t)plan->peak_bytes);
    vx_text_printf(text, " (%" PRId64 " bytes)\n", plan->peak_bytes);
}
