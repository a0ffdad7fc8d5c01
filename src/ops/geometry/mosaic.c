#include "ops/geometry/mosaic.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/orientation.h"

/* In pixels. */
enum {
    LEAST_SIDE = 256, /* the longest side of any panel */
    MOST_PICTURE_SIDE = 1024,
    MOST_VOLUME_SIDE = 512,
    STRIP_HEIGHT = 32, /* of a 1D image */
    GAP = 8,
};

enum {
    MOST_AVERAGED = 3, /* voxels along each side of a pixel; any more are skipped */
};

/* Pixels for each unit of length. The finest axis gets a whole number for each voxel, if it fits.
 */
static double choose_scale(const voxcl_info *image, int dimensions)
{
    double longest = 0, finest = INFINITY;
    for (int axis = 0; axis < dimensions; axis++) {
        longest = fmax(longest, (double)image->shape[axis] * image->spacing[axis]);
        finest = fmin(finest, image->spacing[axis]);
    }
    const double most = dimensions == 3 ? MOST_VOLUME_SIDE : MOST_PICTURE_SIDE;
    return fmin(fmax(ceil(LEAST_SIDE * finest / longest), 1) / finest, most / longest);
}

/* The image's axis at `place` when they are put in the order of the world's. */
static int nth_axis(const voxcl_info *image, int dimensions, int place)
{
    int order[3] = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        int earlier = 0;
        for (int other = 0; other < dimensions; other++)
            earlier += vx_heading_of(image, other).axis < vx_heading_of(image, axis).axis;
        order[earlier] = axis;
    }
    return order[place];
}

/* As radiologists look: the patient's left on the right, and the head or else the face on top. */
static void orient(vx_panel *panel, const voxcl_info *image, int dimensions)
{
    for (int side = 0; side < 2; side++) {
        panel->axes[side] = nth_axis(image, dimensions, panel->axes[side]);
        const vx_heading heading = vx_heading_of(image, panel->axes[side]);
        panel->reversed[side] = heading.negative != (heading.axis == VOXCL_Z);
    }
}

vx_mosaic vx_lay_out_mosaic(const voxcl_info *image)
{
    const int dimensions = image->shape[VOXCL_Z] > 1 ? 3 : vx_has_axis(image, VOXCL_Y) ? 2 : 1;
    const double scale = choose_scale(image, dimensions);
    vx_mosaic mosaic = {
        .panels = {{.axes = {0, 1}}, {.axes = {0, 2}}, {.axes = {1, 2}}},
        .count = dimensions == 3 ? 3 : 1,
    };
    for (vx_panel *panel = mosaic.panels; panel < mosaic.panels + mosaic.count; panel++) {
        if (dimensions > 1 && image->has_direction)
            orient(panel, image, dimensions);
        int64_t voxel_pixels = 1;
        for (int side = 0; side < 2; side++) {
            const int axis = panel->axes[side];
            const double pixels = (double)image->shape[axis] * image->spacing[axis] * scale;
            panel->size[side] = axis < dimensions ? vx_max(llround(pixels), 1) : STRIP_HEIGHT;
            voxel_pixels *= vx_divide_up(panel->size[side], image->shape[axis]);
        }
        mosaic.voxel_pixels += voxel_pixels;
        panel->corner[0] = mosaic.size[0] ? mosaic.size[0] + GAP : 0;
        mosaic.size[0] = panel->corner[0] + panel->size[0];
        mosaic.size[1] = vx_max(mosaic.size[1], panel->size[1]);
    }
    for (int i = 0; i < mosaic.count; i++)
        mosaic.panels[i].corner[1] = (mosaic.size[1] - mosaic.panels[i].size[1]) / 2;
    return mosaic;
}

static vx_result *cut_plane(vx_builder *b, const vx_panel *panel, const vx_planes *planes,
                            vx_result *image, int64_t channel)
{
    static const char *const names[VOXCL_AXES] = {"x", "y", "z", "t", "c"};
    const int across = VOXCL_X + VOXCL_Y + VOXCL_Z - panel->axes[0] - panel->axes[1];
    if (planes->counts[across])
        image = vx_take_plane(b, image, across, planes->counts[across]);
    if (!image)
        return NULL;
    const int64_t *shape = image->info.shape;
    char ranges[VOXCL_AXES][48];
    vx_named args[VOXCL_AXES + 1] = {0}, *next = args;
    for (voxcl_axis axis = 0; axis < VOXCL_AXES; axis++) {
        const int64_t index = axis == VOXCL_C ? channel : shape[axis] / 2;
        snprintf(ranges[axis], sizeof *ranges, "%" PRId64 ":%" PRId64, index, index + 1);
        if (vx_has_axis(&image->info, axis))
            *next++ = (vx_named){names[axis], .text = ranges[axis]};
    }
    for (int side = 0; side < 2; side++) {
        const int axis = panel->axes[side];
        const int64_t step = vx_divide_up(shape[axis], MOST_AVERAGED * panel->size[side]);
        snprintf(ranges[axis], sizeof *ranges, "::%" PRId64, panel->reversed[side] ? -step : step);
    }
    return vx_add_call(b, "slice", image, args);
}

typedef struct state {
    vx_mosaic mosaic;
    bool exact;
} state;

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    (void)output;
    return (vx_region){.box = vx_whole_box(vx_node_input(node, input))};
}

/* A panel's launch also fills the space above, below and after it. */
static voxcl_status draw_panel(vx_job *job, int index)
{
    const state *s = job->node->state;
    const vx_panel *panel = &s->mosaic.panels[index];
    const int64_t *shape = vx_node_input(job->node, index)->shape;
    vx_cover cover = vx_cover_of(&job->box, 1);
    cover.start[0] = vx_max(cover.start[0], panel->corner[0]);
    cover.stop[0] = vx_min(cover.stop[0], panel->corner[0] + panel->size[0] + GAP);
    if (cover.start[0] >= cover.stop[0])
        return VOXCL_OK;

    const vx_port from = vx_job_input(job, index), to = vx_job_output(job, 0);
    const int64_t numbers[][2] = {
        {panel->corner[0], panel->corner[1]},
        {panel->size[0], panel->size[1]},
        {shape[panel->axes[0]], shape[panel->axes[1]]},
        {panel->axes[0], panel->axes[1]},
    };
    vx_code code = vx_job_code(job, 1);
    vx_code_constants(&code, "panel", VOXCL_INT64, numbers, 2 * VX_COUNT(numbers));
    vx_code_read(&code, "src", &from, vx_value_type(to.type));
    vx_code_write(&code, "dst", &to, vx_value_type(to.type));
    vx_code_define(&code, "EXACT", s->exact);
    return vx_launch_vectors(job, &code, "ops/geometry/mosaic.cl", "draw_panel", cover);
}

static voxcl_status run(vx_job *job)
{
    for (int i = 0; i < job->node->input_count; i++)
        VX_TRY(draw_panel(job, i));
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    const state *s = node->state;
    voxcl_info *picture = vx_node_output(node);
    *picture = (voxcl_info){.type = s->exact ? picture->type : VOXCL_FLOAT32,
                            .axes = "yx",
                            .shape = {s->mosaic.size[0], s->mosaic.size[1]}};
    return vx_info_settle(picture);
}

static const vx_op mosaic_op = {
    .name = "preview mosaic",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = infer,
    .region = region,
    .run = run,
};

vx_result *vx_draw_mosaic(vx_builder *builder, const vx_mosaic *mosaic, const vx_planes *planes,
                          vx_result *image, int64_t channel, bool exact)
{
    vx_result *panels[VX_COUNT(mosaic->panels)];
    for (int i = 0; i < mosaic->count; i++)
        panels[i] = cut_plane(builder, &mosaic->panels[i], planes, image, channel);
    return vx_add_step(builder, &mosaic_op, &(state){*mosaic, exact}, panels, mosaic->count);
}
