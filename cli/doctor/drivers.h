/* The drivers that the OpenCL loader is told of. It passes over a broken one in silence. */
#ifndef CLI_DOCTOR_DRIVERS_H
#define CLI_DOCTOR_DRIVERS_H

#include "finding.h"

enum {
    MOST_DRIVERS = 32,
};

typedef struct driver_list {
    char folder[1024];
    char paths[MOST_DRIVERS][1024]; /* each of an .icd file, or of a library */
    size_t count;
} driver_list;

/* Looks where the loaders of ocl-icd and of Khronos do. It loads nothing. */
void drivers_find(driver_list *list);

/* Loads one of them. */
finding driver_examine(const char *path);

#endif
