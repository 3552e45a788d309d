/* A differentiated program as register code for the vector VM. */
#ifndef AJ_CODEGEN_BYTECODE_BYTECODE_H
#define AJ_CODEGEN_BYTECODE_BYTECODE_H

#include "codegen/bytecode/instructions.h"
#include "codegen/bytecode/registers.h"

/* Each instruction is a run of words:
 *
 *     instruction, row to write, operands...      row or scalar numbers, as its form says
 *     AJ_DO_CALL, row to write, native, places... one for each of the native op's arguments
 *     AJ_DO_PREFETCH, row
 *     AJ_DO_RETURN
 *
 * It borrows the program's constants and native ops. */
typedef struct aj_bytecode {
    AJ_VECTOR(uint32_t) words;
    aj_layout layout;
    const aj_program *program;
} aj_bytecode;

/* False without memory. Free `words.items` either way. */
bool aj_bytecode_generate(const aj_program *program, size_t draws, aj_bytecode *bytecode);
void aj_bytecode_print(const aj_bytecode *bytecode, aj_text *text);

#endif
