#include "ops/morphology/heights.h"

#include <math.h>

#include "algo/common/real.h"
#include "algo/footprint/cells.h"
#include "base/samples.h"

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    node->inputs[1].on_host = true;
    vx_give_real(node);
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const vx_stencil *stencil = job->node->state;
    const voxcl_type type = vx_job_real_type(job);
    vx_cell_list cells;
    VX_TRY(vx_list_cells(job, stencil->fold == VX_MAX, -INFINITY, &cells));
    if (cells.count == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "heights: all are -inf, which leaves no window");
    void *heights = vx_job_alloc(job, cells.count, voxcl_type_size(type));
    if (!heights)
        return VOXCL_ERROR_MEMORY;
    vx_convert(heights, type, cells.values, VOXCL_FLOAT64, (size_t)cells.count, VX_UNSCALED);

    vx_port from = vx_job_input(job, 0);
    const vx_port to = vx_job_output(job, 0);
    from.border = stencil->border;
    from.fill = stencil->fill;
    vx_code code = vx_real_code(job);
    vx_code_read(&code, "src", &from, type);
    vx_code_write(&code, "dst", &to, type);
    vx_code_define(&code, "SAMPLES", from.channels);
    vx_bind_cells(job, &code, &cells);
    vx_code_buffer(&code, "heights", type,
                   vx_job_upload(job, heights, cells.count * (int64_t)voxcl_type_size(type)),
                   false);
    vx_code_real(&code, job, "sign", stencil->fold == VX_MAX ? -1 : 1);
    vx_code_triple(&code, "reach", "before", stencil->before);
    vx_code_triple(&code, "reach", "after", stencil->after);
    vx_cover cover = vx_cover_of(&job->box, from.channels);
    cover.cost = 4 * cells.count;
    return vx_launch_vectors(job, &code, "ops/morphology/heights.cl", "fold_with_heights", cover);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    return vx_cells_scratch(node->state) + vx_stencil_cells(node->state) * (int64_t)sizeof(double);
}

static const vx_op heights_op = {
    .name = "fold with heights",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(vx_stencil),
    .infer = infer,
    .region = vx_stencil_region,
    .run = run,
    .scratch = scratch,
    .explain = vx_stencil_explain,
};

vx_result *vx_fold_with_heights(vx_builder *builder, vx_result *image, const vx_stencil *stencil,
                                vx_result *heights)
{
    return vx_step(builder, &heights_op, stencil, image, heights);
}
