/* A work-group's sheet: ROWS rows of COLUMNS vectors with their halos along x, on their way from
 * the image to local memory. They wait in registers, so that the next sheet can travel while this
 * one is folded. Rows follow one another ALONG one axis, and ACROSS is the other.
 *
 * The body is the vectors that lie wholly in the image. The rim is the rest of each row, a sample
 * to a work-item. Each index meets the border rule when the sheet is aimed, and not at every load,
 * so that no size or border costs more than another. */

#define HALO ((greater(LEFT, WIDTH - 1 - LEFT) * CHANNELS + LANES - 1) / LANES) /* in vectors */
#define SPAN (COLUMNS + 2 * HALO + (RUN > 1)) /* odd for FOLD_ROWS */
#define RIM ((WIDTH - 1) * CHANNELS + LANES)  /* samples in a row */

/* With no taps along x, a row's padding goes nowhere but to the output's padding. */
#define RIMLESS (PADDED && WIDTH == 1)

/* This work-item's part of `count` things. */
#define ITEM ((int)(get_local_id(0) % GROUP))
#define TURNS(count) (((count) + GROUP - 1) / GROUP)
#define for_each_share(turn, i, count)                                                             \
    UNROLL                                                                                         \
    for (int turn = 0, i = ITEM; turn < TURNS(count); turn++, i += GROUP)                          \
        if ((turn + 1) * GROUP <= (count) || i < (count))

#define BODY_TURNS TURNS((ROWS) * (COLUMNS))
#define RIM_TURNS TURNS((ROWS) * (RIM))

/* Narrow samples travel as one word. A compiler would take a vector of them apart at once, and so
 * wait for it. */
#if S_BYTES < 4 && S_BYTES * LANES == 4
#define PACKED uint
#elif S_BYTES < 4 && S_BYTES * LANES == 8
#define PACKED ulong
#else
#define PACKED vec(S)
#endif
#define as(type, value) PASTE(as_, type)(value)

typedef struct {
    idx at;
    bool inside;
} Source;

#define source_of(axis, i) ((Source){source(src, axis, i), source(src, axis, i) == (i)})

typedef struct {
    idx x;
    bool in_body;
    Source body_rows[BODY_TURNS], rim_rows[RIM_TURNS], rim_x[RIM_TURNS];
    int rim_places[RIM_TURNS]; /* among the samples in local memory; or -1 for none */
    Source across;
    PACKED body[BODY_TURNS];
    S rim[RIM_TURNS];
} Sheet;

INLINE void aim_columns(const Ports *io, Sheet *sheet, Box box)
{
    const int body =
        lesser((io->src_stop.x - box.start.x + RIMLESS * (LANES - 1)) / LANES, COLUMNS) * LANES;
    sheet->x = box.start.x + ITEM % COLUMNS * LANES;
    sheet->in_body = ITEM % COLUMNS * LANES < body;
    for_each_of (turn, RIM_TURNS) {
        const int i = turn * GROUP + ITEM, from_left = i % RIM - LEFT * CHANNELS;
        const int x = from_left < 0 ? from_left : body + from_left;
        const bool needed =
            !RIMLESS && i < ROWS * RIM && x < COLUMNS * LANES + (WIDTH - 1 - LEFT) * CHANNELS;
        sheet->rim_x[turn] = source_of(x, box.start.x + x);
        sheet->rim_places[turn] = needed ? (i / RIM * SPAN + HALO) * LANES + x : -1;
    }
}

/* Most sheets meet no border. */
INLINE void aim_rows(const Ports *io, Sheet *sheet, idx first)
{
    if (first >= io->src_start.ALONG && first + ROWS <= io->src_stop.ALONG) {
        for_each_of (turn, BODY_TURNS)
            sheet->body_rows[turn] = (Source){first + (turn * GROUP + ITEM) / COLUMNS, true};
        for_each_of (turn, RIM_TURNS)
            sheet->rim_rows[turn] = (Source){first + (turn * GROUP + ITEM) / RIM, true};
        return;
    }
    for_each_of (turn, BODY_TURNS)
        sheet->body_rows[turn] = source_of(ALONG, first + (turn * GROUP + ITEM) / COLUMNS);
    for_each_of (turn, RIM_TURNS)
        sheet->rim_rows[turn] = source_of(ALONG, first + (turn * GROUP + ITEM) / RIM);
}

INLINE void fetch(const Ports *io, Sheet *sheet, Source across, bool wanted)
{
    sheet->across = across;
    for_each_share (turn, i, ROWS * COLUMNS) {
        const idx row = sheet->body_rows[turn].at;
        if (sheet->in_body & wanted)
            sheet->body[turn] = as(PACKED, AT(peek, sheet->x, row, across.at));
    }
    for_each_of (turn, RIM_TURNS) {
        if ((sheet->rim_places[turn] >= 0) & wanted) {
            const vec(idx) x = sheet->rim_x[turn].at;
            const lanes_of(S) alike = {AT(pluck, x, sheet->rim_rows[turn].at, across.at)};
            sheet->rim[turn] = alike.at[0];
        }
    }
}

/* Samples are converted only now, since any use of one waits for it to arrive. */
INLINE vec(T) arrived(const Ports *io, const Sheet *sheet, int turn)
{
    const bool inside = sheet->across.inside & sheet->body_rows[turn].inside;
    return !FILLS || inside ? to_key(as(vec(S), sheet->body[turn])) : to_key((vec(PIXEL))io->fill);
}

INLINE void lay_down(const Ports *io, const Sheet *sheet, local vec(T) * shared)
{
    for_each_share (turn, i, ROWS * COLUMNS)
        if (sheet->in_body)
            shared[i / COLUMNS * SPAN + HALO + i % COLUMNS] = arrived(io, sheet, turn);
    for_each_of (turn, RIM_TURNS) {
        const bool inside =
            sheet->across.inside & sheet->rim_rows[turn].inside & sheet->rim_x[turn].inside;
        const PIXEL pixel = !FILLS || inside ? (PIXEL)sheet->rim[turn] : io->fill;
        const lanes_of(T) alike = {to_key((vec(PIXEL))pixel)};
        if (sheet->rim_places[turn] >= 0)
            ((local T *)shared)[sheet->rim_places[turn]] = alike.at[0];
    }
}
