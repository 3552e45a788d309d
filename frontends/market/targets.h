/* A recorded tape's inputs and consts, as the settings that a market or scenario file can name. */
#ifndef AJ_MARKET_TARGETS_H
#define AJ_MARKET_TARGETS_H

#include "frontends/market/setting.h"

/* A single input, an array of inputs, or a const. */
typedef struct aj_target {
    const aj_axis *axes;
    size_t axis_count, count;
    const size_t *inputs; /* for an array of them */
    size_t index;         /* of the single input, or of the const */
    bool is_const;
} aj_target;

/* Starts zeroed, and needs freeing even after a failure. */
typedef struct aj_targets {
    const aj_tape *tape;
    aj_names names;
    AJ_VECTOR(aj_target) list; /* one for each name */
    aj_arrays *input_arrays, *const_arrays;
} aj_targets;

/* These two give false without memory. */
bool aj_targets_find(aj_targets *targets, const aj_tape *tape);
/* Fills a zeroed setting with the tape's values. */
bool aj_targets_setting(const aj_targets *targets, size_t number, aj_setting *setting);
void aj_targets_free(aj_targets *targets);

static inline size_t aj_target_input(const aj_target *target, size_t element) {
    return target->inputs ? target->inputs[element] : target->index;
}

/* A value of an input as a datum, and back. A date's value is its day, and an empty cell's 0. */
aj_datum aj_input_datum(const aj_tape *tape, size_t input, double value);
static inline double aj_input_value_of(aj_datum datum) {
    if (datum.kind == AJ_MISSING_DATUM)
        return 0;
    return datum.kind == AJ_DATE_DATUM ? datum.day : datum.number;
}

#endif
