#include "selftest.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <voxcl/runtime.h>

enum {
    ANSWER = 42,
};

static finding library_finding(void)
{
    return found(FAILED, "%s", voxcl_last_error());
}

static finding run_simplest_kernel(voxcl_context *context)
{
    static const char source[] = "kernel void twice(global int *value) { *value *= 2; }";
    int32_t value = ANSWER / 2;
    voxcl_kernel *kernel = voxcl_kernel_build(context, source, "twice");
    voxcl_buffer *buffer = kernel ? voxcl_buffer_from(context, &value, sizeof value) : NULL;
    const voxcl_arg arg = voxcl_arg_buffer(buffer);
    const voxcl_range one = {.global = {1}, .exact = true};
    const bool ran = buffer && voxcl_kernel_run(kernel, &arg, 1, &one, NULL) == VOXCL_OK &&
                     voxcl_buffer_read(buffer, 0, sizeof value, &value) == VOXCL_OK;
    const finding result = !ran ? library_finding()
                           : value != ANSWER
                               ? found(FAILED, "it makes twice %d %d", ANSWER / 2, value)
                               : found(SOUND, "builds and runs a kernel");
    voxcl_buffer_release(buffer);
    voxcl_kernel_release(kernel);
    return result;
}

finding test_compiler(size_t device)
{
    /* A cached program would hide a compiler that has since broken. */
    const char *setting = getenv("VOXCL_CACHE_DIR");
    char *cache = strdup(setting ? setting : "");
    setenv("VOXCL_CACHE_DIR", "/dev/null", 1);
    voxcl_device *chosen = voxcl_device_at(device);
    voxcl_context *context = chosen ? voxcl_context_create(&chosen, 1, NULL) : NULL;
    const finding result = context ? run_simplest_kernel(context) : library_finding();
    voxcl_context_release(context);
    setenv("VOXCL_CACHE_DIR", cache ? cache : "", 1);
    free(cache);
    return result;
}

/* These two know the types of the trials. */
static void put(void *values, voxcl_type type, int index, double value)
{
    if (type == VOXCL_UINT8)
        ((uint8_t *)values)[index] = (uint8_t)value;
    else if (type == VOXCL_UINT16)
        ((uint16_t *)values)[index] = (uint16_t)value;
    else if (type == VOXCL_UINT32)
        ((uint32_t *)values)[index] = (uint32_t)value;
    else
        ((float *)values)[index] = (float)value;
}

static double get(const void *values, voxcl_type type, int index)
{
    switch (type) {
    case VOXCL_UINT8:
        return ((const uint8_t *)values)[index];
    case VOXCL_UINT16:
        return ((const uint16_t *)values)[index];
    case VOXCL_UINT32:
        return ((const uint32_t *)values)[index];
    case VOXCL_INT64:
    case VOXCL_UINT64:
        return (double)((const int64_t *)values)[index];
    case VOXCL_FLOAT32:
        return ((const float *)values)[index];
    case VOXCL_FLOAT64:
        return ((const double *)values)[index];
    default:
        return NAN;
    }
}

static voxcl_image *make_image(const trial_image *image, void *room)
{
    const voxcl_info info = {
        .size = sizeof info, .type = image->type, .axes = "zyx", .shape = {WIDTH, HEIGHT, DEPTH}};
    for (int i = 0; i < VOXELS; i++)
        put(room, image->type, i, image->value(voxel_at(i)));
    return voxcl_image_copy(&info, room, NULL);
}

static voxcl_call *make_call(const trial *t, void *room)
{
    voxcl_call *call = NULL;
    for (size_t i = 0; i < COUNT(t->images) && t->images[i].value; i++) {
        voxcl_image *image = make_image(&t->images[i], room);
        if (t->images[i].param)
            voxcl_call_set_image(call, t->images[i].param, image);
        else
            call = voxcl_call_create(t->op, image);
        voxcl_image_release(image);
    }
    for (size_t i = 0; i < COUNT(t->params) && t->params[i][0]; i++)
        voxcl_call_set_text(call, t->params[i][0], t->params[i][1]);
    return call;
}

static finding compare(const trial *t, const void *values, voxcl_type type, int count)
{
    static double answers[VOXELS];
    double largest = 0;
    for (int i = 0; i < count; i++) {
        answers[i] = t->answer(voxel_at(i));
        largest = fmax(largest, fabs(answers[i]));
    }
    int wrong = 0, first = 0;
    for (int i = 0; i < count; i++)
        if (!(fabs(get(values, type, i) - answers[i]) <= t->tolerance * largest) && wrong++ == 0)
            first = i;
    if (wrong == 0)
        return found(SOUND, "%s", t->op);
    finding result = found(FAILED, "%s is wrong in %d of %d values: ", t->op, wrong, count);
    const voxel at = voxel_at(first);
    if (t->column)
        finding_add(&result, "%s in row %d", t->column, first);
    else
        finding_add(&result, "voxel %d,%d,%d", at.x, at.y, at.z);
    finding_add(&result, " is %.9g, not %.9g", get(values, type, first), answers[first]);
    return result;
}

static finding check_image(const trial *t, voxcl_engine *engine, voxcl_call *call, void *room)
{
    voxcl_image *image = voxcl_call_image(call);
    const finding result = voxcl_image_get(engine, image, room, NULL) == VOXCL_OK
                               ? compare(t, room, voxcl_image_info(image)->type, VOXELS)
                               : library_finding();
    voxcl_image_release(image);
    return result;
}

static finding check_table(const trial *t, voxcl_engine *engine, voxcl_call *call)
{
    voxcl_table *table = voxcl_call_table(call);
    const voxcl_column *column = voxcl_table_find(engine, table, t->column);
    const finding result =
        !column ? library_finding()
        : column->rows != t->rows
            ? found(FAILED, "%s is wrong: it has %zu rows, not %zu", t->op, column->rows, t->rows)
            : compare(t, column->values, column->type, (int)t->rows);
    voxcl_table_release(table);
    return result;
}

/* Each trial has an engine of its own, so that none finds another's results in a pooled buffer. */
finding test_family(size_t device, const trial *t)
{
    char choice[24];
    snprintf(choice, sizeof choice, "%zu", device);
    const voxcl_engine_options options = {
        .size = sizeof options, .device = choice, .memory = t->memory};
    void *room = calloc(VOXELS, sizeof(double));
    if (!room)
        return found(FAILED, "out of memory");
    voxcl_engine *engine = voxcl_engine_create(&options);
    voxcl_call *call = make_call(t, room);
    const finding result =
        t->column ? check_table(t, engine, call) : check_image(t, engine, call, room);
    voxcl_call_release(call);
    voxcl_engine_release(engine);
    free(room);
    return result;
}
