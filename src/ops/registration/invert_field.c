/* The inverse of a field of displacements, found at each voxel alone by Newton's method.
 *
 * The work is in the field's own indices, where the field moves a point i to i + D(i). The affine
 * map that fits D best gives each voxel its first guess, so a field may hold any turn or shift. It
 * also continues the field past its edge, so that every point has an inverse. */
#include <math.h>

#include "algo/sampler/field.h"
#include "algo/sampler/sampler.h"

#define KERNELS "ops/registration/invert_field.cl"

enum {
    LATTICE = 6, /* voxels along each axis, to which the affine map is fitted */
    LATTICE_POINTS = LATTICE * LATTICE * LATTICE,
    LATTICE_BYTES = LATTICE_POINTS * 3 * sizeof(float),
    USUAL_COST = 1000,
};

typedef struct arguments {
    vx_args base;
    vx_result *like;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, like, IMAGE),
     .help = "An image whose grid the result takes, such as the moving one of a "
             "registration. Its pixels are not read."},
    {0},
};

typedef struct inversion {
    vx_matrix map;  /* from the result's indices to the field's */
    vx_matrix push; /* from one of the field's vectors to a step in its indices */
    vx_matrix pull; /* from such a step to one of the result's vectors */
} inversion;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    voxcl_info field = *vx_node_input(node, 0), *result = vx_node_output(node);
    const vx_result *like = args->like;
    VX_TRY(vx_check_field(&field, vx_dimensions(&field)));
    if (like) {
        VX_TRY(vx_check_field(&field, vx_dimensions(&like->info)));
        VX_TRY(vx_take_grid(result, &like->info));
        VX_TRY(vx_share_grid(&field, result));
    }
    result->type = VOXCL_FLOAT32;
    result->role = VOXCL_VECTOR;
    inversion *v = node->state;
    v->push = vx_displacement_map(&field, &field);
    const vx_matrix step = vx_displacement_map(result, &field);
    VX_TRY(vx_index_map(result, &vx_identity, &field, &v->map));
    vx_matrix_invert(&step, &v->pull);
    node->inputs[0].plain = true;
    return field.type == VOXCL_FLOAT32
               ? VOXCL_OK
               : vx_node_replace_input(
                     node, 0,
                     vx_call_named(vx_op_find("cast"), node->inputs[0].result,
                                   (vx_named[]){{"type", .text = "float32"}, {0}}));
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    vx_region all = {.box = vx_whole_box(vx_node_input(node, input))};
    all.box.start[VOXCL_T] = output->start[VOXCL_T];
    all.box.stop[VOXCL_T] = output->stop[VOXCL_T];
    return all;
}

static vx_code start_code(vx_job *job)
{
    const inversion *v = job->node->state;
    const vx_port field = vx_job_input(job, 0);
    vx_code code = vx_job_code(job, 1);
    vx_code_array(&code, "field", &field.array, false);
    vx_code_triple(&code, "field", "size", vx_node_input(job->node, 0)->shape);
    vx_code_matrix(&code, "push", VOXCL_FLOAT32, &v->push);
    vx_code_define(&code, "DIMENSIONS", field.channels);
    vx_code_define(&code, "LATTICE", LATTICE);
    return code;
}

/* The slopes of D by least squares, which on a lattice takes each axis alone. */
static vx_matrix fit_slopes(const float *samples, const int64_t size[3])
{
    vx_matrix slopes = {0};
    for (int axis = 0, stride = 1; axis < 3; axis++, stride *= LATTICE) {
        double squares = 0;
        for (int i = 0; i < LATTICE_POINTS; i++) {
            const double at =
                (double)(size[axis] - 1) * ((double)(i / stride % LATTICE) / (LATTICE - 1) - 0.5);
            squares += at * at;
            for (int part = 0; part < 3; part++)
                slopes.at[part][axis] +=
                    isfinite(samples[3 * i + part]) ? at * samples[3 * i + part] : 0;
        }
        for (int part = 0; part < 3 && squares > 0; part++)
            slopes.at[part][axis] /= squares;
    }
    return slopes;
}

static voxcl_status run(vx_job *job)
{
    const inversion *v = job->node->state;
    voxcl_buffer *lattice = vx_job_buffer(job, LATTICE_BYTES);
    vx_code code = start_code(job);
    vx_code_buffer(&code, "lattice", VOXCL_FLOAT32, lattice, true);
    VX_TRY(vx_launch_items(job, &code, KERNELS, "sample_lattice", LATTICE_POINTS));
    const float *samples = vx_job_download(job, lattice, 0, LATTICE_BYTES);
    if (!samples)
        return vx_failed();

    const vx_matrix slopes = fit_slopes(samples, vx_node_input(job->node, 0)->shape);
    vx_matrix overall = slopes, back;
    for (int i = 0; i < 4; i++)
        overall.at[i][i] += 1;
    if (!vx_matrix_invert(&overall, &back))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the field flattens the image, so it has no inverse");
    float map[12];
    for (int i = 0; i < 12; i++)
        map[i] = (float)v->map.at[i / 4][i % 4];

    const vx_port to = vx_job_output(job, 0);
    code = start_code(job);
    vx_code_constants(&code, "map", VOXCL_FLOAT32, map, VX_COUNT(map));
    vx_code_matrix(&code, "slopes", VOXCL_FLOAT32, &slopes);
    vx_code_matrix(&code, "back", VOXCL_FLOAT32, &back);
    vx_code_matrix(&code, "pull", VOXCL_FLOAT32, &v->pull);
    vx_code_scalar(&code, "overall_volume", VOXCL_FLOAT32,
                   vx_double(vx_matrix_determinant(&overall)));
    vx_code_write(&code, "dst", &to, VOXCL_FLOAT32);
    vx_cover cover = vx_cover_of(&job->box, 1);
    cover.cost = USUAL_COST;
    return vx_launch_vectors(job, &code, KERNELS, "invert_field", cover);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)node;
    (void)target;
    (void)output;
    return LATTICE_BYTES;
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    *from = (vx_lineage){.grid_of = args->like ? args->like : from->grid_of};
}

const vx_op vx_op_invert_field = {
    .name = "invert_field",
    .family = "registration",
    .summary = "The field that undoes a field of displacements",
    .details = "At each world point q, the v for which q + v + field(q + v) is q, with the field "
               "interpolated linearly: what ITK's InvertDisplacementField approaches. It is right "
               "to a thousandth of a voxel where the field does not fold; where it does, the "
               "nearest that was found. The field may hold a large affine part, by which it is "
               "continued past its edge. A time point of the field must fit the device.",
    .params = params,
    .kind = VX_STENCIL,
    .state_size = sizeof(inversion),
    .infer = infer,
    .region = region,
    .run = run,
    .scratch = scratch,
    .lineage = lineage,
};
