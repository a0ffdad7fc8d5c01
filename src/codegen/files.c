#include "codegen/files.h"

#include <string.h>

static bool starts(const char *line, const char *directive)
{
    return strncmp(line, directive, strlen(directive)) == 0;
}

static const vx_kernel_file *included_by(const char *line)
{
    static const char directive[] = "#include \"";
    if (!starts(line, directive))
        return NULL;
    const char *name = line + strlen(directive);
    const size_t length = strcspn(name, "\"");
    for (const vx_kernel_file *file = vx_kernel_files; file->name; file++)
        if (strlen(file->name) == length && strncmp(name, file->name, length) == 0)
            return file;
    return NULL;
}

/* A #line in a branch that is not taken does nothing, so after an include in a branch, each later
 * branch gets one too. The recursion is as deep as our own files nest. */
static void expand(vx_text *text, const char *name, const char *code) // NOLINT(misc-no-recursion)
{
    vx_text_printf(text, "#line 1 \"%s\"\n", name);
    bool may_be_skipped = false;
    for (int number = 1, depth = 0; *code; number++) {
        size_t length = strcspn(code, "\n");
        length += code[length] == '\n';
        const vx_kernel_file *file = included_by(code);
        depth += starts(code, "#if") - starts(code, "#endif");
        may_be_skipped |= file && depth > 0;
        if (file)
            expand(text, file->name, (const char *)file->text);
        else
            vx_text_add_bytes(text, code, length);
        if (file || (may_be_skipped && (starts(code, "#el") || starts(code, "#endif"))))
            vx_text_printf(text, "#line %d \"%s\"\n", number + 1, name);
        code += length;
    }
}

void vx_text_add_expanded(vx_text *text, const char *code)
{
    expand(text, "generated", code);
}
