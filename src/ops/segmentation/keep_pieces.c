/* The pieces are labelled, one scan finds each one's object and size, and a second gives those that
 * are kept their object's label. */
#include "algo/common/label_keys.h"
#include "algo/components/relabel.h"
#include "algo/measure/pairs.h"
#include "ops/segmentation/keep_labels.h"

enum {
    PIECE,
    OBJECT,
};

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    vx_node_output(node)->type = ((const vx_size_rules *)node->state)->type;
    node->has_table = true;
    return VOXCL_OK;
}

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* By object, and in each the largest first. */
static int by_object_and_size(const void *left, const void *right)
{
    const vx_label_pair *a = left, *b = right;
    return 4 * order_of(a->keys[OBJECT], b->keys[OBJECT]) +
           2 * order_of(b->counts[0], a->counts[0]) + order_of(a->keys[PIECE], b->keys[PIECE]);
}

static void keep_by_size(vx_label_pairs *pieces, const vx_size_rules *rules)
{
    size_t kept = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const double size = (double)pieces->items[i].counts[0];
        if (size >= rules->min_size && size <= rules->max_size)
            pieces->items[kept++] = pieces->items[i];
    }
    pieces->count = kept;
}

static voxcl_status choose(vx_job *job, vx_label_pairs *pieces)
{
    const vx_size_rules *rules = job->node->state;
    VX_TRY(vx_find_overlaps(job, PIECE, OBJECT, pieces));
    keep_by_size(pieces, rules);
    if (pieces->count > 1)
        qsort(pieces->items, pieces->count, sizeof *pieces->items, by_object_and_size);

    vx_relabelling *list = vx_job_alloc(job, (int64_t)pieces->count, sizeof *list);
    if (!list)
        return VOXCL_ERROR_MEMORY;
    int64_t kept = 0, objects = 0, rank = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const uint64_t *keys = pieces->items[i].keys;
        const bool is_first = i == 0 || keys[OBJECT] != pieces->items[i - 1].keys[OBJECT];
        objects += is_first;
        rank = is_first ? 0 : rank + 1;
        if (rank >= rules->largest)
            continue;
        const vx_number label =
            rules->renumber
                ? vx_int(objects)
                : vx_from_sort_key(keys[OBJECT], vx_node_input(job->node, OBJECT)->type);
        list[kept].old_label = keys[PIECE];
        VX_TRY(vx_hold_label(label, rules->type, rules->renumber, &list[kept++].new_label));
    }
    qsort(list, (size_t)kept, sizeof *list, vx_relabelling_order(VOXCL_UINT32));
    VX_TRY(vx_report_count(job, objects));
    return vx_relabel(job, &(vx_relabel_list){list, kept});
}

static voxcl_status run(vx_job *job)
{
    vx_label_pairs pieces = {0};
    const voxcl_status status = choose(job, &pieces);
    free(pieces.items);
    return status;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    return vx_max(vx_pairs_scratch(tile), vx_relabel_scratch(node, target, tile));
}

static const vx_op choose_op = {
    .name = "keep pieces",
    .kind = VX_GLOBAL,
    .state_size = sizeof(vx_size_rules),
    .scans = 2,
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

vx_result *vx_keep_pieces(vx_builder *builder, vx_result *labels, vx_connectivity connectivity,
                          const vx_size_rules *rules)
{
    if (!labels)
        return NULL;
    const vx_components rule = {connectivity, .painting = VX_NUMBERS,
                                .joining = VX_EQUAL_FOREGROUND};
    vx_result *pieces =
        vx_components_of(builder, vx_keys_of_labels(builder, labels, VX_RISING), rule);
    return vx_step(builder, &choose_op, rules, pieces, labels);
}
