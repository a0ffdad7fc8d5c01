#include <math.h>
#include <string.h>

#include "algo/common/exact.h"
#include "algo/sampler/unmarked.h"
#include "base/vector.h"
#include "ops/objects/cells.h"
#include "ops/objects/marching.h"
#include "ops/objects/mesh_smoothing.h"

typedef struct arguments {
    vx_args base;
    double level, smooth;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, level, NUMBER),
     .help = "For a grey image: enclose what is above this value, and interpolate where "
             "the surface lies."},
    {VX_PARAM(arguments, smooth, NUMBER), .fallback = "0", .maximum = 20,
     .help = "Smooth away steps of about this many voxels. 1 or 2 suits most masks."},
    {0},
};

typedef struct state {
    vx_marching marching;
    double smooth;
    float to_world[3][4];
} state;

static void move_to_world(vx_mesh *mesh, const float matrix[3][4])
{
    for (float *at = mesh->vertices; at < mesh->vertices + 3 * mesh->view.vertex_count; at += 3) {
        const float x = at[0], y = at[1], z = at[2];
        for (int i = 0; i < 3; i++)
            at[i] = matrix[i][0] * x + matrix[i][1] * y + matrix[i][2] * z + matrix[i][3];
    }
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const vx_result *input = job->node->inputs[job->node->input_count - 1].result;
    vx_rows *rows = vx_job_rows(job);
    VX_TRY(VX_PUSH(rows->meshes, (vx_mesh){0}));
    vx_mesh *mesh = &rows->meshes.items[rows->meshes.count - 1];
    VX_TRY(vx_march(job, &s->marching, mesh));
    if (s->smooth > 0) {
        VX_TRY(vx_smooth_mesh(mesh, s->smooth));
        move_to_world(mesh, s->to_world);
    }
    if (input->info.has_spacing)
        memcpy(mesh->unit, input->info.unit, sizeof mesh->unit);
    VX_TRY(vx_metadata_copy(&mesh->names, &job->node->inputs[0].result->metadata, VX_OF_LABELS));

    vx_rows_put(rows, "vertex_count", vx_int((int64_t)mesh->view.vertex_count));
    vx_rows_put(rows, "face_count", vx_int((int64_t)mesh->view.face_count));
    vx_rows_put_text(rows, "unit", mesh->unit);
    vx_put_time(job);
    return vx_rows_end_row(rows, true);
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    const voxcl_info *image = vx_node_input(node, 0);
    VX_TRY(vx_require_one_channel(image));
    s->smooth = args->smooth;
    s->marching.level = VX_GIVEN(args, level) ? args->level : 0;
    vx_find_cube_cases(s->marching.cases);

    const vx_vector x = vx_voxel_step(image, VOXCL_X), y = vx_voxel_step(image, VOXCL_Y),
                    z = vx_voxel_step(image, VOXCL_Z);
    s->marching.mirrored = vx_dot(vx_cross(x, y), z) < 0;
    for (int i = 0; i < 3; i++) {
        const float row[4] = {(float)x.at[i], (float)y.at[i], (float)z.at[i],
                              (float)image->origin[i]};
        memcpy(s->to_world[i], row, sizeof row);
        s->marching.matrix[i][i] = 1;
    }
    if (s->smooth == 0) /* smoothing needs the vertices in voxels */
        memcpy(s->marching.matrix, s->to_world, sizeof s->to_world);
    return VOXCL_OK;
}

static const vx_op mesh_op = {
    .name = "mesh",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(state),
    .scans = 2,
    .infer = infer,
    .region = vx_cell_region,
    .run = run,
    .scratch = vx_marching_scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    if (VX_GIVEN(args, level)) {
        if (!isfinite(args->level))
            return vx_refuse("level: it must be a finite number");
        vx_result *inside = vx_call(b, "threshold", input, {"above", .arg = VX_ARG(args, level)});
        return vx_step(b, &mesh_op, NULL, inside, input);
    }
    if (input->info.role == VOXCL_MASK)
        return vx_step(b, &mesh_op, NULL, vx_foreground(b, input));
    bool grey;
    if (vx_is_plainly_grey(input, &grey) != VOXCL_OK)
        return NULL;
    if (grey)
        return vx_refuse(
            "the image looks grey, so give level=; if it is labels, give it that role");
    return vx_step(b, &mesh_op, NULL,
                   vx_is_float(input->info.type)
                       ? vx_cast_exactly(b, input, VOXCL_INT64, VX_WHOLE_NUMBERS)
                       : input);
}

const vx_op vx_op_mesh = {
    .name = "mesh",
    .family = "objects",
    .summary = "A closed surface of triangles around each label, or at a level",
    .details = "Marching cubes, in world coordinates (LPS) and the image's unit, with faces that "
               "are counter-clockwise from outside under any direction. Each label has a closed "
               "manifold of its own, halfway between its voxels and the others, and voxels are "
               "connected through faces. The image's border closes a surface, and a 2D image is "
               "one voxel thick. Smoothing moves no vertex as far as half a voxel. It hardly "
               "shrinks a large object, but parts that are a few voxels wide get thinner, so take "
               "volumes from measure. The mesh belongs to a table with a row for each time point: "
               "vertex_count, face_count and unit. Writing that table as .stl, .ply or .obj saves "
               "the mesh. PLY gives each vertex its label, and OBJ has a named object for each.",
    .params = params,
    .kind = VX_COMPOSITE,
    .gives_table = true,
    .compose = compose,
};
