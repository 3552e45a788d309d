/* Compiling for the backend that was named, or for the first that "auto" finds to work. */
#include "base/clock.h"
#include "risk/run/kernel.h"
#include "risk/stages/stages.h"

/* Paths times nodes from which a job repays compiling for the CPU, and starting a GPU. */
static const double WORTH_COMPILING = 2e9, WORTH_A_GPU = 2e10;

static bool suits(const aj_kernel *kernel, const aj_backend *backend, double least_work) {
    const aj_tape *tape = kernel->tape;
    double paths = tape->draws.count ? (double)kernel->options.paths : 1;
    bool needed = kernel->options.precision == AJ_FP32 && !backend->is_gpu;
    double nodes = (double)tape->program.nodes.count;
    if (kernel->arcs) /* they are more work, but take longer to compile too */
        nodes = fmax(nodes,
                     kernel->jumps.arcs_per_path * (double)aj_tape_nodes(kernel->arcs->tape) / 2);
    if (paths * nodes < least_work && !needed)
        return false;
    aj_probe probe = backend->probe(kernel->options.device);
    return probe.available && (!backend->is_gpu || probe.discrete);
}

/* The backends to try in turn, from 0; NULL past the last. */
static const aj_backend *auto_choice(const aj_kernel *kernel, size_t attempt) {
    const struct {
        const char *name;
        double least_work;
    } preferences[] = {{"cuda", WORTH_A_GPU},
                       {"vulkan", WORTH_A_GPU},
                       {"simd", WORTH_COMPILING},
                       {"bytecode", 0},
                       {"scalar", 0}};
    for (size_t i = 0; i < AJ_COUNT(preferences); i++) {
        const aj_backend *backend = aj_backend_named(preferences[i].name, NULL);
        if (backend && suits(kernel, backend, preferences[i].least_work) && attempt-- == 0)
            return backend;
    }
    return NULL;
}

static bool try_backend(aj_kernel *kernel, const aj_backend *backend, aj_error *error) {
    if (!aj_kernel_plan(kernel, backend, NULL, NULL, error))
        return false;
    kernel->build.may_decline = kernel->build.precision == AJ_FP64;
    return aj_kernel_build(kernel, error);
}

static bool build_first_that_works(aj_kernel *kernel, aj_error *error) {
    aj_error refusal = {AJ_UNAVAILABLE, "no backend is available"};
    const aj_backend *backend;
    for (size_t i = 0; refusal.status == AJ_UNAVAILABLE && (backend = auto_choice(kernel, i)); i++)
        if (try_backend(kernel, backend, &refusal))
            return true;
    return aj_fail_as(error, &refusal);
}

static bool build_on(aj_kernel *kernel, const aj_backend *backend, aj_error *error) {
    if (kernel->options.precision == AJ_FP32 && !backend->has_fp32)
        return aj_fail(error, AJ_UNAVAILABLE, "the %s backend has no fp32 precision; simd has",
                       backend->name);
    return aj_kernel_plan(kernel, backend, NULL, NULL, error) && aj_kernel_build(kernel, error);
}

static bool build(aj_kernel *kernel, const aj_backend *backend, aj_error *error) {
    if (kernel->tape->is_staged)
        return aj_stages_compile(kernel, backend, error);
    return backend ? build_on(kernel, backend, error) : build_first_that_works(kernel, error);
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
