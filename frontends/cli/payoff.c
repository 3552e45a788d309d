/* From the file and the flags that give values, to a tape. */
#include "frontends/cli/commands.h"
#include "frontends/market/name.h"

#include <unistd.h>

static bool name_flags(aj_market *market, aj_error *error) {
    return aj_market_name_option(market, AJ_MARKET_VALUES, "--set or --market", error) &&
           aj_market_name_option(market, AJ_MARKET_DATE_ORDER, "--dates dmy or --dates mdy",
                                 error) &&
           aj_market_name_option(market, AJ_MARKET_ALLOW_DEFAULTS, "--allow-defaults", error) &&
           aj_market_name_option(market, AJ_MARKET_IGNORE_UNKNOWN, "--ignore-unknown", error);
}

aj_market *cli_empty_market(const cli_options *options, aj_error *error) {
    aj_market *market = aj_market_new();
    if (!market) {
        aj_fail_memory(error);
        return NULL;
    }
    aj_market_allow_defaults(market, options->allow_defaults);
    aj_market_ignore_unknown(market, options->ignore_unknown);
    aj_market_date_order(market, options->date_order);
    if (name_flags(market, error))
        return market;
    aj_market_free(market);
    return NULL;
}

/* The colon before a column, or NULL. A path and a heading may both hold colons of their own, so
 * the path is the longest start of the text that names a file. */
static char *column_colon(char *source) {
    if (access(source, F_OK) == 0)
        return NULL;
    for (char *colon = source + strlen(source); colon-- > source;) {
        if (*colon != ':')
            continue;
        *colon = '\0';
        bool is_file = access(source, F_OK) == 0;
        *colon = ':';
        if (is_file)
            return colon;
    }
    return strrchr(source, ':');
}

/* NAME=FILE[:COLUMN], which it cuts up. */
static bool read_table_from(aj_market *market, char *text, aj_error *error) {
    char *equals = (char *)aj_find_equals(text);
    if (!equals || equals == text || !equals[1])
        return aj_fail(error, AJ_INVALID, "--table needs NAME=FILE or NAME=FILE:COLUMN, not '%s'",
                       text);
    *equals = '\0';
    char *colon = column_colon(equals + 1);
    if (colon)
        *colon = '\0';
    return aj_market_read_table(market, aj_trim(text), equals + 1,
                                colon ? aj_trim(colon + 1) : NULL, error);
}

static bool read_table(aj_market *market, const char *flag, aj_error *error) {
    char *text = strdup(flag);
    bool ok = text ? read_table_from(market, text, error) : aj_fail_memory(error);
    free(text);
    return ok;
}

aj_market *cli_market(const cli_options *options, aj_error *error) {
    aj_market *market = cli_empty_market(options, error);
    bool ok = market;
    for (size_t i = 0; ok && i < options->settings.count; i++)
        ok = aj_market_set(market, options->settings.items[i], error);
    for (size_t i = 0; ok && i < options->markets.count; i++)
        ok = aj_market_read(market, options->markets.items[i], error);
    for (size_t i = 0; ok && i < options->tables.count; i++)
        ok = read_table(market, options->tables.items[i], error);
    if (ok)
        return market;
    aj_market_free(market);
    return NULL;
}

aj_tape *cli_load(const cli_options *options, aj_error *error) {
    aj_market *market = cli_market(options, error);
    aj_tape *tape = market ? aj_tape_open(options->file, NULL, market, error) : NULL;
    aj_market_free(market);
    return tape;
}

const char *const *cli_gammas(const cli_options *options, const aj_tape *tape, aj_arena *arena,
                              size_t *count) {
    *count = options->gammas.count;
    if (!cli_is_only(&options->gammas, "all") || aj_tape_find_input(tape, "all") != AJ_NOT_FOUND)
        return options->gammas.items;
    *count = aj_tape_inputs(tape);
    const char **names = aj_arena_array(arena, *count, const char *);
    for (size_t i = 0; names && i < *count; i++)
        names[i] = aj_tape_input_name(tape, i);
    return names;
}
