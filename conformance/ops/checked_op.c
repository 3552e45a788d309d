/* Recording and running an op alone. */
#include "conformance/ops/checked_op.h"

#include "risk/run/job.h"

size_t aj_checked_op_length(const aj_checked_op *checked, size_t parameter) {
    size_t declared = checked->finding.op->parameters[parameter].length;
    if (checked->forms[parameter] == AJ_AS_ARRAY)
        return declared ? declared : checked->open_length;
    return checked->forms[parameter] == AJ_AS_NUMBER ? 1 : 0;
}

/* A user's op may have the name of a standard one, which it then hides. */
bool aj_is_in_standard_op(const aj_checked_op *checked, aj_id id) {
    const aj_tape *tape = checked->bare;
    aj_id name = tape->sites.items[tape->program.nodes.items[id].site].op;
    const aj_op *op = checked->finding.op;
    if (name == AJ_NONE)
        return false;
    if (strcmp(tape->strings.items[name], op->name) != 0)
        op = aj_ops_find(checked->ops, tape->strings.items[name], NULL);
    return op && aj_op_is_standard(op);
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

static aj_operand argument_for(const aj_checked_op *checked, size_t p, aj_tape *tape,
                               const char *prefix, aj_arena *arena) {
    size_t length = aj_checked_op_length(checked, p);
    bool is_array = checked->forms[p] == AJ_AS_ARRAY;
    aj_value *items = aj_arena_array(arena, length, aj_value);
    if (!items || !length)
        return aj_scalar((double)checked->open_length);
    const char *name = checked->finding.op->parameters[p].name;
    for (size_t i = 0; i < length; i++)
        items[i] = aj_input(tape, label_of(prefix, name, is_array, i).text, 1);
    return is_array ? aj_array(items, length) : aj_scalar(items[0]);
}

void aj_checked_op_record(const aj_checked_op *checked, aj_tape *tape, const char *prefix) {
    const aj_op *op = checked->finding.op;
    aj_arena arena = {0};
    aj_operand *arguments = aj_arena_array(&arena, op->parameter_count, aj_operand);
    for (size_t p = 0; arguments && p < op->parameter_count; p++)
        arguments[p] = argument_for(checked, p, tape, prefix, &arena);
    if (aj_tape_allocated(tape, !arena.failed) && tape) {
        aj_operand result = aj_apply(tape, op, arguments, op->parameter_count);
        for (size_t r = 0; r < result.count; r++)
            aj_output(tape, label_of(prefix, op->name, result.is_array, r).text,
                      result.is_array ? result.items[r] : result.value);
        aj_operand_free(result);
    }
    aj_arena_free(&arena);
}

static aj_tape *record_alone(const aj_checked_op *checked, bool bare) {
    aj_tape *tape = aj_tape_new(checked->ops);
    if (tape)
        tape->scope.stopped = bare;
    aj_checked_op_record(checked, tape, "");
    return tape;
}

/* Counts through every choice of forms: `trial`, in base AJ_FORMS, has a digit for each parameter
 * whose shape is open. False once all have been tried. */
static bool choose_forms(aj_checked_op *checked, size_t trial) {
    const aj_op *op = checked->finding.op;
    for (size_t p = 0; p < op->parameter_count; p++) {
        aj_shape shape = op->parameters[p].shape;
        checked->forms[p] = shape == AJ_ARRAY ? AJ_AS_ARRAY : AJ_AS_NUMBER;
        if (shape == AJ_NUMBER_OR_ARRAY) {
            checked->forms[p] = trial % AJ_FORMS;
            trial /= AJ_FORMS;
        }
    }
    return trial == 0;
}

/* Tries shapes until the op's expansion takes them. Failing that, `why` is the first refusal. */
static bool find_forms(aj_checked_op *checked, aj_error *why) {
    enum { MOST_TRIALS = 729 };
    static const size_t lengths[] = {3, 2, 4, 12};
    for (size_t n = 0; n < AJ_COUNT(lengths); n++)
        for (size_t trial = 0; trial < MOST_TRIALS && choose_forms(checked, trial); trial++) {
            checked->open_length = lengths[n];
            aj_tape_free(checked->bare);
            checked->bare = record_alone(checked, true);
            aj_error refusal;
            if (aj_tape_ok(checked->bare, &refusal))
                return true;
            if (!why->status || refusal.status == AJ_NO_MEMORY)
                *why = refusal;
            if (why->status == AJ_NO_MEMORY)
                return false;
        }
    return false;
}

bool aj_checked_op_prepare(aj_checked_op *checked, aj_error *error) {
    checked->forms = aj_arena_array(&checked->arena, checked->finding.op->parameter_count, aj_form);
    if (!checked->forms)
        return aj_fail_memory(error);
    aj_error why = {0};
    bool expands = find_forms(checked, &why);
    if (expands && checked->bare->is_staged) {
        aj_checked_op_judge(checked, AJ_OP_UNTESTED,
                            "it takes values across paths, so no one path can test it; check a "
                            "payoff that calls it");
        return true;
    }
    if (expands) {
        checked->tape = record_alone(checked, false);
        checked->oracle = aj_compile_unhoisted(checked->tape, "scalar", 0, &why);
    }
    if (!checked->oracle) {
        aj_checked_op_judge(checked, expands ? AJ_OP_WRONG : AJ_OP_UNTESTED, "%s", why.message);
        return why.status != AJ_NO_MEMORY || aj_fail_memory(error);
    }
    checked->inputs = aj_tape_inputs(checked->tape);
    checked->outputs = aj_tape_outputs(checked->tape);
    checked->finding.nodes = aj_tape_nodes(checked->tape) - checked->inputs;
    return true;
}

void aj_checked_op_free(aj_checked_op *checked) {
    aj_tape_free(checked->tape);
    aj_tape_free(checked->bare);
    aj_kernel_free(checked->oracle);
    aj_arena_free(&checked->arena);
}

static const char *keep(aj_checked_op *checked, const char *text) {
    const char *kept = aj_arena_string(&checked->arena, text);
    return kept ? kept : "";
}

bool aj_checked_op_judge(aj_checked_op *checked, aj_op_verdict verdict, const char *format, ...) {
    if (*checked->finding.detail && verdict <= checked->finding.verdict)
        return false;
    char detail[sizeof(aj_error)];
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(detail, sizeof detail, format, arguments);
    va_end(arguments);
    checked->finding.verdict = verdict;
    checked->finding.detail = keep(checked, detail);
    return true;
}

const char *aj_checked_op_describe(aj_checked_op *checked, const double *point) {
    aj_text text = {0};
    for (size_t i = 0; i < checked->inputs; i++)
        aj_text_printf(&text, "%s%s = %s", i ? ", " : "", aj_tape_input_name(checked->tape, i),
                       aj_shortest(point[i]).text);
    checked->arena.failed |= text.failed;
    const char *kept = keep(checked, text.data);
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
    options.jumps = AJ_JUMPS_OFF; /* one path is compared with its own bump, which no arc is in */
    return aj_compile(tape, &options, error);
}

bool aj_run_at_point(const aj_kernel *kernel, const double *point, double *figures,
                     aj_error *error) {
    aj_job job = {.options = aj_run_defaults(), .inputs = point, .scenarios = 1};
    job.options.paths = 1;
    job.options.threads = 1;
    aj_result *result = aj_job_result(kernel, &job, error);
    if (!result)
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
