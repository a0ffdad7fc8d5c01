/* Old labels are looked up in a hash table, so they may be as large and as sparse as they like. A
 * tile that meets more objects than its table holds takes them in turns. */
#include "ops/segmentation/relabel.h"

#include <inttypes.h>
#include <string.h>

enum {
    LEAST_SLOTS = 1 << 8,
    VOXELS_FOR_A_SLOT = 16,
};

/* As in relabel.cl. An old label of 0 marks an empty slot. */
typedef struct slot {
    uint64_t old_label, new_label;
} slot;

typedef struct relabelling {
    const vx_object *objects;
    int64_t count;
} relabelling;

typedef struct table {
    slot *slots;
    int bits; /* of a slot's number */
    int64_t used;
} table;

/* 2^64 over the golden ratio, which spreads consecutive labels evenly (Knuth). */
static const uint64_t multiplier = UINT64_C(0x9E3779B97F4A7C15);

static int64_t samples_in(const vx_box *tile)
{
    return vx_round_up(vx_box_size(tile, VOXCL_X), VX_ROW_ALIGNMENT) * vx_box_size(tile, VOXCL_Y) *
           vx_box_size(tile, VOXCL_Z);
}

/* Of the largest table with no more than `slots`. */
static int bits_for(int64_t slots)
{
    return 63 - __builtin_clzll((uint64_t)vx_max(slots, LEAST_SLOTS));
}

static voxcl_type key_type(const vx_node *node)
{
    const voxcl_type type = vx_node_input(node, 0)->type;
    return vx_is_float(type) || voxcl_type_size(type) == 8 ? VOXCL_UINT64 : VOXCL_UINT32;
}

static bool meets(const vx_object *object, const vx_box *tile)
{
    for (int axis = 0; axis < 3; axis++)
        if (object->start[axis] >= tile->stop[axis] || object->stop[axis] <= tile->start[axis])
            return false;
    return true;
}

static void insert(table *t, uint64_t old_label, int64_t new_label)
{
    uint64_t i = old_label * multiplier >> (64 - t->bits);
    while (t->slots[i].old_label != 0)
        i = (i + 1) & ((UINT64_C(1) << t->bits) - 1);
    t->slots[i] = (slot){old_label, (uint64_t)new_label};
    t->used++;
}

/* Every turn but the last leaves what it found in `so_far`. This empties the table. */
static voxcl_status look_up(vx_job *tile, table *t, voxcl_buffer *so_far, bool first, bool last)
{
    const int64_t bytes = (int64_t)sizeof(slot) << t->bits;
    const size_t mark = vx_job_mark(tile);
    const vx_port input = vx_job_input(tile, 0), output = vx_job_output(tile, 0);
    vx_code code = vx_job_code(tile, tile->target->cpu_shape ? 16 : 4);
    vx_code_read(&code, "src", &input, vx_value_type(input.type));
    vx_code_write(&code, "dst", &output, VOXCL_UINT32);
    vx_code_define_type(&code, "KEY", key_type(tile->node));
    vx_code_buffer(&code, "slots", VOXCL_UINT64, vx_job_upload(tile, t->slots, bytes), false);
    vx_code_buffer(&code, "so_far", VOXCL_UINT32, so_far, true);
    vx_code_scalar(&code, "multiplier", VOXCL_UINT64, vx_uint(multiplier));
    vx_code_scalar(&code, "bits", VOXCL_INT32, vx_int(t->bits));
    vx_code_scalar(&code, "first", VOXCL_INT32, vx_int(first));
    vx_code_scalar(&code, "last", VOXCL_INT32, vx_int(last));
    vx_code_reach(&code, samples_in(&tile->box));
    VX_TRY(vx_launch_vectors(tile, &code, "ops/segmentation/relabel.cl", "relabel",
                             vx_cover_of(&tile->box, 1)));
    vx_job_release(tile, mark);
    memset(t->slots, 0, (size_t)bytes);
    t->used = 0;
    return VOXCL_OK;
}

/* A table is at most half full, and less where there is room, which keeps probes short. */
static voxcl_status relabel_tile(vx_job *tile, void *context)
{
    const relabelling *r = context;
    const int64_t samples = samples_in(&tile->box);
    const uint64_t mask = key_type(tile->node) == VOXCL_UINT32 ? UINT32_MAX : UINT64_MAX;
    int64_t count = 0;
    for (int64_t i = 0; i < r->count; i++)
        count += meets(&r->objects[i], &tile->box);

    table t = {.bits = bits_for(vx_min(8 * count, samples / VOXELS_FOR_A_SLOT))};
    const int64_t room = INT64_C(1) << (t.bits - 1);
    voxcl_buffer *so_far = vx_job_buffer(tile, count > room ? samples * 4 : 4);
    if (!(t.slots = vx_job_alloc(tile, 2 * room, sizeof(slot))))
        return VOXCL_ERROR_MEMORY;
    bool first = true;
    for (int64_t i = 0; i < r->count; i++) {
        if (!meets(&r->objects[i], &tile->box))
            continue;
        if (t.used == room) {
            VX_TRY(look_up(tile, &t, so_far, first, false));
            first = false;
        }
        insert(&t, r->objects[i].label & mask, i + 1);
    }
    return look_up(tile, &t, so_far, first, true);
}

voxcl_status vx_relabel(vx_job *job, const vx_object *objects, int64_t count)
{
    return vx_job_sweep(job, VX_READS | VX_WRITES, relabel_tile, &(relabelling){objects, count});
}

int64_t vx_relabel_scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    (void)node, (void)target;
    const int64_t samples = samples_in(tile);
    return samples * 4 + ((int64_t)sizeof(slot) << bits_for(samples / VOXELS_FOR_A_SLOT));
}

voxcl_status vx_report_count(vx_job *job, int64_t count)
{
    if (count > UINT32_MAX)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED,
                       "there are %" PRId64 " objects, more than uint32 labels can number; "
                       "remove specks with opening, or crop the image",
                       count);
    vx_rows_put(vx_job_rows(job), "count", vx_int(count));
    return vx_rows_end_row(vx_job_rows(job), true);
}
