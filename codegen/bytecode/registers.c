#include "codegen/bytecode/registers.h"

static aj_place leaf_place(const aj_layout *layout, const aj_node *node) {
    switch (node->op) {
    case AJ_OP_INPUT: return AJ_SCALAR + node->immediate;
    case AJ_OP_CONST: return AJ_SCALAR + (aj_place)layout->table_size + node->immediate;
    case AJ_OP_NORMAL:
    case AJ_OP_UNIFORM: return node->immediate;
    default: return AJ_NONE;
    }
}

bool aj_allocator_init(aj_allocator *allocator, const aj_program *program, size_t draws,
                       size_t table_size) {
    size_t count = program->nodes.count;
    *allocator = (aj_allocator){.layout = {.draws = draws,
                                           .columns = program->results.count,
                                           .table_size = table_size,
                                           .constants = program->constants.count},
                                .places = calloc(count + 1, sizeof(aj_place)),
                                .reads = calloc(count + 1, sizeof(uint32_t)),
                                .free_rows = calloc(count + 1, sizeof(aj_place))};
    if (!allocator->places || !allocator->reads || !allocator->free_rows)
        return false;
    for (size_t i = 0; i < count; i++) {
        const aj_node *node = &program->nodes.items[i];
        allocator->places[i] = leaf_place(&allocator->layout, node);
        for (size_t k = 0; k < node->count; k++)
            allocator->reads[aj_operands(program, node)[k]]++;
    }
    for (size_t c = 0; c < program->results.count; c++)
        if (allocator->places[program->results.items[c]] == AJ_NONE)
            allocator->places[program->results.items[c]] = (aj_place)(draws + c);
    return true;
}

void aj_allocator_free(aj_allocator *allocator) {
    free(allocator->places);
    free(allocator->reads);
    free(allocator->free_rows);
}

aj_place aj_allocator_read(aj_allocator *allocator, aj_id node) {
    aj_place place = allocator->places[node];
    bool is_register =
        !aj_is_scalar(place) && place >= allocator->layout.draws + allocator->layout.columns;
    if (--allocator->reads[node] == 0 && is_register)
        allocator->free_rows[allocator->free_count++] = place;
    return place;
}

aj_place aj_allocator_write(aj_allocator *allocator, aj_id node) {
    if (allocator->places[node] != AJ_NONE)
        return allocator->places[node];
    if (allocator->free_count)
        return allocator->places[node] = allocator->free_rows[--allocator->free_count];
    allocator->places[node] = (aj_place)aj_layout_rows(&allocator->layout);
    allocator->layout.registers++;
    return allocator->places[node];
}
