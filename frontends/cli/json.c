#include "frontends/cli/json.h"

#include "base/text.h"
#include "frontends/cli/console.h"
#include "frontends/cli/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void cli_json_give_up(void) {
    cli_say("out of memory");
    exit(cli_console_close(CLI_BACKEND_FAILED));
}

static void print_escaped(const char *string) {
    char *escaped = cli_json_escape(string);
    if (!escaped)
        cli_json_give_up();
    fputs(escaped, stdout);
    free(escaped);
}

static bool is_plain(const char *string) {
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
            return false;
    return true;
}

/* A book has millions of keys that need no escape, and jansson allocates for each one it is given.
 */
static void print_string(const char *string) {
    if (is_plain(string))
        printf("\"%s\"", string);
    else
        print_escaped(string);
}

static void new_line(const cli_json *json) { printf("\n%*s", 2 * json->depth, ""); }

static void begin_member(cli_json *json, const char *key) {
    if (json->has_member)
        fputs(json->one_line_from ? ", " : ",", stdout);
    if (json->depth && !json->one_line_from)
        new_line(json);
    if (key) {
        print_string(key);
        fputs(": ", stdout);
    }
    json->has_member = true;
}

static void open_brackets(cli_json *json, const char *key, const char *pair, cli_layout layout) {
    begin_member(json, key);
    putchar(pair[0]);
    json->closers[json->depth++] = pair[1];
    json->has_member = false;
    if (layout == CLI_ONE_LINE && !json->one_line_from)
        json->one_line_from = json->depth;
}

void cli_json_object(cli_json *json, const char *key, cli_layout layout) {
    open_brackets(json, key, "{}", layout);
}

void cli_json_array(cli_json *json, const char *key, cli_layout layout) {
    open_brackets(json, key, "[]", layout);
}

void cli_json_close(cli_json *json) {
    json->depth--;
    if (json->has_member && !json->one_line_from)
        new_line(json);
    putchar(json->closers[json->depth]);
    if (json->depth < json->one_line_from)
        json->one_line_from = 0;
    json->has_member = true;
    if (!json->depth)
        putchar('\n');
}

void cli_json_string(cli_json *json, const char *key, const char *string) {
    begin_member(json, key);
    if (string)
        print_string(string);
    else
        fputs("null", stdout);
}

void cli_json_number(cli_json *json, const char *key, double number) {
    begin_member(json, key);
    if (number == 0) /* most Greeks of a book; and parsers read a bare -0 as the integer 0 */
        fputs(signbit(number) ? "-0.0" : "0", stdout);
    else
        fputs(isfinite(number) ? aj_shortest(number).text : "null", stdout);
}

void cli_json_count(cli_json *json, const char *key, uint64_t count) {
    begin_member(json, key);
    printf("%" PRIu64, count);
}

void cli_json_bool(cli_json *json, const char *key, bool truth) {
    begin_member(json, key);
    fputs(truth ? "true" : "false", stdout);
}

void cli_json_figure(cli_json *json, aj_estimate estimate) {
    cli_json_number(json, "value", estimate.value);
    cli_json_number(json, "error", estimate.error);
}

void cli_json_estimate(cli_json *json, const char *key, aj_estimate estimate) {
    cli_json_object(json, key, CLI_ONE_LINE);
    cli_json_figure(json, estimate);
    cli_json_close(json);
}
