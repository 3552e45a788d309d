/* Checking a script on bytecode. */
#ifndef AJ_TESTS_SUPPORT_CHECKS_H
#define AJ_TESTS_SUPPORT_CHECKS_H

#include "tests/support/payoffs.h"

/* `gamma` is an input's name, or NULL. The seed also picks the sampler. */
static inline aj_check *check_script(const char *script, const char *gamma, uint64_t paths,
                                     uint64_t seed) {
    aj_compile_options compile = on_backend("bytecode");
    aj_run_options run = aj_run_defaults();
    run.seed = seed;
    run.sampler = (aj_sampler)(seed % 3);
    run.threads = 1;
    aj_check_options options = {sizeof options, &compile, &run, paths, &gamma, gamma != NULL};
    aj_tape *tape = tape_of(script);
    aj_error error;
    aj_check *check = aj_check_run(tape, &options, &error);
    aj_tape_free(tape);
    assert_succeeds(check, error);
    return check;
}

#endif
