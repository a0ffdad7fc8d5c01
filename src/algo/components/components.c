/* A first scan labels the runs of each tile and joins the seams. A second paints from those runs,
 * so the input is read, and labelled, once. */
#include "algo/components/relabel.h"
#include "algo/components/seams.h"

const char *const vx_connectivity_names[] = {"face", "edge", "full", NULL};

typedef struct scanning {
    const vx_node *node;
    vx_seams seams;
    int64_t *runs;   /* in each tile */
    int64_t *counts; /* of components, in each time point */
} scanning;

static voxcl_status label_tile(vx_job *tile, void *context)
{
    scanning *s = context;
    vx_forest f = vx_forest_lay_out(tile->node, &tile->box);
    VX_TRY(vx_forest_grow(tile, &f));
    vx_tile_release_inputs(tile);
    s->runs[tile->tile] = f.runs.total;
    const int64_t word_bytes = tile->frames * VX_WORD_BYTES;
    VX_TRY(vx_tile_keep(tile, VX_BITS_SLOT, f.runs.bits, f.runs.words * word_bytes));
    VX_TRY(vx_tile_keep(tile, VX_LABELS_SLOT, f.labels, vx_label_words(f.runs.total) * word_bytes));
    if (tile->tiles > 1)
        return vx_seams_add(&s->seams, tile, &f);
    for (int64_t i = 0; f.counts && i < tile->frames; i++)
        s->counts[i] = f.counts[i];
    return vx_tile_keep(tile, VX_RANKS_SLOT, f.runs.before, f.runs.words * word_bytes);
}

static voxcl_status paint_tile(vx_job *tile, void *context)
{
    const scanning *s = context;
    vx_forest f = vx_forest_lay_out(tile->node, &tile->box);
    f.runs.total = s->runs[tile->tile];
    f.runs.bits = vx_tile_take_back(tile, VX_BITS_SLOT);
    f.labels = vx_tile_take_back(tile, VX_LABELS_SLOT);
    if (tile->tiles == 1) {
        f.runs.before = vx_tile_take_back(tile, VX_RANKS_SLOT);
    } else {
        VX_TRY(vx_rank_again(tile, &f.runs, !vx_by_value(tile->node)));
        VX_TRY(vx_seams_apply(&s->seams, tile, &f));
    }
    return vx_forest_paint(tile, &f);
}

static voxcl_status scan_twice(vx_job *job, scanning *s)
{
    const bool numbers = vx_rule_of(job->node)->painting == VX_NUMBERS;
    VX_TRY(vx_job_scan(job, VX_READS | VX_CONCURRENT, label_tile, s));
    if (job->tiles > 1)
        s->counts[0] = vx_seams_settle(&s->seams, numbers);
    for (int64_t i = 0; numbers && i < job->frames; i++)
        VX_TRY(vx_report_count(job, s->counts[i]));
    return vx_job_scan(job, VX_WRITES | VX_CONCURRENT, paint_tile, s);
}

static voxcl_status run(vx_job *job)
{
    scanning s = {job->node, .runs = vx_job_alloc(job, job->tiles, sizeof *s.runs),
                  .counts = vx_job_alloc(job, job->frames, sizeof *s.counts)};
    const voxcl_status status = s.runs && s.counts ? scan_twice(job, &s) : VOXCL_ERROR_MEMORY;
    vx_seams_free(&s.seams);
    return status;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    (void)target;
    return vx_forest_scratch(node, tile) + vx_seams_scratch(node, tile);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    const bool numbers = vx_rule_of(node)->painting == VX_NUMBERS;
    vx_node_output(node)->type = numbers ? VOXCL_UINT32 : VOXCL_UINT8;
    vx_node_output(node)->role = numbers ? VOXCL_LABELS : VOXCL_MASK;
    node->has_table = numbers;
    return numbers ? vx_require_one_channel(vx_node_input(node, 0)) : VOXCL_OK;
}

#define COMPONENTS_OP(op_name)                                                                     \
    {                                                                                              \
        .name = (op_name), .kind = VX_GLOBAL, .state_size = sizeof(vx_components), .scans = 1,     \
        .writes_from_state = true, .many_frames = true, .dry_runs_on_zeros = true, .infer = infer, \
        .run = run, .scratch = scratch                                                             \
    }

static const vx_op numbers_op = COMPONENTS_OP("label"), seeded_op = COMPONENTS_OP("follow seeds");

vx_result *vx_components_of(vx_builder *builder, vx_result *image, vx_components rule)
{
    return vx_step(builder, rule.painting == VX_NUMBERS ? &numbers_op : &seeded_op, &rule, image);
}
