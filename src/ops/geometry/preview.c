/* preview: a mosaic of each channel and of the labels, their ranges, and one node that paints.
 */
#include <math.h>

#include "ops/geometry/display_range.h"
#include "ops/geometry/marks.h"

enum {
    MOST_SHOWN = 3, /* channels */
};

typedef struct arguments {
    vx_args base;
    vx_result *labels;
    const char *window;
    vx_result *over;
    const char *over_window;
    bool checkers, marks;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, labels, IMAGE),
     .help = "Labels or a mask on the same grid, whose objects are outlined."},
    {VX_PARAM(arguments, window, TEXT),
     .help = "The values for black and white, such as 0,4095; or for CT one of abdomen "
             "(-160,240), bone (-500,1300), brain (0,80), liver (-45,105), lung "
             "(-1350,150) and mediastinum (-125,225)."},
    {VX_PARAM(arguments, over, IMAGE),
     .help = "A second image, on any grid, to show in the same place."},
    {VX_PARAM(arguments, over_window, TEXT), .help = "The window of that image."},
    {VX_PARAM(arguments, checkers, BOOL), .fallback = "false",
     .help = "Show the two in grey, in alternate squares, which suits unlike "
             "contrasts."},
    {VX_PARAM(arguments, marks, BOOL), .fallback = "true",
     .help = "Write the patient's sides and a scale bar, where those are known."},
    {0},
};

/* The inputs are a mosaic of each channel, then of the labels if any, then the range of each
 * channel that has no window yet. A second image is the second channel. */
typedef struct state {
    int channels;
    bool labelled, checkers;
    bool one_window; /* for all channels, which keeps a colour's hue */
    vx_display_window windows[MOST_SHOWN];
    bool inverted[MOST_SHOWN]; /* the lowest value is white */
    vx_marks marks;
} state;

static bool has_window(const state *s, int channel)
{
    return s->windows[channel].low < s->windows[channel].high;
}

static vx_display_window find_window(const vx_rows *range)
{
    return (vx_display_window){vx_column_number(vx_rows_find(range, "low"), 0).f,
                               vx_column_number(vx_rows_find(range, "high"), 0).f};
}

/* Each channel's black value, and then each one's levels of 255 for a step of 1. */
static void find_ramps(const vx_job *job, float ramps[2][MOST_SHOWN])
{
    const state *s = job->node->state;
    vx_display_window each[MOST_SHOWN], all = {INFINITY, -INFINITY};
    for (int c = 0, range = s->channels + s->labelled; c < s->channels; c++) {
        each[c] = has_window(s, c) ? s->windows[c] : find_window(vx_job_table(job, range++));
        all = (vx_display_window){fmin(all.low, each[c].low), fmax(all.high, each[c].high)};
    }
    for (int c = 0; c < s->channels; c++) {
        const vx_display_window *used = s->one_window ? &all : &each[c];
        ramps[0][c] = (float)(s->inverted[c] ? used->high : used->low);
        ramps[1][c] = used->high > used->low
                          ? (float)((s->inverted[c] ? -255 : 255) / (used->high - used->low))
                          : 0;
    }
}

static int64_t ink_bytes(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target;
    return ((const state *)node->state)->marks.count > 0 ? vx_box_voxels(output) : 1;
}

static void bind_ink(vx_job *job, vx_code *code)
{
    const vx_marks *marks = &((const state *)job->node->state)->marks;
    const int64_t bytes = ink_bytes(job->node, job->target, &job->box), *start = job->box.start;
    uint8_t *ink = vx_job_alloc(job, bytes, 1);
    if (ink)
        vx_draw_marks(marks, &job->box, ink);
    /* With no marks, one byte serves every pixel. */
    const int64_t step = marks->count > 0, row = step * vx_box_size(&job->box, VOXCL_X);
    vx_code_buffer(code, "ink", VOXCL_UINT8, vx_job_upload(job, ink, bytes), false);
    vx_code_triple(code, "ink", "layout",
                   (const int64_t[]){-start[VOXCL_X] * step - start[VOXCL_Y] * row, step, row});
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
    vx_code_scalar(&code, "checkers", VOXCL_INT32, vx_int(s->checkers));
    bind_ink(job, &code);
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

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    voxcl_info *picture = vx_node_output(node);
    picture->type = VOXCL_UINT8;
    picture->role = VOXCL_COLOUR;
    vx_info_add_axis(picture, VOXCL_C, 3);
    return VOXCL_OK;
}

static const vx_op paint_op = {
    .name = "preview",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = infer,
    .region = region,
    .run = run,
    .scratch = ink_bytes,
};

static void choose_style(state *s, const vx_result *image)
{
    const voxcl_info *info = &image->info;
    const int64_t channels = info->shape[VOXCL_C];
    const bool colour = info->role == VOXCL_COLOUR;
    s->channels = colour && channels < 3 ? 1 : (int)vx_min(channels, MOST_SHOWN);
    s->one_window = colour;
    for (int c = 0; c < s->channels; c++) {
        s->windows[c].high = info->role == VOXCL_MASK              ? 1
                             : colour && info->type == VOXCL_UINT8 ? 255
                                                                   : 0;
        s->inverted[c] = vx_metadata_find(&image->metadata, VX_INVERTED_KEY) != NULL;
    }
}

/* Each of two images that lie over each other has one colour. */
static vx_result *as_one_channel(vx_builder *b, vx_result *image)
{
    if (image->info.role == VOXCL_COLOUR)
        return vx_call(b, "gray", image, {0});
    if (vx_require_one_channel(&image->info) != VOXCL_OK)
        return NULL;
    return image->info.role == VOXCL_LABELS ? vx_foreground(b, image) : image;
}

/* Where it does not reach it is NaN, which has no part in its window. */
static vx_result *on_grid_of(vx_builder *b, vx_result *over, vx_result *image)
{
    if (!over || vx_check_same_grid(&image->info, &over->info) == VOXCL_OK)
        return over;
    if (over->info.role == VOXCL_MASK)
        return vx_call(b, "resample", over, {"like", .result = image});
    return vx_call(b, "resample", vx_call(b, "cast", over, {"type", .text = "float32"}),
                   {"like", .result = image}, {"interpolation", .text = "linear"},
                   {"fill", .number = vx_double(NAN)});
}

/* Makes `over` the second channel, and gives it on the grid of `image`. */
static vx_result *add_over(vx_builder *b, state *s, vx_result *image, const arguments *args)
{
    vx_result *over = as_one_channel(b, args->over);
    vx_result *placed = on_grid_of(b, over, image);
    if (vx_add_context(placed ? VOXCL_OK : vx_failed(), "over") != VOXCL_OK)
        return NULL;
    state own = {0};
    choose_style(&own, over);
    s->windows[1] = own.windows[0];
    s->inverted[1] = own.inverted[0];
    s->channels = 2;
    return vx_args_window(args, &args->over_window, &s->windows[1]) == VOXCL_OK ? placed : NULL;
}

/* Either of `over` and `labels` may be NULL. */
static vx_result *draw(vx_builder *b, const vx_mosaic *mosaic, const state *s, vx_result *image,
                       vx_result *over, vx_result *labels)
{
    vx_planes planes = {0};
    if (labels && mosaic->count > 1) {
        planes = vx_planes_through(b, labels);
        if (!planes.counts[VOXCL_X] || !planes.counts[VOXCL_Y] || !planes.counts[VOXCL_Z])
            return NULL;
    }
    vx_result *inputs[2 * MOST_SHOWN + 1];
    int count = 0;
    for (int c = 0; c < s->channels; c++)
        inputs[count++] = over && c == 1 ? vx_draw_mosaic(b, mosaic, &planes, over, 0, false)
                                         : vx_draw_mosaic(b, mosaic, &planes, image, c, false);
    if (s->labelled)
        inputs[count++] = vx_draw_mosaic(b, mosaic, &planes, labels, 0, true);
    for (int c = 0; c < s->channels; c++)
        if (!has_window(s, c))
            inputs[count++] = vx_display_range(b, inputs[c], mosaic->voxel_pixels);
    return vx_add_step(b, &paint_op, s, inputs, count);
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const bool has_over = args->over;
    if (!has_over && (args->over_window || args->checkers))
        return vx_refuse("over_window= and checkers= have no effect without over=");
    vx_result *labels = args->labels ? vx_companion(b, input, args, &args->labels) : NULL;
    vx_result *image = has_over ? as_one_channel(b, input) : input, *over = NULL;
    if (!image || (args->labels && !labels))
        return NULL;

    state s = {.labelled = labels != NULL, .checkers = args->checkers};
    choose_style(&s, image);
    for (int c = 0; c < s.channels; c++)
        if (vx_args_window(args, &args->window, &s.windows[c]) != VOXCL_OK)
            return NULL;
    if (has_over && !(over = add_over(b, &s, image, args)))
        return NULL;
    if (!labels && vx_is_segmentation(&image->info) && image->info.shape[VOXCL_C] == 1) {
        labels = image;
        if (image->info.role == VOXCL_LABELS)
            s = (state){.labelled = true};
    }
    const vx_mosaic mosaic = vx_lay_out_mosaic(&image->info);
    if (args->marks)
        s.marks = vx_place_marks(&mosaic, &image->info);
    return draw(b, &mosaic, &s, image, over, labels);
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args, (void)result;
    *from = (vx_lineage){0};
}

const vx_op vx_op_preview = {
    .name = "preview",
    .family = "geometry",
    .summary = "Make a picture to look at",
    .details =
        "An RGB picture of the middle time point, true to the spacing: three planes of a volume "
        "side by side, 256 to 512 pixels along its longest axis, or a 2D image at 256 to 1024. The "
        "planes are the middle ones, or those with the most labelled voxels. An image with a "
        "direction is turned as radiologists view it. Each channel is windowed from 0.5% to 99.5% "
        "of what is shown, and DICOM's MONOCHROME1 is inverted. One is grey, two are green and "
        "magenta, and of more the first three are red, green and blue. A colour image keeps its "
        "colours, and loses its alpha. An image of labels is filled in their colours.\n\n"
        "With over, the image is green and that one magenta, which make grey where they agree. It "
        "is placed by world coordinates, so this shows how two scans lie before a registration as "
        "well as after. Colour images are then shown by their brightness.\n\n"
        "An image in mm with a direction has the patient's sides marked: L and R, A and P, S and "
        "I. One whose spacing has a unit gets a scale bar.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
