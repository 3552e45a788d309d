/* JSON written to standard output as it is made, so that a large book needs no tree in memory. */
#ifndef AJ_CLI_JSON_H
#define AJ_CLI_JSON_H

#include <adjoin/run.h>

typedef enum cli_layout { CLI_LINES, CLI_ONE_LINE } cli_layout;

/* Starts zeroed. */
typedef struct cli_json {
    char closers[16];
    int depth;
    int one_line_from; /* the depth from which members share a line, or 0 */
    bool has_member;
} cli_json;

/* Throughout, `key` is NULL in an array and for the outermost object. */
void cli_json_object(cli_json *json, const char *key, cli_layout layout);
void cli_json_array(cli_json *json, const char *key, cli_layout layout);
void cli_json_close(cli_json *json);

/* A NULL string, and a number that is not finite, are `null`. Numbers read back exactly. */
void cli_json_string(cli_json *json, const char *key, const char *string);
void cli_json_number(cli_json *json, const char *key, double number);
void cli_json_count(cli_json *json, const char *key, uint64_t count);
void cli_json_bool(cli_json *json, const char *key, bool truth);
/* The members "value" and "error" of the open object. */
void cli_json_figure(cli_json *json, aj_estimate estimate);
/* An object with just those. */
void cli_json_estimate(cli_json *json, const char *key, aj_estimate estimate);

/* Ends the program for lack of memory. Part of the document is printed, so there is none to save.
 */
_Noreturn void cli_json_give_up(void);

#endif
