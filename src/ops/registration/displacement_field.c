/* Any transform as a field on a grid. */
#include "algo/sampler/field.h"
#include "algo/sampler/sampler.h"
#include "graph/iteration.h"

typedef struct arguments {
    vx_args base;
    vx_result *transform;
    bool inverse;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, transform, MATRIX), .required = true,
     .help = "An affine matrix, a transform's file or a field, as for resample."},
    VX_INVERSE_PARAM(arguments),
    {0},
};

typedef struct affine_field {
    voxcl_info info;
    bool inverse;
    vx_matrix vectors; /* from a voxel's indices to its vector */
} affine_field;

static voxcl_status infer_affine(vx_node *node, const void *args)
{
    (void)args;
    return VX_PUSH(node->images, ((const affine_field *)node->state)->info);
}

static voxcl_status run_affine(vx_job *job)
{
    const affine_field *f = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    float rows[3][4];
    for (int i = 0; i < 12; i++)
        rows[i / 4][i % 4] = (float)f->vectors.at[i / 4][i % 4];
    vx_code code = vx_job_code(job, job->target->cpu_shape ? 16 : 4);
    vx_code_constants(&code, "rows", VOXCL_FLOAT32, rows, 12);
    vx_code_define(&code, "CHANNELS", to.channels);
    vx_code_write(&code, "dst", &to, VOXCL_FLOAT32);
    return vx_launch_vectors(job, &code, "ops/registration/displacement_field.cl", "affine_field",
                             vx_cover_of(&job->box, to.channels));
}

static const vx_op affine_op = {
    .name = "displacement_field",
    .kind = VX_STENCIL,
    .state_size = sizeof(affine_field),
    .infer = infer_affine,
    .region = vx_same_box,
    .run = run_affine,
};

/* `matrix` is not lazy. */
static vx_result *from_matrix(vx_builder *b, affine_field f, vx_result *matrix)
{
    vx_matrix t;
    if (vx_read_world_transform(matrix, &f.info, f.inverse, &t) != VOXCL_OK)
        return NULL;
    if (t.at[3][0] != 0 || t.at[3][1] != 0 || t.at[3][2] != 0 || t.at[3][3] != 1)
        return vx_refuse("transform: its last row must be zeros and a 1");
    for (int i = 0; i < 3; i++)
        t.at[i][i] -= 1;
    const vx_matrix to_world = vx_matrix_to_world(&f.info);
    f.vectors = vx_matrix_product(&t, &to_world);
    return vx_add_step(b, &affine_op, &f, NULL, 0);
}

static voxcl_status infer_deferred(vx_node *node, const void *args)
{
    (void)args;
    *vx_node_output(node) = ((const affine_field *)node->state)->info;
    node->inputs[0].on_host = true;
    return VOXCL_OK;
}

static vx_result *when_known(vx_iteration *it)
{
    vx_result *matrix = it->node->inputs[0].result;
    return vx_compute(it, 0.5, matrix)
               ? from_matrix(&it->builder, *(const affine_field *)it->node->state, matrix)
               : NULL;
}

static const vx_op deferred_op = {
    .name = "displacement_field",
    .kind = VX_ITERATIVE,
    .state_size = sizeof(affine_field),
    .infer = infer_deferred,
    .iterate = when_known,
};

static vx_result *compose(vx_builder *b, vx_result *grid, const void *parsed)
{
    const arguments *args = parsed;
    vx_result *transform = args->transform;
    affine_field f = {grid->info, .inverse = args->inverse};
    const int dimensions = vx_dimensions(&f.info);
    const bool is_field = vx_is_field_transform(&transform->info);
    if (vx_add_context(is_field ? vx_check_field(&transform->info, dimensions)
                                : vx_check_transform_shape(&transform->info, dimensions),
                       "transform") != VOXCL_OK)
        return NULL;
    if (is_field)
        return f.inverse ? vx_call(b, "invert_field", transform, {"like", .result = grid})
                         : vx_field_like(b, transform, grid);
    vx_info_drop_axis(&f.info, VOXCL_T);
    vx_info_add_axis(&f.info, VOXCL_C, dimensions);
    f.info.type = VOXCL_FLOAT32;
    f.info.role = VOXCL_VECTOR;
    return vx_is_lazy(transform) ? vx_step(b, &deferred_op, &f, transform)
                                 : from_matrix(b, f, transform);
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args;
    (void)result;
    *from = (vx_lineage){.grid_of = from->grid_of};
}

const vx_op vx_op_displacement_field = {
    .name = "displacement_field",
    .family = "registration",
    .summary = "A transform as a field on this image's grid",
    .details = "ITK's TransformToDisplacementField: at each world point p, transform(p) - p, which "
               "warp takes. The image's pixels are not read. In a chain, `from transform` does "
               "this on the fixed image's grid.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
