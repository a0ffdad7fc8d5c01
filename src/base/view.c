#include "base/view.h"

#include <string.h>

static const voxcl_axis fastest_first[VOXCL_AXES] = {VOXCL_C, VOXCL_X, VOXCL_Y, VOXCL_Z, VOXCL_T};

vx_view vx_packed_view(void *data, const voxcl_info *info, const vx_box *box)
{
    vx_view view = {.data = data, .type = info->type};
    int64_t stride = (int64_t)voxcl_type_size(info->type);
    for (int i = 0; i < VOXCL_AXES; i++) {
        const voxcl_axis axis = fastest_first[i];
        view.shape[axis] = axis == VOXCL_C ? info->shape[axis] : vx_box_size(box, (int)axis);
        view.strides[axis] = stride;
        stride *= view.shape[axis];
    }
    return view;
}

vx_view vx_view_part(const vx_view *view, const vx_box *box)
{
    vx_view part = *view;
    for (int axis = 0; axis < VX_BOX_AXES; axis++) {
        part.data += box->start[axis] * view->strides[axis];
        part.shape[axis] = vx_box_size(box, axis);
    }
    return part;
}

vx_view vx_view_within(const vx_view *view, const vx_box *held, const vx_box *box)
{
    const vx_box moved = vx_box_relative(*box, held);
    return vx_view_part(view, &moved);
}

int64_t vx_view_bytes(const vx_view *view)
{
    int64_t bytes = (int64_t)voxcl_type_size(view->type);
    for (int axis = 0; axis < VOXCL_AXES; axis++)
        bytes *= view->shape[axis];
    return bytes;
}

/* How many of the fastest axes form one unbroken run in both views, and that run's bytes. */
static int shared_run(const vx_view *a, const vx_view *b, int64_t *bytes)
{
    *bytes = (int64_t)voxcl_type_size(a->type);
    for (int i = 0; i < VOXCL_AXES; i++) {
        const voxcl_axis axis = fastest_first[i];
        if (a->shape[axis] > 1 && (a->strides[axis] != *bytes || b->strides[axis] != *bytes))
            return i;
        *bytes *= a->shape[axis];
    }
    return VOXCL_AXES;
}

bool vx_view_is_packed(const vx_view *view)
{
    int64_t bytes;
    return shared_run(view, view, &bytes) == VOXCL_AXES;
}

static inline void copy_runs(char *to, int64_t to_step, const char *from, int64_t from_step,
                             int64_t count, size_t bytes)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, bytes);
}

/* Spelling out the sample sizes turns each memcpy into one move. */
static void copy_along(const vx_view *to, const vx_view *from, const int64_t at[2], voxcl_axis axis,
                       size_t bytes)
{
    char *target = to->data + at[0];
    const char *source = from->data + at[1];
    const int64_t out = to->strides[axis], in = from->strides[axis], count = to->shape[axis];
    if (bytes == 1)
        copy_runs(target, out, source, in, count, 1);
    else if (bytes == 2)
        copy_runs(target, out, source, in, count, 2);
    else if (bytes == 4)
        copy_runs(target, out, source, in, count, 4);
    else if (bytes == 8)
        copy_runs(target, out, source, in, count, 8);
    else
        copy_runs(target, out, source, in, count, bytes);
}

void vx_view_copy(const vx_view *to, const vx_view *from)
{
    int64_t bytes;
    const int inner = shared_run(to, from, &bytes);
    if (inner == VOXCL_AXES) {
        memcpy(to->data, from->data, (size_t)bytes);
        return;
    }
    const int64_t lines = vx_view_bytes(to) / bytes / to->shape[fastest_first[inner]];
    for (int64_t line = 0; line < lines; line++) {
        int64_t at[2] = {0, 0}, rest = line;
        for (int i = inner + 1; i < VOXCL_AXES && rest > 0; i++) {
            const voxcl_axis axis = fastest_first[i];
            at[0] += rest % to->shape[axis] * to->strides[axis];
            at[1] += rest % to->shape[axis] * from->strides[axis];
            rest /= to->shape[axis];
        }
        copy_along(to, from, at, fastest_first[inner], (size_t)bytes);
    }
}
