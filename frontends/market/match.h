/* Laying a market over a payoff's inputs and consts, for a script and a saved tape alike. */
#ifndef AJ_MARKET_MATCH_H
#define AJ_MARKET_MATCH_H

#include "frontends/market/doubts.h"
#include "frontends/market/locate.h"

/* What an entry has to do with the payoff. */
typedef struct aj_link {
    aj_portion part; /* with no entry if the payoff lacks the name */
    char operation;  /* the entry's, unless that is the last character of the payoff's name */
    size_t next;     /* about the same name, or AJ_NOT_FOUND */
    bool is_used;
    aj_datum base; /* the first element that it changed, as that was before */
} aj_link;

/* A market's entries, sorted by the name of the payoff's that they are about. Starts zeroed. */
typedef struct aj_match {
    const aj_market *market;
    size_t *firsts; /* for each name, its first link, or AJ_NOT_FOUND */
    aj_link *links; /* for each entry */
} aj_match;

/* Refuses an entry that is about none of `names`. `market` may be NULL. */
bool aj_match_start(aj_match *match, const aj_market *market, const aj_names *names,
                    aj_error *error);
/* Changes the setting, which is number `name`, as the market says. */
bool aj_match_apply(const aj_match *match, size_t name, aj_setting *setting, aj_error *error);
/* Then refuses it if any element has no value, or a default that the market does not allow. */
bool aj_match_complete(const aj_match *match, const aj_setting *setting, aj_error *error);
/* At the end, doubts the ambiguous values that were used, the levels that look like shifts, and the
 * files of which nothing was used. */
void aj_match_doubt(const aj_match *match, aj_doubts *doubts);
void aj_match_free(aj_match *match);

/* Says that the payoff lacks the name, and offers the nearest, or else the market's way to skip it.
 */
bool aj_refuse_unknown(const aj_finder *finder, const aj_market *market, const aj_entry *entry,
                       aj_error *error);
/* Says that the element is missing from the file, which may be NULL. Both yield false. */
bool aj_refuse_missing(const aj_market *market, const aj_setting *setting, size_t element,
                       const char *file, aj_error *error);

#endif
