#include "engine/tape/primitive.h"

#define DESCRIBE(NAME, name, operands, value) {#name, operands},
const aj_primitive aj_primitives[AJ_OPCODE_COUNT] = {AJ_OPCODES(DESCRIBE)};
