/* What a market holds. market.c keeps it, csv.c and json.c fill it, and match.c lays it over a
 * payoff's inputs and consts. */
#ifndef AJ_MARKET_MARKET_H
#define AJ_MARKET_MARKET_H

#include "base/names.h"
#include "base/text.h"

#include <adjoin/market.h>

#define AJ_WHOLE SIZE_MAX

/* One name, with its value or with what is wrong with that. A fault counts only if the payoff
 * needs the name, since a file that trades share may hold dates and currencies too. */
typedef struct aj_entry {
    const char *name;
    size_t index; /* of an element, or AJ_WHOLE */
    const double *values;
    size_t count;
    bool is_array;
    const char *fault, *doubt; /* each the rest of a sentence that starts with the name */
    const char *file;          /* NULL for one that was set */
    int line;
    bool may_be_title; /* it stands above the table */
} aj_entry;

typedef struct aj_market_file {
    const char *name;
    size_t first, end; /* of its entries */
    int unit_line;     /* of skipped text that names a unit, or 0 */
} aj_market_file;

enum { AJ_MARKET_OPTIONS = AJ_MARKET_DATE_ORDER + 1 };

struct aj_market {
    AJ_VECTOR(aj_entry) entries;
    AJ_VECTOR(aj_market_file) files;
    bool allow_defaults, ignore_unknown;
    aj_date_order date_order;
    const char *option_names[AJ_MARKET_OPTIONS]; /* see aj_market_name_option */
    aj_arena arena;
};

/* A market with no values, which borrows the other's names for its options and needs no freeing. */
aj_market aj_market_empty_like(const aj_market *other);

/* The end of a message that recommends an option, or "" if the caller's users have no such option.
 * Here and above, a NULL market has the names of the C functions. */
typedef struct aj_advice {
    char text[160];
} aj_advice;
aj_advice aj_market_advise(const aj_market *market, aj_market_option option);

/* Adds an entry, whose `name` may still end in an index. It copies its text and values. */
bool aj_market_add(aj_market *market, aj_entry entry, aj_error *error);

/* Cuts the blanks off both ends, in place. */
char *aj_trim(char *text);

/* Splits "vol[2]" into the length of "vol" and 2; any other name is whole. */
size_t aj_split_index(const char *name, size_t *index);

/* An entry's name with its index, cut short if need be, for messages. */
typedef struct aj_label {
    char text[320];
} aj_label;
aj_label aj_label_of(const char *name, size_t index);

typedef struct aj_sentence {
    char text[800];
} aj_sentence;
/* Fills the sentence, and gives its text. */
AJ_PRINTF(2) const char *aj_say(aj_sentence *sentence, const char *format, ...);

/* Fails with "file:line: " before the cause, where there is a file. */
AJ_PRINTF(4)
void aj_refuse_line(aj_error *error, const char *file, int line, const char *format, ...);
#define aj_fail_at(...) (aj_refuse_line(__VA_ARGS__), aj_false())
/* Both yield false. */
bool aj_refuse_repeat(const aj_entry *entry, const aj_entry *first, aj_error *error);
bool aj_refuse_fault(const aj_entry *entry, aj_error *error);

/* Decodes a market or scenario file into an empty `text`, within the limit on its size. */
bool aj_market_decode(aj_text *text, const char *name, const char *bytes, size_t length,
                      aj_error *error);

/* These add a decoded file's entries. The file's name lasts as long as the market. */
bool aj_market_add_csv(aj_market *market, aj_market_file *file, const char *text, aj_error *error);
bool aj_market_add_json(aj_market *market, aj_market_file *file, const char *text, aj_error *error);

#endif
