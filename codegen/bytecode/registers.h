/* Where a program's values live while it runs over a block of paths.
 *
 * A row holds a value for each path. Rows are numbered from 0: the draws, then the columns, then
 * the registers. A scalar is the same on every path: the table's entries, then the constants. */
#ifndef AJ_CODEGEN_BYTECODE_REGISTERS_H
#define AJ_CODEGEN_BYTECODE_REGISTERS_H

#include "engine/tape/program.h"

/* A row's number, or AJ_SCALAR plus a scalar's. */
typedef uint32_t aj_place;
#define AJ_SCALAR 0x80000000U

static inline bool aj_is_scalar(aj_place place) { return place & AJ_SCALAR; }

typedef struct aj_layout {
    size_t draws, columns, registers;
    size_t table_size, constants;
} aj_layout;

static inline size_t aj_layout_rows(const aj_layout *layout) {
    return layout->draws + layout->columns + layout->registers;
}

/* Hands out registers as its user walks the program, reading each operand once and then writing the
 * result. The register freed last goes out first, since it is the one still in cache. */
typedef struct aj_allocator {
    aj_layout layout;
    aj_place *places; /* by node */
    uint32_t *reads;  /* by node: how many are still to come */
    aj_place *free_rows;
    size_t free_count;
    uint32_t *last_use; /* by row, counted in writes */
    uint32_t writes;
    /* The rows used so far that had probably left the cache, in order. The user follows each with
     * a prefetch, of aj_allocator_ahead's row. */
    AJ_VECTOR(aj_place) cold;
    bool failed;
} aj_allocator;

/* Places the leaves, and each result in its first column. The caller copies a result to any other
 * column that it has. False without memory; free the allocator either way. */
bool aj_allocator_init(aj_allocator *allocator, const aj_program *program, size_t draws);
void aj_allocator_free(aj_allocator *allocator);

aj_place aj_allocator_read(aj_allocator *allocator, aj_id node);
aj_place aj_allocator_write(aj_allocator *allocator, aj_id node);
/* Once the walk is over, the row to prefetch on using cold row `n`. */
aj_place aj_allocator_ahead(const aj_allocator *allocator, size_t n);

#endif
