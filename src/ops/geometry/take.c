#include "ops/geometry/take.h"

#include <string.h>

#include "ops/geometry/selection.h"

typedef struct state {
    voxcl_axis axis;
    const vx_indices *given; /* only while the node is made */
    int64_t *indices;
} state;

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    state *s = node->state;
    if (!(s->indices = vx_alloc(s->given->count, sizeof *s->indices)))
        return VOXCL_ERROR_MEMORY;
    memcpy(s->indices, s->given->items, s->given->count * sizeof *s->indices);

    /* No spacing or time step is true of samples that are unevenly apart. */
    voxcl_info *output = vx_node_output(node);
    output->shape[s->axis] = (int64_t)s->given->count;
    if (s->axis <= VOXCL_Z) {
        output->has_spacing = output->has_origin = output->has_direction = false;
        *output->unit = '\0';
    } else if (s->axis == VOXCL_T) {
        output->time_step = 0;
    } else {
        vx_note_channels(vx_node_input(node, 0), output, false);
    }
    return vx_info_settle(output);
}

static void free_state(void *s)
{
    free(((state *)s)->indices);
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    const state *s = node->state;
    vx_region needed = vx_same_box(node, input, output);
    if (s->axis == VOXCL_C)
        return needed;
    int64_t first = INT64_MAX, last = 0;
    for (int64_t i = output->start[s->axis]; i < output->stop[s->axis]; i++) {
        first = vx_min(first, s->indices[i]);
        last = vx_max(last, s->indices[i]);
    }
    needed.box.start[s->axis] = first;
    needed.box.stop[s->axis] = last + 1;
    return needed;
}

static int64_t index_bytes(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    const voxcl_axis axis = ((const state *)node->state)->axis;
    return axis == VOXCL_T ? 0 : node->images.items->shape[axis] * (int64_t)sizeof(int64_t);
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    if (s->axis == VOXCL_T)
        job->frame = s->indices[job->frame];
    const vx_port from = vx_job_input(job, 0);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "src", &from, vx_value_type(from.type));
    vx_code_write(&code, "dst", &to, vx_value_type(from.type));
    vx_code_define(&code, "AXIS", s->axis);
    vx_code_define(&code, "SOURCE_CHANNELS", from.channels);
    vx_code_define(&code, "KEPT_CHANNELS", to.channels);
    if (s->axis != VOXCL_T)
        vx_code_buffer(
            &code, "indices", VOXCL_INT64,
            vx_job_upload(job, s->indices, index_bytes(job->node, job->target, &job->box)), false);
    return vx_launch_vectors(job, &code, "ops/geometry/take.cl", "take",
                             vx_cover_of(&job->box, to.channels));
}

static const vx_op take_op = {
    .name = "take",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = infer,
    .free_state = free_state,
    .region = region,
    .run = run,
    .scratch = index_bytes,
};

vx_result *vx_take(vx_builder *builder, vx_result *image, voxcl_axis axis,
                   const vx_indices *indices)
{
    return vx_step(builder, &take_op, (&(state){axis, .given = indices}), image);
}
