/* Every instruction, described once. */
#ifndef AJ_ENGINE_TAPE_PRIMITIVE_H
#define AJ_ENGINE_TAPE_PRIMITIVE_H

#include <math.h>
#include <stdbool.h>

/* X(NAME, name, operands, its value from operands a, b and c) */

/* Their values come from outside, by the node's `immediate`. */
#define AJ_LEAVES(X)                                                                               \
    X(CONST, const, 0, NAN)                                                                        \
    X(INPUT, input, 0, NAN)                                                                        \
    X(NORMAL, normal, 0, NAN)                                                                      \
    X(UNIFORM, uniform, 0, NAN)

#define AJ_ARITHMETIC(X)                                                                           \
    X(ADD, add, 2, (a + b))                                                                        \
    X(SUB, sub, 2, (a - b))                                                                        \
    X(MUL, mul, 2, (a * b))                                                                        \
    X(DIV, div, 2, (a / b))                                                                        \
    X(NEG, neg, 1, (-a))                                                                           \
    X(EXP, exp, 1, exp(a))                                                                         \
    X(LOG, log, 1, log(a))                                                                         \
    X(SQRT, sqrt, 1, sqrt(a))                                                                      \
    X(ABS, abs, 1, fabs(a))                                                                        \
    X(MAX, max, 2, (a > b || isnan(a) ? a : b))                                                    \
    X(MIN, min, 2, (a < b || isnan(a) ? a : b))                                                    \
    X(SELECT, select, 3, (isnan(a) ? a : a > 0 ? b : c))

/* A call's operands and value come from its native op, and it has no derivative. In a
 * differentiated program `attach` and `require` are gone, and `stop` is a plain copy. */
#define AJ_STRUCTURE(X)                                                                            \
    X(STOP, stop, 1, (a))                                                                          \
    X(ATTACH, attach, 3, (a))                                                                      \
    X(CALL, call, 0, NAN)                                                                          \
    X(REQUIRE, require, 1, (a))

/* Only differentiation makes these: the chain rule's product, which a zero factor wins even against
 * NaN; the share of max(a, b) that goes to a; and a select that lets a NaN condition go. */
#define AJ_DERIVED(X)                                                                              \
    X(CHAIN, chain, 2, (a == 0 || b == 0 ? 0 : a * b))                                             \
    X(SHARE, share, 2, (a > b ? 1 : a == b ? 0.5 : 0))                                             \
    X(PICK, pick, 3, (a > 0 ? b : c))

#define AJ_OPCODES(X) AJ_LEAVES(X) AJ_ARITHMETIC(X) AJ_STRUCTURE(X) AJ_DERIVED(X)

/* Saved tapes and tape hashes hold these numbers: a new opcode goes last. */
#define AJ_ENUMERATE(NAME, name, operands, value) AJ_OP_##NAME,
typedef enum aj_opcode { AJ_OPCODES(AJ_ENUMERATE) } aj_opcode;
#undef AJ_ENUMERATE

#define AJ_TALLY(NAME, name, operands, value) AJ_TALLY_##NAME,
enum { AJ_OPCODES(AJ_TALLY) AJ_OPCODE_COUNT };
#undef AJ_TALLY

typedef struct aj_primitive {
    const char *name;
    unsigned operands;
} aj_primitive;

extern const aj_primitive aj_primitives[AJ_OPCODE_COUNT];

static inline bool aj_is_draw(aj_opcode op) { return op == AJ_OP_NORMAL || op == AJ_OP_UNIFORM; }

static inline bool aj_is_leaf(aj_opcode op) {
    return op == AJ_OP_CONST || op == AJ_OP_INPUT || aj_is_draw(op);
}

static inline double aj_primitive_value(aj_opcode op, double a, double b, double c) {
#define AJ_EVALUATE(NAME, name, operands, value)                                                   \
    case AJ_OP_##NAME: return (value);
    switch (op) { AJ_OPCODES(AJ_EVALUATE) } /* NOLINT(bugprone-branch-clone): rows may be alike */
#undef AJ_EVALUATE
    return NAN;
}

static inline bool aj_commutes(aj_opcode op) {
    return op == AJ_OP_ADD || op == AJ_OP_MUL || op == AJ_OP_CHAIN;
}

/* How many operands, from the first, decide which way the primitive goes. */
static inline unsigned aj_deciding_operands(aj_opcode op) {
    if (op == AJ_OP_MAX || op == AJ_OP_MIN || op == AJ_OP_SHARE)
        return 2;
    return op == AJ_OP_ABS || op == AJ_OP_SELECT || op == AJ_OP_PICK;
}

#endif
