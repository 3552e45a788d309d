/* What the two interpreters, batched and bytecode, work on: a block's rows and scalars, numbered as
 * codegen/bytecode/registers.h says. */
#ifndef AJ_BACKENDS_CPU_FRAME_H
#define AJ_BACKENDS_CPU_FRAME_H

#include "backends/cpu/block.h"
#include "codegen/bytecode/registers.h"

typedef struct aj_frame {
    double *rows;
    const double *scalars;
    size_t width;          /* a power of 2 */
    const aj_block *block; /* for look-up */
} aj_frame;

/* Sets the code's work bytes and its width. Wide rows spread the cost of dispatch, so they narrow
 * only as the frame outgrows the cache, and below 16 vectors only to bound its memory. */
void aj_frame_plan(aj_block_code *code, const aj_layout *layout);
aj_frame aj_frame_enter(const aj_block_code *code, const aj_layout *layout, const aj_block *block);

static inline double *aj_frame_row(const aj_frame *frame, aj_place row) {
    return frame->rows + row * frame->width;
}

static inline void aj_frame_prefetch(const aj_frame *frame, aj_place row) {
    for (size_t lane = 0; lane < frame->width; lane += 64 / sizeof(double))
        __builtin_prefetch(aj_frame_row(frame, row) + lane, 0, 2);
}

/* Calls a native op once for each path. */
void aj_frame_call(const aj_frame *frame, const aj_native *native, const aj_place *arguments,
                   aj_place result);

/* An interpreter needs nothing but the CPU. */
aj_probe aj_frame_probe(int device);

#endif
