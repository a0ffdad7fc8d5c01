/* The device counts into a table with a word for each integer in the range of a tile's labels.
 * Labels that lie too far apart for that go by way of their records. */
#include "algo/reduce/sizes.h"

#include "algo/reduce/records.h"

#define TOUCHES (UINT32_C(1) << 31) /* in a word of the table, whose other bits are the size */

enum {
    WORDS_AT_ONCE = 1 << 20, /* on the host */
};

typedef struct sizing {
    const vx_size_scan *scan;
    const voxcl_info *image;
    int64_t first_frame;
} sizing;

static int64_t voxels_in_frame(const vx_box *tile)
{
    return vx_box_voxels(tile) / vx_box_size(tile, VOXCL_T);
}

static bool has_border(const sizing *s, voxcl_axis axis)
{
    return s->scan->border_axes >> axis & 1 && vx_has_axis(s->image, axis);
}

static voxcl_status take_record(void *context, int64_t frame, vx_number label,
                                const vx_record *record)
{
    const sizing *s = context;
    const vx_box box = vx_record_box(record);
    vx_object_part part = {frame - s->first_frame, label, .size = vx_record_count(record)};
    for (voxcl_axis axis = 0; axis < 3; axis++)
        part.touches |= has_border(s, axis) &&
                        (box.start[axis] == 0 || box.stop[axis] == s->image->shape[axis]);
    return s->scan->take(s->scan->context, &part);
}

/* Gives each time point's table `words`, from the least label of its range on. */
static voxcl_buffer *count_voxels(vx_job *tile, const sizing *s, const vx_port *labels,
                                  const vx_summary *ranges, int64_t words)
{
    int64_t first[3], last[3];
    for (voxcl_axis axis = 0; axis < 3; axis++) {
        first[axis] = has_border(s, axis) ? 0 : -1;
        last[axis] = has_border(s, axis) ? s->image->shape[axis] - 1 : -1;
    }
    const int lanes = vx_reduction_lanes(tile->target);
    voxcl_buffer *table = vx_job_zeros(tile, tile->frames * words * (int64_t)sizeof(uint32_t));
    vx_code code = vx_job_code(tile, lanes);
    vx_code_read(&code, "labels", labels, labels->type);
    vx_code_define_type(&code, "L", labels->type);
    vx_code_scratch(&code, "sizes", VOXCL_UINT32, table, words);
    vx_code_frame_scalar(&code, "first_label", labels->type, &ranges->min, sizeof *ranges);
    vx_code_triple(&code, "border", "first", first);
    vx_code_triple(&code, "border", "last", last);
    const vx_cover cover = vx_object_cover(tile->target, &labels->box, lanes);
    return vx_launch_blocks(tile, &code, "algo/reduce/sizes.cl", "count_sizes", cover) == VOXCL_OK
               ? table
               : NULL;
}

/* Some words of one time point's table. `part` has the label of the first. */
static voxcl_status take_words(const vx_size_scan *scan, vx_object_part part, const uint32_t *words,
                               int64_t count)
{
    for (int64_t i = 0; i < count; i++, part.label.u++) {
        part.size = words[i] & ~TOUCHES;
        part.touches = words[i] & TOUCHES;
        if (part.size > 0)
            VX_TRY(scan->take(scan->context, &part));
    }
    return VOXCL_OK;
}

static voxcl_status take_table(vx_job *tile, const sizing *s, voxcl_buffer *table,
                               const vx_summary *ranges, int64_t words)
{
    const int64_t total = tile->frames * words, size = sizeof(uint32_t);
    uint32_t *found =
        table ? vx_job_alloc(tile, vx_min(total, WORDS_AT_ONCE), sizeof *found) : NULL;
    if (!found)
        return vx_failed();
    for (int64_t done = 0, count; done < total; done += count) {
        const int64_t frame = done / words, in_frame = done % words,
                      in_found = done % WORDS_AT_ONCE;
        if (in_found == 0)
            VX_TRY(vx_job_download_to(tile, table, done * size,
                                      vx_min(total - done, WORDS_AT_ONCE) * size, found));
        count = vx_min(words - in_frame, WORDS_AT_ONCE - in_found);
        vx_object_part first = {frame, ranges[frame].min, .is_whole = tile->tiles == 1};
        first.label.u += (uint64_t)in_frame;
        VX_TRY(take_words(s->scan, first, found + in_found, count));
    }
    return VOXCL_OK;
}

static voxcl_status size_tile(vx_job *tile, void *context)
{
    vx_port labels = vx_tile_input(tile, 0);
    labels.border = VX_CONSTANT;
    uint64_t span;
    const vx_summary *ranges = vx_label_ranges(tile, &labels, &span);
    if (!ranges)
        return vx_failed();
    const uint64_t voxels = (uint64_t)voxels_in_frame(&tile->box);
    if (span > voxels || voxels >= TOUCHES)
        return vx_take_records(tile, &(vx_record_scan){.take = take_record, .context = context});
    const int64_t words = (int64_t)span + 1;
    return take_table(tile, context, count_voxels(tile, context, &labels, ranges, words), ranges,
                      words);
}

voxcl_status vx_scan_sizes(vx_job *job, const vx_size_scan *scan)
{
    return vx_job_scan(job, VX_READS, size_tile,
                       &(sizing){scan, vx_node_input(job->node, 0), job->frame});
}

int64_t vx_sizes_scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    return vx_max(vx_records_scratch(node, target, tile),
                  (voxels_in_frame(tile) + 1) * (int64_t)sizeof(uint32_t));
}
