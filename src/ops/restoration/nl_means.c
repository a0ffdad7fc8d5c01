/* Non-local means (Buades, Coll and Morel 2005), with the weights of their paper of 2011. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "algo/common/real.h"
#include "algo/stencil/stencil.h"
#include "ops/restoration/noise.h"

static const char file[] = "ops/restoration/nl_means.cl";

enum {
    ROWS = 8, /* that a work-item takes together, since their patches overlap */
    CPU_BLOCK = 256,
};

#define USUAL_STRENGTH 0.8 /* times the noise */

typedef struct arguments {
    vx_args base;
    vx_per_axis patch, search;
    double strength, noise;
    bool rician;
    vx_edge edge;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, patch, LENGTHS), .maximum = 16,
     .help = "The radius of the boxes that are compared. Without it, 2 in 2D and 1 in "
             "3D."},
    {VX_PARAM(arguments, search, LENGTHS), .maximum = 100,
     .help = "The radius of the box that is averaged. Without it, 6 in 2D and 3 in 3D."},
    {VX_PARAM(arguments, strength, NUMBER), .maximum = FLT_MAX,
     .help = "In the image's values; more smooths more. Without it, 0.8 * noise."},
    {VX_PARAM(arguments, noise, NUMBER), .maximum = FLT_MAX,
     .help = "The noise's standard deviation. Without it, 0 if strength is given and "
             "rician is not, and otherwise it is estimated."},
    {VX_PARAM(arguments, rician, BOOL), .fallback = "false",
     .help = "Remove the bias that noise gives the dark parts of an MRI scan."},
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct state {
    vx_stencil stencil;
    int64_t patch[3], search[3];
    double strength,
        per_noise; /* the whole strength is the first plus the second times the noise */
    double noise;  /* unless the second input has it */
    bool rician;
} state;

/* What the main kernel reads: whole vectors of whole groups of rows, and all that they reach. */
static vx_box padded_box(const state *s, const vx_box *output)
{
    const int64_t *reach = s->stencil.before;
    const int64_t steps[3] = {VX_ROW_ALIGNMENT, ROWS, 1};
    const int64_t margins[3] = {vx_round_up(reach[VOXCL_X], VX_ROW_ALIGNMENT), reach[VOXCL_Y],
                                reach[VOXCL_Z]};
    vx_box box = *output;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = vx_round_up(vx_box_size(output, axis), steps[axis]);
        box.start[axis] -= margins[axis];
        box.stop[axis] = output->start[axis] + size + margins[axis];
    }
    box.stop[VOXCL_T] = box.start[VOXCL_T] + 1;
    return box;
}

/* Applies the border and the fused steps once, rather than for every offset. */
static voxcl_status pad(vx_job *job, const vx_port *padded)
{
    const state *s = job->node->state;
    vx_port from = vx_job_input(job, 0);
    from.border = s->stencil.border;
    from.fill = s->stencil.fill;
    vx_code code = vx_real_code(job);
    vx_code_read(&code, "src", &from, padded->type);
    vx_code_write(&code, "dst", padded, padded->type);
    return vx_launch_vectors(job, &code, file, "pad", vx_cover_of(&padded->box, from.channels));
}

static voxcl_buffer *upload_noise(vx_job *job, int64_t channels)
{
    const state *s = job->node->state;
    const voxcl_column *estimates =
        job->node->input_count > 1 ? vx_rows_find(vx_job_table(job, 1), "noise") : NULL;
    float *noise = vx_job_alloc(job, channels, sizeof *noise);
    for (int64_t c = 0; noise && c < channels; c++)
        noise[c] =
            (float)(estimates ? vx_column_number(estimates, (size_t)(job->frame * channels + c)).f
                              : s->noise);
    return vx_job_upload(job, noise, channels * (int64_t)sizeof *noise);
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    const vx_box box = padded_box(s, &job->box);
    const vx_port padded = vx_job_image(job, vx_job_real_type(job), to.channels, &box);
    VX_TRY(pad(job, &padded));

    vx_code code = vx_real_code(job);
    vx_code_array(&code, "padded", &padded.array, false);
    vx_code_write(&code, "dst", &to, padded.type);
    vx_code_define(&code, "CHANNELS", to.channels);
    vx_code_define(&code, "ROWS", ROWS);
    vx_code_define(&code, "PATCH_X", s->patch[VOXCL_X]);
    vx_code_define(&code, "PATCH_Y", s->patch[VOXCL_Y]);
    vx_code_define(&code, "PATCH_Z", s->patch[VOXCL_Z]);
    vx_code_define(&code, "RICIAN", s->rician);
    vx_code_triple(&code, "search", "radius", s->search);
    vx_code_buffer(&code, "noise", VOXCL_FLOAT32, upload_noise(job, to.channels), false);
    vx_code_real(&code, job, "strength", s->strength);
    vx_code_real(&code, job, "per_noise", s->per_noise);
    vx_code_scalar(&code, "top", VOXCL_INT64, vx_int(job->box.start[VOXCL_Y]));
    vx_code_scalar(&code, "bottom", VOXCL_INT64, vx_int(job->box.stop[VOXCL_Y]));

    vx_cover cover = vx_cover_of(&job->box, to.channels);
    cover.start[VOXCL_Y] = 0;
    cover.stop[VOXCL_Y] = vx_divide_up(vx_box_size(&job->box, VOXCL_Y), ROWS);
    cover.cost = ROWS * (16 + 4 * (2 * s->patch[VOXCL_X] + 1) * (2 * s->patch[VOXCL_Z] + 1));
    for (int axis = 0; axis < 3; axis++)
        cover.cost *= 2 * s->search[axis] + 1;
    if (!job->target->cpu_shape)
        return vx_launch_vectors(job, &code, file, "nl_means", cover);
    vx_cover_rows(&cover, CPU_BLOCK);
    return vx_launch_blocks(job, &code, file, "nl_means", cover);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    const voxcl_info *image = node->images.items;
    const vx_box box = padded_box(node->state, output);
    return vx_device_bytes(target, &box, image->shape[VOXCL_C], image->type) +
           image->shape[VOXCL_C] * (int64_t)sizeof(float);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    vx_give_real(node);
    return VOXCL_OK;
}

static void explain(const vx_node *node, vx_text *text)
{
    const state *s = node->state;
    vx_text_printf(text, "patch radius %" PRId64 ",%" PRId64 ",%" PRId64 ", ", s->patch[0],
                   s->patch[1], s->patch[2]);
    vx_stencil_explain(node, text);
}

static const vx_op filter_op = {
    .name = "nl_means",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = infer,
    .region = vx_stencil_region,
    .run = run,
    .scratch = scratch,
    .explain = explain,
};

/* `usual` has the radius without the argument, in 2D and in 3D. */
static voxcl_status read_radius(const arguments *args, const vx_per_axis *field,
                                const voxcl_info *image, const int usual[2], int64_t radius[3])
{
    const bool slices = args->slices;
    const int axes = vx_filtered_axes(image, slices || image->shape[VOXCL_Z] == 1);
    double lengths[3] = {0};
    for (int axis = 0; axis < axes; axis++)
        lengths[axis] = usual[axes == 3];
    if (vx_arg_of(args, field)->given)
        VX_TRY(vx_args_radius(args, field, image, slices, lengths));
    for (int axis = 0; axis < 3; axis++)
        radius[axis] = (int64_t)(lengths[axis] * (1 + VX_RADIUS_SLACK));
    return VOXCL_OK;
}

static voxcl_status read_state(const voxcl_info *image, const arguments *args, state *s)
{
    *s = (state){
        .strength = VX_GIVEN(args, strength) ? args->strength : 0,
        .per_noise = VX_GIVEN(args, strength) ? 0 : USUAL_STRENGTH,
        .noise = VX_GIVEN(args, noise) ? args->noise : 0,
        .rician = args->rician,
    };
    VX_TRY(read_radius(args, &args->patch, image, (const int[]){2, 1}, s->patch));
    VX_TRY(read_radius(args, &args->search, image, (const int[]){6, 3}, s->search));
    for (int axis = 0; axis < 3; axis++)
        s->stencil.before[axis] = s->stencil.after[axis] = s->patch[axis] + s->search[axis];
    return vx_stencil_set_border(&s->stencil, args, &args->edge);
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    state s;
    if (read_state(&input->info, args, &s) != VOXCL_OK)
        return NULL;
    if (VX_GIVEN(args, noise) || (VX_GIVEN(args, strength) && !s.rician))
        return vx_step(b, &filter_op, &s, input);
    vx_result *noise = vx_estimate_noise(b, input, s.rician);
    return vx_reporting(vx_step(b, &filter_op, &s, input, noise), noise);
}

const vx_op vx_op_nl_means = {
    .name = "nl_means",
    .values = VX_SAME_SCALE,
    .family = "restoration",
    .summary = "Remove noise by averaging voxels whose surroundings look alike",
    .details =
        "Non-local means. Each voxel in the search box has the weight exp(-max(d - 2 * noise^2, 0) "
        "/ strength^2), where d is the mean squared difference between its patch and the centre's. "
        "With rician the squares are averaged, and the result is the root of that less 2 * "
        "noise^2, or 0. An estimate of the noise is made for each channel and time point, from the "
        "median of the second differences within slices, and is reported as noise. It is too low "
        "for an image that has been interpolated or smoothed. A patch with NaN in it matches no "
        "other. Gives float32, or float64 from float64.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
