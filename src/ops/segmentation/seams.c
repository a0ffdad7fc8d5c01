#include "ops/segmentation/seams.h"

/* A component of one tile, which may go on in another. */
typedef struct vx_seam_piece {
    int64_t parent;
    uint32_t own_label, label;
} piece;

typedef struct vx_seam_tile {
    int64_t first_piece, stop_piece;
    int64_t count;   /* of its own labels */
    int64_t earlier; /* components that start in the tiles before it */
} tile_record;

typedef struct run {
    int64_t start, stop, piece;
} run;

typedef struct vx_seam_row {
    VX_LIST(run) runs;
} row;

/* 32 labels of a set of them, as seams.cl reads it. */
typedef struct label_word {
    uint32_t bits, before;
} label_word;

/* A tile's first or last rows, on the host. Rows are counted through all planes. */
typedef struct face {
    int64_t first_row, rows, runs;
    const uint32_t *bits, *labels;
} face;

/* A tile that is being added. */
typedef struct stitching {
    vx_seams *seams;
    const vx_node *node;
    int64_t height, row_words, first_row, first_piece;
    int64_t count; /* of its components */
    face faces[2];
    label_word *pieces; /* the labels on its faces */
} stitching;

static int64_t set_words(int64_t count)
{
    return count / VX_WORD_BITS + 1;
}

static void add_label(label_word *set, uint32_t label)
{
    set[label / VX_WORD_BITS].bits |= 1U << label % VX_WORD_BITS;
}

static uint32_t rank_labels(label_word *set, int64_t words)
{
    uint32_t total = 0;
    for (int64_t i = 0; i < words; i++) {
        set[i].before = total;
        total += (uint32_t)__builtin_popcount(set[i].bits);
    }
    return total;
}

static int64_t piece_of(const stitching *s, uint32_t label)
{
    const label_word *word = &s->pieces[label / VX_WORD_BITS];
    const uint32_t below = word->bits & ((1U << label % VX_WORD_BITS) - 1);
    return label == 0 ? 0 : s->first_piece + word->before + __builtin_popcount(below);
}

static int64_t find(piece *pieces, int64_t i)
{
    while (pieces[i].parent != i)
        i = pieces[i].parent = pieces[pieces[i].parent].parent;
    return i;
}

static void unite(piece *pieces, int64_t a, int64_t b)
{
    a = find(pieces, a), b = find(pieces, b);
    pieces[vx_max(a, b)].parent = vx_min(a, b);
}

/* A bit for each voxel that differs from the one before it. */
static uint32_t changes_at(const uint32_t *bits, int64_t i)
{
    return bits[i] ^ (bits[i] << 1 | (i > 0 ? bits[i - 1] >> (VX_WORD_BITS - 1) : 0));
}

static int64_t face_rows(const vx_node *node, const vx_box *tile)
{
    return vx_joins_planes(node) ? vx_box_size(tile, VOXCL_Y) : 1;
}

static voxcl_status download_face(vx_job *tile, const vx_forest *forest, bool is_last, face *f)
{
    const int64_t words = f->rows * forest->row_words;
    const int64_t first_word = is_last ? forest->runs.words - forest->row_words - words : 0;
    f->bits =
        vx_job_download(tile, forest->runs.bits, first_word * VX_WORD_BYTES, words * VX_WORD_BYTES);
    if (!f->bits)
        return vx_failed();
    for (int64_t i = 0; i < words; i++)
        f->runs += __builtin_popcount(changes_at(f->bits, i) & f->bits[i]);
    const int64_t first_run = 1 + (is_last ? forest->runs.total - f->runs : 0);
    f->labels =
        vx_job_download(tile, forest->labels, first_run * VX_WORD_BYTES, f->runs * VX_WORD_BYTES);
    return f->labels ? VOXCL_OK : vx_failed();
}

static voxcl_status add_pieces(const stitching *s)
{
    vx_seams *seams = s->seams;
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < s->faces[side].runs; i++)
            add_label(s->pieces, s->faces[side].labels[i]);
    s->pieces[0].bits &= ~1U;
    rank_labels(s->pieces, set_words(s->count));
    for (int64_t i = 0; i < set_words(s->count); i++) {
        for (uint32_t rest = s->pieces[i].bits; rest != 0; rest &= rest - 1) {
            const piece alone = {(int64_t)seams->pieces.count,
                                 .own_label = (uint32_t)(i * VX_WORD_BITS + __builtin_ctz(rest))};
            VX_TRY(VX_PUSH(seams->pieces, alone));
        }
    }
    const tile_record record = {s->first_piece, (int64_t)seams->pieces.count, .count = s->count};
    return VX_PUSH(seams->tiles, record);
}

static row *row_at(const stitching *s, int64_t number)
{
    return &s->seams->ring.items[(size_t)number % s->seams->ring.count];
}

/* Each row ends with a 0, so its changes come in pairs. */
static voxcl_status unpack_row(const stitching *s, const uint32_t *bits, const uint32_t *labels,
                               row *into)
{
    int64_t start = 0;
    into->runs.count = 0;
    for (int64_t i = 0; i < s->row_words; i++) {
        for (uint32_t rest = changes_at(bits, i); rest != 0; rest &= rest - 1) {
            const int64_t x = i * VX_WORD_BITS + __builtin_ctz(rest);
            if (bits[i] & rest & -rest)
                start = x;
            else
                VX_TRY(VX_PUSH(into->runs, (run){start, x, piece_of(s, *labels++)}));
        }
    }
    return VOXCL_OK;
}

/* With `corners`, runs also touch from one voxel along. */
static void join_rows(piece *pieces, const row *ours, const row *theirs, bool corners)
{
    for (size_t i = 0, j = 0; i < ours->runs.count && j < theirs->runs.count;) {
        const run *a = &ours->runs.items[i], *b = &theirs->runs.items[j];
        if (a->start < b->stop + corners && b->start < a->stop + corners)
            unite(pieces, a->piece, b->piece);
        *(a->stop < b->stop ? &i : &j) += 1;
    }
}

static void join_to_earlier_tiles(const stitching *s, int64_t number)
{
    const int reach = (int)vx_rule_of(s->node)->connectivity + 1;
    for (int dz = -(int)vx_joins_planes(s->node); dz <= 0; dz++) {
        for (int dy = -1; dy <= 1; dy++) {
            const int64_t y = number % s->height + dy, other = number + dz * s->height + dy;
            const int axes = abs(dy) + abs(dz);
            if (axes <= reach && y >= 0 && y < s->height && other >= 0 && other < s->first_row)
                join_rows(s->seams->pieces.items, row_at(s, number), row_at(s, other),
                          axes < reach);
        }
    }
}

static voxcl_status stitch(const stitching *s, const face *f)
{
    const uint32_t *labels = f->labels;
    for (int64_t i = 0; i < f->rows; i++) {
        row *ours = row_at(s, f->first_row + i);
        VX_TRY(unpack_row(s, f->bits + i * s->row_words, labels, ours));
        labels += ours->runs.count;
        join_to_earlier_tiles(s, f->first_row + i);
    }
    return VOXCL_OK;
}

/* A row's farthest neighbour is a plane and a row before it. */
static voxcl_status begin(vx_seams *seams, const vx_node *node)
{
    const int64_t height = vx_node_input(node, 0)->shape[VOXCL_Y];
    const size_t rows = (size_t)(vx_joins_planes(node) ? height : 0) + 2;
    VX_TRY(vx_reserve(&seams->ring.items, &seams->ring.capacity, rows, sizeof(row)));
    seams->ring.count = rows;
    return VX_PUSH(seams->pieces, (piece){0});
}

static voxcl_status add_faces(vx_job *tile, void *context)
{
    stitching *s = context;
    if (tile->tile == 0)
        VX_TRY(begin(s->seams, tile->node));
    s->first_piece = (int64_t)s->seams->pieces.count;
    VX_TRY(add_pieces(s));
    VX_TRY(stitch(s, &s->faces[0]));
    return stitch(s, &s->faces[1]);
}

voxcl_status vx_seams_add(vx_seams *seams, vx_job *tile, const vx_forest *forest)
{
    const vx_box *box = &tile->box;
    const int64_t height = vx_node_input(tile->node, 0)->shape[VOXCL_Y];
    const int64_t first_row = box->start[VOXCL_Z] * height + box->start[VOXCL_Y];
    const int64_t rows = face_rows(tile->node, box);
    const int64_t others = vx_box_size(box, VOXCL_Y) * vx_box_size(box, VOXCL_Z) - rows;
    stitching s = {
        .seams = seams,
        .node = tile->node,
        .height = height,
        .row_words = forest->row_words,
        .first_row = first_row,
        .count = forest->count,
        .faces = {{first_row, .rows = rows}, {first_row + others, .rows = others > 0 ? rows : 0}},
        .pieces = vx_job_alloc(tile, set_words(forest->count), sizeof(label_word)),
    };
    if (!s.pieces)
        return VOXCL_ERROR_MEMORY;
    for (int side = 0; side < 2 && s.faces[side].rows > 0; side++)
        VX_TRY(download_face(tile, forest, side, &s.faces[side]));
    return vx_tile_in_turn(tile, add_faces, &s);
}

/* A piece's parent comes before it, and so has its label already. */
int64_t vx_seams_settle(vx_seams *seams, bool numbers)
{
    piece *pieces = seams->pieces.items;
    int64_t total = 0;
    for (size_t t = 0; t < seams->tiles.count; t++) {
        tile_record *tile = &seams->tiles.items[t];
        int64_t joined = 0;
        tile->earlier = numbers ? total : 0;
        for (int64_t i = tile->first_piece; i < tile->stop_piece; i++) {
            const bool is_root = pieces[i].parent == i;
            joined += !is_root;
            pieces[i].label = is_root ? (uint32_t)(tile->earlier + pieces[i].own_label - joined)
                                      : pieces[pieces[i].parent].label;
        }
        total += tile->count - joined;
    }
    return total;
}

voxcl_status vx_seams_apply(const vx_seams *seams, vx_job *tile, const vx_forest *forest)
{
    const tile_record *record = &seams->tiles.items[tile->tile];
    const int64_t words = set_words(record->count);
    label_word *joined = vx_job_alloc(tile, words, sizeof *joined);
    uint32_t *labels = vx_job_alloc(tile, record->stop_piece - record->first_piece, sizeof *labels);
    if (!joined || !labels)
        return VOXCL_ERROR_MEMORY;
    for (int64_t i = record->first_piece, count = 0; i < record->stop_piece; i++) {
        const piece *p = &seams->pieces.items[i];
        if (p->parent != i) {
            add_label(joined, p->own_label);
            labels[count++] = p->label;
        }
    }
    const int64_t count = rank_labels(joined, words);

    vx_code code = vx_job_code(tile, 1);
    vx_code_buffer(&code, "labels", VOXCL_UINT32, forest->labels, true);
    vx_code_buffer(&code, "joined", VOXCL_UINT32,
                   vx_job_upload(tile, joined, words * (int64_t)sizeof *joined), false);
    vx_code_buffer(&code, "joined_labels", VOXCL_UINT32,
                   vx_job_upload(tile, labels, count * VX_WORD_BYTES), false);
    vx_code_scalar(&code, "earlier", VOXCL_UINT32, vx_int(record->earlier));
    return vx_launch_items(tile, &code, "ops/segmentation/seams.cl", "renumber",
                           forest->runs.total + 1);
}

void vx_seams_free(vx_seams *seams)
{
    for (size_t i = 0; i < seams->ring.count; i++)
        free(seams->ring.items[i].runs.items);
    free(seams->ring.items);
    free(seams->pieces.items);
    free(seams->tiles.items);
}

/* The set of joined labels takes the room that the ranks of the roots had. */
int64_t vx_seams_scratch(const vx_node *node, const vx_box *tile)
{
    const int64_t *shape = vx_node_input(node, 0)->shape;
    const int64_t rows = vx_box_size(tile, VOXCL_Y) * vx_box_size(tile, VOXCL_Z);
    if (rows == shape[VOXCL_Y] * shape[VOXCL_Z])
        return 0;
    return vx_most_runs(node, vx_min(2 * face_rows(node, tile), rows)) * VX_WORD_BYTES;
}
