/* Small matrices written as text. */
#include <string.h>

#include "graph/args.h"

typedef VX_LIST(double) numbers;

/* A separator's place in this text is the axis along which it steps. The end closes all three. */
static const char separators[] = ",;|";

static voxcl_status scan_matrix(const char *text, numbers *values, int64_t shape[3])
{
    int64_t count[3] = {0};
    for (const char *cursor = text;; cursor++) {
        double value;
        const bool found = vx_scan_double(&cursor, &value);
        cursor += strspn(cursor, " \t\r\n");
        const char *separator = strchr(separators, *cursor);
        if (!found || !separator)
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "'%s' is not a matrix: write numbers with ',' between columns, ';' "
                           "between rows and '|' between planes",
                           text);
        VX_TRY(VX_PUSH(*values, value));

        const ptrdiff_t step = separator - separators;
        for (int axis = 0; axis < step; axis++) {
            if (shape[axis] != 0 && shape[axis] != count[axis] + 1)
                return vx_fail(VOXCL_ERROR_ARGUMENT, "the %s of '%s' differ in size",
                               axis == 0 ? "rows" : "planes", text);
            shape[axis] = count[axis] + 1;
            count[axis] = 0;
        }
        if (!*cursor)
            return VOXCL_OK;
        count[step]++;
    }
}

voxcl_image *vx_parse_matrix(const char *text)
{
    numbers values = {0};
    voxcl_info info = {.size = sizeof info, .type = VOXCL_FLOAT64, .axes = "zyx"};
    voxcl_image *matrix = NULL;
    if (scan_matrix(text, &values, info.shape) == VOXCL_OK)
        matrix = voxcl_image_copy(&info, values.items, NULL);
    free(values.items);
    return matrix;
}
