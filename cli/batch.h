/* What the parts of `voxcl batch` share. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include <stdatomic.h>

#include "request.h"

/* The work on one input, and what is left of it for the report. */
typedef struct batch_job {
    const char *input;
    char **words; /* the chain's, with this input's names in them; ends with NULL */
    char *trace;
    cli_chain chain;
    exit_status status;
    char *error, *plan;
    voxcl_report report;
} batch_job;

typedef struct batch {
    const arguments *args;
    char *const *words; /* as they were given */
    size_t word_count;
    batch_job *jobs;
    size_t count;
    voxcl_engine *engine;
    atomic_size_t next;
    double seconds;
} batch;

/* Fills in each job's words and trace. Refuses outputs that clash with each other or an input. */
exit_status batch_name_files(batch *b);

/* Whether `pattern`, after -o, is one table for all inputs. */
bool batch_gathers(const char *pattern);

/* Saves the gathered tables, prints the report and then the failures, and gives the exit status. */
exit_status batch_report(const batch *b);

#endif
