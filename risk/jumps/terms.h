/* Splits each output that jumps into parts that share no draw, such as the trades of a book that is
 * given as one sum. Each part can then have an arc of its own at no extra cost. */
#ifndef AJ_RISK_JUMPS_TERMS_H
#define AJ_RISK_JUMPS_TERMS_H

#include "risk/jumps/survey.h"

/* One node of the survey's program times another, in which there is no draw. */
typedef struct aj_summand {
    aj_id node, factor; /* a factor of AJ_NONE is 1 */
    aj_id output, component;
} aj_summand;

/* The sum of some consecutive summands, which all have one output and one component. */
typedef struct aj_part_of_output {
    size_t first, count;
} aj_part_of_output;

typedef struct aj_terms {
    AJ_VECTOR(aj_summand) summands;
    AJ_VECTOR(aj_part_of_output) parts; /* in the order of their outputs */
} aj_terms;

/* Adds the factors to the survey's program. It leaves out what does not jump, where it can. False
 * without memory; the caller frees the terms either way. */
bool aj_split_outputs(aj_survey *survey, aj_terms *terms);
void aj_terms_free(aj_terms *terms);

static inline aj_id aj_output_of_part(const aj_terms *terms, aj_id part) {
    return terms->summands.items[terms->parts.items[part].first].output;
}

#endif
