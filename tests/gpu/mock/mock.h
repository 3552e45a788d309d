/* Stand-ins for libcuda and libnvrtc, which run the real cuda backend and its real kernels on the
 * host. They abort on a call that the driver's documentation forbids. */
#ifndef AJ_TESTS_GPU_MOCK_H
#define AJ_TESTS_GPU_MOCK_H

#include "backends/cuda/api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOCK_API __attribute__((visibility("default")))
#define MOCK_REQUIRE(condition)                                                                    \
    ((condition) ? (void)0 : (fprintf(stderr, "%s: not %s\n", __func__, #condition), abort()))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): this declares */
#define MOCK_DECLARE(name, parameters) MOCK_API unsigned name parameters;
AJ_CUDA_FUNCTIONS(MOCK_DECLARE)
AJ_NVRTC_FUNCTIONS(MOCK_DECLARE)

/* A "cubin", or "PTX", is this head and then a shared object. */
typedef struct mock_cubin {
    size_t size, is_ptx;
    char object[];
} mock_cubin;

enum { MOCK_MULTIPROCESSORS = 16, MOCK_BLOCKS_EACH = 4, MOCK_LOGGED = 64 };

/* The driver's controls. Calls to the function that MOCK_CUDA_FAILS names always fail, too. */
typedef struct mock_controls {
    long fail_in; /* counts down the calls that can fail; the one that reaches 0 does */
    long held;    /* retained and pushed contexts, modules, streams and allocations */
    long launches, allocations, contexts; /* made so far */
    size_t memory;                        /* what the device has */
    size_t taken;                         /* of that, by others */
    size_t hidden;                        /* of the rest, which it calls free but will not give */
    size_t allocated, most_allocated;
    int architecture, fp64_ratio;
    unsigned path_microseconds;        /* that each launch of the paths takes at least */
    unsigned path_blocks[MOCK_LOGGED]; /* of the first of those */
    size_t path_launches;
    size_t uploaded, downloaded; /* bytes */
} mock_controls;

#define MOCK_DEFAULTS .memory = (size_t)1 << 30, .architecture = 90, .fp64_ratio = 2

MOCK_API mock_controls *mock_cuda(void);

#endif
