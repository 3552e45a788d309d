/* What the two interpreters, batched and bytecode, work on: a block's rows and scalars, numbered as
 * codegen/bytecode/registers.h says. */
#ifndef AJ_BACKENDS_CPU_FRAME_H
#define AJ_BACKENDS_CPU_FRAME_H

#include "backends/block.h"
#include "codegen/bytecode/registers.h"

typedef struct aj_frame {
    double *rows;
    const double *scalars;
    size_t width;
} aj_frame;

/* Sets the code's work bytes, and its width: `widest` vectors where the rows then fit in cache, and
 * fewer as they outgrow it. */
void aj_frame_plan(aj_block_code *code, const aj_layout *layout, size_t widest);
aj_frame aj_frame_enter(const aj_block_code *code, const aj_layout *layout, const aj_block *block);

static inline double *aj_frame_row(const aj_frame *frame, aj_place row) {
    return frame->rows + row * frame->width;
}

/* Calls a native op once for each path. */
void aj_frame_call(const aj_frame *frame, const aj_native *native, const aj_place *arguments,
                   aj_place result);

/* An interpreter needs nothing but the CPU. */
aj_probe aj_frame_probe(int device);

#endif
