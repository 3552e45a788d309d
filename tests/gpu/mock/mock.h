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

/* A "cubin" is its own size in bytes, and then a shared object. */
typedef struct mock_cubin {
    size_t size;
    char object[];
} mock_cubin;

/* The driver's controls. Calls to the function that MOCK_CUDA_FAILS names always fail, too. */
typedef struct mock_controls {
    long fail_in;  /* counts down the calls that can fail; the one that reaches 0 does */
    long held;     /* retained and pushed contexts, modules, streams and allocations */
    long launches; /* so far */
    size_t memory; /* what the device says it has */
    size_t largest_allocation;
} mock_controls;

MOCK_API mock_controls *mock_cuda(void);

#endif
