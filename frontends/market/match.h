/* Laying a market over a payoff's inputs and consts, for a script and a saved tape alike. */
#ifndef AJ_MARKET_MATCH_H
#define AJ_MARKET_MATCH_H

#include "frontends/market/datum.h"
#include "frontends/market/doubts.h"

/* Finds a payoff's names as a file spells them: exactly, or else in any letter case. */
typedef struct aj_finder {
    const aj_names *names;
    aj_names folded;
    AJ_VECTOR(size_t) numbers; /* for each folded name; AJ_NOT_FOUND where two names share it */
    aj_text key;               /* `failed` once memory has run out */
} aj_finder;

bool aj_finder_start(aj_finder *finder, const aj_names *names, aj_error *error);
size_t aj_finder_find(aj_finder *finder, const char *name, size_t index);
/* Says that the payoff lacks the name, and offers the nearest, or else the market's way to skip it.
 */
bool aj_finder_refuse(const aj_finder *finder, const aj_market *market, const aj_entry *entry,
                      aj_error *error);
void aj_finder_free(aj_finder *finder);

typedef struct aj_element {
    aj_datum datum;
    const aj_entry *from; /* NULL for the payoff's default */
} aj_element;

/* An input or a const. It starts with the payoff's default, if it has one, as its shape. Its text
 * and labels are the default's, the market's or its arena's.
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

/* For the run record and saved tapes. A failure is the tape's. */
void aj_setting_note_const(const aj_setting *setting, aj_tape *tape);
void aj_setting_free(aj_setting *setting);

/* A market's entries, sorted by the name of the payoff's that they are about. Starts zeroed. */
typedef struct aj_match {
    const aj_market *market;
    size_t *firsts;        /* for each name, its first link, or AJ_NOT_FOUND */
    struct aj_link *links; /* for each entry */
} aj_match;

/* Refuses an entry that is about none of `names`. `market` may be NULL. */
bool aj_match_start(aj_match *match, const aj_market *market, const aj_names *names,
                    aj_error *error);
/* Changes the setting, which is number `name`, as the market says. */
bool aj_match_apply(const aj_match *match, size_t name, aj_setting *setting, aj_error *error);
/* Then refuses it if any element has no value, or a default that the market does not allow. */
bool aj_match_complete(const aj_match *match, const aj_setting *setting, aj_error *error);
/* At the end, doubts the ambiguous values that were used, and the files of which none was. */
void aj_match_doubt(const aj_match *match, aj_doubts *doubts);
void aj_match_free(aj_match *match);

#endif
