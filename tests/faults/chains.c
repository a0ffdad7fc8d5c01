/* The main chain, from a file to a file and a table, whole and in tiles. */
#include <fcntl.h>

#include "sweep.h"

enum {
    WIDTH = 40,
    HEIGHT = 12,
    DEPTH = 8,
    BARS = 4,
};

static const char scan[] = "../scan.nii.gz";

typedef struct output {
    const char *name;
    char bytes[4096];
    ssize_t size;
} output;

static output labels_file = {.name = "labels.nii.gz"}, table_file = {.name = "table.csv"};

/* Reads and removes the file. Its size is -1 if there is none. */
static void collect(output *o)
{
    const int file = open(o->name, O_RDONLY);
    o->size = file < 0 ? -1 : read(file, o->bytes, sizeof o->bytes - 1);
    if (file >= 0)
        close(file);
    unlink(o->name);
}

static bool is_right(const output *expected, bool must_exist)
{
    output found = {.name = expected->name};
    collect(&found);
    return !must_exist ? found.size < 0
                       : found.size == expected->size &&
                             memcmp(found.bytes, expected->bytes, sizeof found.bytes) == 0;
}

static voxcl_status segment(voxcl_engine *engine, voxcl_image *input, bool measures)
{
    voxcl_image *smooth = voxcl_gaussian(input, voxcl_mm(0.5), NULL);
    voxcl_image *mask = voxcl_otsu(smooth, NULL);
    voxcl_image *labels = voxcl_label(mask, NULL);
    const voxcl_measure_options options = {.intensity = voxcl_img(input)};
    voxcl_table *table = measures ? voxcl_measure(labels, &options) : NULL;
    voxcl_request *request = voxcl_request_create(engine);
    voxcl_request_write_image(request, labels, labels_file.name);
    if (measures)
        voxcl_request_write_table(request, table, table_file.name);
    const voxcl_status status = voxcl_request_run(request);
    voxcl_request_release(request);
    voxcl_table_release(table);
    voxcl_image_release(labels);
    voxcl_image_release(mask);
    voxcl_image_release(smooth);
    return status;
}

/* Both files appear, with the bytes that work in one piece gave, or neither does. */
static voxcl_status run_chain(bench *b, uint64_t memory, uint64_t host_memory, bool measures)
{
    const voxcl_engine_options options = {.memory = memory, .host_memory = host_memory};
    b->input = b->input ? b->input : voxcl_read(scan, NULL);
    const voxcl_status status = segment(engine_of(b, options), b->input, measures);
    b->wrong |= !is_right(&labels_file, status == VOXCL_OK);
    b->wrong |= !is_right(&table_file, status == VOXCL_OK && measures);
    return status;
}

voxcl_status whole_chain(bench *b)
{
    return run_chain(b, 0, 0, true);
}

/* A device that shares the host's memory takes its tiles from the host's budget too. */
voxcl_status tiled_chain(bench *b)
{
    return run_chain(b, 70000, b->scenario->copy ? 20000 : 140000, true);
}

/* So little memory that every step is tiled, and labels meet across seams. */
voxcl_status finely_tiled_chain(bench *b)
{
    return run_chain(b, 22000, 16000, false);
}

void the_tiled_chains_spill_and_use_lanes(void **state)
{
    (void)state;
    const scenario tiled[] = {{tiled_chain, .copy = true}, {finely_tiled_chain, .copy = true}};
    for (size_t i = 0; i < COUNT(tiled); i++) {
        bench b = {.scenario = &tiled[i]};
        setenv("VOXCL_SCRATCH_DIR", "absent", 1);
        const voxcl_status status = tiled[i].job(&b);
        setenv("VOXCL_SCRATCH_DIR", ".", 1);
        assert_int_equal(status, VOXCL_ERROR_FILE);
        assert_contains(voxcl_last_error(), "absent");
        arm((fault){.kind = &new_thread, 1});
        assert_ok(tiled[i].job(&b));
        assert_true(disarm());
        voxcl_image_release(b.input);
        voxcl_engine_release(b.engine);
    }
}

/* Bars that run through every plane, and so through every tile. */
void prepare_chains(void)
{
    static uint8_t pixels[DEPTH][HEIGHT][WIDTH];
    for (int i = 0; i < DEPTH * HEIGHT * WIDTH; i++) {
        const int x = i % WIDTH, y = i / WIDTH % HEIGHT, z = i / WIDTH / HEIGHT;
        const bool inside = x % (WIDTH / BARS) < 5 && y >= z / 3 && y < z / 3 + 6;
        pixels[z][y][x] = (uint8_t)(i * 7 % 13 + 200 * inside);
    }
    const voxcl_info info = {.size = sizeof info,
                             .type = VOXCL_UINT8,
                             .axes = "zyx",
                             .shape = {WIDTH, HEIGHT, DEPTH},
                             .has_spacing = true,
                             .spacing = {0.8, 0.9, 2},
                             .unit = "mm"};
    bench b = {&(scenario){.copy = true},
               .input = voxcl_image_borrow(&info, pixels, NULL, NULL, NULL)};
    voxcl_image *read = NULL;
    int count = 0;
    assert_ok(voxcl_write(engine_of(&b, (voxcl_engine_options){0}), b.input, scan));
    assert_ok(segment(b.engine, read = voxcl_read(scan, NULL), true));
    collect(&labels_file);
    collect(&table_file);
    for (const char *line = table_file.bytes; (line = strchr(line, '\n')); line++)
        count++;
    assert_int_equal(count, 1 + BARS);
    assert_in_range(labels_file.size, 100, sizeof labels_file.bytes - 2);
    voxcl_image_release(read);
    voxcl_image_release(b.input);
    voxcl_engine_release(b.engine);
}
