/* The backend "auto": the first that suits the job and compiles. */
#include "backends/cpu/isa.h"
#include "codegen/roll/roll.h"
#include "risk/run/kernel.h"
#include "risk/run/threads.h"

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

static bool build_on(aj_kernel *kernel, const aj_backend *backend, aj_error *error) {
    return (kernel->backend == backend || aj_kernel_plan(kernel, backend, NULL, NULL, error)) &&
           aj_kernel_build(kernel, error);
}

/* ---- GPUs ---- */

/* A vector's multiply-add on each clock of each core, at 3 GHz. */
static double fp64_rate_of_cpu(void) {
    const aj_isa *isa = aj_isa_choose(NULL);
    return 3e9 * aj_usable_cores() * (isa ? (double)isa->lanes : 1);
}

/* A long kernel with no loops would run an instruction at a time, in a GPU's slowest memory. */
static bool rolls(const aj_program *program, aj_error *why) {
    enum { FEW_RUNS = 1000, SHORTEST_RUN = 8 /* nodes, on average */ };
    aj_rolled rolled = {0};
    bool ok = aj_roll(program, 0, &rolled) || aj_fail_memory(why);
    if (ok && rolled.runs > aj_larger(FEW_RUNS, program->nodes.count / SHORTEST_RUN))
        ok = aj_fail(why, AJ_UNAVAILABLE, "the kernel is long, and does not roll into loops");
    aj_rolled_free(&rolled);
    return ok;
}

static bool suits(const aj_kernel *kernel, const aj_probe *probe, aj_error *why) {
    if (!probe->available)
        return aj_fail(why, AJ_UNAVAILABLE, "%s", probe->detail);
    if (!probe->discrete)
        return aj_fail(why, AJ_UNAVAILABLE, "the GPU is not a discrete one");
    if (kernel->options.precision == AJ_FP64 && probe->fp64_rate < fp64_rate_of_cpu())
        return aj_fail(
            why, AJ_UNAVAILABLE,
            "its rate in fp64, of about %.0f billion multiply-adds a second, is below the "
            "CPU's %.0f; fp32 would suit it",
            probe->fp64_rate / 1e9, fp64_rate_of_cpu() / 1e9);
    return rolls(kernel->build.program, why);
}

/* Notes the first reason for passing over a GPU that is there. */
static bool try_gpu(aj_kernel *kernel, const aj_backend *backend, aj_error *refusal) {
    aj_probe probe = backend->probe(kernel->options.device);
    if (!probe.has_gpu)
        return false;
    bool ok = suits(kernel, &probe, refusal) && build_on(kernel, backend, refusal);
    if (ok)
        kernel->passed_over[0] = '\0';
    else if (!kernel->passed_over[0])
        aj_format(kernel->passed_over, sizeof kernel->passed_over, "%s was passed over: %s",
                  backend->name, refusal->message);
    return ok;
}

/* ---- The choice ---- */

static bool try_cpu(aj_kernel *kernel, const aj_backend *backend, aj_error *refusal) {
    return backend->probe(kernel->options.device).available && build_on(kernel, backend, refusal);
}

/* It judges from bytecode's plan. A short job does not even load a GPU's driver. */
bool aj_kernel_build_auto(aj_kernel *kernel, aj_error *error) {
    if (!aj_kernel_plan(kernel, aj_backend_named("bytecode", NULL), NULL, NULL, error))
        return false;
    bool is_long = in_all(kernel, work) >= WORTH_A_GPU;
    bool suits_simd = kernel->options.precision == AJ_FP32 ||
                      in_all(kernel, aj_backend_named("simd", NULL)->gain) > 0;
    const struct {
        const char *name;
        bool is_worth_trying;
    } choices[] = {{"cuda", is_long},
                   {"vulkan", is_long},
                   {"simd", suits_simd},
                   {"bytecode", true},
                   {"scalar", true}};
    aj_error refusal = {AJ_UNAVAILABLE, "no backend is available"};
    for (size_t i = 0; i < AJ_COUNT(choices) && refusal.status == AJ_UNAVAILABLE; i++) {
        const aj_backend *backend = aj_backend_named(choices[i].name, NULL);
        if (choices[i].is_worth_trying &&
            (backend->is_gpu ? try_gpu : try_cpu)(kernel, backend, &refusal))
            return true;
    }
    return aj_fail_as(error, &refusal);
}
