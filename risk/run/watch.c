#include "risk/run/watch.h"

#include "risk/run/result.h"

static bool is_watched(const aj_node *node) {
    return node->op == AJ_OP_REQUIRE && node->flags & AJ_RANDOM;
}

static size_t line_of(aj_watch *watch, const aj_tape *tape, const aj_node *node) {
    for (size_t line = 0; line < watch->count; line++)
        if (watch->lines[line].immediate == node->immediate &&
            aj_same_place(tape, watch->lines[line].site, node->site))
            return line;
    if (watch->count < AJ_MOST_WATCHED)
        watch->lines[watch->count++] = *node;
    else
        watch->has_further_lines = true;
    return watch->count - 1;
}

/* ---- The results ---- */

static aj_id append_pick(aj_program *program, aj_id condition, aj_id holds, aj_id fails) {
    aj_node pick = {.op = AJ_OP_PICK, .count = 3};
    return aj_program_append(program, pick, (aj_id[]){condition, holds, fails});
}

/* Each `require` becomes its line's flag so far, so no condition is kept until the path ends. A NaN
 * breaks it, as it does before a run. The condition's node gets the line's mark. */
static bool record_flags(aj_watch *watch, const aj_tape *tape, aj_id *names, aj_marks *marks) {
    const aj_program *from = &tape->program;
    aj_program *to = &watch->tape->program;
    to->nodes.count = to->operands.count = to->constants.count = to->results.count = 0;
    aj_id zero = aj_program_append_constant(to, 0), one = aj_program_append_constant(to, 1);
    aj_id flags[AJ_MOST_WATCHED], last_draw = AJ_NONE;
    for (size_t line = 0; line < AJ_MOST_WATCHED; line++)
        flags[line] = zero;
    bool ok = zero != AJ_NONE && one != AJ_NONE;
    for (aj_id i = 0; ok && i < from->nodes.count; i++) {
        const aj_node *node = &from->nodes.items[i];
        if (is_watched(node)) {
            size_t line = line_of(watch, tape, node);
            aj_id condition = aj_operands(from, node)[0];
            marks[condition] |= (aj_marks)1 << line;
            names[i] = flags[line] = append_pick(to, names[condition], flags[line], one);
        } else {
            names[i] = aj_program_append_like(to, from, i, names);
        }
        last_draw = aj_is_draw(node->op) ? names[i] : last_draw;
        ok = names[i] != AJ_NONE;
    }
    ok = ok && aj_program_append_results(to, from, names);
    /* A flag needs a column even if it folds to a constant, so each is made to read a draw. */
    for (size_t line = 0; ok && line < watch->count; line++) {
        aj_id result = append_pick(to, last_draw, flags[line], flags[line]);
        ok = result != AJ_NONE && aj_push(&to->results, result);
    }
    return ok;
}

/* A line concerns the inputs that its condition reads, and the outputs that read the same draws. */
static void find_concerned(aj_watch *watch, const aj_program *program, aj_marks *marks) {
    aj_spread_backwards(program, AJ_BY_VALUE, marks);
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op == AJ_OP_INPUT)
            watch->inputs[node->immediate] = marks[i];
        if (!aj_is_draw(node->op))
            marks[i] = 0;
    }
    aj_spread_forwards(program, AJ_BY_VALUE, marks);
    for (size_t o = 0; o < program->results.count; o++)
        watch->outputs[o] = marks[program->results.items[o]];
}

static bool has_watched(const aj_program *program) {
    for (size_t i = 0; i < program->nodes.count; i++)
        if (is_watched(&program->nodes.items[i]))
            return true;
    return false;
}

bool aj_watch_make(const aj_tape *tape, aj_watch *watch) {
    if (!has_watched(&tape->program))
        return true;
    watch->tape = aj_tape_copy(tape);
    watch->outputs = calloc(tape->outputs.count + 1, sizeof *watch->outputs);
    watch->inputs = calloc(tape->inputs.count + 1, sizeof *watch->inputs);
    aj_id *names = calloc(tape->program.nodes.count, sizeof *names);
    aj_marks *marks = calloc(tape->program.nodes.count, sizeof *marks);
    bool ok = watch->tape && watch->outputs && watch->inputs && names && marks &&
              record_flags(watch, tape, names, marks);
    if (ok)
        find_concerned(watch, &tape->program, marks);
    free(names);
    free(marks);
    return ok;
}

void aj_watch_free(aj_watch *watch) {
    aj_tape_free(watch->tape);
    free(watch->outputs);
    free(watch->inputs);
}

/* ---- The run ---- */

void aj_watch_tally(const aj_watch *watch, const aj_plan *plan, const double *sums,
                    aj_moment *moments) {
    for (size_t line = 0; line < watch->count; line++) {
        aj_id column = plan->hoisted.columns.items[plan->outputs + line];
        moments[watch->first_figure + line].mean = sums[column];
    }
}

/* A line that shares no draw with any output is taken to be about them all. */
static aj_concern concern_of(const aj_watch *watch, const aj_tape *tape, size_t line) {
    aj_concern concern = {"requirement", "values and Greeks", .site = watch->lines[line].site};
    for (size_t o = 0; o < tape->outputs.count; o++)
        if (watch->outputs[o] >> line & 1)
            aj_concern_add(&concern, o, AJ_NOT_FOUND);
    bool is_apart = !concern.outputs.count;
    for (size_t o = 0; is_apart && o < tape->outputs.count; o++)
        aj_concern_add(&concern, o, AJ_NOT_FOUND);
    for (size_t i = 0; i < tape->inputs.count; i++)
        if (watch->inputs[i] >> line & 1)
            aj_concern_add(&concern, AJ_NOT_FOUND, i);
    return concern;
}

static bool warn_of_line(aj_result *result, size_t line, double share) {
    const aj_watch *watch = &result->info.kernel->watch;
    const aj_tape *tape = result->info.kernel->tape;
    const char *message = tape->strings.items[watch->lines[line].immediate];
    bool is_shared = watch->has_further_lines && line == AJ_MOST_WATCHED - 1;
    double paths = (double)result->info.paths;
    aj_text rest = {0};
    aj_text_printf(&rest, "may be wrong: the requirement \"%s\"%s ", message,
                   is_shared ? ", or a later one," : "");
    aj_text_printf(&rest, "is broken on %.3g%% of the paths (%.0f of %.0f)", 100 * share,
                   share * paths, paths);
    aj_concern concern = concern_of(watch, tape, line);
    concern.failed |= rest.failed;
    bool ok = aj_result_warn(result, &concern, rest.data);
    aj_text_free(&rest);
    return ok;
}

bool aj_warn_of_broken_requirements(aj_result *result) {
    const aj_watch *watch = &result->info.kernel->watch;
    for (size_t line = 0; line < watch->count; line++) {
        double share = result->figures[watch->first_figure + line].value;
        if (share > 0 && !warn_of_line(result, line, share))
            return false;
    }
    return true;
}
