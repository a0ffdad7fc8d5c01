/* The words of `voxcl run` as lazy images and tables. Building a chain checks it and does no work.
 */
#ifndef CLI_CHAIN_H
#define CLI_CHAIN_H

#include "console.h"

/* It gives an image or a table. */
typedef struct cli_step {
    const char *op;
    voxcl_image *image;
    voxcl_table *table;
    bool is_used; /* saved, or taken by a later step */
} cli_step;

typedef struct cli_output {
    const char *path;
    const cli_step *source;
} cli_output;

typedef struct named_step {
    const char *name;
    cli_step *step;
} named_step;

typedef struct cli_chain {
    cli_step input;
    cli_step *steps;
    cli_output *outputs;
    named_step *names;
    size_t step_count, output_count, name_count;
    cli_step *image, *table; /* the current image and the latest table */
} cli_chain;

/* `words` ends with NULL, and must outlive the chain. Free the chain even on failure. */
exit_status chain_build(cli_chain *chain, voxcl_image *input, char *const *words, size_t count);
void chain_free(cli_chain *chain);

#endif
