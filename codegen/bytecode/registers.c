#include "codegen/bytecode/registers.h"

enum {
    CACHED_ROWS = 2048, /* a frame with no more than this needs no prefetching */
    WARM_WRITES = 4096, /* how long a row of a larger one stays in cache */
    ROWS_AHEAD = 12     /* enough work to cover a fetch from memory */
};

static aj_place leaf_place(const aj_layout *layout, const aj_node *node) {
    switch (node->op) {
    case AJ_OP_INPUT: return AJ_SCALAR + node->immediate;
    case AJ_OP_CONST: return AJ_SCALAR + (aj_place)layout->table_size + node->immediate;
    case AJ_OP_NORMAL:
    case AJ_OP_UNIFORM: return node->immediate;
    default: return AJ_NONE;
    }
}

/* The entries of rows, which come after these, are read in place. */
static size_t scalars_in_table(const aj_program *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->nodes.count; i++)
        if (program->nodes.items[i].op == AJ_OP_INPUT)
            count = aj_larger(count, program->nodes.items[i].immediate + 1);
    return count;
}

bool aj_allocator_init(aj_allocator *allocator, const aj_program *program, size_t draws) {
    size_t count = program->nodes.count;
    *allocator = (aj_allocator){
        .layout = {.draws = draws,
                   .columns = program->results.count,
                   .table_size = scalars_in_table(program),
                   .constants = program->constants.count},
        .places = calloc(count + 1, sizeof(aj_place)),
        .reads = calloc(count + 1, sizeof(uint32_t)),
        .free_rows = calloc(count + 1, sizeof(aj_place)),
        .last_use = calloc(draws + program->results.count + count + 1, sizeof(uint32_t))};
    if (!allocator->places || !allocator->reads || !allocator->free_rows || !allocator->last_use)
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
    free(allocator->last_use);
    free(allocator->cold.items);
}

static aj_place use(aj_allocator *allocator, aj_place place) {
    if (aj_is_scalar(place))
        return place;
    if (aj_layout_rows(&allocator->layout) > CACHED_ROWS &&
        allocator->writes - allocator->last_use[place] > WARM_WRITES)
        allocator->failed |= !aj_push(&allocator->cold, place);
    allocator->last_use[place] = allocator->writes;
    return place;
}

aj_place aj_allocator_read(aj_allocator *allocator, aj_id node) {
    aj_place place = allocator->places[node];
    bool is_register =
        !aj_is_scalar(place) && place >= allocator->layout.draws + allocator->layout.columns;
    if (--allocator->reads[node] == 0 && is_register)
        allocator->free_rows[allocator->free_count++] = place;
    return use(allocator, place);
}

static aj_place take_register(aj_allocator *allocator) {
    if (allocator->free_count)
        return allocator->free_rows[--allocator->free_count];
    allocator->layout.registers++;
    return (aj_place)aj_layout_rows(&allocator->layout) - 1;
}

aj_place aj_allocator_write(aj_allocator *allocator, aj_id node) {
    if (allocator->places[node] == AJ_NONE) {
        allocator->places[node] = take_register(allocator);
        if (allocator->reads[node] == 0) /* it is run for its effect */
            allocator->free_rows[allocator->free_count++] = allocator->places[node];
    }
    allocator->writes++;
    return use(allocator, allocator->places[node]);
}

aj_place aj_allocator_ahead(const aj_allocator *allocator, size_t n) {
    return allocator->cold.items[aj_smaller(n + ROWS_AHEAD, allocator->cold.count - 1)];
}
