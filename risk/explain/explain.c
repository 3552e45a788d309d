/* An explain from start to end, and reading it. */
#include "risk/explain/explain.h"

#include "base/clock.h"
#include "risk/review/review.h"
#include "risk/run/options.h"

enum { USUAL_RUNS = 5 }; /* on the line, its ends included */

const char *aj_waypoint_name(enum aj_waypoint waypoint) {
    static const char *const names[] = {"in the first market",
                                        "in the first market, with the second's date and consts",
                                        "in the second market"};
    return names[waypoint];
}

static bool fail_at(enum aj_waypoint waypoint, aj_error *error) {
    return aj_fail(error, error->status, "%s: %s", aj_waypoint_name(waypoint), error->message);
}

/* ---- The two markets ---- */

static bool bind(aj_explainer *e, enum aj_waypoint waypoint, const aj_binding *own,
                 size_t own_count, aj_error *error) {
    const aj_tape *tape = waypoint == AJ_FIRST_MARKET ? e->from : e->to;
    const aj_run_options *run = &e->paths.options;
    aj_binding *bindings = aj_arena_array(&e->arena, run->input_count + own_count, aj_binding);
    if (!bindings)
        return aj_fail_memory(error);
    size_t count = 0;
    for (size_t b = 0; run->inputs && b < run->input_count; b++)
        bindings[count++] = run->inputs[b];
    for (size_t b = 0; own && b < own_count; b++)
        bindings[count++] = own[b];
    return aj_bind_inputs(tape, bindings, count, e->inputs[waypoint], error) ||
           fail_at(waypoint, error);
}

/* A script may keep its clock as a number, and two parts cannot have one name. */
static bool is_of_today(const aj_tape *tape, size_t input) {
    const char *name = aj_tape_input_name(tape, input);
    size_t length = strcspn(name, "[");
    return aj_tape_input_is_date(tape, input) ||
           (length == strlen(AJ_TODAY) && strncmp(name, AJ_TODAY, length) == 0);
}

static void place_start(aj_explainer *e) {
    for (size_t i = 0; i < aj_tape_inputs(e->to); i++) {
        size_t match = e->paired_inputs.in_first[i];
        bool is_in_both = match != AJ_NOT_FOUND && aj_tape_input_is_empty(e->from, match) ==
                                                       aj_tape_input_is_empty(e->to, i);
        e->goes_first[i] = !is_in_both || is_of_today(e->to, i) || is_of_today(e->from, match);
        e->has_today |= e->goes_first[i];
        e->inputs[AJ_START_OF_LINE][i] =
            e->goes_first[i] ? e->inputs[AJ_SECOND_MARKET][i] : e->inputs[AJ_FIRST_MARKET][match];
    }
}

static bool bind_markets(aj_explainer *e, const aj_explain_options *options, aj_error *error) {
    e->inputs[AJ_FIRST_MARKET] = aj_arena_array(&e->arena, aj_tape_inputs(e->from), double);
    e->inputs[AJ_START_OF_LINE] = aj_arena_array(&e->arena, 2 * aj_tape_inputs(e->to), double);
    e->goes_first = aj_arena_array(&e->arena, aj_tape_inputs(e->to), bool);
    if (e->arena.failed ||
        !aj_pair_names(&e->paired_inputs, &e->from->inputs, &e->to->inputs, &e->arena) ||
        !aj_pair_names(&e->paired_outputs, &e->from->outputs, &e->to->outputs, &e->arena))
        return aj_fail_memory(error);
    e->inputs[AJ_SECOND_MARKET] = e->inputs[AJ_START_OF_LINE] + aj_tape_inputs(e->to);
    if (!bind(e, AJ_FIRST_MARKET, options->from_inputs, options->from_input_count, error) ||
        !bind(e, AJ_SECOND_MARKET, options->to_inputs, options->to_input_count, error))
        return false;
    place_start(e);
    return true;
}

static bool are_one_calculation(const aj_tape *a, const aj_tape *b) {
    char hashes[2][AJ_HASH_SIZE];
    aj_tape_hash(a, hashes[0]);
    aj_tape_hash(b, hashes[1]);
    return strcmp(hashes[0], hashes[1]) == 0;
}

/* The first tape is only valued. It gets a kernel even if it is the same calculation, since its
 * consts and its warnings may differ. A staged one gets Greeks too: they decide which replicates
 * run, and the noise of the two markets cancels only on the same ones. */
static bool compile(aj_explainer *e, const aj_compile_options *given, aj_error *error) {
    static const char *const none[1];
    aj_compile_options options = aj_compile_defaults();
    if (!aj_options_read(&options, given, error))
        return false;
    options.paths = USUAL_RUNS * aj_smaller(e->paths.options.paths, AJ_MAX_PATHS);
    if (!(e->second = aj_compile(e->to, &options, error)))
        return false;
    e->has_today |= !are_one_calculation(e->from, e->to);
    options.greeks = e->from->is_staged && e->second->info.greek_count ? NULL : none;
    options.greeks_of = NULL;
    options.greek_count = 0;
    options.paths = e->paths.options.paths;
    e->first = e->from == e->to ? e->second : aj_compile(e->from, &options, error);
    return e->first;
}

/* Runs `count` waypoints from `first`, which are of one kernel and whose inputs are adjacent. */
static bool run_waypoints(aj_explainer *e, enum aj_waypoint first, size_t count, aj_error *error) {
    const aj_kernel *kernel = first == AJ_FIRST_MARKET ? e->first : e->second;
    size_t each = kernel->figures.count * e->paths.groups;
    aj_points points = {kernel, count, e->inputs[first],
                        aj_arena_array(&e->arena, count * each, double),
                        .results = e->explanation->results + first};
    if (!points.means)
        return aj_fail_memory(error);
    double share = (double)count / (double)(USUAL_RUNS + 1 - first);
    if (!aj_paths_run(&e->paths, &points, share, error))
        return points.failed != AJ_NOT_FOUND && fail_at(first + points.failed, error);
    for (size_t p = 0; p < count; p++) {
        e->means[first + p] = points.means + p * each;
        if (!aj_phases_poll(&e->paths.phases, error) || !aj_review(points.results[p], error))
            return false;
    }
    return true;
}

/* A fault in a market itself is told before one in the mixture of the two. */
static bool run_markets(aj_explainer *e, aj_error *error) {
    const aj_kernel *random = e->to->draws.count ? e->second : e->first;
    if (!aj_kernel_accepts(e->first, e->inputs[AJ_FIRST_MARKET], error))
        return fail_at(AJ_FIRST_MARKET, error);
    if (!aj_kernel_accepts(e->second, e->inputs[AJ_SECOND_MARKET], error))
        return fail_at(AJ_SECOND_MARKET, error);
    if (!aj_paths_open(&e->paths, random, error) || !run_waypoints(e, AJ_FIRST_MARKET, 1, error))
        return false;
    e->paths.runs = 0;
    return run_waypoints(e, AJ_START_OF_LINE, 2, error);
}

static bool integrate(aj_explainer *e, aj_error *error) {
    aj_result *const *results = e->explanation->results;
    aj_line line = {e->second, e->inputs[AJ_START_OF_LINE], e->inputs[AJ_SECOND_MARKET]};
    e->integral = (aj_integral){line, .paths = &e->paths};
    return aj_integrate(&e->integral,
                        (aj_end){results[AJ_START_OF_LINE], e->means[AJ_START_OF_LINE]},
                        (aj_end){results[AJ_SECOND_MARKET], e->means[AJ_SECOND_MARKET]}, error);
}

/* ---- The whole ---- */

static bool explain(aj_explainer *e, const aj_explain_options *given, aj_error *error) {
    aj_explain_options options = aj_explain_defaults();
    aj_explanation *explanation = e->explanation;
    double start = aj_seconds();
    if (!aj_tape_ok(e->from, error) || !aj_tape_ok(e->to, error) ||
        !aj_options_read(&options, given, error) ||
        !aj_run_options_skim(&e->paths.options, options.run, e->from, error) ||
        !aj_lacks_target(&e->paths.options, "an explain", error) ||
        !aj_lacks_own_draws(&e->paths.options, "an explain", error) ||
        !bind_markets(e, &options, error) || !compile(e, options.compile, error))
        return false;
    double compiled = aj_seconds();
    if (!run_markets(e, error) || !integrate(e, error) ||
        !aj_phases_next(&e->paths.phases, 1, error))
        return false;
    explanation->info = (aj_explain_info){.from = explanation->results[AJ_FIRST_MARKET],
                                          .to = explanation->results[AJ_SECOND_MARKET],
                                          .runs = e->paths.runs,
                                          .compile_seconds = compiled - start,
                                          .run_seconds = aj_seconds() - compiled};
    return (aj_list_parts(e) && aj_list_explain_warnings(e)) || aj_fail_memory(error);
}

static void close_explainer(aj_explainer *e) {
    if (e->first != e->second)
        aj_kernel_free(e->first);
    aj_kernel_free(e->second);
    aj_names_free(&e->paired_inputs.names);
    aj_names_free(&e->paired_outputs.names);
    aj_integral_free(&e->integral);
    free(e->unexplained.outputs.items);
    aj_arena_free(&e->arena);
}

aj_explanation *aj_explain(const aj_tape *from, const aj_tape *to,
                           const aj_explain_options *options, aj_error *error) {
    aj_error cause; /* the stages read why a run failed, whether or not the caller does */
    aj_explainer e = {.explanation = calloc(1, sizeof *e.explanation), .from = from, .to = to};
    bool ok = (e.explanation || aj_fail_memory(&cause)) && explain(&e, options, &cause);
    close_explainer(&e);
    if (ok)
        return e.explanation;
    aj_explanation_free(e.explanation);
    aj_fail_as(error, &cause);
    return NULL;
}

void aj_explanation_free(aj_explanation *explanation) {
    if (!explanation)
        return;
    for (size_t waypoint = 0; waypoint < AJ_WAYPOINTS; waypoint++)
        aj_result_free(explanation->results[waypoint]);
    free(explanation->inputs.items);
    free(explanation->outputs.items);
    free(explanation->parts.items);
    free(explanation->elements.items);
    free(explanation->warnings.items);
    aj_warnings_free(&explanation->own_warnings);
    aj_arena_free(&explanation->arena);
    free(explanation);
}

/* ---- Reading ---- */

const aj_explain_info *aj_explain_about(const aj_explanation *explanation) {
    return &explanation->info;
}

const aj_explained_input *aj_explain_input(const aj_explanation *explanation, size_t input) {
    return input < explanation->inputs.count ? &explanation->inputs.items[input] : NULL;
}

const aj_explained_output *aj_explain_output(const aj_explanation *explanation, size_t output) {
    return output < explanation->outputs.count ? &explanation->outputs.items[output] : NULL;
}

static const aj_part_entry *entry_of(const aj_explanation *explanation, size_t output,
                                     size_t part) {
    const aj_explained_output *whole = aj_explain_output(explanation, output);
    if (!whole || part >= whole->part_count)
        return NULL;
    return &explanation->parts.items[explanation->first_parts[output] + part];
}

const aj_explained_part *aj_explain_part(const aj_explanation *explanation, size_t output,
                                         size_t part) {
    const aj_part_entry *entry = entry_of(explanation, output, part);
    return entry ? &entry->part : NULL;
}

const aj_explained_part *aj_explain_element(const aj_explanation *explanation, size_t output,
                                            size_t part, size_t element) {
    const aj_part_entry *entry = entry_of(explanation, output, part);
    if (!entry || element >= entry->part.element_count)
        return NULL;
    return &explanation->elements.items[entry->first_element + element];
}

const aj_warning *aj_explain_warning(const aj_explanation *explanation, size_t index) {
    return index < explanation->warnings.count ? &explanation->warnings.items[index] : NULL;
}
