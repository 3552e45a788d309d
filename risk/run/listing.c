/* aj_emit: a compiler stage, or a backend's code, as text. */
#include "codegen/roll/roll.h"
#include "risk/run/kernel.h"
#include "risk/stages/stages.h"

/* Beside the pipeline's stages: the tape of the arcs, and the loops that generated source has. */
static const char JUMPS[] = "jumps", ROLL[] = "roll";

static bool check_stage(const char *stage, aj_error *error) {
    char known[256] = "";
    bool is_known = !stage || strcmp(stage, ROLL) == 0 || strcmp(stage, JUMPS) == 0;
    for (size_t i = 0; !is_known && aj_stage_name(i); i++) {
        is_known = strcmp(aj_stage_name(i), stage) == 0;
        aj_format(known + strlen(known), sizeof known - strlen(known), "%s, ", aj_stage_name(i));
    }
    return is_known ||
           aj_fail(error, AJ_INVALID, "there is no stage named '%s'; choose from %s%s, %s", stage,
                   known, ROLL, JUMPS);
}

static bool list_rolled(const aj_kernel *kernel, aj_text *text, aj_error *error) {
    aj_rolled rolled;
    bool ok = aj_roll(&kernel->plan.kernel.program, 0, &rolled);
    if (ok)
        aj_rolled_print(&rolled, text);
    aj_rolled_free(&rolled);
    return ok || aj_fail_memory(error);
}

static void list_arcs(const aj_kernel *kernel, aj_text *text) {
    aj_text_printf(text, "# %.3g arcs to a path\n", kernel->jumps.arcs_per_path);
    if (kernel->arcs)
        aj_program_print(&kernel->arcs->tape->program, text);
}

static bool list_code(const aj_kernel *kernel, aj_text *text, aj_error *error) {
    if (kernel->build.columns)
        return kernel->backend->emit(&kernel->build, text, error);
    aj_text_add(text, "// No output depends on a draw, so all runs on the host. Turn hoisting "
                      "off to get a kernel.\n");
    return true;
}

static bool list(aj_kernel *kernel, const aj_backend *backend, const char *stage, aj_text *text,
                 aj_error *error) {
    if (!check_stage(stage, error) || !aj_kernel_plan(kernel, backend, stage, text, error))
        return false;
    if (!stage)
        return list_code(kernel, text, error);
    if (strcmp(stage, JUMPS) == 0)
        list_arcs(kernel, text);
    return strcmp(stage, ROLL) != 0 || list_rolled(kernel, text, error);
}

static char *emit(const aj_tape *tape, const aj_compile_options *options, const char *stage,
                  aj_error *error) {
    aj_compile_options full = aj_compile_defaults();
    const aj_backend *backend = NULL;
    if (!aj_backend_asked(options, &backend, error) || !aj_options_read(&full, options, error))
        return NULL;
    if (!backend || (stage && backend->is_oracle))
        backend = aj_backend_named("simd", error);
    aj_kernel *kernel = backend ? aj_kernel_new(tape, &full, error) : NULL;
    aj_text text = {0};
    bool ok = kernel && list(kernel, backend, stage, &text, error);
    char *listing = ok ? aj_text_take(&text, error) : NULL;
    aj_text_free(&text);
    aj_kernel_free(kernel);
    return listing;
}

/* No pass sees a value across paths, so later listings are of the tape that has those as inputs. */
char *aj_emit(const aj_tape *tape, const aj_compile_options *options, const char *stage,
              aj_error *error) {
    if (!aj_tape_ok(tape, error))
        return NULL;
    if (!tape->is_staged)
        return emit(tape, options, stage, error);
    aj_text text = {0};
    if (stage && strcmp(stage, aj_stage_name(0)) == 0) {
        aj_program_print(&tape->program, &text);
        return aj_text_take(&text, error);
    }
    aj_tape *plain = aj_plain_tape(tape);
    char *listing = emit(plain, options, stage, error);
    aj_tape_free(plain);
    return listing;
}
