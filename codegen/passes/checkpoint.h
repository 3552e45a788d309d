/* Checkpointing, for a reverse sweep that would keep too much from the forward one.
 *
 * The forward sweep is cut into segments, at places where few values are alive. Only the values
 * that cross a cut are kept. The rest of a segment is computed again when the reverse sweep reaches
 * it. That costs one more forward sweep, and leaves about the square root of the workspace. */
#ifndef AJ_CODEGEN_PASSES_CHECKPOINT_H
#define AJ_CODEGEN_PASSES_CHECKPOINT_H

#include "engine/tape/program.h"

/* The first `forward` nodes of the program compute values. It is left as it is unless it keeps more
 * than `most_kept` of them, and checkpoints would keep under a quarter. False without memory. */
bool aj_checkpoint(aj_program *program, size_t forward, size_t most_kept);

#endif
