/* The recorder: each public call checks its operands and appends one node. Names of calls that
 * are also macros stand in brackets. */
#include "engine/tape/across.h"
#include "engine/tape/lookup.h"
#include "engine/tape/system.h"

/* What a recording call returns once its tape has failed. */
static aj_value failed(aj_tape *tape) { return (aj_value){tape, NAN, AJ_NONE}; }

static bool has_room(aj_tape *tape) {
    if (aj_tape_recording(tape) && tape->program.nodes.count >= AJ_MAX_NODES)
        aj_tape_refuse(tape, AJ_INVALID, "the tape is past the limit of %d nodes", AJ_MAX_NODES);
    return aj_tape_recording(tape);
}

static aj_value appended(aj_tape *tape, aj_id id) {
    return id != AJ_NONE || aj_tape_allocated(tape, false) ? (aj_value){tape, NAN, id}
                                                           : failed(tape);
}

static aj_value append(aj_tape *tape, aj_node node, const aj_id *operands) {
    if (!has_room(tape))
        return failed(tape);
    node.site = tape->scope.site;
    node.flags |= tape->scope.flags;
    bool shares = tape->scope.shares && !(node.flags & AJ_PER_PATH);
    return appended(tape, shares ? aj_share_node(&tape->sharing, &tape->program, node, operands)
                                 : aj_program_append(&tape->program, node, operands));
}

/* One that is not finite keeps its own site, for the message of a run that it fails. */
aj_value aj_constant(aj_tape *tape, double number) {
    if (!has_room(tape))
        return failed(tape);
    if (tape->scope.shares && isfinite(number))
        return appended(tape, aj_share_constant(&tape->sharing, &tape->program, number));
    aj_value constant = appended(tape, aj_program_append_constant(&tape->program, number));
    if (constant.node != AJ_NONE) {
        tape->program.nodes.items[constant.node].site = tape->scope.site;
        tape->program.nodes.items[constant.node].flags = tape->scope.flags;
    }
    return constant;
}

/* The value's node, or AJ_NONE with the tape failed. */
static aj_id node_on(aj_tape *tape, aj_value value) {
    if (!value.tape)
        return aj_constant(tape, value.number).node;
    if (value.tape != tape) {
        aj_tape_fail(value.tape, "values from two tapes were mixed");
        aj_tape_fail(tape, "values from two tapes were mixed");
    } else if (value.node >= tape->program.nodes.count) {
        aj_tape_fail(tape, "a value is not one that this tape recorded");
    }
    return aj_tape_recording(tape) ? value.node : AJ_NONE;
}

/* `operands` is room for the nodes of the values. */
static aj_value append_reader(aj_tape *tape, aj_node node, const aj_value *values,
                              aj_id *operands) {
    for (size_t k = 0; k < node.count; k++) {
        operands[k] = node_on(tape, values[k]);
        if (operands[k] == AJ_NONE)
            return failed(tape);
        bool is_in_value = k == 0 || node.op != AJ_OP_ATTACH;
        unsigned inherited = is_in_value ? AJ_RANDOM | AJ_PARAMETRIC | AJ_PER_PATH : AJ_PER_PATH;
        node.flags |= tape->program.nodes.items[operands[k]].flags & inherited;
    }
    const char *fault = aj_row_fault(&tape->program, node, operands);
    if (!fault && aj_has_trait(node.op, AJ_ACROSS)) {
        fault = aj_across_fault(&tape->program, node, operands);
        node.flags = AJ_PARAMETRIC; /* as the input that it becomes */
        tape->is_staged = true;
    }
    if (!fault && aj_has_trait(node.op, AJ_SOLVES))
        fault = aj_solve_fault(&tape->program, node, operands);
    if (fault)
        aj_tape_fail(tape, fault);
    return append(tape, node, operands);
}

aj_value aj_record_node(aj_tape *tape, aj_node node, const aj_value *values) {
    aj_id few[3];
    if (!aj_tape_recording(tape))
        return failed(tape);
    if (node.count <= AJ_COUNT(few))
        return append_reader(tape, node, values, few);
    aj_id *many = calloc(node.count, sizeof *many);
    aj_tape_allocated(tape, many != NULL);
    aj_value value = many ? append_reader(tape, node, values, many) : failed(tape);
    free(many);
    return value;
}

static aj_value record(aj_opcode op, uint8_t flags, aj_value a, aj_value b, aj_value c) {
    aj_tape *tape = a.tape ? a.tape : b.tape ? b.tape : c.tape;
    if (!tape)
        return aj_number(aj_primitive_value(op, a.number, b.number, c.number));
    aj_node node = {.op = op, .flags = flags, .count = aj_primitives[op].operands};
    return aj_record_node(tape, node, (aj_value[]){a, b, c});
}

aj_value aj_record_unary(aj_opcode op, aj_value x) { return record(op, 0, x, x, x); }
static aj_value binary(aj_opcode op, aj_value a, aj_value b) { return record(op, 0, a, b, b); }

aj_value(aj_add)(aj_value a, aj_value b) { return binary(AJ_OP_ADD, a, b); }
aj_value(aj_sub)(aj_value a, aj_value b) { return binary(AJ_OP_SUB, a, b); }
aj_value(aj_mul)(aj_value a, aj_value b) { return binary(AJ_OP_MUL, a, b); }
aj_value(aj_div)(aj_value a, aj_value b) { return binary(AJ_OP_DIV, a, b); }
aj_value(aj_max)(aj_value a, aj_value b) { return binary(AJ_OP_MAX, a, b); }
aj_value(aj_min)(aj_value a, aj_value b) { return binary(AJ_OP_MIN, a, b); }
aj_value(aj_neg)(aj_value x) { return aj_record_unary(AJ_OP_NEG, x); }
aj_value(aj_exp)(aj_value x) { return aj_record_unary(AJ_OP_EXP, x); }
aj_value(aj_log)(aj_value x) { return aj_record_unary(AJ_OP_LOG, x); }
aj_value(aj_sqrt)(aj_value x) { return aj_record_unary(AJ_OP_SQRT, x); }
aj_value(aj_abs)(aj_value x) { return aj_record_unary(AJ_OP_ABS, x); }
aj_value(aj_stop)(aj_value v) { return aj_record_unary(AJ_OP_STOP, v); }

static aj_value choose(uint8_t flags, aj_value condition, aj_value a, aj_value b) {
    if (!condition.tape && !isnan(condition.number))
        return condition.number > 0 ? a : b;
    return record(AJ_OP_SELECT, flags, condition, a, b);
}

aj_value(aj_select)(aj_value condition, aj_value a, aj_value b) {
    return choose(0, condition, a, b);
}

aj_value(aj_piecewise)(aj_value condition, aj_value a, aj_value b) {
    return choose(AJ_CONTINUOUS, condition, a, b);
}

aj_value(aj_attach)(aj_value v, aj_value x, aj_value partial) {
    return x.tape ? record(AJ_OP_ATTACH, 0, v, x, partial) : v;
}

aj_value aj_record_call(aj_tape *tape, const aj_native *native, const aj_value *arguments) {
    if (native->arguments > AJ_MAX_NATIVE_VALUES || native->results > AJ_MAX_NATIVE_VALUES)
        aj_tape_refuse(tape, AJ_INVALID, "a native op is past the limit of %d arguments or results",
                       AJ_MAX_NATIVE_VALUES);
    if (!aj_tape_recording(tape))
        return failed(tape);
    double numbers[AJ_MAX_NATIVE_VALUES];
    bool known = true;
    for (size_t k = 0; k < native->arguments; k++) {
        numbers[k] = arguments[k].number;
        known &= !arguments[k].tape;
    }
    if (known)
        return aj_number(aj_native_value(native, numbers));
    aj_node node = {.op = AJ_OP_CALL, .count = native->arguments};
    node.immediate = aj_tape_native(tape, native);
    return aj_record_node(tape, node, arguments);
}

/* NULL for a known number. */
static const aj_node *node_of(aj_value value) {
    const aj_tape *tape = value.tape;
    bool is_node = tape && value.node < tape->program.nodes.count;
    return is_node ? &tape->program.nodes.items[value.node] : NULL;
}

unsigned aj_value_flags(aj_value value) {
    const aj_node *node = node_of(value);
    return node ? node->flags : 0;
}

bool aj_value_is(aj_value value, aj_opcode op) {
    const aj_node *node = node_of(value);
    return node && node->op == op;
}

bool aj_is_random(aj_value value) { return aj_value_flags(value) & AJ_RANDOM; }

static aj_value draw(aj_tape *tape, aj_opcode op) {
    if (aj_tape_recording(tape) && tape->scope.rule_depth)
        aj_tape_fail(tape, "a derivative rule cannot make a draw");
    if (aj_tape_recording(tape) && tape->solves.count)
        aj_tape_fail(tape, "a solve is done before the paths, so it cannot make a draw");
    if (!aj_tape_recording(tape) || !aj_tape_allocated(tape, aj_push(&tape->draws, op)))
        return failed(tape);
    aj_node node = {.op = op, .flags = AJ_RANDOM | AJ_PER_PATH};
    node.immediate = (uint32_t)tape->draws.count - 1;
    return append(tape, node, NULL);
}

aj_value aj_normal(aj_tape *tape) { return draw(tape, AJ_OP_NORMAL); }
aj_value aj_uniform(aj_tape *tape) { return draw(tape, AJ_OP_UNIFORM); }

static bool declare(aj_tape *tape, aj_names *names, const char *what, const char *name, int limit) {
    if (!name || !*name)
        aj_tape_refuse(tape, AJ_INVALID, "an %s needs a name", what);
    else if (aj_names_find(names, name) != AJ_NOT_FOUND)
        aj_tape_refuse(tape, AJ_INVALID, "the %s '%s' is defined twice", what, name);
    else if (names->count >= (size_t)limit)
        aj_tape_refuse(tape, AJ_INVALID, "the tape is past the limit of %d %ss", limit, what);
    else
        return aj_tape_allocated(tape, aj_names_add(names, name) != AJ_NOT_FOUND);
    return false;
}

static void check_finite(aj_tape *tape, const char *name, double value) {
    if (!isfinite(value))
        aj_tape_refuse(tape, AJ_INVALID, "the input '%s' must be finite, not %g", name, value);
}

aj_value aj_input(aj_tape *tape, const char *name, double value) {
    if (!aj_tape_recording(tape) || !declare(tape, &tape->inputs, "input", name, AJ_MAX_INPUTS))
        return failed(tape);
    check_finite(tape, name, value);
    aj_tape_allocated(tape, aj_push(&tape->input_values, value));
    aj_node node = {.op = AJ_OP_INPUT, .flags = AJ_PARAMETRIC};
    node.immediate = (uint32_t)tape->inputs.count - 1;
    return append(tape, node, NULL);
}

void aj_tape_set_input(aj_tape *tape, const char *name, double value) {
    if (!aj_tape_recording(tape))
        return;
    size_t input = aj_names_find(&tape->inputs, name);
    if (input == AJ_NOT_FOUND) {
        aj_names_refuse(&tape->inputs, "input", name, &tape->error);
        return;
    }
    check_finite(tape, name, value);
    tape->input_values.items[input] = value;
}

void(aj_output)(aj_tape *tape, const char *name, aj_value value) {
    if (!aj_tape_recording(tape))
        return;
    aj_id node = node_on(tape, value);
    if (node != AJ_NONE && tape->program.nodes.items[node].op == AJ_OP_ROW)
        aj_tape_fail(tape, "a row cannot be an output");
    else if (node != AJ_NONE && declare(tape, &tape->outputs, "output", name, AJ_MAX_OUTPUTS))
        aj_tape_allocated(tape, aj_push(&tape->program.results, node));
}
