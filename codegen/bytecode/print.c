/* The disassembler. An instruction reads as "r3 = add(mul(draw0, table2), r3)". */
#include "codegen/bytecode/bytecode.h"

#define AJ_EACH(...) AJ_PATTERN(__VA_ARGS__),
static const aj_pattern patterns[] = {AJ_INSTRUCTIONS};
#undef AJ_EACH

static void print_place(const aj_bytecode *bytecode, aj_place place, aj_text *text) {
    const aj_layout *layout = &bytecode->layout;
    size_t n = place & ~AJ_SCALAR;
    if (aj_is_scalar(place) && n < layout->table_size)
        aj_text_printf(text, "table%zu", n);
    else if (aj_is_scalar(place))
        aj_text_add(text,
                    aj_shortest(bytecode->program->constants.items[n - layout->table_size]).text);
    else if (n < layout->draws)
        aj_text_printf(text, "draw%zu", n);
    else if (n < layout->draws + layout->columns)
        aj_text_printf(text, "column%zu", n - layout->draws);
    else
        aj_text_printf(text, "r%zu", n - layout->draws - layout->columns);
}

static void print_list(const aj_bytecode *bytecode, const aj_place *places, size_t count,
                       aj_text *text) {
    for (size_t k = 0; k < count; k++) {
        aj_text_add(text, k ? ", " : "(");
        print_place(bytecode, places[k], text);
    }
    aj_text_add(text, count ? ")" : "()");
}

/* These three return how many words they read. */

static size_t print_arithmetic(const aj_bytecode *bytecode, const uint32_t *words, aj_text *text) {
    aj_pattern pattern = patterns[words[0]];
    unsigned count = aj_form_operands(pattern.form);
    aj_place places[AJ_MOST_OPERANDS + 1] = {0};
    for (unsigned k = 0; k < count; k++)
        places[k] = words[2 + k] | (aj_form_is_scalar(pattern.form, k) ? AJ_SCALAR : 0);
    aj_text_add(text, pattern.outer == AJ_OP_STOP ? "copy" : aj_primitives[pattern.outer].name);
    for (unsigned side = 0, k = 0; k < count; side++) {
        aj_opcode inner = side == 0 ? pattern.left : side == 1 ? pattern.right : AJ_OP__;
        aj_text_add(text, side ? ", " : "(");
        if (inner == AJ_OP__) {
            print_place(bytecode, places[k++], text);
        } else {
            aj_text_add(text, aj_primitives[inner].name);
            print_list(bytecode, places + k, 2, text);
            k += 2;
        }
    }
    aj_text_add(text, ")");
    return 2 + count;
}

static size_t print_call(const aj_bytecode *bytecode, const uint32_t *words, aj_text *text) {
    const aj_native *native = &bytecode->program->natives[words[2]];
    aj_text_printf(text, "call %s", native->name);
    print_list(bytecode, words + 3, native->arguments, text);
    if (native->results > 1)
        aj_text_printf(text, "[%u]", native->result);
    return 3 + native->arguments;
}

static size_t print_instruction(const aj_bytecode *bytecode, const uint32_t *words, aj_text *text) {
    aj_text_add(text, *words == AJ_DO_PREFETCH ? "prefetch " : "");
    print_place(bytecode, words[1], text);
    if (*words == AJ_DO_PREFETCH)
        return 2;
    aj_text_add(text, " = ");
    return (*words == AJ_DO_CALL ? print_call : print_arithmetic)(bytecode, words, text);
}

void aj_bytecode_print(const aj_bytecode *bytecode, aj_text *text) {
    const aj_layout *layout = &bytecode->layout;
    aj_text_printf(text, "# draws %zu, table %zu, columns %zu, registers %zu, bytes %zu\n",
                   layout->draws, layout->table_size, layout->columns, layout->registers,
                   bytecode->words.count * sizeof(uint32_t));
    for (const uint32_t *words = bytecode->words.items; *words != AJ_DO_RETURN;) {
        words += print_instruction(bytecode, words, text);
        aj_text_add(text, "\n");
    }
    aj_text_add(text, "return\n");
}
