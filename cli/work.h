/* Running a request in the foreground: a progress bar for long work, and a clean stop on Ctrl-C. */
#ifndef CLI_WORK_H
#define CLI_WORK_H

#include "console.h"

exit_status work_on(voxcl_request *request);

#endif
