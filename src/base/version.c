#include <voxcl/core.h>

const char *voxcl_version(void)
{
    return VOXCL_VERSION;
}
