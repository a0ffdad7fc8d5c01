#include "algo/components/components.h"
#include "algo/stencil/stencil.h"

typedef struct arguments {
    vx_args base;
    vx_connectivity connectivity;
    bool slices;
} arguments;

static const vx_param params[] = {
    VX_CONNECTIVITY_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct state {
    vx_stencil stencil;
    vx_connectivity connectivity;
} state;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    const int64_t deep = vx_has_axis(vx_node_input(node, 0), VOXCL_Z) && !args->slices;
    *(state *)node->state = (state){
        .stencil = {.border = VX_NEAREST, .before = {1, 1, deep}, .after = {1, 1, deep}},
        .connectivity = args->connectivity,
    };
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const vx_port input = vx_job_input(job, 0), output = vx_job_output(job, 0);
    const voxcl_type type = vx_value_type(input.type);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "src", &input, type);
    vx_code_write(&code, "dst", &output, type);
    vx_code_define_type(&code, "LABEL", type);
    vx_code_define(&code, "SAMPLES", input.channels);
    vx_code_define(&code, "DEEP", s->stencil.before[VOXCL_Z]);
    vx_code_define(&code, "MOST_STEPS", s->connectivity + 1);
    return vx_launch_vectors(job, &code, "ops/objects/outline.cl", "outline",
                             vx_cover_of(&job->box, input.channels));
}

const vx_op vx_op_outline = {
    .name = "outline",
    .family = "objects",
    .summary = "Keep each object's outermost voxels",
    .details =
        "scikit-image's find_boundaries with mode=inner, in each object's own label: a voxel "
        "stays if a neighbour has another value, so objects that touch each get an outline "
        "there. The image's border is not an object's; pad first to close what it cuts. For "
        "a thicker rim, subtract an erosion.",
    .params = params,
    .kind = VX_STENCIL,
    .values = VX_SAME_VALUES,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer,
    .apply = vx_apply_widest,
    .region = vx_stencil_region,
    .run = run,
};
