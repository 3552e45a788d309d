/* What every C++ test includes. */
#ifndef AJ_TESTS_CPP_TESTING_HPP
#define AJ_TESTS_CPP_TESTING_HPP

#include <adjoin/adjoin.hpp>

#include <csetjmp>
#include <cstdarg>

extern "C" {
#include <cmocka.h>
#undef fail /* streams have a member of that name */

/* From tests/support/testing.h, which is for C alone. */
void check_close(double got, double want, double relative, double absolute, const char *text,
                 const char *file, int line);
void check_mentions(const char *text, const char *part, const char *file, int line);
}

using adjoin::real, adjoin::reals;

/* The message of what the function throws, which must be an `Exception`. */
template <class Exception = adjoin::error, class Function>
std::string thrown_by(Function function) {
    try {
        function();
    } catch (const Exception &exception) {
        return exception.what();
    }
    return "nothing was thrown";
}

#define assert_close(got, want, tolerance)                                                         \
    check_close(got, want, tolerance, tolerance, #got, __FILE__, __LINE__)
#define assert_within_noise(estimate, want)                                                        \
    check_close((estimate).value, want, 0, 4 * (estimate).error, #estimate, __FILE__, __LINE__)
#define assert_mentions(text, part) check_mentions((text).c_str(), part, __FILE__, __LINE__)
#define assert_throws(expression, part)                                                            \
    assert_mentions(thrown_by([&] { (void)(expression); }), part)

#define TEST(name) static void name(void **)

/* It starts at once, where "auto" may run a C compiler. */
inline adjoin::kernel interpreted(const adjoin::tape &tape, adjoin::compile_options options = {}) {
    options.backend = "bytecode";
    return tape.compile(options);
}

inline double normal_cdf(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }
inline double normal_pdf(double x) { return std::exp(-x * x / 2) / std::sqrt(2 * M_PI); }

#endif
