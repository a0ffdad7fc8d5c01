/* The one fault that lies in wait, and what has been seen of each kind of call. */
#ifndef TEST_FAULT_H
#define TEST_FAULT_H

#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Each trial then takes several times as long, so fewer are made. */
#ifdef __SANITIZE_ADDRESS__
#define SANITIZED true
#else
#define SANITIZED false
#endif

typedef struct kind {
    const char *name;
    bool of_driver;
    atomic_long calls; /* since the fault was armed */
    atomic_long strikes;
} kind;

/* A lost command is one that the driver accepts and then does not carry out. */
extern kind host_allocation, new_thread, lost_command;

/* Those three, and then each OpenCL function. NULL past the last. In calls.c. */
kind *kind_at(size_t index);

typedef struct fault {
    kind *kind;
    long number; /* from 1 */

    /* A passing fault is a lack of resources, which the library may work around. After a lasting
     * one, every call to the driver fails, or else every call of its kind. */
    bool lasting;
} fault;

enum {
    PASSING_CODE = CL_OUT_OF_RESOURCES,
    LASTING_CODE = CL_INVALID_OPERATION,
};

static inline cl_int code_of(const fault *f)
{
    return f->lasting ? LASTING_CODE : PASSING_CODE;
}

void arm(fault f);

/* True if the fault has struck. */
bool disarm(void);

/* Counts a call, and gives the code with which it is to fail, or 0. */
cl_int strike(kind *k);

/* Lets kernels run again behind a lost command. In calls.c. */
void mend_queues(void);

/* Blocks of memory and mappings that the library holds. In host.c. */
long host_blocks(void);

/* Each of these puts itself over what `table` holds. */
void install_faults(cl_icd_dispatch *table);
void install_remembered_builds(cl_icd_dispatch *table);

#endif
