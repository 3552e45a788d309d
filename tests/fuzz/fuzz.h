/* What the harnesses share. Each is one function, which libFuzzer or replay.c calls. */
#ifndef AJ_TESTS_FUZZ_H
#define AJ_TESTS_FUZZ_H

#include <adjoin/adjoin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define insist(condition)                                                                          \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition), abort()))

/* Bad input is the caller's fault, and the error says why. */
static inline void insist_refused(const aj_error *error) {
    insist(error->status == AJ_INVALID && error->message[0]);
}

/* A tape that was accepted must compile and run, or fail cleanly. */
static inline void exercise(const aj_tape *tape, const char *backend) {
    if (aj_tape_nodes(tape) > 2000 || aj_tape_inputs(tape) * aj_tape_outputs(tape) > 2000)
        return;
    aj_compile_options compiling = aj_compile_defaults();
    compiling.backend = backend;
    aj_run_options running = aj_run_defaults();
    running.paths = 2;
    running.threads = 1;
    aj_error error = {0};
    aj_kernel *kernel = aj_compile(tape, &compiling, &error);
    aj_result *result = kernel ? aj_run(kernel, &running, &error) : NULL;
    insist(result || (error.status && error.status != AJ_NO_MEMORY && error.message[0]));
    aj_result_free(result);
    aj_kernel_free(kernel);
}

#endif
