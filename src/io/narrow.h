/* Choosing the type in a file whose format cannot hold the image's own. */
#ifndef VX_IO_NARROW_H
#define VX_IO_NARROW_H

#include "io/format.h"

/* The narrowest of the format's types that holds any value of `type`; VOXCL_NO_TYPE if none. */
voxcl_type vx_type_that_holds(const vx_format *format, voxcl_type type);

/* The narrowest that holds all of `pixels`, or else `source_type`. Tells the user which. */
voxcl_status vx_narrow_type(const vx_format *format, const char *path, const vx_view *pixels,
                            voxcl_type source_type, voxcl_type *type);

#endif
