/* Calls from a script into the op registry, and from the registry back into a script's ops. */
#include "frontends/script/machine/machine.h"

#include <math.h>

/* What a call costs in steps. Work on known numbers leaves no nodes for their limit to count. */
enum { CALL_STEPS = 10, KNOWN_OP_STEPS = 300, FEW_ARGUMENTS = 8, SHOWN_CALLERS = 1200 };

/* Applies `op` to the top `count` values. The caller frees `*result`, even on failure. */
static bool expand(machine *m, const aj_op *op, size_t count, aj_operand *result) {
    aj_operand few[FEW_ARGUMENTS];
    aj_operand *arguments = count <= FEW_ARGUMENTS ? few : malloc(count * sizeof *arguments);
    *result = aj_scalar(0);
    if (!arguments)
        return aj_fail_memory(&m->error);
    for (size_t i = 0; i < count; i++)
        arguments[i] = aj_machine_operand(peek(m, count - 1 - i));
    locate(m);
    aj_machine_guard(m);
    *result = aj_apply(m->tape, op, count ? arguments : NULL, count);
    if (arguments != few)
        free(arguments);
    return aj_machine_recorded(m) && aj_machine_spend(m, CALL_STEPS);
}

/* The same, and pushes the result above them. */
static bool push_result(machine *m, const aj_op *op, size_t count) {
    aj_operand result;
    bool ok = expand(m, op, count, &result);
    if (ok && !result.is_array)
        return aj_machine_yield(m, 0, number_value(result.value));
    aj_value *items = ok ? aj_machine_push_array(m, result.count) : NULL;
    if (items)
        memcpy(items, result.items, result.count * sizeof *items);
    aj_operand_free(result);
    return items;
}

static size_t elements_in(machine *m, size_t count) {
    size_t elements = 0;
    for (size_t depth = 0; depth < count; depth++)
        elements += aj_machine_operand(peek(m, depth)).count;
    return elements;
}

/* Applies the op again, to nodes, so that the tape shows how its result came not to be finite. */
static bool trace_result(machine *m, const aj_op *op, size_t count) {
    double number = m->stack.items[--m->stack.count].number.number;
    for (size_t depth = 0; depth < count; depth++)
        if (peek(m, depth)->kind == NUMBER && !peek(m, depth)->number.tape)
            peek(m, depth)->number = aj_constant(m->tape, peek(m, depth)->number.number);
    if (!push_result(m, op, count))
        return false;
    return peek(m, 0)->kind != NUMBER || aj_machine_trace(m, peek(m, 0)->number, number);
}

/* Known arguments go in as plain numbers even where they are nodes too, so the result is known. */
static bool push_known_result(machine *m, const aj_op *op, size_t count) {
    double number = 0;
    bool is_traced = m->traces.count;
    for (size_t depth = 0; is_traced && depth < count; depth++)
        is_traced =
            peek(m, depth)->kind == NUMBER && aj_machine_known(m, peek(m, depth)->number, &number);
    if (!is_traced)
        return push_result(m, op, count);
    for (size_t i = 0; i < count; i++) {
        aj_machine_known(m, peek(m, count - 1)->number, &number);
        if (!aj_machine_yield(m, 0, number_value(aj_number(number))))
            return false;
    }
    return push_result(m, op, count) && aj_machine_keep_top(m, count);
}

bool aj_machine_apply(machine *m, const aj_op *op, size_t count) {
    size_t nodes = aj_tape_nodes(m->tape), elements = elements_in(m, count);
    if (!aj_machine_spend(m, elements) || !aj_machine_flatten(m, count) ||
        !push_known_result(m, op, count))
        return false;
    if (aj_tape_nodes(m->tape) == nodes) {
        const value *result = peek(m, 0);
        bool is_known = result->kind == NUMBER && !result->number.tape;
        bool needs_trace = is_known && !isfinite(result->number.number);
        if (!aj_machine_spend(m, KNOWN_OP_STEPS + CALL_STEPS * elements))
            return false;
        if (needs_trace && !trace_result(m, op, count))
            return false;
    }
    return aj_machine_keep_top(m, count);
}

static void note_caller(machine *m, const definition *callee) {
    size_t used = strlen(m->error.message);
    const source *file = &m->frame->function->unit->source;
    place at = m->frame->at->at;
    if (m->error.status == AJ_INVALID && (used < SHOWN_CALLERS || !m->frame->call))
        aj_format(m->error.message + used, sizeof m->error.message - used,
                  "\n%s:%d:%d: in this call of %s", file->path, at.line, aj_source_column(file, at),
                  callee->op.name);
}

/* An operand is copied on its way out of the registry, so an array would cost its length on every
 * call. With no rule to read them, arrays go round it: the op takes its arguments from just under
 * its own variables on the stack, and leaves an array that it returns in `m->returned`. */
static bool push_shared_result(machine *m, const aj_op *op, size_t count) {
    aj_operand number;
    bool ok = expand(m, op, count, &number);
    value result = m->returned.kind == ARRAY ? m->returned : number_value(number.value);
    m->returned.kind = UNSET;
    return aj_machine_yield(m, 0, result) && ok;
}

static bool shares_arrays(const machine *m) {
    return ((const invocation *)m->frame->call->data)->shares_arrays;
}

value aj_machine_argument(machine *m, size_t number) {
    const aj_call *call = m->frame->call;
    if (!shares_arrays(m))
        return aj_machine_value(call->arguments[number]);
    return aj_machine_share(&m->stack.items[m->frame->base - call->op->parameter_count + number]);
}

bool aj_machine_hand_back(machine *m, value *result) {
    if (result->kind == ARRAY && shares_arrays(m)) {
        m->returned = aj_machine_share(result);
        aj_return(m->frame->call, aj_scalar(0));
        return true;
    }
    if (result->kind == ARRAY && !aj_array_flatten(m, &result->array))
        return false;
    aj_return(m->frame->call, aj_machine_operand(result));
    return true;
}

/* The op runs on this machine, so that one count of steps covers every call however deep. */
bool aj_machine_call(machine *m, const definition *callee, size_t count) {
    invocation here = {.definition = callee, .machine = m, .shares_arrays = !callee->op.rule};
    aj_op op = callee->op;
    op.data = &here;
    if (op.rule && !(aj_machine_spend(m, elements_in(m, count)) && aj_machine_flatten(m, count)))
        return false;
    if ((here.shares_arrays ? push_shared_result : push_result)(m, &op, count))
        return aj_machine_keep_top(m, count);
    if (here.has_failed)
        note_caller(m, callee);
    return false;
}

static void fail_tape(aj_call *call, const aj_error *error) {
    if (error->status == AJ_NO_MEMORY)
        aj_tape_fail_memory(call->tape);
    else if (error->status)
        aj_tape_fail(call->tape, error->message);
}

/* For a call from C, perhaps on one of several threads. */
__attribute__((noinline)) static void run_alone(aj_call *call, const function *code) {
    machine m = {.tape = call->tape};
    if (!aj_machine_execute(&m, code, code->code.count, call))
        fail_tape(call, &m.error);
    aj_machine_free(&m);
}

static void run(aj_call *call, const function *code) {
    invocation *invoked = call->data;
    if (!invoked->machine) {
        run_alone(call, code);
    } else if (!aj_machine_execute(invoked->machine, code, code->code.count, call)) {
        invoked->has_failed = invoked->machine->error.status;
        fail_tape(call, &invoked->machine->error);
    }
}

void aj_script_macro(aj_call *call) { run(call, &((invocation *)call->data)->definition->body); }
void aj_script_rule(aj_call *call) { run(call, &((invocation *)call->data)->definition->rule); }
