/* The primitives over rows, as engine/primitive.h defines them, and the two interpreters' loops. */
#ifndef AJ_BACKENDS_CPU_ROWS_H
#define AJ_BACKENDS_CPU_ROWS_H

#include "backends/cpu/exp.h"
#include "backends/cpu/frame.h"
#include "codegen/bytecode/instructions.h"

enum { STRIP = 8 }; /* vectors in an unrolled stretch of a row */

INLINE bits is_nan(vec x) { return (bits)(x != x); } /* NOLINT(misc-redundant-expression) */

/* Like all that follow, it is inlined with a constant `op`, and only one case remains. */
INLINE vec apply(aj_opcode op, vec a, vec b, vec c) {
    switch (op) {
    case AJ_OP_ADD: return a + b;
    case AJ_OP_SUB: return a - b;
    case AJ_OP_MUL: return a * b;
    case AJ_OP_DIV: return a / b;
    case AJ_OP_NEG: return -a;
    case AJ_OP_EXP: return exp_any(a);
    case AJ_OP_LOG: return SLEEF64(log)(a);
    case AJ_OP_SQRT: return root(a);
    case AJ_OP_ABS: return magnitude(a);
    case AJ_OP_MAX: return choose((bits)(a > b) | is_nan(a), a, b);
    case AJ_OP_MIN: return choose((bits)(a < b) | is_nan(a), a, b);
    case AJ_OP_SELECT: return (vec)((bits)choose((bits)(a > 0), b, c) | is_nan(a));
    case AJ_OP_CHAIN: return (vec)((bits)(a * b) & (bits)(a != 0) & (bits)(b != 0));
    case AJ_OP_SHARE: return only((bits)(a > b), splat(0.5)) + only((bits)(a >= b), splat(0.5));
    case AJ_OP_PICK: return choose((bits)(a > 0), b, c);
    default: return a;
    }
}

INLINE vec evaluate(aj_pattern pattern, const vec x[AJ_MOST_OPERANDS]) {
    bool has_left = pattern.left != AJ_OP__, has_right = pattern.right != AJ_OP__;
    vec left = has_left ? apply(pattern.left, x[0], x[1], x[1]) : x[0];
    vec right = has_right ? apply(pattern.right, x[1 + has_left], x[2 + has_left], x[2 + has_left])
                          : x[1 + has_left];
    return apply(pattern.outer, left, right, x[2]);
}

/* An instruction's operands: each has its row, or its scalar in every lane. */
typedef struct sources {
    const vec *rows[AJ_MOST_OPERANDS];
    vec values[AJ_MOST_OPERANDS];
} sources;

INLINE bool reads_row(aj_pattern pattern, unsigned k) {
    return k < aj_form_operands(pattern.form) && !aj_form_is_scalar(pattern.form, k);
}

#define EACH_OPERAND(STEP) STEP(0) STEP(1) STEP(2) STEP(3)

INLINE vec evaluate_at(aj_pattern pattern, sources *from, size_t i) {
#define LOAD(k)                                                                                    \
    if (reads_row(pattern, k))                                                                     \
        from->values[k] = from->rows[k][i];
    EACH_OPERAND(LOAD)
#undef LOAD
    return evaluate(pattern, from->values);
}

/* Arithmetic on scalars alone is rare, as hoisting removes it; a logarithm is a call. */
INLINE bool is_worth_unrolling(aj_pattern pattern) {
    bool reads_rows =
        reads_row(pattern, 0) || (aj_form_operands(pattern.form) == 2 && reads_row(pattern, 1));
    return pattern.outer != AJ_OP_LOG &&
           (reads_rows || pattern.left != AJ_OP__ || pattern.right != AJ_OP__);
}

/* `words` are the row to write and then the operands. */
INLINE void operate_as(aj_pattern pattern, aj_frame frame, const uint32_t *words) {
    sources from = {0};
#define FIND(k)                                                                                    \
    if (reads_row(pattern, k))                                                                     \
        from.rows[k] = (const vec *)aj_frame_row(&frame, words[1 + (k)]);                          \
    else if ((k) < aj_form_operands(pattern.form))                                                 \
        from.values[k] = splat(frame.scalars[words[1 + (k)]]);
    EACH_OPERAND(FIND)
#undef FIND
    vec *to = (vec *)aj_frame_row(&frame, words[0]);
    size_t count = frame.width / LANES, i = 0;
    if (pattern.outer == AJ_OP_EXP && pattern.form == AJ_FORM_R) {
        exp_row(to, from.rows[0], count);
    } else if (__builtin_expect(count >= STRIP, 1) && is_worth_unrolling(pattern)) {
        do {
            UNROLLED for (size_t k = 0; k < STRIP; k++) {
                to[i + k] = evaluate_at(pattern, &from, i + k);
            }
        } while ((i += STRIP) < count);
    } else {
        do
            to[i] = evaluate_at(pattern, &from, i);
        while (++i < count);
    }
}

static void operate(const aj_frame *frame, unsigned instruction, const uint32_t *words) {
#define CASE(...)                                                                                  \
    case AJ_INSTRUCTION(__VA_ARGS__):                                                              \
        operate_as((aj_pattern)AJ_PATTERN(__VA_ARGS__), *frame, words);                            \
        break;
    switch (instruction) { AJ_PLAIN_INSTRUCTIONS(CASE) }
#undef CASE
}

/* Each instruction jumps straight to the next, which gives the branch predictor a site for each. */
static void execute(const aj_frame *given, const uint32_t *words, const aj_native *natives) {
#define LABEL(OUTER, LEFT, RIGHT, FORM) do_##OUTER##_##LEFT##_##RIGHT##_##FORM
#define ADDRESS(...) &&LABEL(__VA_ARGS__),
#define HANDLER(OUTER, LEFT, RIGHT, FORM)                                                          \
    LABEL(OUTER, LEFT, RIGHT, FORM)                                                                \
        : operate_as((aj_pattern)AJ_PATTERN(OUTER, LEFT, RIGHT, FORM), frame, words + 1);          \
    words += 2 + aj_form_operands(AJ_FORM_##FORM);                                                 \
    goto *handlers[*words];

    static const void *const handlers[] = {
        AJ_INSTRUCTIONS(ADDRESS)[AJ_DO_CALL] = &&call, [AJ_DO_RETURN] = &&end};
    const aj_frame frame = *given;
    goto *handlers[*words];
    AJ_INSTRUCTIONS(HANDLER)
call:
    aj_frame_call(given, &natives[words[2]], words + 3, words[1]);
    words += 3 + natives[words[2]].arguments;
    goto *handlers[*words];
end:;
#undef HANDLER
#undef ADDRESS
#undef LABEL
}

#endif
