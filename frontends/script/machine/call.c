/* Calls from a script into the op registry, and from the registry back into a script's ops. */
#include "frontends/script/machine/machine.h"

#include <math.h>

/* What a call costs in steps. Work on known numbers leaves no nodes for their limit to count. */
enum { CALL_STEPS = 10, KNOWN_OP_STEPS = 300, FEW_ARGUMENTS = 8, SHOWN_CALLERS = 1200 };

/* ---- Arguments ---- */

/* The top values of the stack, as the registry takes them. */
typedef struct operands {
    aj_operand few[FEW_ARGUMENTS], *items;
    size_t count;
} operands;

static bool start_operands(machine *m, size_t count, operands *o) {
    o->count = 0;
    o->items = count <= FEW_ARGUMENTS ? o->few : malloc(count * sizeof *o->items);
    return o->items || aj_fail_memory(&m->error);
}

static void release_operands(machine *m, operands *o) {
    for (size_t i = 0; i < o->count; i++)
        aj_flat_release(m, o->items[i]);
    if (o->items != o->few)
        free(o->items);
}

/* Gives an axis the order of an earlier one that has the same labels. */
static void align(machine *m, axis *aligned, const shape *s, size_t before) {
    for (size_t a = 0; a < before; a++)
        if (aj_axes_agree(m, s->axes[a], *aligned)) {
            *aligned = s->axes[a];
            return;
        }
}

/* An op pairs its arrays by position, so those with the same labels are read in one order: that of
 * the first which has them among `count` arguments, from `first` on the stack. */
static void shape_among(machine *m, const value *v, size_t first, size_t count, shape *s) {
    aj_shape_of(m, v, s);
    for (size_t a = 0; a < s->rank; a++) {
        align(m, &s->axes[a], s, a);
        for (size_t p = s->axes[a].labels ? count : 0; p--;) {
            shape earlier;
            aj_shape_of(m, &m->stack.items[first + p], &earlier);
            align(m, &s->axes[a], &earlier, earlier.rank);
        }
    }
}

static bool flatten_arguments(machine *m, const aj_op *op, size_t count, operands *o) {
    size_t first = m->stack.count - count;
    bool ok = start_operands(m, count, o);
    while (ok && o->count < count) {
        size_t p = o->count++;
        const value *given = &m->stack.items[first + p];
        if (given->kind == NUMBER) {
            o->items[p] = aj_scalar(given->number);
            continue;
        }
        char what[2 * AJ_MAX_SCRIPT_NAME + 64];
        aj_format(what, sizeof what, "%s '%s' of %s",
                  given->kind == ARRAY ? "each element of the argument" : "the argument",
                  op->parameters[p].name, op->name);
        shape s;
        shape_among(m, given, first, p, &s);
        ok = aj_flatten(m, given, &s, what, &o->items[p]);
    }
    return ok;
}

/* The caller frees `*result`, even on failure. */
static bool expand(machine *m, const aj_op *op, const aj_operand *arguments, aj_operand *result) {
    locate(m);
    aj_machine_guard(m);
    *result = aj_apply(m->tape, op, op->parameter_count ? arguments : NULL, op->parameter_count);
    return aj_machine_recorded(m) && aj_machine_spend(m, CALL_STEPS);
}

/* Applies `op` to the numbers of the top `count` values. The caller frees `*result`. */
static bool expand_flat(machine *m, const aj_op *op, size_t count, aj_operand *result) {
    operands o;
    *result = aj_scalar(0);
    bool ok = flatten_arguments(m, op, count, &o) && expand(m, op, o.items, result);
    release_operands(m, &o);
    return ok;
}

static bool push_operand(machine *m, aj_operand flat, const shape *s) {
    value made;
    return aj_unflatten(m, flat, s, &made) && aj_machine_yield(m, 0, made);
}

/* ---- Ops of the registry ---- */

/* Pushes the op's result above its arguments. */
static bool push_result(machine *m, const aj_op *op, size_t count, const shape *s) {
    aj_operand result;
    bool ok = expand_flat(m, op, count, &result) && push_operand(m, result, s);
    aj_operand_free(result);
    return ok;
}

static size_t elements_in(machine *m, size_t count) {
    size_t elements = 0;
    for (size_t depth = 0; depth < count; depth++) {
        shape s;
        aj_shape_of(m, peek(m, depth), &s);
        elements += s.cells;
    }
    return elements;
}

/* Applies the op again, to nodes, so that the tape shows how its result came not to be finite. */
static bool trace_result(machine *m, const aj_op *op, size_t count) {
    double number = aj_machine_pop(m).number.number;
    for (size_t depth = 0; depth < count; depth++)
        if (peek(m, depth)->kind == NUMBER && !peek(m, depth)->number.tape)
            peek(m, depth)->number = aj_constant(m->tape, peek(m, depth)->number.number);
    if (!push_result(m, op, count, NULL))
        return false;
    return peek(m, 0)->kind != NUMBER || aj_machine_trace(m, peek(m, 0)->number, number, false);
}

/* Known arguments go in as plain numbers even where they are nodes too, so the result is known. */
static bool push_known_result(machine *m, const aj_op *op, size_t count, const shape *s) {
    double number = 0;
    bool is_traced = m->traces.count;
    for (size_t depth = 0; is_traced && depth < count; depth++)
        is_traced =
            peek(m, depth)->kind == NUMBER && aj_machine_known(m, peek(m, depth)->number, &number);
    if (!is_traced)
        return push_result(m, op, count, s);
    for (size_t i = 0; i < count; i++) {
        aj_machine_known(m, peek(m, count - 1)->number, &number);
        if (!aj_machine_yield(m, 0, number_value(aj_number(number))))
            return false;
    }
    return push_result(m, op, count, s) && aj_machine_keep_top(m, count);
}

static shape shape_of_argument(machine *m, const aj_op *op, size_t p) {
    shape s;
    aj_shape_of(m, peek(m, op->parameter_count - 1 - p), &s);
    return s;
}

/* The parameter of a standard op that has the knots for this one's values, or else this one. */
static size_t knots_of(const aj_op *op, size_t p) {
    static const char *const values[] = {"ys", "rates", "vols", "amounts"};
    const char *name = op->parameters[p].name;
    for (size_t v = 0; v < AJ_COUNT(values); v++)
        if (strcmp(name, values[v]) == 0)
            return p - 1;
    return strcmp(name, "forwards") == 0 ? p + 2 : p;
}

/* A table has a row for each of the array before it, and a column for each of the one before that.
 */
static bool need_matching_table(machine *m, const aj_op *op, size_t p, const shape *table) {
    for (size_t a = 0; a < 2; a++) {
        shape knots = shape_of_argument(m, op, p - 1 - a);
        char what[100];
        aj_format(what, sizeof what, "the table's %s and its %s", a ? "columns" : "rows",
                  op->parameters[p - 1 - a].name);
        if (knots.rank == 1 && !aj_axes_need_pairing(m, knots.axes[0], table->axes[a], what))
            return false;
    }
    return true;
}

/* The op itself refuses two lists of different lengths. */
static bool need_matching_knots(machine *m, const aj_op *op, size_t p) {
    if (knots_of(op, p) == p)
        return true;
    shape values = shape_of_argument(m, op, p), knots = shape_of_argument(m, op, knots_of(op, p));
    if (values.rank == 2 && p >= 2 && op->parameters[p - 2].shape == AJ_ARRAY)
        return need_matching_table(m, op, p, &values);
    bool are_paired = values.rank == 1 && knots.rank == 1 && values.cells == knots.cells;
    return !are_paired || values.cells < 2 ||
           aj_axes_need_pairing(m, knots.axes[0], values.axes[0], "the arrays");
}

static bool need_matching_arrays(machine *m, const aj_op *op, size_t count) {
    for (size_t p = 0; count == op->parameter_count && p < count; p++)
        if (op->parameters[p].shape == AJ_ARRAY && aj_op_is_standard(op) &&
            !need_matching_knots(m, op, p))
            return false;
    return true;
}

bool aj_machine_apply(machine *m, const aj_op *op, size_t count, const shape *result) {
    size_t nodes = aj_tape_nodes(m->tape);
    if (!need_matching_arrays(m, op, count) || !push_known_result(m, op, count, result))
        return false;
    if (aj_tape_nodes(m->tape) == nodes) {
        const value *made = peek(m, 0);
        bool is_known = made->kind == NUMBER && !made->number.tape;
        bool needs_trace = is_known && !isfinite(made->number.number);
        if (!aj_machine_spend(m, KNOWN_OP_STEPS + CALL_STEPS * elements_in(m, count + 1)))
            return false;
        if (needs_trace && !trace_result(m, op, count))
            return false;
    }
    return aj_machine_keep_top(m, count);
}

/* ---- A script's own ops ---- */

static void note_caller(machine *m, const definition *callee) {
    size_t used = strlen(m->error.message);
    const source *file = &m->frame->function->unit->source;
    place at = m->frame->at->at;
    if (m->error.status == AJ_INVALID && (used < SHOWN_CALLERS || !m->frame->call))
        aj_format(m->error.message + used, sizeof m->error.message - used,
                  "\n%s:%d:%d: in this call of %s", file->path, at.line, aj_source_column(file, at),
                  callee->op.name);
}

/* The registry carries only numbers, and copies each array. So with no rule to read them, values go
 * round it: the op takes its arguments from its caller's stack, and leaves its result in
 * the invocation. The registry gets blanks of the shapes that it expects. */
static bool push_direct_result(machine *m, const aj_op *op, size_t count) {
    operands blanks;
    aj_operand blank;
    bool ok = start_operands(m, count, &blanks);
    for (size_t p = 0; ok && p < count; p++)
        blanks.items[p] = op->parameters[p].shape == AJ_ARRAY ? aj_array(NULL, 0) : aj_scalar(0);
    ok = ok && expand(m, op, blanks.items, &blank) &&
         aj_machine_yield(m, 0, aj_value_share(&((invocation *)op->data)->returned));
    release_operands(m, &blanks);
    return ok;
}

/* With a rule the numbers go through the registry, and the invocation keeps their shape. */
static bool push_result_with_rule(machine *m, const aj_op *op, size_t count) {
    aj_operand result;
    shape s;
    bool ok = expand_flat(m, op, count, &result);
    aj_shape_of(m, &((invocation *)op->data)->returned, &s);
    ok = ok && push_operand(m, result, &s);
    aj_operand_free(result);
    return ok;
}

static const invocation *invocation_of(const machine *m) { return m->frame->call->data; }

static bool is_direct(const machine *m) {
    return invocation_of(m)->machine && !m->frame->call->op->rule;
}

void aj_machine_shape_in_op(machine *m, const value *v, shape *s) {
    const invocation *invoked = invocation_of(m);
    shape_among(m, v, invoked->arguments,
                invoked->machine ? m->frame->call->op->parameter_count : 0, s);
}

bool aj_machine_argument(machine *m, size_t number) {
    const invocation *invoked = invocation_of(m);
    aj_operand flat = m->frame->call->arguments[number];
    if (!invoked->machine)
        return push_operand(m, flat, NULL);
    const value *given = &m->stack.items[invoked->arguments + number];
    bool has_one_order =
        given->kind != ARRAY || (given->array->depth == 1 && !given->array->labels);
    if (is_direct(m) || has_one_order)
        return aj_machine_yield(m, 0, aj_value_share(given));
    shape s;
    aj_machine_shape_in_op(m, given, &s);
    return push_operand(m, flat, &s);
}

bool aj_machine_result(machine *m) {
    frame *f = m->frame;
    if (f->result.kind == UNSET) {
        aj_operand result = aj_call_result(f->call);
        shape s;
        aj_shape_of(m, &invocation_of(m)->returned, &s);
        if (!aj_machine_recorded(m) || !aj_unflatten(m, result, s.rank ? &s : NULL, &f->result))
            return false;
    }
    return aj_machine_yield(m, 0, aj_value_share(&f->result));
}

/* Their first axes are those of the op's result. */
static void shape_partials(machine *m, const value *partials, shape *s) {
    shape result;
    aj_shape_of(m, &invocation_of(m)->returned, &result);
    aj_machine_shape_in_op(m, partials, s);
    for (size_t a = 0; a < result.rank && a < s->rank; a++)
        if (aj_axes_agree(m, result.axes[a], s->axes[a]))
            s->axes[a] = result.axes[a];
}

bool aj_machine_hand_back(machine *m, value *result) {
    invocation *invoked = m->frame->call->data;
    bool is_body = m->frame->function == &invoked->definition->body;
    if (invoked->machine && is_body)
        invoked->returned = aj_value_share(result);
    aj_operand flat = aj_scalar(0);
    shape s;
    if (is_body)
        aj_shape_of(m, result, &s);
    else
        shape_partials(m, result, &s);
    bool ok = is_direct(m) ||
              aj_flatten(m, result, &s, "what an op gives to a rule, or to a caller in C", &flat);
    if (ok)
        aj_return(m->frame->call, flat);
    aj_flat_release(m, flat);
    return ok;
}

/* The op runs on this machine, so that one count of steps covers every call however deep. */
bool aj_machine_call(machine *m, const definition *callee, size_t count) {
    invocation here = {.definition = callee, .machine = m, .arguments = m->stack.count - count};
    aj_op op = callee->op;
    op.data = &here;
    bool ok = (op.rule ? push_result_with_rule : push_direct_result)(m, &op, count);
    aj_value_release(m, &here.returned);
    if (here.has_failed)
        note_caller(m, callee);
    return ok && aj_machine_keep_top(m, count);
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
