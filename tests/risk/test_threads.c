/* The same bits at any thread count, and kernels shared between threads. CI also runs this under
 * ThreadSanitizer. */
#include "backends/backend.h"
#include "tests/support/testing.h"

#include <pthread.h>

enum { CALLERS = 4 };

/* Its square root needs the guarded kernel, which the threads then race to compile. They
 * race to solve for its vol too. */
static aj_tape *walk(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value variance = aj_input(tape, "variance", 0.09), vol = aj_number(1), x = aj_number(0);
    aj_solve_begin(tape, "vol", &vol, 1);
    aj_solve_match(tape, aj_mul(vol, vol), variance);
    aj_solve_end(tape, &vol, 1);
    for (int step = 0; step < 10; step++)
        x = aj_add(x, aj_mul(vol, aj_normal(tape)));
    aj_output(tape, "y", aj_sqrt(aj_add(aj_max(x, 0), aj_max(aj_sub(x, 1), 0))));
    return tape;
}

typedef struct caller {
    const aj_tape *tape;
    const aj_kernel *shared;
    aj_compile_options compile;
    aj_run_options run;
    aj_estimate figures[2][2]; /* from the shared kernel and from its own; value and Greek */
} caller;

static void *call(void *argument) {
    caller *c = argument;
    aj_kernel *own = aj_compile(c->tape, &c->compile, NULL);
    for (int k = 0; k < 2; k++) {
        aj_result *result = aj_run(k ? own : c->shared, &c->run, NULL);
        c->figures[k][0] = result ? aj_result_value_at(result, 0) : (aj_estimate){NAN, NAN};
        c->figures[k][1] = result ? aj_result_greek_at(result, 0, 0) : (aj_estimate){NAN, NAN};
        aj_result_free(result);
    }
    aj_kernel_free(own);
    return NULL;
}

static void race(const char *backend, aj_sampler sampler) {
    aj_tape *tape = walk();
    caller first = {.tape = tape, .compile = aj_compile_defaults(), .run = aj_run_defaults()};
    caller callers[CALLERS];
    first.compile.backend = backend;
    first.compile.mode = AJ_TANGENT;
    first.run.paths = 5003;
    first.run.sampler = sampler;
    aj_error error;
    aj_kernel *shared = aj_compile(tape, &first.compile, &error);
    assert_succeeds(shared, error);
    first.shared = shared;
    pthread_t threads[CALLERS];
    for (int t = 0; t < CALLERS; t++) {
        callers[t] = first;
        callers[t].run.threads = 1 + 2 * t;
        assert_int_equal(pthread_create(&threads[t], NULL, call, &callers[t]), 0);
    }
    for (int t = 0; t < CALLERS; t++)
        pthread_join(threads[t], NULL);
    assert_true(callers[0].figures[0][1].value > 0);
    for (int t = 0; t < CALLERS; t++)
        for (int k = 0; k < 2; k++)
            assert_memory_equal(callers[t].figures[k], callers[0].figures[0],
                                sizeof first.figures[0]);
    aj_kernel_free(shared);
    aj_tape_free(tape);
}

TEST(threads_change_no_bit) {
    for (size_t b = 0; aj_backend_at(b); b++) {
        const aj_backend *backend = aj_backend_at(b);
        if (backend->is_gpu || !backend->probe(0).available)
            continue;
        for (aj_sampler sampler = AJ_PHILOX; sampler <= AJ_SOBOL; sampler++)
            race(backend->name, sampler);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
