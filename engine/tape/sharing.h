/* Appending to a program only the nodes that it does not have yet. */
#ifndef AJ_ENGINE_TAPE_SHARING_H
#define AJ_ENGINE_TAPE_SHARING_H

#include "engine/tape/program.h"

/* Starts zeroed. It knows only the nodes that were appended through it. */
typedef struct aj_sharing {
    AJ_VECTOR(struct aj_sharing_links) links;
    struct aj_sharing_slot *slots;
    size_t slot_count, used;
} aj_sharing;

/* These give the equal node or else a new one, and AJ_NONE without memory. Equal nodes have the
 * same opcode, flags, immediate and operands. Draws differ in their numbers, so they are never
 * merged. */
aj_id aj_share_node(aj_sharing *sharing, aj_program *program, aj_node node, const aj_id *operands);
aj_id aj_share_constant(aj_sharing *sharing, aj_program *program, double number);

void aj_sharing_free(aj_sharing *sharing);

#endif
