/* Rows on standard output: aligned and rounded for people, or exact as CSV. */
#ifndef AJ_CLI_TABLE_H
#define AJ_CLI_TABLE_H

#include "base/memory.h"
#include "base/text.h"

#include <adjoin/run.h>

typedef struct cli_cell {
    size_t start;      /* in the table's text */
    size_t head, tail; /* a number's width before its point and from it on; text is all tail */
    bool is_number, ends_row;
} cli_cell;

/* Starts zeroed but for `is_csv`. The first row is the header. */
typedef struct cli_table {
    bool is_csv;
    AJ_VECTOR(cli_cell) cells;
    aj_text text;
} cli_table;

/* Text stays text: it can neither control a terminal nor become a spreadsheet's formula. */
AJ_PRINTF(2) void cli_table_text(cli_table *table, const char *format, ...);
/* A cell for each of the comma-separated titles. */
void cli_table_titles(cli_table *table, const char *titles);
void cli_table_blanks(cli_table *table, size_t count);
/* People see `digits` significant digits. */
void cli_table_number(cli_table *table, double number, int digits);
/* Two cells. People see only the digits that the error supports. */
void cli_table_estimate(cli_table *table, aj_estimate estimate);
void cli_table_end_row(cli_table *table);

/* Appends text as one cell of CSV, which a spreadsheet will not run. */
void cli_csv_text(aj_text *csv, const char *text);

/* Prints what has not been printed, and frees the table. It fails only without memory. */
bool cli_table_finish(cli_table *table, aj_error *error);

#endif
