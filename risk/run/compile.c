/* Compiling for the backend that was named, or for "auto". */
#include "base/clock.h"
#include "risk/run/kernel.h"
#include "risk/stages/stages.h"

static bool build_on(aj_kernel *kernel, const aj_backend *backend, aj_error *error) {
    if (kernel->options.precision == AJ_FP32 && !backend->has_fp32)
        return aj_fail(error, AJ_UNAVAILABLE, "the %s backend has no fp32 precision; simd has",
                       backend->name);
    return aj_kernel_plan(kernel, backend, NULL, NULL, error) && aj_kernel_build(kernel, error);
}

static bool build(aj_kernel *kernel, const aj_backend *backend, aj_error *error) {
    if (kernel->tape->is_staged)
        return aj_stages_compile(kernel, backend, error);
    return backend ? build_on(kernel, backend, error) : aj_kernel_build_auto(kernel, error);
}

/* A NULL backend is "auto". */
aj_kernel *aj_compile_on(const aj_backend *backend, const aj_tape *tape,
                         const aj_compile_options *options, aj_error *error) {
    double start = aj_seconds();
    aj_compile_options full = aj_compile_defaults();
    aj_kernel *kernel =
        aj_options_read(&full, options, error) ? aj_kernel_new(tape, &full, error) : NULL;
    if (!kernel)
        return NULL;
    if (build(kernel, backend, error)) {
        kernel->info.compile_seconds = aj_seconds() - start;
        return kernel;
    }
    aj_kernel_free(kernel);
    return NULL;
}

bool aj_backend_asked(const aj_compile_options *options, const aj_backend **backend,
                      aj_error *error) {
    aj_compile_options full = aj_compile_defaults();
    if (!aj_options_read(&full, options, error))
        return false;
    bool is_auto = !full.backend || strcmp(full.backend, "auto") == 0;
    *backend = is_auto ? NULL : aj_backend_named(full.backend, error);
    return is_auto || *backend;
}

aj_kernel *aj_compile(const aj_tape *tape, const aj_compile_options *options, aj_error *error) {
    const aj_backend *backend = NULL;
    return aj_backend_asked(options, &backend, error) ? aj_compile_on(backend, tape, options, error)
                                                      : NULL;
}
