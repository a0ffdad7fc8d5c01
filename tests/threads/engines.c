/* Threads that ask for the results of one graph, whole and in tiles. */
#include <stdatomic.h>

#include "together.h"

enum {
    WIDTH = 64,
    HEIGHT = 24,
    DEPTH = 20,
    VOXELS = WIDTH * HEIGHT * DEPTH,
    BARS = 4,
    ROUNDS = 2,
    MEMORY = 3 * VOXELS, /* less than the labels alone */
};

static const voxcl_info volume = {
    .size = sizeof volume, .type = VOXCL_UINT8, .axes = "zyx", .shape = {WIDTH, HEIGHT, DEPTH, 1}};

typedef struct graph {
    voxcl_engine *engines[2];
    char *folder;
    voxcl_image *scan, *smooth, *labels;
    atomic_int tiled, cancelled;
} graph;

static uint32_t label_at(int index)
{
    const int x = index % WIDTH, period = WIDTH / BARS;
    return x % period < period / 2 ? 1 + (uint32_t)(x / period) : 0;
}

static voxcl_image *segment(voxcl_image *smooth)
{
    voxcl_image *mask = voxcl_otsu(smooth, NULL);
    voxcl_image *labels = voxcl_label(mask, NULL);
    voxcl_image_release(mask);
    return labels;
}

static void make_graph(graph *g)
{
    static uint8_t pixels[VOXELS];
    for (int i = 0; i < VOXELS; i++)
        pixels[i] = label_at(i) ? 200 : 10;
    voxcl_image *bars = voxcl_image_borrow(&volume, pixels, NULL, NULL, NULL);
    g->folder = make_folder();
    assert_ok(voxcl_write(g->engines[0], bars, path_in(g->folder, "scan.nii.gz")));
    voxcl_image_release(bars);
    g->scan = voxcl_read(path_in(g->folder, "scan.nii.gz"), NULL);
    g->smooth = voxcl_gaussian(g->scan, voxcl_voxels(0.4), NULL);
    g->labels = made(segment(g->smooth));
}

static void free_graph(graph *g)
{
    voxcl_image_release(g->labels);
    voxcl_image_release(g->smooth);
    voxcl_image_release(g->scan);
    remove_folder(g->folder);
}

static bool are_the_labels(const uint32_t *labels)
{
    for (int i = 0; labels && i < VOXELS; i++)
        if (labels[i] != label_at(i))
            return false;
    return labels != NULL;
}

static bool count_down(void *left, double done, const char *step)
{
    (void)done, (void)step;
    return --*(int *)left > 0;
}

/* Its own nodes on the shared ones, into memory and a file. `calls` to the progress cancel it. */
static voxcl_status segment_again(graph *g, int index, int calls, bool *right)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%d.nrrd", g->folder, index);
    uint32_t *found = malloc(VOXELS * sizeof *found);
    voxcl_image *labels = segment(g->smooth);
    voxcl_request *request = voxcl_request_create(g->engines[index % 2]);
    voxcl_request_get_box(request, labels, (int64_t[4]){0}, volume.shape, found, NULL);
    voxcl_request_write_image(request, labels, path);
    voxcl_request_set_progress(request, calls ? count_down : NULL, &calls);
    const voxcl_status status =
        voxcl_request_explain(request) ? voxcl_request_run(request) : voxcl_last_status();
    g->tiled += status == VOXCL_OK && voxcl_request_report(request)->tiles > 1;
    *right = status == VOXCL_OK && are_the_labels(found);
    voxcl_request_release(request);
    voxcl_image_release(labels);
    free(found);
    return status;
}

/* Each thread asks in another order, so that results are kept while others plan with them. */
static bool ask_for_all(void *shared, int index)
{
    graph *g = shared;
    voxcl_engine *engine = g->engines[index % 2];
    bool right = true;
    for (int step = index / 2; right && step < index / 2 + 4; step++) {
        double count = 0;
        if (step % 4 == 0)
            segment_again(g, index, 0, &right);
        else if (step % 4 == 1)
            right = are_the_labels(voxcl_image_pixels(engine, g->labels, NULL));
        else if (step % 4 == 2)
            right = !voxcl_image_value(engine, g->labels, "count", &count) && count == BARS;
        else
            right = voxcl_image_pixels(engine, index & 2 ? g->scan : g->smooth, NULL);
    }
    return right;
}

static bool change_the_budget_and_ask(void *shared, int index)
{
    graph *g = shared;
    return !voxcl_engine_set_memory(g->engines[index % 2], MEMORY + 1000 * (uint64_t)index,
                                    (index & 2 ? 20 : 2) * MEMORY) &&
           ask_for_all(g, index);
}

static bool cancel_or_ask(void *shared, int index)
{
    graph *g = shared;
    bool right = true;
    for (int calls = index; index % 4 && calls < 40; calls += 13) {
        const bool cancelled = segment_again(g, index, calls, &right) == VOXCL_ERROR_CANCELLED;
        g->cancelled += cancelled;
        if (!cancelled && !right)
            return false;
    }
    segment_again(g, index, 0, &right);
    return right;
}

/* Half of the threads have an engine that shares the host's memory, and half one that copies. */
static void run_rounds(graph *g, thread_fn *body, const char *device, uint64_t memory)
{
    for (int i = 0; i < 2; i++) {
        const voxcl_engine_options options = {sizeof options, device,
                                              i ? "cpu-shape,copy" : "cpu-shape", .profile = i,
                                              .memory = memory};
        g->engines[i] = made(voxcl_engine_create(&options));
    }
    for (int round = 0; round < ROUNDS; round++) {
        make_graph(g);
        run_together(body, g);
        free_graph(g);
    }
    voxcl_engine_release(g->engines[0]);
    voxcl_engine_release(g->engines[1]);
}

void threads_share_lazy_images_and_engines(void **state)
{
    (void)state;
    graph g = {0};
    run_rounds(&g, ask_for_all, NULL, 0);
    assert_int_equal(g.tiled, 0);
}

void threads_share_a_budget_of_tiles(void **state)
{
    (void)state;
    graph g = {0};
    run_rounds(&g, change_the_budget_and_ask, NULL, MEMORY);
    assert_int_equal(g.tiled, ROUNDS * THREADS);
}

void threads_share_two_devices(void **state)
{
    (void)state;
    graph g = {0};
    size_t devices;
    assert_ok(voxcl_device_select("all", NULL, 0, &devices));
    assert_true(devices >= 2);
    run_rounds(&g, ask_for_all, "all", MEMORY);
    assert_int_equal(g.tiled, ROUNDS * THREADS);
}

void some_threads_cancel(void **state)
{
    (void)state;
    graph g = {0};
    run_rounds(&g, cancel_or_ask, NULL, MEMORY);
    assert_true(g.cancelled > 0);
}
