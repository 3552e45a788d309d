/* Each node that goes into a held condition gets a twin, which reads constants in place of the
 * inputs. The select then goes by the twin of its condition. */
#include "conformance/held.h"

#include "risk/jumps/survey.h"

enum { IN_CONDITION = 1, IS_HELD = 2 };

static bool list_selects(aj_held *held, const aj_check *check) {
    aj_survey survey;
    bool ok = aj_survey_make(check->runner->tape, check->runner->wanted, &survey) &&
              aj_assign(&held->selects, &survey.accounted);
    aj_survey_free(&survey);
    return ok;
}

static void mark_nodes(aj_held *held, const aj_program *program) {
    for (size_t s = 0; s < held->selects.count; s++)
        held->marks[aj_jump_condition(program, held->selects.items[s])] = IN_CONDITION;
    aj_spread_backwards(program, AJ_BY_ANY_OPERAND, held->marks);
    for (size_t s = 0; s < held->selects.count; s++)
        held->marks[held->selects.items[s]] |= IS_HELD;
}

static bool takes_on_trust(const aj_program *program, const aj_marks *marks) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        unsigned effects = aj_condition_of(program, &program->nodes.items[i]).effects;
        bool is_trusted = effects & (AJ_SETS_SLOPE | AJ_MAY_HIDE_JUMP) && !(effects & AJ_JUMP);
        if (is_trusted && marks[i] & IN_CONDITION)
            return true;
    }
    return false;
}

/* ---- The tape ---- */

typedef struct copier {
    const aj_program *from;
    aj_program *to;
    const double *inputs;
    aj_id *names, *twins; /* by node; one that needs no twin is its own */
} copier;

static aj_id append_twin(const copier *c, aj_id id) {
    const aj_node *node = &c->from->nodes.items[id];
    if (node->op == AJ_OP_INPUT)
        return aj_program_append_constant(c->to, c->inputs[node->immediate]);
    aj_id twin = aj_program_append_like(c->to, c->from, id, c->twins);
    if (twin != AJ_NONE)
        c->to->nodes.items[twin].flags &= ~(unsigned)AJ_PARAMETRIC;
    return twin;
}

static bool copy_node(const copier *c, aj_id id, aj_marks marks) {
    aj_id copy = aj_program_append_like(c->to, c->from, id, c->names);
    if (copy == AJ_NONE)
        return false;
    if (marks & IS_HELD) {
        aj_id *condition = &c->to->operands.items[c->to->nodes.items[copy].first];
        *condition = c->twins[aj_jump_condition(c->from, id)];
    }
    bool needs_twin = marks & IN_CONDITION && c->from->nodes.items[id].flags & AJ_PARAMETRIC;
    c->names[id] = copy;
    c->twins[id] = needs_twin ? append_twin(c, id) : copy;
    return c->twins[id] != AJ_NONE;
}

/* `tape` is a copy of the check's, and gets a new program. */
static bool rewrite(aj_tape *tape, const aj_check *check, const aj_marks *marks) {
    const aj_program *from = &check->tape->program;
    aj_program_free(&tape->program);
    tape->program = (aj_program){.natives = tape->natives.items};
    aj_id *names = calloc(2 * from->nodes.count, sizeof *names);
    if (!names)
        return false;
    copier c = {from, &tape->program, check->inputs, names, names + from->nodes.count};
    bool ok = true;
    for (aj_id id = 0; ok && id < from->nodes.count; id++)
        ok = copy_node(&c, id, marks[id]);
    ok = ok && aj_program_append_results(&tape->program, from, names);
    free(names);
    return ok;
}

static bool compile(aj_held *held, const aj_check *check, aj_error *error) {
    aj_compile_options options = check->compile;
    options.precision = AJ_FP64;
    options.jumps = AJ_JUMPS_OFF;
    aj_tape *tape = aj_tape_copy(check->tape);
    if ((tape && rewrite(tape, check, held->marks)) || aj_fail_memory(error))
        held->kernel = aj_compile_on(check->runner->backend, tape, &options, error);
    aj_tape_free(tape);
    return held->kernel;
}

bool aj_held_open(aj_held *held, const aj_check *check, aj_error *error) {
    const aj_program *program = &check->tape->program;
    held->marks = calloc(program->nodes.count, sizeof *held->marks);
    if (!held->marks || !list_selects(held, check))
        return aj_fail_memory(error);
    mark_nodes(held, program);
    held->takes_on_trust = takes_on_trust(program, held->marks);
    return compile(held, check, error);
}

void aj_held_close(aj_held *held) {
    aj_kernel_free(held->kernel);
    free(held->selects.items);
    free(held->marks);
}

/* ---- Which Greeks have a jump term ---- */

void aj_find_jump_terms(aj_held *held, const aj_check *check, size_t input, bool *has_term) {
    enum { MOVES = 1, JUMPS = 2 };
    const aj_program *program = &check->tape->program;
    aj_marks *marks = held->marks;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        bool is_bumped = node->immediate == input || node->immediate == check->mirrors[input];
        marks[i] = node->op == AJ_OP_INPUT && is_bumped ? MOVES : 0;
    }
    aj_spread_forwards(program, AJ_BY_ANY_OPERAND, marks);
    for (size_t s = 0; s < held->selects.count; s++) {
        aj_id select = held->selects.items[s];
        marks[select] |= marks[aj_jump_condition(program, select)] & MOVES ? JUMPS : 0;
    }
    aj_spread_forwards(program, AJ_BY_ANY_OPERAND, marks);
    for (size_t o = 0; o < program->results.count; o++)
        has_term[o] =
            aj_kernel_has_greeks(check->runner, o) && marks[program->results.items[o]] & JUMPS;
}
