/* Recording and running scripts held in strings, each under the name case.adj. */
#ifndef AJ_TESTS_SCRIPTS_H
#define AJ_TESTS_SCRIPTS_H

#include "tests/support/testing.h"

/* NULL, with the error, for a script that is refused. */
aj_tape *try_script(const char *text, const aj_market *market, aj_error *error);
/* Fails the test for a script that is refused. */
aj_tape *record_script(const char *text, const aj_market *market);
size_t nodes_of_script(const char *text);
/* Fails the test unless the script is refused as bad input, with a message that holds both. */
void assert_script_refused(const char *text, const aj_market *market, const char *place,
                           const char *cause);

/* Each case is {script, place, cause}. */
#define REFUSE(...)                                                                                \
    const char *const refusals[][3] = {__VA_ARGS__};                                               \
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)                                \
    assert_script_refused(refusals[i][0], NULL, refusals[i][1], refusals[i][2])

/* Fails the test unless path 0 of the script prints that, and then a newline. It adds an output. */
void assert_script_prints(const char *text, const char *printed);

/* Each case is {script, printed}. */
#define PRINTS(...)                                                                                \
    const char *const prints[][2] = {__VA_ARGS__};                                                 \
    for (size_t i = 0; i < sizeof prints / sizeof *prints; i++)                                    \
    assert_script_prints(prints[i][0], prints[i][1])

/* One path on the oracle. It frees the tape. */
aj_result *run_once(aj_tape *tape, aj_error *error);
/* The output "y", or with `input` its Greek, from one path. It frees the tape. */
double figure_of(aj_tape *tape, const char *input);

#endif
