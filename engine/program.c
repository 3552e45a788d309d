#include "engine/program.h"

aj_id aj_program_append(aj_program *program, aj_node node, const aj_id *operands) {
    node.first = (uint32_t)program->operands.count;
    for (size_t k = 0; k < node.count; k++)
        if (!aj_push(&program->operands, operands[k]))
            return AJ_NONE;
    return aj_push(&program->nodes, node) ? (aj_id)program->nodes.count - 1 : AJ_NONE;
}

aj_id aj_program_append_constant(aj_program *program, double number) {
    aj_node node = {.op = AJ_OP_CONST, .immediate = (uint32_t)program->constants.count};
    return aj_push(&program->constants, number) ? aj_program_append(program, node, NULL) : AJ_NONE;
}

aj_id aj_program_append_like(aj_program *to, const aj_program *from, aj_id id, const aj_id *names) {
    aj_node node = from->nodes.items[id];
    if (node.op == AJ_OP_CONST)
        return aj_program_append_constant(to, from->constants.items[node.immediate]);
    aj_id operands[AJ_MAX_NATIVE_VALUES];
    for (size_t k = 0; k < node.count; k++)
        operands[k] = names[aj_operands(from, &node)[k]];
    return aj_program_append(to, node, operands);
}

bool aj_program_slice(const aj_program *from, const aj_ids *results, aj_program *to) {
    *to = (aj_program){.natives = from->natives};
    aj_id *names = calloc(from->nodes.count + 1, sizeof *names); /* at first, whether needed */
    if (!names)
        return false;
    for (size_t r = 0; r < results->count; r++)
        names[results->items[r]] = true;
    for (size_t i = from->nodes.count; i--;)
        for (size_t k = 0; names[i] && k < from->nodes.items[i].count; k++)
            names[aj_operands(from, &from->nodes.items[i])[k]] = true;
    bool ok = true;
    for (size_t i = 0; ok && i < from->nodes.count; i++)
        if (names[i]) {
            names[i] = aj_program_append_like(to, from, (aj_id)i, names);
            ok = names[i] != AJ_NONE;
        }
    for (size_t r = 0; ok && r < results->count; r++)
        ok = aj_push(&to->results, names[results->items[r]]);
    free(names);
    return ok;
}

bool aj_program_copy(const aj_program *from, aj_program *to) {
    *to = (aj_program){.natives = from->natives};
    return aj_assign(&to->nodes, &from->nodes) && aj_assign(&to->operands, &from->operands) &&
           aj_assign(&to->constants, &from->constants) && aj_assign(&to->results, &from->results);
}

void aj_program_free(aj_program *program) {
    free(program->nodes.items);
    free(program->operands.items);
    free(program->constants.items);
    free(program->results.items);
    *program = (aj_program){0};
}

void aj_program_print(const aj_program *program, aj_text *text) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        aj_text_printf(text, "v%zu = %s", i, aj_primitives[node->op].name);
        if (node->op == AJ_OP_CONST)
            aj_text_printf(text, " %s",
                           aj_shortest(program->constants.items[node->immediate]).text);
        else if (aj_is_leaf(node->op) || node->op == AJ_OP_CALL)
            aj_text_printf(text, " #%u", node->immediate);
        for (size_t k = 0; k < node->count; k++)
            aj_text_printf(text, " v%u", aj_operands(program, node)[k]);
        aj_text_add(text, "\n");
    }
    for (size_t r = 0; r < program->results.count; r++)
        aj_text_printf(text, "result %zu = v%u\n", r, program->results.items[r]);
}
