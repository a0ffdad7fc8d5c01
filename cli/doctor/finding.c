#include "finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

finding found(verdict outcome, const char *format, ...)
{
    finding result = {.verdict = outcome};
    va_list args;
    va_start(args, format);
    vsnprintf(result.text, sizeof result.text, format, args);
    va_end(args);
    return result;
}

void finding_add(finding *to, const char *format, ...)
{
    const size_t length = strlen(to->text);
    va_list args;
    va_start(args, format);
    vsnprintf(to->text + length, sizeof to->text - length, format, args);
    va_end(args);
}
