/* The commands, and the steps that they share. */
#ifndef AJ_CLI_COMMANDS_H
#define AJ_CLI_COMMANDS_H

#include "frontends/cli/console.h"
#include "frontends/cli/json.h"
#include "frontends/cli/options.h"
#include "frontends/cli/table.h"

/* Each returns the exit status. */
int cli_price(const cli_options *options);
int cli_backends(const cli_options *options);
int cli_emit(const cli_options *options);
int cli_record(const cli_options *options);

/* The values of --market and --set, and the tape of the options' file with them applied. */
aj_market *cli_market(const cli_options *options, aj_error *error);
aj_tape *cli_load(const cli_options *options, aj_error *error);

/* Prints a result in the chosen format, names any Greek that is not finite on standard error, and
 * returns the exit status. */
int cli_print_result(const cli_options *options, const aj_result *result);

/* A kernel's warnings: on standard error, and as the "warnings" member of a JSON report. */
void cli_print_warnings(const aj_kernel *kernel);
void cli_json_warnings(cli_json *json, const aj_kernel *kernel);
/* What it takes to repeat a run: as a line below a table, and as the "run" member. */
void cli_print_run(const aj_run_info *run);
void cli_json_run(cli_json *json, const aj_run_info *run);

#endif
