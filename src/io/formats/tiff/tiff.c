/* TIFF and BigTIFF, plain or with ImageJ's or OME's description. */
#include "io/formats/tiff/tiff.h"

#include <inttypes.h>

static bool recognise(const vx_head *head)
{
    const bool big_endian = memcmp(head->bytes, "MM", 2) == 0;
    const uint64_t version = vx_load_uint(head->bytes + 2, 2, big_endian);
    return (big_endian || memcmp(head->bytes, "II", 2) == 0) && (version == 42 || version == 43);
}

#ifdef VX_HAVE_TIFF

typedef struct tiff {
    vx_tiff_pages *pages;
    vx_tiff_planes planes;
    vx_tiff_set *set; /* if the pages are in several files */
} tiff;

static void free_tiff(void *state)
{
    tiff *t = state;
    vx_tiff_pages_free(t->pages);
    vx_tiff_set_free(t->set);
    free(t->planes.page_of);
    free(t->planes.names);
    free(t->planes.name_of);
    free(t);
}

static voxcl_status read_tiff(vx_source *source, const vx_region *to)
{
    tiff *t = source->state;
    return t->set ? vx_tiff_set_read(t->set, to) : vx_tiff_pages_read(t->pages, &t->planes, to);
}

/* Without a description, z is the pages that are like the first. */
static voxcl_status stack_pages(vx_source *source, tiff *t)
{
    vx_tiff_planes *planes = &t->planes;
    planes->page_of = vx_alloc((size_t)planes->page_count, sizeof *planes->page_of);
    if (!planes->page_of)
        return VOXCL_ERROR_MEMORY;
    int64_t count = 0;
    for (int64_t page = 0; page < planes->page_count; page++)
        if (vx_tiff_pages_alike(t->pages, page))
            planes->page_of[count++] = page;
    if (count < planes->page_count)
        vx_log(VOXCL_LOG_WARNING,
               "%s: passed over %" PRId64 " pages that differ from the first in size or type",
               source->name, planes->page_count - count);
    source->info.shape[VOXCL_Z] = count;
    planes->strides[VOXCL_Z] = 1;
    return VOXCL_OK;
}

/* A page of this file that is in the image, or else its first. */
static int64_t model_page(const voxcl_info *info, const vx_tiff_planes *planes)
{
    if (!planes->name_of)
        return planes->page_of ? planes->page_of[0] : 0;
    for (int64_t i = 0; i < info->shape[VOXCL_Z] * info->shape[VOXCL_T] * info->shape[VOXCL_C]; i++)
        if (planes->name_of[i] < 0)
            return planes->page_of[i];
    return 0;
}

static voxcl_status check_planes(const vx_source *source, tiff *t, const voxcl_info *page)
{
    const voxcl_info *info = &source->info;
    if (t->planes.name_of) {
        t->set = vx_tiff_set_open(source->file->path, &t->planes, info->shape, page);
        return t->set ? VOXCL_OK : vx_failed();
    }
    int64_t count;
    if (!vx_multiply(info->shape[VOXCL_Z], info->shape[VOXCL_T], &count) ||
        !vx_multiply(count, info->shape[VOXCL_C], &count))
        return vx_fail_too_small();
    if (!t->planes.page_of && count > t->planes.page_count)
        VX_TRY(vx_tiff_pages_extend(t->pages, count));
    for (int64_t plane = 0; plane < count; plane++)
        if (!vx_tiff_pages_alike(t->pages, t->planes.page_of ? t->planes.page_of[plane] : plane))
            return vx_fail_format("its pages differ in size or type");
    return VOXCL_OK;
}

/* Programs that split or join pages copy the first one's description as it is. */
static bool drop_outdated_axes(vx_source *source, tiff *t)
{
    int64_t *n = source->info.shape;
    const int64_t count = n[VOXCL_Z] * n[VOXCL_T] * n[VOXCL_C], pages = t->planes.page_count;
    if (count > pages ? vx_tiff_pages_run_on(t->pages)
                      : count == pages || !vx_tiff_pages_alike(t->pages, count))
        return false;
    vx_log(VOXCL_LOG_WARNING,
           "%s: its ImageJ description is of %" PRId64 " pages, but it has %" PRId64
           "; taking its pages as z",
           source->name, count, pages);
    n[VOXCL_Z] = n[VOXCL_T] = n[VOXCL_C] = 1;
    t->planes = (vx_tiff_planes){.page_count = pages};
    return true;
}

/* From MetaMorph's tag or tifffile's description, if there is one that fits. */
static bool find_axes(const vx_tiff_first *first, vx_source *source, tiff *t)
{
    if (first->stacked < 2 || t->planes.page_count > 1)
        return vx_shaped_read(first->description, first->samples, &source->info, &t->planes);
    source->info.shape[VOXCL_Z] = first->stacked;
    t->planes.strides[VOXCL_Z] = 1;
    return true;
}

static voxcl_status open_tiff(vx_source *source)
{
    tiff *t = source->state = vx_alloc(1, sizeof *t);
    source->free_state = free_tiff;
    source->read = read_tiff;
    vx_tiff_first first;
    if (t)
        t->pages = vx_tiff_pages_open(source->file, &first, &t->planes.page_count);
    if (!t || !t->pages)
        return vx_failed();

    voxcl_info *info = &source->info, page = {0};
    const bool is_ome = vx_is_ome(first.description);
    if (is_ome)
        VX_TRY(vx_ome_read(first.description, source, &t->planes));
    else if (vx_is_imagej(first.description))
        VX_TRY(vx_imagej_read(&first, info, &t->planes));
    /* In a microscope's file a palette only tints the measurements. */
    const bool described = t->planes.strides[VOXCL_Z] != 0;
    VX_TRY(vx_tiff_pages_describe(t->pages, model_page(info, &t->planes), !described, &page));
    const bool has_axes =
        described ? is_ome || !drop_outdated_axes(source, t) : find_axes(&first, source, t);
    VX_TRY(has_axes ? check_planes(source, t, &page) : stack_pages(source, t));
    info->type = page.type;
    info->role = info->shape[VOXCL_C] == 1 ? page.role : VOXCL_INTENSITY;
    info->shape[VOXCL_X] = page.shape[VOXCL_X];
    info->shape[VOXCL_Y] = page.shape[VOXCL_Y];
    info->shape[VOXCL_C] *= page.shape[VOXCL_C];
    vx_tiff_pages_access(t->pages, source);
    source->seeks &= !t->set; /* only one of its files is open at a time */
    return VOXCL_OK;
}

#endif

const vx_format vx_tiff_format = {
    .name = "TIFF",
    .recognise = recognise,
    .endings = {".ome.tif", ".ome.tiff", ".tif", ".tiff"},
    .types = VX_ALL_TYPES & ~VX_TYPE_BIT(VOXCL_FLOAT16),
    .check = vx_tiff_check,
    .start = vx_tiff_start,
#ifdef VX_HAVE_TIFF
    .open = open_tiff,
#else
    .package = "libtiff-dev (4.5 or later)",
#endif
};
