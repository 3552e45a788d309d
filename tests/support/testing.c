#include "tests/support/testing.h"

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

bool is_close(double got, double want, double relative, double absolute) {
    if (!isfinite(got) || !isfinite(want))
        return got == want || (isnan(got) && isnan(want));
    return fabs(got - want) <= relative * fabs(want) + absolute;
}

void check_close(double got, double want, double relative, double absolute, const char *text,
                 const char *file, int line) {
    if (!is_close(got, want, relative, absolute))
        fail_at(file, line, "%s is %.17g, not %.17g", text, got, want);
}

void check_mentions(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part))
        fail_at(file, line, "\"%s\" lacks \"%s\"", text ? text : "(null)", part);
}

aj_kernel *compile_tape(aj_tape *tape, aj_compile_options options) {
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    aj_tape_free(tape);
    assert_succeeds(kernel, error);
    return kernel;
}

aj_result *run_kernel(const aj_kernel *kernel, aj_run_options options) {
    aj_error error;
    aj_result *result = aj_run(kernel, &options, &error);
    assert_succeeds(result, error);
    return result;
}
