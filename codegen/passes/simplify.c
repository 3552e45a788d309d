#include "codegen/passes/simplify.h"

#include "codegen/builder.h"

bool aj_simplify(const aj_program *from, aj_program *to) {
    *to = aj_program_like(from, 1);
    aj_id *names = calloc(from->nodes.count + 1, sizeof *names);
    if (!names)
        return false;
    aj_builder builder = {.program = to};
    for (aj_id i = 0; i < from->nodes.count; i++)
        names[i] = aj_build_like(&builder, from, i, names);
    for (size_t r = 0; r < from->results.count; r++)
        aj_build_result(&builder, names[from->results.items[r]]);
    free(names);
    return aj_builder_finish(&builder);
}
