#include "conformance/magnitude.h"

#include "conformance/conformance.h"

enum { SAMPLED_PATHS = 32 };

static double inherited(const aj_program *program, const aj_node *node, double result,
                        const double *values, const double *magnitudes) {
    if (!node->count || node->op == AJ_OP_CALL)
        return 0;
    const aj_id *operands = aj_operands(program, node);
    aj_id a = operands[0], b = operands[node->count > 1];
    switch (node->op) {
    case AJ_OP_ADD:
    case AJ_OP_SUB: return fmax(magnitudes[a], magnitudes[b]);
    case AJ_OP_MUL: return fmax(magnitudes[a] * fabs(values[b]), fabs(values[a]) * magnitudes[b]);
    case AJ_OP_DIV: return fmax(magnitudes[a], fabs(result) * magnitudes[b]) / fabs(values[b]);
    case AJ_OP_EXP: return result * magnitudes[a];
    case AJ_OP_LOG: return magnitudes[a] / values[a];
    case AJ_OP_ATAN: return magnitudes[a] / (1 + values[a] * values[a]);
    case AJ_OP_SQRT: return magnitudes[a] / (2 * result);
    case AJ_OP_MAX:
    case AJ_OP_MIN: return magnitudes[result == values[a] ? a : b];
    case AJ_OP_SELECT: return magnitudes[operands[values[a] > 0 ? 1 : 2]];
    case AJ_OP_FIND:
    case AJ_OP_COEFFICIENT: return 0;
    case AJ_OP_READ:
        return magnitudes[aj_operands(program, &program->nodes.items[a])[(size_t)values[b]]];
    default: return magnitudes[a];
    }
}

void aj_find_magnitudes(const aj_program *program, const double *values, double *magnitudes) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        double from = inherited(program, &program->nodes.items[i], values[i], values, magnitudes);
        magnitudes[i] = fmax(isfinite(from) ? from : 0, isfinite(values[i]) ? fabs(values[i]) : 0);
    }
}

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
