/* Each lane takes one block. A column is the voxels of a block that share an x. */

#define MEAN 0
#define SUM 1
#define MAX 2
#define MIN 3
#define MODE 4

typedef struct {
    vec(idx) first, width; /* the first sample of each block's row, and the voxels in that row */
    idx top, bottom, front, back;
} Blocks;

INLINE void find_blocks(const Ports *io, idx x, idx y, idx z, Blocks *blocks)
{
    const vec(idx) sample = lesser(x + lane_numbers(), (vec(idx))(io->stop.x - 1));
    const vec(idx) left = sample / CHANNELS * io->factor_along.x;
    blocks->first = left * CHANNELS + sample % CHANNELS;
    blocks->width = lesser(io->length_along.x - left, (vec(idx))io->factor_along.x);
    blocks->top = y * io->factor_along.y;
    blocks->bottom = lesser(blocks->top + io->factor_along.y, io->length_along.y);
    blocks->front = z * io->factor_along.z;
    blocks->back = lesser(blocks->front + io->factor_along.z, io->length_along.z);
}

#define for_each_row(j, k, blocks)                                                                 \
    for (idx k = (blocks)->front; k < (blocks)->back; k++)                                         \
        for (idx j = (blocks)->top; j < (blocks)->bottom; j++)

/* A block that is too narrow for the column gives its last one. */
INLINE vec(T) cell(const Ports *io, const Blocks *blocks, idx column, idx y, idx z)
{
    return gather(src, blocks->first + lesser(blocks->width - 1, (vec(idx))column) * CHANNELS, y,
                  z);
}

#if FACTOR_X
/* One row of a vector of whole blocks, as it lies in memory. */
typedef union {
    vec(T) vectors[FACTOR_X];
    T at[LANES][FACTOR_X];
} Row;

INLINE bool are_whole(const Ports *io, idx x)
{
    return x + LANES <= io->stop.x && (x + LANES) * FACTOR_X <= io->length_along.x;
}

INLINE vec(T) column_of(const Row *row, int column)
{
    lanes_of(T) cells;
    for_each_lane (lane)
        cells.at[lane] = row->at[lane][column];
    return cells.all;
}
#endif

#if METHOD == MODE

/* Counts the cells that have `value`, and finds the next value above it. */
typedef struct {
    vec(T) value, next;
    vec(int) count, is_last;
} Candidate;

INLINE void see(Candidate *candidate, vec(T) cell, vec(int) inside)
{
    const vec(int) above = convert(int, cell > candidate->value) != 0;
    candidate->count += choose(int, inside &convert(int, cell == candidate->value), 1, 0);
    candidate->next = choose(T, above, lesser(candidate->next, cell), candidate->next);
    candidate->is_last &= ~above;
}

INLINE void count_candidate(const Ports *io, idx x, const Blocks *blocks, Candidate *candidate)
{
    candidate->next = highest(T);
    candidate->count = 0;
    candidate->is_last = LANES == 1 ? 1 : -1;
#if FACTOR_X
    if (are_whole(io, x)) {
        for_each_row (y, z, blocks) {
            Row row;
            for_each_of (v, FACTOR_X)
                row.vectors[v] = peek(src, x * FACTOR_X + v * LANES, y, z);
            for_each_of (column, FACTOR_X)
                see(candidate, column_of(&row, column), -1);
        }
        return;
    }
#endif
    for_each_row (y, z, blocks)
        for (idx column = 0; column < io->factor_along.x; column++)
            see(candidate, cell(io, blocks, column, y, z), convert(int, column < blocks->width));
}

/* One pass for each value in a block, from the lowest up. Labels seldom have more than two. */
INLINE vec(T) reduce_blocks(const Ports *io, idx x, const Blocks *blocks)
{
    Candidate candidate = {lowest(T)};
    vec(T) mode = 0;
    vec(int) most = 0;
    do {
        count_candidate(io, x, blocks, &candidate);
        mode = choose(T, candidate.count > most, candidate.value, mode);
        most = greater(most, candidate.count);
        candidate.value = candidate.next;
    } while (any_lane(candidate.is_last == 0));
    return mode;
}

#else

#define NEUTRAL (METHOD == MAX ? lowest(T) : METHOD == MIN ? highest(T) : (T)0)

INLINE vec(T) fold(vec(T) total, vec(T) value)
{
#if METHOD <= SUM
    return total + value;
#else
    const vec(T) best = METHOD == MAX ? greater(total, value) : lesser(total, value);
    return value == value ? best : value;
#endif
}

/* Both ways fold each column and then the columns, so they round alike. */
INLINE vec(T) fold_blocks(const Ports *io, idx x, const Blocks *blocks)
{
    vec(T) total = NEUTRAL;
#if FACTOR_X
    if (are_whole(io, x)) {
        Row totals;
        for_each_of (v, FACTOR_X)
            totals.vectors[v] = NEUTRAL;
        for_each_row (y, z, blocks) {
            for_each_of (v, FACTOR_X) {
                const idx at = x * FACTOR_X + v * LANES;
                if (CPU_SHAPE)
                    expect(src, at, y + io->factor_along.y, z);
                totals.vectors[v] = fold(totals.vectors[v], peek(src, at, y, z));
            }
        }
        for_each_of (column, FACTOR_X)
            total = fold(total, column_of(&totals, column));
        return total;
    }
#endif
    for (idx column = 0; column < io->factor_along.x; column++) {
        vec(T) own = NEUTRAL;
        for_each_row (y, z, blocks)
            own = fold(own, cell(io, blocks, column, y, z));
        total = choose(T, column < blocks->width, fold(total, own), total);
    }
    return total;
}

INLINE vec(T) reduce_blocks(const Ports *io, idx x, const Blocks *blocks)
{
    const vec(T) total = fold_blocks(io, x, blocks);
#if METHOD == MEAN
    const T rows = (blocks->bottom - blocks->top) * (blocks->back - blocks->front);
    return total / (convert(T, blocks->width) * rows);
#else
    return total;
#endif
}

#endif

KERNEL(bin)
{
    for_each_vector (x, y, z) {
        Blocks blocks;
        find_blocks(io, x, y, z, &blocks);
        store(dst, x, y, z, reduce_blocks(io, x, &blocks));
    }
}
