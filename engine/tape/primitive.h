/* Every primitive, described once. The opcodes, printer, verifier, loader, builder, derivative
 * pass, interpreters and emitters all derive from these rows.
 *
 *     X(NAME, name, number, operands, traits, symbol, value, by a, by b, by c)
 *
 *     number   its opcode. Saved tapes and tape hashes hold it, so a new row takes the next one.
 *     symbol   its operator in every dialect, or NULL where each prelude has a function `name`
 *     value    in C, from the operands a, b and c
 *     by a...  `seed` times the partial derivative by that operand, or 0 where none flows. `y` is
 *              the value, and codegen/passes/partials.c defines the words in capitals. */
#ifndef AJ_ENGINE_TAPE_PRIMITIVE_H
#define AJ_ENGINE_TAPE_PRIMITIVE_H

#include <math.h>
#include <stdbool.h>

enum aj_trait {
    AJ_SAVED = 1 << 0,      /* it can be recorded, and so stand in a saved tape */
    AJ_COMMUTES = 1 << 1,   /* its two operands can swap */
    AJ_COMPARES = 1 << 2,   /* it compares its operands, or its only one with 0 */
    AJ_CHOOSES = 1 << 3,    /* it gives b or c, by the sign of a */
    AJ_RESTRICTED = 1 << 4, /* some finite operands are outside its domain */
    AJ_CHEAP = 1 << 5,      /* computing it again costs less than storing it */
    AJ_VARIADIC = 1 << 6,   /* each node has its own count of operands */
    AJ_NO_KERNEL = 1 << 7,  /* it is gone by the time that a backend sees the program */
    AJ_GIVES_ROW = 1 << 8,  /* its value is a row, and not a number */
    AJ_TAKES_ROW = 1 << 9,  /* so is its first operand */
    AJ_EFFECT = 1 << 10,    /* it is run for what it does, and nothing reads its value */
    AJ_ACROSS = 1 << 11,    /* its value comes from many paths, and is the same on each */
    AJ_SOLVES = 1 << 12     /* the host solves for its value, and its `immediate` says which */
};

/* clang-format off */

/* Their values come from outside, by the node's `immediate`. */
#define AJ_LEAVES(X)                                                                               \
    X(CONST,   const,   0, 0, AJ_SAVED, NULL, NAN, 0, 0, 0)                                        \
    X(INPUT,   input,   1, 0, AJ_SAVED, NULL, NAN, 0, 0, 0)                                        \
    X(NORMAL,  normal,  2, 0, AJ_SAVED, NULL, NAN, 0, 0, 0)                                        \
    X(UNIFORM, uniform, 3, 0, AJ_SAVED, NULL, NAN, 0, 0, 0)

/* A few machine instructions each. `stop` has no derivative, and in a kernel is a plain copy.
 *
 * Differentiation makes three: `chain`, the chain rule's product, in which a zero factor wins even
 * against NaN; `share`, the part of max(a, b) that goes to a; and `pick`, a select that ignores a
 * NaN. Fusing makes the last three, which a backend may round once or twice. */
#define AJ_ARITHMETIC(X)                                                                           \
    X(ADD,    add,     4, 2, AJ_SAVED | AJ_CHEAP | AJ_COMMUTES, " + ", a + b, seed, seed, 0)       \
    X(SUB,    sub,     5, 2, AJ_SAVED | AJ_CHEAP, " - ", a - b, seed, OF(NEG, seed), 0)            \
    X(MUL,    mul,     6, 2, AJ_SAVED | AJ_CHEAP | AJ_COMMUTES, " * ", a * b,                      \
      TIMES(b), TIMES(a), 0)                                                                       \
    X(DIV,    div,     7, 2, AJ_SAVED | AJ_RESTRICTED, " / ", a / b,                               \
      TIMES(OF(DIV, 1, b)), BY_DIVISOR, 0)                                                         \
    X(NEG,    neg,     8, 1, AJ_SAVED | AJ_CHEAP, "-", -a, OF(NEG, seed), 0, 0)                    \
    X(SQRT,   sqrt,   11, 1, AJ_SAVED | AJ_RESTRICTED, NULL, sqrt(a),                              \
      TIMES(OF(DIV, 0.5, y)), 0, 0)                                                                \
    X(ABS,    abs,    12, 1, AJ_SAVED | AJ_COMPARES, NULL, fabs(a), TIMES(SIGN(a)), 0, 0)          \
    X(MAX,    max,    13, 2, AJ_SAVED | AJ_CHEAP | AJ_COMPARES, NULL, a > b || isnan(a) ? a : b,   \
      TIMES(OWN_SHARE), TIMES(OWN_SHARE), 0)                                                       \
    X(MIN,    min,    14, 2, AJ_SAVED | AJ_CHEAP | AJ_COMPARES, NULL, a < b || isnan(a) ? a : b,   \
      TIMES(OWN_SHARE), TIMES(OWN_SHARE), 0)                                                       \
    X(SELECT, select, 15, 3, AJ_SAVED | AJ_CHOOSES, NULL, isnan(a) ? a : a > 0 ? b : c,            \
      0, OF(PICK, a, seed, 0), OF(PICK, a, 0, seed))                                               \
    X(STOP,   stop,   16, 1, AJ_SAVED, "", a, 0, 0, 0)                                             \
    X(CHAIN,  chain,  20, 2, AJ_SAVED | AJ_COMMUTES, NULL, a == 0 || b == 0 ? 0 : a * b,           \
      TIMES(b), TIMES(a), 0)                                                                       \
    X(SHARE,  share,  21, 2, AJ_SAVED | AJ_COMPARES, NULL, a > b ? 1 : a == b ? 0.5 : 0, 0, 0, 0)  \
    X(PICK,   pick,   22, 3, AJ_SAVED | AJ_CHOOSES, NULL, a > 0 ? b : c,                           \
      0, OF(PICK, a, seed, 0), OF(PICK, a, 0, seed))                                               \
    X(FMA,    fma,    30, 3, 0, NULL, a * b + c, 0, 0, 0)                                          \
    X(FMS,    fms,    31, 3, 0, NULL, a * b - c, 0, 0, 0)                                          \
    X(FNMA,   fnma,   32, 3, 0, NULL, c - a * b, 0, 0, 0)

/* Functions of one number, which libm and SLEEF have under these names. Their last bit may differ
 * between backends. */
#define AJ_FUNCTIONS(X)                                                                            \
    X(EXP,  exp,   9, 1, AJ_SAVED, NULL, exp(a), TIMES(y), 0, 0)                                   \
    X(LOG,  log,  10, 1, AJ_SAVED | AJ_RESTRICTED, NULL, log(a), TIMES(OF(DIV, 1, a)), 0, 0)       \
    X(SIN,  sin,  23, 1, AJ_SAVED, NULL, sin(a), TIMES(OF(COS, a)), 0, 0)                          \
    X(COS,  cos,  24, 1, AJ_SAVED, NULL, cos(a), TIMES(OF(NEG, OF(SIN, a))), 0, 0)                 \
    X(ATAN, atan, 25, 1, AJ_SAVED, NULL, atan(a),                                                  \
      TIMES(OF(DIV, 1, OF(ADD, 1, OF(MUL, a, a)))), 0, 0)

/* docs/numerics.md describes these. A call's operands and value come from its native op. */
#define AJ_STRUCTURE(X)                                                                            \
    X(ATTACH,  attach,  17, 3, AJ_SAVED | AJ_NO_KERNEL, NULL, a, seed, TIMES(c), 0)                \
    X(CALL,    call,    18, 0, AJ_SAVED | AJ_VARIADIC, NULL, NAN, 0, 0, 0)                         \
    X(REQUIRE, require, 19, 1, AJ_SAVED | AJ_NO_KERNEL, NULL, a, 0, 0, 0)                          \
    X(DOMAIN,  domain,  36, 1, AJ_SAVED | AJ_NO_KERNEL, NULL, a > 0 ? -0.0 : NAN, 0, 0, 0)

/* Look-up, as engine/tape/lookup.h describes it. The adjoint of a row is a row too, built up by
 * `scatter(row, cell, amount)`: that row with the amount added at the cell. A constant in the place
 * of its row is a row of zeros, and says where the row's bins start. */
#define AJ_ON_HOST (AJ_SAVED | AJ_NO_KERNEL)
#define AJ_LOOK_UP(X)                                                                              \
    X(ROW,     row,     26, 0, AJ_ON_HOST | AJ_GIVES_ROW | AJ_VARIADIC, NULL, 0,                   \
      OF(READ, seed, POSITION), 0, 0)                                                              \
    X(FIND,    find,    27, 2, AJ_ON_HOST | AJ_TAKES_ROW | AJ_COMPARES, NULL, NAN, 0, 0, 0)        \
    X(READ,    read,    28, 2, AJ_ON_HOST | AJ_TAKES_ROW, NULL, NAN,                               \
      OF(SCATTER, ROW_SO_FAR, b, seed), 0, 0)                                                      \
    X(SCATTER, scatter, 29, 3, AJ_NO_KERNEL | AJ_TAKES_ROW | AJ_GIVES_ROW, NULL, 0, 0, 0, 0)

/* What those become in a kernel, where a row is the number of its first entry in the table:
 * search(x, start, length), gather(start, cell) and deposit(first bin, cell, amount). With
 * collect(bin, amount), every path adds into one bin. */
#define AJ_TABLE_ACCESS(X)                                                                         \
    X(SEARCH,  search,  33, 3, AJ_COMPARES, NULL, NAN, 0, 0, 0)                                    \
    X(GATHER,  gather,  34, 2, 0, NULL, NAN, 0, 0, 0)                                              \
    X(DEPOSIT, deposit, 35, 3, AJ_EFFECT, NULL, c, 0, 0, 0)                                        \
    X(COLLECT, collect, 47, 2, AJ_EFFECT, NULL, b, 0, 0, 0)

/* engine/tape/across.h describes these. No pass sees them, so a partial only says where Greeks
 * flow. */
#define AJ_STAGED (AJ_SAVED | AJ_NO_KERNEL | AJ_ACROSS)
#define AJ_ACROSS_PATHS(X)                                                                         \
    X(MEAN,        mean,        37, 1, AJ_STAGED, NULL, NAN, seed, 0, 0)                           \
    X(QUANTILE,    quantile,    38, 2, AJ_STAGED, NULL, NAN, seed, seed, 0)                        \
    X(LEAST,       least,       39, 1, AJ_STAGED, NULL, NAN, 0, 0, 0)                              \
    X(FIT,         fit,         40, 0, AJ_STAGED | AJ_VARIADIC, NULL, NAN, seed, 0, 0)             \
    X(RULE,        rule,        41, 0, AJ_STAGED | AJ_VARIADIC, NULL, NAN, 0, 0, 0)                \
    X(COEFFICIENT, coefficient, 42, 1, AJ_STAGED, NULL, NAN, seed, 0, 0)

/* engine/tape/system.h describes these. */
#define AJ_SOLVING(X)                                                                              \
    X(UNKNOWN,  unknown,  43, 1, AJ_ON_HOST, NULL, NAN, 0, 0, 0)                                   \
    X(SOLVE,    solve,    44, 0, AJ_ON_HOST | AJ_SOLVES | AJ_VARIADIC, NULL, NAN, 0, 0, 0)         \
    X(SOLUTION, solution, 45, 1, AJ_ON_HOST | AJ_SOLVES, NULL, NAN, 0, 0, 0)                       \
    X(REFINED,  refined,  46, 2, AJ_ON_HOST, NULL, a, 0, seed, 0)

/* clang-format on */

#define AJ_PRIMITIVES(X)                                                                           \
    AJ_LEAVES(X)                                                                                   \
    AJ_ARITHMETIC(X)                                                                               \
    AJ_FUNCTIONS(X)                                                                                \
    AJ_STRUCTURE(X) AJ_LOOK_UP(X) AJ_TABLE_ACCESS(X) AJ_ACROSS_PATHS(X) AJ_SOLVING(X)

#define AJ_ENUMERATE(NAME, name, number, ...) AJ_OP_##NAME = (number),
typedef enum aj_opcode { AJ_PRIMITIVES(AJ_ENUMERATE) } aj_opcode;
#undef AJ_ENUMERATE

/* The numbers leave no gap, so this count is also their bound. */
#define AJ_ENUMERATE(NAME, ...) AJ_ROW_OF_##NAME,
enum { AJ_PRIMITIVES(AJ_ENUMERATE) AJ_OPCODE_COUNT };
#undef AJ_ENUMERATE

typedef struct aj_primitive {
    const char *name, *symbol;
    unsigned operands, traits;
    bool has_partial[3];
} aj_primitive;

extern const aj_primitive aj_primitives[AJ_OPCODE_COUNT];

static inline bool aj_has_trait(aj_opcode op, unsigned traits) {
    return aj_primitives[op].traits & traits;
}

static inline bool aj_commutes(aj_opcode op) { return aj_has_trait(op, AJ_COMMUTES); }

/* Whether a derivative flows between the primitive and its operand `k`. */
static inline bool aj_has_partial(aj_opcode op, unsigned long k) {
    return aj_primitives[op].has_partial[aj_has_trait(op, AJ_VARIADIC) ? 0 : k];
}

/* How many operands, from the first, decide which way the primitive goes. */
static inline unsigned aj_deciding_operands(aj_opcode op) {
    return aj_has_trait(op, AJ_COMPARES) ? aj_primitives[op].operands
                                         : aj_has_trait(op, AJ_CHOOSES);
}

/* For a switch: `AJ_FUNCTIONS(AJ_CASE) return true;` */
#define AJ_CASE(NAME, ...) case AJ_OP_##NAME:

static inline bool aj_is_draw(aj_opcode op) { return op == AJ_OP_NORMAL || op == AJ_OP_UNIFORM; }

/* Whether a node's `immediate` is a string of the tape. */
static inline bool aj_has_message(aj_opcode op) {
    return op == AJ_OP_REQUIRE || op == AJ_OP_DOMAIN;
}

/* Whether it is one of the tape's natives. */
static inline bool aj_has_native(aj_opcode op) { return op == AJ_OP_CALL || op == AJ_OP_SOLVE; }

static inline bool aj_is_leaf(aj_opcode op) {
    return op == AJ_OP_CONST || op == AJ_OP_INPUT || aj_is_draw(op);
}

static inline bool aj_is_function(aj_opcode op) {
    switch (op) {
        AJ_FUNCTIONS(AJ_CASE) return true;
    default: return false;
    }
}

static inline bool aj_accesses_table(aj_opcode op) {
    switch (op) {
        AJ_TABLE_ACCESS(AJ_CASE) return true;
    default: return false;
    }
}

static inline double aj_primitive_value(aj_opcode op, double a, double b, double c) {
#define AJ_EVALUATE(NAME, name, number, operands, traits, symbol, value, ...)                      \
    case AJ_OP_##NAME: return (value);
    switch (op) { AJ_PRIMITIVES(AJ_EVALUATE) } /* NOLINT(bugprone-branch-clone): rows may match */
#undef AJ_EVALUATE
    return NAN;
}

#endif
