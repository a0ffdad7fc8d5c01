/* 2D pictures, each in a file of its own, as the slices of one image. */
#include "base/parallel.h"
#include "io/format.h"

typedef struct stack {
    vx_file **files; /* suspended */
    size_t count;
    const char *const *paths; /* while opening */
    voxcl_info info;          /* of the first picture */
} stack;

static void free_stack(void *state)
{
    stack *s = state;
    for (size_t i = 0; i < s->count; i++)
        vx_file_close(s->files[i]);
    free(s->files);
    free(s);
}

static voxcl_status check_fits(const voxcl_info *first, const voxcl_info *info)
{
    if (info->shape[VOXCL_Z] > 1 || info->shape[VOXCL_T] > 1)
        return vx_fail_unsupported("only 2D pictures make a stack; name one file instead");
    if (info->type == first->type && memcmp(info->shape, first->shape, sizeof info->shape) == 0)
        return VOXCL_OK;
    vx_text text = {0};
    vx_text_add_info(&text, info);
    vx_text_add(&text, ", but the first picture is ");
    vx_text_add_info(&text, first);
    const voxcl_status status =
        vx_text_string(&text) ? vx_fail_format("it is %s", text.data) : VOXCL_ERROR_MEMORY;
    vx_text_free(&text);
    return status;
}

typedef struct stack_read {
    const stack *stack;
    const vx_region *to;
} stack_read;

static voxcl_status read_picture(void *user, size_t index)
{
    const stack_read *job = user;
    const int64_t z = job->to->start[VOXCL_Z] + (int64_t)index;
    const vx_region to = vx_region_plane(job->to, z, 0);
    const vx_file *file = job->stack->files[z];

    vx_source source = {0};
    vx_file *unchanged = vx_file_resume(file);
    voxcl_status status = unchanged ? vx_source_open(&source, file->path) : vx_failed();
    if (status == VOXCL_OK)
        status = check_fits(&job->stack->info, &source.info);
    if (status == VOXCL_OK)
        status = vx_source_read(&source, &to);
    vx_source_close(&source);
    vx_file_close(unchanged);
    return vx_blame(status, vx_base_name(file->path));
}

static voxcl_status read_stack(vx_source *source, const vx_region *to)
{
    return vx_parallel((size_t)to->view.shape[VOXCL_Z], read_picture,
                       &(stack_read){source->state, to});
}

static voxcl_status open_picture(stack *s, size_t index)
{
    s->files[index] = vx_file_open(s->paths[index]);
    VX_TRY(s->files[index] ? vx_file_suspend(s->files[index]) : vx_failed());
    vx_source source = {0};
    voxcl_status status = vx_source_open(&source, s->paths[index]);
    if (index == 0)
        s->info = source.info;
    if (status == VOXCL_OK)
        status = check_fits(&s->info, &source.info);
    vx_source_close(&source);
    return status;
}

static voxcl_status open_later_picture(void *user, size_t index)
{
    stack *s = user;
    return vx_blame(open_picture(s, index + 1), vx_base_name(s->paths[index + 1]));
}

voxcl_status vx_source_open_stack(vx_source *source, const char *const *paths, size_t count)
{
    stack *s = source->state = vx_alloc(1, sizeof *s);
    source->free_state = free_stack;
    source->read = read_stack;
    if (s)
        s->files = vx_alloc(count, sizeof *s->files);
    if (!s || !s->files)
        return VOXCL_ERROR_MEMORY;
    s->count = count;
    s->paths = paths;
    VX_TRY(vx_blame(open_picture(s, 0), vx_base_name(paths[0])));
    VX_TRY(vx_parallel(count - 1, open_later_picture, s));
    source->info = s->info;
    source->info.shape[VOXCL_Z] = (int64_t)count;
    *source->info.axes = '\0';
    if (s->info.has_spacing && s->info.spacing[VOXCL_Z] == 1 && !source->options.spacing)
        vx_log(VOXCL_LOG_NOTE,
               "%s: the spacing along z is taken as 1; set it with --spacing z:STEP", source->name);
    return VOXCL_OK;
}
