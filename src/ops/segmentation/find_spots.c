/* The Laplacian of Gaussian, and a scan that lists its maxima. */
#include <math.h>
#include <stdlib.h>

#include "algo/common/real.h"
#include "ops/linear/linear.h"

typedef struct arguments {
    vx_args base;
    vx_per_axis sigma;
    vx_number threshold;
    vx_result *labels;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, sigma, LENGTHS), .required = true, .maximum = VX_MAX_RADIUS / 4.0,
     .help = "The standard deviation of a spot: about its radius over 1.4 in 2D, or 1.7 "
             "in 3D."},
    {VX_PARAM(arguments, threshold, NUMBER), .required = true, .maximum = 1e38,
     .help = "Keep the spots whose value is above this. A spot of that sigma has a "
             "value of about half its height over the background."},
    {VX_PARAM(arguments, labels, IMAGE),
     .help = "Labels or a mask, to say which object each spot lies in."},
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct state {
    vx_number threshold;
    bool across_slices;
} state;

/* Spot in find_spots.cl. */
typedef struct spot {
    uint64_t voxel;          /* in raster order */
    char label[8], value[8]; /* each in its own type, at the start */
    float shift[3], unused;
} spot;

typedef VX_LIST(spot) spot_list;

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    vx_region needed = {.box = *output};
    const int axes = ((const state *)node->state)->across_slices ? 3 : 2;
    for (int axis = 0; axis < axes && input == 0; axis++) {
        needed.box.start[axis]--;
        needed.box.stop[axis]++;
    }
    return needed;
}

/* No two spots are neighbours. */
static int64_t most_spots(const vx_node *node, const vx_box *box)
{
    const int64_t depth = vx_box_size(box, VOXCL_Z);
    return vx_divide_up(vx_box_size(box, VOXCL_X), 2) * vx_divide_up(vx_box_size(box, VOXCL_Y), 2) *
           (((const state *)node->state)->across_slices ? vx_divide_up(depth, 2) : depth);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    (void)target;
    return most_spots(node, tile) * (int64_t)sizeof(spot) + (int64_t)sizeof(uint32_t);
}

static voxcl_status list_tile(vx_job *tile, void *context)
{
    spot_list *spots = context;
    const state *s = tile->node->state;
    const voxcl_type type = vx_job_real_type(tile);
    const int64_t room = most_spots(tile->node, &tile->box) * (int64_t)sizeof(spot);
    voxcl_buffer *found = vx_job_buffer(tile, room), *count = vx_job_zeros(tile, sizeof(uint32_t));
    vx_port response = vx_job_input(tile, 0);
    response.border = VX_CONSTANT;
    response.fill = vx_double(-INFINITY);
    vx_code code = vx_real_code(tile);
    vx_code_read(&code, "src", &response, type);
    if (tile->node->input_count > 1) {
        const vx_port labels = vx_job_input(tile, 1);
        vx_code_read(&code, "labels", &labels, vx_value_type(labels.type));
        vx_code_define_type(&code, "LABEL", labels.type);
    }
    vx_code_define(&code, "DEEP", s->across_slices);
    vx_code_scalar(&code, "threshold", type, s->threshold);
    vx_code_triple(&code, "image", "size", vx_node_input(tile->node, 0)->shape);
    vx_code_buffer(&code, "spots", VOXCL_UINT64, found, true);
    vx_code_buffer(&code, "count", VOXCL_UINT32, count, true);
    VX_TRY(vx_launch_vectors(tile, &code, "ops/segmentation/find_spots.cl", "list_spots",
                             vx_cover_of(&tile->box, 1)));

    const uint32_t *listed = vx_job_download(tile, count, 0, sizeof *listed);
    const spot *own =
        listed ? vx_job_download(tile, found, 0, *listed * (int64_t)sizeof *own) : NULL;
    for (uint32_t i = 0; own && i < *listed; i++)
        VX_TRY(VX_PUSH(*spots, own[i]));
    return own ? VOXCL_OK : vx_failed();
}

static int by_voxel(const void *a, const void *b)
{
    const uint64_t first = ((const spot *)a)->voxel, second = ((const spot *)b)->voxel;
    return (first > second) - (first < second);
}

static voxcl_status add_row(vx_job *job, const spot *found, bool keep)
{
    static const char *const names[] = {"x", "y", "z"};
    static const char *const world_names[] = {"world_x", "world_y", "world_z"};
    const voxcl_info *image = vx_node_input(job->node, 0);
    vx_rows *rows = vx_job_rows(job);
    double index[3], world[3];
    uint64_t rest = found->voxel;
    for (int axis = 0; axis < 3; rest /= (uint64_t)image->shape[axis++]) {
        index[axis] = (double)(rest % (uint64_t)image->shape[axis]) + found->shift[axis];
        if (vx_has_axis(image, (voxcl_axis)axis))
            vx_rows_put(rows, names[axis], vx_double(index[axis]));
    }
    vx_index_to_world(image, index, world);
    for (int axis = 0; axis < 3; axis++)
        vx_rows_put(rows, world_names[axis], vx_double(world[axis]));
    vx_rows_put(rows, "value", vx_number_load(found->value, image->type));
    if (job->node->input_count > 1) {
        const voxcl_type type = vx_value_type(vx_node_input(job->node, 1)->type);
        const vx_number label = vx_number_load(found->label, type);
        vx_rows_put(rows, "label",
                    type == VOXCL_UINT64 ? label : vx_number_cast(label, VOXCL_INT64));
    }
    vx_put_time(job);
    return vx_rows_end_row(rows, keep);
}

static voxcl_status run(vx_job *job)
{
    spot_list spots = {0};
    voxcl_status status = vx_job_scan(job, VX_READS, list_tile, &spots);
    if (status == VOXCL_OK) /* so that a table with no spots has its columns */
        status = add_row(job, &(spot){0}, false);
    if (spots.count > 0)
        qsort(spots.items, spots.count, sizeof *spots.items, by_voxel);
    for (size_t i = 0; i < spots.count && status == VOXCL_OK; i++)
        status = add_row(job, &spots.items[i], true);
    free(spots.items);
    return status;
}

static const vx_op list_op = {
    .name = "find_spots",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(state),
    .scans = 1,
    .region = region,
    .run = run,
    .scratch = scratch,
};

/* Each second derivative is scaled by its own axis's sigma squared, so that a spot that is longer
 * along z counts as a round one does. */
static vx_result *find_response(vx_builder *b, vx_result *input, const arguments *args)
{
    double sigma[3];
    if (vx_args_reach(args, &args->sigma, &input->info, args->slices, sigma) != VOXCL_OK)
        return NULL;
    if (sigma[VOXCL_X] + sigma[VOXCL_Y] + sigma[VOXCL_Z] == 0)
        return vx_refuse("sigma: it must be above 0 along some axis");
    vx_result *response = NULL;
    for (int axis = 0; axis < 3; axis++) {
        if (sigma[axis] == 0)
            continue;
        vx_per_axis order = {.named = true};
        order.value[axis] = 2;
        vx_result *curvature =
            vx_call(b, "gaussian", input, {"sigma", .arg = VX_ARG(args, sigma)},
                    {"order", .per_axis = &order}, {"slices", .arg = VX_ARG(args, slices)},
                    {"border", .text = "reflect"});
        const double weight = -pow(sigma[axis] * input->info.spacing[axis], 2);
        response = response ? vx_combine(b, VX_WEIGHTED_SUM, (vx_result *[]){curvature, response},
                                         2, weight)
                            : vx_combine(b, VX_WEIGHTED_SUM, &curvature, 1, weight);
        if (!response)
            return NULL;
    }
    return response;
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    if (vx_require_one_channel(&input->info) != VOXCL_OK)
        return NULL;
    vx_result *inputs[] = {find_response(b, input, args), NULL};
    if (inputs[0] && args->labels)
        inputs[1] = vx_companion(b, input, args, &args->labels);
    const state s = {args->threshold, vx_has_axis(&input->info, VOXCL_Z) && !args->slices};
    return vx_add_step(b, &list_op, &s, inputs, 1 + (args->labels != NULL));
}

const vx_op vx_op_find_spots = {
    .name = "find_spots",
    .family = "segmentation",
    .summary = "List bright spots, placed to a fraction of a voxel",
    .details =
        "A row for each maximum of the Laplacian of Gaussian, negated and scaled by sigma^2, in "
        "raster order. x, y and z are in voxels from 0, at the top of a parabola along each axis; "
        "world_x, world_y and world_z are that point in the world; value is the maximum's own; "
        "label is the one at its voxel, or 0; and t is there if the image has time. The image is "
        "reflected at its border, where a spot keeps its voxel's place across that border. For "
        "dark spots, invert first.",
    .params = params,
    .kind = VX_COMPOSITE,
    .gives_table = true,
    .compose = compose,
};
