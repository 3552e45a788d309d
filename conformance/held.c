/* Each node that goes into a held condition gets a twin, which reads constants in place of the
 * inputs. The select then goes by the twin of its condition. A value across paths counts as an
 * input there. */
#include "conformance/held.h"

#include "risk/jumps/survey.h"

enum { IN_CONDITION = 1, IS_HELD = 2 };

static bool is_moving_quantile(const aj_stages *stages, size_t value) {
    return aj_value_node(stages, value)->op == AJ_OP_QUANTILE && stages->is_active[value];
}

bool aj_has_conditions_to_hold(const aj_check *check) {
    const aj_stages *stages = check->runner->stages;
    for (size_t k = 0; stages && k < stages->nodes.count; k++)
        if (is_moving_quantile(stages, k))
            return true;
    return aj_has_arcs(check->runner);
}

/* A sweep has selects past the tape's own, for the paths that a fit includes. */
static bool add_selects(aj_held *held, const aj_check *check, const aj_kernel *source) {
    aj_survey survey;
    bool ok = aj_survey_make(source->tape, source->wanted, &survey);
    for (size_t s = 0; ok && s < survey.accounted.count; s++)
        ok = survey.accounted.items[s] >= aj_tape_nodes(check->tape) ||
             aj_push(&held->nodes, survey.accounted.items[s]);
    aj_survey_free(&survey);
    return ok;
}

static bool add_values(aj_held *held, const aj_stages *stages) {
    for (size_t k = 0; k < stages->nodes.count; k++) {
        const aj_node *first = &stages->tape->program.nodes.items[aj_value_operand(stages, k, 0)];
        bool is_guarded_fit = aj_value_node(stages, k)->op == AJ_OP_FIT && first->flags & AJ_RANDOM;
        if ((is_guarded_fit || is_moving_quantile(stages, k)) &&
            !aj_push(&held->nodes, stages->nodes.items[k]))
            return false;
    }
    return true;
}

static bool list_nodes(aj_held *held, const aj_check *check) {
    const aj_kernel *source;
    for (size_t i = 0; (source = aj_greek_source(check->runner, i)); i++)
        if (!add_selects(held, check, source))
            return false;
    return !check->runner->stages || add_values(held, check->runner->stages);
}

static aj_id condition_of(const aj_program *program, aj_id held) {
    const aj_node *node = &program->nodes.items[held];
    return aj_has_trait(node->op, AJ_ACROSS) ? *aj_operands(program, node)
                                             : aj_jump_condition(program, held);
}

static void mark_nodes(aj_held *held, const aj_check *check) {
    for (size_t n = 0; n < held->nodes.count; n++)
        held->marks[condition_of(&check->tape->program, held->nodes.items[n])] = IN_CONDITION;
    aj_spread_backwards(&check->of_path->program, AJ_BY_ANY_OPERAND, held->marks);
    for (size_t n = 0; n < held->nodes.count; n++)
        held->marks[held->nodes.items[n]] |= IS_HELD;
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
    const aj_check *check;
    const aj_program *from;
    aj_tape *to;
    aj_id *names, *twins; /* by node; one that needs no twin is its own */
} copier;

static aj_id append_twin(const copier *c, aj_id id) {
    aj_program *to = &c->to->program;
    const aj_node *node = &c->check->of_path->program.nodes.items[id];
    if (node->op == AJ_OP_INPUT)
        return aj_program_append_constant(to, c->check->inputs[node->immediate]);
    aj_id twin = aj_program_append_like(to, c->from, id, c->twins);
    if (twin != AJ_NONE)
        to->nodes.items[twin].flags &= ~(unsigned)AJ_PARAMETRIC;
    return twin;
}

static aj_id append_held_quantile(const copier *c, aj_id id) {
    const aj_trial *settled = &c->check->settled;
    const aj_window *w = &settled->windows[aj_value_of_node(settled->stages, id)];
    aj_id operand = condition_of(c->from, id);
    aj_value x = {c->to, NAN, c->names[operand]}, twin = {c->to, NAN, c->twins[operand]};
    aj_value inside = aj_min(aj_sub(twin, w->span.low), aj_sub(w->span.high, twin));
    aj_value move = aj_select(inside, aj_div(aj_sub(x, twin), w->span.share), 0);
    aj_value mean = aj_expected(aj_add(move, w->quantile));
    return aj_tape_recording(c->to) ? mean.node : AJ_NONE;
}

static aj_id append_held(const copier *c, aj_id id) {
    aj_program *to = &c->to->program;
    if (c->from->nodes.items[id].op == AJ_OP_QUANTILE)
        return append_held_quantile(c, id);
    aj_id copy = aj_program_append_like(to, c->from, id, c->names);
    if (copy != AJ_NONE)
        to->operands.items[to->nodes.items[copy].first] = c->twins[condition_of(c->from, id)];
    return copy;
}

static bool copy_node(const copier *c, aj_id id, aj_marks marks) {
    c->names[id] = marks & IS_HELD ? append_held(c, id)
                                   : aj_program_append_like(&c->to->program, c->from, id, c->names);
    if (c->names[id] == AJ_NONE)
        return false;
    bool needs_twin = marks & IN_CONDITION && c->from->nodes.items[id].flags & AJ_PARAMETRIC;
    c->twins[id] = needs_twin ? append_twin(c, id) : c->names[id];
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
    copier c = {check, from, tape, names, names + from->nodes.count};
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
    if (!held->marks || !list_nodes(held, check))
        return aj_fail_memory(error);
    mark_nodes(held, check);
    held->takes_on_trust = takes_on_trust(program, held->marks);
    return compile(held, check, error);
}

void aj_held_close(aj_held *held) {
    aj_kernel_free(held->kernel);
    free(held->nodes.items);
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
    for (size_t n = 0; n < held->nodes.count; n++) {
        aj_id id = held->nodes.items[n];
        bool is_across = aj_has_trait(program->nodes.items[id].op, AJ_ACROSS);
        marks[id] |= marks[is_across ? id : condition_of(program, id)] & MOVES ? JUMPS : 0;
    }
    aj_spread_forwards(program, AJ_BY_ANY_OPERAND, marks);
    for (size_t o = 0; o < program->results.count; o++)
        has_term[o] =
            aj_kernel_has_greeks(check->runner, o) && marks[program->results.items[o]] & JUMPS;
}
