/* Picking out the calls that come by a path through the library that no call before them took. */
#ifndef TEST_PATHS_H
#define TEST_PATHS_H

#include "fault.h"

/* While `on`, strike() passes each call to note_path. Turning it on forgets the last job's calls.
 */
void follow_paths(bool on);
void note_path(const kind *k, long number);

/* The first call after `number` that took a new path, or 0. */
long next_new_path(const kind *k, long number);

/* Makes every path new again. */
void forget_paths(void);

#endif
