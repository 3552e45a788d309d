/* Expanding an op onto a tape.
 *
 * A rule is recorded as attach(stop(v), x, partial), once per argument. Second order differentiates
 * the partials, so the ops in a rule get their rules too, and so does the rule's own `result`.
 * Nothing differentiates deeper than that, nor under a stop: there a macro is left bare. But
 * the equations of a fit are derivatives themselves, so each open solve adds a level. */
#include "engine/tape/tape.h"
#include "ops/family.h"

static bool has_level_left(const aj_tape *tape) {
    return tape->scope.rule_depth < 2 + tape->solves.count;
}

/* A running macro or rule. */
typedef struct frame {
    aj_call call;
    bool failed; /* says so where there is no tape to fail */
    bool has_returned;
    aj_operand returned; /* owned */
    aj_value domain;     /* see aj_call_domain */
    aj_arena scratch;

    /* For a rule: the op's value with no derivative, and with one if the rule has asked. */
    const aj_operand *stopped;
    bool has_result;
    aj_operand result; /* owned */
} frame;

static const aj_value *elements(const aj_operand *operand) {
    return operand->is_array ? operand->items : &operand->value;
}

static size_t length(const aj_operand *operand) { return operand->is_array ? operand->count : 1; }

/* Only for an operand that this file allocated. */
static aj_value *own_elements(aj_operand *operand) { return (aj_value *)elements(operand); }

static aj_operand failure(aj_tape *tape) { return aj_scalar(((aj_value){tape, NAN, AJ_NONE})); }

void aj_operand_free(aj_operand result) {
    if (result.is_array)
        free(own_elements(&result));
}

static aj_operand copy_of(aj_tape *tape, aj_operand operand) {
    if (!operand.is_array)
        return aj_scalar(operand.value);
    aj_value *items = calloc(aj_larger(operand.count, 1), sizeof *items);
    aj_tape_allocated(tape, items != NULL);
    if (!items)
        return failure(tape);
    if (operand.count)
        memcpy(items, operand.items, operand.count * sizeof *items);
    return aj_array(items, operand.count);
}

void aj_return(aj_call *call, aj_operand result) {
    frame *f = (frame *)call;
    aj_operand_free(f->returned);
    f->returned = copy_of(call->tape, result);
    f->has_returned = true;
}

/* An op does not go on past a known failure, so no guard excuses one. */
static void check_known(aj_call *call, double condition, const char *message) {
    if (condition > 0)
        return;
    ((frame *)call)->failed = true;
    aj_tape_fail(call->tape, message);
}

void aj_call_require(aj_call *call, aj_value condition, const char *message) {
    if (condition.tape)
        aj_require(call->tape, condition, message);
    else
        check_known(call, condition.number, message);
}

aj_value *aj_call_domain(aj_call *call) { return &((frame *)call)->domain; }

void aj_call_narrow_domain(aj_call *call, aj_value domain) {
    aj_value *so_far = aj_call_domain(call);
    if (domain.tape)
        *so_far = so_far->tape ? aj_add(*so_far, domain) : domain;
}

void aj_need(aj_call *call, aj_value condition, const char *message) {
    if (condition.tape)
        aj_call_narrow_domain(call, aj_record_domain(call->tape, condition, message));
    else
        check_known(call, condition.number, message);
}

aj_value *aj_call_scratch(aj_call *call, size_t count) {
    frame *f = (frame *)call;
    aj_value *values = aj_arena_array(&f->scratch, count, aj_value);
    f->failed |= !aj_tape_allocated(call->tape, values != NULL);
    return values;
}

static size_t argument_elements(const aj_call *call) {
    size_t count = 0;
    for (size_t p = 0; p < call->op->parameter_count; p++)
        count += length(&call->arguments[p]);
    return count;
}

/* The tape of the first element that has one. */
static aj_tape *tape_of(const aj_operand *operands, size_t count) {
    for (size_t p = 0; p < count; p++)
        for (size_t i = 0; i < length(&operands[p]); i++)
            if (elements(&operands[p])[i].tape)
                return elements(&operands[p])[i].tape;
    return NULL;
}

/* The domain comes first in each sum, which is where the search for a NaN's cause looks first. */
static void add_domain(frame *f) {
    for (size_t r = 0; f->domain.tape && r < length(&f->returned); r++)
        own_elements(&f->returned)[r] = aj_add(f->domain, elements(&f->returned)[r]);
}

/* Runs a macro or rule to its end, and hands over what it returned. */
static aj_operand run(frame *f, aj_macro macro) {
    aj_tape *tape = f->call.tape;
    macro(&f->call);
    if (!f->has_returned)
        aj_tape_fail(tape, f->stopped ? "its rule returned nothing" : "it returned nothing");
    add_domain(f);
    aj_arena_free(&f->scratch);
    aj_operand_free(f->result);
    if (f->has_returned && !f->failed && (!tape || aj_tape_recording(tape)))
        return f->returned;
    aj_operand_free(f->returned);
    return failure(tape);
}

/* A user's gets a node, never a known number: through its tape, aj_unary finds the user's ops. */
static void expand_unary(aj_call *call) {
    const aj_value *x = &call->arguments[0].value;
    bool as_given = x->tape || aj_op_is_standard(call->op);
    aj_return(call, aj_scalar(call->op->unary(as_given ? *x : aj_constant(call->tape, x->number))));
}

static void expand_native(aj_call *call) {
    const aj_op *op = call->op;
    size_t count = argument_elements(call), results = aj_larger(op->result_length, 1);
    aj_value *values = aj_call_scratch(call, count + results);
    if (!values)
        return;
    for (size_t p = 0, at = 0; p < op->parameter_count; p++)
        for (size_t i = 0; i < length(&call->arguments[p]); i++)
            values[at++] = elements(&call->arguments[p])[i];
    aj_native native = {.name = op->name,
                        .version = op->version,
                        .arguments = (uint32_t)aj_smaller(count, UINT32_MAX),
                        .results = (uint32_t)results,
                        .function = op->native,
                        .data = op->data,
                        .cuda = op->cuda,
                        .glsl = op->glsl};
    for (; native.result < results; native.result++)
        values[count + native.result] = aj_record_call(call->tape, &native, values);
    aj_return(call,
              op->result_length ? aj_array(values + count, results) : aj_scalar(values[count]));
}

static aj_operand expand(const aj_call *call) {
    const aj_op *op = call->op;
    return run(&(frame){.call = *call}, op->macro   ? op->macro
                                        : op->unary ? expand_unary
                                                    : expand_native);
}

static aj_operand partials_at(const aj_call *call, const aj_operand *stopped) {
    aj_tape *tape = call->tape;
    frame f = {.call = *call, .stopped = stopped};
    f.call.data = call->op->rule_data ? call->op->rule_data : call->op->data;
    /* The rule belongs beside the op's expansion, and not inside it. */
    aj_scope outer = tape->scope;
    tape->scope.site = tape->sites.items[outer.site].caller;
    aj_tape_enter(tape, call->op->name, AJ_IN_RULE);
    aj_operand partials = run(&f, call->op->rule);
    tape->scope = outer;
    size_t given = length(&partials), needed = length(stopped) * argument_elements(call);
    if (given != needed)
        aj_tape_refuse(tape, AJ_INVALID, "its rule gives %zu partial derivative%s, and needs %zu",
                       given, given == 1 ? "" : "s", needed);
    return partials;
}

static aj_value attach_row(const aj_call *call, aj_value value, const aj_value **partial) {
    for (size_t p = 0; p < call->op->parameter_count; p++)
        for (size_t i = 0; i < length(&call->arguments[p]); i++, ++*partial)
            if ((*partial)->tape || (*partial)->number != 0)
                value = aj_attach(value, elements(&call->arguments[p])[i], **partial);
    return value;
}

/* A copy of `stopped` that has the derivatives of the rule. */
static aj_operand attach_rule(const aj_call *call, const aj_operand *stopped) {
    aj_operand partials = partials_at(call, stopped), result = copy_of(call->tape, *stopped);
    const aj_value *partial = elements(&partials);
    for (size_t r = 0; aj_tape_recording(call->tape) && r < length(&result); r++)
        own_elements(&result)[r] = attach_row(call, elements(&result)[r], &partial);
    aj_operand_free(partials);
    return result;
}

aj_operand aj_call_result(aj_call *call) {
    frame *f = (frame *)call;
    if (!f->stopped) {
        aj_tape_fail(call->tape, "only a derivative rule can ask for the result");
        return failure(call->tape);
    }
    if (!f->has_result && has_level_left(call->tape)) {
        f->result = attach_rule(call, f->stopped);
        f->has_result = true;
    }
    return f->has_result && aj_tape_recording(call->tape) ? f->result : *f->stopped;
}

static bool needs_rule(const aj_call *call) {
    return call->op->rule && !call->tape->scope.stopped && has_level_left(call->tape) &&
           tape_of(call->arguments, call->op->parameter_count);
}

static aj_operand expand_with_rule(const aj_call *call) {
    aj_tape *tape = call->tape;
    aj_scope scope = tape->scope;
    tape->scope.stopped = true;
    aj_operand value = expand(call);
    tape->scope = scope;
    if (!aj_tape_recording(tape))
        return value;
    for (size_t r = 0; r < length(&value); r++)
        own_elements(&value)[r] = aj_stop(elements(&value)[r]);
    aj_operand result = attach_rule(call, &value);
    aj_operand_free(value);
    return result;
}

static bool accepts(aj_tape *tape, const aj_op *op, const aj_operand *arguments, size_t count) {
    if (count != op->parameter_count) {
        aj_tape_refuse(tape, AJ_INVALID, "%s takes %zu argument%s, not %zu", op->name,
                       op->parameter_count, op->parameter_count == 1 ? "" : "s", count);
        return false;
    }
    for (size_t p = 0; p < count; p++)
        if (op->parameters[p].shape == (arguments[p].is_array ? AJ_NUMBER : AJ_ARRAY)) {
            aj_tape_refuse(tape, AJ_INVALID, "the argument '%s' of %s must be %s",
                           op->parameters[p].name, op->name,
                           arguments[p].is_array ? "a number, not an array"
                                                 : "an array, not a number");
            return false;
        }
    return true;
}

aj_operand aj_apply(aj_tape *tape, const aj_op *op, const aj_operand *arguments, size_t count) {
    tape = tape ? tape : tape_of(arguments, count);
    if (!op)
        aj_tape_fail(tape, "there is no op to apply");
    if (!op || !accepts(tape, op, arguments, count))
        return failure(tape);
    aj_call call = {tape, op, arguments, op->data};
    if (!tape)
        return aj_op_is_standard(op) ? expand(&call) : failure(NULL);
    if (tape->scope.depth >= AJ_MAX_OP_DEPTH)
        aj_tape_refuse(tape, AJ_INVALID, "ops are nested past the limit of %d deep",
                       AJ_MAX_OP_DEPTH);
    if (!aj_tape_recording(tape))
        return failure(tape);
    aj_scope outer = aj_tape_enter(tape, op->name, op->smooth ? AJ_SMOOTH : 0);
    tape->scope.shares = outer.shares || (!tape->never_shares && aj_op_is_standard(op));
    aj_operand result = needs_rule(&call) ? expand_with_rule(&call) : expand(&call);
    tape->scope = outer;
    return result;
}

aj_operand aj_apply_named(aj_tape *tape, const char *name, const aj_operand *arguments,
                          size_t count) {
    tape = tape ? tape : tape_of(arguments, count);
    aj_error error;
    const aj_op *op = aj_ops_find(tape ? tape->ops : NULL, name, &error);
    if (!op)
        aj_tape_fail(tape, error.message);
    return aj_apply(tape, op, arguments, count);
}

aj_value(aj_unary)(const char *name, aj_value x) {
    aj_operand argument = aj_scalar(x), result = aj_apply_named(x.tape, name, &argument, 1);
    if (!result.is_array)
        return result.value;
    aj_operand_free(result);
    aj_tape_refuse(x.tape, AJ_INVALID, "%s gives an array, which aj_unary cannot return", name);
    return failure(x.tape).value;
}

aj_operand aj_apply_to_operands(const aj_op *op, const aj_operand *arguments) {
    return aj_apply(NULL, op, arguments, op->parameter_count);
}

aj_value aj_apply_to_numbers(const aj_op *op, const aj_value *arguments) {
    aj_operand operands[AJ_MOST_NUMBERS] = {0};
    for (size_t p = 0; p < op->parameter_count; p++)
        operands[p] = aj_scalar(arguments[p]);
    return aj_apply_to_operands(op, operands).value;
}
