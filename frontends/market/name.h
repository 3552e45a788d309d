/* A name as a file or a flag writes it, such as "vol[1Y][90]", and finding it among a payoff's. */
#ifndef AJ_MARKET_NAME_H
#define AJ_MARKET_NAME_H

#include "base/names.h"
#include "base/text.h"

typedef struct aj_subscript {
    const char *text;
    bool is_quoted; /* and so a label, exactly as it is written */
} aj_subscript;

typedef struct aj_name {
    const char *text; /* all of it */
    const char *stem;
    const aj_subscript *subscripts;
    size_t count; /* of subscripts */
} aj_name;

/* Copies the text. Text whose brackets are not subscripts is all stem. A lack of memory shows in
 * the arena. */
aj_name aj_name_read(const char *text, aj_arena *arena);
/* Fills `key` with the stem and the first `count` subscripts. NULL without memory. */
const char *aj_name_key(const aj_name *name, size_t count, aj_text *key);
/* The whole number that the subscript is, or AJ_NOT_FOUND. */
size_t aj_position_of(aj_subscript subscript);

/* Finds names or labels as a file spells them: exactly, or else in any letter case. Starts zeroed.
 */
typedef struct aj_finder {
    struct aj_spellings {
        aj_names texts;
        AJ_VECTOR(size_t) numbers; /* AJ_NOT_FOUND for a folded text that two names share */
    } exact, folded;
    aj_text key; /* `failed` once memory has run out */
} aj_finder;

/* A text that is there already keeps its number. */
void aj_finder_add(aj_finder *finder, const char *text, size_t number);
size_t aj_finder_find(aj_finder *finder, const char *text);
/* Finds the longest start of the name that it can, and says how many subscripts that took. */
size_t aj_finder_find_start(aj_finder *finder, const aj_name *name, size_t *taken);
/* The text that was likely meant, or NULL. */
const char *aj_finder_nearest(const aj_finder *finder, const char *text);
void aj_finder_free(aj_finder *finder);

/* Cuts the blanks off both ends, in place. */
char *aj_trim(char *text);
/* The '=' of "NAME=VALUE", which is not one inside a subscript; or NULL. */
const char *aj_find_equals(const char *assignment);

#endif
