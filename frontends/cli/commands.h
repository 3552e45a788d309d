/* The commands, and the steps that they share. */
#ifndef AJ_CLI_COMMANDS_H
#define AJ_CLI_COMMANDS_H

#include "frontends/cli/console.h"
#include "frontends/cli/json.h"
#include "frontends/cli/options.h"
#include "frontends/cli/table.h"

/* Each returns the exit status. */
int cli_price(const cli_options *options);
int cli_explain(const cli_options *options);
int cli_check(const cli_options *options);
int cli_ops(const cli_options *options);
int cli_backends(const cli_options *options);
int cli_emit(const cli_options *options);
int cli_record(const cli_options *options);

/* A market with the flags' options and no values. Its refusals name the flags. */
aj_market *cli_empty_market(const cli_options *options, aj_error *error);
/* The values of --market and --set, and the tape of the options' file with them applied. */
aj_market *cli_market(const cli_options *options, aj_error *error);
aj_tape *cli_load(const cli_options *options, aj_error *error);
/* The inputs that --gamma names. Without memory the arena has failed. */
const char *const *cli_gammas(const cli_options *options, const aj_tape *tape, aj_arena *arena,
                              size_t *count);

/* Prints a result in the chosen format, and on standard error the run's warnings and any Greek that
 * is not finite. It returns the exit status. */
int cli_print_risk(const cli_options *options, const aj_risk *risk);

bool cli_same_file(const char *a, const char *b);
/* Refuses a file that cannot be written or is being read, before work is spent. NULL passes. */
bool cli_may_write(const cli_options *options, const char *path, aj_error *error);
/* Frees the page. NULL stands for a failure that `error` holds already. */
bool cli_save_report(const cli_options *options, char *page, aj_error *error);

/* Refuses --samples before work is spent, and writes those of a finished run. */
bool cli_may_save_samples(const cli_options *options, const aj_tape *tape, aj_error *error);
bool cli_save_samples(const cli_options *options, const aj_result *base, aj_error *error);

/* Warnings on standard error. A kernel's are known before it runs. A run's are those of the whole
 * risk run, unless `risk` is NULL. */
void cli_print_kernel_warnings(const aj_kernel *kernel);
void cli_print_run_warnings(const aj_result *base, const aj_risk *risk);
/* Both, as the "warnings" member of a JSON report. */
void cli_json_warnings(cli_json *json, const aj_result *base, const aj_risk *risk);
/* The same member for a scenario, with just its own. */
void cli_json_scenario_warnings(cli_json *json, const aj_result *scenario);

/* Gives the names of the inputs and outputs that a warning numbers. */
typedef struct cli_namer {
    const void *source;
    const char *(*input)(const void *source, size_t input);
    const char *(*output)(const void *source, size_t output);
} cli_namer;

void cli_json_warning(cli_json *json, cli_namer namer, const aj_warning *warning);

typedef struct cli_times {
    double compile_seconds, run_seconds;
} cli_times;

/* How each solve came out: as lines below a table, and as a member of a report. */
void cli_print_solves(const aj_result *result);
void cli_json_solves(cli_json *json, const aj_result *result);

/* What it takes to repeat a run: as a line below a table, and as a member of a report. The times
 * are the run's own, unless those of a `whole` of several are given. */
void cli_print_run(const aj_run_info *run, const cli_times *whole);
void cli_json_run(cli_json *json, const char *key, const aj_run_info *run, const cli_times *whole);
/* A member with an input's value, which for a date is a string. */
void cli_json_input(cli_json *json, const aj_tape *tape, size_t input, double value);

#endif
