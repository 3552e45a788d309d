#include "engine/tape/primitive.h"

#include <stddef.h>

/* A row spells a partial that it lacks as 0, and any other takes more characters. */
#define IS_GIVEN(partial) (sizeof #partial > sizeof "0")
#define DESCRIBE(NAME, name, number, operands, traits, symbol, value, by_a, by_b, by_c)            \
    [number] = {#name, symbol, operands, traits, {IS_GIVEN(by_a), IS_GIVEN(by_b), IS_GIVEN(by_c)}},

const aj_primitive aj_primitives[AJ_OPCODE_COUNT] = {AJ_PRIMITIVES(DESCRIBE)};
