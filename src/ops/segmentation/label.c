/* label.cl describes the method. */
#include "ops/segmentation/rank.h"

enum {
    CONNECTIVITY,
};

static const char *const connectivities[] = {"face", "edge", "full", NULL};

static const voxcl_param_info params[] = {
    [CONNECTIVITY] = {.name = "connectivity",
                      .kind = VOXCL_PARAM_CHOICE,
                      .choices = connectivities,
                      .fallback = "face",
                      .help =
                          "What neighbours share: 6, 18 or 26 of them in 3D, and 4, 8 or 8 in 2D."},
    {0},
};

static const char file[] = "ops/segmentation/label.cl";

enum {
    WORD_BITS = 32,
    WORD_BYTES = 4,
};

typedef struct labelling {
    vx_job *job;
    int64_t row_words, plane_words;
    vx_ranks runs;  /* the packed image */
    vx_ranks roots; /* a bit for each run */
    voxcl_buffer *parents, *labels;
} labelling;

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    *(int64_t *)node->state = args->at[CONNECTIVITY].number.i + 1;
    vx_node_output(node)->type = VOXCL_UINT32;
    vx_node_output(node)->role = VOXCL_LABELS;
    node->has_table = true;
    return vx_require_one_channel(vx_node_input(node, 0));
}

static labelling lay_out(const vx_box *box)
{
    labelling l = {.row_words = vx_box_size(box, VOXCL_X) / WORD_BITS + 1};
    l.plane_words = l.row_words * (vx_box_size(box, VOXCL_Y) + 1);
    l.runs.words = l.plane_words * vx_box_size(box, VOXCL_Z);
    return l;
}

static vx_code begin_code(const labelling *l, int lanes, bool packs)
{
    vx_code code = vx_job_code(l->job, lanes);
    vx_code_scalar(&code, "row_words", VOXCL_INT64, vx_int(l->row_words));
    vx_code_scalar(&code, "plane_words", VOXCL_INT64, vx_int(l->plane_words));
    vx_code_buffer(&code, "bits", VOXCL_UINT32, l->runs.bits, packs);
    vx_code_reach(&code, vx_max(l->runs.words, l->runs.total));
    return code;
}

static voxcl_status pack(labelling *l)
{
    vx_port image = vx_job_input(l->job, 0);
    image.border = VX_CONSTANT;
    l->runs.bits = vx_job_buffer(l->job, l->runs.words * WORD_BYTES);
    vx_code code = begin_code(l, 16, true);
    vx_code_read(&code, "src", &image, vx_value_type(image.type));
    vx_code_define_type(&code, "T", image.type);
    vx_cover cover = vx_cover_of(&l->job->box, 1);
    cover.stop[VOXCL_X] = l->row_words * WORD_BITS;
    cover.stop[VOXCL_Y]++;
    return vx_launch_vectors(l->job, &code, file, "pack", cover);
}

/* These kernels take the same arguments, and so share one program. */
static voxcl_status launch_on_forest(const labelling *l, const char *kernel, int64_t count,
                                     const vx_ranks *ranks)
{
    vx_code code = begin_code(l, 1, false);
    vx_code_buffer(&code, "before", VOXCL_UINT32, ranks->before, false);
    vx_code_buffer(&code, "parents", VOXCL_UINT32, l->parents, true);
    vx_code_buffer(&code, "roots", VOXCL_UINT32, l->roots.bits, true);
    vx_code_buffer(&code, "labels", VOXCL_UINT32, l->labels, true);
    vx_code_scalar(&code, "runs", VOXCL_UINT32, vx_int(l->runs.total));
    vx_code_scalar(&code, "reach", VOXCL_INT32, vx_int(*(const int64_t *)l->job->node->state));
    return vx_launch_items(l->job, &code, file, kernel, count);
}

static voxcl_status label_runs(labelling *l)
{
    const int64_t count = l->runs.total;
    l->roots.words = vx_divide_up(count, WORD_BITS);
    l->roots.bits = vx_job_buffer(l->job, l->roots.words * WORD_BYTES);
    l->parents = vx_job_buffer(l->job, count * WORD_BYTES);
    l->labels = vx_job_buffer(l->job, count * WORD_BYTES);
    VX_TRY(launch_on_forest(l, "separate", count, &l->runs));
    VX_TRY(launch_on_forest(l, "join", l->runs.words, &l->runs));
    VX_TRY(launch_on_forest(l, "mark_roots", l->roots.words, &l->runs));
    VX_TRY(vx_rank(l->job, &l->roots, false));
    return launch_on_forest(l, "name_runs", count, &l->roots);
}

static voxcl_status paint(const labelling *l)
{
    const vx_port output = vx_job_output(l->job, 0);
    vx_code code = begin_code(l, l->job->target->cpu_shape ? 16 : 8, false);
    vx_code_buffer(&code, "before", VOXCL_UINT32, l->runs.before, false);
    vx_code_buffer(&code, "labels", VOXCL_UINT32, l->labels, false);
    vx_code_write(&code, "dst", &output, VOXCL_UINT32);
    return vx_launch_vectors(l->job, &code, file, "paint", vx_cover_of(&l->job->box, 1));
}

static voxcl_status run(vx_job *job)
{
    labelling l = lay_out(&job->box);
    l.job = job;
    VX_TRY(pack(&l));
    VX_TRY(vx_rank(job, &l.runs, true));
    VX_TRY(label_runs(&l));
    VX_TRY(paint(&l));
    vx_rows_put(vx_job_rows(job), "count", vx_int(l.roots.total));
    return vx_rows_end_row(vx_job_rows(job), true);
}

/* At worst every other voxel starts a run. */
static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)node, (void)target;
    const int64_t runs = vx_divide_up(vx_box_size(output, VOXCL_X), 2) *
                         vx_box_size(output, VOXCL_Y) * vx_box_size(output, VOXCL_Z);
    return vx_rank_scratch(lay_out(output).runs.words) +
           vx_rank_scratch(vx_divide_up(runs, WORD_BITS)) + 2 * runs * WORD_BYTES;
}

const vx_op vx_op_label = {
    .name = "label",
    .family = "segmentation",
    .summary = "Number the connected objects",
    .details = "SciPy's label: any value but 0 is foreground, and objects are numbered from 1 in "
               "the raster order of their first voxels, the same on every device. Each time point "
               "is numbered alone. Gives uint32, and reports count.",
    .params = params,
    .kind = VX_GLOBAL,
    .state_size = sizeof(int64_t),
    .infer = infer,
    .run = run,
    .scratch = scratch,
};
