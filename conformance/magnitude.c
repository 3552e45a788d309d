/* The magnitude of each output, over a few paths. */
#include "engine/tape/magnitude.h"
#include "conformance/conformance.h"

enum { SAMPLED_PATHS = 32 };

static void add_path(aj_check *check, const double *values, double *magnitudes) {
    const aj_program *program = &check->tape->program;
    aj_find_magnitudes(program, values, magnitudes);
    for (size_t o = 0; o < program->results.count; o++)
        check->magnitudes[o] += magnitudes[program->results.items[o]] / SAMPLED_PATHS;
}

bool aj_measure_magnitudes(aj_check *check, aj_error *error) {
    const aj_tape *tape = check->tape;
    aj_run_options philox = aj_run_defaults();
    philox.seed = check->run.seed;
    aj_stream stream;
    if (!aj_stream_open(&stream, tape, &philox, error))
        return false;
    aj_arena arena = {0};
    double *draws = aj_arena_array(&arena, aj_tape_draws(tape), double);
    double *values = aj_arena_array(&arena, aj_tape_nodes(tape), double);
    double *magnitudes = aj_arena_array(&arena, aj_tape_nodes(tape), double);
    bool ok = !arena.failed;
    for (uint64_t path = 0; ok && path < SAMPLED_PATHS; path++) {
        aj_stream_sample(&stream, 0, path, draws);
        aj_program_evaluate(&check->of_path->program, (aj_leaves){check->inputs, draws}, values);
        add_path(check, values, magnitudes);
    }
    aj_arena_free(&arena);
    aj_stream_close(&stream);
    return ok || aj_fail_memory(error);
}
