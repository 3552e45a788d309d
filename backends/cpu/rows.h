/* The primitives over rows, as engine/tape/primitive.h defines them. One definition makes both
 * batched's row operations and the handlers of the bytecode VM. */
#ifndef AJ_BACKENDS_CPU_ROWS_H
#define AJ_BACKENDS_CPU_ROWS_H

#include "backends/cpu/frame.h"
#include "backends/cpu/isa.h"
#include "backends/cpu/lookup.h"
#include "codegen/bytecode/instructions.h"

enum { STRIP = 8 }; /* vectors in an unrolled stretch of a row */

#define v_add(a, b) ((a) + (b))
#define v_sub(a, b) ((a) - (b))
#define v_mul(a, b) ((a) * (b))
#define v_div(a, b) ((a) / (b))
#define v_neg(a) (-(a))
#define v_stop(a) (a)
#define CALL_1(function) function(a)
#define CALL_2(function) function(a, b)
#define CALL_3(function) function(a, b, c)

/* Like all that follow, it is inlined with a constant `op`, and only one case remains. */
INLINE vec apply(aj_opcode op, vec a, vec b, vec c) {
#define APPLY(NAME, name, number, operands, ...)                                                   \
    case AJ_OP_##NAME: return CALL_##operands(v_##name);
    switch (op) {
        AJ_ARITHMETIC(APPLY)
    default: __builtin_unreachable();
    }
#undef APPLY
}

INLINE vec evaluate(aj_pattern pattern, vec a, vec b, vec c, vec d) {
    if (pattern.left != AJ_OP__) {
        a = apply(pattern.left, a, b, b);
        b = c;
        c = d;
    }
    if (pattern.right != AJ_OP__)
        b = apply(pattern.right, b, c, c);
    return apply(pattern.outer, a, b, c);
}

INLINE source find_source(unsigned form, unsigned k, const aj_frame *frame, const uint32_t *words) {
    if (k >= aj_form_operands(form))
        return (source){false, NULL, splat(0)};
    if (aj_form_is_scalar(form, k))
        return (source){false, NULL, splat(frame->scalars[words[1 + k]])};
    return (source){true, (const vec *)aj_frame_row(frame, words[1 + k]), splat(0)};
}

typedef void (*row_function)(aj_opcode op, vec *to, const vec *x, size_t count);

/* `words` are the row to write and then the operands. */
INLINE void operate_as(aj_pattern pattern, const aj_frame *frame, const uint32_t *words,
                       row_function function) {
    source a = find_source(pattern.form, 0, frame, words);
    source b = find_source(pattern.form, 1, frame, words);
    source c = find_source(pattern.form, 2, frame, words);
    source d = find_source(pattern.form, 3, frame, words);
    vec *to = (vec *)aj_frame_row(frame, words[0]);
    size_t count = frame->width / LANES, i = 0;
    if (aj_is_function(pattern.outer)) {
        for (; !a.is_row && i < count; i++)
            to[i] = a.scalar;
        function(pattern.outer, to, a.is_row ? a.row : to, count);
        return;
    }
    if (pattern.outer == AJ_OP_COLLECT) {
        collect_row(frame->block, a, b);
        return;
    }
    if (aj_accesses_table(pattern.outer)) {
        look_up_row(pattern.outer, frame->block, to, (source[]){a, b, c});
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

/* batched takes every function from SLEEF, and so checks the exp and log that the others share. */
#define NAME(OUTER, LEFT, RIGHT, FORM) operate_##OUTER##_##FORM
#define AJ_EACH(...)                                                                               \
    static void NAME(__VA_ARGS__)(const aj_frame *frame, uint32_t to, uint32_t a, uint32_t b,      \
                                  uint32_t c) {                                                    \
        operate_as((aj_pattern)AJ_PATTERN(__VA_ARGS__), frame, (uint32_t[]){to, a, b, c},          \
                   sleef_row);                                                                     \
    }
AJ_PLAIN_INSTRUCTIONS
#undef AJ_EACH
#define AJ_EACH(...) NAME(__VA_ARGS__),
static const aj_row_operation operations[] = {AJ_PLAIN_INSTRUCTIONS};
#undef AJ_EACH
#undef NAME

/* Each instruction jumps straight to the next, which gives the branch predictor a site for each. */
static void execute(const aj_frame *given, const uint32_t *words, const aj_native *natives) {
#define LABEL(OUTER, LEFT, RIGHT, FORM) do_##OUTER##_##LEFT##_##RIGHT##_##FORM
#define AJ_EACH(...) &&LABEL(__VA_ARGS__),
    static const void *const handlers[] = {AJ_INSTRUCTIONS[AJ_DO_CALL] = &&call,
                                           [AJ_DO_PREFETCH] = &&prefetch, [AJ_DO_RETURN] = &&end};
#undef AJ_EACH
#define AJ_EACH(OUTER, LEFT, RIGHT, FORM)                                                          \
    LABEL(OUTER, LEFT, RIGHT, FORM)                                                                \
        : operate_as((aj_pattern)AJ_PATTERN(OUTER, LEFT, RIGHT, FORM), &frame, words + 1,          \
                     fastest_row);                                                                 \
    words += 2 + aj_form_operands(AJ_FORM_##FORM);                                                 \
    goto *handlers[*words];

    const aj_frame frame = *given;
    goto *handlers[*words];
    AJ_INSTRUCTIONS
call:
    aj_frame_call(given, &natives[words[2]], words + 3, words[1]);
    words += 3 + natives[words[2]].arguments;
    goto *handlers[*words];
prefetch:
    aj_frame_prefetch(&frame, words[1]);
    words += 2;
    goto *handlers[*words];
end:;
#undef AJ_EACH
#undef LABEL
}

#endif
