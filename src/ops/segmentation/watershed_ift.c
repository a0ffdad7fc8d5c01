/* The watershed by the image foresting transform (Falcao, Stolfi and Lotufo 2004). Most paths tie,
 * and the order of one queue settles which marker wins, so this runs on the host. */
#include "algo/footprint/cells.h"
#include "base/cancel.h"

typedef struct arguments {
    vx_args base;
    vx_result *markers, *footprint;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, markers, IMAGE), .required = true,
     .help = "Integers on the same grid: the labels to grow, with 0 where there is none."},
    {VX_PARAM(arguments, footprint, MATRIX), .required = true,
     .help = "The steps that a path may take: the non-zero cells of an image, or of "
             "text such as 0,1,0;1,1,1;0,1,0, centred at size / 2."},
    {0},
};

enum {
    MARKERS_INPUT = 2, /* after the footprint */
    LEVELS = 1 << 16,
    UNREACHED = LEVELS,
    SETTLED = -1,
};

/* A voxel, or the head of a level's queue. Queues are rings, which start at their heads. */
typedef struct vertex {
    int32_t previous, next;
    int32_t cost;
    int32_t value;
} vertex;

typedef struct forest {
    const int64_t *shape;
    int32_t voxels;
    vertex *vertices; /* the voxels, and then a head for each level */
    int64_t *labels;
    vx_cell_list steps;
} forest;

static int64_t voxels_of(const voxcl_info *image)
{
    return image->shape[VOXCL_X] * image->shape[VOXCL_Y] * image->shape[VOXCL_Z];
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    voxcl_info *output = vx_node_output(node);
    VX_TRY(vx_require_one_channel(output));
    if (output->type != VOXCL_UINT8 && output->type != VOXCL_UINT16)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it takes uint8 or uint16, not %s; start with rescale",
                       voxcl_type_name(output->type));
    if (voxels_of(output) > INT32_MAX - LEVELS)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "it takes fewer than 2^31 voxels; use watershed");
    VX_TRY(vx_stencil_from_image(node, args, &args->footprint, false, false));
    VX_TRY(vx_add_companion(node, args, &args->markers));
    output->type = vx_node_input(node, MARKERS_INPUT)->type;
    output->role = VOXCL_LABELS;
    if (vx_is_float(output->type))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "markers: they must be integers; start with cast");
    node->inputs[0].on_host = node->inputs[MARKERS_INPUT].on_host = true;
    return VOXCL_OK;
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    (void)result;
    from->values_of = args->markers;
    from->values = VX_SAME_VALUES;
}

static void leave_queue(vertex *all, int32_t voxel)
{
    all[all[voxel].previous].next = all[voxel].next;
    all[all[voxel].next].previous = all[voxel].previous;
}

/* A negative label waits at the back of its level's queue, and any other goes to the front. */
static void reach(const forest *f, int32_t voxel, int32_t cost, int64_t label)
{
    vertex *all = f->vertices;
    if (all[voxel].cost != UNREACHED)
        leave_queue(all, voxel);
    const int32_t head = f->voxels + cost, previous = label < 0 ? all[head].previous : head;
    all[voxel] = (vertex){previous, all[previous].next, cost, all[voxel].value};
    all[all[voxel].next].previous = all[previous].next = voxel;
    f->labels[voxel] = label;
}

static int64_t sample_at(const vx_view *view, int64_t frame, int64_t x, int64_t y, int64_t z)
{
    const int64_t *strides = view->strides, t = view->shape[VOXCL_T] > 1 ? frame : 0;
    const char *sample = view->data + x * strides[VOXCL_X] + y * strides[VOXCL_Y] +
                         z * strides[VOXCL_Z] + t * strides[VOXCL_T];
    return vx_number_load(sample, view->type).i;
}

static voxcl_status plant_markers(vx_job *job, const forest *f)
{
    vx_view image, markers;
    VX_TRY(vx_job_host_input(job, 0, &image));
    VX_TRY(vx_job_host_input(job, MARKERS_INPUT, &markers));
    for (int32_t head = f->voxels; head < f->voxels + LEVELS; head++)
        f->vertices[head] = (vertex){.previous = head, .next = head};
    int32_t voxel = 0;
    for (int64_t z = 0; z < f->shape[VOXCL_Z]; z++)
        for (int64_t y = 0; y < f->shape[VOXCL_Y]; y++)
            for (int64_t x = 0; x < f->shape[VOXCL_X]; x++, voxel++) {
                f->vertices[voxel].cost = UNREACHED;
                f->vertices[voxel].value = (int32_t)sample_at(&image, job->frame, x, y, z);
                const int64_t label = sample_at(&markers, job->frame, x, y, z);
                if (label != 0)
                    reach(f, voxel, 0, label);
            }
    return VOXCL_OK;
}

static void offer_neighbours(const forest *f, int32_t voxel, int32_t level)
{
    const uint32_t width = (uint32_t)f->shape[VOXCL_X], height = (uint32_t)f->shape[VOXCL_Y];
    const uint32_t row = (uint32_t)voxel / width;
    for (int64_t i = 0; i < f->steps.count; i++) {
        const int32_t *d = f->steps.offsets[i];
        const uint32_t x = (uint32_t)voxel % width + (uint32_t)d[VOXCL_X];
        const uint32_t y = row % height + (uint32_t)d[VOXCL_Y],
                       z = row / height + (uint32_t)d[VOXCL_Z];
        if (x >= width || y >= height || z >= f->shape[VOXCL_Z])
            continue;
        const int32_t other = (int32_t)((z * height + y) * width + x);
        const int32_t cost =
            (int32_t)vx_max(level, abs(f->vertices[other].value - f->vertices[voxel].value));
        if (cost < f->vertices[other].cost)
            reach(f, other, cost, f->labels[voxel]);
    }
}

static voxcl_status grow(const forest *f)
{
    for (int32_t level = 0; level < LEVELS; level++) {
        const int32_t head = f->voxels + level;
        for (int32_t voxel; (voxel = f->vertices[head].next) != head;) {
            VX_TRY(vx_check_cancelled());
            leave_queue(f->vertices, voxel);
            f->vertices[voxel].cost = SETTLED;
            offer_neighbours(f, voxel, level);
        }
    }
    return VOXCL_OK;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    return voxels_of(vx_node_input(node, 0)) * (int64_t)sizeof(int64_t);
}

static voxcl_status run(vx_job *job)
{
    const voxcl_info *image = vx_node_input(job->node, 0);
    forest f = {image->shape, .voxels = (int32_t)voxels_of(image)};
    f.vertices = vx_job_alloc(job, f.voxels + LEVELS, sizeof *f.vertices);
    f.labels = vx_job_alloc(job, f.voxels, sizeof *f.labels);
    if (!f.vertices || !f.labels)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_list_cells(job, false, 0, &f.steps));
    VX_TRY(plant_markers(job, &f));
    VX_TRY(grow(&f));

    const vx_port to = vx_job_output(job, 0);
    vx_code code = vx_job_code(job, 1);
    vx_code_write(&code, "dst", &to, to.type);
    vx_code_define_type(&code, "LABEL", to.type);
    vx_code_triple(&code, "image", "size", image->shape);
    vx_code_buffer(&code, "labels", VOXCL_INT64,
                   vx_job_upload(job, f.labels, f.voxels * (int64_t)sizeof *f.labels), false);
    return vx_launch_vectors(job, &code, "ops/segmentation/watershed_ift.cl", "store_labels",
                             vx_cover_of(&job->box, 1));
}

const vx_op vx_op_watershed_ift = {
    .name = "watershed_ift",
    .family = "segmentation",
    .summary = "Grow labelled markers along the paths whose largest step in value is least",
    .details = "SciPy's watershed_ift, for uint8 and uint16. Where paths tie, a negative marker "
               "yields to a positive one, and otherwise the order of SciPy's queue decides. That "
               "makes it sequential, so it runs on one core of the host, where it needs each time "
               "point whole; watershed is far faster. Gives the markers' type.",
    .params = params,
    .kind = VX_GLOBAL,
    .state_size = sizeof(vx_stencil),
    .infer = infer,
    .lineage = lineage,
    .run = run,
    .scratch = scratch,
};
