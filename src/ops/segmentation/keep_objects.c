/* One scan finds each object's size, the host chooses among them, and a second renumbers the
 * image. The host holds one list for each time point, of 16 bytes for each object. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "algo/components/relabel.h"
#include "algo/reduce/records.h"
#include "algo/reduce/sizes.h"
#include "ops/segmentation/keep_labels.h"
#include "ops/segmentation/where.h"

typedef struct state {
    const vx_object_rules *rules; /* only while the node is made */
    vx_size_rules sizes;
    unsigned border_axes;
    bool has_ids;
    VX_LIST(vx_number) ids; /* in order */
    char *where;
    int measurements, binary; /* which input each table is, or 0 */
} state;

/* Until the objects are chosen, an entry's `new_label` is the object's size, with TOUCHES added if
 * it touches a border that counts. */
#define TOUCHES (UINT64_C(1) << 63)

typedef struct objects {
    const voxcl_info *image;
    const state *state;
    VX_LIST(vx_relabelling) list;
    size_t sorted; /* how many are in order of label, with none twice */
} objects;

static int compare_numbers(const void *a, const void *b)
{
    return vx_number_compare(*(const vx_number *)a, *(const vx_number *)b);
}

static voxcl_status read_ids(const char *text, state *s)
{
    s->has_ids = true;
    for (size_t length; *(text += strspn(text, ", ")); text += length) {
        char word[64];
        length = strcspn(text, ", ");
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        vx_number id;
        if (length >= sizeof word || !vx_parse_number(word, &id) ||
            (id.type == VOXCL_FLOAT64 && id.f != floor(id.f)))
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "ids: '%s' is not a label; give whole numbers, such as 3,5", word);
        VX_TRY(VX_PUSH(s->ids, id));
    }
    if (s->ids.count > 1)
        qsort(s->ids.items, s->ids.count, sizeof *s->ids.items, compare_numbers);
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    state *s = node->state;
    vx_node_output(node)->type = s->sizes.type;
    vx_node_output(node)->role = VOXCL_LABELS;
    node->has_table = true;
    if (s->rules->ids)
        VX_TRY(read_ids(s->rules->ids, s));
    if (s->rules->where && !(s->where = vx_strdup(s->rules->where)))
        return VOXCL_ERROR_MEMORY;
    return vx_check_measurable(vx_node_input(node, 0));
}

static void free_state(void *s)
{
    free(((state *)s)->ids.items);
    free(((state *)s)->where);
}

static void merge(vx_relabelling *whole, const vx_relabelling *part)
{
    whole->new_label =
        (whole->new_label + (part->new_label & ~TOUCHES)) | (part->new_label & TOUCHES);
}

static void sort_objects(objects *all)
{
    vx_relabelling *items = all->list.items;
    if (all->sorted == all->list.count)
        return;
    qsort(items, all->list.count, sizeof *items, vx_relabelling_order(all->image->type));
    size_t last = 0;
    for (size_t i = 1; i < all->list.count; i++) {
        if (items[i].old_label == items[last].old_label)
            merge(&items[last], &items[i]);
        else
            items[++last] = items[i];
    }
    all->sorted = all->list.count = last + 1;
}

static bool is_listed(const state *s, vx_number label)
{
    return !s->has_ids || (s->ids.count > 0 && bsearch(&label, s->ids.items, s->ids.count,
                                                       sizeof label, compare_numbers));
}

/* The tests that need nothing but the object itself. */
static bool passes_own_tests(const objects *all, vx_relabelling object)
{
    const state *s = all->state;
    const double size = (double)object.new_label;
    return !(object.new_label & TOUCHES) && size >= s->sizes.min_size &&
           size <= s->sizes.max_size &&
           is_listed(s, (vx_number){vx_number_type(all->image->type), .u = object.old_label});
}

/* Labels mostly come in order. Sorting the others at each doubling keeps the list short, and so
 * does leaving out what fails already, unless the list must match the rows of a table. */
static voxcl_status add_part(void *frames, const vx_object_part *found)
{
    objects *all = (objects *)frames + found->frame;
    const vx_relabelling part = {found->label.u, found->size | (found->touches ? TOUCHES : 0)};
    if (found->is_whole && !all->state->where && !passes_own_tests(all, part))
        return VOXCL_OK;

    vx_order_fn *order = vx_relabelling_order(all->image->type);
    const size_t count = all->list.count;
    const bool is_next =
        all->sorted == count && (count == 0 || order(&all->list.items[count - 1], &part) < 0);
    vx_relabelling *whole =
        is_next ? NULL : bsearch(&part, all->list.items, all->sorted, sizeof part, order);
    if (whole) {
        merge(whole, &part);
        return VOXCL_OK;
    }
    VX_TRY(VX_PUSH(all->list, part));
    all->sorted += is_next;
    if (all->list.count > 2 * all->sorted)
        sort_objects(all);
    return VOXCL_OK;
}

static voxcl_status keep_passing(vx_job *job, objects *all)
{
    const state *s = job->node->state;
    bool *passes = s->where ? vx_job_alloc(job, (int64_t)all->list.count, sizeof *passes) : NULL;
    if (s->where)
        VX_TRY(passes ? vx_test_rows(s->where, vx_job_table(job, s->measurements), job->frame,
                                     all->list.count, passes)
                      : VOXCL_ERROR_MEMORY);
    size_t kept = 0;
    for (size_t i = 0; i < all->list.count; i++)
        if ((!passes || passes[i]) && passes_own_tests(all, all->list.items[i]))
            all->list.items[kept++] = all->list.items[i];
    all->list.count = kept;
    return VOXCL_OK;
}

static int64_t count_at_least(const objects *all, uint64_t size)
{
    int64_t count = 0;
    for (size_t i = 0; i < all->list.count; i++)
        count += all->list.items[i].new_label >= size;
    return count;
}

/* Objects stay in order of label, so of those at the least size that is kept, the first win. */
static void keep_largest(objects *all, int64_t wanted)
{
    uint64_t least = 0; /* found bit by bit, which needs no sorted copy */
    for (int bit = ilogb((double)vx_info_samples(all->image)); bit >= 0; bit--)
        if (count_at_least(all, least | UINT64_C(1) << bit) >= wanted)
            least |= UINT64_C(1) << bit;
    int64_t ties = wanted - count_at_least(all, least + 1);
    size_t kept = 0;
    for (size_t i = 0; i < all->list.count; i++) {
        const uint64_t size = all->list.items[i].new_label;
        if (size > least || (size == least && ties-- > 0))
            all->list.items[kept++] = all->list.items[i];
    }
    all->list.count = kept;
}

/* A mask's objects have no numbers of their own to keep. */
static bool renumbers(const vx_job *job)
{
    const state *s = job->node->state;
    return s->sizes.renumber ||
           (s->binary &&
            vx_column_number(vx_rows_find(vx_job_table(job, s->binary), "binary"), 0).i);
}

voxcl_status vx_hold_label(vx_number label, voxcl_type type, bool renumbered, uint64_t *bits)
{
    const vx_number held = vx_number_cast(label, type);
    *bits = held.u;
    if (vx_number_compare(held, label) == 0)
        return VOXCL_OK;
    return vx_fail(VOXCL_ERROR_ARGUMENT, "%s cannot hold the label %.17g; give a type= that can%s",
                   voxcl_type_name(type), vx_number_to_double(label),
                   renumbered ? "" : ", or renumber=true");
}

static voxcl_status give_labels(vx_job *job, objects *kept)
{
    const bool renumber = renumbers(job);
    for (size_t i = 0; i < kept->list.count; i++) {
        vx_relabelling *object = &kept->list.items[i];
        const vx_number label = {vx_number_type(kept->image->type),
                                 .u = renumber ? i + 1 : object->old_label};
        VX_TRY(vx_hold_label(label, job->node->images.items->type, renumber, &object->new_label));
    }
    return VOXCL_OK;
}

static voxcl_status choose(vx_job *frame, void *context)
{
    objects *all = context;
    sort_objects(all);
    VX_TRY(keep_passing(frame, all));
    if ((int64_t)all->list.count > all->state->sizes.largest)
        keep_largest(all, all->state->sizes.largest);
    VX_TRY(vx_report_count(frame, (int64_t)all->list.count));
    return give_labels(frame, all);
}

static voxcl_status scan_twice(vx_job *job, objects *frames)
{
    vx_relabel_list *lists = vx_job_alloc(job, job->frames, sizeof *lists);
    if (!lists)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_scan_sizes(job, &(vx_size_scan){frames->state->border_axes, add_part, frames}));
    for (int64_t i = 0; i < job->frames; i++) {
        VX_TRY(vx_job_at_frame(job, i, choose, &frames[i]));
        lists[i] = (vx_relabel_list){frames[i].list.items, (int64_t)frames[i].list.count};
    }
    return vx_relabel(job, lists);
}

static voxcl_status run(vx_job *job)
{
    objects *frames = vx_job_alloc(job, job->frames, sizeof *frames);
    if (!frames)
        return VOXCL_ERROR_MEMORY;
    for (int64_t i = 0; i < job->frames; i++)
        frames[i] = (objects){vx_node_input(job->node, 0), .state = job->node->state};
    const voxcl_status status = scan_twice(job, frames);
    for (int64_t i = 0; i < job->frames; i++)
        free(frames[i].list.items);
    return status;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    return vx_max(vx_sizes_scratch(node, target, tile), vx_relabel_scratch(node, target, tile));
}

static const vx_op choose_op = {
    .name = "keep_labels",
    .kind = VX_GLOBAL,
    .state_size = sizeof(state),
    .many_frames = true,
    .dry_runs_on_zeros = true,
    .scans = 2,
    .infer = infer,
    .free_state = free_state,
    .run = run,
    .scratch = scratch,
};

vx_result *vx_keep_objects(vx_builder *builder, vx_result *labels, const vx_object_rules *rules)
{
    state s = {rules, rules->sizes, .border_axes = rules->border_axes};
    vx_result *inputs[3] = {labels};
    int count = 1;
    if (rules->measurements)
        inputs[s.measurements = count++] = rules->measurements;
    if (rules->binary)
        inputs[s.binary = count++] = rules->binary;
    return vx_add_step(builder, &choose_op, &s, inputs, count);
}
