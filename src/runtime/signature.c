/* The text has a line for each kernel, "k NAME", followed by one for each of its parameters,
 * "p SPACE ACCESS NAME TYPE", with digits for SPACE and ACCESS, or "?" if nothing is known. */
#include "runtime/signature.h"

#include <string.h>

const char *vx_cl_type_name(voxcl_type type)
{
    static const char *const names[] = {"?",   "uchar", "char", "ushort", "short", "uint",
                                        "int", "ulong", "long", "half",   "float", "double"};
    return names[(size_t)type < VX_COUNT(names) ? type : 0];
}

static cl_int ask(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, void *value,
                  size_t size)
{
    return clGetKernelArgInfo(kernel, index, what, size, value, NULL);
}

static cl_int add_string(vx_text *text, cl_kernel kernel, cl_uint index, cl_kernel_arg_info what)
{
    size_t size = 0;
    cl_int code = clGetKernelArgInfo(kernel, index, what, 0, NULL, &size);
    char *string = code == CL_SUCCESS ? vx_alloc(size + 1, 1) : NULL;
    if (!string)
        return code == CL_SUCCESS ? CL_OUT_OF_HOST_MEMORY : code;
    code = ask(kernel, index, what, string, size);
    vx_text_printf(text, " %s", string);
    free(string);
    return code;
}

static cl_int query_parameter(cl_kernel kernel, cl_uint index, vx_text *text)
{
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_access_qualifier image = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    cl_int code = ask(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &space, sizeof space);
    if (code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
        vx_text_add(text, "\n?");
        return CL_SUCCESS;
    }
    if (code || (code = ask(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, &image, sizeof image)) ||
        (code = ask(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, &qualifiers, sizeof qualifiers)))
        return code;
    const bool reads = image == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                       qualifiers & CL_KERNEL_ARG_TYPE_CONST ||
                       space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    vx_text_printf(text, "\np %d %d",
                   space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? VOXCL_GLOBAL
                   : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? VOXCL_CONSTANT
                   : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? VOXCL_LOCAL
                                                             : VOXCL_PRIVATE,
                   image == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? VOXCL_WRITE
                   : reads                                  ? VOXCL_READ
                                                            : VOXCL_READ_WRITE);
    code = add_string(text, kernel, index, CL_KERNEL_ARG_NAME);
    return code ? code : add_string(text, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
}

static cl_int query_kernel(cl_program program, const char *name, vx_text *text)
{
    cl_int code;
    cl_uint count = 0;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    if (!kernel)
        return code;
    code = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    vx_text_printf(text, "\nk %s", name);
    for (cl_uint i = 0; code == CL_SUCCESS && i < count; i++)
        code = query_parameter(kernel, i, text);
    clReleaseKernel(kernel);
    return code;
}

voxcl_status vx_signatures_query(cl_program program, vx_text *text)
{
    size_t size = 0;
    VX_TRY(vx_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size),
                 "list the program's kernels"));
    char *names = vx_alloc(size + 1, 1), *rest = NULL;
    if (!names)
        return VOXCL_ERROR_MEMORY;
    cl_int code = size ? clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL) : 0;
    for (char *name = names; code == CL_SUCCESS && (name = strtok_r(name, ";", &rest)); name = NULL)
        code = query_kernel(program, name, text);
    free(names);
    VX_TRY(vx_cl(code, "read the kernels' signatures"));
    return vx_text_string(text) ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

/* Recognises "float", "uchar4*" and the like. Some drivers spell out "unsigned". */
static void read_builtin_type(vx_parameter *parameter)
{
    const char *name = parameter->info.type_name;
    const bool spelt_out = strncmp(name, "unsigned ", 9) == 0;
    name += spelt_out ? 9 : 0;
    for (voxcl_type type = VOXCL_UINT8; type <= VOXCL_FLOAT64; type++) {
        const char *builtin = vx_cl_type_name(type);
        if ((spelt_out && *builtin++ != 'u') || strncmp(name, builtin, strlen(builtin)) != 0)
            continue;
        char *end;
        const size_t given = strtoul(name + strlen(builtin), &end, 10);
        const size_t lanes = end == name + strlen(builtin) ? 1 : given, room = lanes + (lanes == 3);
        if (end[strspn(end, " *")] || (given == 1) || room == 0 || room > 16 || room & (room - 1))
            continue; /* a typedef such as int64_t or float32 */
        parameter->info.type = type;
        parameter->info.lanes = lanes;
        parameter->bytes = room * voxcl_type_size(type);
    }
}

static voxcl_arg_kind kind_of(const voxcl_kernel_param *info)
{
    if (info->space == VOXCL_LOCAL)
        return VOXCL_ARG_LOCAL;
    if (strchr(info->type_name, '*'))
        return VOXCL_ARG_BUFFER;
    if (strncmp(info->type_name, "image", 5) == 0 && strchr("123", info->type_name[5]) &&
        vx_ends_with(info->type_name, "_t"))
        return VOXCL_ARG_TEXTURE;
    if (strcmp(info->type_name, "sampler_t") == 0)
        return VOXCL_ARG_SAMPLER;
    return info->space == VOXCL_PRIVATE ? VOXCL_ARG_VALUE : VOXCL_ARG_BUFFER;
}

static bool parse_parameter(char *line, vx_parameter *parameter)
{
    voxcl_kernel_param *info = &parameter->info;
    *info = (voxcl_kernel_param){
        .size = sizeof *info, .name = "", .type_name = "", .access = VOXCL_READ_WRITE};
    if (strcmp(line, "?") == 0)
        return true;
    char *gap = strlen(line) > 6 ? strchr(line + 6, ' ') : NULL;
    if (!gap || line[0] != 'p' || !strchr("0123", line[2]) || !strchr("123", line[4]))
        return false;
    *gap = '\0';
    info->space = (voxcl_address_space)(line[2] - '0');
    info->access = (voxcl_access)(line[4] - '0');
    info->name = line + 6;
    info->type_name = gap + 1;
    info->kind = kind_of(info);
    read_builtin_type(parameter);
    parameter->known = true;
    parameter->opaque = !info->lanes && !strchr(info->type_name, '*') &&
                        info->kind != VOXCL_ARG_TEXTURE && info->kind != VOXCL_ARG_SAMPLER;
    return true;
}

voxcl_status vx_signatures_parse(vx_signatures *s, const char *text)
{
    char *rest = NULL;
    if (!(s->strings = vx_strdup(text)))
        return VOXCL_ERROR_MEMORY;
    for (char *line = s->strings; (line = strtok_r(line, "\n", &rest)); line = NULL) {
        vx_parameter parameter = {0};
        if (line[0] == 'k' && line[1] == ' ') {
            VX_TRY(VX_PUSH(s->kernels, (vx_signature){line + 2, s->parameters.count, 0}));
        } else if (s->kernels.count > 0 && parse_parameter(line, &parameter)) {
            VX_TRY(VX_PUSH(s->parameters, parameter));
            s->kernels.items[s->kernels.count - 1].count++;
        } else {
            return vx_fail(VOXCL_ERROR_FORMAT, "cannot read the kernel signature '%s'", line);
        }
    }
    return VOXCL_OK;
}

void vx_signatures_free(vx_signatures *signatures)
{
    free(signatures->strings);
    free(signatures->kernels.items);
    free(signatures->parameters.items);
    *signatures = (vx_signatures){0};
}
