/* Recording and running an op alone. */
#include "conformance/ops/specimen.h"

#include "risk/run/job.h"

size_t aj_specimen_length(const aj_specimen *specimen, size_t parameter) {
    size_t declared = specimen->finding.op->parameters[parameter].length;
    if (specimen->forms[parameter] == AJ_AS_ARRAY)
        return declared ? declared : specimen->open_length;
    return specimen->forms[parameter] == AJ_AS_NUMBER;
}

typedef struct label {
    char text[160];
} label;

static label label_of(const char *prefix, const char *name, bool is_array, size_t index) {
    label made;
    if (is_array)
        aj_format(made.text, sizeof made.text, "%s%.100s[%zu]", prefix, name, index);
    else
        aj_format(made.text, sizeof made.text, "%s%.100s", prefix, name);
    return made;
}

static aj_operand argument_for(const aj_specimen *specimen, size_t p, aj_tape *tape,
                               const char *prefix, aj_arena *arena) {
    size_t length = aj_specimen_length(specimen, p);
    bool is_array = specimen->forms[p] == AJ_AS_ARRAY;
    aj_value *items = aj_arena_array(arena, length, aj_value);
    if (!items || !length)
        return aj_scalar((double)specimen->open_length);
    const char *name = specimen->finding.op->parameters[p].name;
    for (size_t i = 0; i < length; i++)
        items[i] = aj_input(tape, label_of(prefix, name, is_array, i).text, 1);
    return is_array ? aj_array(items, length) : aj_scalar(items[0]);
}

void aj_specimen_record(const aj_specimen *specimen, aj_tape *tape, const char *prefix) {
    const aj_op *op = specimen->finding.op;
    aj_arena arena = {0};
    aj_operand *arguments = aj_arena_array(&arena, op->parameter_count, aj_operand);
    for (size_t p = 0; arguments && p < op->parameter_count; p++)
        arguments[p] = argument_for(specimen, p, tape, prefix, &arena);
    if (aj_tape_allocated(tape, !arena.failed) && tape) {
        aj_operand result = aj_apply(tape, op, arguments, op->parameter_count);
        for (size_t r = 0; r < result.count; r++)
            aj_output(tape, label_of(prefix, op->name, result.is_array, r).text,
                      result.is_array ? result.items[r] : result.value);
        aj_operand_free(result);
    }
    aj_arena_free(&arena);
}

static aj_tape *record_alone(const aj_specimen *specimen, bool bare) {
    aj_tape *tape = aj_tape_new(specimen->ops);
    if (tape)
        tape->scope.stopped = bare;
    aj_specimen_record(specimen, tape, "");
    return tape;
}

/* Reads `trial` as a digit for each parameter of open shape. False once it has too many digits. */
static bool choose_forms(aj_specimen *specimen, size_t trial) {
    const aj_op *op = specimen->finding.op;
    for (size_t p = 0; p < op->parameter_count; p++) {
        aj_shape shape = op->parameters[p].shape;
        specimen->forms[p] = shape == AJ_ARRAY ? AJ_AS_ARRAY : AJ_AS_NUMBER;
        if (shape == AJ_NUMBER_OR_ARRAY) {
            specimen->forms[p] = trial % AJ_FORMS;
            trial /= AJ_FORMS;
        }
    }
    return trial == 0;
}

/* Tries shapes until the op's expansion takes them. Failing that, `why` is the first refusal. */
static bool find_forms(aj_specimen *specimen, aj_error *why) {
    enum { MOST_TRIALS = 729 };
    static const size_t lengths[] = {3, 2, 4, 12};
    for (size_t n = 0; n < AJ_COUNT(lengths); n++)
        for (size_t trial = 0; trial < MOST_TRIALS && choose_forms(specimen, trial); trial++) {
            specimen->open_length = lengths[n];
            aj_tape_free(specimen->bare);
            specimen->bare = record_alone(specimen, true);
            aj_error refusal;
            if (aj_tape_ok(specimen->bare, &refusal))
                return true;
            if (!why->status || refusal.status == AJ_NO_MEMORY)
                *why = refusal;
            if (why->status == AJ_NO_MEMORY)
                return false;
        }
    return false;
}

bool aj_specimen_prepare(aj_specimen *specimen, aj_error *error) {
    specimen->forms =
        aj_arena_array(&specimen->arena, specimen->finding.op->parameter_count, aj_form);
    if (!specimen->forms)
        return aj_fail_memory(error);
    aj_error why = {0};
    bool expands = find_forms(specimen, &why);
    if (expands) {
        specimen->tape = record_alone(specimen, false);
        specimen->oracle = aj_compile_unhoisted(specimen->tape, "scalar", 0, &why);
    }
    if (!specimen->oracle) {
        aj_specimen_judge(specimen, expands ? AJ_OP_WRONG : AJ_OP_UNTESTED, "%s", why.message);
        return why.status != AJ_NO_MEMORY || aj_fail_memory(error);
    }
    specimen->inputs = aj_tape_inputs(specimen->tape);
    specimen->outputs = aj_tape_outputs(specimen->tape);
    specimen->finding.nodes = aj_tape_nodes(specimen->tape) - specimen->inputs;
    return true;
}

void aj_specimen_free(aj_specimen *specimen) {
    aj_tape_free(specimen->tape);
    aj_tape_free(specimen->bare);
    aj_kernel_free(specimen->oracle);
    aj_arena_free(&specimen->arena);
}

static const char *keep(aj_specimen *specimen, const char *text) {
    const char *kept = aj_arena_string(&specimen->arena, text);
    return kept ? kept : "";
}

bool aj_specimen_judge(aj_specimen *specimen, aj_op_verdict verdict, const char *format, ...) {
    if (*specimen->finding.detail && verdict <= specimen->finding.verdict)
        return false;
    char detail[sizeof(aj_error)];
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(detail, sizeof detail, format, arguments);
    va_end(arguments);
    specimen->finding.verdict = verdict;
    specimen->finding.detail = keep(specimen, detail);
    return true;
}

const char *aj_specimen_describe(aj_specimen *specimen, const double *point) {
    aj_text text = {0};
    for (size_t i = 0; i < specimen->inputs; i++)
        aj_text_printf(&text, "%s%s = %s", i ? ", " : "", aj_tape_input_name(specimen->tape, i),
                       aj_shortest(point[i]).text);
    specimen->arena.failed |= text.failed;
    const char *kept = keep(specimen, text.data);
    aj_text_free(&text);
    return kept;
}

aj_kernel *aj_compile_unhoisted(const aj_tape *tape, const char *backend, int device,
                                aj_error *error) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    options.device = device;
    options.mode = AJ_REVERSE;
    options.no_hoist = true;
    return aj_compile(tape, &options, error);
}

bool aj_run_at_point(const aj_kernel *kernel, const double *point, double *figures,
                     aj_error *error) {
    aj_job job = {.options = aj_run_defaults(), .inputs = point, .scenarios = 1};
    job.options.paths = 1;
    job.options.threads = 1;
    aj_result *result = NULL;
    if (!aj_job_run(kernel, &job, &(aj_outcome){.results = &result}, error))
        return false;
    const aj_tape *tape = aj_kernel_about(kernel)->tape;
    for (size_t o = 0; o < aj_tape_outputs(tape); o++) {
        *figures++ = aj_result_value_at(result, o).value;
        for (size_t i = 0; i < aj_tape_inputs(tape); i++)
            *figures++ = aj_result_greek_at(result, o, i).value;
    }
    aj_result_free(result);
    return true;
}

bool aj_figures_alike(double a, double b, double size) {
    if (!isfinite(a) || !isfinite(b))
        return !isfinite(a) && !isfinite(b);
    return fabs(a - b) <= 1e-9 * size;
}

double aj_figures_size(const double *figures, size_t count) {
    double size = 1;
    for (size_t i = 0; i < count; i++)
        size = isfinite(figures[i]) ? fmax(size, fabs(figures[i])) : size;
    return size;
}
