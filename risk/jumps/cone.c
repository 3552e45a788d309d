#include "risk/jumps/cone.h"

void aj_cone_clear(aj_cone *cone) {
    while (cone->nodes.count)
        cone->is_listed[cone->nodes.items[--cone->nodes.count]] = false;
}

static void list(aj_cone *cone, aj_id id, unsigned marks) {
    if (cone->is_listed[id] || !aj_is_marked(cone->survey, id, marks))
        return;
    cone->is_listed[id] = aj_push(&cone->nodes, id);
    cone->failed |= !cone->is_listed[id];
    cone->work++;
}

void aj_cone_add(aj_cone *cone, aj_id root, aj_dependence by, unsigned marks) {
    const aj_program *program = &cone->survey->program;
    if (!cone->is_listed)
        cone->is_listed = calloc(program->nodes.count, sizeof *cone->is_listed);
    cone->failed |= !cone->is_listed;
    if (cone->failed)
        return;
    size_t next = cone->nodes.count;
    for (list(cone, root, marks); next < cone->nodes.count; next++) {
        const aj_node *node = &program->nodes.items[cone->nodes.items[next]];
        for (size_t k = 0; k < node->count; k++)
            if (aj_depends(node, k, by))
                list(cone, aj_operands(program, node)[k], marks);
    }
}

void aj_cone_sort(aj_cone *cone) {
    if (cone->nodes.count)
        qsort(cone->nodes.items, cone->nodes.count, sizeof *cone->nodes.items, aj_id_order);
}

void aj_cone_free(aj_cone *cone) {
    free(cone->nodes.items);
    free(cone->is_listed);
}
