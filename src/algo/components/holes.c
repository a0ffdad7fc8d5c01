/* The holes of all objects at once. The image is cut into connected regions of one value, and the
 * device lists which touch. In that graph, a hole of a label is a set of regions from which every
 * way to the outside goes through a region of that label. */
#include "algo/components/holes.h"

#include "algo/common/label_keys.h"
#include "algo/components/components.h"
#include "algo/components/contacts.h"
#include "algo/components/relabel.h"

typedef struct region {
    uint64_t key;
    int64_t first, next; /* among the edges: its own first, and the next for the search to follow */
    uint64_t seen_for;   /* the key of the latest search that reached it */
    bool escapes;        /* that search found a way out */
    uint64_t filling;    /* the key of the smallest hole that it lies in, or 0 */
    int64_t hole_size;   /* in regions */
} region;

/* Regions are numbered in the raster order of their first voxels, and 0 is the outside. */
typedef struct graph {
    region *regions; /* and one more, whose `first` ends the edges */
    int64_t count;
    uint64_t *edges; /* a region in the high half, and its neighbour in the low; in order */
    uint32_t *path, *reached;
} graph;

static int compare_edges(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static voxcl_status build_graph(vx_job *job, const vx_contacts *contacts, graph *g)
{
    const int64_t edges = 2 * (int64_t)contacts->count;
    for (size_t i = 0; i < contacts->count; i++)
        g->count = vx_max(g->count, (int64_t)contacts->items[i].region + 1);
    g->regions = vx_job_alloc(job, g->count + 1, sizeof *g->regions);
    g->edges = vx_job_alloc(job, edges, sizeof *g->edges);
    g->path = vx_job_alloc(job, g->count, sizeof *g->path);
    g->reached = vx_job_alloc(job, g->count, sizeof *g->reached);
    if (!g->regions || !g->edges || !g->path || !g->reached)
        return VOXCL_ERROR_MEMORY;
    for (size_t i = 0; i < contacts->count; i++) {
        const vx_contact *c = &contacts->items[i];
        g->regions[c->region].key = c->value;
        g->edges[2 * i] = (uint64_t)c->region << 32 | c->other;
        g->edges[2 * i + 1] = (uint64_t)c->other << 32 | c->region;
    }
    qsort(g->edges, (size_t)edges, sizeof *g->edges, compare_edges);
    for (int64_t r = 0, edge = 0; r <= g->count; r++) {
        g->regions[r].first = edge;
        while (edge < edges && (int64_t)(g->edges[edge] >> 32) == r)
            edge++;
    }
    return VOXCL_OK;
}

/* Goes depth first from `start`, around the regions of `key`, and fills what it reaches if there is
 * no way out. A region that starts before the key's `earliest` is in none of its holes. Lower
 * neighbours are tried first, so most searches come to such a region in a few steps. */
static void search(graph *g, uint64_t key, uint32_t earliest, uint32_t start)
{
    int64_t depth = 0, reached = 0;
    bool escapes = false;
    for (uint32_t next = start; !escapes;) {
        region *r = &g->regions[next];
        if (next < earliest || (r->seen_for == key && r->escapes)) {
            escapes = true;
        } else if (r->key != key && r->seen_for != key) {
            *r = (region){r->key, r->first, r->first, key, false, r->filling, r->hole_size};
            g->path[depth++] = g->reached[reached++] = next;
        }
        while (depth > 0 &&
               g->regions[g->path[depth - 1]].next == g->regions[g->path[depth - 1] + 1].first)
            depth--;
        if (depth == 0)
            break;
        next = (uint32_t)g->edges[g->regions[g->path[depth - 1]].next++];
    }
    for (int64_t i = 0; i < reached; i++) {
        region *r = &g->regions[g->reached[i]];
        r->escapes = escapes;
        if (!escapes && r->key == 0 && (r->filling == 0 || reached < r->hole_size)) {
            r->filling = key;
            r->hole_size = reached;
        }
    }
}

typedef struct piece {
    uint64_t key;
    uint32_t region;
} piece;

static int compare_pieces(const void *left, const void *right)
{
    const piece *a = left, *b = right;
    return a->key != b->key ? compare_edges(&a->key, &b->key)
                            : (a->region > b->region) - (a->region < b->region);
}

static voxcl_status find_holes(vx_job *job, graph *g)
{
    piece *pieces = vx_job_alloc(job, g->count, sizeof *pieces);
    if (!pieces)
        return VOXCL_ERROR_MEMORY;
    size_t count = 0;
    for (int64_t r = 1; r < g->count; r++)
        if (g->regions[r].key != 0)
            pieces[count++] = (piece){g->regions[r].key, (uint32_t)r};
    qsort(pieces, count, sizeof *pieces, compare_pieces);
    for (size_t i = 0, first = 0; i < count; i++) {
        first = pieces[i].key == pieces[first].key ? first : i;
        const region *r = &g->regions[pieces[i].region];
        for (int64_t edge = r->first; edge < r[1].first; edge++)
            search(g, pieces[i].key, pieces[first].region, (uint32_t)g->edges[edge]);
    }
    return VOXCL_OK;
}

static voxcl_status paint_holes(vx_job *job, const graph *g)
{
    int64_t count = 0;
    for (int64_t r = 1; r < g->count; r++)
        count += g->regions[r].filling != 0;
    vx_relabelling *holes = vx_job_alloc(job, count, sizeof *holes), *next = holes;
    if (!holes)
        return VOXCL_ERROR_MEMORY;
    for (int64_t r = 1; r < g->count; r++)
        if (g->regions[r].filling != 0)
            *next++ = (vx_relabelling){(uint64_t)r, g->regions[r].filling};
    return vx_relabel(job, &(vx_relabel_list){holes, count});
}

static voxcl_status run(vx_job *job)
{
    vx_contacts contacts = {0};
    graph g = {0};
    voxcl_status status = vx_scan_contacts(job, *(const int *)job->node->state, &contacts);
    if (status == VOXCL_OK)
        status = build_graph(job, &contacts, &g);
    free(contacts.items);
    VX_TRY(status);
    VX_TRY(find_holes(job, &g));
    return paint_holes(job, &g);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    *vx_node_output(node) = *vx_node_input(node, 1);
    return VOXCL_OK;
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *tile)
{
    return vx_max(vx_contacts_scratch(tile), vx_relabel_scratch(node, target, tile));
}

/* From the regions and the keys to the keys of the holes. The state is the number of axes. */
static const vx_op holes_op = {
    .name = "holes",
    .kind = VX_GLOBAL,
    .state_size = sizeof(int),
    .scans = 2,
    .infer = infer,
    .region = vx_contacts_region,
    .run = run,
    .scratch = scratch,
};

vx_result *vx_fill_each_object(vx_builder *builder, vx_result *labels, bool slices)
{
    const int axes = vx_has_axis(&labels->info, VOXCL_Z) && !slices ? 3
                     : vx_has_axis(&labels->info, VOXCL_Y)          ? 2
                                                                    : 1;
    vx_result *keys = vx_keys_of_labels(builder, labels, VX_RISING);
    vx_result *regions =
        vx_components_of(builder, keys, (vx_components){VX_FACE, slices, VX_NUMBERS, VX_EQUAL});
    vx_result *holes = vx_step(builder, &holes_op, &axes, regions, keys);
    return vx_labels_of_keys(builder, vx_calc_keys(builder, "a | b", keys, holes, holes), labels,
                             VX_RISING);
}
