/* Standard error, signals and the exit status. */
#ifndef AJ_CLI_CONSOLE_H
#define AJ_CLI_CONSOLE_H

#include "base/error.h"

enum cli_status { CLI_FINE, CLI_WRONG_FIGURE, CLI_BAD_INPUT, CLI_BACKEND_FAILED };

void cli_console_open(const char *program);
/* Flushes the results and returns the exit status, which changes if they could not be written.
 * After Ctrl-C or a closed pipe it ends the process by that signal, as a shell expects. */
int cli_console_close(int status);

/* One line on standard error, after the program's name. */
AJ_PRINTF(1) void cli_say(const char *format, ...);
/* Prints the error and returns its exit status. */
int cli_fail(const aj_error *error);

/* An aj_progress that draws a bar on a terminal once a run has taken a second, and cancels the
 * run after Ctrl-C. Erase the bar before printing results. */
bool cli_progress(double fraction_done, void *unused);
void cli_progress_erase(void);

#endif
