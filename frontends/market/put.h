/* Putting one entry's data into a setting that has the shape for it. */
#ifndef AJ_MARKET_PUT_H
#define AJ_MARKET_PUT_H

#include "frontends/market/match.h"

/* A setting while entries are applied to it. */
typedef struct aj_change {
    const aj_market *market;
    aj_setting *setting;
    aj_locator locator;
    aj_datum_kind kind; /* of every element of the default; AJ_MISSING_DATUM if there is no such */
    bool may_resize;    /* a const, or an input with no default to fix its shape */
    aj_error *error;
} aj_change;

/* Call it before the setting's axes change. It refuses if any search for a label lacked memory. */
bool aj_change_forget_labels(aj_change *change);

/* Whether the entry, which is for all of the setting, has just the setting's shape and labels. */
bool aj_put_fits(aj_change *change, const aj_entry *entry);
/* Refuses one value for an array, an array for one value, and so on, for this many axes. */
bool aj_put_check_rank(const aj_change *change, const aj_link *link, size_t axis_count);
/* Labelled data goes by its labels where the setting has labels too, and other data by position. */
bool aj_put(aj_change *change, aj_link *link);

#endif
