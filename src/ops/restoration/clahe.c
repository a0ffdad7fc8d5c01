/* Contrast-limited adaptive histogram equalisation. The image is cut into cells, each of which gets
 * a map from its own histogram, and a voxel blends the maps of the cells around it.
 *
 * There are four scans: for the range of the values, for the histograms, for the blend and its
 * range, and to stretch that from 0 to 1. */
#include <inttypes.h>
#include <math.h>

#include "algo/reduce/reduce.h"
#include "base/parallel.h"
#include "ops/restoration/equalize.h"

static const char file[] = "ops/restoration/clahe.cl";

enum {
    BINS = VX_EQUALIZE_BINS,
    USUAL_CELLS = 8,      /* along an axis */
    MOST_CELLS = 1 << 20, /* in all channels; each takes 4 KiB on the host */
    CHUNK = 1 << 15,      /* voxels of a cell that one work-group counts */
    BLEND_SLOT = 0,
};

typedef struct arguments {
    vx_args base;
    vx_per_axis size;
    double clip;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, size, LENGTHS), .maximum = 1 << 20,
     .help = "The width of the cells that each get a histogram. Without it, or for 0, an "
             "eighth of the image's."},
    {VX_PARAM(arguments, clip, NUMBER), .fallback = "0.01", .maximum = 1,
     .help = "The most of a cell's voxels that one of its 256 bins keeps. More gives more "
             "contrast, and more noise. 0 is no limit."},
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct state {
    int64_t size[3], cells[3]; /* a cell's voxels, and the image's cells, along each axis */
    double clip;
    bool slices;
} state;

/* What the scans of a time point share. Ranges are by channel, and then with `slices` by slice.
 * Cells are by z, channel, y and x. */
typedef struct progress {
    const state *state;
    vx_summary *before, *after;
    int64_t *counts;
    /* A bin's level in a cell, and in the next along x, along y and along both. */
    uint16_t (*maps)[4];
} progress;

static int64_t channels_of(const vx_node *node)
{
    return vx_node_input(node, 0)->shape[VOXCL_C];
}

static int64_t range_index(const vx_node *node, int64_t channel, int64_t z)
{
    const state *s = node->state;
    return s->slices ? channel * s->cells[VOXCL_Z] + z : channel;
}

/* The bins of one layer of cells, in all channels. */
static int64_t layer_bins(const vx_node *node)
{
    const state *s = node->state;
    return channels_of(node) * s->cells[VOXCL_Y] * s->cells[VOXCL_X] * BINS;
}

/* The cells that a tile lies in, and one more each way, which it may blend or be mirrored into. */
static vx_box cells_around(const state *s, const vx_box *tile)
{
    vx_box cells = {.stop[VOXCL_T] = 1};
    for (int axis = 0; axis < 3; axis++) {
        cells.start[axis] = vx_max(tile->start[axis] / s->size[axis] - 1, 0);
        cells.stop[axis] = vx_min((tile->stop[axis] - 1) / s->size[axis] + 2, s->cells[axis]);
    }
    return cells;
}

/* Accumulates one channel's ranges, from a port that has only that. */
static voxcl_status add_ranges(vx_job *tile, vx_port port, int64_t channel, vx_summary *ranges)
{
    const vx_box *box = &tile->box;
    const int64_t depth =
        ((const state *)tile->node->state)->slices ? 1 : vx_box_size(box, VOXCL_Z);
    for (int64_t z = box->start[VOXCL_Z]; z < box->stop[VOXCL_Z]; z += depth) {
        port.box.start[VOXCL_Z] = z;
        port.box.stop[VOXCL_Z] = z + depth;
        VX_TRY(vx_summarise(tile, &port, NULL, VX_FINITE_RANGE,
                            &ranges[range_index(tile->node, channel, z)]));
    }
    return VOXCL_OK;
}

/* Gives the kernel `io.ranges`: a start and a scale for each channel of each of the tile's slices,
 * which take its range to 0 and `top`. */
static void bind_ranges(vx_job *tile, vx_code *code, const vx_summary *ranges, voxcl_type type,
                        double top)
{
    const int64_t channels = channels_of(tile->node), size = (int64_t)voxcl_type_size(type);
    const int64_t count = channels * vx_box_size(&tile->box, VOXCL_Z);
    char *pairs = vx_job_alloc(tile, 2 * count, (size_t)size);
    for (int64_t i = 0; pairs && i < count; i++) {
        const vx_summary *range =
            &ranges[range_index(tile->node, i % channels, tile->box.start[VOXCL_Z] + i / channels)];
        const double low = range->count ? vx_number_to_double(range->min) : 0;
        const double high = range->count ? vx_number_to_double(range->max) : 0;
        vx_number_store(pairs + 2 * i * size, type, vx_double(low));
        vx_number_store(pairs + (2 * i + 1) * size, type,
                        vx_double(high > low ? top / (high - low) : 0));
    }
    vx_code_buffer(code, "ranges", type, vx_job_upload(tile, pairs, 2 * count * size), false);
    vx_code_define_type(code, "T", type);
    vx_code_define(code, "CHANNELS", channels);
    vx_code_triple(code, "tile", "start", tile->box.start);
    vx_code_triple(code, "tile", "stop", tile->box.stop);
}

static vx_port channel_port(vx_job *tile, int64_t channel)
{
    vx_port port = vx_tile_input(tile, 0);
    port.channel = channel;
    return port;
}

/* For a kernel that finds the bins of one channel. In float32, a value next to a bin's edge may
 * fall on its other side. */
static vx_code begin_binning(vx_job *tile, const progress *p, int64_t channel, vx_border border)
{
    const state *s = tile->node->state;
    const voxcl_type type = tile->target->has_double ? VOXCL_FLOAT64 : VOXCL_FLOAT32;
    vx_port from = channel_port(tile, channel);
    from.border = border;
    vx_code code = vx_job_code(tile, tile->target->cpu_shape ? VX_ROW_ALIGNMENT : 1);
    vx_code_read(&code, "src", &from, type);
    bind_ranges(tile, &code, p->before, type, VX_EQUALIZE_LEVELS - 1);
    vx_code_define(&code, "BINS", BINS);
    vx_code_define(&code, "LEVELS", VX_EQUALIZE_LEVELS);
    vx_code_scalar(&code, "channel", VOXCL_INT32, vx_int(channel));
    vx_code_triple(&code, "cell", "size", s->size);
    vx_code_triple(&code, "cell", "count", s->cells);
    vx_code_scalar(&code, "first_layer", VOXCL_INT32,
                   vx_int(cells_around(s, &tile->box).start[VOXCL_Z]));
    return code;
}

static voxcl_status find_ranges(vx_job *tile, void *context)
{
    const progress *p = context;
    for (int64_t channel = 0; channel < channels_of(tile->node); channel++)
        VX_TRY(add_ranges(tile, channel_port(tile, channel), channel, p->before));
    return VOXCL_OK;
}

static voxcl_status count_tile(vx_job *tile, void *context)
{
    const progress *p = context;
    const state *s = tile->node->state;
    const vx_box cells = cells_around(s, &tile->box);
    const int64_t count = vx_box_size(&cells, VOXCL_Z) * layer_bins(tile->node);
    voxcl_buffer *buffer = vx_job_zeros(tile, count * (int64_t)sizeof(uint32_t));
    const int64_t rows = vx_max(CHUNK / s->size[VOXCL_X], 1);
    const int64_t chunks = vx_divide_up(s->size[VOXCL_Y] * s->size[VOXCL_Z], rows);

    vx_cover cover = vx_cover_of(&cells, chunks);
    vx_cover_rows(&cover, 1);
    cover.group = tile->target->cpu_shape ? 1 : tile->target->group;
    for (int64_t channel = 0; channel < channels_of(tile->node); channel++) {
        const size_t mark = vx_job_mark(tile);
        vx_code code = begin_binning(tile, p, channel, VX_MIRROR);
        vx_code_triple(&code, "image", "size", vx_node_input(tile->node, 0)->shape);
        vx_code_scalar(&code, "chunks", VOXCL_INT32, vx_int(chunks));
        vx_code_scalar(&code, "chunk_rows", VOXCL_INT32, vx_int(rows));
        vx_code_buffer(&code, "counts", VOXCL_UINT32, buffer, true);
        VX_TRY(vx_launch_blocks(tile, &code, file, "count_cells", cover));
        vx_job_release(tile, mark);
    }
    const uint32_t *found = vx_job_download(tile, buffer, 0, count * (int64_t)sizeof *found);
    int64_t *counts = p->counts + cells.start[VOXCL_Z] * layer_bins(tile->node);
    for (int64_t i = 0; found && i < count; i++)
        counts[i] += found[i];
    return found ? VOXCL_OK : vx_failed();
}

static voxcl_status equalize_cell(void *context, size_t cell)
{
    const progress *p = context;
    uint16_t levels[BINS];
    vx_equalize(p->counts + cell * BINS, p->state->clip, levels);
    for (size_t i = 0; i < BINS; i++)
        p->maps[cell * BINS + i][0] = levels[i];
    return VOXCL_OK;
}

/* The last cell along an axis stands in for the one after it. */
static voxcl_status add_neighbours_levels(void *context, size_t index)
{
    const progress *p = context;
    const int64_t across = p->state->cells[VOXCL_X], down = p->state->cells[VOXCL_Y];
    const int64_t cell = (int64_t)index;
    const int64_t right = cell % across < across - 1 ? BINS : 0;
    const int64_t below = cell / across % down < down - 1 ? across * BINS : 0;
    uint16_t(*map)[4] = p->maps + cell * BINS;
    for (int i = 0; i < BINS; i++) {
        map[i][1] = map[i + right][0];
        map[i][2] = map[i + below][0];
        map[i][3] = map[i + below + right][0];
    }
    return VOXCL_OK;
}

/* The blend has a tile's channels one after another. */
static vx_port blend_port(const vx_job *tile, voxcl_buffer *buffer, int64_t channel)
{
    vx_port port = {
        .type = VOXCL_FLOAT32, .channels = 1, .box = tile->box, .channel = VX_ALL_CHANNELS};
    port.box.start[VOXCL_T] = 0;
    port.box.stop[VOXCL_T] = 1;
    port.array = (vx_array){buffer, port.type, vx_layout_for(tile->target, &port.box, 1)};
    port.array.layout.offset += channel * port.array.layout.frame;
    port.array.layout.samples *= channels_of(tile->node);
    return port;
}

static int64_t blend_bytes(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    return vx_layout_for(target, tile, 1).frame * channels_of(node) * (int64_t)sizeof(float);
}

static voxcl_status blend_tile(vx_job *tile, void *context)
{
    const progress *p = context;
    const vx_box cells = cells_around(tile->node->state, &tile->box);
    const int64_t layer = layer_bins(tile->node);
    const int64_t bytes = blend_bytes(tile->node, tile->target, &tile->box);
    voxcl_buffer *blend = vx_job_buffer(tile, bytes);
    voxcl_buffer *maps =
        vx_job_upload(tile, p->maps + cells.start[VOXCL_Z] * layer,
                      vx_box_size(&cells, VOXCL_Z) * layer * (int64_t)sizeof *p->maps);
    for (int64_t channel = 0; channel < channels_of(tile->node); channel++) {
        const size_t mark = vx_job_mark(tile);
        const vx_port to = blend_port(tile, blend, channel);
        vx_code code = begin_binning(tile, p, channel, VX_NEAREST);
        vx_code_write(&code, "dst", &to, to.type);
        vx_code_buffer(&code, "maps", VOXCL_UINT64, maps, false);
        VX_TRY(vx_launch_vectors(tile, &code, file, "blend_maps", vx_cover_of(&tile->box, 1)));
        vx_job_release(tile, mark);
        VX_TRY(add_ranges(tile, to, channel, p->after));
    }
    return vx_tile_keep(tile, BLEND_SLOT, blend, bytes);
}

static voxcl_status stretch_tile(vx_job *tile, void *context)
{
    const progress *p = context;
    const vx_port from = blend_port(tile, vx_tile_take_back(tile, BLEND_SLOT), 0);
    const vx_port to = vx_job_output(tile, 0);
    vx_code code = vx_job_code(tile, tile->target->cpu_shape ? VX_ROW_ALIGNMENT : 4);
    vx_code_read(&code, "blend", &from, from.type);
    vx_code_write(&code, "dst", &to, from.type);
    vx_code_scalar(&code, "channel_pitch", VOXCL_INT64, vx_int(from.array.layout.frame));
    bind_ranges(tile, &code, p->after, from.type, 1);
    return vx_launch_vectors(tile, &code, file, "stretch", vx_cover_of(&tile->box, to.channels));
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const int64_t ranges = range_index(job->node, channels_of(job->node), 0);
    const int64_t bins = s->cells[VOXCL_Z] * layer_bins(job->node);
    progress p = {
        s,
        vx_job_alloc(job, ranges, sizeof *p.before),
        vx_job_alloc(job, ranges, sizeof *p.after),
        vx_job_alloc(job, bins, sizeof *p.counts),
        vx_job_alloc(job, bins, sizeof *p.maps),
    };
    if (!p.before || !p.after || !p.counts || !p.maps)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_job_scan(job, VX_READS, find_ranges, &p));
    VX_TRY(vx_job_scan(job, VX_READS, count_tile, &p));
    VX_TRY(vx_parallel((size_t)(bins / BINS), equalize_cell, &p));
    VX_TRY(vx_parallel((size_t)(bins / BINS), add_neighbours_levels, &p));
    VX_TRY(vx_job_scan(job, VX_READS, blend_tile, &p));
    return vx_job_scan(job, VX_WRITES, stretch_tile, &p);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    const vx_box cells = cells_around(node->state, tile);
    const int64_t pairs = channels_of(node) * vx_box_size(tile, VOXCL_Z);
    return blend_bytes(node, target, tile) +
           vx_box_size(&cells, VOXCL_Z) * layer_bins(node) * (int64_t)sizeof(uint64_t) +
           vx_max(2 * pairs * (int64_t)sizeof(double), vx_summary_scratch(target));
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    const voxcl_info *image = vx_node_input(node, 0);
    s->clip = args->clip;
    s->slices = args->slices;
    double size[3] = {0}, cells = (double)image->shape[VOXCL_C];
    if (VX_GIVEN(args, size))
        VX_TRY(vx_args_per_axis(args, &args->size, image, size));
    if (s->slices)
        size[VOXCL_Z] = 1;
    for (int axis = 0; axis < 3; axis++) {
        s->size[axis] =
            vx_max(size[axis] > 0 ? llround(size[axis]) : image->shape[axis] / USUAL_CELLS, 1);
        s->cells[axis] = vx_divide_up(image->shape[axis], s->size[axis]);
        cells *= (double)s->cells[axis];
    }
    if (cells > MOST_CELLS)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "size: that makes %.3g cells, and the most is %d; make them wider", cells,
                       MOST_CELLS);
    if ((double)s->size[0] * (double)s->size[1] * (double)s->size[2] > INT32_MAX)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "size: a cell may have up to %" PRId32 " voxels; give a smaller one",
                       INT32_MAX);
    vx_give_real(node);
    return VOXCL_OK;
}

static void explain(const vx_node *node, vx_text *text)
{
    const int64_t *size = ((const state *)node->state)->size;
    vx_text_printf(text, "in cells of %" PRId64 "x%" PRId64 "x%" PRId64, size[0], size[1], size[2]);
}

static const vx_op grey_op = {
    .name = "clahe",
    .kind = VX_GLOBAL,
    .scans = 3,
    .writes_from_state = true,
    .state_size = sizeof(state),
    .infer = infer,
    .run = run,
    .scratch = scratch,
    .explain = explain,
};

static vx_result *channel(vx_builder *b, vx_result *image, int index)
{
    return vx_call(b, "channel", image, {"index", .number = vx_int(index)});
}

/* Scaling all three by what happens to the greatest keeps hue and saturation. */
static vx_result *on_colours(vx_builder *b, vx_result *rgb)
{
    vx_result *value =
        vx_call(b, "calc", channel(b, rgb, 0), {"expr", .text = "max(a, max(b, c))"},
                {"b", .result = channel(b, rgb, 1)}, {"c", .result = channel(b, rgb, 2)});
    return vx_call(b, "calc", rgb, {"expr", .text = "b > 0 ? a / b * c : c"},
                   {"b", .result = value}, {"c", .result = vx_step(b, &grey_op, NULL, value)});
}

/* An alpha comes last, and is only brought to the result's scale. */
static vx_result *compose(vx_builder *b, vx_result *input, const void *args)
{
    (void)args;
    const int channels = (int)vx_min(input->info.shape[VOXCL_C], 5);
    if (input->info.role != VOXCL_COLOUR || channels == 1 || channels > 4)
        return vx_step(b, &grey_op, NULL, input);
    if (channels == 3)
        return on_colours(b, input);
    vx_result *result = channels == 2
                            ? vx_step(b, &grey_op, NULL, channel(b, input, 0))
                            : on_colours(b, vx_call(b, "slice", input, {"c", .text = "0:3"}));
    const voxcl_type scale = vx_is_float(input->info.type) ? input->scale : input->info.type;
    const char *fraction = scale == VOXCL_UINT8    ? "a / 255"
                           : scale == VOXCL_UINT16 ? "a / 65535"
                                                   : "a";
    vx_result *alpha =
        vx_call(b, "calc", channel(b, input, channels - 1), {"expr", .text = fraction});
    return vx_call(b, "merge", result, {"b", .result = alpha});
}

const vx_op vx_op_clahe = {
    .name = "clahe",
    .family = "restoration",
    .summary = "Raise the contrast of each region by its own histogram",
    .details =
        "Contrast-limited adaptive histogram equalisation, as scikit-image's equalize_adapthist, "
        "but along an axis where cells are one voxel wide each voxel takes its own cell's map. "
        "Each channel and time point is stretched from its own least to its greatest value, and so "
        "is "
        "its result, from 0 to 1. A colour image keeps its hue, saturation and opacity. NaN stays, "
        "and a constant image gives 0. Gives float32, or float64 from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
