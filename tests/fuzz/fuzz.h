/* What the fuzz targets share. Each runs in an empty folder of its own. */
#ifndef VX_TESTS_FUZZ_H
#define VX_TESTS_FUZZ_H

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* Each target has this. The bytes are its own to change, and a zero follows them. It says whether
 * the product accepted them. */
bool fuzz(char *bytes, size_t count);

/* The same for any bytes, in the target's folder. */
bool fuzz_copy(const void *bytes, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

#define require(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

bool fuzz_names_a_cause(const char *message);

/* Checks that the latest failure has a status and a message, clears it, and gives false. */
bool fuzz_refused(void);

void fuzz_write(const char *name, const void *bytes, size_t count);
void fuzz_empty_folder(void);

/* Whether OpenCL C or a parameter could name a file outside the target's folder. */
bool fuzz_reaches_outside(const char *code);

#endif
