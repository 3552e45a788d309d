/* Reading a command line: a program's commands, and the flags that they share. */
#ifndef AJ_CLI_OPTIONS_H
#define AJ_CLI_OPTIONS_H

#include "base/memory.h"
#include "frontends/cli/ladder.h"

#include <adjoin/adjoin.h>

typedef enum cli_format { CLI_TABLE, CLI_JSON, CLI_CSV } cli_format;

/* The words for each enum, in its order, and then NULL. */
extern const char *const cli_precisions[], *const cli_samplers[];
extern const char *const cli_modes[], *const cli_jump_modes[];

typedef AJ_VECTOR(const char *) cli_words;

static inline bool cli_is_only(const cli_words *list, const char *word) {
    return list->count == 1 && strcmp(list->items[0], word) == 0;
}

/* What one of the two markets of `explain` adds to the flags that they share. */
typedef struct cli_market_flags {
    cli_words settings, markets, tables;
} cli_market_flags;

typedef AJ_VECTOR(cli_ladder) cli_ladders;

typedef struct cli_options {
    const char *file, *out;
    cli_words settings; /* NAME=VALUE */
    cli_words markets;
    cli_words tables; /* NAME=FILE */
    aj_date_order date_order;
    bool allow_defaults, ignore_unknown;
    aj_compile_options compile;
    aj_run_options run; /* with the console's progress callback */
    bool has_paths;
    cli_words greeks, greeks_of, gammas;
    cli_ladders ladders;
    cli_market_flags from, to;
    const char *scenarios, *report;
    const char *draws, *samples;
    const char *stage;
    const char *at;
    cli_format format;
    bool is_sparse;
    uint64_t print_path;
    aj_arena arena; /* for the pieces of split values */
} cli_options;

/* Each flag belongs to one group, and a command takes whole groups. */
enum cli_group {
    CLI_PAYOFF = 1 << 0,
    CLI_COMPILE = 1 << 1,
    CLI_DEVICE = 1 << 2,
    CLI_RUN = 1 << 3,
    CLI_FORMAT = 1 << 4,
    CLI_STAGE = 1 << 5,
    CLI_OUT = 1 << 6,
    CLI_RISK = 1 << 7,
    CLI_REPORT = 1 << 8,
    CLI_POINT = 1 << 9,
    CLI_BACKEND = 1 << 10,
    CLI_GAMMA = 1 << 11,
    CLI_TWO_MARKETS = 1 << 12,
};
#define CLI_PRICING (CLI_PAYOFF | CLI_COMPILE | CLI_DEVICE | CLI_RUN | CLI_FORMAT)

typedef enum cli_file_use { CLI_NO_FILE, CLI_MAY_TAKE_FILE, CLI_NEEDS_FILE } cli_file_use;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order in which a row reads best */
typedef struct cli_command {
    const char *name;
    cli_file_use file;
    const char *summary;
    int (*run)(const cli_options *options); /* returns the exit status */
    unsigned groups;
} cli_command;

typedef struct cli_program {
    const char *name, *summary;
    const cli_command *commands;
    size_t command_count;
} cli_program;

/* Runs the command that the arguments name, or prints help, and returns the exit status. */
int cli_main(const cli_program *program, int argc, char **argv);

/* Reads the words after the command's name. Free the options even if this fails. */
bool cli_options_parse(cli_options *options, const cli_command *command, int count, char **words,
                       aj_error *error);
void cli_options_free(cli_options *options);
/* Lists the flags of these groups on standard output. */
void cli_print_flags(unsigned groups);

#endif
