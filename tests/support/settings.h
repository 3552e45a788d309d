/* What a market makes of one input or const, named "x", shown as text. */
#ifndef AJ_TESTS_SETTINGS_H
#define AJ_TESTS_SETTINGS_H

#include "tests/support/testing.h"

/* The declaration is "input" or "const", and perhaps "=" and a default as --set would write it.
 *
 * The outcome is the value, as in `{A: [1, 2], B: ["text", ?]}`, with "?" for a missing cell. Then
 * comes a line for the first such cell's message, and one for each warning, as "kind: message".
 * For a refusal it is "refused: " and the message. It lasts until the next call. */
const char *outcome_of(const char *declaration, const aj_market *market);

/* Fails the test unless the outcome is exactly `expected`. A "..." there stands for any text. */
void assert_outcome(const char *got, const char *expected, const char *input);

#endif
