/* The cubic B-spline's prefilter (Unser, Aldroubi and Eden 1991). Its impulse response is
 * sqrt(3) * (sqrt(3) - 2)^|k|, which fades so fast that a short stencil can replace the usual
 * recursion. Unlike that, a stencil gives the same bits in any tile. */
#include "algo/sampler/spline.h"

#include <math.h>

#include "algo/stencil/stencil.h"

enum {
    FLOAT32_RADIUS = 11, /* the first weight left out is 1.4e-7 of the centre's */
    FLOAT64_RADIUS = 16, /* 1.9e-10, far below the rounding of a position */
};

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    vx_give_real(node);
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const vx_stencil *stencil = job->node->state;
    double weights[3 * (2 * FLOAT64_RADIUS + 1)], *next = weights;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t count = vx_stencil_size(stencil, axis);
        double total = 0;
        for (int64_t i = 0; i < count; i++)
            total += next[i] = pow(sqrt(3) - 2, (double)llabs(i - count / 2));
        for (int64_t i = 0; i < count; i++)
            *next++ /= total;
    }
    return vx_run_stencil(job, weights);
}

static const vx_op prefilter_op = {
    .name = "spline prefilter",
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(vx_stencil),
    .infer = infer,
    .region = vx_stencil_region,
    .run = run,
    .scratch = vx_stencil_scratch,
    .explain = vx_stencil_explain,
};

vx_result *vx_spline_coefficients(vx_result *image, const bool along[3])
{
    const int64_t radius = image->info.type == VOXCL_FLOAT64 ? FLOAT64_RADIUS : FLOAT32_RADIUS;
    vx_stencil stencil = {.fold = VX_SUM, .border = VX_MIRROR, .separable = true};
    vx_per_axis margin = {.named = true};
    for (int axis = 0; axis < 3; axis++) {
        stencil.before[axis] = stencil.after[axis] = along[axis] ? radius : 0;
        margin.value[axis] = along[axis] ? VX_SPLINE_MARGIN : 0;
    }
    vx_builder b = {0};
    vx_result *filtered = vx_step(&b, &prefilter_op, &stencil, image);
    return vx_builder_finish(&b,
                             vx_call(&b, "pad", filtered, {"before", .per_axis = &margin},
                                     {"after", .per_axis = &margin}, {"border", .text = "mirror"}));
}
