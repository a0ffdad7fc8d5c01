#include <math.h>

#include "algo/common/op.h"

typedef struct arguments {
    vx_args base;
    double weight, activity;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, weight, NUMBER),
     .help = "The patient's weight in kg, in place of the header's."},
    {VX_PARAM(arguments, activity, NUMBER),
     .help = "For an image in Bq/ml that has no header, with `weight`: the MBq that "
             "were left of the dose at the time to which it is corrected."},
    {0},
};

/* The state is the factor. A second input holds another for each voxel. */
static voxcl_status infer_scale(vx_node *node, const void *args)
{
    (void)args;
    vx_give_real(node);
    return VOXCL_OK;
}

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table, (void)frame;
    return (vx_formula){
        .file = "ops/restoration/suv.cl",
        .defines = {{"BY_SLICE", node->input_count > 1}},
        .scalars = {{vx_real_type(vx_node_input(node, 0)->type),
                     vx_double(*(const double *)node->state)}},
    };
}

static const vx_op scale_op = {.name = "suv",
                               .kind = VX_POINT,
                               .state_size = sizeof(double),
                               .infer = infer_scale,
                               .formula = formula};

/* An image that holds each slice's factor. */
typedef struct factors {
    vx_uptake *uptake;
    int64_t depth, channels;
} factors;

static voxcl_status read_factors(void *source, const vx_box *box, void *packed)
{
    const factors *f = source;
    const int64_t area = (box->stop[VOXCL_X] - box->start[VOXCL_X]) *
                         (box->stop[VOXCL_Y] - box->start[VOXCL_Y]) * f->channels;
    float *to = packed;
    for (int64_t t = box->start[VOXCL_T]; t < box->stop[VOXCL_T]; t++)
        for (int64_t z = box->start[VOXCL_Z]; z < box->stop[VOXCL_Z]; z++)
            for (int64_t i = 0; i < area; i++)
                *to++ = (float)f->uptake->factors[t * f->depth + z];
    return VOXCL_OK;
}

static void free_factors(void *source)
{
    vx_uptake_release(((factors *)source)->uptake);
    free(source);
}

static vx_result *image_of_factors(vx_builder *b, const vx_result *input)
{
    factors *f = vx_alloc(1, sizeof *f);
    if (!f)
        return NULL;
    voxcl_info info = input->info;
    info.type = VOXCL_FLOAT32;
    *f = (factors){vx_uptake_retain(input->uptake), info.shape[VOXCL_Z], info.shape[VOXCL_C]};
    const vx_pixel_source source = {{f, free_factors}, read_factors, .seeks = true};
    return vx_builder_keep(b, (vx_result *)vx_image_from_source(&info, source));
}

static vx_result *from_header(vx_builder *b, vx_result *input, double weight)
{
    const vx_uptake *uptake = input->uptake;
    if (!uptake)
        return vx_refuse("the image has no PET header: read it from DICOM and make suv the first "
                         "step, or give weight= and activity=");
    if (uptake->problem)
        return vx_refuse("%s", uptake->problem);
    if (!uptake->by_weight && !isnan(weight))
        return vx_refuse("weight: the scanner has applied its own, since the values are not an "
                         "activity");
    double factor = !uptake->by_weight ? 1 : isnan(weight) ? uptake->weight : weight;
    if (isnan(factor))
        return vx_refuse(
            "its DICOM header has no valid Patient's Weight (0010,1030); give weight=");
    if (uptake->is_attenuated)
        vx_log(VOXCL_LOG_WARNING, "suv: the header says that the image is not corrected for "
                                  "attenuation, so the values are too low");
    if (uptake->varies)
        return vx_step(b, &scale_op, &factor, input, image_of_factors(b, input));
    factor *= uptake->factors[0];
    return vx_step(b, &scale_op, &factor, input);
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const bool has_weight = VX_GIVEN(args, weight), has_activity = VX_GIVEN(args, activity);
    if (has_weight && !(args->weight > 0 && isfinite(args->weight)))
        return vx_refuse("weight: it must be above 0");
    if (has_activity && !(args->activity > 0 && isfinite(args->activity)))
        return vx_refuse("activity: it must be above 0");
    if (!has_activity)
        return from_header(b, input, has_weight ? args->weight : NAN);
    if (!has_weight)
        return vx_refuse("activity= needs weight= too");
    if (input->uptake && !input->uptake->problem)
        return vx_refuse("activity: the image's header has it already");
    const double factor = 1e3 * args->weight / (1e6 * args->activity);
    return vx_step(b, &scale_op, &factor, input);
}

const vx_op vx_op_suv = {
    .name = "suv",
    .family = "restoration",
    .summary = "Convert PET to standardised uptake values",
    .details = "Body-weight SUV in g/ml, from the units, dose, times and weight in the image's own "
               "DICOM header; docs/dicom.md has the rules. A header that lacks a needed "
               "field is an error that names it. Those fields go into no file, so suv must come "
               "before the image is saved, and before any step that changes the scale of its "
               "values. Where each slice has its own factor, it must be the first step.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
