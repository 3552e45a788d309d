/* Where a NaN or an infinity began, from the values of all a tape's nodes. */
#ifndef AJ_ENGINE_TAPE_ORIGIN_H
#define AJ_ENGINE_TAPE_ORIGIN_H

#include "engine/tape/tape.h"

/* The node from which one that is not finite got that way. */
aj_id aj_origin_of(const aj_program *program, const double *values, aj_id id);
/* Appends "payoff.adj:6: log(-1) gave NaN", or the like. */
void aj_describe_origin(const aj_tape *tape, const double *values, aj_id id, aj_text *text);
const char *aj_spell_not_finite(double value);

#endif
