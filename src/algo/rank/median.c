#include "algo/rank/median.h"

static bool footprint_holds(const vx_median *median, const int64_t offset[3])
{
    const vx_stencil *size = median->of_footprint;
    int64_t cell = 0;
    for (int axis = 2; axis >= 0; axis--) {
        if (offset[axis] < -size->before[axis] || offset[axis] > size->after[axis])
            return false;
        cell = cell * vx_stencil_size(size, axis) + size->before[axis] + offset[axis];
    }
    return median->footprint[cell] != 0;
}

bool vx_median_holds(const vx_median *median, const int64_t offset[3])
{
    if (median->of_footprint)
        return footprint_holds(median, offset);
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double d = (double)offset[axis], r = median->radius[axis];
        if (llabs(offset[axis]) > median->stencil.before[axis])
            return false;
        sum += median->ball && d != 0 ? d * d / (r * r) : 0;
    }
    return sum <= 1 + VX_RADIUS_SLACK;
}

vx_code vx_median_code(vx_job *job, voxcl_type type, int lanes)
{
    const vx_stencil *stencil = job->node->state;
    vx_port from = vx_job_input(job, 0);
    const vx_port to = vx_job_output(job, 0);
    from.border = stencil->border;
    from.fill = stencil->fill;

    vx_code code = vx_job_code(job, lanes);
    vx_code_read(&code, "src", &from, type);
    vx_code_write(&code, "dst", &to, type);
    vx_code_define_type(&code, "T", type);
    vx_code_define(&code, "FLOAT_BITS", vx_is_float(type) ? 8 * (int64_t)voxcl_type_size(type) : 0);
    vx_code_define(&code, "CHANNELS", from.channels);
    return code;
}

vx_result *vx_refuse_to_rank_labels(vx_builder *b, vx_result *input, const void *args)
{
    (void)b, (void)input, (void)args;
    return vx_refuse("labels name objects, and have no order; use median, erode or dilate");
}
