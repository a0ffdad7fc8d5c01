#include "codegen/files.h"

#include <string.h>

static const vx_kernel_file *included_by(const char *line)
{
    static const char directive[] = "#include \"";
    if (strncmp(line, directive, strlen(directive)) != 0)
        return NULL;
    const char *name = line + strlen(directive);
    const size_t length = strcspn(name, "\"");
    for (const vx_kernel_file *file = vx_kernel_files; file->name; file++)
        if (strlen(file->name) == length && strncmp(name, file->name, length) == 0)
            return file;
    return NULL;
}

/* The recursion is as deep as our own files nest. */
static void expand(vx_text *text, const char *name, const char *code) // NOLINT(misc-no-recursion)
{
    vx_text_printf(text, "#line 1 \"%s\"\n", name);
    for (int number = 1; *code; number++) {
        size_t length = strcspn(code, "\n");
        length += code[length] == '\n';
        const vx_kernel_file *file = included_by(code);
        if (file) {
            expand(text, file->name, (const char *)file->text);
            vx_text_printf(text, "#line %d \"%s\"\n", number + 1, name);
        } else {
            vx_text_add_bytes(text, code, length);
        }
        code += length;
    }
}

void vx_text_add_expanded(vx_text *text, const char *code)
{
    expand(text, "generated", code);
}
