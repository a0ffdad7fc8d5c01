/* Choosing the planes of a preview by where the labels are. */
#include "ops/geometry/mosaic.h"

static vx_result *sum_along(vx_builder *b, vx_result *image, const char *axis)
{
    return vx_call(b, "project", image, {"axis", .text = axis}, {"method", .text = "sum"});
}

/* The axes that remain after a projection become x and y. */
vx_planes vx_planes_through(vx_builder *b, vx_result *labels)
{
    if (vx_has_axis(&labels->info, VOXCL_T))
        labels = vx_call(b, "frame", labels,
                         {"index", .number = vx_int(labels->info.shape[VOXCL_T] / 2)});
    vx_result *from_above = sum_along(b, vx_foreground(b, labels), "z");
    vx_result *from_front = sum_along(b, vx_foreground(b, labels), "y");
    return (vx_planes){{sum_along(b, from_above, "y"), sum_along(b, from_above, "x"),
                        sum_along(b, from_front, "x")}};
}

/* The middle of the first stretch of planes that have the most. With no labels, that is all. */
static int64_t fullest_plane(const vx_view *counts)
{
    double most = -1;
    int64_t first = 0, last = 0;
    for (int64_t i = 0; i < counts->shape[VOXCL_X]; i++) {
        const double count =
            vx_number_load(counts->data + i * counts->strides[VOXCL_X], counts->type).f;
        if (count > most)
            first = last = i;
        else if (count == most && last == i - 1)
            last = i;
        most = count > most ? count : most;
    }
    return (first + last + 1) / 2;
}

/* The state is the axis. */
static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    vx_node_output(node)->shape[*(const int *)node->state] = 1;
    node->inputs[1].on_host = true;
    return VOXCL_OK;
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    const int axis = *(const int *)node->state;
    vx_region needed = {.box = input == 0 ? *output : vx_whole_box(vx_node_input(node, input))};
    if (input == 0)
        needed.box.stop[axis] = vx_node_input(node, 0)->shape[axis];
    return needed;
}

static voxcl_status run(vx_job *job)
{
    vx_view counts;
    VX_TRY(vx_job_host_input(job, 1, &counts));
    const vx_port from = vx_job_input(job, 0), to = vx_job_output(job, 0);
    int64_t shift[3] = {0};
    shift[*(const int *)job->node->state] = fullest_plane(&counts);
    shift[VOXCL_X] *= from.channels;
    vx_code code = vx_job_code(job, 1);
    vx_code_read(&code, "src", &from, vx_value_type(from.type));
    vx_code_write(&code, "dst", &to, vx_value_type(from.type));
    vx_code_triple(&code, "plane", "shift", shift);
    return vx_launch_vectors(job, &code, "ops/geometry/planes.cl", "take_plane",
                             vx_cover_of(&job->box, to.channels));
}

static const vx_op plane_op = {
    .name = "preview plane",
    .kind = VX_STENCIL,
    .state_size = sizeof(int),
    .infer = infer,
    .region = region,
    .run = run,
};

vx_result *vx_take_plane(vx_builder *builder, vx_result *image, int axis, vx_result *counts)
{
    return vx_step(builder, &plane_op, &axis, image, counts);
}
