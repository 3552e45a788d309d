/* The bytecode's instructions, described once for the generator, the disassembler and the VM.
 *
 * X(OUTER, LEFT, RIGHT, FORM) is the primitive OUTER, whose first two operands may themselves be
 * the binary primitives LEFT and RIGHT. FORM says, in reading order, which of the instruction's
 * operands are rows and which are scalars. So X(ADD, MUL, _, RSR) is row * scalar + row.
 *
 * A compound instruction saves stores and dispatches, but rounds each step as the primitive does.
 */
#ifndef AJ_CODEGEN_BYTECODE_INSTRUCTIONS_H
#define AJ_CODEGEN_BYTECODE_INSTRUCTIONS_H

#include "engine/tape/primitive.h"

/* The lists below expand AJ_EACH(OUTER, LEFT, RIGHT, FORM), which their user defines. */

/* clang-format off */
#define AJ_FORMS_1(OP) AJ_EACH(OP, _, _, R) AJ_EACH(OP, _, _, S)
#define AJ_FORMS_2(OP)                                                                             \
    AJ_EACH(OP, _, _, RR)  AJ_EACH(OP, _, _, RS)  AJ_EACH(OP, _, _, SR)  AJ_EACH(OP, _, _, SS)
#define AJ_FORMS_3(OP)                                                                             \
    AJ_EACH(OP, _, _, RRR) AJ_EACH(OP, _, _, RRS) AJ_EACH(OP, _, _, RSR) AJ_EACH(OP, _, _, RSS)    \
    AJ_EACH(OP, _, _, SRR) AJ_EACH(OP, _, _, SRS) AJ_EACH(OP, _, _, SSR) AJ_EACH(OP, _, _, SSS)
#define AJ_EVERY_FORM(NAME, name, number, operands, ...) AJ_FORMS_##operands(NAME)

/* Starts and lengths are constants. A cell comes from a search, and so is always a row. */
#define AJ_LOOK_UP_INSTRUCTIONS(X)                                                                 \
    X(SEARCH, _, _, RSS)    X(SEARCH, _, _, SSS)    X(GATHER, _, _, SR)                            \
    X(DEPOSIT, _, _, SRR)   X(DEPOSIT, _, _, SRS)   X(COLLECT, _, _, SR)    X(COLLECT, _, _, SS)

/* Each primitive of a kernel but `call`, in every form that it can take. */
#define AJ_PLAIN_INSTRUCTIONS                                                                      \
    AJ_ARITHMETIC(AJ_EVERY_FORM) AJ_FUNCTIONS(AJ_EVERY_FORM) AJ_LOOK_UP_INSTRUCTIONS(AJ_EACH)

/* Where operands commute, the generator tries both orders and puts a scalar last. */
#define AJ_COMPOUND_INSTRUCTIONS(X)                                                                \
    X(ADD, MUL, _, RRR)     X(ADD, MUL, _, RSR)     X(ADD, MUL, _, RRS)     X(ADD, MUL, _, RSS)    \
    X(SUB, MUL, _, RRR)     X(SUB, _, MUL, RRR)     X(SUB, _, MUL, RRS)     X(SUB, _, MUL, SRS)    \
    X(MUL, MUL, _, RRR)     X(MUL, MUL, _, RSR)     X(MUL, MUL, _, RRS)     X(MUL, ADD, _, RRR)    \
    X(MUL, SUB, _, RSS)     X(MUL, SUB, _, SRS)     X(ADD, ADD, _, RRR)     X(ADD, SUB, _, RRR)    \
    X(DIV, MUL, _, RSR)     X(MUL, DIV, _, SRR)     X(ADD, DIV, _, RRR)     X(CHAIN, DIV, _, SRR)  \
    X(MUL, SHARE, _, RRR)   X(MUL, SHARE, _, RSR)   X(CHAIN, SHARE, _, RSR) X(ADD, CHAIN, _, RRR)  \
    X(ADD, MUL, MUL, RRRR)  X(ADD, MUL, MUL, RRRS)  X(ADD, MUL, MUL, RSRS)  X(ADD, ADD, MUL, RSRS) \
    X(SUB, MUL, MUL, RRRS)
/* clang-format on */

#define AJ_INSTRUCTIONS AJ_PLAIN_INSTRUCTIONS AJ_COMPOUND_INSTRUCTIONS(AJ_EACH)

/* No inner primitive. */
#define AJ_OP__ AJ_OP_CONST

enum { AJ_MOST_OPERANDS = 4 };

/* A form is a 1 and then a bit per operand, set for a scalar. */
/* clang-format off */
enum aj_form {
    AJ_FORM_R = 2,    AJ_FORM_S,
    AJ_FORM_RR,       AJ_FORM_RS,   AJ_FORM_SR,   AJ_FORM_SS,
    AJ_FORM_RRR,      AJ_FORM_RRS,  AJ_FORM_RSR,  AJ_FORM_RSS,
    AJ_FORM_SRR,      AJ_FORM_SRS,  AJ_FORM_SSR,  AJ_FORM_SSS,
    AJ_FORM_RRRR,     AJ_FORM_RRRS, AJ_FORM_RRSR, AJ_FORM_RRSS,
    AJ_FORM_RSRR,     AJ_FORM_RSRS
};
/* clang-format on */

#define AJ_EMPTY_FORM 1U
static inline unsigned aj_form_append(unsigned form, bool is_scalar) {
    return form << 1 | is_scalar;
}
static inline unsigned aj_form_operands(unsigned form) { return 31 - __builtin_clz(form); }
static inline bool aj_form_is_scalar(unsigned form, unsigned operand) {
    return form >> (aj_form_operands(form) - 1 - operand) & 1;
}

typedef struct aj_pattern {
    aj_opcode outer, left, right;
    unsigned form;
} aj_pattern;

#define AJ_PATTERN(OUTER, LEFT, RIGHT, FORM)                                                       \
    { AJ_OP_##OUTER, AJ_OP_##LEFT, AJ_OP_##RIGHT, AJ_FORM_##FORM }
#define AJ_INSTRUCTION(OUTER, LEFT, RIGHT, FORM) AJ_DO_##OUTER##_##LEFT##_##RIGHT##_##FORM

#define AJ_EACH(...) AJ_INSTRUCTION(__VA_ARGS__),
typedef enum aj_instruction {
    AJ_INSTRUCTIONS AJ_DO_CALL,
    AJ_DO_PREFETCH,
    AJ_DO_RETURN,
    AJ_NO_INSTRUCTION
} aj_instruction;
#undef AJ_EACH

/* The instruction of that pattern, or AJ_NO_INSTRUCTION. */
aj_instruction aj_instruction_of(aj_pattern pattern);

#endif
