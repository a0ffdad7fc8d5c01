/* What the parts of TIFF share. A TIFF is a list of pages; its description, ImageJ's or OME's, says
 * how they form an image. */
#ifndef VX_IO_TIFF_H
#define VX_IO_TIFF_H

#include "io/format.h"

enum {
    VX_TIFF_MOST_PAGES = 1 << 20,
};

/* What the first page says of itself. */
typedef struct vx_tiff_first {
    const char *description; /* borrowed; may be empty */
    int64_t samples;         /* in the whole page; 0 if too many to count */
    double resolution[2];    /* pixels to a unit; 0 if not given */
    bool per_centimetre;
    int64_t stacked; /* the planes that it stands for, in a MetaMorph stack; or else 0 */
} vx_tiff_first;

/* How pages form an image. Its info counts pages, not samples, along c. */
typedef struct vx_tiff_planes {
    int64_t page_count;
    int64_t strides[VOXCL_AXES]; /* in planes, along z, t and c */
    int64_t *page_of;            /* for each plane, owned; NULL if they are the pages in order */
    /* If the pages are in several files: their names, each with its zero, and where each plane's
     * starts, or -1 for this file. Both are owned. */
    char *names;
    int64_t *name_of;
} vx_tiff_planes;

bool vx_is_imagej(const char *description);
bool vx_is_ome(const char *description);

/* These set the lengths along z, t and c, the geometry, and `planes`. */
voxcl_status vx_imagej_read(const vx_tiff_first *first, voxcl_info *info, vx_tiff_planes *planes);
voxcl_status vx_ome_read(const char *description, vx_source *source, vx_tiff_planes *planes);

/* The same for tifffile's description. Changes nothing unless it is one, and fits the pages. */
bool vx_shaped_read(const char *description, int64_t page_samples, voxcl_info *info,
                    vx_tiff_planes *planes);

/* These describe pages in the order t, z, c, each with `samples` of the channels. */
void vx_imagej_write(vx_text *text, const voxcl_info *info, int64_t samples);
void vx_ome_write(vx_text *text, const voxcl_info *info, int64_t samples);

/* Neither description has a place for an origin and a direction, so both get them as this text. */
#define VX_TIFF_ORIGIN "voxcl_origin"
#define VX_TIFF_DIRECTION "voxcl_direction"
void vx_tiff_set_placement(voxcl_info *info, const char *key, const char *numbers);

/* The pages of an open file, read through libtiff. */
typedef struct vx_tiff_pages vx_tiff_pages;

/* Lists the pages, leaving out thumbnails. */
vx_tiff_pages *vx_tiff_pages_open(vx_file *file, vx_tiff_first *first, int64_t *count);
void vx_tiff_pages_free(vx_tiff_pages *pages);

/* Whether more pages may follow the only one that is listed, as in an ImageJ stack past 4 GiB. */
bool vx_tiff_pages_run_on(const vx_tiff_pages *pages);

/* Makes it `count` pages, if the first is raw and the rest follow it unlisted. */
voxcl_status vx_tiff_pages_extend(vx_tiff_pages *pages, int64_t count);

/* Gives the type, the role, and x, y and c of a page, which becomes the model for all. */
voxcl_status vx_tiff_pages_describe(vx_tiff_pages *pages, int64_t index, bool expand_palette,
                                    voxcl_info *info);
bool vx_tiff_pages_alike(const vx_tiff_pages *pages, int64_t index);

/* Sets `seeks` and the order of a source whose pages are like the model. */
void vx_tiff_pages_access(const vx_tiff_pages *pages, vx_source *source);

/* Reads a region of the image that `planes` makes. */
voxcl_status vx_tiff_pages_read(vx_tiff_pages *pages, const vx_tiff_planes *planes,
                                const vx_region *to);

/* An image whose planes are in several files, of which one at a time is open. */
typedef struct vx_tiff_set vx_tiff_set;

/* `shape` counts planes, and `page` is what each must be. */
vx_tiff_set *vx_tiff_set_open(const char *path, const vx_tiff_planes *planes,
                              const int64_t shape[VOXCL_AXES], const voxcl_info *page);
voxcl_status vx_tiff_set_read(vx_tiff_set *set, const vx_region *to);
void vx_tiff_set_free(vx_tiff_set *set);

voxcl_status vx_tiff_check(const voxcl_info *info);
voxcl_status vx_tiff_start(vx_target *target);

#endif
