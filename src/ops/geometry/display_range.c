#include "ops/geometry/display_range.h"

#include <math.h>
#include <string.h>

#define CLIPPED 0.005 /* the share of pixels that the range leaves out at each end */

/* Mends a heap that has its greatest value, times `sign`, on top, from `parent` down. */
static void sift_down(float *heap, int64_t size, int64_t parent, float sign)
{
    const float value = heap[parent];
    for (int64_t child; (child = 2 * parent + 1) < size; parent = child) {
        child += child + 1 < size && sign * heap[child + 1] > sign * heap[child];
        if (sign * heap[child] <= sign * value)
            break;
        heap[parent] = heap[child];
    }
    heap[parent] = value;
}

/* The value that has `rank` others below it, or with a `sign` of -1 above it. The rank is small, so
 * nearly all values only meet the top of a heap of the outermost ones. It reorders the values. */
static float value_at_rank(float *values, int64_t count, int64_t rank, float sign)
{
    for (int64_t i = rank / 2; i >= 0; i--)
        sift_down(values, rank + 1, i, sign);
    for (int64_t i = rank + 1; i < count; i++) {
        const float top = values[0];
        if (sign * values[i] < sign * top) {
            values[0] = values[i];
            values[i] = top;
            sift_down(values, rank + 1, 0, sign);
        }
    }
    return values[0];
}

/* An image that is nearly all one value gets a wider range, so that the rest still shows. */
static void find_range(float *values, int64_t count, int64_t outliers, double range[2])
{
    const int64_t cuts[] = {vx_max((int64_t)(CLIPPED * (double)count), outliers), outliers, 0};
    for (size_t i = 0; i < VX_COUNT(cuts) && range[0] == range[1]; i++) {
        if (cuts[i] > 0 && count < 16 * cuts[i]) /* too few voxels to have outliers */
            continue;
        range[0] = value_at_rank(values, count, cuts[i], 1);
        range[1] = value_at_rank(values, count, cuts[i], -1);
    }
}

static voxcl_status run(vx_job *job)
{
    vx_view picture;
    VX_TRY(vx_job_host_input(job, 0, &picture));
    float *values =
        vx_job_alloc(job, picture.shape[VOXCL_X] * picture.shape[VOXCL_Y], sizeof *values);
    if (!values)
        return VOXCL_ERROR_MEMORY;
    int64_t count = 0;
    for (int64_t y = 0; y < picture.shape[VOXCL_Y]; y++) {
        for (int64_t x = 0; x < picture.shape[VOXCL_X]; x++) {
            memcpy(&values[count],
                   picture.data + y * picture.strides[VOXCL_Y] + x * picture.strides[VOXCL_X],
                   sizeof *values);
            count += isfinite(values[count]) != 0;
        }
    }
    double range[2] = {0, 0};
    if (count > 0)
        find_range(values, count, *(const int64_t *)job->node->state, range);
    if (range[0] == range[1]) { /* a constant image is shown in mid grey */
        range[0] -= 0.5;
        range[1] += 0.5;
    }
    vx_rows_put(vx_job_rows(job), "low", vx_double(range[0]));
    vx_rows_put(vx_job_rows(job), "high", vx_double(range[1]));
    return vx_rows_end_row(vx_job_rows(job), true);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    node->inputs[0].on_host = true;
    return VOXCL_OK;
}

static const vx_op range_op = {
    .name = "preview range",
    .kind = VX_REDUCTION,
    .gives_table = true,
    .state_size = sizeof(int64_t),
    .infer = infer,
    .run = run,
};

vx_result *vx_display_range(vx_builder *builder, vx_result *picture, int64_t outliers)
{
    return vx_step(builder, &range_op, &outliers, picture);
}

static voxcl_status parse_window(const char *text, vx_display_window *window)
{
    /* The usual windows for CT, in Hounsfield units. */
    static const char *const names[] = {"abdomen", "bone",        "brain", "liver",
                                        "lung",    "mediastinum", NULL};
    static const vx_display_window ct[] = {{-160, 240}, {-500, 1300}, {0, 80},
                                           {-45, 105},  {-1350, 150}, {-125, 225}};
    const char *rest = text;
    if (!vx_scan_double(&rest, &window->low)) {
        size_t index;
        VX_TRY(vx_choose(text, names, "window", &index));
        *window = ct[index];
        return VOXCL_OK;
    }
    if (*rest++ != ',' || !vx_scan_double(&rest, &window->high) || *rest ||
        !(window->low < window->high) || !isfinite(window->high - window->low))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it takes the values for black and white, the lower first, or a name such "
                       "as lung; not '%s'",
                       text);
    return VOXCL_OK;
}

voxcl_status vx_args_window(const void *args, const char *const *field, vx_display_window *window)
{
    return *field ? vx_add_context(parse_window(*field, window), vx_param_of(args, field)->name)
                  : VOXCL_OK;
}
