/* The steps that go through a window's offsets one by one. */
#include "ops/morphology/label_windows.h"

/* As label_windows.cl reads it. */
typedef struct offset {
    int32_t x, y, z, square;
} offset;

static int nearer_first(const void *a, const void *b)
{
    return ((const offset *)a)->square - ((const offset *)b)->square;
}

/* Gives the kernel the window's offsets, the nearest first, and a byte for each cell. */
static voxcl_status bind_window(vx_job *job, vx_code *code)
{
    const vx_stencil *stencil = job->node->state;
    const int64_t *before = stencil->before, cells = vx_stencil_cells(stencil);
    const int64_t size[3] = {vx_stencil_size(stencil, VOXCL_X), vx_stencil_size(stencil, VOXCL_Y),
                             vx_stencil_size(stencil, VOXCL_Z)};
    double *weights;
    VX_TRY(vx_window_cells(job, &weights));
    offset *offsets = vx_job_alloc(job, cells, sizeof *offsets);
    uint8_t *inside = vx_job_alloc(job, cells, 1);
    if (!offsets || !inside)
        return VOXCL_ERROR_MEMORY;
    int64_t count = 0;
    for (int64_t i = 0; i < cells; i++) {
        const int32_t x = (int32_t)(i % size[0] - before[0]),
                      y = (int32_t)(i / size[0] % size[1] - before[1]),
                      z = (int32_t)(i / size[0] / size[1] - before[2]);
        inside[i] = weights[i] != 0;
        if (inside[i])
            offsets[count++] = (offset){x, y, z, x * x + y * y + z * z};
    }
    qsort(offsets, (size_t)count, sizeof *offsets, nearer_first);
    vx_code_buffer(code, "offsets", VOXCL_INT32,
                   vx_job_upload(job, offsets, count * (int64_t)sizeof *offsets), false);
    vx_code_buffer(code, "cells", VOXCL_UINT8, vx_job_upload(job, inside, cells), false);
    vx_code_scalar(code, "count", VOXCL_INT32, vx_int(count));
    vx_code_triple(code, "window", "before", before);
    vx_code_triple(code, "window", "size", size);
    return VOXCL_OK;
}

/* `code` has any ports but the keys and the result. */
static voxcl_status launch(vx_job *job, vx_code *code, const char *kernel, vx_border border)
{
    const vx_stencil *stencil = job->node->state;
    vx_port keys = vx_job_input(job, 0);
    const vx_port to = vx_job_output(job, 0);
    keys.border = border;
    keys.fill = vx_uint(0);
    vx_code_read(code, "src", &keys, keys.type);
    vx_code_write(code, "dst", &to, keys.type);
    vx_code_define_type(code, "KEY", keys.type);
    vx_code_define(code, "SAMPLES", keys.channels);
    if (bind_window(job, code) != VOXCL_OK) {
        vx_code_free(code);
        return vx_failed();
    }
    vx_cover cover = vx_cover_of(&job->box, keys.channels);
    cover.cost = 2 * vx_stencil_cells(stencil);
    return vx_launch_vectors(job, code, "ops/morphology/label_windows.cl", kernel, cover);
}

static voxcl_status run_nearest(vx_job *job)
{
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 1);
    return launch(job, &code, "nearest_in_window", VX_CONSTANT);
}

static voxcl_status run_majority(vx_job *job)
{
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 1);
    return launch(job, &code, "majority", ((const vx_stencil *)job->node->state)->border);
}

static voxcl_status run_closing(vx_job *job)
{
    const int last = job->node->input_count - 1;
    const vx_port least = vx_job_input(job, last - 1), greatest = vx_job_input(job, last);
    vx_code code = vx_job_code(job, 1);
    vx_code_read(&code, "least", &least, least.type);
    vx_code_read(&code, "greatest", &greatest, least.type);
    vx_code_triple(&code, "image", "size", vx_node_input(job->node, 0)->shape);
    return launch(job, &code, "close_between", VX_CONSTANT);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    const vx_window *window = node->state;
    node->inputs[1].on_host = window->is_footprint;
    return vx_stencil_check_cells(&window->stencil);
}

/* A closing reads all of each window that covers a voxel. */
static vx_region closing_region(const vx_node *node, int input, const vx_box *output)
{
    vx_region region = {*output, VX_CONSTANT};
    for (int axis = 0; axis < 3 && input == 0; axis++) {
        region.box.start[axis] -= vx_stencil_size(node->state, axis) - 1;
        region.box.stop[axis] += vx_stencil_size(node->state, axis) - 1;
    }
    return region;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    return vx_stencil_cells(node->state) * (int64_t)(sizeof(offset) + 1);
}

#define SHARED                                                                                     \
    .kind = VX_STENCIL, .many_frames = true, .state_size = sizeof(vx_window), .infer = infer,      \
    .scratch = scratch, .explain = vx_stencil_explain

static const vx_op nearest_op = {"nearest label", SHARED, .region = vx_stencil_region,
                                 .run = run_nearest};
static const vx_op majority_op = {"majority", SHARED, .region = vx_stencil_region,
                                  .run = run_majority};
static const vx_op closing_op = {"close labels", SHARED, .region = closing_region,
                                 .run = run_closing};

vx_result *vx_nearest_in_footprint(vx_builder *builder, vx_result *keys, const vx_window *window,
                                   vx_result *footprint)
{
    return vx_step(builder, &nearest_op, window, keys, footprint);
}

vx_result *vx_majority(vx_builder *builder, vx_result *keys, const vx_window *window)
{
    return vx_step(builder, &majority_op, window, keys);
}

vx_result *vx_close_between(vx_builder *builder, vx_result *keys, const vx_window *window,
                            vx_result *footprint, vx_result *least, vx_result *greatest)
{
    return footprint ? vx_step(builder, &closing_op, window, keys, footprint, least, greatest)
                     : vx_step(builder, &closing_op, window, keys, least, greatest);
}
