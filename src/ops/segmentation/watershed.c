/* watershed.cl describes the method. */
#include "algo/components/objects.h"
#include "algo/flood/flood.h"

typedef struct arguments {
    vx_args base;
    vx_result *markers, *mask;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, markers, IMAGE), .required = true,
     .help = "The labels to grow, on the same grid, with 0 where there is none. A mask, or an "
             "image with one value besides 0, is first numbered by label connectivity=full."},
    {VX_PARAM(arguments, mask, IMAGE),
     .help = "Flood only where this is not 0. Markers elsewhere are dropped."},
    {0},
};

static const char file[] = "ops/segmentation/watershed.cl";

typedef struct basins {
    vx_job *job;
    vx_flood_grid grid;
    voxcl_type type;
    voxcl_buffer *floors, *levels, *labels, *links;
} basins;

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    voxcl_info *output = vx_node_output(node);
    output->type = VOXCL_UINT32;
    output->role = VOXCL_LABELS;
    for (int i = 1; i < node->input_count; i++)
        VX_TRY(vx_join_grid(output, vx_node_input(node, i)));
    return VOXCL_OK;
}

/* Kernels that see only keys are compiled for the keys' type, and so serve many images. */
static vx_code begin_code(const basins *b, voxcl_type type, int gpu_lanes)
{
    vx_code code = vx_grid_code(b->job, &b->grid, b->job->target->cpu_shape ? 16 : gpu_lanes);
    vx_code_keys(&code, type);
    vx_code_buffer(&code, "floors", vx_key_type(type), b->floors, true);
    vx_code_buffer(&code, "levels", vx_key_type(type), b->levels, true);
    vx_code_buffer(&code, "labels", VOXCL_UINT32, b->labels, true);
    vx_code_buffer(&code, "links", VOXCL_UINT8, b->links, true);
    return code;
}

static voxcl_status place_markers(const basins *b)
{
    vx_code code = begin_code(b, b->type, 4);
    vx_read_walled(b->job, &code, "src", 0, vx_value_type(b->type));
    vx_read_walled(b->job, &code, "markers", 1, VOXCL_UINT32);
    if (b->job->node->input_count > 2) {
        const voxcl_type type = vx_value_type(vx_node_input(b->job->node, 2)->type);
        vx_read_walled(b->job, &code, "mask", 2, type);
        vx_code_define_type(&code, "MASK", type);
    }
    return vx_launch_vectors(b->job, &code, file, "place_markers", b->grid.walled);
}

static voxcl_status link_and_spread(const basins *b, const char *kernel, vx_flood flood)
{
    vx_code code = begin_code(b, vx_key_type(b->type), 1);
    VX_TRY(vx_launch_cells(b->job, &b->grid, &code, file, kernel));
    flood.links = b->links;
    return vx_spread(b->job, &b->grid, &flood);
}

static voxcl_status paint_basins(const basins *b)
{
    const vx_port output = vx_job_output(b->job, 0);
    vx_code code = begin_code(b, vx_key_type(b->type), 4);
    vx_code_write(&code, "dst", &output, VOXCL_UINT32);
    return vx_launch_vectors(b->job, &code, file, "paint_basins", vx_cover_of(&b->job->box, 1));
}

static voxcl_status run(vx_job *job)
{
    const voxcl_info *image = vx_node_input(job->node, 0);
    const voxcl_type key = vx_key_type(image->type);
    basins b = {job, vx_grid_of(image, false, false), .type = image->type};
    b.floors = vx_job_buffer(job, b.grid.cells * (int64_t)voxcl_type_size(key));
    b.levels = vx_job_buffer(job, b.grid.cells * (int64_t)voxcl_type_size(key));
    b.labels = vx_job_buffer(job, b.grid.cells * (int64_t)sizeof(uint32_t));
    b.links = vx_job_buffer(job, b.grid.cells);
    VX_TRY(place_markers(&b));
    VX_TRY(vx_spread(job, &b.grid, &(vx_flood){key, b.levels, .floors = b.floors}));
    VX_TRY(link_and_spread(&b, "link_levels", (vx_flood){key, b.floors, .cost = 1}));
    VX_TRY(link_and_spread(&b, "link_least", (vx_flood){VOXCL_UINT32, b.labels, .cost = 0}));
    return paint_basins(&b);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)output;
    const voxcl_info *image = vx_node_input(node, 0);
    const vx_flood_grid grid = vx_grid_of(image, false, false);
    const size_t cell = 2 * voxcl_type_size(vx_key_type(image->type)) + sizeof(uint32_t) + 1;
    return grid.cells * (int64_t)cell + vx_spread_scratch(target, &grid);
}

static const vx_op flood_op = {
    .name = "watershed",
    .kind = VX_GLOBAL,
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    if (vx_require_one_channel(&input->info) != VOXCL_OK)
        return NULL;
    vx_result *binary;
    vx_result *markers =
        vx_objects_of(b, vx_companion(b, input, args, &args->markers), VX_FULL, &binary);
    if (markers && markers->info.type != VOXCL_UINT32)
        markers = vx_call(b, "cast", markers, {"type", .text = "uint32"});
    return markers && args->mask ? vx_step(b, &flood_op, NULL, input, markers,
                                           vx_companion(b, input, args, &args->mask))
                                 : vx_step(b, &flood_op, NULL, input, markers);
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    from->values_of = args->markers;
    from->values = VX_SAME_VALUES;
}

const vx_op vx_op_watershed = {
    .name = "watershed",
    .family = "segmentation",
    .summary = "Grow labelled markers uphill until they meet",
    .details = "scikit-image's watershed, through faces and with no lines between the basins. A "
               "voxel's key is the lowest pass to it from any marker, and then the steps since "
               "that level was reached. It takes the label of its neighbour with the least key, "
               "and the lowest label among equals, so every device and run agrees. NaN is highest. "
               "scikit-image settles ties by the order of its queue, so on a 3D distance map, "
               "which is full of them, a few percent of the voxels can differ; a blur of half a "
               "voxel removes the ties. "
               "What no marker reaches stays 0. To split touching objects, flood their negated "
               "distance. Gives uint32, and needs each time point whole on the device.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
