#include "engine/tape/signs.h"

static unsigned sign_of(double value) {
    if (isnan(value))
        return AJ_ANY_SIGN;
    return value < 0 ? AJ_BELOW_ZERO : value > 0 ? AJ_ABOVE_ZERO : AJ_AT_ZERO;
}

/* For a primitive whose sign follows from its operands': tries -1, 0 and 1 for each. */
static unsigned try_signs(aj_opcode op, unsigned of_a, unsigned of_b) {
    bool adds = op == AJ_OP_ADD || op == AJ_OP_SUB;
    unsigned signs = 0;
    for (int a = -1; a <= 1; a++)
        for (int b = -1; b <= 1; b++) {
            if (!(of_a & sign_of(a)) || !(of_b & sign_of(b)))
                continue;
            double value = aj_primitive_value(op, a, b, 0);
            bool cancels = adds && a != 0 && value == 0;
            signs |= cancels ? AJ_ANY_SIGN : sign_of(value);
        }
    return signs;
}

static unsigned signs_of_row(const aj_program *program, const aj_node *row, const uint8_t *signs) {
    unsigned all = 0;
    for (size_t k = 0; k < row->count; k++)
        all |= signs[aj_operands(program, row)[k]];
    return all;
}

static unsigned infer(const aj_program *program, const aj_node *node, const uint8_t *signs) {
    const aj_id *x = aj_operands(program, node);
    switch (node->op) {
    case AJ_OP_CONST: return sign_of(program->constants.items[node->immediate]);
    case AJ_OP_DOMAIN: return AJ_AT_ZERO;
    case AJ_OP_UNIFORM:
    case AJ_OP_EXP: return AJ_ABOVE_ZERO;
    case AJ_OP_SQRT:
        return signs[x[0]] == AJ_ABOVE_ZERO ? AJ_ABOVE_ZERO : AJ_ANY_SIGN - AJ_BELOW_ZERO;
    case AJ_OP_STOP:
    case AJ_OP_ATTACH:
    case AJ_OP_ATAN:
    case AJ_OP_READ: return signs[x[0]];
    case AJ_OP_SELECT: return signs[x[1]] | signs[x[2]];
    case AJ_OP_ROW: return signs_of_row(program, node, signs);
    case AJ_OP_NEG:
    case AJ_OP_ABS: return try_signs(node->op, signs[x[0]], AJ_AT_ZERO);
    case AJ_OP_MUL:
        if (x[0] == x[1])
            return try_signs(AJ_OP_ABS, signs[x[0]], AJ_AT_ZERO);
        return try_signs(node->op, signs[x[0]], signs[x[1]]);
    case AJ_OP_ADD:
    case AJ_OP_SUB:
    case AJ_OP_DIV:
    case AJ_OP_MAX:
    case AJ_OP_MIN: return try_signs(node->op, signs[x[0]], signs[x[1]]);
    default: return AJ_ANY_SIGN;
    }
}

static bool is_inferred(const aj_node *node) {
    return node->flags & AJ_RANDOM || node->op == AJ_OP_ROW;
}

uint8_t *aj_find_signs(const aj_tape *tape, const double *inputs, size_t count) {
    const aj_program *program = &tape->program;
    size_t nodes = program->nodes.count;
    double *values = calloc(nodes + tape->draws.count + 1, sizeof *values);
    uint8_t *signs = values ? calloc(nodes + 1, 1) : NULL;
    for (size_t set = 0; signs && set < count; set++) {
        aj_leaves leaves = {inputs + set * tape->inputs.count, values + nodes};
        aj_program_evaluate(program, leaves, values);
        for (size_t i = 0; i < nodes; i++)
            signs[i] |= sign_of(values[i]);
    }
    for (size_t i = 0; signs && i < nodes; i++)
        if (is_inferred(&program->nodes.items[i]))
            signs[i] = (uint8_t)infer(program, &program->nodes.items[i], signs);
    free(values);
    return signs;
}

/* ---- While recording, for any inputs ---- */

/* The value's signs, or NULL if nothing can be known. Each node is looked at once per tape. */
static uint8_t *recorded_signs(aj_value value) {
    aj_tape *tape = value.tape;
    if (!aj_tape_recording(tape) || value.node >= tape->program.nodes.count)
        return NULL;
    while (tape->signs.count <= value.node) {
        const aj_node *next = &tape->program.nodes.items[tape->signs.count];
        uint8_t signs = (uint8_t)infer(&tape->program, next, tape->signs.items);
        if (!aj_tape_allocated(tape, aj_push(&tape->signs, signs)))
            return NULL;
    }
    return &tape->signs.items[value.node];
}

bool aj_is_never_negative(aj_value value) {
    const uint8_t *signs = recorded_signs(value);
    return signs && !(*signs & AJ_BELOW_ZERO);
}

void aj_promise_never_negative(aj_value value) {
    uint8_t *signs = recorded_signs(value);
    if (signs)
        *signs &= AJ_AT_ZERO | AJ_ABOVE_ZERO;
}
