/* Describing a stencil, and cutting it into passes. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "algo/stencil/pass.h"
#include "base/grid.h"
#include "graph/layout.h"

enum {
    MOST_CELLS = 1 << 24,
    MOST_SHORT_BOX = 8, /* the radius up to which taps are the faster, and alike in both shapes */
    MOST_STRIPS = 4,
    LEAST_STRIP = 1 << 20, /* samples, which still fill a large GPU */
};

voxcl_status vx_stencil_set_border(vx_stencil *stencil, const void *args, const vx_edge *edge)
{
    stencil->border = edge->border;
    stencil->fill = edge->fill;
    if (vx_arg_of(args, &edge->fill)->given && stencil->border != VX_CONSTANT)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "fill= has no effect without border=constant");
    return VOXCL_OK;
}

voxcl_status vx_stencil_check_cells(const vx_stencil *stencil)
{
    if (vx_stencil_cells(stencil) <= MOST_CELLS)
        return VOXCL_OK;
    return vx_fail(
        VOXCL_ERROR_ARGUMENT,
        "a window of %" PRId64
        " voxels is outside the range 1 to %d; make it smaller, or shrink the image with resample",
        vx_stencil_cells(stencil), MOST_CELLS);
}

/* The axis of the image of weights that lies along one of the stencil's. */
static int window_axis(const vx_stencil *stencil, int axis)
{
    return stencil->transposed && axis < VOXCL_Z ? VOXCL_X + VOXCL_Y - axis : axis;
}

static voxcl_status size_like(vx_stencil *stencil, const voxcl_info *window,
                              const voxcl_info *image, bool flipped, bool slices)
{
    if (window->shape[VOXCL_C] > 1 || window->shape[VOXCL_T] > 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it must have one channel and one time point");
    for (voxcl_axis axis = 0; axis < 3; axis++) {
        const int64_t size = window->shape[window_axis(stencil, (int)axis)];
        if (size > 1 && (!vx_has_axis(image, axis) || (slices && axis == VOXCL_Z)))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "it reaches along %c, but %s",
                           VX_AXIS_LETTERS[axis],
                           vx_has_axis(image, axis) ? "slices=true" : "the image has no such axis");
        if (size / 2 > VX_MAX_RADIUS)
            return vx_fail(VOXCL_ERROR_ARGUMENT, "its radius is outside the range 0 to %d",
                           VX_MAX_RADIUS);
        stencil->before[axis] = flipped ? (size - 1) / 2 : size / 2;
        stencil->after[axis] = size - 1 - stencil->before[axis];
    }
    return vx_stencil_check_cells(stencil);
}

voxcl_status vx_stencil_size_like(vx_stencil *stencil, const void *args, vx_result *const *field,
                                  const voxcl_info *image, bool flipped, bool slices)
{
    stencil->transposed = vx_arg_of(args, field)->transposed;
    return vx_add_context(size_like(stencil, &(*field)->info, image, flipped, slices),
                          vx_param_of(args, field)->name);
}

voxcl_status vx_stencil_from_image(vx_node *node, const void *args, vx_result *const *field,
                                   bool flipped, bool slices)
{
    VX_TRY(vx_stencil_size_like(node->state, args, field, vx_node_input(node, 0), flipped, slices));
    return vx_node_add_input(node, *field, true);
}

vx_region vx_stencil_region(const vx_node *node, int input, const vx_box *output)
{
    (void)input;
    const vx_stencil *stencil = node->state;
    vx_region region = {*output, stencil->border};
    for (int axis = 0; axis < 3; axis++) {
        region.box.start[axis] -= stencil->before[axis];
        region.box.stop[axis] += stencil->after[axis];
    }
    return region;
}

void vx_stencil_explain(const vx_node *node, vx_text *text)
{
    const vx_stencil *stencil = node->state;
    vx_text_add(text, "radius ");
    for (voxcl_axis axis = 0; axis < 3; axis++)
        if (vx_has_axis(vx_node_input(node, 0), axis))
            vx_text_printf(text, "%s%" PRId64, axis ? "," : "",
                           vx_max(stencil->before[axis], stencil->after[axis]));
    vx_text_printf(text, " voxels, %s, border %s", stencil->separable ? "separable" : "one window",
                   vx_border_names[stencil->border]);
    if (stencil->border == VX_CONSTANT) {
        vx_text_add(text, " ");
        vx_text_add_double(text, vx_number_to_double(stencil->fill));
    }
}

/* The first axis from `axis` on along which the stencil reaches; 3 if there is none. */
static int next_axis(const vx_stencil *stencil, int axis)
{
    while (axis < 3 && stencil->before[axis] == 0)
        axis++;
    return axis;
}

/* The same for an axis along which it is a long box. */
static int next_long_axis(const vx_stencil *stencil, int axis)
{
    while (axis < 3 && (stencil->fold == VX_SUM || stencil->before[axis] <= MOST_SHORT_BOX))
        axis++;
    return axis;
}

/* Widens a pass along an axis that it leaves to a later one, so that the border rule finds all that
 * it needs in the result. A wrapped axis may be taken at any coordinates, up to one period. */
static void widen(vx_pass *pass, const vx_stencil *all, int axis, int64_t size)
{
    int64_t *start = &pass->box.start[axis], *stop = &pass->box.stop[axis];
    const int64_t low = *start - all->before[axis], high = *stop + all->after[axis];
    if (all->border == VX_WRAP) {
        const int64_t length = vx_min(high - low, size);
        *start = vx_min(*start, high - length);
        *stop = *start + length;
    } else {
        *start = vx_max(low, 0);
        *stop = vx_min(high, size);
    }
}

/* Cuts `whole` into passes, each of as many axes as go together, and gives their number. */
static int split(const vx_pass *whole, const vx_target *target, const voxcl_info *image,
                 vx_pass passes[3])
{
    const vx_stencil_shape *shape = target->cpu_shape ? &vx_cpu_stencils : &vx_gpu_stencils;
    const vx_stencil *all = &whole->stencil;
    passes[0] = *whole;
    passes[0].shape = shape;
    if (!all->separable || next_axis(all, 0) == 3)
        return 1;
    int count = 0;
    for (int first = next_axis(all, 0), end; first < 3; first = next_axis(all, end)) {
        const int short_axes = next_long_axis(all, first) - first;
        const int together = shape->axes_together(all, first, whole->channels);
        vx_pass *pass = &passes[count++];
        *pass = *whole;
        pass->shape = short_axes > 0 ? shape : &vx_long_boxes;
        pass->stencil.separable = together > 0;
        end = first + (int)vx_max(vx_min(together, short_axes), 1);
        for (int axis = 0; axis < 3; axis++) {
            if (axis < first || axis >= end)
                pass->stencil.before[axis] = pass->stencil.after[axis] = 0;
            if (axis >= end)
                widen(pass, all, axis, image->shape[axis]);
        }
    }
    return count;
}

/* What lies between passes is most of a tile's memory, so a tile takes them in strips and can be
 * the larger. The strips are cut along an axis of the first pass, which no pass widens. */
static vx_grid strips_of(const vx_pass *whole, const vx_target *target, const voxcl_info *image)
{
    vx_grid strips = vx_raster_grid(&whole->box, INT64_MAX);
    const int64_t voxels = vx_box_voxels(&whole->box) / vx_box_size(&whole->box, VOXCL_T);
    vx_pass passes[3];
    if (voxels == image->shape[VOXCL_X] * image->shape[VOXCL_Y] * image->shape[VOXCL_Z] ||
        split(whole, target, image, passes) == 1)
        return strips;
    const int axis = passes[0].stencil.before[VOXCL_Y] > 0 ? VOXCL_Y : VOXCL_X;
    const int64_t count = vx_clamp(voxels * whole->channels / LEAST_STRIP, 1, MOST_STRIPS);
    strips.size[axis] = vx_round_up(vx_divide_up(strips.size[axis], count), VX_ROW_ALIGNMENT);
    return strips;
}

static int64_t scratch_of(const vx_pass *whole, const vx_target *target, const voxcl_info *image)
{
    vx_pass passes[3];
    const int count = split(whole, target, image, passes);
    int64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        vx_box frame = passes[i].box;
        frame.stop[VOXCL_T] = frame.start[VOXCL_T] + 1;
        bytes += passes[i].shape->scratch(&passes[i], target);
        bytes += i + 1 < count ? vx_device_bytes(target, &frame, whole->channels, whole->type) : 0;
    }
    return bytes;
}

/* A narrower strip may be cut into wider blocks, so the first need not take the most. */
int64_t vx_stencil_scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    vx_pass whole = vx_whole_pass(node, output);
    const vx_grid strips = strips_of(&whole, target, vx_node_input(node, 0));
    int64_t most = 0;
    for (int64_t i = 0; i < vx_grid_count(&strips); i++) {
        whole.box = vx_grid_tile(&strips, i);
        most = vx_max(most, scratch_of(&whole, target, vx_node_input(node, 0)));
    }
    return most;
}

/* What a fold of `weights` makes of a constant, rounded as the kernels round. */
static double fold_constant(const double *weights, int64_t count, double value, voxcl_type type)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum = type == VOXCL_FLOAT64 ? fma(weights[i], value, sum)
                                    : fmaf((float)weights[i], (float)value, (float)sum);
    return sum;
}

/* Gives a pass of a separable stencil the weights of its own axes, and carries a sum's fill through
 * them: outside the image the next pass must meet the constant as this one would have left it. */
static voxcl_status take_weights(vx_job *job, vx_pass *pass, vx_pass *whole)
{
    double *own = vx_job_alloc(job, vx_pass_weight_count(whole), sizeof *own);
    if (!own)
        return VOXCL_ERROR_MEMORY;
    pass->weights = own;
    pass->stencil.fill = whole->stencil.fill;
    const double *next = whole->weights;
    for (int axis = 0; axis < 3; next += vx_stencil_size(&whole->stencil, axis++)) {
        const int64_t count = vx_stencil_size(&pass->stencil, axis);
        if (count > 1) {
            memcpy(own, next, (size_t)count * sizeof *own);
            own += count;
            const double fill = vx_number_to_double(whole->stencil.fill);
            if (whole->stencil.fold == VX_SUM)
                whole->stencil.fill = vx_double(fold_constant(next, count, fill, pass->type));
        } else if (pass->stencil.separable) {
            *own++ = 1;
        }
    }
    return VOXCL_OK;
}

static voxcl_status run_passes(vx_job *job, vx_pass whole)
{
    const size_t mark = vx_job_mark(job);
    vx_pass passes[3];
    const int count = split(&whole, job->target, vx_node_input(job->node, 0), passes);
    for (int i = 0; i < count; i++) {
        vx_pass *pass = &passes[i];
        if (i > 0)
            pass->from = passes[i - 1].to;
        if (whole.stencil.separable && whole.weights)
            VX_TRY(take_weights(job, pass, &whole));
        if (i + 1 < count)
            pass->to = vx_job_image(job, pass->type, pass->channels, &pass->box);
        VX_TRY(pass->shape->launch(job, pass));
    }
    vx_job_release(job, mark);
    return VOXCL_OK;
}

voxcl_status vx_run_stencil(vx_job *job, const double *weights)
{
    vx_pass whole;
    VX_TRY(vx_job_pass(job, &whole));
    whole.weights = weights;
    const vx_grid strips = strips_of(&whole, job->target, vx_node_input(job->node, 0));
    for (int64_t i = 0; i < vx_grid_count(&strips); i++) {
        whole.box = vx_grid_tile(&strips, i);
        VX_TRY(run_passes(job, whole));
    }
    return VOXCL_OK;
}

double vx_window_cell(const vx_view *window, int64_t index)
{
    const char *cell = window->data;
    for (int axis = 0; axis < 3; index /= window->shape[axis++])
        cell += index % window->shape[axis] * window->strides[axis];
    return vx_number_to_double(vx_number_load(cell, window->type));
}

voxcl_status vx_stencil_weights(vx_job *job, bool flipped, double **weights)
{
    const vx_stencil *stencil = job->node->state;
    vx_view given;
    VX_TRY(vx_job_host_input(job, 1, &given));
    vx_view window = given;
    for (int axis = 0; axis < 3; axis++) {
        window.shape[axis] = given.shape[window_axis(stencil, axis)];
        window.strides[axis] = given.strides[window_axis(stencil, axis)];
    }
    const int64_t cells = vx_stencil_cells(stencil);
    if (!(*weights = vx_job_alloc(job, cells, sizeof **weights)))
        return VOXCL_ERROR_MEMORY;
    for (int64_t i = 0; i < cells; i++)
        (*weights)[flipped ? cells - 1 - i : i] = vx_window_cell(&window, i);
    return VOXCL_OK;
}
