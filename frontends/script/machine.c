#include "frontends/script/machine.h"

#include <math.h>

void aj_machine_set_error(machine *m, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    aj_source_refuse(&m->frame->function->unit->source, m->frame->at->at, &m->error, format,
                     arguments);
    va_end(arguments);
}

/* The tape's message names each op that the failure lies in, so an op only passes the failure up.
 * The top level then gives its own place, with the column and caret that the tape does not know. */
bool aj_machine_recorded(machine *m) {
    if (m->error.status)
        return false;
    if (aj_tape_ok(m->tape, NULL))
        return true;
    if (m->frame->call)
        return false;
    aj_error failure;
    aj_tape_ok(m->tape, &failure);
    if (failure.status != AJ_INVALID)
        return aj_fail_as(&m->error, &failure);
    return aj_machine_refuse(m, "%s", aj_tape_cause(m->tape));
}

static bool refuse_steps(machine *m) {
    return aj_machine_refuse(m, "the script is past the limit of %d steps", AJ_MAX_SCRIPT_STEPS);
}

bool aj_machine_spend(machine *m, uint64_t steps) {
    return (m->steps += steps) <= AJ_MAX_SCRIPT_STEPS || refuse_steps(m);
}

void aj_machine_drop(machine *m, size_t count) {
    while (count--)
        aj_machine_release(m, &m->stack.items[--m->stack.count]);
}

static inline bool push(machine *m, value pushed) {
    if (aj_push(&m->stack, pushed))
        return true;
    aj_machine_release(m, &pushed);
    return aj_fail_memory(&m->error);
}

static bool push_number(machine *m, double number) {
    return push(m, number_value(aj_number(number)));
}

bool aj_machine_yield(machine *m, size_t taken, value result) {
    aj_machine_drop(m, taken);
    return push(m, result);
}

void aj_machine_store(machine *m) {
    value *target = variable_at(m, m->frame->at->n);
    aj_machine_release(m, target);
    *target = m->stack.items[--m->stack.count];
}

static bool load(machine *m) {
    const function *code = m->frame->function;
    value loaded = *variable_at(m, m->frame->at->n);
    if (loaded.kind == ARRAY && loaded.storage)
        loaded.storage->holders++;
    if (loaded.kind != UNSET)
        return push(m, loaded);
    const variable *outer = code->variables.items[m->frame->at->n].outer;
    if (outer && outer->is_declared)
        return push(m, aj_machine_value(outer->value));
    return aj_machine_refuse(m, "'%s' is used before it is set%s", variable_name(m),
                             aj_script_hint(code, variable_name(m)).text);
}

static bool draw(machine *m, aj_value (*law)(aj_tape *)) {
    locate(m);
    return push(m, number_value(law(m->tape))) && aj_machine_recorded(m);
}

/* A loop cannot be left early but by `return`, so one that is too long is refused at once. */
static bool start_loop(machine *m) {
    double from, to;
    if (!aj_machine_need_whole(m, 1, "a loop's bound", &from) ||
        !aj_machine_need_whole(m, 0, "a loop's bound", &to))
        return false;
    if (to - from > AJ_MAX_SCRIPT_STEPS)
        return refuse_steps(m);
    if (from < to && fmax(-from, to) > 0x1p53)
        return aj_machine_refuse(m, "a loop's bound is past the limit of 2^53");
    peek(m, 1)->number = aj_number(from);
    peek(m, 0)->number = aj_number(to);
    return true;
}

static bool next_turn(machine *m, size_t *next) {
    double counter = peek(m, 1)->number.number++;
    if (counter < peek(m, 0)->number.number)
        return push_number(m, counter);
    aj_machine_drop(m, 2);
    *next = m->frame->at->n;
    return true;
}

/* Whether the condition on top of the stack holds. I_DECIDE has made sure that it is known. */
static bool holds(machine *m) { return (peek(m, 0)->number.number > 0) != peek(m, 0)->inverted; }

static bool branch(machine *m, size_t *next) {
    const instruction *at = m->frame->at;
    bool jumps = holds(m) == (at->opcode == I_OR);
    if (!jumps || at->opcode == I_JUMP_UNLESS)
        aj_machine_drop(m, 1);
    if (jumps)
        *next = at->n;
    return true;
}

static bool give_back(machine *m, size_t *next) {
    aj_return(m->frame->call, aj_machine_operand(peek(m, 0)));
    *next = SIZE_MAX;
    return true;
}

static inline bool step(machine *m, const instruction *at, size_t *next) {
    switch (at->opcode) {
    case I_NUMBER: return push_number(m, at->number);
    case I_LOAD: return load(m);
    case I_RESULT:
        return push(m, aj_machine_value(aj_call_result(m->frame->call))) && aj_machine_recorded(m);
    case I_INDEX: return aj_machine_index(m);
    case I_LIST:
    case I_PARTIALS: return aj_machine_list(m);
    case I_ADD:
    case I_SUB:
    case I_MUL:
    case I_DIV:
    case I_MAX:
    case I_MIN:
    case I_NEG:
    case I_EXP:
    case I_LOG:
    case I_SQRT:
    case I_ABS: return aj_machine_arithmetic(m);
    case I_FLOOR: return aj_machine_floor(m);
    case I_MODULO: return aj_machine_modulo(m);
    case I_POWER: return aj_machine_power(m);
    case I_NORMAL: return draw(m, aj_normal);
    case I_UNIFORM: return draw(m, aj_uniform);
    case I_NORMALS: return aj_machine_normals(m);
    case I_DRAWS: return push_number(m, (double)aj_tape_draws(m->tape));
    case I_FILL: return aj_machine_fill(m);
    case I_LEN: return aj_machine_len(m);
    case I_SUM: return aj_machine_sum(m);
    case I_WHERE:
    case I_PIECEWISE: return aj_machine_select(m);
    case I_APPLY: return aj_machine_apply(m, at->op, at->n);
    case I_CALL: return aj_machine_call(m, at->callee, at->n);
    case I_COMPARE: return aj_machine_compare(m);
    case I_DECIDE: return aj_machine_decide(m);
    case I_NOT: peek(m, 0)->inverted ^= true; return true;
    case I_AND:
    case I_OR:
    case I_JUMP_UNLESS: return branch(m, next);
    case I_JUMP: *next = at->n; return true;
    case I_FOR: return start_loop(m);
    case I_NEXT: return next_turn(m, next);
    case I_STORE: aj_machine_store(m); return true;
    case I_STORE_AT: return aj_machine_store_at(m);
    case I_NOTHING: return push(m, (value){.kind = UNSET});
    case I_INPUT: return aj_machine_input(m);
    case I_CONST: return aj_machine_const(m);
    case I_OUTPUT: return aj_machine_output(m);
    case I_REQUIRE: return aj_machine_require(m);
    case I_RETURN: return give_back(m, next);
    case I_NO_RETURN: break;
    }
    return aj_machine_refuse(m, "the op reaches its end without a 'return'");
}

static bool push_variables(machine *m, const function *code, const aj_call *call) {
    size_t parameters = call ? call->op->parameter_count : 0;
    m->steps += code->variables.count;
    for (size_t i = 0; i < code->variables.count; i++)
        if (!push(m, i < parameters ? aj_machine_value(call->arguments[i]) : (value){0}))
            return false;
    return true;
}

/* Libraries run before the main file, so any draw on the tape is theirs. */
static bool made_no_draw(machine *m) {
    return !aj_tape_draws(m->tape) ||
           aj_machine_refuse(m, "a file that another one uses can make draws only inside its ops");
}

bool aj_machine_execute(machine *m, const function *code, size_t length, aj_call *call) {
    frame *caller = m->frame, f = {.function = code, .base = m->stack.count, .call = call};
    bool is_library = !call && code->unit->is_library;
    bool ok = push_variables(m, code, call);
    m->frame = &f;
    for (size_t next = 0; ok && next < length;) {
        f.at = &code->code.items[next++];
        ok = aj_machine_spend(m, 1) && step(m, f.at, &next) && (!is_library || made_no_draw(m));
    }
    aj_machine_drop(m, m->stack.count - f.base);
    m->frame = caller;
    return ok;
}

void aj_machine_free(machine *m) {
    free(m->stack.items);
    free(m->traces.items);
    aj_match_free(&m->match);
}

static size_t through_last_const(const function *top) {
    size_t length = top->code.count;
    while (length && top->code.items[length - 1].opcode != I_CONST)
        length--;
    return length;
}

bool aj_script_run(aj_script *script, unit *file, const aj_market *market, bool consts_only) {
    machine m = {.tape = script->tape,
                 .steps = script->steps,
                 .script = script,
                 .file = file,
                 .consts_only = consts_only};
    size_t length = consts_only ? through_last_const(&file->top) : file->top.code.count;
    bool ok = aj_match_start(&m.match, market, &file->settings, &m.error) &&
              aj_machine_execute(&m, &file->top, length, NULL) && aj_tape_ok(m.tape, &m.error);
    script->steps = m.steps;
    aj_machine_free(&m);
    return ok || aj_fail_as(&script->error, &m.error);
}
