/* What the GPU tests share. */
#ifndef AJ_TESTS_GPU_SUBJECT_H
#define AJ_TESTS_GPU_SUBJECT_H

#include "backends/backend.h"
#include "tests/support/testing.h"

static inline void skip_unless_available(const char *backend) {
    aj_backend_info info = aj_backend_probe(backend, 0);
    if (!info.available) {
        print_message("%s\n", info.detail);
        skip();
    }
}

static inline aj_kernel *try_compile(const char *backend, const aj_tape *tape, aj_error *error) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    return aj_compile(tape, &options, error);
}

/* max(spot exp(z) - 1, 0) */
static inline aj_tape *call_option(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value spot = aj_input(tape, "spot", 1);
    aj_output(tape, "call", aj_max(aj_sub(aj_mul(spot, aj_exp(aj_normal(tape))), 1), 0));
    return tape;
}

/* The value on 1,000 paths, or NaN with an error. */
static inline double try_price(const aj_kernel *kernel, aj_error *error) {
    aj_run_options options = aj_run_defaults();
    options.paths = 1000;
    aj_result *result = kernel ? aj_run(kernel, &options, error) : NULL;
    double value = result ? aj_result_value_at(result, 0).value : NAN;
    aj_result_free(result);
    return value;
}

static inline double try_compile_and_price(const char *backend, const aj_tape *tape,
                                           aj_error *error) {
    aj_kernel *kernel = try_compile(backend, tape, error);
    double value = try_price(kernel, error);
    aj_kernel_free(kernel);
    return value;
}

#endif
