/* What the mock's two halves share, and what tests read and set through ctypes. It serves one
 * thread at a time, but for the counters. */
#ifndef TEST_CUDA_MOCK_H
#define TEST_CUDA_MOCK_H

#include <stdatomic.h>
#include <stdbool.h>

enum {
    MOCK_DEVICES = 2,
    MOCK_SHARED_DEVICE = 1, /* the one whose UUID the OpenCL device has */
    MOCK_GRANULARITY = 64 << 10,
};

extern atomic_long mock_live;     /* allocations, address ranges, mappings and imports */
extern atomic_long mock_created;  /* exportable allocations, ever */
extern atomic_long mock_contexts; /* OpenCL's, ever */
extern atomic_long mock_device_bytes, mock_host_bytes; /* copied within devices, and over the bus */
extern atomic_long mock_misuses;   /* calls that a real driver refuses or leaves undefined */
extern atomic_long mock_countdown; /* of calls until one fails; 0 for none */
extern atomic_long mock_is_old;    /* the OpenCL driver lacks the extension's functions */

/* Whether this call is the one to fail. */
bool mock_strikes(void);

/* Reports and counts a misuse unless `condition` holds, and gives that. */
bool mock_expect(bool condition, const char *what);

void mock_uuid(int device, unsigned char uuid[16]);

#endif
