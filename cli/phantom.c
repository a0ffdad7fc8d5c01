/* voxcl phantom: writes a stack with a known number of nuclei. No device is opened. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "nuclei.h"
#include "text.h"
#include "work.h"

enum {
    LONGEST_AXIS = 1 << 16,
};

typedef struct phantom {
    const char *path;
    uint64_t size[3], count, seed;
} phantom;

/* Reads at most `most` whole numbers between commas. Gives how many, or 0 for any other text. */
static size_t scan_numbers(const char *text, uint64_t *values, size_t most)
{
    for (size_t count = 0; count < most && isdigit((unsigned char)*text);) {
        char *end;
        errno = 0;
        values[count++] = strtoull(text, &end, 10);
        if (errno != 0 || *end != ',')
            return errno == 0 && *end == '\0' ? count : 0;
        text = end + 1;
    }
    return 0;
}

/* X,Y,Z, or X,Y for a single slice, or one length for all three. */
static bool scan_size(const char *text, uint64_t size[3])
{
    const size_t given = scan_numbers(text, size, 3);
    for (size_t axis = 0; axis < 3; axis++) {
        if (axis >= given)
            size[axis] = given == 1 ? size[0] : 1;
        if (size[axis] < 1 || size[axis] > LONGEST_AXIS)
            return false;
    }
    return given > 0;
}

static const char *value_of(const char *word, const char *key)
{
    const size_t length = strlen(key);
    return strncmp(word, key, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

static exit_status take_param(phantom *p, const char *word)
{
    const char *size = value_of(word, "size"), *count = value_of(word, "count"),
               *seed = value_of(word, "seed");
    if (size && !scan_size(size, p->size))
        return wrong_command("phantom: %s must be X,Y,Z, each from 1 to %d", word, LONGEST_AXIS);
    if (count && (!scan_numbers(count, &p->count, 1) || p->count == 0))
        return wrong_command("phantom: %s must be a whole number from 1", word);
    if (seed && !scan_numbers(seed, &p->seed, 1))
        return wrong_command("phantom: %s must be a whole number from 0 to 2^64 - 1", word);
    if (!size && !count && !seed)
        return wrong_command("phantom takes -o FILE, size=, count= and seed=, not '%s'", word);
    return SUCCESS;
}

static exit_status parse(const arguments *args, phantom *p)
{
    for (size_t i = 0; i < args->count; i++) {
        if (strcmp(args->words[i], "-o") != 0) {
            if (take_param(p, args->words[i]) != SUCCESS)
                return WRONG_COMMAND;
        } else if (p->path) {
            return wrong_command("phantom writes one file; give -o once");
        } else {
            p->path = args->words[++i];
        }
    }
    if (!p->path)
        return wrong_command("phantom needs a file to write: voxcl phantom -o FILE");
    const uint64_t capacity = nuclei_capacity(p->size);
    if (p->count > capacity)
        return wrong_command("phantom: count=%" PRIu64 " does not fit in size=%" PRIu64 ",%" PRIu64
                             ",%" PRIu64 ", which holds at most %" PRIu64
                             " nuclei; lower count or raise size",
                             p->count, p->size[0], p->size[1], p->size[2], capacity);
    return SUCCESS;
}

/* The image takes over `voxels`. */
static voxcl_image *as_image(const phantom *p, uint16_t *voxels)
{
    voxcl_info info = {
        .size = sizeof info,
        .type = VOXCL_UINT16,
        .axes = "zyx",
        .has_spacing = true,
        .unit = "um",
    };
    for (int axis = VOXCL_X; axis <= VOXCL_Z; axis++) {
        info.shape[axis] = (int64_t)p->size[axis];
        info.spacing[axis] = nuclei_spacing[axis];
    }
    if (p->size[VOXCL_Z] == 1)
        memcpy(info.axes, "yx", sizeof "yx");
    return voxcl_image_borrow(&info, voxels, NULL, free, voxels);
}

exit_status phantom_command(const arguments *args)
{
    phantom p = {.size = {256, 256, 64}, .count = 40, .seed = 1};
    if (parse(args, &p) != SUCCESS)
        return WRONG_COMMAND;
    const uint64_t bytes = p.size[0] * p.size[1] * p.size[2] * sizeof(uint16_t);
    uint16_t *voxels = bytes <= SIZE_MAX ? calloc(1, (size_t)bytes) : NULL;
    if (!voxels)
        return failure("phantom: out of memory for %s; lower size", size_text(bytes).text);
    nuclei_paint(voxels, p.size, p.count, p.seed);

    voxcl_image *image = as_image(&p, voxels);
    voxcl_request *request = voxcl_request_create(voxcl_default_engine());
    const exit_status status = voxcl_request_write_image(request, image, p.path) == VOXCL_OK
                                   ? work_on(request)
                                   : library_failure();
    if (status == SUCCESS)
        note("phantom: %" PRIu64 " %s in %s", p.count, p.count == 1 ? "nucleus" : "nuclei", p.path);
    voxcl_request_release(request);
    voxcl_image_release(image);
    return status;
}
