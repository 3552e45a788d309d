/* The worker that the vector CPU backends share. It draws a block of paths, runs the backend's code
 * on it once per scenario, and sums the columns, so a backend supplies one function. */
#ifndef AJ_BACKENDS_CPU_BLOCK_H
#define AJ_BACKENDS_CPU_BLOCK_H

#include "backends/backend.h"

typedef struct aj_block_code aj_block_code;

/* Rows are `width` doubles, aligned to 64 bytes. Draws, columns and work lie end to end. */
typedef struct aj_block {
    const double *table;
    const double *draws; /* a row per draw number */
    double *columns;     /* a row per column that is no bin, to fill */
    void *work;          /* `work_bytes` that stay with the worker, zeroed at first */
    size_t width;
    size_t live;  /* how many of the paths, from the first, belong to the chunk */
    double *bins; /* [bin][lane of a vector of doubles], for those paths to add into */
} aj_block;

/* Such a backend's code starts with this. */
struct aj_block_code {
    aj_code code;
    const aj_build *build;
    const struct aj_isa *isa;
    size_t width; /* paths per block: a multiple of 8 */
    /* Whether a block with few paths may have half the width, or half that, down to 8. The work
     * then moves with the rows, and is no longer zeroed. */
    bool narrows;
    size_t work_bytes;
    void (*run)(const aj_block_code *code, const aj_block *block);
};

/* Sets all but `width`, `work_bytes` and `run`, choosing the instruction set. */
bool aj_block_code_init(aj_block_code *code, const aj_build *build, aj_error *error);

/* For the backend's table. */
void *aj_block_open(const aj_code *code, const aj_task *task, aj_error *error);
bool aj_block_sum(void *worker, const aj_chunk *chunks, size_t count, double *sums,
                  aj_error *error);
bool aj_block_rows(void *worker, const aj_chunk *chunks, size_t count, double *values,
                   size_t stride, aj_error *error);
void aj_block_close(void *worker);

#endif
