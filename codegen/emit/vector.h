/* The vector-C dialect: GNU vector extensions, with no header and nothing to link. */
#ifndef AJ_CODEGEN_EMIT_VECTOR_H
#define AJ_CODEGEN_EMIT_VECTOR_H

#include "codegen/emit/emit.h"

typedef struct aj_vector_shape {
    size_t bytes;   /* of one vector */
    size_t vectors; /* in a block of paths: a power of two */
    bool fp32;
} aj_vector_shape;

static inline size_t aj_vector_paths(aj_vector_shape shape) {
    return shape.vectors * shape.bytes / (shape.fp32 ? sizeof(float) : sizeof(double));
}

/* A function from a vector to a vector, whose type depends on the instruction set. */
typedef void (*aj_vector_function)(void);

/* What the kernel is called with. The prelude declares the same fields. */
typedef struct aj_vector_machine {
    const uint32_t *schedule;
    const double *table, *constants, *draws;
    void *work; /* a block of reals for each slot */
    double *columns;
    size_t column_count;
    const aj_vector_function *functions; /* by opcode */
    double (*call)(const aj_native *natives, uint32_t native, const double *arguments);
    const aj_native *natives;
    double *bins;
    const void *live_lanes; /* a block of reals: all ones for a path of the chunk, else 0 */
} aj_vector_machine;

/* Counts of instructions, from which to estimate the times. */
typedef struct aj_vector_size {
    size_t in_source;
    size_t interleaved, alone; /* of a path's: in bodies with several vectors in flight, and one */
} aj_vector_size;

aj_vector_size aj_vector_measure(const aj_rolled *rolled, aj_vector_shape shape);

/* The source defines `void adjoin_kernel(const aj_vector_machine *)`, and names its compiler in
 * `const char adjoin_compiler[]`. */
void aj_emit_vector(const aj_rolled *rolled, size_t natives, aj_vector_shape shape, aj_text *text);

#endif
