/* The steps of rolling, and what they share. */
#ifndef AJ_CODEGEN_ROLLER_H
#define AJ_CODEGEN_ROLLER_H

#include "codegen/roll/roll.h"

/* `trips` times `period` instructions, from position `start`. */
typedef struct aj_span {
    uint32_t start, period, trips, body;
} aj_span;

/* Leaves are operands, not instructions, so a node's position counts only the others. */
typedef struct aj_roller {
    const aj_program *program;
    size_t length;
    aj_id *at;          /* the node at each position */
    uint32_t *position; /* of each node; AJ_NONE for a leaf */
    /* By position: the last position that fetches it, AJ_NONE for a result, or 0 if none does. */
    uint32_t *last_fetch;
    AJ_VECTOR(aj_span) spans;
} aj_roller;

static inline const aj_node *aj_roller_node(const aj_roller *roller, size_t position) {
    return &roller->program->nodes.items[roller->at[position]];
}

/* Operand `k` of instruction `instruction` of a span, on one trip. */
static inline aj_id aj_span_operand(const aj_roller *roller, const aj_span *span, size_t trip,
                                    size_t instruction, size_t k) {
    const aj_node *node = aj_roller_node(roller, span->start + trip * span->period + instruction);
    return roller->program->operands.items[node->first + k];
}

aj_space aj_space_of(const aj_node *node);

/* Fills `spans`, in order. Within one, opcodes and their operands' spaces repeat exactly. */
bool aj_find_spans(aj_roller *roller);
/* Gives each span its body, and fills `last_fetch`. */
bool aj_make_bodies(aj_roller *roller, aj_rolled *rolled);
bool aj_write_schedule(const aj_roller *roller, size_t most_iterations, aj_rolled *rolled);

void aj_body_free(aj_body *body);

#endif
