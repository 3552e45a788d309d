#include "frontends/script/machine/machine.h"

void aj_machine_set_error(machine *m, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    aj_source_refuse(&m->frame->function->unit->source, m->frame->at->at, &m->error, format,
                     arguments);
    va_end(arguments);
}

void aj_machine_doubt(machine *m, const char *format, ...) {
    enum { MOST = 64 };
    for (size_t i = 0; i < m->warned.count; i++)
        if (m->warned.items[i] == m->frame->at || i + 1 == MOST)
            return;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    locate(m);
    aj_tape_warn(m->tape, "ambiguous", message);
    if (!aj_push(&m->warned, m->frame->at))
        aj_tape_fail_memory(m->tape);
}

void aj_machine_doubt_labels(machine *m, const array *a, const char *what) {
    if (a->is_padded)
        aj_machine_doubt(m,
                         "only some paths added some of this array's labels, but %s finds them on "
                         "every path, as 0; keep a count or a running value of your own",
                         what);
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

bool aj_machine_pass_on(machine *m, const aj_error *error) {
    return error->status == AJ_INVALID ? aj_machine_refuse(m, "%s", error->message)
                                       : aj_fail_as(&m->error, error);
}

bool aj_machine_need_cell(machine *m, const value *cell) {
    return cell->kind != MISSING || aj_machine_refuse(m, "%s", cell->text);
}

bool aj_machine_need_no_bad_cell(machine *m, const value *cell) {
    bool is_bad = cell->kind == MISSING && aj_tells_of_bad_cell(cell->text);
    return !is_bad || aj_machine_need_cell(m, cell);
}

bool aj_machine_need_kind(machine *m, const value *given, value_kind kind, const char *what) {
    static const char *const wanted[] = {
        [NUMBER] = "a number", [DATE] = "a date",    [TENOR] = "a tenor",
        [TEXT] = "text",       [ARRAY] = "an array", [CONDITION] = "one condition"};
    return given->kind == kind || (aj_machine_need_cell(m, given) &&
                                   aj_machine_refuse(m, "%s must be %s, not %s", what, wanted[kind],
                                                     aj_value_describe(given).text));
}

bool aj_machine_spend(machine *m, uint64_t steps) {
    return (m->steps += steps) <= AJ_MAX_SCRIPT_STEPS ||
           aj_machine_refuse(m, "the script is past the limit of %d steps", AJ_MAX_SCRIPT_STEPS);
}

bool aj_machine_refuse_length(machine *m) {
    return aj_machine_refuse(m, "an array is past the limit of %d elements", AJ_MAX_SCRIPT_ARRAY);
}

static bool has_room(machine *m, size_t count) {
    return m->elements + count <= AJ_MAX_SCRIPT_ELEMENTS ||
           aj_machine_refuse(m, "the script's arrays are past the limit of %d elements in all",
                             AJ_MAX_SCRIPT_ELEMENTS);
}

bool aj_machine_reserve(machine *m, size_t count) {
    return (count <= AJ_MAX_SCRIPT_ARRAY || aj_machine_refuse_length(m)) && has_room(m, count) &&
           aj_machine_spend(m, count);
}

bool aj_machine_hold(machine *m, size_t count) {
    if (!has_room(m, count))
        return false;
    m->elements += count;
    return true;
}

void aj_machine_drop(machine *m, size_t count) {
    while (count--)
        aj_value_release(m, &m->stack.items[--m->stack.count]);
}

static inline bool push(machine *m, value pushed) {
    if (aj_push(&m->stack, pushed))
        return true;
    aj_value_release(m, &pushed);
    return aj_fail_memory(&m->error);
}

/* Most steps are this one, and copying a whole `value` into place would be slow. */
static inline bool push_scalar(machine *m, aj_value number) {
    if (!aj_reserve(&m->stack, m->stack.count + 1))
        return aj_fail_memory(&m->error);
    value *top = &m->stack.items[m->stack.count++];
    top->kind = NUMBER;
    top->is_label = false;
    top->number = number;
    return true;
}

static bool push_number(machine *m, double number) { return push_scalar(m, aj_number(number)); }

bool aj_machine_yield(machine *m, size_t taken, value result) {
    aj_machine_drop(m, taken);
    return push(m, result);
}

bool aj_machine_keep_top(machine *m, size_t taken) {
    return aj_machine_yield(m, taken, aj_machine_pop(m));
}

void aj_machine_store(machine *m) {
    value *target = variable_at(m, m->frame->at->n);
    aj_value_release(m, target);
    *target = aj_machine_pop(m);
}

value aj_machine_read(machine *m, uint32_t number) {
    value read = aj_value_share(variable_at(m, number));
    if (read.kind != UNSET)
        return read;
    const variable *outer = m->frame->function->variables.items[number].outer;
    return outer && outer->is_declared ? aj_value_share(&outer->value) : read;
}

bool aj_machine_need_unambiguous(machine *m) {
    const value *read = variable_at(m, m->frame->at->n);
    return read->kind != AMBIGUOUS ||
           aj_machine_refuse(m,
                             "'%s' %s, after the condition at line %d; only its numbers can differ "
                             "between paths",
                             variable_name(m), read->ambiguity.cause, read->ambiguity.line);
}

static bool load(machine *m) {
    const value *own = variable_at(m, m->frame->at->n);
    if (own->kind == NUMBER && !own->is_label)
        return push_scalar(m, own->number);
    value loaded = aj_machine_read(m, m->frame->at->n);
    if (loaded.kind != UNSET)
        return aj_machine_need_unambiguous(m) && push(m, loaded);
    return aj_machine_refuse(m, "'%s' is used before it is set%s", variable_name(m),
                             aj_script_hint(m->frame->function, variable_name(m)).text);
}

static bool draw(machine *m, aj_value (*law)(aj_tape *)) {
    locate(m);
    return push_scalar(m, law(m->tape)) && aj_machine_recorded(m);
}

/* For one operand or two, which are most often numbers. */
static inline bool each(machine *m, size_t count, machine_step on_values) {
    if (peek(m, 0)->kind == NUMBER && peek(m, count - 1)->kind == NUMBER)
        return on_values(m);
    return aj_machine_map(m, count, on_values);
}

static bool call_builtin(machine *m, const builtin *called) {
    return called->traits & IS_ELEMENTWISE ? aj_machine_map(m, m->frame->at->n, called->step)
                                           : called->step(m);
}

static bool apply(machine *m) {
    return aj_machine_apply(m, m->frame->at->op, m->frame->at->n, NULL);
}

static inline bool step(machine *m, const instruction *at, size_t *next) {
    switch (at->opcode) {
    case I_NUMBER: return push_number(m, at->number);
    case I_DATE: return push(m, date_value(aj_fixed_date(at->day)));
    case I_TENOR: return push(m, tenor_value(at->tenor));
    case I_TEXT: return push(m, text_value(at->text));
    case I_LOAD: return load(m);
    case I_RESULT: return aj_machine_result(m);
    case I_INDEX: return aj_machine_index(m);
    case I_SLICE: return aj_machine_slice(m);
    case I_ELEMENT: return aj_machine_element(m);
    case I_LIST: return aj_machine_list(m);
    case I_LABELLED: return aj_machine_labelled_list(m);
    case I_PARTIALS: return aj_machine_partials(m);
    case I_ADD:
    case I_SUB:
    case I_MUL:
    case I_DIV: return each(m, 2, aj_machine_arithmetic);
    case I_MAX:
    case I_MIN: return aj_machine_min_or_max(m);
    case I_NEG:
    case I_EXP:
    case I_LOG:
    case I_SQRT:
    case I_ABS: return each(m, 1, aj_machine_arithmetic);
    case I_MODULO: return each(m, 2, aj_machine_modulo);
    case I_POWER: return each(m, 2, aj_machine_power);
    case I_NORMAL: return draw(m, aj_normal);
    case I_UNIFORM: return draw(m, aj_uniform);
    case I_DRAWS: return push_number(m, (double)aj_tape_draws(m->tape));
    case I_BUILTIN: return call_builtin(m, at->builtin);
    case I_WHERE:
    case I_PIECEWISE: return aj_machine_map(m, 3, aj_machine_select);
    case I_APPLY: return aj_machine_map(m, at->n, apply);
    case I_CALL: return aj_machine_call(m, at->callee, at->n);
    case I_COMPARE: return each(m, 2, aj_machine_compare);
    case I_NOT: return aj_machine_map(m, 1, aj_machine_not);
    case I_AND:
    case I_OR: return aj_machine_left_operand(m, next);
    case I_JOIN: return aj_machine_join(m);
    case I_IF: return aj_machine_if(m, next);
    case I_ELSE: return aj_machine_else(m, next);
    case I_END_IF: return aj_machine_end_if(m);
    case I_JUMP: *next = at->n; return true;
    case I_FOR: return aj_machine_for(m);
    case I_NEXT: return aj_machine_next(m, next);
    case I_BREAK: return aj_machine_break(m, next);
    case I_STORE: return aj_machine_assign(m);
    case I_STORE_AT: return aj_machine_store_at(m);
    case I_NOTHING: return push(m, (value){.kind = UNSET});
    case I_INPUT: return aj_machine_input(m);
    case I_CONST: return aj_machine_const(m);
    case I_OUTPUT: return aj_machine_output(m);
    case I_REQUIRE: return aj_machine_require(m);
    case I_SOLVE: return aj_machine_solve(m);
    case I_MATCH: return aj_machine_match(m);
    case I_END_SOLVE: return aj_machine_end_solve(m, next);
    case I_PRINT: return aj_machine_print(m);
    case I_RETURN: return aj_machine_return(m, next);
    case I_NO_RETURN: break;
    }
    return aj_machine_refuse(m, "the op reaches its end without a 'return'");
}

static bool push_variables(machine *m, const function *code, const aj_call *call) {
    size_t parameters = call ? call->op->parameter_count : 0;
    m->steps += code->variables.count;
    for (size_t i = 0; i < code->variables.count; i++)
        if (!(i < parameters ? aj_machine_argument(m, i) : push(m, (value){UNSET})))
            return false;
    return true;
}

/* Libraries run before the main file, so any draw on the tape is theirs. */
static bool made_no_draw(machine *m) {
    return !aj_tape_draws(m->tape) ||
           aj_machine_refuse(m, "a file that another one uses can make draws only inside its ops");
}

bool aj_machine_execute(machine *m, const function *code, size_t length, aj_call *call) {
    frame *caller = m->frame,
          f = {.function = code, .at = code->code.items, .base = m->stack.count, .call = call};
    bool is_library = !call && code->unit->is_library;
    m->frame = &f;
    bool ok = aj_machine_open_body(m) && push_variables(m, code, call);
    for (size_t next = 0; ok && next < length;) {
        f.at = &code->code.items[next++];
        ok = aj_machine_spend(m, 1) && step(m, f.at, &next) && (!is_library || made_no_draw(m));
    }
    aj_machine_close_body(m);
    aj_value_release(m, &f.result);
    aj_machine_drop(m, m->stack.count - f.base);
    m->frame = caller;
    return ok;
}

void aj_machine_free(machine *m) {
    free(m->stack.items);
    free(m->traces.items);
    free(m->dates.items);
    free(m->warned.items);
    free(m->regions.items);
    aj_match_free(&m->match);
}

static size_t through_last_const(const function *top) {
    size_t length = top->code.count;
    while (length && top->code.items[length - 1].opcode != I_CONST)
        length--;
    return length;
}

static bool pass_market_warnings(machine *m) {
    aj_doubts doubts = {0};
    aj_match_doubt(&m->match, &doubts);
    aj_doubts_pass(&doubts, m->tape);
    bool ok = !doubts.arena.failed || aj_fail_memory(&m->error);
    aj_doubts_free(&doubts);
    return ok;
}

bool aj_script_run(aj_script *script, unit *file, const aj_market *market, bool consts_only) {
    machine m = {.tape = script->tape,
                 .steps = script->steps,
                 .script = script,
                 .file = file,
                 .consts_only = consts_only};
    size_t length = consts_only ? through_last_const(&file->top) : file->top.code.count;
    bool ok = aj_match_start(&m.match, market, &file->settings, &m.error) &&
              aj_machine_execute(&m, &file->top, length, NULL) && pass_market_warnings(&m) &&
              aj_tape_ok(m.tape, &m.error);
    script->steps = m.steps;
    aj_machine_free(&m);
    return ok || aj_fail_as(&script->error, &m.error);
}
