#include "risk/run/kernel.h"

#include "engine/tape/conditions.h"
#include "risk/run/selection.h"
#include "risk/stages/stages.h"

#include <float.h>

static bool check_request(const aj_tape *tape, const aj_compile_options *options, aj_error *error) {
    if (!aj_tape_ok(tape, error))
        return false;
    if (tape->outputs.count == 0)
        return aj_fail(error, AJ_INVALID, "the tape has no output");
    if (options->precision != AJ_FP64 && options->precision != AJ_FP32)
        return aj_fail(error, AJ_INVALID, "there is no precision %d", (int)options->precision);
    if ((unsigned)options->mode > AJ_TANGENT)
        return aj_fail(error, AJ_INVALID, "there is no mode %d", (int)options->mode);
    if ((unsigned)options->jumps > AJ_JUMPS_OFF)
        return aj_fail(error, AJ_INVALID, "there is no jump mode %d", (int)options->jumps);
    return options->device >= 0 || aj_fail(error, AJ_INVALID, "devices count from 0");
}

static bool find_jumps(aj_kernel *kernel) {
    aj_jumps *jumps = &kernel->jumps;
    aj_tape tape;
    bool ok =
        aj_view_selected_outputs(kernel, &tape) &&
        aj_jumps_find(&tape, kernel->wanted, kernel->info.jumps == AJ_JUMPS_AUTO, jumps) &&
        aj_warn_of_jumps(&kernel->warnings, &tape, &jumps->missed, kernel->wanted, jumps->why);
    free(tape.program.results.items);
    return ok;
}

static bool study_jumps(aj_kernel *kernel, const aj_compile_options *options, aj_error *error) {
    aj_jumps *jumps = &kernel->jumps;
    if (!find_jumps(kernel))
        return aj_fail_memory(error);
    if (!jumps->tape)
        return true;
    aj_compile_options of_arcs = *options;
    of_arcs.greeks_of = NULL; /* their tape has no other output */
    kernel->arcs = aj_kernel_new(jumps->tape, &of_arcs, error);
    aj_tape_free(jumps->tape);
    jumps->tape = NULL;
    return kernel->arcs;
}

static bool study_tape(aj_kernel *kernel, const aj_tape *tape, const aj_compile_options *options,
                       aj_error *error) {
    kernel->info.tape = kernel->recorded = aj_tape_copy(tape);
    if (!kernel->recorded)
        return aj_fail_memory(error);
    if (!aj_select_greeks(kernel, options, error))
        return false;
    if (!aj_requirements_make(kernel->tape, &kernel->requirements) ||
        !aj_warn_of_notes(&kernel->warnings, kernel->tape))
        return aj_fail_memory(error);
    if (tape->is_staged)
        return true;
    if (!aj_list_guards(kernel->tape, &kernel->guards) ||
        !aj_date_kinks_make(kernel->tape, kernel->wanted, &kernel->date_kinks) ||
        !aj_watch_make(kernel->tape, &kernel->watch))
        return aj_fail_memory(error);
    if (!study_jumps(kernel, options, error))
        return false;
    kernel->info.warning_count = kernel->warnings.list.count;
    return true;
}

aj_kernel *aj_kernel_new(const aj_tape *tape, const aj_compile_options *options, aj_error *error) {
    if (!check_request(tape, options, error))
        return NULL;
    aj_arena arena = {0};
    aj_kernel *kernel = aj_arena_array(&arena, 1, aj_kernel);
    aj_kernel_state *state = aj_arena_array(&arena, 1, aj_kernel_state);
    if (!kernel || !state) {
        aj_arena_free(&arena);
        aj_fail_memory(error);
        return NULL;
    }
    *kernel = (aj_kernel){.options = *options, .state = state, .arena = arena};
    kernel->options.backend = NULL;
    kernel->options.greeks = kernel->options.greeks_of = NULL;
    kernel->info.jumps = options->jumps;
    kernel->info.passed_over = kernel->passed_over;
    atomic_init(&state->references, 1);
    pthread_mutex_init(&state->lock, NULL);
    if (study_tape(kernel, tape, options, error))
        return kernel;
    aj_kernel_free(kernel);
    return NULL;
}

static bool plan_paths(aj_kernel *kernel, const aj_backend *backend, const char *stage,
                       aj_text *listing, aj_error *error) {
    const aj_compile_options *options = &kernel->options;
    const aj_tape *tape = kernel->watch.tape ? kernel->watch.tape : kernel->tape;
    aj_plan_request request = {.tape = tape,
                               .wanted = kernel->wanted,
                               .no_hoist = options->no_hoist,
                               .mode = options->mode,
                               .target = backend->target,
                               .listed_stage = stage,
                               .listing = listing};
    aj_plan *plan = &kernel->plan;
    aj_plan_free(plan);
    if (!(backend->is_oracle ? aj_plan_direct : aj_plan_make)(&request, plan, error))
        return false;
    kernel->backend = backend;
    kernel->build = (aj_build){.tape = tape,
                               .program = backend->is_oracle ? NULL : &plan->kernel.program,
                               .table_size = plan->table_size,
                               .columns = plan->columns,
                               .values = plan->values,
                               .bins = plan->kernel.bins,
                               .greeks = &plan->host.pairs,
                               .precision = backend->has_fp32 ? options->precision : AJ_FP64,
                               .device = options->device};
    return true;
}

bool aj_kernel_plan(aj_kernel *kernel, const aj_backend *backend, const char *stage,
                    aj_text *listing, aj_error *error) {
    aj_kernel *arcs = kernel->arcs;
    if (!plan_paths(kernel, backend, stage, listing, error) ||
        (arcs && !plan_paths(arcs, backend, NULL, NULL, error)))
        return false;
    aj_figures_free(&kernel->figures);
    if (!aj_figures_make(&kernel->plan, arcs ? &arcs->plan : NULL, &kernel->jumps.outputs,
                         &kernel->figures))
        return aj_fail_memory(error);
    kernel->watch.first_figure = kernel->figures.count;
    kernel->figures.count += kernel->watch.count;
    return true;
}

/* With everything hoisted there is nothing to compile, but a backend that is absent still fails. */
static bool build_nothing(aj_kernel *kernel, aj_error *error) {
    kernel->info.device = "CPU";
    kernel->info.compiler = "";
    return aj_backend_require(kernel->backend, kernel->options.device, error);
}

/* A kernel holds the place of a row's entry, or of a bin, as a real. */
static bool can_address_rows(const aj_kernel *kernel) {
    const aj_build *build = &kernel->build;
    return build->precision == AJ_FP64 ||
           aj_larger(kernel->plan.hoisted.row_entries ? build->table_size : 0, build->bins) <=
               (size_t)1 << FLT_MANT_DIG;
}

static bool build_paths(aj_kernel *kernel, aj_error *error) {
    kernel->info.backend = kernel->backend->name;
    kernel->info.precision = kernel->build.precision;
    if (kernel->build.columns == 0)
        return build_nothing(kernel, error);
    if (!can_address_rows(kernel))
        return aj_fail(error, AJ_UNAVAILABLE,
                       "fp32 cannot number the entries of arrays as long as these; ask for fp64");
    kernel->code = kernel->backend->compile(&kernel->build, error);
    if (!kernel->code)
        return false;
    kernel->info.device = kernel->code->device;
    kernel->info.compiler = kernel->code->compiler;
    return true;
}

bool aj_kernel_build(aj_kernel *kernel, aj_error *error) {
    if (!build_paths(kernel, error))
        return false;
    if (!kernel->arcs)
        return true;
    if (build_paths(kernel->arcs, error))
        return true;
    if (kernel->code) /* another backend may be tried */
        kernel->backend->release(kernel->code);
    kernel->code = NULL;
    return false;
}

const aj_code *aj_kernel_guarded(const aj_kernel *kernel, aj_error *error) {
    aj_kernel_state *state = kernel->state;
    pthread_mutex_lock(&state->lock);
    if (!state->code) {
        aj_derivatives_free(&state->guarded);
        state->build = kernel->build;
        state->build.program = &state->guarded.program;
        if (aj_plan_guarded(&kernel->plan, &state->guarded, error))
            state->code = kernel->backend->compile(&state->build, error);
    }
    const aj_code *code = state->code;
    pthread_mutex_unlock(&state->lock);
    return code;
}

void aj_kernel_free(aj_kernel *kernel) {
    if (!kernel || atomic_fetch_sub(&kernel->state->references, 1) > 1)
        return;
    if (kernel->code)
        kernel->backend->release(kernel->code);
    if (kernel->code && kernel->state->code)
        kernel->backend->release(kernel->state->code);
    aj_derivatives_free(&kernel->state->guarded);
    pthread_mutex_destroy(&kernel->state->lock);
    aj_kernel_free(kernel->state->in_fp64);
    aj_kernel_free(kernel->arcs);
    aj_stages_free(kernel->stages);
    free(kernel->guards.items);
    aj_date_kinks_free(&kernel->date_kinks);
    aj_figures_free(&kernel->figures);
    aj_jumps_free(&kernel->jumps);
    aj_plan_free(&kernel->plan);
    aj_warnings_free(&kernel->warnings);
    aj_requirements_free(&kernel->requirements);
    aj_watch_free(&kernel->watch);
    if (kernel->tape != kernel->recorded)
        aj_tape_free(kernel->tape);
    aj_tape_free(kernel->recorded);
    aj_arena arena = kernel->arena;
    aj_arena_free(&arena);
}

const aj_kernel_info *aj_kernel_about(const aj_kernel *kernel) { return &kernel->info; }

const aj_warning *aj_kernel_warning(const aj_kernel *kernel, size_t index) {
    return index < kernel->warnings.list.count ? &kernel->warnings.list.items[index] : NULL;
}

bool aj_kernel_accepts(const aj_kernel *kernel, const double *inputs, aj_error *error) {
    return aj_requirements_check(&kernel->requirements, inputs, error);
}
