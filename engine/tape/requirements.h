/* A tape's requirements on its inputs, as a program of their own that is quick to check before
 * every run. Those that depend on a draw are left to risk/run/watch.h. */
#ifndef AJ_ENGINE_TAPE_REQUIREMENTS_H
#define AJ_ENGINE_TAPE_REQUIREMENTS_H

#include "engine/tape/tape.h"

typedef struct aj_requirements {
    const aj_tape *tape;
    aj_ids nodes;       /* of the tape */
    aj_program program; /* with a result for each */
    bool has_solves;    /* that a solution is found is a requirement */
} aj_requirements;

/* False without memory. The caller frees them either way. */
bool aj_requirements_make(const aj_tape *tape, aj_requirements *requirements);
/* Fails on an input that is not finite, on a date for which the recording does not hold, or with
 * the first requirement that is not met. */
bool aj_requirements_check(const aj_requirements *requirements, const double *inputs,
                           aj_error *error);
/* The last of those alone. */
bool aj_requirements_hold(const aj_requirements *requirements, const double *inputs,
                          aj_error *error);
/* The values of the program's nodes, from malloc; NULL without memory. */
double *aj_requirements_evaluate(const aj_requirements *requirements, const double *inputs);
void aj_requirements_free(aj_requirements *requirements);

#endif
