/* The description that Python's tifffile gives an array: {"shape": [2, 5, 6, 7], "axes": "TZYX"}.
 * Only those two entries are looked for, and the axes may be missing. */
#include "io/formats/tiff/tiff.h"

enum {
    MOST_AXES = 8,
};

/* The value that follows `key`, past its `opening` character; NULL if there is none. */
static const char *find_value(const char *text, const char *key, char opening)
{
    text = strstr(text, key);
    if (!text)
        return NULL;
    text += strlen(key);
    text += strspn(text, ": ");
    return *text == opening ? text + 1 : NULL;
}

static int read_shape(const char *text, int64_t shape[MOST_AXES])
{
    int rank = 0;
    for (char *end; text && rank < MOST_AXES; text = end + strspn(end, ", ")) {
        shape[rank] = strtoll(text, &end, 10);
        if (end == text || shape[rank++] < 1)
            return 0;
        if (*end == ']')
            return rank;
    }
    return 0;
}

/* How many of the axes run over pages: the others hold one page's samples. -1 if they do not. */
static int count_outer_axes(const int64_t *shape, int rank, int64_t page_samples)
{
    int64_t samples = 1;
    while (rank > 0 && samples < page_samples)
        if (!vx_multiply(samples, shape[--rank], &samples))
            return -1;
    return samples == page_samples ? rank : -1;
}

bool vx_shaped_read(const char *description, int64_t page_samples, voxcl_info *info,
                    vx_tiff_planes *planes)
{
    int64_t shape[MOST_AXES], lengths[VOXCL_AXES] = {1, 1, 1, 1, 1}, count = 1;
    const int rank =
        *description == '{' ? read_shape(find_value(description, "\"shape\"", '['), shape) : 0;
    const int outer = count_outer_axes(shape, rank, page_samples);
    const char *names = find_value(description, "\"axes\"", '"');
    if (outer < 1 || (names && strcspn(names, "\"") != (size_t)rank))
        return false;
    vx_tiff_planes found = {.page_count = planes->page_count, .strides[VOXCL_Z] = 1};
    for (int i = outer - 1; i >= 0; i--) {
        /* As in a .npy file, axes without a name are z and then t. */
        const bool named = names && strchr("zct", names[i] | 0x20);
        const voxcl_axis axis = named                   ? vx_axis_named((char)(names[i] | 0x20))
                                : lengths[VOXCL_Z] == 1 ? VOXCL_Z
                                                        : VOXCL_T;
        if (shape[i] == 1)
            continue;
        found.strides[axis] = count;
        if (lengths[axis] > 1 || !vx_multiply(count, shape[i], &count))
            return false;
        lengths[axis] = shape[i];
    }
    /* Pages may have been added or taken out since. A "truncated" file lists only its first. */
    if (count == 1 || (count != planes->page_count &&
                       (planes->page_count > 1 || !strstr(description, "\"truncated\": true"))))
        return false;
    *planes = found;
    memcpy(info->shape, lengths, sizeof lengths);
    return true;
}
