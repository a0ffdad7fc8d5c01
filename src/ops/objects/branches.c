/* The device lists the skeleton's voxels, which are few, and the host walks along them. */
#include <math.h>
#include <string.h>

#include "algo/components/objects.h"
#include "base/vector.h"
#include "ops/objects/listing.h"
#include "ops/objects/voxel_graph.h"

typedef struct arguments {
    vx_args base;
    vx_result *intensity;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, intensity, IMAGE),
     .help = "An image whose values along each branch are measured too, such as the "
             "thickness."},
    {0},
};

typedef struct skeleton {
    vx_word_pairs voxels[2]; /* for each input: its label or value at each voxel, and the place */
    vx_voxel_graph graph;
} skeleton;

typedef struct branch {
    uint32_t from, to; /* voxels */
    int64_t count;
    double length;
    double min, max, sum; /* of the intensity */
} branch;

static vx_code begin_listing(vx_job *tile, int input)
{
    const voxcl_info *image = vx_node_input(tile->node, 0);
    vx_port labels = vx_job_input(tile, 0);
    labels.border = VX_CONSTANT;
    vx_code code = vx_job_code(tile, tile->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "labels", &labels, labels.type);
    vx_code_define_type(&code, "LABEL", labels.type);
    vx_code_listed_labels(&code, labels.type);
    if (input > 0) {
        const vx_port intensity = vx_job_input(tile, input);
        vx_code_read(&code, "intensity", &intensity, VOXCL_FLOAT32);
    }
    vx_code_scalar(&code, "row", VOXCL_UINT64, vx_int(vx_place_row(image)));
    vx_code_scalar(&code, "plane", VOXCL_UINT64, vx_int(vx_place_plane(image)));
    return code;
}

static voxcl_status list_tile(vx_job *tile, void *context)
{
    skeleton *s = context;
    for (int input = 0; input < tile->node->input_count; input++) {
        const vx_lister lister = {"ops/objects/branches.cl", "list_voxels", begin_listing, input};
        VX_TRY(vx_list_pairs(tile, &lister, tile->box, &s->voxels[input]));
    }
    return VOXCL_OK;
}

static void add_voxel(branch *b, const skeleton *s, uint32_t voxel)
{
    b->count++;
    if (s->voxels[1].count == 0)
        return;
    const uint32_t bits = (uint32_t)s->voxels[1].items[voxel].major;
    float value;
    memcpy(&value, &bits, sizeof value);
    b->min = value < b->min || isnan(value) ? value : b->min;
    b->max = value > b->max || isnan(value) ? value : b->max;
    b->sum += value;
}

/* From a voxel by one of its links, or by none, as far as the next end or junction. */
static branch walk(skeleton *s, uint32_t from, uint32_t link)
{
    branch b = {.from = from, .to = from, .min = INFINITY, .max = -INFINITY};
    add_voxel(&b, s, from);
    while (link) {
        vx_link *taken = &s->graph.links.items[link];
        const int far = taken->ends[0] == b.to;
        taken->walked = true;
        b.length += taken->length;
        b.to = taken->ends[far];
        if (b.to == from)
            break;
        add_voxel(&b, s, b.to);
        const vx_graph_voxel *reached = &s->graph.voxels[b.to];
        link = reached->degree != 2 ? 0 : taken->next[far] ? taken->next[far] : reached->first_link;
    }
    return b;
}

static const char *kind_of(const vx_voxel_graph *graph, const branch *b)
{
    static const char *const by_free_ends[] = {"internal", "terminal", "isolated"};
    const uint32_t from = graph->voxels[b->from].degree, to = graph->voxels[b->to].degree;
    return from == 0 ? "point" : from == 2 ? "loop" : by_free_ends[(from == 1) + (to == 1)];
}

static void find_index(const voxcl_info *image, uint64_t place, double index[3])
{
    const uint64_t row = (uint64_t)vx_place_row(image), plane = (uint64_t)vx_place_plane(image);
    const uint64_t whole[] = {place % row, place % plane / row, place / plane};
    for (int axis = 0; axis < 3; axis++)
        index[axis] = (double)whole[axis];
}

/* With no skeleton, it only makes the header. */
static voxcl_status add_row(vx_job *job, const skeleton *s, const branch *b)
{
    static const char *const names[2][3] = {{"from_x", "from_y", "from_z"},
                                            {"to_x", "to_y", "to_z"}};
    const voxcl_info *grid = job->node->state;
    vx_rows *rows = vx_job_rows(job);
    double ends[2][3];
    vx_vector world[2];
    for (int end = 0; end < 2; end++) {
        find_index(grid, s ? s->voxels[0].items[end ? b->to : b->from].minor : 0, ends[end]);
        vx_index_to_world(grid, ends[end], world[end].at);
    }
    vx_rows_put(rows, "label",
                vx_listed_label(s ? s->voxels[0].items[b->from].major : 0, grid->type));
    vx_rows_put_text(rows, "kind", s ? kind_of(&s->graph, b) : "");
    vx_rows_put(rows, "count", vx_int(b->count));
    vx_rows_put(rows, "length", vx_double(b->length));
    vx_rows_put(rows, "chord", vx_double(vx_length(vx_minus(world[1], world[0]))));
    vx_rows_put_text(rows, "unit", grid->has_spacing ? grid->unit : "");
    for (int end = 0; end < 2; end++)
        for (int axis = 0; axis < 3; axis++)
            vx_rows_put(rows, names[end][axis], vx_int((int64_t)ends[end][axis]));
    if (job->node->input_count > 1) {
        vx_rows_put(rows, "min", vx_double(b->min));
        vx_rows_put(rows, "max", vx_double(b->max));
        vx_rows_put(rows, "mean", vx_double(b->sum / (double)b->count));
    }
    vx_put_time(job);
    return vx_rows_end_row(rows, s != NULL);
}

static voxcl_status add_branches_from(vx_job *job, skeleton *s, uint32_t voxel)
{
    uint32_t link = s->graph.voxels[voxel].first_link;
    do {
        const vx_link *own = &s->graph.links.items[link];
        if (!own->walked) {
            const branch b = walk(s, voxel, link);
            VX_TRY(add_row(job, s, &b));
        }
        link = own->next[own->ends[1] == voxel];
    } while (link);
    return VOXCL_OK;
}

/* Within each label, walks start from the ends and junctions. What is left then is loops. */
static voxcl_status add_rows(vx_job *job, skeleton *s)
{
    const uint64_t on_path = UINT64_C(1) << 32;
    const size_t count = s->voxels[0].count;
    vx_word_pair *starts = vx_job_alloc(job, (int64_t)count, sizeof *starts);
    if (!starts)
        return vx_failed();
    for (size_t i = 0; i < count; i++)
        starts[i] = (vx_word_pair){s->voxels[0].items[i].major,
                                   i | (s->graph.voxels[i].degree == 2 ? on_path : 0)};
    VX_TRY(vx_sort_pairs(starts, count, (vx_word_pair){UINT64_MAX, on_path}));
    VX_TRY(add_row(job, NULL, &(branch){.count = 1}));
    for (size_t i = 0; i < count; i++)
        VX_TRY(add_branches_from(job, s, (uint32_t)starts[i].minor));
    return VOXCL_OK;
}

static voxcl_status find_branches(vx_job *job, skeleton *s)
{
    VX_TRY(vx_job_scan(job, VX_READS, list_tile, s));
    for (int i = 0; i < job->node->input_count; i++)
        VX_TRY(
            vx_sort_pairs(s->voxels[i].items, s->voxels[i].count, (vx_word_pair){0, UINT64_MAX}));
    VX_TRY(vx_link_voxels(&s->graph, &s->voxels[0], job->node->state));
    return add_rows(job, s);
}

static voxcl_status run(vx_job *job)
{
    skeleton s = {0};
    const voxcl_status status = find_branches(job, &s);
    free(s.voxels[0].items);
    free(s.voxels[1].items);
    vx_voxel_graph_free(&s.graph);
    return status;
}

/* The state is the labels' description, with the intensity's geometry if they have none. */
static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    *(voxcl_info *)node->state = *vx_node_input(node, 0);
    if (!args->intensity)
        return VOXCL_OK;
    VX_TRY(vx_add_companion(node, args, &args->intensity));
    return vx_join_grid(node->state, vx_node_input(node, 1));
}

static const vx_op branches_op = {
    .name = "branches",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(voxcl_info),
    .scans = 1,
    .infer = infer,
    .run = run,
    .scratch = vx_listing_scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *args)
{
    (void)args;
    vx_result *binary;
    return vx_step(b, &branches_op, NULL, vx_objects_of(b, input, VX_FULL, &binary));
}

const vx_op vx_op_branches = {
    .name = "branches",
    .family = "objects",
    .summary = "The length, kind and ends of each branch of a skeleton",
    .details =
        "A row for each path between ends and junctions, in order of label: label, kind, count (of "
        "its voxels, with both ends), length, chord (straight from end to end), unit, from_x/y/z "
        "and to_x/y/z (as indices); with intensity also min, max and mean; and t where there is "
        "time. kind is terminal from an end to a junction, internal between junctions, isolated "
        "between ends, loop if it has neither, and point for a lone voxel. As in skan, length sums "
        "the steps between voxel centres, and junction voxels that touch are joined by a minimum "
        "spanning tree, whose steps are short internal branches. The objects of a mask are "
        "numbered as by label connectivity=full.",
    .params = params,
    .kind = VX_COMPOSITE,
    .gives_table = true,
    .compose = compose,
};
