/* The bytecode's instructions, described once for the generator, the disassembler and the VM.
 *
 * X(OUTER, LEFT, RIGHT, FORM) is the primitive OUTER, whose first two operands may themselves be
 * the binary primitives LEFT and RIGHT. FORM says, in reading order, which of the instruction's
 * operands are rows and which are scalars. So X(ADD, MUL, _, RSR) is row * scalar + row.
 *
 * A fused instruction saves stores and dispatches, but rounds each step as the primitive does. */
#ifndef AJ_CODEGEN_BYTECODE_INSTRUCTIONS_H
#define AJ_CODEGEN_BYTECODE_INSTRUCTIONS_H

#include "engine/tape/primitive.h"

/* clang-format off */
#define AJ_UNARY_FORMS(X, OP)   X(OP, _, _, R) X(OP, _, _, S)
#define AJ_BINARY_FORMS(X, OP)  X(OP, _, _, RR) X(OP, _, _, RS) X(OP, _, _, SR) X(OP, _, _, SS)
#define AJ_TERNARY_FORMS(X, OP)                                                                    \
    X(OP, _, _, RRR) X(OP, _, _, RRS) X(OP, _, _, RSR) X(OP, _, _, RSS)                            \
    X(OP, _, _, SRR) X(OP, _, _, SRS) X(OP, _, _, SSR) X(OP, _, _, SSS)

/* Each primitive of a differentiated program, in every form. */
#define AJ_PLAIN_INSTRUCTIONS(X)                                                                   \
    AJ_UNARY_FORMS(X, STOP)     AJ_UNARY_FORMS(X, NEG)     AJ_UNARY_FORMS(X, ABS)                  \
    AJ_UNARY_FORMS(X, SQRT)     AJ_UNARY_FORMS(X, EXP)     AJ_UNARY_FORMS(X, LOG)                  \
    AJ_BINARY_FORMS(X, ADD)     AJ_BINARY_FORMS(X, SUB)    AJ_BINARY_FORMS(X, MUL)                 \
    AJ_BINARY_FORMS(X, DIV)     AJ_BINARY_FORMS(X, MAX)    AJ_BINARY_FORMS(X, MIN)                 \
    AJ_BINARY_FORMS(X, CHAIN)   AJ_BINARY_FORMS(X, SHARE)                                          \
    AJ_TERNARY_FORMS(X, SELECT) AJ_TERNARY_FORMS(X, PICK)

/* Where operands commute, the generator tries both orders and puts a scalar last. */
#define AJ_FUSED_INSTRUCTIONS(X)                                                                   \
    X(ADD, MUL, _, RRR)     X(ADD, MUL, _, RSR)     X(ADD, MUL, _, RRS)     X(ADD, MUL, _, RSS)    \
    X(SUB, MUL, _, RRR)     X(SUB, _, MUL, RRR)     X(SUB, _, MUL, RRS)     X(SUB, _, MUL, SRS)    \
    X(MUL, MUL, _, RRR)     X(MUL, MUL, _, RSR)     X(MUL, MUL, _, RRS)     X(MUL, ADD, _, RRR)    \
    X(MUL, SUB, _, RSS)     X(MUL, SUB, _, SRS)     X(ADD, ADD, _, RRR)     X(ADD, SUB, _, RRR)    \
    X(DIV, MUL, _, RSR)     X(MUL, DIV, _, SRR)     X(ADD, DIV, _, RRR)     X(CHAIN, DIV, _, SRR)  \
    X(MUL, SHARE, _, RRR)   X(MUL, SHARE, _, RSR)   X(CHAIN, SHARE, _, RSR) X(ADD, CHAIN, _, RRR)  \
    X(ADD, MUL, MUL, RRRR)  X(ADD, MUL, MUL, RRRS)  X(ADD, MUL, MUL, RSRS)  X(ADD, ADD, MUL, RSRS) \
    X(SUB, MUL, MUL, RRRS)
/* clang-format on */

#define AJ_INSTRUCTIONS(X) AJ_PLAIN_INSTRUCTIONS(X) AJ_FUSED_INSTRUCTIONS(X)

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

#define AJ_ENUMERATE(...) AJ_INSTRUCTION(__VA_ARGS__),
typedef enum aj_instruction {
    AJ_INSTRUCTIONS(AJ_ENUMERATE) AJ_DO_CALL,
    AJ_DO_PREFETCH,
    AJ_DO_RETURN,
    AJ_NO_INSTRUCTION
} aj_instruction;
#undef AJ_ENUMERATE

/* The instruction of that pattern, or AJ_NO_INSTRUCTION. */
aj_instruction aj_instruction_of(aj_pattern pattern);

#endif
