/* Microscopes' own formats and zip archives, which voxcl does not read, but can say how to. */
#ifndef VX_IO_FOREIGN_H
#define VX_IO_FOREIGN_H

#include "io/format.h"

/* Python's voxcl.read finds the plug-in's name at the end of the message, and then uses it. */
#define VX_BIOIO_WAY(plugin) "Python's voxcl.read does, after pip install bioio " plugin

/* Fails, naming the format and the way to read it, if the file is in one of them. */
voxcl_status vx_check_not_foreign(const char *path, const vx_head *head);

/* Adds that way to the message of a failure to open a slide or an LSM file. Most are TIFFs, and
 * many can be read as such. Gives `status`. */
voxcl_status vx_add_python_way(voxcl_status status, const char *path);

#endif
