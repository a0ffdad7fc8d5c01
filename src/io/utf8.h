/* Characters in text of unknown origin. */
#ifndef VX_IO_UTF8_H
#define VX_IO_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The character at `*cursor`, which moves past it. A byte that is not UTF-8 is taken as Latin-1. */
uint32_t vx_utf8_next(const char **cursor);

/* Writes a character as UTF-8, and gives its length. */
size_t vx_utf8_put(char bytes[4], uint32_t character);

#endif
