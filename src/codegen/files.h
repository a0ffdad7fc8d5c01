/* The .cl files, which the build embeds. */
#ifndef VX_CODEGEN_FILES_H
#define VX_CODEGEN_FILES_H

#include "base/text.h"

typedef struct vx_kernel_file {
    const char *name; /* its path under src/ */
    const unsigned char *text;
} vx_kernel_file;

/* Ends with an empty entry. */
extern const vx_kernel_file vx_kernel_files[];

/* Adds `code` with each line `#include "name"` that names an embedded file replaced by that file.
 */
void vx_text_add_expanded(vx_text *text, const char *code);

#endif
