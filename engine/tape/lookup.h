/* Recording look-ups: a row of values that no draw goes into, a search of one, and a read of one.
 *
 * n increasing knots cut the line into 2n + 1 cells, since each knot is a cell of its own: cell 0
 * lies below the first knot, cell 2k + 1 is knot k itself, and cell 2k + 2 lies just above it. */
#ifndef AJ_ENGINE_TAPE_LOOKUP_H
#define AJ_ENGINE_TAPE_LOOKUP_H

#include "engine/tape/tape.h"

/* Whether the value can be an entry of a row, which the host computes with its derivatives. */
bool aj_can_enter_row(aj_value entry);

/* From 1 to AJ_MAX_OPERANDS entries. Only the next two calls can take the result. */
aj_value aj_record_row(aj_tape *tape, const aj_value *entries, size_t count);
/* The cell of a row of knots that holds `x`, which is 0 for NaN. It has no derivative. */
aj_value aj_record_find(aj_value knots, aj_value x);
/* An entry. No backend checks the cell, so the tape fails unless it is sure to be within the row:
 * it must be a `find`, a whole number, or a short sum or product of those. */
aj_value aj_record_read(aj_value row, aj_value cell);

/* For the recorder: what is wrong with these operands of the primitive, or NULL. */
const char *aj_row_fault(const aj_program *program, aj_node node, const aj_id *operands);

#endif
