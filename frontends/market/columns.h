/* What the columns of a scenario file do to a tape's inputs: each sets one, or shifts any number.
 */
#ifndef AJ_MARKET_COLUMNS_H
#define AJ_MARKET_COLUMNS_H

#include "frontends/market/bindings.h"
#include "frontends/market/locate.h"
#include "frontends/market/targets.h"

typedef struct aj_columns_source {
    const char *file;
    const aj_tape *tape;
    const aj_market *options; /* its values are not used */
    const aj_binding *base;   /* in place of the tape's values */
    size_t base_count;
} aj_columns_source;

/* Starts zeroed, and needs freeing even after a failure. */
typedef struct aj_columns {
    aj_columns_source source;
    aj_targets targets;
    aj_finder finder;                 /* of the targets */
    struct aj_indexed_target *shapes; /* for each target */
    struct aj_slot *slots;            /* for each input */
    AJ_VECTOR(struct aj_column) list;
    AJ_VECTOR(size_t) bound; /* the inputs that any column changes */
    aj_names shifts;         /* what each column of them does, to find repeats */
    size_t shifted;          /* elements, over all columns */
    aj_arena arena;
} aj_columns;

bool aj_columns_start(aj_columns *columns, aj_columns_source source, aj_error *error);
bool aj_columns_lack_memory(const aj_columns *columns);
void aj_columns_free(aj_columns *columns);

/* Whether the heading starts with the name of an input. */
bool aj_columns_know(aj_columns *columns, const char *heading);
/* Adds a column, whose heading must outlast it. One that names nothing is refused, unless it
 * `may_be_other` or the options ignore it. */
bool aj_columns_add(aj_columns *columns, const char *heading, int line, bool may_be_other,
                    bool *is_added, aj_error *error);
bool aj_columns_within_limit(const aj_columns *columns, size_t rows, aj_error *error);

/* Gives a column, counted as they were added, its cell in the next row. */
void aj_columns_fill(aj_columns *columns, size_t number, const char *cell, aj_datum value);
/* Then adds that row: levels first, and then shifts from left to right. */
bool aj_columns_bind(aj_columns *columns, int line, aj_bindings *rows, aj_error *error);

#endif
