#include "io/deflate_block.h"

#include <string.h>

#include "base/memory.h"

enum {
    END_OF_BLOCK = 256,
    LENGTHS = 286,
    DISTANCES = 30,
    CODE_LENGTHS = 19,
    MANY_ZEROS = 18,
};

typedef struct alphabet {
    uint32_t counts[LENGTHS];
    uint8_t lengths[LENGTHS];
    uint16_t codes[LENGTHS]; /* reversed, as they are sent */
} alphabet;

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Huffman's algorithm with two queues (van Leeuwen 1976). Gives the longest length. A count below
 * `least` is raised to it, which makes the tree shallower. */
static int find_lengths(alphabet *a, int size, uint32_t least)
{
    uint64_t leaves[LENGTHS], weights[2 * LENGTHS] = {0};
    int above[2 * LENGTHS] = {0}, count = 0, longest = 0;
    for (int symbol = 0; symbol < size; symbol++)
        if (a->counts[symbol] || symbol < 2) /* a code needs two symbols to be complete */
            leaves[count++] = (uint64_t)vx_max(a->counts[symbol], least) << 16 | (unsigned)symbol;
    qsort(leaves, (size_t)count, sizeof *leaves, compare_keys);
    for (int i = 0; i < count; i++)
        weights[i] = leaves[i] >> 16;
    for (int made = count, leaf = 0, node = count; made < 2 * count - 1; made++)
        for (int i = 0; i < 2; i++) {
            const bool take_leaf = leaf < count && (node == made || weights[leaf] <= weights[node]);
            const int lightest = take_leaf ? leaf++ : node++;
            weights[made] += weights[lightest];
            above[lightest] = made;
        }
    for (int i = 0; i < count; i++) {
        uint8_t depth = 0;
        for (int node = i; above[node]; node = above[node])
            depth++;
        a->lengths[leaves[i] & 0xffff] = depth;
        longest = (int)vx_max(longest, depth);
    }
    return longest;
}

static void make_codes(alphabet *a, int size, int longest)
{
    for (uint32_t least = 1; find_lengths(a, size, least) > longest;)
        least *= 2;
    uint32_t code = 0;
    for (int length = 1; length <= longest; length++, code *= 2)
        for (int symbol = 0; symbol < size; symbol++) {
            if (a->lengths[symbol] != length)
                continue;
            for (int bit = 0; bit < length; bit++)
                a->codes[symbol] |= (uint16_t)((code >> bit & 1) << (length - 1 - bit));
            code++;
        }
}

typedef struct symbol {
    uint32_t number, extra, extra_bits;
} symbol;

/* Lengths and distances are both sent as floats with `mantissa` bits, and the rest in full. */
static inline symbol split(uint32_t value, uint32_t mantissa)
{
    const uint32_t shift = 31 - (uint32_t)__builtin_clz(value | 1U << mantissa) - mantissa;
    return (symbol){(shift << mantissa) + (value >> shift), value & ((1U << shift) - 1), shift};
}

static inline symbol length_symbol(vx_token token)
{
    if (!token.distance || token.length == 258)
        return (symbol){.number = token.distance ? LENGTHS - 1 : token.length};
    symbol s = split(token.length - 3U, 2);
    s.number += END_OF_BLOCK + 1;
    return s;
}

static inline symbol distance_symbol(vx_token token)
{
    return split(token.distance - 1U, 1);
}

typedef struct bit_writer {
    unsigned char *out;
    uint64_t bits;
    uint32_t count;
} bit_writer;

static inline void put_bits(bit_writer *w, uint32_t bits, uint32_t count)
{
    w->bits |= (uint64_t)bits << w->count;
    for (w->count += count; w->count >= 8; w->count -= 8, w->bits >>= 8)
        *w->out++ = (unsigned char)w->bits;
}

static inline void put_symbol(bit_writer *w, const alphabet *a, symbol s)
{
    const uint32_t length = a->lengths[s.number];
    put_bits(w, a->codes[s.number] | s.extra << length, length + s.extra_bits);
}

static void put_header(bit_writer *w, const alphabet *lengths, const alphabet *distances)
{
    static const uint8_t order[CODE_LENGTHS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t all[LENGTHS + DISTANCES];
    memcpy(all, lengths->lengths, LENGTHS);
    memcpy(all + LENGTHS, distances->lengths, DISTANCES);
    symbol symbols[sizeof all];
    alphabet a = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < sizeof all; count++) {
        uint32_t zeros = 0;
        while (i + zeros < sizeof all && zeros < 138 && !all[i + zeros])
            zeros++;
        symbols[count] = zeros >= 11 ? (symbol){MANY_ZEROS, zeros - 11, 7} : (symbol){all[i], 0, 0};
        a.counts[symbols[count].number]++;
        i += zeros >= 11 ? zeros : 1;
    }
    make_codes(&a, CODE_LENGTHS, 7);
    put_bits(w, 2 << 1, 3); /* not the last block; dynamic codes */
    put_bits(w, (LENGTHS - 257) | (DISTANCES - 1) << 5 | (CODE_LENGTHS - 4) << 10, 14);
    for (int i = 0; i < CODE_LENGTHS; i++)
        put_bits(w, a.lengths[order[i]], 3);
    for (size_t i = 0; i < count; i++)
        put_symbol(w, &a, symbols[i]);
}

size_t vx_write_deflate_block(unsigned char *out, const vx_token *tokens, size_t count)
{
    alphabet lengths = {.counts[END_OF_BLOCK] = 1}, distances = {0};
    for (const vx_token *t = tokens; t < tokens + count; t++) {
        lengths.counts[length_symbol(*t).number]++;
        if (t->distance)
            distances.counts[distance_symbol(*t).number]++;
    }
    make_codes(&lengths, LENGTHS, 15);
    make_codes(&distances, DISTANCES, 15);

    bit_writer w = {.out = out};
    put_header(&w, &lengths, &distances);
    for (const vx_token *t = tokens; t < tokens + count; t++) {
        put_symbol(&w, &lengths, length_symbol(*t));
        if (t->distance)
            put_symbol(&w, &distances, distance_symbol(*t));
    }
    put_symbol(&w, &lengths, (symbol){.number = END_OF_BLOCK});
    put_bits(&w, 0, 3); /* a stored block of no bytes */
    put_bits(&w, 0, -w.count % 8);
    put_bits(&w, 0xffff0000, 32);
    return (size_t)(w.out - out);
}
