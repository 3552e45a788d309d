/* Values for inputs and consts, by name: set one at a time, or read from market, table and scenario
 * files.
 *
 * A name is that of a single value ("spot"), an array ("vol"), a row ("vol[1Y]") or an element
 * ("vol[1Y][90]"). A subscript is a label where the axis has them, and else a position. A name
 * matches an input or const in any letter case, unless that is ambiguous. Every number is finite.
 */
#ifndef ADJOIN_MARKET_H
#define ADJOIN_MARKET_H

#include <adjoin/data.h>
#include <adjoin/run.h>

/* Named values and arrays, each with where it came from. Several threads may use a const one. */
typedef struct aj_market aj_market;

/* NULL only without memory. */
AJ_API aj_market *aj_market_new(void);
AJ_API void aj_market_free(aj_market *market);

/* What is set wins over every file, whichever came first, and over what was set before it. The text
 * is as "spot[SPX]=101", "vol=[0.1, 0.2]", "zero={1Y: 3%, 2Y: 4%}" or "today=2026-12-29", or a
 * shift such as "spot*=0.9" or "vol+=1%". */
AJ_API bool aj_market_set(aj_market *market, const char *assignment, aj_error *error);
AJ_API bool aj_market_set_number(aj_market *market, const char *name, double value,
                                 aj_error *error);
AJ_API bool aj_market_set_array(aj_market *market, const char *name, const double *values,
                                size_t count, aj_error *error);

/* Sets a single value, with no axes, or an array or table from its elements, row by row. All is
 * copied. A missing element needs no text. */
AJ_API bool aj_market_set_data(aj_market *market, const char *name, const aj_axis *axes,
                               size_t axis_count, const aj_datum *elements, aj_error *error);

/* These multiply, or add to, every element under the name. They apply in their own order, after
 * files and all that is set. A date moves by whole days. */
AJ_API bool aj_market_scale(aj_market *market, const char *name, double factor, aj_error *error);
AJ_API bool aj_market_shift(aj_market *market, const char *name, double amount, aj_error *error);

/* Adds a CSV file of names and values, or a JSON object; the contents say which. A name that this
 * or an earlier file holds already is refused. A failure leaves the market as it was. */
AJ_API bool aj_market_read(aj_market *market, const char *path, aj_error *error);
/* The same from memory. `name` stands for the file in messages. */
AJ_API bool aj_market_read_text(aj_market *market, const char *name, const char *text,
                                size_t length, aj_error *error);

/* Gives `name` a CSV table, with column labels in its header and row labels in its first column. A
 * table with one column of values, or the one that `column` heads, is a plain array. `column` may
 * be NULL. A failure leaves the market as it was. */
AJ_API bool aj_market_read_table(aj_market *market, const char *name, const char *path,
                                 const char *column, aj_error *error);
/* The same from memory. `file` stands for the path in messages. */
AJ_API bool aj_market_read_table_text(aj_market *market, const char *name, const char *file,
                                      const char *text, size_t length, const char *column,
                                      aj_error *error);

/* How a date such as 03/04/2027 is written in what is read or set from now on. Unless it is stated,
 * such a date needs another in its column to settle the order. */
typedef enum aj_date_order { AJ_UNSTATED_ORDER, AJ_DAY_FIRST, AJ_MONTH_FIRST } aj_date_order;
AJ_API void aj_market_date_order(aj_market *market, aj_date_order order);

/* Once a market file is read, an input that is not supplied is refused, unless allowed. So is an
 * element that a table leaves out. */
AJ_API void aj_market_allow_defaults(aj_market *market, bool allow);
/* A name in a file that the payoff lacks is refused, unless ignored. One that was set always is. */
AJ_API void aj_market_ignore_unknown(aj_market *market, bool ignore);

/* The ways to mend a refusal, which its message may recommend. */
typedef enum aj_market_option {
    AJ_MARKET_VALUES, /* setting a value, or reading a file */
    AJ_MARKET_ALLOW_DEFAULTS,
    AJ_MARKET_IGNORE_UNKNOWN,
    AJ_MARKET_DATE_ORDER
} aj_market_option;

/* Messages name an option by the functions above, until a front end says what its own users type,
 * such as a flag. The name is copied. With NULL, messages do not recommend the option. */
AJ_API bool aj_market_name_option(aj_market *market, aj_market_option option, const char *name,
                                  aj_error *error);

/* Rows of input values, each ready for aj_run_options. Every row binds the same inputs, in the same
 * order, under the tape's spelling. It does not refer to the tape or the market. */
typedef struct aj_bindings aj_bindings;

/* One row, of the tape's inputs that the market supplies. The tape's consts are fixed, so the
 * market may repeat their values but not change them. */
AJ_API aj_bindings *aj_market_resolve(const aj_market *market, const aj_tape *tape,
                                      aj_error *error);

/* A row per scenario, from a CSV file with a column per input and, if it likes, one of labels. A
 * column that the tape lacks is refused, unless `ignore_unknown`. One headed as "spot*" or "vol+"
 * holds shifts of the tape's values, and the rows hold the levels that they lead to. */
AJ_API aj_bindings *aj_bindings_read(const char *path, const aj_tape *tape, bool ignore_unknown,
                                     aj_error *error);
AJ_API aj_bindings *aj_bindings_read_text(const char *name, const char *text, size_t length,
                                          const aj_tape *tape, bool ignore_unknown,
                                          aj_error *error);
/* aj_bindings_read under a market's options, and with its names for them. Its values are not used.
 */
AJ_API aj_bindings *aj_market_read_scenarios(const aj_market *market, const char *path,
                                             const aj_tape *tape, aj_error *error);
/* The same for a base run that has these inputs in place of the tape's values. */
AJ_API aj_bindings *aj_market_read_scenarios_at(const aj_market *market, const char *path,
                                                const aj_tape *tape, const aj_binding *base,
                                                size_t base_count, aj_error *error);
AJ_API void aj_bindings_free(aj_bindings *bindings);

AJ_API size_t aj_bindings_rows(const aj_bindings *bindings);
AJ_API size_t aj_bindings_columns(const aj_bindings *bindings);
/* Both are NULL past the last row, and the label also where the file has none. */
AJ_API const aj_binding *aj_bindings_row(const aj_bindings *bindings, size_t row);
AJ_API const char *aj_bindings_label(const aj_bindings *bindings, size_t row);

/* Reasons to doubt what was read, of the kinds "ambiguous", "level" and "unused"; NULL past the
 * last. A tape that is recorded or opened with a market has that market's already. */
AJ_API const aj_warning *aj_bindings_warning(const aj_bindings *bindings, size_t index);
/* Gives them to the tape, and so to the kernels compiled from it. */
AJ_API void aj_bindings_pass_warnings(const aj_bindings *bindings, aj_tape *tape);

/* Draws for a run's options, from a file. Only the library makes these, so the struct may grow. */
typedef struct aj_draws {
    double *values; /* [row][column] */
    size_t rows, columns;
} aj_draws;

/* Reads NumPy's .npy, or CSV with or without a header. A run checks them against its tape. */
AJ_API aj_draws *aj_draws_read(const char *path, aj_error *error);
AJ_API void aj_draws_free(aj_draws *draws);

#define AJ_MAX_DRAWS_CSV_BYTES 500000000
#define AJ_MAX_DRAWS_NPY_BYTES 4000000000
#define AJ_MAX_MARKET_BYTES 64000000 /* in a market, table or scenario file */
#define AJ_MAX_TABLE_CELLS 10000000  /* rows times columns, empty cells included */

#endif
