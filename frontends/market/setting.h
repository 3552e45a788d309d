/* An input or a const, as a market changes it. */
#ifndef AJ_MARKET_SETTING_H
#define AJ_MARKET_SETTING_H

#include "frontends/market/datum.h"
#include "frontends/market/market.h"

#include <math.h>

typedef struct aj_element {
    aj_datum datum;       /* the number NaN while nothing has given it a value */
    const aj_entry *from; /* NULL for the payoff's default */
} aj_element;

#define AJ_UNSET_ELEMENT ((aj_element){.datum.number = NAN})

static inline bool aj_is_unset(aj_element element) {
    return element.datum.kind == AJ_NUMBER_DATUM && isnan(element.datum.number);
}

/* It starts with the payoff's default, if it has one, as its shape. Its text and labels are the
 * default's, the market's or its arena's.
 *
 * A const holds any kind of datum. An input holds numbers or missing cells, and a single one may be
 * a date. The text of a missing cell is the whole message: "file:line: cause". */
typedef struct aj_setting {
    const char *name;
    bool is_const, has_shape;
    AJ_VECTOR(aj_axis) axes;        /* none for a single value */
    AJ_VECTOR(aj_element) elements; /* row by row */
    aj_arena arena;
} aj_setting;

/* Gives it these axes, with every element unset. False without memory. */
bool aj_setting_reset(aj_setting *setting, const aj_axis *axes, size_t axis_count);
/* Changes one axis. `sources` has the old position of each of its places, or AJ_NOT_FOUND for a new
 * one. Refuses a setting that would grow past the limit. */
bool aj_setting_rearrange(aj_setting *setting, size_t axis, aj_axis changed, const size_t *sources,
                          aj_error *error);

aj_excerpt aj_setting_element_name(const aj_setting *setting, size_t element);
/* For the run record and saved tapes. A failure is the tape's. */
void aj_setting_note_const(const aj_setting *setting, aj_tape *tape);
void aj_setting_free(aj_setting *setting);

#endif
