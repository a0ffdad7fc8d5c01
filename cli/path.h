/* Questions about the names of files. */
#ifndef CLI_PATH_H
#define CLI_PATH_H

#include <stdbool.h>

/* In any letter case. */
bool path_ends_with(const char *path, const char *ending);

/* Whether two paths lead to one file, which need not exist yet. */
bool same_destination(const char *a, const char *b);

#endif
