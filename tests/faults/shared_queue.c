/* A wait reports a lost command once, but it may be another request's wait. */
#include "sweep.h"

enum {
    W = 7,
    H = 3,
};

typedef struct neighbour {
    voxcl_engine *engine;
    voxcl_status told;
} neighbour;

/* As another thread might, at just this moment. */
static bool wait_while_supplying(void *user, const int64_t start[4], const int64_t size[4],
                                 void *pixels)
{
    (void)start;
    neighbour *n = user;
    memset(pixels, 0, (size_t)(size[0] * size[1]) * sizeof(int));
    const voxcl_status status = voxcl_context_finish(voxcl_engine_context(n->engine));
    n->told = n->told ? n->told : status;
    return true;
}

static voxcl_status double_two_images(neighbour *n)
{
    const voxcl_info info = {
        .size = sizeof info, .type = VOXCL_INT32, .axes = "yx", .shape = {W, H}};
    voxcl_request *request = voxcl_request_create(n->engine);
    for (int i = 0; i < 2; i++) {
        voxcl_image *input = voxcl_image_from_source(&info, wait_while_supplying, NULL, n);
        voxcl_image *doubled = voxcl_finish_image(voxcl_call_create("twice", input));
        voxcl_request_add_image(request, doubled);
        voxcl_image_release(doubled);
        voxcl_image_release(input);
    }
    const voxcl_status status = voxcl_request_run(request);
    voxcl_request_release(request);
    return status;
}

void a_failure_reaches_every_request_on_its_queue(void **state)
{
    (void)state;
    if (!can_happen(&lost_command))
        skip();
    bench b = {.scenario = &(scenario){.copy = true}};
    neighbour n = {engine_of(&b, (voxcl_engine_options){0}), VOXCL_OK};
    assert_ok(double_two_images(&n));
    arm((fault){&lost_command, 1, false}); /* the first upload, before the second image is read */
    assert_refused(double_two_images(&n), VOXCL_ERROR_DEVICE, "whose queue this request shared");
    assert_true(disarm());
    assert_int_equal(n.told, VOXCL_ERROR_MEMORY);
    assert_int_equal(counters_of(voxcl_engine_context(b.engine)).failed_commands, 1);
    assert_ok(double_two_images(&n));
    voxcl_engine_release(b.engine);
}
