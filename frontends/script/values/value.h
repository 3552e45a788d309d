/* What a script's variables and arrays hold. */
#ifndef AJ_SCRIPT_VALUE_H
#define AJ_SCRIPT_VALUE_H

#include <adjoin/market.h>
#include <adjoin/ops.h>
#include <adjoin/predicates.h>

struct machine;

typedef enum value_kind {
    UNSET,
    NUMBER,
    DATE,
    TENOR,
    TEXT,
    MISSING, /* an empty or bad cell of a table, whose `text` is the error for reading it */
    ARRAY,
    CONDITION,
    AMBIGUOUS /* a variable that paths left with different shapes, which cannot be read */
} value_kind;

typedef struct array array;

typedef struct value {
    value_kind kind;
    bool is_label; /* a NUMBER that indexes by label, and not by position */
    union {
        aj_value number;
        aj_date date;
        aj_tenor tenor;
        const char *text; /* lasts as long as the script */
        array *array;
        aj_predicate condition;
        struct {
            const char *cause; /* the rest of a sentence that starts with the variable */
            int line;
        } ambiguity;
    };
} value;

static inline value number_value(aj_value x) { return (value){NUMBER, .number = x}; }
static inline value date_value(aj_date date) { return (value){DATE, .date = date}; }
static inline value tenor_value(aj_tenor tenor) { return (value){TENOR, .tenor = tenor}; }
static inline value text_value(const char *text) { return (value){TEXT, .text = text}; }
static inline value array_value(array *a) { return (value){ARRAY, .array = a}; }
static inline value condition_value(aj_predicate p) { return (value){CONDITION, .condition = p}; }

/* The same value with one more holder, for the caller to release. */
value aj_value_share(const value *shared);
/* Leaves it UNSET. `m` is NULL for a const, which outlives the machine. */
void aj_value_release(struct machine *m, value *released);

/* Whether they are one node, one array, or the same known thing. */
bool aj_value_is_same(const value *a, const value *b);

value aj_value_from_datum(aj_datum datum);
/* Of a value that is known. A date that moves is held to its day from then on. */
aj_datum aj_value_datum(const value *known);

typedef struct phrase {
    char text[96];
} phrase;

/* For a message: "a number", "an array", "the date 2027-03-15", "the text "SPX"". */
phrase aj_value_describe(const value *described);
/* As a label or a literal is written, with no quotes. A long text is cut short. */
phrase aj_value_spell(const value *known);

#endif
