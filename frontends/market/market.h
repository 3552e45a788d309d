/* What a market holds. market.c keeps it, set.c and files.c fill it, and match.c lays it over a
 * payoff's inputs and consts. */
#ifndef AJ_MARKET_MARKET_H
#define AJ_MARKET_MARKET_H

#include "frontends/market/cell.h"
#include "frontends/market/messages.h"
#include "frontends/market/name.h"

/* A single value, with no axes, or an array's elements row by row. */
typedef struct aj_data {
    const aj_axis *axes;
    size_t axis_count;
    const aj_datum *elements;
    size_t count;
} aj_data;

/* Text that names a unit, which is NULL where there is none. */
typedef struct aj_unit {
    const char *text;
    int line;
} aj_unit;

/* One name, with its value or with what is wrong with that. A fault counts only if the payoff
 * needs the name, since a file that trades share may hold anything. */
typedef struct aj_entry {
    aj_name name;
    aj_date_style dates; /* for its subscripts */
    aj_data data;
    char operation;            /* of a shift: '*', '/', '+' or '-'; else 0 */
    const char *written;       /* the text of a single value, or NULL */
    const char *fault, *doubt; /* each the rest of a sentence that starts with the name */
    const char *file;          /* NULL for one that was set */
    int line;
    bool may_be_title;    /* it stands above the file's values */
    const int *row_lines; /* for a table, and only for one */
    aj_unit unit;         /* that is named around a table */
} aj_entry;

typedef struct aj_market_file {
    const char *name;
    size_t first, end; /* of its entries */
    int unit_line;     /* of skipped text that names a unit, or 0 */
    bool is_table;
} aj_market_file;

enum { AJ_MOST_NAMED_GAPS = 100000 }; /* of an array; its later missing cells share messages */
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
/* Refuses the NULL of a failed aj_market_new, and forgets any earlier lack of memory. */
bool aj_market_ready(aj_market *market, aj_error *error);

/* The end of a message that recommends an option, or "" if the caller's users have no such option.
 * Here and above, a NULL market has the names of the C functions. */
typedef struct aj_advice {
    char text[160];
} aj_advice;
aj_advice aj_market_advise(const aj_market *market, aj_market_option option);

/* For text that no column of a file speaks for. */
aj_style aj_market_style(const aj_market *market);
/* Fills the sentence with "'text', which" and the reading's fault. */
const char *aj_say_fault(aj_sentence *sentence, const aj_market *market, const char *text,
                         aj_cell_reading reading);

/* Adds an entry under the name in `entry.name.text`. It copies that and the entry's other text.
 * The first copies its data too; for the second that is in the market's arena already. */
bool aj_market_add(aj_market *market, aj_entry entry, aj_error *error);
bool aj_market_keep(aj_market *market, aj_entry entry, aj_error *error);
/* aj_market_add for what is set, which is checked first. */
bool aj_market_set_entry(aj_market *market, aj_entry entry, aj_error *error);

/* The line that holds an element of the entry's data. */
int aj_entry_line(const aj_entry *entry, size_t element);
/* Both yield false. */
bool aj_refuse_repeat(const aj_entry *entry, const aj_entry *first, aj_error *error);
bool aj_refuse_fault(const aj_entry *entry, aj_error *error);

/* Decodes a file into an empty `text`, unless it is a workbook. */
bool aj_sheet_decode(aj_text *text, const char *name, const char *bytes, size_t length,
                     aj_error *error);
/* The same for a market, table or scenario file, within the limit on its size. */
bool aj_market_decode(aj_text *text, const char *name, const char *bytes, size_t length,
                      aj_error *error);

/* These add a decoded file's entries. The file's name lasts as long as the market. */
bool aj_market_add_csv(aj_market *market, aj_market_file *file, const char *text, aj_error *error);
bool aj_market_add_json(aj_market *market, aj_market_file *file, const char *text, aj_error *error);
bool aj_market_add_table(aj_market *market, aj_market_file *file, const char *text,
                         const char *name, const char *column, aj_error *error);

#endif
