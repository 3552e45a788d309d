/* Recording and running scripts held in strings, each under the name case.adj. */
#ifndef AJ_TESTS_SCRIPTS_H
#define AJ_TESTS_SCRIPTS_H

#include "tests/support/testing.h"

/* NULL, with the error, for a script that is refused. */
aj_tape *try_script(const char *text, const aj_market *market, aj_error *error);
/* Fails the test for a script that is refused. */
aj_tape *record_script(const char *text, const aj_market *market);
/* Fails the test unless the script is refused as bad input, with a message that holds both. */
void assert_script_refused(const char *text, const aj_market *market, const char *place,
                           const char *cause);

/* One path on the oracle. It frees the tape. */
aj_result *run_once(aj_tape *tape, aj_error *error);
/* The output "y", or with `input` its Greek, from one path. It frees the tape. */
double figure_of(aj_tape *tape, const char *input);

#endif
