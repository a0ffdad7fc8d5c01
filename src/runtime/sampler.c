#include "runtime/texture.h"

/* Takes over the reference to `handle`, even if it fails. */
static voxcl_sampler *new_sampler(voxcl_context *context, cl_sampler handle)
{
    voxcl_sampler *sampler = vx_alloc(1, sizeof *sampler);
    if (!sampler) {
        clReleaseSampler(handle);
        return NULL;
    }
    sampler->refs = 1;
    sampler->context = voxcl_context_retain(context);
    sampler->handle = handle;
    return sampler;
}

static voxcl_status create(const voxcl_context *context, const voxcl_sampler_options *given,
                           cl_sampler *handle)
{
    static const cl_addressing_mode modes[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                               CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT,
                                               CL_ADDRESS_NONE};
    voxcl_sampler_options o;
    VX_TRY(vx_struct_in(&o, sizeof o, given));
    if ((size_t)o.addressing >= VX_COUNT(modes))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "%d is not an addressing mode", (int)o.addressing);
    if ((o.addressing == VOXCL_REPEAT || o.addressing == VOXCL_MIRRORED_REPEAT) && !o.normalized)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "a sampler that repeats needs normalized coordinates");
    const voxcl_device_info *device = &context->active->device->info;
    if (!device->has_images)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "%s has no textures or samplers", device->name);
    cl_int code;
    *handle = clCreateSampler(context->handle, o.normalized, modes[o.addressing],
                              o.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
    return vx_cl(code, "create a sampler");
}

voxcl_sampler *voxcl_sampler_create(voxcl_context *context, const voxcl_sampler_options *options)
{
    cl_sampler handle;
    return vx_enter(context) || create(context, options, &handle) ? NULL
                                                                  : new_sampler(context, handle);
}

voxcl_sampler *voxcl_sampler_adopt(voxcl_context *context, cl_sampler handle)
{
    cl_context owner = NULL;
    if (vx_enter(context) || vx_require(handle, "the cl_sampler") ||
        vx_cl(clGetSamplerInfo(handle, CL_SAMPLER_CONTEXT, sizeof(cl_context), &owner, NULL),
              "query the sampler") ||
        vx_context_check_owner(context, owner, "cl_sampler") ||
        vx_cl(clRetainSampler(handle), "retain the sampler"))
        return NULL;
    return new_sampler(context, handle);
}

voxcl_sampler *voxcl_sampler_retain(voxcl_sampler *sampler)
{
    if (sampler)
        vx_ref(&sampler->refs);
    return sampler;
}

void voxcl_sampler_release(voxcl_sampler *sampler)
{
    if (!sampler || !vx_drop(&sampler->refs))
        return;
    clReleaseSampler(sampler->handle);
    voxcl_context_release(sampler->context);
    free(sampler);
}

cl_sampler voxcl_sampler_cl(const voxcl_sampler *sampler)
{
    return vx_enter(sampler) ? NULL : sampler->handle;
}
