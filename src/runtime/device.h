/* What the runtime keeps of each platform and device. */
#ifndef VX_RUNTIME_DEVICE_H
#define VX_RUNTIME_DEVICE_H

#include "runtime/driver.h"

typedef struct vx_platform {
    voxcl_platform_info info;
    cl_platform_id id;
    bool is_pocl, is_nvidia;
    cl_int refusal; /* to list its devices */
} vx_platform;

struct voxcl_device {
    voxcl_device_info info;
    cl_device_id id;
    const vx_platform *platform;
    bool usable; /* it is available and has a compiler */
    VX_LIST(voxcl_device_property) properties;
};

/* These fill in all that the driver can tell. They fail only if the host's memory runs out, and
 * what they have filled in needs freeing even then. */
voxcl_status vx_platform_query(vx_platform *platform);
voxcl_status vx_device_query(voxcl_device *device);
void vx_platform_free(vx_platform *platform);
void vx_device_free(voxcl_device *device);

#endif
