/* A rolled program as text. */
#include "codegen/roll/roll.h"

static void print_instruction(const aj_body *body, size_t number, aj_text *text) {
    static const char *const stores[] = {"", ", stored", ", stored after the last trip"};
    const aj_body_instruction *instruction = &body->instructions.items[number];
    aj_text_printf(text, "  v%zu = %s", number, aj_primitives[instruction->op].name);
    for (size_t k = 0; k < instruction->count; k++) {
        aj_use operand = body->operands.items[instruction->first + k];
        aj_text_printf(text, " %c%u", AJ_SOURCE_LETTERS[operand.source], operand.index);
    }
    aj_text_printf(text, "%s\n", stores[instruction->store]);
}

static void print_body(const aj_rolled *rolled, size_t number, aj_text *text) {
    static const char *const spaces[] = {"workspace", "table", "constant", "normal", "uniform"};
    const aj_body *body = &rolled->bodies.items[number];
    aj_text_printf(text, "body %zu: %zu trips in %zu runs\n", number, body->trips, body->runs);
    for (size_t f = 0; f < body->fetches.count; f++) {
        const aj_fetch *fetch = &body->fetches.items[f];
        uint32_t literal = body->literals.items[f];
        aj_text_printf(text, "  x%zu = %s%s\n", f,
                       literal == AJ_NONE
                           ? spaces[fetch->space]
                           : aj_shortest(rolled->program->constants.items[literal]).text,
                       fetch->each_trip ? ", each trip" : "");
    }
    for (size_t c = 0; c < body->carries.count; c++)
        aj_text_printf(text, "  c%zu = x%u, then v%u\n", c, body->carries.items[c].initial,
                       body->carries.items[c].instruction);
    for (size_t i = 0; i < body->instructions.count; i++)
        print_instruction(body, i, text);
}

void aj_rolled_print(const aj_rolled *rolled, aj_text *text) {
    const uint32_t *schedule = rolled->schedule.items;
    aj_text_printf(text, "# %zu bodies, %zu runs, %zu workspace slots\n", rolled->bodies.count,
                   rolled->runs, rolled->slots);
    for (size_t b = 0; b < rolled->bodies.count; b++)
        print_body(rolled, b, text);
    for (size_t at = 1; at < schedule[0];) {
        aj_run_layout layout = aj_body_layout(&rolled->bodies.items[schedule[at]]);
        aj_text_printf(text, "run body %u x %u\n", schedule[at], schedule[at + 1]);
        at += layout.head + schedule[at + 1] * layout.trip + layout.tail;
    }
}
