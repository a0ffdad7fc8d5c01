/* The table is as large as the image, and lives on the host, so the host sorts it. */
#include <math.h>

#include "algo/common/op.h"
#include "base/pairs.h"

typedef struct arguments {
    vx_args base;
    vx_number without;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, without, NUMBER), .help = "Leave out the voxels of this value."},
    {0},
};

typedef struct state {
    bool leaves_out;
    uint64_t left_out; /* a value, as 64 bits */
    uint64_t sign;     /* the bit to flip for a key that sorts as the values do */
} state;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    const voxcl_info *image = vx_node_input(node, 0);
    VX_TRY(vx_require_one_channel(image));
    if (vx_is_float(image->type))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it takes integers, not %s; start with cast",
                       voxcl_type_name(image->type));
    const vx_number given = args->without, held = vx_number_cast(given, image->type);
    if (isnan(vx_number_to_double(given)) || vx_number_compare(held, given) != 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "without: %s cannot hold %g",
                       voxcl_type_name(image->type), vx_number_to_double(given));
    *(state *)node->state = (state){VX_GIVEN(args, without), held.u,
                                    image->type == VOXCL_UINT64 ? 0 : UINT64_C(1) << 63};
    return VOXCL_OK;
}

/* A scan takes one time point of a tile at a time. */
static int64_t frame_voxels(const vx_box *tile)
{
    return vx_box_voxels(tile) / vx_box_size(tile, VOXCL_T);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    (void)node, (void)target;
    return frame_voxels(tile) * (int64_t)sizeof(uint64_t);
}

/* Each pair is a voxel's key and its raster index. */
typedef struct listing {
    vx_word_pairs pairs;
    uint64_t seen;
} listing;

static voxcl_status list_tile(vx_job *tile, void *context)
{
    const state *s = tile->node->state;
    listing *list = context;
    const int64_t bytes = scratch(tile->node, tile->target, &tile->box);
    const vx_port from = vx_job_input(tile, 0);
    voxcl_buffer *buffer = vx_job_buffer(tile, bytes);
    vx_code code = vx_job_code(tile, 1);
    vx_code_read(&code, "src", &from, from.type);
    vx_code_buffer(&code, "values", VOXCL_UINT64, buffer, true);
    vx_code_reach(&code, frame_voxels(&tile->box));
    VX_TRY(vx_launch_vectors(tile, &code, "ops/objects/list_voxels.cl", "list_values",
                             vx_cover_of(&tile->box, 1)));
    const uint64_t *values = vx_job_download(tile, buffer, 0, bytes);
    if (!values)
        return vx_failed();
    for (int64_t i = 0, count = frame_voxels(&tile->box); i < count; i++, list->seen++)
        if (!s->leaves_out || values[i] != s->left_out)
            list->pairs.items[list->pairs.count++] =
                (vx_word_pair){values[i] ^ s->sign, list->seen};
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    static const char *const names[] = {"x", "y", "z", "t"};
    const voxcl_info *image = vx_node_input(job->node, 0);
    listing list = {.pairs.items = vx_job_alloc(job, vx_info_samples(image), sizeof(vx_word_pair))};
    if (!list.pairs.items)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_job_scan(job, VX_READS, list_tile, &list));
    const vx_word_pairs pairs = list.pairs;
    VX_TRY(vx_sort_pairs(pairs.items, pairs.count, (vx_word_pair){.major = UINT64_MAX}));

    uint64_t *cells = vx_job_alloc(job, (int64_t)pairs.count + 1, sizeof *cells);
    if (!cells)
        return VOXCL_ERROR_MEMORY;
    voxcl_column column = {sizeof column, "value",
                           image->type == VOXCL_UINT64 ? VOXCL_UINT64 : VOXCL_INT64, pairs.count,
                           cells};
    for (size_t i = 0; i < pairs.count; i++)
        cells[i] = pairs.items[i].major ^ ((const state *)job->node->state)->sign;
    VX_TRY(vx_rows_add_column(vx_job_rows(job), &column));
    column.type = VOXCL_INT64;
    for (voxcl_axis axis = VOXCL_X; axis <= VOXCL_T; axis++) {
        if (!vx_has_axis(image, axis))
            continue;
        for (size_t i = 0; i < pairs.count; i++) {
            cells[i] = pairs.items[i].minor % (uint64_t)image->shape[axis];
            pairs.items[i].minor /= (uint64_t)image->shape[axis];
        }
        column.name = names[axis];
        VX_TRY(vx_rows_add_column(vx_job_rows(job), &column));
    }
    return VOXCL_OK;
}

const vx_op vx_op_list_voxels = {
    .name = "list_voxels",
    .family = "objects",
    .summary = "List the voxels of an image of integers, grouped by value",
    .details = "SciPy's value_indices. A row for each voxel: value, and its index along each of x, "
               "y, z and t that the image has. Rows are in the order of the values, and then in "
               "raster order. The table must fit the host's memory.",
    .params = params,
    .kind = VX_REDUCTION,
    .gives_table = true,
    .spans_time = true,
    .state_size = sizeof(state),
    .infer = infer,
    .scans = 1,
    .run = run,
    .scratch = scratch,
};
