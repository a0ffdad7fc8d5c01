/* Peaks and plateaus, from dilations and connected components; with h, by grey reconstruction. */
#include <math.h>

#include "ops/flood/flood.h"
#include "ops/segmentation/components.h"

enum {
    H,
    SLICES,
};

static const voxcl_param_info params[] = {
    [H] = {.name = "h",
           .kind = VOXCL_PARAM_NUMBER,
           .fallback = "0",
           .maximum = 1e38,
           .help = "Keep only the maxima from which every way to a higher one dips by at least "
                   "this much."},
    [SLICES] = VX_SLICES_PARAM,
    {0},
};

/* The point operations, in the order of local_maxima.cl. Classes are those of vx_follow_seeds. */
typedef enum part {
    NUMBERS,  /* the image, with NaN lowest */
    SLOPES,   /* the voxels that have a higher neighbour; the rest become lowest */
    PLATEAUS, /* classes of that rest, with seeds where they are level with a slope */
    OFF_PEAK, /* classes of all voxels, with seeds where there is no peak */
    BOTH,     /* of two masks */
    SUNK,     /* the image, h lower */
    TOWERING, /* a mask of what is h above the reconstruction */
    DEEP,     /* classes of all voxels, with seeds where they are h below a peak */
} part;

typedef struct step {
    part part;
    double h;
} step;

/* The arguments are the part, h, and up to two more images. */
static voxcl_status infer_step(vx_node *node, const vx_args *args)
{
    step *s = node->state;
    *s = (step){(part)args->at[0].number.i, vx_number_to_double(args->at[1].number)};
    voxcl_info *output = vx_node_output(node);
    const bool keeps_values = s->part == NUMBERS || s->part == SLOPES || s->part == SUNK;
    output->type = keeps_values ? vx_value_type(output->type) : VOXCL_UINT8;
    output->role = keeps_values ? VOXCL_INTENSITY : VOXCL_MASK;
    for (int i = 2; args->at[i].given; i++)
        VX_TRY(vx_node_add_input(node, args->at[i].result, false));
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    const step *s = node->state;
    const voxcl_type type = vx_value_type(vx_node_input(node, 0)->type);
    const bool real = vx_is_float(type);
    vx_formula code = {
        .file = "ops/flood/local_maxima.cl",
        .defines = {{"PART", s->part},
                    {"FLOAT_BITS", real ? 8 * (int64_t)voxcl_type_size(type) : 0}},
    };
    if (s->part >= SUNK) {
        code.scalars[0].type = real ? type : VOXCL_UINT64;
        code.scalars[0].value = vx_double(real ? s->h : ceil(s->h));
    }
    return code;
}

static const vx_op step_op = {
    .name = "local_maxima",
    .kind = VX_POINT,
    .state_size = sizeof(step),
    .infer = infer_step,
    .formula = formula,
};

/* Holds the images on the way, of which any may be NULL, for a failure. */
typedef struct search {
    const vx_args *args;
    vx_result *made[12];
    int count;
} search;

static vx_result *hold(search *s, void *image)
{
    return s->made[s->count++] = image;
}

static vx_result *apply(search *s, part which, int count, vx_result *const images[])
{
    vx_args args = {.at = {{.number = vx_int(which)}, s->args->at[H]}};
    for (int i = 1; i < count; i++)
        args.at[1 + i] = (vx_arg){.given = true, .result = images[i]};
    return hold(s, vx_apply(&step_op, (voxcl_image *)images[0], &args));
}

#define APPLY(s, which, ...)                                                                       \
    apply(s, which, VX_COUNT(((vx_result *[]){__VA_ARGS__})), (vx_result *[]){__VA_ARGS__})

static vx_result *highest_around(search *s, vx_result *image)
{
    voxcl_call *call = voxcl_call_create("dilate", (voxcl_image *)image);
    voxcl_call_set_text(call, "radius", "1");
    voxcl_call_set_text(call, "shape", "box");
    voxcl_call_set_bool(call, "slices", s->args->at[SLICES].number.i);
    voxcl_image *dilated = voxcl_call_image(call);
    voxcl_call_release(call);
    return hold(s, dilated);
}

static vx_result *follow(search *s, vx_result *classes, vx_painting painting)
{
    const vx_components rule = {VX_FULL, s->args->at[SLICES].number.i, painting};
    return hold(s, vx_follow_seeds(vx_result_retain(classes), rule));
}

/* Neighbours that both have no higher neighbour are level, so plateaus are their components. */
static vx_result *find_plateaus(search *s, vx_result *image)
{
    vx_result *around = highest_around(s, image);
    vx_result *slopes_around = highest_around(s, APPLY(s, SLOPES, image, around));
    return follow(s, APPLY(s, PLATEAUS, image, around, slopes_around), VX_UNSEEDED);
}

static vx_result *find_maxima(search *s, vx_result *image)
{
    vx_result *peaks, *evidence;
    if (vx_is_float(image->info.type))
        image = APPLY(s, NUMBERS, image);
    if (vx_number_to_double(s->args->at[H].number) == 0) {
        peaks = find_plateaus(s, image);
        evidence = APPLY(s, OFF_PEAK, peaks);
    } else {
        const vx_args under = {.at = {{.result = APPLY(s, SUNK, image)}, s->args->at[SLICES]}};
        vx_result *rebuilt = hold(s, vx_apply(&vx_reconstruct_op, (voxcl_image *)image, &under));
        peaks = APPLY(s, TOWERING, image, rebuilt);
        evidence = APPLY(s, DEEP, image, rebuilt);
    }
    /* The highest peak counts only if something in its image, or slice, is low enough. */
    return APPLY(s, BOTH, peaks, follow(s, evidence, VX_SEEDED));
}

static voxcl_image *compose(voxcl_image *input, const vx_args *args)
{
    search s = {.args = args};
    vx_result *maxima = vx_result_retain(find_maxima(&s, &input->result));
    while (s.count > 0)
        vx_result_release(s.made[--s.count]);
    return (voxcl_image *)maxima;
}

const vx_op vx_op_local_maxima = {
    .name = "local_maxima",
    .family = "morphology",
    .summary = "Mark the peaks",
    .details =
        "scikit-image's local_maxima, or with h its h_maxima: a mask of the voxels and whole "
        "plateaus that are higher than all that they touch, at corners and on the border "
        "too. A constant image has none, nor has one whose range is less than h. NaN is "
        "lowest. With h, it needs each time point whole on the device.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .apply = vx_apply_widest,
};
