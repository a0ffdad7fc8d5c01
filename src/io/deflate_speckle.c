#include "io/deflate_speckle.h"

#include "io/deflate_block.h"
#include "io/deflate_match.h"

enum {
    MOST_VALUES = 16,
    SHORTEST = 4, /* bytes; no such match takes more room than they did */
    HASH_BITS = 14,
    TABLES = 2,
    PROBES = 13,
    PROBE = 256, /* samples */
};

/* For each table, how many bits of the samples ahead are its key, and how many places to try. */
static const struct {
    int bits, tries;
} searches[TABLES] = {{16, 1}, {9, 2}};

typedef struct matcher {
    const unsigned char *in;
    int64_t count, sample;
    uint8_t *numbers; /* of each sample's value */
    int bits;         /* that a number takes */
    uint32_t ahead;   /* the numbers from sample `indexed` on, the first highest */
    int64_t indexed;
    int shifts[TABLES];
    /* Samples are noted modulo 65,536. A stale note costs only a try. */
    uint16_t latest[TABLES][1 << HASH_BITS], earlier[TABLES][VX_DEFLATE_WINDOW];
    vx_token tokens[];
} matcher;

static inline uint64_t value_at(const unsigned char *at, int64_t size)
{
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    return size == 1   ? *at
           : size == 2 ? (memcpy(&two, at, 2), two)
           : size == 4 ? (memcpy(&four, at, 4), four)
                       : (memcpy(&eight, at, 8), eight);
}

/* Gives the bits that a number takes, or 0 if there are too many values. A table of values by their
 * hashes spares the search, whose branches would be unpredictable. */
static int number_values(const unsigned char *in, int64_t samples, int64_t size, uint8_t *numbers)
{
    uint64_t values[MOST_VALUES] = {value_at(in, size)};
    const int most = size == 1 ? 4 : MOST_VALUES; /* beyond that, four bytes do tell places apart */
    uint8_t guesses[1 << 10] = {0}, count = 1;
    for (int64_t i = 0; i < samples; i++) {
        const uint64_t value = value_at(in + i * size, size);
        uint8_t *guess = &guesses[(value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 54];
        if (values[*guess] != value) {
            for (*guess = 0; *guess < count && values[*guess] != value;)
                ++*guess;
            if (*guess == most)
                return 0;
            count += *guess == count;
            values[*guess] = value;
        }
        numbers[i] = *guess;
    }
    return count <= 2 ? 1 : count <= 4 ? 2 : count <= 8 ? 3 : 4;
}

static inline uint32_t slot(uint32_t ahead, int shift)
{
    return (ahead >> shift) * 0x9e3779b1U >> (32 - HASH_BITS);
}

static inline uint32_t shift_in(uint32_t ahead, uint32_t number, int bits)
{
    return ahead << bits | number << 32 % bits;
}

static void index_samples(matcher *m, int64_t up_to)
{
    const int bits = m->bits;
    const uint8_t *next = m->numbers + 32 / bits;
    uint32_t ahead = m->ahead;
    for (int64_t i = m->indexed; i < up_to; i++) {
#pragma GCC unroll 2
        for (int table = 0; table < TABLES; table++) {
            uint16_t *latest = &m->latest[table][slot(ahead, m->shifts[table])];
            if (searches[table].tries > 1)
                m->earlier[table][i & (VX_DEFLATE_WINDOW - 1)] = *latest;
            *latest = (uint16_t)i;
        }
        ahead = shift_in(ahead, next[i], bits);
    }
    m->ahead = ahead;
    m->indexed = up_to;
}

/* `at` is in sample `index`, and matches start at the same byte of an earlier sample. A match that
 * covers one table's key is not bettered by a table with a shorter key. */
static vx_token find_match(matcher *m, int64_t at, int64_t index, int64_t row)
{
    vx_token best = {0};
    index_samples(m, index);
    vx_consider_match(m->in, m->count, at, row, &best);
    for (int table = 0; table < TABLES; table++) {
        uint16_t seen = m->latest[table][slot(m->ahead, m->shifts[table])];
        for (int i = 0; i < searches[table].tries; i++) {
            vx_consider_match(m->in, m->count, at, (uint16_t)(index - seen) * m->sample, &best);
            seen = m->earlier[table][seen % VX_DEFLATE_WINDOW];
        }
        if (best.length * m->bits >= (32 - m->shifts[table]) * m->sample)
            break;
    }
    return best;
}

static void encode(matcher *m, vx_flow *flow, int64_t row)
{
    for (int table = 0; table < TABLES; table++)
        m->shifts[table] = 32 - (int)vx_round_up(searches[table].bits, m->bits);
    for (int i = 0; i < 32 / m->bits; i++)
        m->ahead = shift_in(m->ahead, m->numbers[i], m->bits);
    const int sample_bits = __builtin_ctzll((uint64_t)m->sample);
    size_t count = 0;
    for (int64_t at = 0; at < m->count;) {
        const vx_token match = find_match(m, at, at >> sample_bits, row);
        const bool matched = match.length >= SHORTEST;
        m->tokens[count++] = matched ? match : (vx_token){m->in[at], 0};
        at += matched ? match.length : 1;
    }
    const size_t written = vx_write_deflate_block(flow->out, m->tokens, count);
    *flow = (vx_flow){flow->in + m->count, 0, flow->out + written, flow->out_left - written};
}

/* Judges by a few stretches, so that other data are turned away at almost no cost. */
static bool seems_speckled(const vx_flow *flow, int64_t size)
{
    const int64_t samples = (int64_t)flow->in_left / size;
    int64_t edges = 0;
    for (int64_t i = 0; i < PROBES && samples >= PROBE; i++) {
        uint8_t numbers[PROBE];
        const int64_t start = (samples - PROBE) * i / PROBES * size;
        if (!number_values(flow->in + start, PROBE, size, numbers))
            return false;
        for (int j = 1; j < PROBE; j++)
            edges += numbers[j] != numbers[j - 1];
    }
    return 9 * edges > (int64_t)PROBES * PROBE;
}

voxcl_status vx_deflate_speckle(vx_flow *flow, vx_grain grain)
{
    if (!seems_speckled(flow, grain.sample))
        return VOXCL_OK;
    const int64_t samples = (int64_t)flow->in_left / grain.sample;
    uint8_t *numbers = vx_alloc((size_t)samples + 33, 1); /* `ahead` runs past the end */
    if (!numbers)
        return VOXCL_ERROR_MEMORY;
    const int bits = number_values(flow->in, samples, grain.sample, numbers);
    matcher *m = bits ? vx_alloc(1, sizeof *m + flow->in_left * sizeof *m->tokens) : NULL;
    const voxcl_status status = bits && !m ? VOXCL_ERROR_MEMORY : VOXCL_OK;
    if (m) {
        m->in = flow->in;
        m->count = (int64_t)flow->in_left;
        m->sample = grain.sample;
        m->numbers = numbers;
        m->bits = bits;
        encode(m, flow, grain.row);
    }
    free(m);
    free(numbers);
    return status;
}
