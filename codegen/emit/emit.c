#include "codegen/emit/emit.h"

#include "codegen/roll/constancy.h"

typedef struct walker {
    const aj_rolled *rolled;
    const aj_dialect *dialect;
    const aj_body *body;
    unsigned ways;
    const char *indent;
    aj_text *text;
    const aj_word_pattern *known; /* of the words from `at` on, or NULL to read them all */
} walker;

/* Prints one way's expression for item `index` of some kind. */
typedef void (*printer)(const walker *w, size_t index, unsigned way);

static void print_literal(const walker *w, double number) {
    number = w->dialect->fp32 ? (float)number : number;
    aj_digits digits = aj_shortest(number);
    if (isfinite(number))
        aj_text_printf(w->text, "NUMBER(%s%s%s)", digits.text,
                       strpbrk(digits.text, ".e") ? "" : ".0", w->dialect->literal_suffix);
    else
        aj_text_add(w->text, isnan(number) ? "NOT_A_NUMBER"
                             : number > 0  ? "INFINITE"
                                           : "-INFINITE");
}

static bool is_shared(const aj_fetch *fetch) {
    return fetch->space == AJ_TABLE || fetch->space == AJ_CONSTANTS;
}

static void print_name(const walker *w, char letter, size_t index, unsigned way) {
    aj_text_printf(w->text, "%c%zu", letter, index);
    if (w->ways > 1 && (letter != 'x' || !is_shared(&w->body->fetches.items[index])))
        aj_text_printf(w->text, "[%u]", way);
}

static void print_value(const walker *w, size_t index, unsigned way) {
    print_name(w, 'v', index, way);
}

static void print_initial(const walker *w, size_t carry, unsigned way) {
    print_name(w, 'x', w->body->carries.items[carry].initial, way);
}

static void print_zero(const walker *w, size_t index, unsigned way) {
    (void)index, (void)way;
    print_literal(w, 0);
}

/* Where a fetch's address lies among the words of its kind. */
static size_t fetch_offset(const aj_body *body, size_t fetch) {
    uint32_t each_trip = body->fetches.items[fetch].each_trip;
    size_t offset = each_trip ? 0 : 2;
    for (size_t f = 0; f < fetch; f++)
        offset += body->fetches.items[f].each_trip == each_trip;
    return offset;
}

static void print_word(const walker *w, size_t offset) {
    if (w->known && w->known[offset].first != AJ_NONE && w->known[offset].step == 0)
        aj_text_printf(w->text, "%uu", w->known[offset].first);
    else
        aj_text_printf(w->text, "SCHEDULE(at + %zuu)", offset);
}

static void advance(walker *w, size_t words) {
    aj_text_printf(w->text, "%sat += %zuu;\n", w->indent, words);
    w->known = w->known ? w->known + words : NULL;
}

/* A draw whose number goes up evenly from trip to trip is counted, and not read. */
static const aj_word_pattern *counted_draw(const walker *w, size_t index) {
    const aj_fetch *fetch = &w->body->fetches.items[index];
    if (!w->known || !fetch->each_trip || fetch->space < AJ_NORMALS)
        return NULL;
    const aj_word_pattern *pattern = &w->known[fetch_offset(w->body, index)];
    return pattern->is_even && pattern->step ? pattern : NULL;
}

/* The bits of its place in Philox's block of four that never change. Printed apart from the count,
 * they show a compiler which draws of a trip share a block. */
static uint32_t fixed_bits(const aj_word_pattern *pattern) {
    uint32_t mask = pattern->step % 4 == 0 ? 3 : pattern->step % 2 == 0 ? 1 : 0;
    return pattern->first == AJ_NONE ? 0 : pattern->first & mask;
}

static void start_counting_draws(const walker *w) {
    for (size_t f = 0; f < w->body->fetches.count; f++) {
        const aj_word_pattern *pattern = counted_draw(w, f);
        if (pattern && pattern->first != AJ_NONE)
            aj_text_printf(w->text, "    word d%zu = %uu;\n", f,
                           pattern->first - fixed_bits(pattern));
        else if (pattern)
            aj_text_printf(w->text, "    word d%zu = SCHEDULE(at + %zuu);\n", f,
                           fetch_offset(w->body, f));
    }
}

static void count_draws(const walker *w) {
    for (size_t f = 0; f < w->body->fetches.count; f++) {
        const aj_word_pattern *pattern = counted_draw(w, f);
        if (pattern)
            aj_text_printf(w->text, "%sd%zu += %uu;\n", w->indent, f, pattern->step);
    }
}

static void print_fetch(const walker *w, size_t index, unsigned way) {
    static const char *const readers[] = {"WORK", "TABLE", "CONSTANT", "NORMAL", "UNIFORM"};
    const aj_fetch *fetch = &w->body->fetches.items[index];
    uint32_t literal = w->body->literals.items[index];
    if (literal != AJ_NONE) {
        print_literal(w, w->rolled->program->constants.items[literal]);
        return;
    }
    aj_text_printf(w->text, "%s(", readers[fetch->space]);
    const aj_word_pattern *counted = counted_draw(w, index);
    if (counted)
        aj_text_printf(w->text, "d%zu | %uu", index, fixed_bits(counted));
    else
        print_word(w, fetch_offset(w->body, index));
    if (!is_shared(fetch))
        aj_text_printf(w->text, ", %u", way);
    aj_text_add(w->text, ")");
}

static void print_operands(const walker *w, const aj_body_instruction *instruction, unsigned way,
                           const char *separator) {
    for (size_t k = 0; k < instruction->count; k++) {
        aj_use operand = w->body->operands.items[instruction->first + k];
        aj_text_add(w->text, k ? separator : "");
        print_name(w, AJ_SOURCE_LETTERS[operand.source], operand.index, way);
    }
}

static bool is_done_together(const walker *w, aj_opcode op) {
    return op == AJ_OP_EXP && w->ways > 1;
}

/* NULL for a call. */
static const char *symbol_of(const walker *w, aj_opcode op) {
    if (op == AJ_OP_DIV && w->dialect->calls_div)
        return NULL;
    return is_done_together(w, op) ? "" : aj_primitives[op].symbol;
}

static void print_instruction(const walker *w, size_t index, unsigned way) {
    const aj_body_instruction *instruction = &w->body->instructions.items[index];
    const char *symbol = symbol_of(w, instruction->op);
    if (symbol)
        aj_text_add(w->text, instruction->count == 1 ? symbol : "");
    else if (instruction->op == AJ_OP_CALL)
        aj_text_printf(w->text, "native_%u(", instruction->native);
    else
        aj_text_printf(w->text, "%s%s(", w->dialect->prefix, aj_primitives[instruction->op].name);
    print_operands(w, instruction, way, symbol ? symbol : ", ");
    if (aj_has_trait(instruction->op, AJ_EFFECT))
        aj_text_printf(w->text, ", %u", way);
    aj_text_add(w->text, symbol ? "" : ")");
}

static void define(const walker *w, char letter, size_t index, unsigned ways, printer print) {
    aj_text_printf(w->text, "%s%s %c%zu", w->indent, w->dialect->declare, letter, index);
    aj_text_add(w->text, ways > 1 ? "[] = {" : " = ");
    for (unsigned way = 0; way < ways; way++) {
        aj_text_add(w->text, way ? ", " : "");
        print(w, index, way);
    }
    aj_text_add(w->text, ways > 1 ? "};\n" : ";\n");
}

static void define_fetch(const walker *w, size_t index) {
    define(w, 'x', index, is_shared(&w->body->fetches.items[index]) ? 1 : w->ways, print_fetch);
}

/* Keeps instruction `source` beyond its trip. */
static void assign(const walker *w, char letter, size_t index, size_t source) {
    aj_text_add(w->text, w->indent);
    for (unsigned way = 0; way < w->ways; way++) {
        print_name(w, letter, index, way);
        aj_text_add(w->text, " = ");
        print_value(w, source, way);
        aj_text_add(w->text, way + 1 < w->ways ? ", " : ";\n");
    }
}

static void store(const walker *w, size_t offset, char letter, size_t index) {
    aj_text_add(w->text, w->indent);
    for (unsigned way = 0; way < w->ways; way++) {
        aj_text_add(w->text, "STORE(");
        print_word(w, offset);
        aj_text_printf(w->text, ", %u, ", way);
        print_name(w, letter, index, way);
        aj_text_add(w->text, way + 1 < w->ways ? "); " : ");\n");
    }
}

static void emit_trip(const walker *w) {
    const aj_body *body = w->body;
    size_t next_fetch = 0, next_store = 0; /* fetches are in the order of their first readers */
    for (size_t f = 0; f < body->fetches.count; f++)
        next_store += body->fetches.items[f].each_trip;
    for (size_t i = 0; i < body->instructions.count; i++) {
        const aj_body_instruction *instruction = &body->instructions.items[i];
        for (; next_fetch < body->fetches.count && body->fetches.items[next_fetch].reader == i;
             next_fetch++)
            if (body->fetches.items[next_fetch].each_trip)
                define_fetch(w, next_fetch);
        define(w, 'v', i, w->ways, print_instruction);
        if (is_done_together(w, instruction->op))
            aj_text_printf(w->text, "%s%sexp_each(v%zu, %u);\n", w->indent, w->dialect->prefix, i,
                           w->ways);
        if (instruction->store == AJ_STORE_EACH_TRIP)
            store(w, next_store++, 'v', i);
        if (instruction->store == AJ_STORE_LAST_TRIP)
            assign(w, 'k', i, i);
    }
    for (size_t c = 0; c < body->carries.count; c++)
        assign(w, 'c', c, body->carries.items[c].instruction);
}

static void emit_head(const walker *w) {
    const aj_body *body = w->body;
    for (size_t f = 0; f < body->fetches.count; f++)
        if (!body->fetches.items[f].each_trip)
            define_fetch(w, f);
    for (size_t c = 0; c < body->carries.count; c++)
        define(w, 'c', c, w->ways, print_initial);
    for (size_t i = 0; i < body->instructions.count; i++)
        if (body->instructions.items[i].store == AJ_STORE_LAST_TRIP)
            define(w, 'k', i, w->ways, print_zero);
}

static void emit_body(walker *w, size_t number) {
    const aj_body *body = w->body;
    aj_run_layout layout = aj_body_layout(body);
    bool loops = body->trips > body->runs;
    aj_text_printf(w->text, "\nFUNCTION(body_%zu) {\n", number);
    w->indent = "    ";
    emit_head(w);
    aj_text_add(w->text, loops ? "    word trips = SCHEDULE(at + 1u);\n" : "");
    advance(w, layout.head);
    start_counting_draws(w);
    aj_text_add(w->text, loops ? "    do {\n" : "");
    w->indent = loops ? "        " : "    ";
    emit_trip(w);
    count_draws(w);
    advance(w, layout.trip);
    aj_text_add(w->text, loops ? "    } while (--trips != 0u);\n" : "");
    w->indent = "    ";
    for (size_t i = 0, offset = 0; i < body->instructions.count; i++)
        if (body->instructions.items[i].store == AJ_STORE_LAST_TRIP)
            store(w, offset++, 'k', i);
    aj_text_printf(w->text, "    return at + %zuu;\n}\n", layout.tail);
}

static unsigned ways_of(const aj_rolled *rolled, const aj_dialect *dialect, size_t body) {
    return dialect->ways ? dialect->ways(dialect, rolled, &rolled->bodies.items[body]) : 1;
}

static void emit_dispatch(const aj_rolled *rolled, const aj_dialect *dialect, aj_text *text) {
    aj_text_add(text, "\nFUNCTION(run_schedule) {\n"
                      "    word end = END_OF_RUNS;\n"
                      "    while (at < end) {\n"
                      "        switch (SCHEDULE(at)) {\n");
    for (size_t b = rolled->bodies.count; b--;)
        aj_text_printf(text, "        case %zuu: at = CALL(body_%zu, %u); break;\n", b, b,
                       ways_of(rolled, dialect, b));
    aj_text_add(text, "        }\n    }\n    return end;\n}\n");
}

/* For a program in which each body runs once. */
static void emit_sequence(const aj_rolled *rolled, const aj_dialect *dialect, aj_text *text) {
    aj_text_add(text, "\nFUNCTION(run_schedule) {\n");
    for (size_t b = rolled->bodies.count; b--;)
        aj_text_printf(text, "    at = CALL(body_%zu, %u);\n", b, ways_of(rolled, dialect, b));
    aj_text_add(text, "    return at;\n}\n");
}

void aj_emit_rolled(const aj_rolled *rolled, const aj_dialect *dialect, aj_text *text) {
    aj_arena arena = {0};
    aj_word_pattern **known = dialect->specialises ? aj_word_patterns(rolled, &arena) : NULL;
    text->failed |= arena.failed;
    aj_text_add(text, "\n// In a body, x is fetched, v computed, c carried to the next trip, and k "
                      "kept from the last.\n");
    aj_text_add(text, dialect->specialises ? "// A d is the number of a draw.\n" : "");
    for (size_t b = rolled->bodies.count; b--;) { /* they were made last to first */
        walker w = {rolled, dialect, &rolled->bodies.items[b], ways_of(rolled, dialect, b),
                    "",     text,    known ? known[b] : NULL};
        emit_body(&w, b);
    }
    bool in_sequence =
        dialect->specialises && rolled->runs == rolled->bodies.count && rolled->segments.count == 1;
    (in_sequence ? emit_sequence : emit_dispatch)(rolled, dialect, text);
    aj_arena_free(&arena);
}

bool aj_rolled_calls(const aj_rolled *rolled, size_t native) {
    for (size_t b = 0; b < rolled->bodies.count; b++) {
        const aj_body *body = &rolled->bodies.items[b];
        for (size_t i = 0; i < body->instructions.count; i++)
            if (body->instructions.items[i].op == AJ_OP_CALL &&
                body->instructions.items[i].native == native)
                return true;
    }
    return false;
}
