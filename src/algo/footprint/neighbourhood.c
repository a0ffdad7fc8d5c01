#include "algo/footprint/neighbourhood.h"

#include "algo/footprint/cells.h"

static int64_t voxels_of(const voxcl_info *image)
{
    return image->shape[VOXCL_X] * image->shape[VOXCL_Y] * image->shape[VOXCL_Z];
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    voxcl_info *output = vx_node_output(node);
    VX_TRY(vx_require_one_channel(output));
    if (voxels_of(output) >= UINT32_MAX)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                       "footprint: it takes fewer than 2^32 voxels; use connectivity, or crop");
    node->inputs[1].on_host = true;
    output->type = VOXCL_UINT32;
    output->role = VOXCL_LABELS;
    return VOXCL_OK;
}

/* A connection holds both ways, so of a cell and its opposite one is enough. The cells before the
 * centre are dropped where their opposites are present, as they are in a symmetric footprint. */
static void drop_opposites(vx_cell_list *cells)
{
    int64_t dropped = 0;
    for (int64_t last = cells->count - 1; dropped < last; dropped++, last--) {
        const int32_t *a = cells->offsets[dropped], *b = cells->offsets[last];
        if (a[0] != -b[0] || a[1] != -b[1] || a[2] != -b[2])
            break;
    }
    cells->offsets += dropped;
    cells->count -= dropped;
}

static voxcl_status run(vx_job *job)
{
    static const char *const kernels[] = {"start_sets", "join_neighbours", "name_sets"};
    const voxcl_info *image = vx_node_input(job->node, 0);
    const voxcl_type type = vx_value_type(image->type);
    vx_cell_list cells;
    VX_TRY(vx_list_cells(job, false, 0, &cells));
    drop_opposites(&cells);
    vx_port from = vx_job_input(job, 0);
    const vx_port to = vx_job_output(job, 0);
    from.border = VX_CONSTANT;
    from.fill = vx_int(0);
    voxcl_buffer *parents = vx_job_buffer(job, voxels_of(image) * (int64_t)sizeof(uint32_t));

    for (size_t i = 0; i < VX_COUNT(kernels); i++) {
        const size_t mark = vx_job_mark(job);
        vx_code code = vx_job_code(job, 1);
        vx_code_read(&code, "src", &from, type);
        vx_code_write(&code, "dst", &to, VOXCL_UINT32);
        vx_code_define_type(&code, "T", type);
        vx_code_define(&code, "BY_VALUE", image->role == VOXCL_LABELS);
        vx_code_buffer(&code, "parents", VOXCL_UINT32, parents, true);
        vx_code_triple(&code, "image", "size", image->shape);
        vx_bind_cells(job, &code, &cells);
        vx_cover cover = vx_cover_of(&job->box, 1);
        cover.cost = 16 * (cells.count + 1);
        VX_TRY(vx_launch_vectors(job, &code, "algo/footprint/neighbourhood.cl", kernels[i], cover));
        vx_job_release(job, mark);
    }
    return VOXCL_OK;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    return voxels_of(vx_node_input(node, 0)) * (int64_t)sizeof(uint32_t) +
           vx_cells_scratch(node->state);
}

static const vx_op first_voxels_op = {
    .name = "join neighbours",
    .kind = VX_GLOBAL,
    .state_size = sizeof(vx_stencil),
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

vx_result *vx_first_voxels(vx_builder *builder, vx_result *image, const void *args,
                           vx_result *const *footprint)
{
    vx_stencil stencil = {0};
    if (vx_stencil_size_like(&stencil, args, footprint, &image->info, false, false) != VOXCL_OK)
        return NULL;
    return vx_step(builder, &first_voxels_op, &stencil, image, *footprint);
}
