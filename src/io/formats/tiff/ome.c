/* OME-XML, as the OME-TIFF specification places it in a description. Read with Expat. */
#include <inttypes.h>
#include <unistd.h>

#include "io/formats/tiff/tiff.h"
#include "io/header.h"
#include "io/utf8.h"

bool vx_is_ome(const char *description)
{
    return strstr(description, "openmicroscopy.org") &&
           (strstr(description, "<OME") || strstr(description, ":OME"));
}

#ifdef VX_HAVE_EXPAT

#include <expat.h>

/* These keep the memory that a document takes in proportion to its text. */
enum {
    DEEPEST = 64,
    MOST_IMAGES = 1 << 18,
};

/* A TiffData element: planes that lie in successive pages. */
typedef struct run {
    size_t image;
    int64_t page, count;
    int64_t first[VOXCL_AXES];
    bool elsewhere; /* in another file */
    size_t name;    /* of that file, in the document's `names` */
} run;

typedef struct image {
    voxcl_info info;
    char order[4];   /* of z, t and c, fastest first */
    int64_t samples; /* in each page */
} image;

typedef struct document {
    XML_Parser parser;
    const char *file_name;
    char uuid[64];
    VX_LIST(image) images;
    VX_LIST(run) runs;
    char key[32]; /* of the map entry that is open */
    vx_text content;
    vx_text names; /* each with its zero */
    int depth;
    const char *excess; /* what it has that is past a limit */
    bool failed;
} document;

static const char *local_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static const char *attribute(const char **pairs, const char *name, const char *otherwise)
{
    while (*pairs && strcmp(*pairs, name) != 0)
        pairs += 2;
    return *pairs ? pairs[1] : otherwise;
}

static double number(const char **pairs, const char *name, double otherwise)
{
    double value;
    return vx_scan_double(&(const char *){attribute(pairs, name, "")}, &value) ? value : otherwise;
}

static int64_t integer(const char **pairs, const char *name, int64_t least, int64_t otherwise)
{
    const vx_number value = vx_double(number(pairs, name, (double)otherwise));
    return vx_clamp(vx_number_cast(value, VOXCL_INT64).i, least, INT32_MAX);
}

static image read_pixels(const char **pairs)
{
    static const char *const sizes[] = {"PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ"};
    static const char *const units[] = {"PhysicalSizeXUnit", "PhysicalSizeYUnit",
                                        "PhysicalSizeZUnit"};
    image found = {.order = "zct", .samples = 1};
    voxcl_info *info = &found.info;
    info->shape[VOXCL_Z] = integer(pairs, "SizeZ", 1, 1);
    info->shape[VOXCL_T] = integer(pairs, "SizeT", 1, 1);
    info->shape[VOXCL_C] = integer(pairs, "SizeC", 1, 1);
    const char *order = attribute(pairs, "DimensionOrder", "");
    if (strlen(order) == 5 && vx_is_one_of(order, "XYZCT|XYZTC|XYCZT|XYCTZ|XYTZC|XYTCZ"))
        for (int i = 0; i < 3; i++)
            found.order[i] = (char)(order[i + 2] | 0x20);
    const char *unit = attribute(pairs, units[0], "um");
    for (int axis = 0; axis < 3; axis++)
        vx_set_spacing(info, axis,
                       number(pairs, sizes[axis], 0) *
                           vx_unit_ratio(attribute(pairs, units[axis], "um"), unit));
    if (info->has_spacing && !vx_is_one_of(unit, "pixel|reference frame"))
        vx_set_unit(info, unit);
    if (info->shape[VOXCL_T] > 1)
        vx_set_time_step(info, number(pairs, "TimeIncrement", 0),
                         attribute(pairs, "TimeIncrementUnit", "s"));
    return found;
}

static run read_run(const char **pairs, size_t index)
{
    return (run){
        .image = index,
        .page = integer(pairs, "IFD", 0, 0),
        .count = integer(pairs, "PlaneCount", 0, attribute(pairs, "IFD", NULL) ? 1 : INT32_MAX),
        .first = {[VOXCL_Z] = integer(pairs, "FirstZ", 0, 0),
                  [VOXCL_T] = integer(pairs, "FirstT", 0, 0),
                  [VOXCL_C] = integer(pairs, "FirstC", 0, 0)},
    };
}

/* The files of a set are looked for side by side, whatever folder their writer had them in. */
static void name_file(document *d, run *r, const char *name)
{
    for (const char *part; (part = strpbrk(name, "/\\"));)
        name = part + 1;
    r->elsewhere = strcmp(name, d->file_name) != 0;
    r->name = d->names.length;
    vx_text_add_bytes(&d->names, name, strlen(name) + 1);
    d->failed |= d->names.failed;
}

static void refuse(document *d, const char *excess)
{
    d->excess = excess;
    XML_StopParser(d->parser, false);
}

/* A document type could define entities, which expand. OME-XML has none. */
static void on_document_type(void *user, const char *name, const char *system, const char *public,
                             int has_definitions)
{
    (void)name, (void)system, (void)public;
    if (has_definitions)
        refuse(user, "defines a document type of its own");
}

static void on_start(void *user, const char *name, const char **pairs)
{
    document *d = user;
    const size_t count = d->images.count;
    name = local_name(name);
    vx_text_free(&d->content);
    if (++d->depth > DEEPEST)
        refuse(d, "nests deeper than the limit of 64");
    else if (strcmp(name, "Pixels") == 0 && count == MOST_IMAGES)
        refuse(d, "has more than the limit of 262144 images");
    else if (strcmp(name, "OME") == 0)
        strncpy(d->uuid, attribute(pairs, "UUID", ""), sizeof d->uuid - 1);
    else if (strcmp(name, "Pixels") == 0)
        d->failed |= VX_PUSH(d->images, read_pixels(pairs)) != VOXCL_OK;
    else if (strcmp(name, "Channel") == 0 && count > 0)
        d->images.items[count - 1].samples = integer(pairs, "SamplesPerPixel", 1, 1);
    else if (strcmp(name, "TiffData") == 0 && count > 0)
        d->failed |= VX_PUSH(d->runs, read_run(pairs, count - 1)) != VOXCL_OK;
    else if (strcmp(name, "UUID") == 0 && d->runs.count > 0)
        name_file(d, &d->runs.items[d->runs.count - 1], attribute(pairs, "FileName", ""));
    else if (strcmp(name, "M") == 0)
        strncpy(d->key, attribute(pairs, "K", ""), sizeof d->key - 1);
}

static void on_text(void *user, const char *text, int length)
{
    vx_text_add_bytes(&((document *)user)->content, text, (size_t)length);
}

/* A file that has been renamed still knows its planes by its UUID. */
static void on_end(void *user, const char *name)
{
    document *d = user;
    const char *content = d->content.data ? d->content.data : "";
    name = local_name(name);
    d->depth--;
    d->failed |= d->content.failed;
    if (strcmp(name, "UUID") == 0 && d->runs.count > 0 && *d->uuid && strstr(content, d->uuid))
        d->runs.items[d->runs.count - 1].elsewhere = false;
    else if (strcmp(name, "M") == 0 && d->images.count == 1)
        vx_tiff_set_placement(&d->images.items[0].info, d->key, content);
}

static voxcl_status parse(document *d, const char *text)
{
    d->parser = XML_ParserCreate(NULL);
    if (!d->parser)
        return vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for Expat");
    XML_SetUserData(d->parser, d);
    XML_SetElementHandler(d->parser, on_start, on_end);
    XML_SetCharacterDataHandler(d->parser, on_text);
    XML_SetStartDoctypeDeclHandler(d->parser, on_document_type);
    /* Some writers say UTF-8 and then put a Latin-1 micro sign. */
    vx_text clean = {0};
    for (text = strchr(text, '<'); *text;) {
        char bytes[4];
        vx_text_add_bytes(&clean, bytes, vx_utf8_put(bytes, vx_utf8_next(&text)));
    }
    XML_SetEncoding(d->parser, "UTF-8");
    const bool parsed = vx_text_string(&clean) && clean.length < INT32_MAX &&
                        XML_Parse(d->parser, clean.data, (int)clean.length, true) == XML_STATUS_OK;
    d->failed |= clean.failed;
    vx_text_free(&clean);
    if (d->failed)
        return vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for its OME-XML");
    if (d->excess)
        return vx_fail_unsupported("its OME-XML %s", d->excess);
    if (parsed)
        return VOXCL_OK;
    return vx_fail_format("its OME-XML is damaged: %s",
                          XML_ErrorString(XML_GetErrorCode(d->parser)));
}

/* The user's choice, or else the first image that has planes in this file. */
static voxcl_status choose_image(const document *d, const vx_source *source, size_t *index)
{
    const char *series = source->options.series;
    char *end = NULL;
    *index = series ? strtoul(series, &end, 10) - 1 : 0;
    if (series && (*end || *index >= d->images.count))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it has no series '%s'; choose from 1 to %zu", series,
                       d->images.count);
    for (size_t i = d->runs.count; !series && i-- > 0;)
        if (!d->runs.items[i].elsewhere)
            *index = d->runs.items[i].image;
    if (!series && d->images.count > 1)
        vx_log(VOXCL_LOG_WARNING, "%s: this is image %zu of %zu; choose another with --series",
               source->name, *index + 1, d->images.count);
    return VOXCL_OK;
}

static bool is_beside(const char *path, const char *name)
{
    char *other = *name ? vx_path_beside(path, name) : NULL;
    const bool found = other && access(other, F_OK) == 0;
    free(other);
    return found;
}

/* Fills in `page_of` and `name_of`, and gives how many planes have a page, here or beside. */
static int64_t place_planes(const document *d, const char *path, size_t index, int64_t count,
                            vx_tiff_planes *planes)
{
    for (int64_t plane = 0; plane < count; plane++) {
        planes->page_of[plane] = d->runs.count || plane >= planes->page_count ? -1 : plane;
        planes->name_of[plane] = -1;
    }
    /* A file that carries another's XML, and so has no planes in it, must not give that one's. */
    bool member = false;
    for (size_t i = 0; i < d->runs.count; i++)
        member |= !d->runs.items[i].elsewhere;
    int64_t budget = 4 * count; /* runs that overlap without end must not take for ever */
    for (const run *r = d->runs.items; r && r < d->runs.items + d->runs.count; r++) {
        if (r->image != index ||
            (r->elsewhere && !(member && is_beside(path, d->names.data + r->name))))
            continue;
        int64_t first = 0;
        for (int axis = VOXCL_Z; axis < VOXCL_AXES; axis++)
            first += r->first[axis] * planes->strides[axis];
        /* The files of a set are taken to be as long as this one, where a run does not say. */
        const int64_t pages =
            r->elsewhere && r->count < INT32_MAX ? r->count : planes->page_count - r->page;
        const int64_t length = vx_min(r->count, vx_min(count - first, pages));
        for (int64_t i = 0; i < length && budget-- > 0; i++) {
            planes->page_of[first + i] = r->page + i;
            planes->name_of[first + i] = r->elsewhere ? (int64_t)r->name : -1;
        }
    }
    int64_t placed = 0;
    for (int64_t plane = 0; plane < count; plane++)
        placed += planes->page_of[plane] >= 0;
    return placed;
}

/* Hands the names over if any plane needs them. */
static void keep_names(document *d, int64_t count, vx_tiff_planes *planes)
{
    for (int64_t plane = 0; plane < count && !planes->names; plane++)
        if (planes->name_of[plane] >= 0)
            planes->names = vx_text_take(&d->names);
    if (!planes->names) {
        free(planes->name_of);
        planes->name_of = NULL;
    }
}

static voxcl_status arrange(document *d, vx_source *source, vx_tiff_planes *planes)
{
    size_t index;
    VX_TRY(choose_image(d, source, &index));
    const image *chosen = &d->images.items[index];
    int64_t *n = source->info.shape, count = 1;
    source->info = chosen->info;
    n[VOXCL_C] = vx_max(1, n[VOXCL_C] / chosen->samples);
    for (const char *letter = chosen->order; *letter && count <= VX_TIFF_MOST_PAGES; letter++) {
        planes->strides[vx_axis_named(*letter)] = count;
        count *= n[vx_axis_named(*letter)];
    }
    if (count <= VX_TIFF_MOST_PAGES) {
        planes->page_of = vx_alloc((size_t)count, sizeof *planes->page_of);
        planes->name_of = vx_alloc((size_t)count, sizeof *planes->name_of);
        if (!planes->page_of || !planes->name_of)
            return VOXCL_ERROR_MEMORY;
        if (place_planes(d, source->file->path, index, count, planes) == count) {
            keep_names(d, count, planes);
            if (d->images.count == 1 && !planes->names && count < planes->page_count)
                vx_log(VOXCL_LOG_WARNING,
                       "%s: passed over %" PRId64 " pages that its OME-XML does not describe",
                       source->name, planes->page_count - count);
            return VOXCL_OK;
        }
    }
    vx_log(VOXCL_LOG_WARNING,
           "%s: its OME-XML describes planes that are neither in this file nor in those beside it; "
           "taking its pages as z",
           source->name);
    free(planes->page_of);
    free(planes->name_of);
    *planes = (vx_tiff_planes){.page_count = planes->page_count};
    n[VOXCL_Z] = n[VOXCL_T] = n[VOXCL_C] = 1;
    return VOXCL_OK;
}

voxcl_status vx_ome_read(const char *description, vx_source *source, vx_tiff_planes *planes)
{
    document d = {.file_name = vx_base_name(source->file->path)};
    voxcl_status status = strchr(description, '<') ? parse(&d, description) : VOXCL_OK;
    if (status == VOXCL_OK && d.images.count > 0)
        status = arrange(&d, source, planes);
    else if (status == VOXCL_OK)
        vx_log(VOXCL_LOG_WARNING, "%s: its OME-XML is in another file; taking its pages as z",
               source->name);
    XML_ParserFree(d.parser);
    vx_text_free(&d.content);
    vx_text_free(&d.names);
    free(d.images.items);
    free(d.runs.items);
    return status;
}

#else

voxcl_status vx_ome_read(const char *description, vx_source *source, vx_tiff_planes *planes)
{
    (void)description, (void)source, (void)planes;
    return vx_fail_left_out("OME-TIFF", "libexpat1-dev");
}

#endif

/* The schema lists the units that it takes, so the user's own text never reaches the XML. */
static const char *ome_unit(const char *unit)
{
    if (strcmp(unit, "um") == 0)
        return "&#181;m";
    if (strcmp(unit, "angstrom") == 0)
        return "&#197;";
    return strcmp(unit, "inch") == 0 ? "in" : vx_unit_metres(unit) > 0 ? unit : "pixel";
}

static void add_pixels(vx_text *text, const voxcl_info *info, int64_t samples)
{
    const int64_t *n = info->shape;
    vx_text_printf(text, "<Pixels ID=\"Pixels:0\" DimensionOrder=\"XYCZT\" Type=\"%s\"",
                   info->type == VOXCL_FLOAT32   ? "float"
                   : info->type == VOXCL_FLOAT64 ? "double"
                                                 : voxcl_type_name(info->type));
    for (int axis = 0; axis < VOXCL_AXES; axis++)
        vx_text_printf(text, " Size%c=\"%" PRId64 "\"", "XYZTC"[axis], n[axis]);
    for (int axis = 0; axis < 3 && info->has_spacing; axis++) {
        if (axis == VOXCL_Z && n[axis] == 1 && info->spacing[axis] == 1)
            break;
        vx_text_printf(text, " PhysicalSize%c=\"", "XYZ"[axis]);
        vx_text_add_double(text, info->spacing[axis]);
        vx_text_printf(text, "\" PhysicalSize%cUnit=\"%s\"", "XYZ"[axis], ome_unit(info->unit));
    }
    if (info->time_step > 0)
        vx_text_printf(text, " TimeIncrement=\"%.15g\" TimeIncrementUnit=\"s\"", info->time_step);
    vx_text_printf(text, "%s>", samples > 1 ? " Interleaved=\"true\"" : "");
    for (int64_t c = 0; c < n[VOXCL_C] / samples; c++)
        vx_text_printf(text,
                       "<Channel ID=\"Channel:0:%" PRId64 "\" SamplesPerPixel=\"%" PRId64 "\"/>", c,
                       samples);
    vx_text_printf(text, "<TiffData IFD=\"0\" PlaneCount=\"%" PRId64 "\"/></Pixels>",
                   n[VOXCL_Z] * n[VOXCL_T] * n[VOXCL_C] / samples);
}

static void add_entry(vx_text *text, const char *key, const double *values, int count)
{
    vx_text_printf(text, "<M K=\"%s\">", key);
    vx_text_add_numbers(text, values, count, " ");
    vx_text_add(text, "</M>");
}

void vx_ome_write(vx_text *text, const voxcl_info *info, int64_t samples)
{
    const bool placed = info->has_origin || info->has_direction;
    vx_text_add(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
                      "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\" "
                      "Creator=\"voxcl\"><Image ID=\"Image:0\">");
    add_pixels(text, info, samples);
    vx_text_add(text, placed ? "<AnnotationRef ID=\"Annotation:0\"/></Image><StructuredAnnotations>"
                               "<MapAnnotation ID=\"Annotation:0\"><Value>"
                             : "</Image>");
    if (info->has_origin)
        add_entry(text, VX_TIFF_ORIGIN, info->origin, 3);
    if (info->has_direction)
        add_entry(text, VX_TIFF_DIRECTION, info->direction, 9);
    vx_text_add(text, placed ? "</Value></MapAnnotation></StructuredAnnotations></OME>" : "</OME>");
}
