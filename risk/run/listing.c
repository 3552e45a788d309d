/* aj_emit: a compiler stage, or a backend's code, as text. */
#include "codegen/passes/simplify.h"
#include "codegen/roll/roll.h"
#include "risk/run/kernel.h"

static bool list_tape(const aj_kernel *kernel, aj_text *text) {
    aj_program_print(&kernel->tape->program, text);
    return true;
}

static bool list_simplified(const aj_kernel *kernel, aj_text *text) {
    aj_program simplified;
    bool ok = aj_simplify(&kernel->tape->program, &simplified);
    if (ok)
        aj_program_print(&simplified, text);
    aj_program_free(&simplified);
    return ok;
}

static bool list_hoisted(const aj_kernel *kernel, aj_text *text) {
    const aj_hoisted *hoisted = &kernel->plan.hoisted;
    aj_text_add(text, "# the table, as nodes of the simplified tape\n");
    for (size_t e = 0; e < hoisted->table.count; e++)
        aj_text_printf(text, "input #%zu = v%u\n", e, hoisted->table.items[e]);
    aj_text_add(text, "# the kernel\n");
    aj_program_print(&hoisted->kernel, text);
    return true;
}

static bool list_differentiated(const aj_kernel *kernel, aj_text *text) {
    const aj_plan *plan = &kernel->plan;
    aj_text_printf(text, "# the kernel, in %s mode\n",
                   plan->kernel.mode == AJ_TANGENT ? "tangent" : "reverse");
    aj_program_print(&plan->kernel.program, text);
    for (size_t p = 0; p < plan->kernel.pairs.count; p++)
        aj_text_printf(text, "# result %zu is d(result %u)/d(input #%u)\n", plan->values + p,
                       plan->kernel.pairs.items[p].result, plan->kernel.pairs.items[p].input);
    aj_text_add(text, "# the host: from inputs and the kernel's means to outputs, table, Greeks\n");
    aj_program_print(&plan->host.program, text);
    return true;
}

static bool list_rolled(const aj_kernel *kernel, aj_text *text) {
    aj_rolled rolled;
    bool ok = aj_roll(&kernel->plan.kernel.program, &rolled);
    if (ok)
        aj_rolled_print(&rolled, text);
    aj_rolled_free(&rolled);
    return ok;
}

static const struct {
    const char *name;
    bool (*list)(const aj_kernel *kernel, aj_text *text); /* false without memory */
} stages[] = {{"tape", list_tape},
              {"simplify", list_simplified},
              {"hoist", list_hoisted},
              {"differentiate", list_differentiated},
              {"roll", list_rolled}};

static bool list(const aj_kernel *kernel, const char *stage, aj_text *text, aj_error *error) {
    if (!stage && kernel->build.columns == 0) {
        aj_text_add(text, "// No output depends on a draw, so all runs on the host. Turn hoisting "
                          "off to get a kernel.\n");
        return true;
    }
    if (!stage)
        return kernel->backend->emit(&kernel->build, text, error);
    for (size_t i = 0; i < AJ_COUNT(stages); i++)
        if (strcmp(stages[i].name, stage) == 0)
            return stages[i].list(kernel, text) || aj_fail_memory(error);
    return aj_fail(error, AJ_INVALID,
                   "there is no stage named '%s'; choose from tape, simplify, hoist, "
                   "differentiate, roll",
                   stage);
}

char *aj_emit(const aj_tape *tape, const aj_compile_options *options, const char *stage,
              aj_error *error) {
    aj_compile_options full = aj_compile_defaults();
    const aj_backend *backend = NULL;
    if (!aj_backend_asked(options, &backend, error) || !aj_options_read(&full, options, error))
        return NULL;
    if (!backend || (stage && backend->is_oracle))
        backend = aj_backend_named("simd", error);
    aj_kernel *kernel = backend ? aj_kernel_new(tape, &full, error) : NULL;
    aj_text text = {0};
    bool ok = kernel && aj_kernel_plan(kernel, backend, error) && list(kernel, stage, &text, error);
    char *listing = ok ? aj_text_take(&text, error) : NULL;
    aj_text_free(&text);
    aj_kernel_free(kernel);
    return listing;
}
