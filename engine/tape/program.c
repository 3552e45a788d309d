#include "engine/tape/program.h"

int aj_id_order(const void *left, const void *right) {
    aj_id a = *(const aj_id *)left, b = *(const aj_id *)right;
    return (a > b) - (a < b);
}

aj_program aj_program_like(const aj_program *from, size_t times) {
    aj_program to = {.natives = from->natives};
    (void)(aj_reserve(&to.nodes, times * from->nodes.count) &&
           aj_reserve(&to.operands, times * from->operands.count));
    return to;
}

aj_id aj_program_append(aj_program *program, aj_node node, const aj_id *operands) {
    node.first = (uint32_t)program->operands.count;
    if (!aj_reserve(&program->operands, program->operands.count + node.count))
        return AJ_NONE;
    for (size_t k = 0; k < node.count; k++)
        program->operands.items[program->operands.count++] = operands[k];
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
    aj_id copy = aj_program_append(to, node, aj_operands(from, &node));
    for (size_t k = 0; copy != AJ_NONE && k < node.count; k++) {
        aj_id *operand = &to->operands.items[to->nodes.items[copy].first + k];
        *operand = names[*operand];
    }
    return copy;
}

bool aj_program_append_results(aj_program *to, const aj_program *from, const aj_id *names) {
    for (size_t r = 0; r < from->results.count; r++)
        if (!aj_push(&to->results, names[from->results.items[r]]))
            return false;
    return true;
}

bool *aj_program_live_nodes(const aj_program *program) {
    bool *live = calloc(program->nodes.count + 1, sizeof *live);
    if (!live)
        return NULL;
    for (size_t r = 0; r < program->results.count; r++)
        live[program->results.items[r]] = true;
    for (size_t i = program->nodes.count; i--;) {
        const aj_node *node = &program->nodes.items[i];
        live[i] |= aj_has_trait(node->op, AJ_EFFECT);
        for (size_t k = 0; live[i] && k < node->count; k++)
            live[aj_operands(program, node)[k]] = true;
    }
    return live;
}

/* Moves a node down to the end of what is kept, and returns its new number. */
static aj_id keep(aj_program *kept, const aj_program *whole, aj_node node, const aj_id *names) {
    for (size_t k = 0; k < node.count; k++)
        kept->operands.items[kept->operands.count + k] =
            names[whole->operands.items[node.first + k]];
    node.first = (uint32_t)kept->operands.count;
    kept->operands.count += node.count;
    if (node.op == AJ_OP_CONST) {
        kept->constants.items[kept->constants.count] = whole->constants.items[node.immediate];
        node.immediate = (uint32_t)kept->constants.count++;
    }
    kept->nodes.items[kept->nodes.count] = node;
    return (aj_id)kept->nodes.count++;
}

static void compact(aj_program *program, const bool *live, aj_id *names, size_t *boundary) {
    const aj_program whole = *program;
    size_t live_before_boundary = 0;
    program->nodes.count = program->operands.count = program->constants.count = 0;
    for (size_t i = 0; i < whole.nodes.count; i++) {
        live_before_boundary += live[i] && i < *boundary;
        if (live[i])
            names[i] = keep(program, &whole, whole.nodes.items[i], names);
    }
    for (size_t r = 0; r < whole.results.count; r++)
        program->results.items[r] = names[whole.results.items[r]];
    *boundary = live_before_boundary;
}

bool aj_program_prune_around(aj_program *program, size_t *boundary) {
    bool *live = aj_program_live_nodes(program);
    aj_id *names = calloc(program->nodes.count + 1, sizeof *names);
    bool ok = live && names;
    if (ok)
        compact(program, live, names, boundary);
    free(live);
    free(names);
    return ok;
}

bool aj_program_prune(aj_program *program) {
    return aj_program_prune_around(program, &(size_t){0});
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
        else if (aj_is_leaf(node->op) || node->op == AJ_OP_CALL ||
                 aj_has_trait(node->op, AJ_SOLVES))
            aj_text_printf(text, " #%u", node->immediate);
        for (size_t k = 0; k < node->count; k++)
            aj_text_printf(text, " v%u", aj_operands(program, node)[k]);
        aj_text_add(text, "\n");
    }
    for (size_t r = 0; r < program->results.count; r++)
        aj_text_printf(text, "result %zu = v%u\n", r, program->results.items[r]);
}
