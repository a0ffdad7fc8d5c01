/* Running requests in the foreground: a progress bar for long work, and a prompt stop on Ctrl-C. */
#ifndef CLI_WORK_H
#define CLI_WORK_H

#include "console.h"

/* Starts and ends the watch over work on `count` files. */
void work_begin(size_t count);
void work_end(void);

/* These may be called from any thread between those two. */
exit_status work_run(voxcl_request *request);
void work_count_file(void);
bool work_is_interrupted(void);

/* Says so, and what became of the files. */
exit_status work_interrupted(void);

/* All of that, for one request. */
exit_status work_on(voxcl_request *request);

/* After an interrupt these two do not wait for a compile that it has left behind. */
void work_release_engine(voxcl_engine *engine);
_Noreturn void work_exit(exit_status status);

#endif
