/* Peaks and plateaus, from dilations and connected components; with h, by grey reconstruction. */
#include <math.h>

#include "algo/components/components.h"
#include "algo/flood/flood.h"

typedef struct arguments {
    vx_args base;
    double h;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, h, NUMBER), .fallback = "0", .maximum = 1e38,
     .help = "Keep only the maxima from which every way to a higher one dips by at least "
             "this much."},
    VX_SLICES_PARAM(arguments),
    {0},
};

/* The point operations, in the order of local_maxima.cl. Classes are those of vx_components_of. */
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

static voxcl_status infer_step(vx_node *node, const void *args)
{
    (void)args;
    const step *s = node->state;
    voxcl_info *output = vx_node_output(node);
    const bool keeps_values = s->part == NUMBERS || s->part == SLOPES || s->part == SUNK;
    output->type = keeps_values ? vx_value_type(output->type) : VOXCL_UINT8;
    output->role = keeps_values ? VOXCL_INTENSITY : VOXCL_MASK;

    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    const step *s = node->state;
    const voxcl_type type = vx_value_type(vx_node_input(node, 0)->type);
    const bool real = vx_is_float(type);
    vx_formula code = {
        .file = "ops/morphology/local_maxima.cl",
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

#define APPLY(which, ...) vx_step(b, &step_op, (&(step){which, h}), __VA_ARGS__)

static vx_result *highest_around(vx_builder *b, vx_result *image, bool slices)
{
    return vx_call(b, "dilate", image, {"radius", .text = "1"}, {"shape", .text = "box"},
                   {"slices", .number = vx_int(slices)});
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const double h = args->h;
    const bool slices = args->slices;
    vx_result *image = vx_is_float(input->info.type) ? APPLY(NUMBERS, input) : input;
    vx_result *peaks, *evidence;
    if (h == 0) {
        /* Neighbours that both have no higher neighbour are level, so plateaus are their
         * components. */
        vx_result *around = highest_around(b, image, slices);
        vx_result *slopes_around = highest_around(b, APPLY(SLOPES, image, around), slices);
        peaks = vx_components_of(b, APPLY(PLATEAUS, image, around, slopes_around),
                                 (vx_components){VX_FULL, slices, .painting = VX_UNSEEDED});
        evidence = APPLY(OFF_PEAK, peaks);
    } else {
        vx_result *rebuilt = vx_reconstruct(b, image, APPLY(SUNK, image), true, slices);
        peaks = APPLY(TOWERING, image, rebuilt);
        evidence = APPLY(DEEP, image, rebuilt);
    }
    /* The highest peak counts only if something in its image, or slice, is low enough. */
    return APPLY(
        BOTH, peaks,
        vx_components_of(b, evidence, (vx_components){VX_FULL, slices, .painting = VX_SEEDED}));
}

static vx_result *on_labels(vx_builder *b, vx_result *input, const void *args)
{
    (void)b, (void)input, (void)args;
    return vx_refuse("labels name objects, and are not heights; take the maxima of their distance");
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
    .on_labels = on_labels,
};
