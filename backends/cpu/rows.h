/* The primitives over rows, as engine/tape/primitive.h defines them. One definition makes both
 * batched's row operations and the handlers of the bytecode VM. */
#ifndef AJ_BACKENDS_CPU_ROWS_H
#define AJ_BACKENDS_CPU_ROWS_H

#include "backends/cpu/elementary.h"
#include "backends/cpu/frame.h"
#include "backends/cpu/isa.h"
#include "codegen/bytecode/instructions.h"

enum { STRIP = 8 }; /* vectors in an unrolled stretch of a row */

/* Like all that follow, it is inlined with a constant `op`, and only one case remains. */
INLINE vec apply(aj_opcode op, vec a, vec b, vec c) {
    switch (op) {
    case AJ_OP_ADD: return a + b;
    case AJ_OP_SUB: return a - b;
    case AJ_OP_MUL: return a * b;
    case AJ_OP_DIV: return a / b;
    case AJ_OP_NEG: return -a;
    case AJ_OP_SQRT: return v_sqrt(a);
    case AJ_OP_ABS: return v_abs(a);
    case AJ_OP_MAX: return v_max(a, b);
    case AJ_OP_MIN: return v_min(a, b);
    case AJ_OP_SELECT: return v_select(a, b, c);
    case AJ_OP_CHAIN: return v_chain(a, b);
    case AJ_OP_SHARE: return v_share(a, b);
    case AJ_OP_PICK: return v_pick(a, b, c);
    default: return a; /* a copy; exp and log are applied to whole rows */
    }
}

INLINE vec evaluate(aj_pattern pattern, vec a, vec b, vec c, vec d) {
    if (pattern.left != AJ_OP__) {
        a = apply(pattern.left, a, b, b);
        b = c, c = d;
    }
    if (pattern.right != AJ_OP__)
        b = apply(pattern.right, b, c, c);
    return apply(pattern.outer, a, b, c);
}

/* An operand: a row, or a scalar in every lane, or neither if the instruction has too few. */
typedef struct source {
    bool is_row;
    const vec *row;
    vec scalar;
} source;

INLINE source find_source(unsigned form, unsigned k, const aj_frame *frame, const uint32_t *words) {
    if (k >= aj_form_operands(form))
        return (source){false, NULL, splat(0)};
    if (aj_form_is_scalar(form, k))
        return (source){false, NULL, splat(frame->scalars[words[1 + k]])};
    return (source){true, (const vec *)aj_frame_row(frame, words[1 + k]), splat(0)};
}

#define READ(from, i) ((from).is_row ? (from).row[i] : (from).scalar)

/* `words` are the row to write and then the operands. */
INLINE void operate_as(aj_pattern pattern, const aj_frame *frame, const uint32_t *words) {
    source a = find_source(pattern.form, 0, frame, words);
    source b = find_source(pattern.form, 1, frame, words);
    source c = find_source(pattern.form, 2, frame, words);
    source d = find_source(pattern.form, 3, frame, words);
    vec *to = (vec *)aj_frame_row(frame, words[0]);
    size_t count = frame->width / LANES, i = 0;
    if (pattern.outer == AJ_OP_EXP || pattern.outer == AJ_OP_LOG) {
        for (; !a.is_row && i < count; i++)
            to[i] = a.scalar;
        (pattern.outer == AJ_OP_EXP ? exp_row : log_row)(to, a.is_row ? a.row : to, count);
        return;
    }
    /* Hoisting leaves too little arithmetic on scalars alone to be worth unrolling. */
    if ((a.is_row || b.is_row) && __builtin_expect(count >= STRIP, 1)) {
        do {
            UNROLLED for (size_t k = 0; k < STRIP; k++) {
                to[i + k] = evaluate(pattern, READ(a, i + k), READ(b, i + k), READ(c, i + k),
                                     READ(d, i + k));
            }
        } while ((i += STRIP) < count);
    } else {
        do
            to[i] = evaluate(pattern, READ(a, i), READ(b, i), READ(c, i), READ(d, i));
        while (++i < count);
    }
}

#define NAME(OUTER, LEFT, RIGHT, FORM) operate_##OUTER##_##FORM
#define OPERATION(...)                                                                             \
    static void NAME(__VA_ARGS__)(const aj_frame *frame, uint32_t to, uint32_t a, uint32_t b,      \
                                  uint32_t c) {                                                    \
        operate_as((aj_pattern)AJ_PATTERN(__VA_ARGS__), frame, (uint32_t[]){to, a, b, c});         \
    }
#define ENTRY(...) NAME(__VA_ARGS__),
AJ_PLAIN_INSTRUCTIONS(OPERATION)
static const aj_row_operation operations[] = {AJ_PLAIN_INSTRUCTIONS(ENTRY)};
#undef ENTRY
#undef OPERATION
#undef NAME

/* Each instruction jumps straight to the next, which gives the branch predictor a site for each. */
static void execute(const aj_frame *given, const uint32_t *words, const aj_native *natives) {
#define LABEL(OUTER, LEFT, RIGHT, FORM) do_##OUTER##_##LEFT##_##RIGHT##_##FORM
#define ADDRESS(...) &&LABEL(__VA_ARGS__),
#define HANDLER(OUTER, LEFT, RIGHT, FORM)                                                          \
    LABEL(OUTER, LEFT, RIGHT, FORM)                                                                \
        : operate_as((aj_pattern)AJ_PATTERN(OUTER, LEFT, RIGHT, FORM), &frame, words + 1);         \
    words += 2 + aj_form_operands(AJ_FORM_##FORM);                                                 \
    goto *handlers[*words];

    static const void *const handlers[] = {AJ_INSTRUCTIONS(ADDRESS)[AJ_DO_CALL] = &&call,
                                           [AJ_DO_PREFETCH] = &&prefetch, [AJ_DO_RETURN] = &&end};
    const aj_frame frame = *given;
    goto *handlers[*words];
    AJ_INSTRUCTIONS(HANDLER)
call:
    aj_frame_call(given, &natives[words[2]], words + 3, words[1]);
    words += 3 + natives[words[2]].arguments;
    goto *handlers[*words];
prefetch:
    aj_frame_prefetch(&frame, words[1]);
    words += 2;
    goto *handlers[*words];
end:;
#undef HANDLER
#undef ADDRESS
#undef LABEL
}

#endif
