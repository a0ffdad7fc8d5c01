/* warp, and remap, which is a warp from index 0 by whole indices. */
#include "algo/sampler/field.h"
#include "algo/sampler/sampler.h"

typedef struct arguments {
    vx_args base;
    vx_result *field; /* or map */
    vx_result *like;  /* of warp */
    vx_sampling sampling;
} arguments;

static const vx_param warp_params[] = {
    {VX_PARAM(arguments, field, IMAGE), .required = true,
     .help = "Displacements along the world's x, y and z, as channels, in its own unit."},
    VX_INTERPOLATION_PARAM(arguments),
    VX_OUTSIDE_PARAM(arguments),
    {VX_PARAM(arguments, like, IMAGE),
     .help = "An image whose grid the result takes, in place of the field's. The field is "
             "then interpolated linearly, and is 0 outside its own grid."},
    {0},
};

static const vx_param remap_params[] = {
    {VX_NAMED_PARAM("map", arguments, field, IMAGE), .required = true,
     .help = "Indices into the image along x, y and z, as channels."},
    VX_INTERPOLATION_PARAM(arguments),
    VX_OUTSIDE_PARAM(arguments),
    {0},
};

static voxcl_status add_field(vx_node *node, vx_result *field)
{
    VX_TRY(vx_check_field(&field->info, vx_dimensions(vx_node_input(node, 0))));
    VX_TRY(vx_sampler_take_grid(node, &field->info));
    return vx_node_add_input(node, field, false);
}

static voxcl_status take_args(vx_node *node, const arguments *args)
{
    VX_TRY(vx_sampler_choose(node, args, &args->sampling));
    vx_builder b = {0};
    vx_result *field = vx_field_like(&b, args->field, args->like);
    const voxcl_status status = field ? add_field(node, field) : vx_failed();
    vx_builder_finish(&b, NULL);
    return vx_add_context(status, vx_param_of(args, &args->field)->name);
}

static voxcl_status infer_warp(vx_node *node, const void *args)
{
    VX_TRY(take_args(node, args));
    VX_TRY(vx_sampler_displace_world(node));
    return vx_sampler_settle(node);
}

static voxcl_status infer_remap(vx_node *node, const void *args)
{
    vx_sampler *sampler = node->state;
    VX_TRY(take_args(node, args));
    voxcl_info source = *vx_node_input(node, 0);
    VX_TRY(vx_share_grid(&source, vx_node_output(node)));
    sampler->map.at[3][3] = 1;
    sampler->displaced = true;
    sampler->push = vx_identity;
    return vx_sampler_settle(node);
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    vx_sampler_lineage(result, args->like ? args->like : args->field, from);
}

#define SHARED                                                                                     \
    .family = "geometry", .kind = VX_STENCIL, .many_frames = true,                                 \
    .state_size = sizeof(vx_sampler), .region = vx_sampler_region, .run = vx_sampler_run,          \
    .explain = vx_sampler_explain, .lineage = lineage

const vx_op vx_op_warp = {
    .name = "warp",
    .values = VX_SAME_VALUES,
    .summary = "Deform by a field of displacements",
    .details = "At each world point p of the field's grid, the image at p + field(p), interpolated "
               "as by resample. A field with no geometry and the image's shape is on the image's "
               "grid. A vector that is not finite gives fill. A time point of the image must fit "
               "the device; the field and the result need not.",
    .params = warp_params,
    .infer = infer_warp,
    SHARED,
};

const vx_op vx_op_remap = {
    .name = "remap",
    .values = VX_SAME_VALUES,
    .summary = "Interpolate at given indices",
    .details = "OpenCV's remap, or SciPy's map_coordinates with x first: at each voxel of the "
               "map's grid, the image at the index that the map holds, interpolated as by "
               "resample. A map with no geometry and the image's shape is on the image's grid. An "
               "index that is not finite gives fill. A time point of the image must "
               "fit the device; the map and the result need not.",
    .params = remap_params,
    .infer = infer_remap,
    SHARED,
};
