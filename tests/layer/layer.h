/* An OpenCL layer that a test fills with functions of its own, to fake devices, extensions and
 * faults. The loader puts it between the library and the driver, so the product needs no hooks. */
#ifndef TEST_LAYER_H
#define TEST_LAYER_H

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Overrides entries of `ours`, which starts as a copy of `driver`. */
typedef void layer_install_fn(cl_icd_dispatch *ours, const cl_icd_dispatch *driver);

/* To be called before the process's first OpenCL call. */
static inline void use_layer(layer_install_fn *install)
{
    char path[4096] = "";
    const ssize_t length = readlink("/proc/self/exe", path, sizeof path - 32);
    char *folder_end = length > 0 ? strrchr(path, '/') : path;
    snprintf(folder_end, 32, "/libtest_layer.so"); /* it is built beside the tests */
    void *layer = dlopen(path, RTLD_NOW);
    layer_install_fn **hook = layer ? dlsym(layer, "layer_install") : NULL;
    if (!hook) {
        fprintf(stderr, "cannot load the test layer: %s\n", dlerror());
        abort();
    }
    *hook = install;
    setenv("OPENCL_LAYERS", path, 1);
    setenv("VOXCL_EXTRA_DRIVERS", "", 1); /* which the library would call past the layer */
}

/* Answers a clGet...Info query with `bytes` at `answer`. */
static inline cl_int layer_answer(const void *answer, size_t bytes, size_t room, void *value,
                                  size_t *size)
{
    if (value && room < bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, answer, bytes);
    if (size)
        *size = bytes;
    return CL_SUCCESS;
}

#endif
