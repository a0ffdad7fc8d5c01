/* The parameters of a program's kernels. OpenCL promises them only for a build from source, so they
 * are turned into text, which the cache keeps, and always read back from that. */
#ifndef VX_RUNTIME_SIGNATURE_H
#define VX_RUNTIME_SIGNATURE_H

#include "base/text.h"
#include "runtime/driver.h"

typedef struct vx_parameter {
    voxcl_kernel_param info;
    bool known;   /* false if the driver told nothing of it */
    bool opaque;  /* a typedef, which may hide a sampler */
    size_t bytes; /* of a built-in value or of what a pointer points to; else 0 */
} vx_parameter;

typedef struct vx_signature {
    const char *name;
    size_t first, count; /* in `parameters` */
} vx_signature;

/* Starts as zeros. */
typedef struct vx_signatures {
    char *strings;
    VX_LIST(vx_signature) kernels;
    VX_LIST(vx_parameter) parameters;
} vx_signatures;

voxcl_status vx_signatures_query(cl_program program, vx_text *text);
voxcl_status vx_signatures_parse(vx_signatures *signatures, const char *text);
void vx_signatures_free(vx_signatures *signatures);

/* OpenCL C's name for a type: "uchar" for VOXCL_UINT8. */
const char *vx_cl_type_name(voxcl_type type);

#endif
