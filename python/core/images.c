/* Making images, and what they say of themselves. */
#include "core.h"

static bool take_numbers(PyObject *tuple, double *values, Py_ssize_t count, bool *given)
{
    *given = tuple != Py_None;
    for (Py_ssize_t i = 0; *given && i < count && !PyErr_Occurred(); i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        values[i] = item ? PyFloat_AsDouble(item) : 0;
    }
    return !PyErr_Occurred();
}

static PyObject *give_numbers(const double *values, Py_ssize_t count, bool given)
{
    if (!given)
        Py_RETURN_NONE;
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        PyObject *value = PyFloat_FromDouble(values[i]);
        if (!value || PyTuple_SetItem(tuple, i, value) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

/* From a tuple with the fields of voxcl._info.Info. */
static int take_info(PyObject *tuple, void *result)
{
    voxcl_info *info = result;
    *info = (voxcl_info){.size = sizeof *info};
    PyObject *shape, *spacing, *origin, *direction;
    const char *axes, *unit;
    if (!PyArg_ParseTuple(tuple, "OisiOOOsd", &shape, &info->type, &axes, &info->role, &spacing,
                          &origin, &direction, &unit, &info->time_step))
        return false;
    snprintf(info->axes, sizeof info->axes, "%s", axes);
    snprintf(info->unit, sizeof info->unit, "%s", unit);
    return take_by_axis(shape, axes, info->shape) &&
           take_numbers(spacing, info->spacing, 3, &info->has_spacing) &&
           take_numbers(origin, info->origin, 3, &info->has_origin) &&
           take_numbers(direction, info->direction, 9, &info->has_direction);
}

static PyObject *describe(PyObject *module, PyObject *image)
{
    (void)module;
    const voxcl_info *info = voxcl_image_info(unwrap(IMAGE, image));
    if (!info)
        return NULL;
    return Py_BuildValue("NisiNNNNd", give_by_axis(info->axes, info->shape), info->type, info->axes,
                         info->role, give_numbers(info->spacing, 3, info->has_spacing),
                         give_numbers(info->origin, 3, info->has_origin),
                         give_numbers(info->direction, 9, info->has_direction),
                         give_text(info->unit), info->time_step);
}

/* Ends work that gave `image`. */
static PyObject *give_image(PyThreadState *thread, voxcl_image *image)
{
    if (end_work(thread, image))
        return wrap(IMAGE, image);
    voxcl_image_release(image);
    return NULL;
}

static PyObject *from_array(PyObject *module, PyObject *args)
{
    (void)module;
    PyObject *array;
    voxcl_info info;
    array_view view;
    int copy;
    if (!PyArg_ParseTuple(args, "OO&p", &array, take_info, &info, &copy) ||
        !view_array(array, info.axes, false, &view))
        return NULL;
    info.type = view.type;
    memcpy(info.shape, view.shape, sizeof info.shape);
    if (copy) {
        PyThreadState *thread = begin_work();
        return thread ? give_image(thread, voxcl_image_copy(&info, view.data, view.strides)) : NULL;
    }
    void *loan = lend(array);
    return loan ? wrap(IMAGE, voxcl_image_borrow(&info, view.data, view.strides, return_loan, loan))
                : NULL;
}

static PyObject *from_file(PyObject *module, PyObject *args)
{
    (void)module;
    const char *path;
    voxcl_read_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(args, "yzzzz", &path, &options.axes, &options.spacing, &options.role,
                          &options.series))
        return NULL;
    PyThreadState *thread = begin_work();
    return thread ? give_image(thread, voxcl_read(path, &options)) : NULL;
}

static PyObject *values(PyObject *module, PyObject *handle)
{
    (void)module;
    const voxcl_image *image = unwrap(IMAGE, handle);
    if (!image)
        return NULL;
    voxcl_table *table = voxcl_image_values(image);
    return table ? wrap(TABLE, voxcl_table_retain(table)) : Py_NewRef(Py_None);
}

PyMethodDef image_functions[] = {
    {"from_array", from_array, METH_VARARGS, NULL},
    {"from_file", from_file, METH_VARARGS, NULL},
    {"describe", describe, METH_O, NULL},
    {"values", values, METH_O, NULL},
    {0},
};
