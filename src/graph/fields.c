/* Between a call's values and the fields of an operation's own struct. */
#include <assert.h>
#include <string.h>

#include "graph/args.h"

static void fill_field(void *field, const vx_param *param, const vx_arg *arg)
{
    switch (param->kind) {
    case VOXCL_PARAM_BOOL:
        *(bool *)field = arg->number.i;
        break;
    case VOXCL_PARAM_INTEGER:
        *(int64_t *)field = arg->number.i;
        break;
    case VOXCL_PARAM_NUMBER:
        if (param->size == sizeof(vx_number))
            *(vx_number *)field = arg->number;
        else
            *(double *)field = vx_number_to_double(arg->number);
        break;
    case VOXCL_PARAM_CHOICE:
    case VOXCL_PARAM_TYPE:
        memcpy(field, &(int){(int)arg->number.i}, sizeof(int)); /* any enum */
        break;
    case VOXCL_PARAM_LENGTHS:
    case VOXCL_PARAM_INTEGERS:
    case VOXCL_PARAM_RANGE:
    case VOXCL_PARAM_SIZE:
        *(vx_per_axis *)field = arg->per_axis;
        break;
    case VOXCL_PARAM_IMAGE:
    case VOXCL_PARAM_MATRIX:
    case VOXCL_PARAM_TABLE:
        *(vx_result **)field = arg->result;
        break;
    case VOXCL_PARAM_TEXT:
        *(const char **)field = arg->text;
        break;
    }
}

void *vx_args_parse(const vx_args *args)
{
    const size_t size = args->params ? args->params->struct_size : 0;
    vx_args *parsed = vx_alloc(1, size ? size : sizeof *args);
    if (!parsed)
        return NULL;
    *parsed = *args;
    for (size_t i = 0; size && args->params[i].name; i++)
        fill_field((char *)parsed + args->params[i].offset, &args->params[i], &args->at[i]);
    return parsed;
}

const vx_param *vx_param_of(const void *args, const void *field)
{
    const vx_param *param = ((const vx_args *)args)->params;
    while (param->name && (const char *)args + param->offset != field)
        param++;
    assert(param->name);
    return param;
}

const vx_arg *vx_arg_of(const void *args, const void *field)
{
    const vx_args *base = args;
    return &base->at[vx_param_of(args, field) - base->params];
}
