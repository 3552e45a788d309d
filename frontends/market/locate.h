/* Finding the elements of a setting that a name's subscripts stand for. */
#ifndef AJ_MARKET_LOCATE_H
#define AJ_MARKET_LOCATE_H

#include "frontends/market/setting.h"

/* An entry, with those of its subscripts that follow the setting's own name. */
typedef struct aj_portion {
    const aj_entry *entry;
    const aj_subscript *subscripts;
    size_t count;
} aj_portion;

aj_portion aj_portion_after(const aj_entry *entry, size_t taken);
/* The label that the part's subscript would be on an axis that lacks it. */
aj_cell_reading aj_portion_label(const aj_portion *part, size_t subscript);

/* Adds a label, to be found by any spelling of it. */
void aj_finder_add_label(aj_finder *finder, aj_axis_label label, size_t position);
size_t aj_finder_find_label(aj_finder *finder, const char *text);
size_t aj_finder_find_subscript(aj_finder *finder, const aj_portion *part, size_t subscript);

/* Starts zeroed but for its first two fields. Free it whenever the setting's axes change. */
typedef struct aj_locator {
    const aj_setting *setting;
    const aj_market *market; /* for its advice */
    AJ_VECTOR(aj_finder) finders;
} aj_locator;

/* Elements that lie together, and how many of the setting's last axes they span. */
typedef struct aj_block {
    size_t first, count, axis_count;
} aj_block;

/* Indexes the labels, unless that is done. False without memory, now or in any search so far. */
bool aj_locator_ready(aj_locator *locator);
void aj_locator_free(aj_locator *locator);

/* These three need a locator that is ready. */

/* A subscript that the setting lacks is refused, or with `may_lack` makes `first` AJ_NOT_FOUND. */
bool aj_locate_part(aj_locator *locator, const aj_portion *part, bool may_lack, aj_block *block,
                    aj_error *error);
/* The position of a label on a labelled axis, or AJ_NOT_FOUND. */
size_t aj_locate_label(aj_locator *locator, size_t axis, const char *text);
/* Yields false. */
bool aj_refuse_label(const aj_locator *locator, size_t axis, const char *text,
                     const aj_entry *entry, int line, aj_error *error);

#endif
