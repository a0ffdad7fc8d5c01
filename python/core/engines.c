/* Engines and devices. */
#include "core.h"

enum {
    MOST_DEVICES = 256,
};

static PyObject *create_engine(PyObject *module, PyObject *args)
{
    (void)module;
    voxcl_engine_options options = {.size = sizeof options};
    int fuse, profile;
    const char *memory, *host_memory;
    if (!PyArg_ParseTuple(args, "zzzzpp", &options.device, &memory, &host_memory, &options.force,
                          &fuse, &profile))
        return NULL;
    if ((memory && voxcl_parse_size(memory, &options.memory) != VOXCL_OK) ||
        (host_memory && voxcl_parse_size(host_memory, &options.host_memory) != VOXCL_OK))
        return raise_failure();
    options.no_fuse = !fuse;
    options.profile = profile;
    return wrap(ENGINE, voxcl_engine_create(&options));
}

static PyObject *device_name(PyObject *module, PyObject *handle)
{
    (void)module;
    voxcl_engine *engine = unwrap(ENGINE, handle);
    PyThreadState *thread = engine ? begin_work() : NULL;
    if (!thread)
        return NULL;
    const char *name = voxcl_engine_device(engine);
    return end_work(thread, name) ? give_text(name) : NULL;
}

/* With the fields of voxcl.Device. */
static PyObject *give_device(const voxcl_device_info *d)
{
    return Py_BuildValue("nNsNKKINN", (Py_ssize_t)d->index, give_text(d->name),
                         voxcl_device_type_name(d->type), give_text(d->platform),
                         (unsigned long long)d->global_memory,
                         (unsigned long long)d->max_allocation, d->compute_units,
                         PyBool_FromLong(d->has_double), PyBool_FromLong(d->is_default));
}

static voxcl_status find_devices(const char *choices, voxcl_device **found, size_t *count)
{
    if (choices)
        return voxcl_device_select(choices, found, MOST_DEVICES, count);
    const voxcl_status status = voxcl_device_count(count);
    for (size_t i = 0; i < *count && i < MOST_DEVICES; i++)
        found[i] = voxcl_device_at(i);
    return status;
}

static PyObject *devices(PyObject *module, PyObject *args)
{
    (void)module;
    const char *choices;
    voxcl_device *found[MOST_DEVICES];
    size_t count = 0;
    PyThreadState *thread = PyArg_ParseTuple(args, "z", &choices) ? begin_work() : NULL;
    if (!thread || !end_work(thread, find_devices(choices, found, &count) == VOXCL_OK))
        return NULL;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count && i < MOST_DEVICES; i++)
        append(&list, give_device(voxcl_device_describe(found[i])));
    return list;
}

PyMethodDef engine_functions[] = {
    {"create_engine", create_engine, METH_VARARGS, NULL},
    {"device_name", device_name, METH_O, NULL},
    {"devices", devices, METH_VARARGS, NULL},
    {0},
};
