/* The library's precompiled vector code. It is written once, in the headers that routines.h
 * gathers, and compiled for each instruction set; a run picks the best that the CPU has. */
#ifndef AJ_BACKENDS_CPU_ISA_H
#define AJ_BACKENDS_CPU_ISA_H

#include "codegen/emit/vector.h"
#include "engine/random/stream.h"

struct aj_frame;

/* Fills row `to` with one primitive of the rows or scalars so numbered, ignoring any extra. */
typedef void (*aj_row_operation)(const struct aj_frame *frame, uint32_t to, uint32_t a, uint32_t b,
                                 uint32_t c);

/* Rows of doubles are aligned to 64 bytes, and their width is a multiple of 8. */
typedef struct aj_isa {
    const char *name;
    size_t lanes;             /* doubles per vector */
    const char *const *flags; /* what selects the set in a C compiler; NULL ends them */
    /* By opcode: SLEEF's function, to 1 ulp, of one full vector of doubles and of floats. */
    const aj_vector_function *functions64, *functions32;

    /* Fills draws[draw][width] for the samples from `first` on. A draw's bits depend on neither its
     * lane nor the width. */
    void (*draw)(const aj_stream *stream, uint32_t scramble, uint64_t first, size_t width,
                 double *draws);
    /* Turns `count` of a stream's uniforms into their normal quantiles. */
    void (*normals)(double *values, size_t count);
    /* As aj_stream_mirror. */
    void (*mirror)(const aj_stream *stream, size_t width, double *draws);

    /* Moves each of `count` values halfway to that of its mirrored path. */
    void (*average)(double *values, const double *mirrored, size_t count);
    /* Adds each row, less its shift, into its `lanes` partial sums, and likewise the squares unless
     * `squares` is NULL. */
    void (*accumulate)(const double *rows, size_t count, size_t width, const double *shifts,
                       double *sums, double *squares);

    /* One for each aj_instruction that is a single primitive. */
    const aj_row_operation *operations;
    /* The VM: runs bytecode up to its return. */
    void (*execute)(const struct aj_frame *frame, const uint32_t *words, const aj_native *natives);
} aj_isa;

/* The sets that this CPU has, best first; NULL past the last. */
const aj_isa *aj_isa_at(size_t index);
/* The best of those, or the one that ADJOIN_ISA names; NULL if the CPU has none of that name. */
const aj_isa *aj_isa_choose(aj_error *error);

/* The best set's `draw`, for a backend that makes draws on the host and runs them elsewhere. It
 * serves any sampler; an antithetic sample gets its first path. `draws` is aligned to 64 bytes and
 * `width` is a multiple of 8. */
void aj_draw_block(const aj_stream *stream, uint32_t scramble, uint64_t first, size_t width,
                   double *draws);

/* Such as "AMD EPYC 7B12 (avx2)". */
void aj_isa_describe(const aj_isa *isa, char *text, size_t size);

#endif
