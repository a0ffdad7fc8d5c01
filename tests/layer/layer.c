#include "layer.h"

#include <CL/cl_layer.h>

layer_install_fn *layer_install;

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return param_name == CL_LAYER_API_VERSION
               ? layer_answer(&version, sizeof version, param_value_size, param_value,
                              param_value_size_ret)
               : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch ours;
    const cl_uint known = sizeof ours / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&ours, target_dispatch, *num_entries_ret * sizeof(void *));
    if (layer_install)
        layer_install(&ours, target_dispatch);
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}
