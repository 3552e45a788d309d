/* Compiling for the backend that was named, or for the first that "auto" finds to work. */
#include "base/clock.h"
#include "risk/run/kernel.h"
#include "risk/stages/stages.h"

/* Paths times the kernel's nodes from which a job repays starting a GPU. */
static const double WORTH_A_GPU = 4e10;

/* A measure of the kernel and of its arcs, as planned, on the paths and arcs that they will run. */
static double in_all(const aj_kernel *kernel, double (*measure)(const aj_build *, double paths)) {
    double paths = kernel->tape->draws.count ? (double)kernel->options.paths : 1;
    const aj_kernel *arcs = kernel->arcs;
    return measure(&kernel->build, paths) +
           (arcs ? measure(&arcs->build, paths * kernel->jumps.arcs_per_path) : 0);
}

static double work(const aj_build *build, double paths) {
    return paths * (double)build->program->nodes.count;
}

static bool is_ready(const aj_kernel *kernel, const aj_backend *backend) {
    aj_probe probe = backend->probe(kernel->options.device);
    return probe.available && (!backend->is_gpu || probe.discrete);
}

enum { CUDA, VULKAN, SIMD, BYTECODE, SCALAR, CHOICES };
static const char *const choices[CHOICES] = {"cuda", "vulkan", "simd", "bytecode", "scalar"};

/* The first CPU backend that is worth trying, judged from bytecode's plan. */
static size_t first_on_cpu(const aj_kernel *kernel) {
    const aj_backend *simd = aj_backend_named(choices[SIMD], NULL);
    bool suits_simd = kernel->options.precision == AJ_FP32 || in_all(kernel, simd->gain) > 0;
    return suits_simd ? SIMD : BYTECODE;
}

static bool try_backend(aj_kernel *kernel, size_t choice, aj_error *refusal) {
    const aj_backend *backend = aj_backend_named(choices[choice], NULL);
    return refusal->status == AJ_UNAVAILABLE && backend && is_ready(kernel, backend) &&
           (kernel->backend == backend || aj_kernel_plan(kernel, backend, NULL, NULL, refusal)) &&
           aj_kernel_build(kernel, refusal);
}

static bool build_first_that_works(aj_kernel *kernel, aj_error *error) {
    aj_error refusal = {AJ_UNAVAILABLE, "no backend is available"};
    if (!aj_kernel_plan(kernel, aj_backend_named(choices[BYTECODE], NULL), NULL, NULL, error))
        return false;
    size_t on_cpu = first_on_cpu(kernel);
    bool suits_gpu = in_all(kernel, work) >= WORTH_A_GPU;
    for (size_t choice = 0; choice < CHOICES; choice++)
        if ((choice < SIMD ? suits_gpu : choice >= on_cpu) && try_backend(kernel, choice, &refusal))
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
