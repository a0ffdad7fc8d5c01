/* preview: a mosaic of each channel and of the labels, their histograms, and one node that paints.
 */
#include <math.h>

#include "ops/geometry/mosaic.h"

enum {
    MOST_SHOWN = 3, /* channels */
    BINS = 1 << 16,
};

#define CLIPPED 0.005 /* the share of pixels that the window leaves out at each end */

extern const vx_op vx_op_histogram;

static const voxcl_param_info params[] = {
    {.name = "labels",
     .kind = VOXCL_PARAM_IMAGE,
     .help = "Labels or a mask on the same grid, whose objects are outlined."},
    {0},
};

/* The inputs are a mosaic of each channel, then of the labels if any, then each histogram. */
typedef struct state {
    int channels;
    bool labelled;
    bool one_window; /* for all channels, which keeps a colour's hue */
    double top;      /* of a window from 0 that needs no histogram; otherwise 0 */
} state;

typedef struct window {
    double low, high;
} window;

static double cell(const vx_rows *table, const char *column, size_t row)
{
    return vx_number_to_double(vx_column_number(vx_rows_find(table, column), row));
}

/* An image that is nearly all one value gets its whole range, so that the rest still shows. */
static window find_window(const vx_rows *histogram)
{
    const voxcl_column *column = vx_rows_find(histogram, "count");
    const int64_t *counts = column->values;
    int64_t total = 0;
    for (size_t i = 0; i < column->rows; i++)
        total += counts[i];
    const int64_t spare = (int64_t)(CLIPPED * (double)total);
    size_t first = 0, last = column->rows - 1;
    for (int64_t seen = 0; first < last && (seen += counts[first]) <= spare;)
        first++;
    for (int64_t seen = 0; last > first && (seen += counts[last]) <= spare;)
        last--;
    if (first == last) {
        first = 0;
        last = column->rows - 1;
    }
    return (window){cell(histogram, "lower", first), cell(histogram, "upper", last)};
}

/* Each channel's lowest value, and then each one's levels of 255 for a step of 1. */
static void find_ramps(const vx_job *job, float ramps[2][MOST_SHOWN])
{
    const state *s = job->node->state;
    window each[MOST_SHOWN], all = {INFINITY, -INFINITY};
    for (int c = 0; c < s->channels; c++) {
        each[c] = s->top > 0 ? (window){0, s->top}
                             : find_window(vx_job_table(job, s->channels + s->labelled + c));
        all = (window){fmin(all.low, each[c].low), fmax(all.high, each[c].high)};
    }
    for (int c = 0; c < s->channels; c++) {
        const window *used = s->one_window ? &all : &each[c];
        ramps[0][c] = (float)used->low;
        ramps[1][c] = used->high > used->low ? (float)(255 / (used->high - used->low)) : 0;
    }
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    vx_region needed = {.box = *output};
    for (int axis = 0; axis < 2 && input == ((const state *)node->state)->channels; axis++) {
        needed.box.start[axis]--;
        needed.box.stop[axis]++;
    }
    return needed;
}

static voxcl_status run(vx_job *job)
{
    static const char *const names[MOST_SHOWN] = {"first", "second", "third"};
    const state *s = job->node->state;
    float ramps[2][MOST_SHOWN] = {0};
    find_ramps(job, ramps);
    vx_code code = vx_job_code(job, 1);
    vx_code_constants(&code, "ramp", VOXCL_FLOAT32, ramps, sizeof ramps / sizeof(float));
    for (int c = 0; c < MOST_SHOWN && c < s->channels; c++) {
        const vx_port mosaic = vx_job_input(job, c);
        vx_code_read(&code, names[c], &mosaic, VOXCL_FLOAT32);
    }
    if (s->labelled) {
        const vx_port labels = vx_job_input(job, s->channels);
        vx_code_read(&code, "labels", &labels, vx_value_type(labels.type));
        vx_code_define_type(&code, "LABEL", labels.type);
    }
    const vx_port to = vx_job_output(job, 0);
    vx_code_write(&code, "dst", &to, VOXCL_FLOAT32);
    return vx_launch_vectors(job, &code, "ops/geometry/preview.cl", "paint",
                             vx_cover_of(&job->box, to.channels));
}

static const vx_op paint_op = {
    .name = "preview",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .region = region,
    .run = run,
};

static state choose_style(const voxcl_info *image, bool labelled)
{
    const int64_t channels = image->shape[VOXCL_C];
    const bool colour = image->role == VOXCL_COLOUR;
    state s = {
        .channels = colour && channels < 3 ? 1 : (int)vx_min(channels, MOST_SHOWN),
        .labelled = labelled,
        .one_window = colour,
        .top = image->role == VOXCL_MASK              ? 1
               : colour && image->type == VOXCL_UINT8 ? 255
                                                      : 0,
    };
    if (image->role == VOXCL_LABELS && !labelled && channels == 1)
        s = (state){.labelled = true};
    return s;
}

static voxcl_status check_labels(const voxcl_info *image, const vx_result *labels)
{
    return labels ? vx_blame(vx_check_companion(image, &labels->info), "labels") : VOXCL_OK;
}

static voxcl_image *compose(voxcl_image *input, const vx_args *args)
{
    vx_result *image = &input->result, *labels = args->at[0].result;
    if (check_labels(&image->info, labels) != VOXCL_OK)
        return NULL;
    const vx_mosaic mosaic = vx_lay_out_mosaic(&image->info);
    const state s = choose_style(&image->info, labels != NULL);
    vx_result *inputs[2 * MOST_SHOWN + 1];
    int count = 0;
    for (int c = 0; c < s.channels; c++)
        inputs[count++] = vx_draw_mosaic(&mosaic, image, c, false);
    if (s.labelled)
        inputs[count++] = vx_draw_mosaic(&mosaic, labels ? labels : image, 0, true);
    const vx_args bins = {.params = vx_op_histogram.params, .at = {{.number = vx_int(BINS)}}};
    for (int c = 0; c < s.channels && s.top == 0; c++)
        inputs[count++] = vx_apply(&vx_op_histogram, (voxcl_image *)inputs[c], &bins);
    const voxcl_info picture = {
        .type = VOXCL_UINT8,
        .role = VOXCL_COLOUR,
        .axes = "yxc",
        .shape = {mosaic.size[0], mosaic.size[1], [VOXCL_C] = 3},
    };
    return (voxcl_image *)vx_assemble(&paint_op, &s, inputs, count, &picture);
}

const vx_op vx_op_preview = {
    .name = "preview",
    .family = "geometry",
    .summary = "Make a picture to look at",
    .details =
        "An RGB picture of the middle time point, true to the spacing: a volume's three middle "
        "planes side by side, 256 to 512 pixels along its longest axis, or a 2D image at 256 to "
        "1024. A volume with a direction is turned as radiologists view it. Each channel is "
        "windowed from 0.5% to 99.5% of what is shown. One is grey, two are green and magenta, and "
        "of more the first three are red, green and blue. A colour image keeps its colours, and "
        "loses its alpha. An image of labels is filled in their colours.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
