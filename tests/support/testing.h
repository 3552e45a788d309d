/* What every C test includes. */
#ifndef AJ_TESTS_TESTING_H
#define AJ_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"

#include <adjoin/adjoin.h>
#include <math.h>

/* Prints the message and fails the test. Unlike cmocka's, the linter knows that it ends there. */
__attribute__((format(printf, 3, 4))) _Noreturn void fail_at(const char *file, int line,
                                                             const char *format, ...);
#define fail_here(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define assert_that(condition) ((condition) ? (void)0 : fail_here("%s is false", #condition))
/* For a call that takes `error`. */
#define assert_succeeds(call, error) ((call) ? (void)0 : fail_here("%s", (error).message))

/* cmocka's assert_float_equal narrows to float and lets NaN equal anything. Here NaN equals only
 * NaN, and an infinity only itself. */
bool is_close(double got, double want, double relative, double absolute);
void check_close(double got, double want, double relative, double absolute, const char *text,
                 const char *file, int line);
#define assert_close(got, want, relative, absolute)                                                \
    check_close(got, want, relative, absolute, #got, __FILE__, __LINE__)
#define assert_exactly(got, want) assert_close(got, want, 0, 0)

void check_mentions(const char *text, const char *part, const char *file, int line);
#define assert_mentions(text, part) check_mentions(text, part, __FILE__, __LINE__)

/* These fail the test where the call fails. The first frees the tape. */
aj_kernel *compile_tape(aj_tape *tape, aj_compile_options options);
aj_result *run_kernel(const aj_kernel *kernel, aj_run_options options);

#define TEST(name) static void name(__attribute__((unused)) void **state)

#endif
