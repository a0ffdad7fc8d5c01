/* Telling the series in a folder apart, and letting the user choose one. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "io/formats/dicom/dicom.h"

enum {
    MOST_SERIES = 4096,
    MOST_LISTED = 100,
};

static bool near(const double *a, const double *b, int count)
{
    for (int i = 0; i < count; i++)
        if (isnan(a[i]) != isnan(b[i]) || fabs(a[i] - b[i]) > 1e-3)
            return false;
    return true;
}

bool vx_dicom_same_plane(const vx_dicom_frame *a, const vx_dicom_frame *b)
{
    return near(a->orientation, b->orientation, 6) && near(a->pixel_spacing, b->pixel_spacing, 2);
}

/* Scanners put localisers and summaries in the series that they belong to. */
bool vx_dicom_same_series(const vx_dicom_file *a, const vx_dicom_file *b)
{
    const vx_dicom_pixels *p = &a->form, *q = &b->form;
    return a->has_pixels && b->has_pixels && strcmp(a->series_uid, b->series_uid) == 0 &&
           p->rows == q->rows && p->columns == q->columns && p->samples == q->samples &&
           !strcmp(p->photometric, "PALETTE COLOR") == !strcmp(q->photometric, "PALETTE COLOR") &&
           vx_dicom_same_plane(&a->shared, &b->shared);
}

typedef struct choice {
    const vx_dicom_file *model;
    int64_t frames;
    char key[32];
} choice;

typedef VX_LIST(choice) choices;

static int compare_choices(const void *left, const void *right)
{
    const vx_dicom_file *a = ((const choice *)left)->model, *b = ((const choice *)right)->model;
    if (a->series_number != b->series_number)
        return a->series_number > b->series_number ? 1 : -1;
    return (a > b) - (a < b);
}

/* A series is called by its number, and those that share one are 3.1, 3.2 and so on. */
static void name_choices(choices *all)
{
    qsort(all->items, all->count, sizeof *all->items, compare_choices);
    for (size_t i = 0, end; i < all->count; i = end) {
        const double number = all->items[i].model->series_number;
        for (end = i; end < all->count && all->items[end].model->series_number == number;)
            end++;
        const int64_t whole = vx_number_cast(vx_double(number), VOXCL_INT32).i;
        for (size_t j = i; j < end; j++)
            if (end - i == 1)
                snprintf(all->items[j].key, sizeof all->items[j].key, "%" PRId64, whole);
            else
                snprintf(all->items[j].key, sizeof all->items[j].key, "%" PRId64 ".%d", whole,
                         (int)(j - i + 1));
    }
}

static voxcl_status list_choices(const vx_dicom_file *files, size_t count, choices *all)
{
    for (const vx_dicom_file *d = files; d < files + count; d++) {
        if (!d->has_pixels)
            continue;
        size_t i = 0;
        while (i < all->count && !vx_dicom_same_series(d, all->items[i].model))
            i++;
        if (i == MOST_SERIES)
            return vx_fail_unsupported("it holds more than the limit of %d series", MOST_SERIES);
        if (i == all->count)
            VX_TRY(VX_PUSH(*all, (choice){.model = d}));
        all->items[i].frames += vx_clamp(d->frame_count, 1, VX_DICOM_MOST_FRAMES);
    }
    if (all->count == 0)
        return vx_fail_format("the folder's DICOM files hold no images");
    name_choices(all);
    return VOXCL_OK;
}

static voxcl_status fail_listing(const choices *all, const char *wanted)
{
    vx_text text = {0};
    if (wanted)
        vx_text_printf(&text, "'%s' does not name one of its series", wanted);
    else
        vx_text_printf(&text, "it holds %zu DICOM series", all->count);
    vx_text_add(&text, "; choose one with --series and its number or UID:");
    for (const choice *c = all->items; c < all->items + vx_min((int64_t)all->count, MOST_LISTED);
         c++)
        vx_text_printf(&text, "\n  %-5s %s %" PRId64 "x%" PRId64 "x%" PRId64 "  \"%s\"  %s", c->key,
                       c->model->modality, c->model->form.columns, c->model->form.rows, c->frames,
                       c->model->description, c->model->series_uid);
    if (all->count > MOST_LISTED)
        vx_text_printf(&text, "\n  and %zu more", all->count - MOST_LISTED);
    const voxcl_status status =
        vx_text_string(&text) ? vx_fail(VOXCL_ERROR_ARGUMENT, "%s", text.data) : VOXCL_ERROR_MEMORY;
    vx_text_free(&text);
    return status;
}

voxcl_status vx_dicom_choose(const vx_dicom_file *files, size_t count, const char *wanted,
                             const vx_dicom_file **model)
{
    choices all = {0};
    voxcl_status status = list_choices(files, count, &all);
    size_t matches = 0;
    for (size_t i = 0; status == VOXCL_OK && i < all.count; i++) {
        const choice *c = &all.items[i];
        if (!wanted || strcmp(wanted, c->key) == 0 || strcmp(wanted, c->model->series_uid) == 0 ||
            vx_same_word(wanted, c->model->description)) {
            *model = c->model;
            matches++;
        }
    }
    if (status == VOXCL_OK && matches != 1)
        status = fail_listing(&all, wanted);
    free(all.items);
    return status;
}
