/* One pass of window_moments.cl for each axis that the box reaches along. */
#include "algo/stencil/window_moments.h"

#include <string.h>

#include "algo/common/real.h"

voxcl_status vx_moments_window(vx_node *node, const void *args, const vx_per_axis *radius,
                               const vx_edge *edge, bool slices)
{
    vx_stencil *stencil = node->state;
    double reach[3];
    VX_TRY(vx_args_radius(args, radius, vx_node_input(node, 0), slices, reach));
    *stencil = (vx_stencil){.fold = VX_MEAN, .separable = true};
    for (int axis = 0; axis < 3; axis++)
        stencil->before[axis] = stencil->after[axis] = (int64_t)(reach[axis] + VX_RADIUS_SLACK);
    return vx_stencil_set_border(stencil, args, edge);
}

static bool has_pass(const vx_stencil *stencil, int axis)
{
    return axis == VOXCL_X || stencil->before[axis] > 0;
}

static bool is_last_pass(const vx_stencil *stencil, int axis)
{
    return axis == VOXCL_Z || (!has_pass(stencil, VOXCL_Z) && !has_pass(stencil, axis + 1));
}

/* What a pass must give: the later ones read around the result's box. */
static vx_box box_of_pass(const vx_stencil *stencil, int axis, vx_box box)
{
    for (int later = axis + 1; later < 3; later++) {
        box.start[later] -= stencil->before[later];
        box.stop[later] += stencil->after[later];
    }
    return box;
}

/* A threshold at the mean needs no squares. */
static int images_between_passes(const vx_window_moments *s)
{
    return s->use == VX_ABOVE_MEAN ? 1 : 2;
}

int64_t vx_window_moments_scratch(const vx_node *node, const vx_target *target,
                                  const vx_box *output)
{
    const vx_window_moments *s = node->state;
    const voxcl_info *input = vx_node_input(node, 0);
    int64_t bytes = 0;
    for (int axis = 0; !is_last_pass(&s->stencil, axis); axis++) {
        vx_box box = box_of_pass(&s->stencil, axis, *output);
        box.stop[VOXCL_T] = box.start[VOXCL_T] + 1;
        if (has_pass(&s->stencil, axis))
            bytes +=
                vx_device_bytes(target, &box, input->shape[VOXCL_C], vx_real_type(input->type));
    }
    return bytes * images_between_passes(s);
}

static void bind_result(vx_job *job, vx_code *code)
{
    const vx_window_moments *s = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    vx_code_write(code, "dst", &to, to.type);
    vx_code_real(code, job, "k", s->k);
    vx_code_real(code, job, "range", s->range);
    vx_code_real(code, job, "offset", s->offset);
}

/* On a CPU a pass along y or z takes narrow blocks, so that a window's rows stay in the cache. */
static voxcl_status launch_pass(vx_job *job, vx_code *code, int axis, vx_cover cover)
{
    static const char file[] = "algo/stencil/window_moments.cl";
    static const int64_t blocks[3][3] = {[VOXCL_Y] = {256, 256, 1}, [VOXCL_Z] = {256, 8, 64}};
    cover.cost = 4 * vx_stencil_size(job->node->state, axis);
    if (!job->target->cpu_shape || axis == VOXCL_X)
        return vx_launch_vectors(job, code, file, "moments", cover);
    memcpy(cover.block, blocks[axis], sizeof cover.block);
    return vx_launch_blocks(job, code, file, "moments", cover);
}

voxcl_status vx_run_window_moments(vx_job *job)
{
    static const char *const read_as[] = {"sums", "squares"};
    static const char *const written_as[] = {"new_sums", "new_squares"};
    const vx_window_moments *s = job->node->state;
    const voxcl_type type = vx_job_real_type(job);
    vx_port from = vx_job_input(job, 0), between[2] = {0};
    from.border = s->stencil.border;
    from.fill = s->stencil.fill;
    int64_t cells = 1; /* of the windows so far */
    for (int axis = 0; axis < 3; cells *= vx_stencil_size(&s->stencil, axis++)) {
        if (!has_pass(&s->stencil, axis))
            continue;
        const vx_box box = box_of_pass(&s->stencil, axis, job->box);
        const bool is_last = is_last_pass(&s->stencil, axis);
        vx_code code = vx_real_code(job);
        vx_code_read(&code, "src", &from, type);
        for (int i = 0; i < 2 && i < images_between_passes(s); i++) {
            if (axis > VOXCL_X)
                vx_code_read(&code, read_as[i], &between[i], type);
            if (!is_last) {
                between[i] = vx_job_image(job, type, from.channels, &box);
                vx_code_write(&code, written_as[i], &between[i], type);
            }
        }
        if (is_last)
            bind_result(job, &code);
        vx_code_define(&code, "AXIS", axis);
        vx_code_define(&code, "USE", is_last || s->use == VX_ABOVE_MEAN ? s->use : VX_VARIANCE);
        vx_code_define(&code, "CHANNELS", from.channels);
        vx_code_scalar(&code, "radius", VOXCL_INT32, vx_int(s->stencil.before[axis]));
        vx_code_real(&code, job, "cells", (double)cells);
        VX_TRY(launch_pass(job, &code, axis, vx_cover_of(&box, from.channels)));
    }
    return VOXCL_OK;
}
