#include <math.h>
#include <string.h>

#include "algo/fft/channels.h"
#include "ops/restoration/optics.h"

enum {
    MOST_CHANNELS = 32,
    MOST_SIZE = 2049,
    WIDEFIELD_REACH = 32, /* in Airy radii across, and in focal depths along z */
    CONFOCAL_REACH = 8,
    MOST_VOXEL = 100, /* in those too; a larger one comes from a wrong unit */
};

static const char *const kind_names[] = {"widefield", "confocal", NULL};

typedef struct arguments {
    vx_args base;
    double na;
    const char *wavelength;
    double immersion, sample;
    const char *depth;
    int kind;
    const char *excitation;
    double pinhole;
    vx_per_axis size, spacing;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, na, NUMBER), .required = true, .minimum = 0.01, .maximum = 2,
     .help = "The objective's numerical aperture."},
    {VX_PARAM(arguments, wavelength, TEXT), .required = true,
     .help = "Of the emitted light, in nm or a given unit. A list such as 461,525 "
             "gives a channel for each."},
    {VX_PARAM(arguments, immersion, NUMBER), .required = true, .minimum = 1, .maximum = 2,
     .help = "The refractive index before the objective: 1 for air, 1.33 for water, "
             "about 1.515 for oil."},
    {VX_PARAM(arguments, sample, NUMBER), .minimum = 1, .maximum = 2,
     .help = "The sample's refractive index, if that differs. It tells more with depth."},
    {VX_PARAM(arguments, depth, TEXT), .fallback = "0",
     .help = "Of the point below the cover slip, in um or a given unit."},
    {VX_PARAM(arguments, kind, CHOICE), .choices = kind_names, .fallback = "widefield",
     .help = "The kind of microscope."},
    {VX_PARAM(arguments, excitation, TEXT),
     .help = "For confocal: the laser's wavelength for each channel. Without it, "
             "nine tenths of the emitted one."},
    {VX_PARAM(arguments, pinhole, NUMBER), .fallback = "1", .maximum = 10,
     .help = "For confocal: the pinhole's diameter, in Airy units."},
    {VX_PARAM(arguments, size, INTEGERS), .minimum = 1, .maximum = MOST_SIZE,
     .help = "In voxels. Without it, the PSF reaches 32 times as far as its first dark "
             "ring, or 8 times for confocal, but no further than across the image."},
    {VX_PARAM(arguments, spacing, LENGTHS), .help = "With a unit, in place of the image's."},
    {0},
};

typedef struct settings {
    voxcl_info info;
    double spacing[3]; /* in micrometres */
    vx_optics channels[MOST_CHANNELS];
} settings;

typedef struct lengths {
    double micrometres[MOST_CHANNELS];
    int count;
} lengths;

/* Reads "461", "461,525" or "0.461,0.525um". Each must lie between `least` and `most` of `unit`. */
static voxcl_status parse_lengths(const char *text, const char *unit, double least, double most,
                                  lengths *list)
{
    const char *rest = text;
    list->count = 0;
    do {
        if (list->count == MOST_CHANNELS ||
            !vx_scan_double(&rest, &list->micrometres[list->count++]))
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "it takes up to %d lengths between commas, not '%.40s'", MOST_CHANNELS,
                           text);
    } while (*rest == ',' && rest++);
    rest += strspn(rest, " ");
    if (*rest && vx_unit_metres(rest) == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "unknown unit '%.40s'; end the list with nm or um",
                       rest);
    for (int i = 0; i < list->count; i++) {
        const double value = list->micrometres[i] * vx_unit_ratio(rest, unit);
        if (!(value >= least && value <= most))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%g%s is outside the range %g to %g%s", value,
                           unit, least, most, unit);
        list->micrometres[i] = value * vx_unit_ratio(unit, "um");
    }
    return VOXCL_OK;
}

static voxcl_status parse_wavelengths(const arguments *args, const char *const *field,
                                      lengths *list)
{
    return vx_add_context(parse_lengths(*field, "nm", 100, 3000, list),
                          vx_param_of(args, field)->name);
}

static voxcl_status read_optics(settings *s, const arguments *args)
{
    lengths emission, excitation = {0}, depth;
    VX_TRY(parse_wavelengths(args, &args->wavelength, &emission));
    if (args->excitation)
        VX_TRY(parse_wavelengths(args, &args->excitation, &excitation));
    VX_TRY(vx_add_context(parse_lengths(args->depth, "um", 0, 500, &depth), "depth"));
    vx_optics optics = {
        .aperture = args->na,
        .immersion = args->immersion,
        .sample = VX_GIVEN(args, sample) ? args->sample : args->immersion,
        .depth = depth.micrometres[0],
        .confocal = args->kind == 1,
    };
    if (optics.aperture >= optics.immersion)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "na: %g must be below the immersion's index, %g",
                       optics.aperture, optics.immersion);
    if (!optics.confocal && (args->excitation || VX_GIVEN(args, pinhole)))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "excitation= and pinhole= have no effect without kind=confocal");
    if (depth.count > 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "depth: it takes one length");
    if (excitation.count > 1 && excitation.count != emission.count)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "excitation: give one wavelength, or one for each of %d", emission.count);
    optics.pinhole = optics.confocal ? args->pinhole : 0;
    for (int c = 0; c < emission.count; c++) {
        optics.emission = emission.micrometres[c];
        optics.excitation = excitation.count ? excitation.micrometres[c % excitation.count]
                                             : optics.emission * (optics.confocal ? 0.9 : 1);
        s->channels[c] = optics;
    }
    if (emission.count > 1)
        vx_info_add_axis(&s->info, VOXCL_C, emission.count);
    return VOXCL_OK;
}

static voxcl_status read_spacing(settings *s, const arguments *args)
{
    voxcl_info *info = &s->info;
    const vx_per_axis *spacing = &args->spacing;
    const bool given = VX_GIVEN(args, spacing);
    for (voxcl_axis axis = 0; given && axis < 3; axis++)
        info->spacing[axis] = vx_has_axis(info, axis) ? spacing->value[axis] : 1;
    if (given && *spacing->unit)
        memcpy(info->unit, spacing->unit, sizeof info->unit);
    info->has_spacing |= given;
    if (!info->has_spacing || vx_unit_metres(info->unit) == 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it needs the image's spacing, with a unit, such as spacing=0.1,0.1,0.3um");
    for (voxcl_axis axis = 0; axis < 3; axis++) {
        s->spacing[axis] =
            vx_has_axis(info, axis) ? info->spacing[axis] * vx_unit_ratio(info->unit, "um") : 0;
        if (vx_has_axis(info, axis) && !(s->spacing[axis] > 0))
            return vx_fail(VOXCL_ERROR_ARGUMENT, "spacing: it must be above 0 along %c",
                           VX_AXIS_LETTERS[axis]);
    }
    return VOXCL_OK;
}

/* Light that a longer reach would add could never fall in the image. */
static voxcl_status choose_size(settings *s, const arguments *args, const voxcl_info *image)
{
    double given[3] = {0};
    if (VX_GIVEN(args, size))
        VX_TRY(vx_args_per_axis(args, &args->size, image, given));
    for (voxcl_axis axis = 0; axis < 3 && vx_has_axis(image, axis); axis++) {
        double scale = 0;
        for (int64_t c = 0; c < s->info.shape[VOXCL_C]; c++)
            scale =
                fmax(scale, (axis == VOXCL_Z ? vx_focal_depth : vx_airy_radius)(&s->channels[c]));
        if (s->spacing[axis] > MOST_VOXEL * scale)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "a spacing of %g%s along %c is over %d times what this objective "
                           "resolves; check its unit",
                           s->info.spacing[axis], s->info.unit, VX_AXIS_LETTERS[axis], MOST_VOXEL);
        const double reach = (s->channels->confocal ? CONFOCAL_REACH : WIDEFIELD_REACH) * scale;
        const int64_t most = vx_min(image->shape[axis] - 1, MOST_SIZE / 2);
        const int64_t radius = (int64_t)fmin(ceil(reach / s->spacing[axis]), (double)most);
        s->info.shape[axis] = given[axis] > 0 ? (int64_t)given[axis] : 2 * radius + 1;
    }
    return vx_info_settle(&s->info);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    return VX_PUSH(node->images, ((const settings *)node->state)->info);
}

static voxcl_status run(vx_job *job)
{
    const settings *s = job->node->state;
    const int64_t *size = s->info.shape, cells = size[VOXCL_X] * size[VOXCL_Y] * size[VOXCL_Z];
    double *values = vx_job_alloc(job, cells * size[VOXCL_C], sizeof *values);
    if (!values)
        return VOXCL_ERROR_MEMORY;
    for (int64_t c = 0; c < size[VOXCL_C]; c++)
        VX_TRY(vx_optics_psf(&s->channels[c], size, s->spacing, values + c * cells));
    const int64_t stacked[] = {size[VOXCL_X], size[VOXCL_Y], size[VOXCL_Z] * size[VOXCL_C]};
    const vx_port channels = vx_upload_image(job, values, stacked, s->info.type);
    return vx_interleave_channels(job, &channels);
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)output;
    const voxcl_info *psf = node->images.items;
    return psf->shape[VOXCL_C] * vx_uploaded_bytes(target, psf->shape, psf->type);
}

/* It has no input, so the image's pixels are not read for it. */
static const vx_op model_op = {
    .name = "psf",
    .kind = VX_GLOBAL,
    .state_size = sizeof(settings),
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const voxcl_info *image = &input->info;
    settings s = {.info = *image};
    s.info.type = VOXCL_FLOAT32;
    s.info.role = VOXCL_INTENSITY;
    s.info.has_origin = s.info.has_direction = false;
    vx_info_drop_axis(&s.info, VOXCL_T);
    vx_info_drop_axis(&s.info, VOXCL_C);
    if (read_optics(&s, args) != VOXCL_OK || read_spacing(&s, args) != VOXCL_OK ||
        choose_size(&s, args, image) != VOXCL_OK)
        return NULL;
    return vx_add_step(b, &model_op, &s, NULL, 0);
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args, (void)result;
    *from = (vx_lineage){0};
}

const vx_op vx_op_psf = {
    .name = "psf",
    .family = "restoration",
    .summary = "Model a microscope's point spread function",
    .details =
        "The scalar model of Gibson and Lanni, for deconvolve, on the axes and the spacing of the "
        "current image, whose pixels are not read. A voxel has the mean over its face, as a camera "
        "sees it. The best focus is at size / 2, rounded down, z goes deeper into the sample, and "
        "each channel sums to 1. Gives float32. The command `voxcl psf` writes one to a file.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
