/* The warnings of an explain: those of its kernels and markets, once each, and its own. */
#include "risk/explain/explain.h"

typedef struct gatherer {
    aj_explainer *e;
    aj_names told; /* messages */
} gatherer;

/* From a tape's own numbers to the explanation's. */
static const size_t *renumber(aj_arena *arena, const size_t *numbers, size_t count,
                              const aj_pairing *pairing, bool is_first) {
    size_t *renumbered = aj_arena_array(arena, count, size_t);
    for (size_t n = 0; renumbered && n < count; n++)
        renumbered[n] = is_first ? pairing->of_first[numbers[n]] : numbers[n];
    return renumbered;
}

/* Takes the message. */
static bool add(aj_explanation *to, aj_warning warning, aj_text *message) {
    warning.message = aj_arena_string(&to->arena, message->data);
    bool ok = !message->failed && !to->arena.failed && aj_push(&to->warnings, warning);
    aj_text_free(message);
    return ok;
}

/* `place` is NULL for a kernel's warning. */
static bool pass_on(gatherer *g, const aj_kernel *kernel, const char *place, aj_warning warning) {
    aj_explainer *e = g->e;
    if (aj_names_find(&g->told, warning.message) != AJ_NOT_FOUND)
        return true;
    if (aj_names_add(&g->told, warning.message) == AJ_NOT_FOUND)
        return false;
    aj_arena *arena = &e->explanation->arena;
    bool is_first = kernel != e->second;
    warning.inputs =
        renumber(arena, warning.inputs, warning.input_count, &e->paired_inputs, is_first);
    warning.outputs =
        renumber(arena, warning.outputs, warning.output_count, &e->paired_outputs, is_first);
    aj_text message = {0};
    aj_text_printf(&message, "%s%s%s", place ? place : "", place ? ": " : "", warning.message);
    return add(e->explanation, warning, &message);
}

static bool pass_on_kernel(gatherer *g, const aj_kernel *kernel) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_kernel_warning(kernel, i)); i++)
        if (!pass_on(g, kernel, NULL, *warning))
            return false;
    return true;
}

/* With no part for today, the line starts at the first market itself. */
static bool pass_on_waypoint(gatherer *g, enum aj_waypoint waypoint) {
    const aj_result *result = g->e->explanation->results[waypoint];
    bool is_first = waypoint == AJ_START_OF_LINE && !g->e->has_today;
    const char *place = aj_waypoint_name(is_first ? AJ_FIRST_MARKET : waypoint);
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_result_warning(result, i)); i++)
        if (!pass_on(g, waypoint == AJ_FIRST_MARKET ? g->e->first : g->e->second, place, *warning))
            return false;
    return true;
}

/* ---- Its own ---- */

static bool is_input_unmatched(const aj_explainer *e, size_t number) {
    const aj_explained_input *input = &e->explanation->inputs.items[number];
    return !isnan(input->from) != !isnan(input->to);
}

static bool is_output_unmatched(const aj_explainer *e, size_t number) {
    return number >= e->to->outputs.count || e->paired_outputs.in_first[number] == AJ_NOT_FOUND;
}

static const size_t *list_unmatched(const aj_explainer *e, const aj_names *both,
                                    bool (*is_unmatched)(const aj_explainer *, size_t),
                                    size_t *count) {
    size_t *numbers = aj_arena_array(&e->explanation->arena, both->count, size_t);
    for (size_t n = 0; numbers && n < both->count; n++)
        if (is_unmatched(e, n))
            numbers[(*count)++] = n;
    return numbers;
}

static void describe_unmatched(aj_text *message, const char *what, const aj_names *names,
                               const size_t *numbers, size_t count) {
    if (!count)
        return;
    aj_text_printf(message, "%sthe %s%s ", message->length ? " and " : "only one market has ", what,
                   count > 1 ? "s" : "");
    aj_list_names(names, numbers, count, message);
}

static bool warn_of_unmatched(aj_explainer *e) {
    aj_arena *arena = &e->explanation->arena;
    aj_warning warning = {.kind = "unmatched"};
    const aj_names *inputs = &e->paired_inputs.names, *outputs = &e->paired_outputs.names;
    warning.inputs = list_unmatched(e, inputs, is_input_unmatched, &warning.input_count);
    warning.outputs = list_unmatched(e, outputs, is_output_unmatched, &warning.output_count);
    if (!warning.input_count && !warning.output_count)
        return !arena->failed;
    aj_text message = {0};
    describe_unmatched(&message, "input", inputs, warning.inputs, warning.input_count);
    describe_unmatched(&message, "output", outputs, warning.outputs, warning.output_count);
    aj_text_add(&message, "; what that changes is in the part '" AJ_TODAY "'");
    return add(e->explanation, warning, &message);
}

static const char *likely_cause(const aj_explainer *e) {
    if (!aj_has_every_greek(&e->integral.line))
        return "an input moved that gets no Greeks";
    if (e->second->jumps.missed.count)
        return "the Greeks miss a jump";
    if (e->integral.has_missed_jumps)
        return "the inputs cross more barriers than the runs could follow; explain fewer trades at "
               "once, or a smaller move";
    return "the Greeks are not the slope of the value, as under a wrong rule, or the value jumps "
           "where no condition shows it";
}

static bool warn_of_unexplained(aj_explainer *e) {
    aj_explanation *to = e->explanation;
    aj_concern concern = e->unexplained;
    e->unexplained = (aj_concern){0};
    concern.kind = "unexplained";
    concern.figures = "parts";
    char rest[256];
    aj_format(rest, sizeof rest, "do not add up to the change: %s", likely_cause(e));
    return aj_warn_of(&to->own_warnings, e->second->recorded, &concern, rest) &&
           (!to->own_warnings.list.count || aj_push(&to->warnings, to->own_warnings.list.items[0]));
}

bool aj_list_explain_warnings(aj_explainer *e) {
    gatherer g = {.e = e};
    bool ok = pass_on_kernel(&g, e->second) && pass_on_kernel(&g, e->first);
    for (size_t waypoint = 0; ok && waypoint < AJ_WAYPOINTS; waypoint++)
        ok = pass_on_waypoint(&g, waypoint);
    aj_names_free(&g.told);
    return ok && warn_of_unmatched(e) && warn_of_unexplained(e);
}
