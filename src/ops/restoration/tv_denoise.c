/* Chambolle's projection (2004), for the total variation model of Rudin, Osher and Fatemi. The
 * result is the image less the divergence of a dual field, which each iteration updates. */
#include <float.h>
#include <string.h>

#include "algo/common/real.h"

static const char file[] = "ops/restoration/tv_denoise.cl";

/* On a CPU. */
enum {
    ROUND = 6, /* updates that a band of rows takes while it is in the cache */
    BAND = 24, /* rows; at least twice that */
};

typedef struct arguments {
    vx_args base;
    double weight;
    int64_t iterations;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, weight, NUMBER), .required = true, .maximum = FLT_MAX,
     .help = "In the image's values; more flattens more. Start from the noise's "
             "standard deviation, or from half of it in 3D."},
    {VX_PARAM(arguments, iterations, INTEGER), .fallback = "50", .minimum = 1, .maximum = 100000,
     .help = "As scikit-image counts them: the first gives the image itself."},
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct state {
    int axes;
    int64_t updates;
    double weight;
} state;

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    *(state *)node->state = (state){
        .axes = vx_filtered_axes(vx_node_input(node, 0), args->slices),
        .updates = args->iterations - 1,
        .weight = args->weight,
    };
    vx_give_real(node);
    return VOXCL_OK;
}

/* The edge of this box is taken for the image's. What that spoils grows by a voxel in each update,
 * and so stops short of `output`. */
static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    (void)input;
    const state *s = node->state;
    vx_box box = *output;
    for (int axis = 0; axis < s->axes; axis++) {
        box.start[axis] -= axis == VOXCL_X ? vx_round_up(s->updates, VX_ROW_ALIGNMENT) : s->updates;
        box.stop[axis] += s->updates;
    }
    const vx_box whole = vx_whole_box(vx_node_input(node, 0));
    return (vx_region){vx_box_meet(box, &whole), VX_NEAREST};
}

/* The kernels' own arrays hold that box, with a gap after each row, after each plane and at either
 * end. tv_denoise.cl says why. */
static vx_layout layout_of(const vx_node *node, const vx_box *box)
{
    const int64_t channels = vx_node_input(node, 0)->shape[VOXCL_C];
    vx_layout l = {.row =
                       vx_round_up((vx_box_size(box, VOXCL_X) + 1) * channels, VX_ROW_ALIGNMENT)};
    l.plane = l.row * (vx_box_size(box, VOXCL_Y) + 1);
    const int64_t margin = ((const state *)node->state)->axes == 3 ? l.plane : l.row;
    l.offset = margin - (box->start[VOXCL_X] * channels + box->start[VOXCL_Y] * l.row +
                         box->start[VOXCL_Z] * l.plane);
    l.frame = l.samples = l.plane * vx_box_size(box, VOXCL_Z) + 2 * margin;
    return l;
}

typedef struct arrays {
    vx_layout layout;
    voxcl_buffer *image, *dual[3];
    voxcl_buffer *result;  /* so far; on a CPU */
    voxcl_buffer *next[3]; /* dual field; on a GPU */
} arrays;

static vx_code begin_code(vx_job *job, const arrays *a)
{
    static const char *const duals[] = {"dual_x", "dual_y", "dual_z"};
    static const char *const nexts[] = {"next_x", "next_y", "next_z"};
    const state *s = job->node->state;
    const voxcl_type type = vx_job_real_type(job);
    const vx_layout *l = &a->layout;
    vx_code code = vx_real_code(job);
    vx_code_scratch(&code, "image", type, a->image, l->frame);
    if (job->target->cpu_shape)
        vx_code_scratch(&code, "result", type, a->result, l->frame);
    for (int axis = 0; axis < vx_min(s->axes, 3); axis++) {
        vx_code_scratch(&code, duals[axis], type, a->dual[axis], l->frame);
        if (!job->target->cpu_shape)
            vx_code_scratch(&code, nexts[axis], type, a->next[axis], l->frame);
    }
    vx_code_triple(&code, "image", "layout", (const int64_t[]){l->offset, l->row, l->plane});
    vx_code_reach(&code, job->frames * l->frame + llabs(l->offset));
    vx_code_define(&code, "AXES", s->axes);
    vx_code_define(&code, "CHANNELS", vx_node_input(job->node, 0)->shape[VOXCL_C]);

    const double time_step = 0.5 / s->axes;
    vx_code_real(&code, job, "weight", s->weight);
    vx_code_real(&code, job, "rate", s->weight > 0 ? time_step / s->weight : 0);
    return code;
}

static voxcl_status copy_image(vx_job *job, const arrays *a, const vx_box *box)
{
    const vx_port from = vx_job_input(job, 0);
    vx_code code = begin_code(job, a);
    vx_code_read(&code, "src", &from, vx_job_real_type(job));
    vx_cover cover = vx_cover_of(box, from.channels);
    vx_code_triple(&code, "image", "stop", cover.stop);
    cover.stop[VOXCL_X] = cover.start[VOXCL_X] + a->layout.row;
    cover.stop[VOXCL_Y]++;
    cover.stop[VOXCL_Z] += ((const state *)job->node->state)->axes == 3;
    return vx_launch_vectors(job, &code, file, "copy_image", cover);
}

static voxcl_status update_on_gpu(vx_job *job, arrays *a, vx_cover image)
{
    for (int64_t i = 0; i < ((const state *)job->node->state)->updates; i++) {
        vx_code code = begin_code(job, a);
        VX_TRY(vx_launch_vectors(job, &code, file, "update_dual", image));
        const arrays before = *a;
        memcpy(a->dual, before.next, sizeof a->dual);
        memcpy(a->next, before.dual, sizeof a->next);
    }
    return VOXCL_OK;
}

/* Each round is a launch for the bands, and one for the seams between them. */
static voxcl_status update_on_cpu(vx_job *job, arrays *a, vx_cover image)
{
    const int64_t updates = ((const state *)job->node->state)->updates;
    const int64_t bands = vx_max((image.stop[VOXCL_Y] - image.start[VOXCL_Y]) / BAND, 1);
    for (int64_t done = 0; done < updates; done += ROUND) {
        VX_TRY(vx_job_progress(job, (double)done / (double)updates));
        for (int seams = 0; seams < 2; seams++) {
            vx_code code = begin_code(job, a);
            vx_code_triple(&code, "image", "start", image.start);
            vx_code_triple(&code, "image", "stop", image.stop);
            vx_code_scalar(&code, "updates", VOXCL_INT32, vx_int(vx_min(ROUND, updates - done)));
            vx_code_scalar(&code, "seams", VOXCL_INT32, vx_int(seams));
            vx_code_define(&code, "BAND", BAND);
            const vx_cover cover = {{seams}, {bands, 1, 1}, .block = {1, 1, 1}, .group = 1};
            VX_TRY(vx_launch_blocks(job, &code, file, "update_dual", cover));
        }
    }
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    const bool cpu = job->target->cpu_shape;
    const voxcl_type type = vx_job_real_type(job);
    const vx_port to = vx_job_output(job, 0);
    const vx_box box = region(job->node, 0, &job->box).box;
    arrays a = {.layout = layout_of(job->node, &box)};
    const int64_t bytes = job->frames * a.layout.frame * (int64_t)voxcl_type_size(type);
    a.image = vx_job_buffer(job, bytes);
    a.result = cpu ? vx_job_buffer(job, bytes) : NULL;
    for (int axis = 0; axis < s->axes; axis++) {
        a.dual[axis] = vx_job_zeros(job, bytes);
        a.next[axis] = cpu ? NULL : vx_job_zeros(job, bytes);
    }
    VX_TRY(copy_image(job, &a, &box));
    VX_TRY((cpu ? update_on_cpu : update_on_gpu)(job, &a, vx_cover_of(&box, to.channels)));
    vx_code code = begin_code(job, &a);
    vx_code_write(&code, "dst", &to, type);
    return vx_launch_vectors(job, &code, file, "give_result", vx_cover_of(&job->box, to.channels));
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    const vx_box box = region(node, 0, output).box;
    const int axes = ((const state *)node->state)->axes;
    return (1 + axes + (target->cpu_shape ? 1 : axes)) * layout_of(node, &box).frame *
           (int64_t)voxcl_type_size(node->images.items->type);
}

const vx_op vx_op_tv_denoise = {
    .name = "tv_denoise",
    .values = VX_SAME_SCALE,
    .family = "restoration",
    .summary = "Remove noise and keep sharp edges, by flattening regions",
    .details =
        "Total variation denoising by Chambolle's method, as scikit-image's denoise_tv_chambolle "
        "with eps=0, but integers are not scaled first. Differences are between neighbouring "
        "voxels, whatever their spacing. A value that is not finite stays, and is an edge of the "
        "image to its neighbours. A tile needs a margin of as many voxels as there are "
        "iterations. Gives float32, or float64 from float64.",
    .params = params,
    .kind = VX_STENCIL,
    .many_frames = true,
    .state_size = sizeof(state),
    .infer = infer,
    .region = region,
    .run = run,
    .scratch = scratch,
    .apply = vx_apply_widest,
};
