#include "risk/gammas/reach.h"

/* A counting sort of the uses, by the node that is used. */
static void list_users(aj_reach *r, const aj_marks *is_read) {
    const aj_program *program = r->program;
    const aj_node *nodes = program->nodes.items;
    for (size_t id = 0; id < program->nodes.count; id++)
        for (size_t k = 0; is_read[id] && k < nodes[id].count; k++)
            r->first_user[aj_operands(program, &nodes[id])[k]]++;
    for (size_t id = 0; id < program->nodes.count; id++)
        r->first_user[id + 1] += r->first_user[id];
    for (aj_id id = 0; id < program->nodes.count; id++)
        for (size_t k = 0; is_read[id] && k < nodes[id].count; k++)
            r->users[--r->first_user[aj_operands(program, &nodes[id])[k]]] = id;
}

bool aj_reach_open(aj_reach *reach, const aj_program *program, const aj_marks *is_read,
                   aj_arena *arena) {
    size_t nodes = program->nodes.count, uses = 0;
    for (size_t id = 0; id < nodes; id++)
        uses += program->nodes.items[id].count;
    *reach = (aj_reach){.program = program,
                        .nodes = aj_arena_array(arena, nodes, aj_id),
                        .first_user = aj_arena_array(arena, nodes + 1, size_t),
                        .users = aj_arena_array(arena, uses, aj_id),
                        .is_listed = aj_arena_array(arena, nodes, bool)};
    if (!arena->failed)
        list_users(reach, is_read);
    return !arena->failed;
}

static void add(aj_reach *r, const aj_id *nodes, size_t count) {
    for (size_t n = 0; n < count; n++) {
        if (!r->is_listed[nodes[n]])
            r->nodes[r->count++] = nodes[n];
        r->is_listed[nodes[n]] = true;
    }
}

void aj_reach_from(aj_reach *reach, const aj_id *sources, size_t count) {
    while (reach->count)
        reach->is_listed[reach->nodes[--reach->count]] = false;
    add(reach, sources, count);
    for (size_t n = 0; n < reach->count; n++) {
        const size_t *first = &reach->first_user[reach->nodes[n]];
        add(reach, reach->users + first[0], first[1] - first[0]);
    }
    for (size_t n = 0; n < reach->count; n++) {
        const aj_node *node = &reach->program->nodes.items[reach->nodes[n]];
        if (node->count)
            add(reach, aj_operands(reach->program, node), node->count);
    }
    qsort(reach->nodes, reach->count, sizeof *reach->nodes, aj_id_order);
}
