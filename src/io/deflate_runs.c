#include "io/deflate_runs.h"

#include "io/deflate_block.h"
#include "io/deflate_match.h"

enum {
    SHORTEST = 3,
    HASH_BITS = 13,
    TRIES = 3,
};

typedef struct matcher {
    const unsigned char *in;
    int64_t count, sample, row;
    int64_t indexed;                 /* the first edge that is not in the tables yet */
    int32_t by_edge[1 << HASH_BITS]; /* the latest edge with these two values and this run after */
    int32_t earlier[VX_DEFLATE_WINDOW]; /* for each edge, the one like it before that */
    int32_t by_value[1 << HASH_BITS];   /* the latest run of this value */
    vx_token tokens[];
} matcher;

/* These three need 8 bytes of input from `at`. */
static inline uint64_t value_at(const matcher *m, int64_t at)
{
    uint64_t bytes;
    memcpy(&bytes, m->in + at, 8);
    return VX_BIG_ENDIAN ? bytes >> (64 - 8 * m->sample) : bytes << (64 - 8 * m->sample);
}

static inline int64_t run_end(const matcher *m, int64_t at)
{
    const int64_t next = at + m->sample;
    return (next +
            vx_match_length(m->in + next, m->sample, vx_min(VX_LONGEST_MATCH, m->count - next))) &
           -m->sample;
}

static inline uint32_t hash(uint64_t key)
{
    return (uint32_t)((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HASH_BITS));
}

static inline uint32_t hash_edge(const matcher *m, int64_t edge, int64_t end)
{
    return hash(value_at(m, edge - m->sample) * 1000003 + value_at(m, edge) +
                (uint64_t)(end - edge));
}

static void index_edges(matcher *m, int64_t up_to)
{
    for (int64_t edge; (edge = m->indexed) <= up_to;) {
        m->indexed = run_end(m, edge);
        int32_t *latest = &m->by_edge[hash_edge(m, edge, m->indexed)];
        m->earlier[edge % VX_DEFLATE_WINDOW] = *latest;
        *latest = (int32_t)edge;
        if (edge < up_to)
            m->by_value[hash(value_at(m, edge))] = (int32_t)edge;
    }
}

/* Tries the run itself, the row above, and places where the run's next edge has been seen. */
static vx_token find_match(matcher *m, int64_t at)
{
    vx_token best = {0};
    vx_consider_match(m->in, m->count, at, m->sample, &best);
    vx_consider_match(m->in, m->count, at, m->row, &best);
    if (best.length == VX_LONGEST_MATCH || m->count - at < VX_LONGEST_MATCH + 32)
        return best;
    index_edges(m, at);
    const int64_t edge = run_end(m, at), start = at & -m->sample;
    int64_t seen = m->by_edge[hash_edge(m, edge, run_end(m, edge))];
    for (int i = 0; i < TRIES && seen > 0 && edge - seen <= VX_DEFLATE_WINDOW; i++) {
        vx_consider_match(m->in, m->count, at, edge - seen, &best);
        seen = m->earlier[seen % VX_DEFLATE_WINDOW];
    }
    if (best.length < edge - at)
        vx_consider_match(m->in, m->count, at, start - m->by_value[hash(value_at(m, start))],
                          &best);
    return best;
}

voxcl_status vx_deflate_runs(vx_flow *flow, vx_grain grain)
{
    const size_t most = flow->in_left / 12; /* which keeps the output within its room, too */
    matcher *m = vx_alloc(1, sizeof *m + most * sizeof *m->tokens);
    if (!m)
        return VOXCL_ERROR_MEMORY;
    m->in = flow->in;
    m->count = (int64_t)flow->in_left;
    m->sample = m->indexed = grain.sample;
    m->row = grain.row;
    size_t count = 0, literals = 0;
    int64_t at = 0;
    /* Measurements, unlike masks, are mostly literals. */
    while (at < m->count && count < most && literals < 1024 + count / 2) {
        const vx_token match = find_match(m, at);
        const bool matched = match.length >= SHORTEST;
        m->tokens[count++] = matched ? match : (vx_token){m->in[at], 0};
        literals += !matched;
        at += matched ? match.length : 1;
    }
    if (at == m->count) {
        const size_t written = vx_write_deflate_block(flow->out, m->tokens, count);
        *flow = (vx_flow){flow->in + at, 0, flow->out + written, flow->out_left - written};
    }
    free(m);
    return VOXCL_OK;
}
