/* Local thickness (Hildebrand and Rüegsegger 1997). thickness.cl describes the method. */
#include "algo/distance/distance.h"
#include "algo/distance/metric.h"

typedef struct arguments {
    vx_args base;
    bool slices;
} arguments;

static const vx_param params[] = {
    VX_SLICES_PARAM(arguments),
    {0},
};

static const char file[] = "ops/objects/thickness.cl";

enum {
    LEVELS = 3,          /* of the tree, above the voxels */
    PATCH_COST = 100000, /* of a column of a patch, if the objects are thick */
};

typedef struct state {
    bool deep; /* balls reach along z */
    vx_metric metric;
} state;

/* Level 0 is the voxels. Each later one has a node for 64 of the one before, and they share arrays.
 */
typedef struct tree_layout {
    int64_t size[3];            /* of level 0 */
    int64_t nodes[LEVELS + 1];  /* in each level */
    int64_t starts[LEVELS + 1]; /* of levels 1 and up in their arrays, and then the end */
} tree_layout;

typedef struct tree {
    vx_job *job;
    tree_layout layout;
    voxcl_buffer *squares, *largest, *largest_child, *occupied, *overall;
} tree;

static tree_layout layout_of(const vx_node *node)
{
    const int64_t *shape = vx_node_input(node, 0)->shape;
    const bool deep = ((const state *)node->state)->deep;
    tree_layout t = {.size = {vx_round_up(shape[0], VX_ROW_ALIGNMENT), shape[1], shape[2]}};
    for (int level = 0; level <= LEVELS; level++) {
        const int64_t side = (int64_t)1 << (level * (deep ? 2 : 3));
        t.nodes[level] = vx_divide_up(t.size[0], side) * vx_divide_up(t.size[1], side) *
                         vx_divide_up(t.size[2], deep ? side : 1);
        t.starts[level] = level ? t.starts[level - 1] + t.nodes[level] : 0;
    }
    return t;
}

/* The voxels that a work-item takes together, along y and z. */
static int64_t patch_size(const vx_job *job, int axis)
{
    const bool deep = ((const state *)job->node->state)->deep;
    const int64_t side = job->target->cpu_shape ? 4 : 2;
    return deep ? side : axis == VOXCL_Y ? side * side : 1;
}

/* All the kernels share one program. */
static vx_code begin_code(const tree *t, int level)
{
    static const char *const weights[] = {"weight_x", "weight_y", "weight_z"};
    const state *s = t->job->node->state;
    vx_port radii = vx_job_input(t->job, 0);
    const vx_port output = vx_job_output(t->job, 0);
    radii.border = VX_CONSTANT;
    vx_code code = vx_job_code(t->job, t->job->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "radii", &radii, VOXCL_FLOAT32);
    vx_code_write(&code, "dst", &output, VOXCL_FLOAT32);
    vx_code_define(&code, "DEEP", s->deep);
    vx_code_define(&code, "PATCH_Y", patch_size(t->job, VOXCL_Y));
    vx_code_define(&code, "PATCH_Z", patch_size(t->job, VOXCL_Z));
    for (int axis = 0; axis < 3; axis++)
        vx_code_scalar(&code, weights[axis], VOXCL_FLOAT32,
                       vx_uint(axis < 2 + s->deep ? s->metric.weights[axis] : 1));
    vx_code_scalar(&code, "unit", VOXCL_FLOAT32, vx_double(s->metric.unit));
    vx_code_scalar(&code, "level", VOXCL_INT32, vx_int(level));
    vx_code_triple(&code, "tree", "size", t->layout.size);
    vx_code_triple(&code, "tree", "starts", t->layout.starts);
    vx_code_triple(&code, "wanted", "start", t->job->box.start);
    vx_code_triple(&code, "wanted", "stop", t->job->box.stop);
    vx_code_buffer(&code, "squares", VOXCL_FLOAT32, t->squares, true);
    vx_code_buffer(&code, "largest", VOXCL_FLOAT32, t->largest, true);
    vx_code_buffer(&code, "largest_child", VOXCL_UINT8, t->largest_child, true);
    vx_code_buffer(&code, "occupied", VOXCL_UINT64, t->occupied, true);
    vx_code_buffer(&code, "overall", VOXCL_UINT32, t->overall, true);
    vx_code_reach(&code, t->layout.nodes[0]);
    return code;
}

static voxcl_status build(const tree *t)
{
    const int64_t *size = t->layout.size;
    vx_code code = begin_code(t, 0);
    VX_TRY(vx_launch_vectors(t->job, &code, file, "find_ridges",
                             (vx_cover){.stop = {size[0], size[1], size[2]}, .group = 1}));
    for (int level = 1; level <= LEVELS; level++) {
        code = begin_code(t, level);
        VX_TRY(vx_launch_items(t->job, &code, file, "build_level", t->layout.nodes[level]));
    }
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    tree t = {.job = job, .layout = layout_of(job->node)};
    t.squares = vx_job_buffer(job, t.layout.nodes[0] * (int64_t)sizeof(float));
    t.largest = vx_job_buffer(job, t.layout.starts[LEVELS] * (int64_t)sizeof(float));
    t.largest_child = vx_job_buffer(job, t.layout.starts[LEVELS]);
    t.occupied = vx_job_buffer(job, t.layout.starts[LEVELS] * (int64_t)sizeof(uint64_t));
    t.overall = vx_job_zeros(job, sizeof(uint32_t));
    VX_TRY(build(&t));

    vx_cover patches = vx_cover_of(&job->box, 1);
    for (int axis = VOXCL_Y; axis <= VOXCL_Z; axis++) {
        patches.start[axis] /= patch_size(job, axis);
        patches.stop[axis] = vx_divide_up(patches.stop[axis], patch_size(job, axis));
    }
    patches.cost = PATCH_COST;
    vx_cover_rows(&patches, 4096);
    vx_code code = begin_code(&t, 0);
    return (job->target->cpu_shape ? vx_launch_blocks
                                   : vx_launch_vectors)(job, &code, file, "cover_patches", patches);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    const tree_layout t = layout_of(node);
    return (t.nodes[0] + 1) * (int64_t)sizeof(float) +
           t.starts[LEVELS] * (int64_t)(sizeof(float) + 1 + sizeof(uint64_t));
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    state *s = node->state;
    if (vx_node_input(node, 0)->shape[VOXCL_X] > INT32_MAX / 4)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "a row is longer than 2^29 voxels");
    vx_node_output(node)->type = VOXCL_FLOAT32;
    return vx_metric_of(vx_node_input(node, 0), 2 + s->deep, &s->metric);
}

static const vx_op covering_op = {
    .name = "largest covering ball",
    .kind = VX_GLOBAL,
    .state_size = sizeof(state),
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const state s = {.deep = input->info.shape[VOXCL_Z] > 1 && !args->slices};
    if (vx_require_perpendicular(&input->info, s.deep ? VX_XYZ : VX_XY, "a thickness") != VOXCL_OK)
        return NULL;
    return vx_step(b, &covering_op, &s, vx_distance_of(b, input, 2 + s.deep, false));
}

const vx_op vx_op_thickness = {
    .name = "thickness",
    .family = "objects",
    .summary = "The diameter of the largest ball inside the object that covers each voxel",
    .details =
        "Hildebrand and Rüegsegger's local thickness, exactly, as float32 in the image's unit of "
        "length; the background is 0. A ball is centred on a voxel, and its radius is that voxel's "
        "distance, so it reaches the centre of the nearest background. A plate of an even number "
        "of "
        "voxels therefore has its own width, and one of an odd number a voxel more. As for "
        "distance, any value but 0 is foreground, another label counts as background, and the "
        "image's border does not. It needs each time point whole on the device.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
