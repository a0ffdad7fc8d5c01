/* The folders that a batch makes for its outputs. */
#ifndef CLI_FOLDERS_H
#define CLI_FOLDERS_H

/* Makes those that lead to `path`, on any thread. Writing to it says why, if they cannot be made.
 */
void folders_make(const char *path);

/* Removes those that were made and are still empty. No output may be under way. */
void folders_remove_empty(void);

#endif
