#include "conformance/inputs.h"

#include "engine/tape/conditions.h"

enum { MOST_CANDIDATES = 4 };

typedef struct survey {
    aj_check *check;
    const aj_program *program;
    aj_marks *marks;
    double *inputs, *draws, *values;
} survey;

static void clear_marks(const survey *s) {
    memset(s->marks, 0, s->program->nodes.count * sizeof *s->marks);
}

/* Where only some outputs get Greeks, the inputs of the others need no bumps. It goes by any
 * operand, so that a Greek which the compiler lost is still bumped. */
static void find_read_inputs(const survey *s) {
    if (aj_outputs_with_greeks(s->check) == s->program->results.count) {
        memset(s->check->is_read, true, aj_tape_inputs(s->check->tape));
        return;
    }
    for (size_t o = 0; o < s->program->results.count; o++)
        s->marks[s->program->results.items[o]] |= aj_kernel_has_greeks(s->check->runner, o);
    aj_spread_backwards(s->program, AJ_BY_ANY_OPERAND, s->marks);
    for (size_t i = 0; i < s->program->nodes.count; i++)
        if (s->program->nodes.items[i].op == AJ_OP_INPUT)
            s->check->is_read[s->program->nodes.items[i].immediate] = s->marks[i];
}

/* ---- Mirrors ---- */

/* Leaves the survey's inputs with `input`, and `other` unless it is the same, a little moved. */
static bool can_move_by(const survey *s, size_t input, size_t other, int sign) {
    const aj_check *check = s->check;
    double shift = sign * 0x1p-13 * fmax(fabs(aj_check_level(check, input)), 1e-6);
    memcpy(s->inputs, check->inputs, aj_tape_inputs(check->of_path) * sizeof *s->inputs);
    s->inputs[input] = check->inputs[input] + shift;
    s->inputs[other] = check->inputs[other] + shift;
    aj_error refusal;
    if (aj_kernel_accepts(check->runner, s->inputs, &refusal))
        return true;
    s->check->arena.failed |= refusal.status == AJ_NO_MEMORY;
    return false;
}

static bool can_move(const survey *s, size_t input, size_t other) {
    return can_move_by(s, input, other, 1) || can_move_by(s, input, other, -1);
}

/* Marks what goes into the first requirement that the survey's inputs break. */
static void mark_broken_requirement(const survey *s) {
    clear_marks(s);
    aj_program_evaluate(&s->check->of_path->program, (aj_leaves){s->inputs, s->draws}, s->values);
    for (size_t i = 0; i < s->program->nodes.count; i++) {
        const aj_node *node = &s->program->nodes.items[i];
        if (node->op == AJ_OP_REQUIRE && !(node->flags & AJ_RANDOM) && !(s->values[i] > 0)) {
            s->marks[i] = 1;
            break;
        }
    }
    aj_spread_backwards(s->program, AJ_BY_VALUE, s->marks);
}

/* An input that cannot move alone may move with another that the same requirement reads. */
static size_t mirror_of(const survey *s, size_t input) {
    if (can_move(s, input, input))
        return AJ_NOT_FOUND;
    mark_broken_requirement(s);
    size_t tried = 0;
    for (size_t i = 0; i < s->program->nodes.count && tried < MOST_CANDIDATES; i++) {
        const aj_node *node = &s->program->nodes.items[i];
        if (!s->marks[i] || node->op != AJ_OP_INPUT || node->immediate == input)
            continue;
        if (can_move(s, input, node->immediate))
            return node->immediate;
        tried++;
    }
    return AJ_NOT_FOUND;
}

bool aj_survey_inputs(aj_check *check, aj_error *error) {
    const aj_tape *tape = check->tape;
    size_t inputs = aj_tape_inputs(tape);
    aj_arena scratch = {0};
    survey s = {.check = check,
                .program = &tape->program,
                .marks = aj_arena_array(&scratch, aj_tape_nodes(tape), aj_marks),
                .inputs = aj_arena_array(&scratch, aj_tape_inputs(check->of_path), double),
                .draws = aj_arena_array(&scratch, aj_tape_draws(tape), double),
                .values = aj_arena_array(&scratch, aj_tape_nodes(tape), double)};
    check->is_read = aj_arena_array(&check->arena, inputs, bool);
    check->mirrors = aj_arena_array(&check->arena, inputs, size_t);
    bool ok = !scratch.failed && !check->arena.failed;
    if (ok)
        find_read_inputs(&s);
    for (size_t i = 0; ok && i < inputs; i++) {
        bool is_bumped = check->is_read[i] && (check->runner->wanted[i] || check->has_gammas[i]);
        check->mirrors[i] = is_bumped ? mirror_of(&s, i) : AJ_NOT_FOUND;
    }
    aj_arena_free(&scratch);
    return ok || aj_fail_memory(error);
}

void aj_shift_input(const aj_check *check, size_t input, double shift, double *inputs) {
    inputs[input] += shift;
    if (check->mirrors[input] != AJ_NOT_FOUND)
        inputs[check->mirrors[input]] += shift;
}

aj_estimate aj_joint_greek(const aj_check *check, const aj_result *result, size_t output,
                           size_t input) {
    aj_estimate greek = aj_result_greek_at(result, output, input);
    if (check->mirrors[input] == AJ_NOT_FOUND)
        return greek;
    aj_estimate mirrored = aj_result_greek_at(result, output, check->mirrors[input]);
    return (aj_estimate){greek.value + mirrored.value, greek.error + mirrored.error};
}
