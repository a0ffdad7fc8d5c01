/* The references that the library holds to OpenCL objects, and what it does wrong with them. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include <CL/cl.h>

/* `maker` is static text. NULL is not an object. */
void ledger_retain(const void *object, const char *maker);

typedef struct mapping {
    cl_command_queue queue;
    cl_mem memory;
    void *map;
} mapping;

/* With the last reference, gives the mapping that the library tried in vain to end, if any. */
mapping ledger_release(const void *object);

/* OpenCL leaves it undefined what a kernel does with memory that is mapped for writing. */
void ledger_map(cl_mem memory, cl_map_flags flags);
void ledger_unmap(cl_mem memory);
void ledger_refuse_unmap(mapping m);
void ledger_give_to_kernel(const void *argument);

/* An event that has ended with `code`, and the code of one, or 0. */
void ledger_fail(cl_event event, cl_int code);
cl_int ledger_failure(cl_event event);

/* The first misuse or the maker of a leaked object, or NULL. Then forgets everything. */
const char *ledger_close(void);

#endif
