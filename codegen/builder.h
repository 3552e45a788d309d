/* The one constructor of instructions. It folds constants, applies exact identities and shares
 * equal nodes, so every pass that builds through it simplifies as it goes. */
#ifndef AJ_CODEGEN_BUILDER_H
#define AJ_CODEGEN_BUILDER_H

#include "engine/tape/sharing.h"

/* Set `program` and zero the rest. Without memory `failed` sticks and every call returns node 0. */
typedef struct aj_builder {
    aj_program *program;
    bool failed;
    aj_sharing sharing;
} aj_builder;

aj_id aj_build_constant(aj_builder *builder, double number);
aj_id aj_build_input(aj_builder *builder, size_t input);
/* A primitive with a fixed number of operands, which is at least one. */
aj_id aj_build(aj_builder *builder, aj_opcode op, const aj_id *operands);
#define aj_build1(builder, op, a) aj_build(builder, op, (aj_id[3]){a})
#define aj_build2(builder, op, a, b) aj_build(builder, op, (aj_id[3]){a, b})
#define aj_build3(builder, op, a, b, c) aj_build(builder, op, (aj_id[]){a, b, c})
aj_id aj_build_row(aj_builder *builder, const aj_id *entries, size_t count);
/* A node like one that is no constant, on other operands. */
aj_id aj_build_with(aj_builder *builder, const aj_node *like, const aj_id *operands);
/* Node `id` of another program, with each operand `v` replaced by `names[v]`. */
aj_id aj_build_like(aj_builder *builder, const aj_program *from, aj_id id, const aj_id *names);
void aj_build_result(aj_builder *builder, aj_id id);

/* Both release the builder, and return false if it failed. The second then drops dead nodes. */
bool aj_builder_close(aj_builder *builder);
bool aj_builder_finish(aj_builder *builder);

#endif
