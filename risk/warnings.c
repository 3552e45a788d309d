/* The warnings of a whole risk run. A ladder may raise the same one a thousand times, so the
 * scenarios have one of each kind between them. */
#include "risk/risk.h"

enum { RANGES_SHOWN = 6 };

static const aj_warning *warning_at(const aj_risk *risk, size_t point, const char *kind) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_result_warning(risk->results[point], i)); i++)
        if (strcmp(warning->kind, kind) == 0)
            break;
    return warning;
}

/* The first point from `point` on that has such a warning, or lacks one, or else the end. */
static size_t next_point(const aj_risk *risk, size_t point, const char *kind, bool has) {
    while (point < risk->points && (warning_at(risk, point, kind) != NULL) != has)
        point++;
    return point;
}

static size_t count_points(const aj_risk *risk, size_t from, const char *kind) {
    size_t count = 0;
    for (size_t point = from; point < risk->points; point++)
        count += warning_at(risk, point, kind) != NULL;
    return count;
}

/* ". Likewise in 13 more scenarios: 1 to 12, 40" */
static void list_others(const aj_risk *risk, size_t from, const char *kind, aj_text *message) {
    size_t count = count_points(risk, from, kind);
    if (!count)
        return;
    aj_text_printf(message, ". Likewise in %zu more scenario%s", count, count > 1 ? "s" : "");
    size_t start = next_point(risk, from, kind, true);
    for (size_t shown = 0; start < risk->points && shown < RANGES_SHOWN; shown++) {
        size_t end = next_point(risk, start, kind, false);
        aj_text_printf(message, "%s%zu", shown ? ", " : ": ", start - 1);
        if (end > start + 1)
            aj_text_printf(message, " to %zu", end - 2);
        start = next_point(risk, end, kind, true);
    }
    if (start < risk->points)
        aj_text_add(message, " and others");
}

/* The inputs and outputs that the warning concerns in any scenario. */
static void gather_names(aj_risk *risk, size_t first, aj_warning *merged) {
    bool *inputs = aj_arena_array(&risk->arena, risk->inputs, bool);
    bool *outputs = aj_arena_array(&risk->arena, risk->outputs, bool);
    if (!inputs || !outputs)
        return;
    for (size_t point = first; point < risk->points; point++) {
        const aj_warning *warning = warning_at(risk, point, merged->kind);
        for (size_t i = 0; warning && i < warning->input_count; i++)
            inputs[warning->inputs[i]] = true;
        for (size_t o = 0; warning && o < warning->output_count; o++)
            outputs[warning->outputs[o]] = true;
    }
    merged->inputs = aj_list_marked(risk, inputs, risk->inputs, &merged->input_count);
    merged->outputs = aj_list_marked(risk, outputs, risk->outputs, &merged->output_count);
}

/* `warning` is the first of its kind among the scenarios, and `point` is where. */
static bool add_merged(aj_risk *risk, size_t point, aj_warning warning) {
    aj_text message = {0};
    aj_text_printf(&message, "in %s: %s", aj_name_scenario(risk, point).text, warning.message);
    list_others(risk, point + 1, warning.kind, &message);
    warning.message = aj_arena_string(&risk->arena, message.data);
    gather_names(risk, point, &warning);
    bool ok = !message.failed && !risk->arena.failed && aj_push(&risk->warnings, warning);
    aj_text_free(&message);
    return ok;
}

static bool is_told(const aj_risk *risk, size_t from, const char *kind) {
    for (size_t i = from; i < risk->warnings.count; i++)
        if (strcmp(risk->warnings.items[i].kind, kind) == 0)
            return true;
    return false;
}

bool aj_gather_warnings(aj_risk *risk) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_result_warning(risk->results[0], i)); i++)
        if (!aj_push(&risk->warnings, *warning))
            return false;
    size_t of_base = risk->warnings.count;
    for (size_t point = 1; point < risk->points; point++)
        for (size_t i = 0; (warning = aj_result_warning(risk->results[point], i)); i++)
            if (!is_told(risk, of_base, warning->kind) && !add_merged(risk, point, *warning))
                return false;
    return true;
}

const aj_warning *aj_risk_warning(const aj_risk *risk, size_t index) {
    return index < risk->warnings.count ? &risk->warnings.items[index] : NULL;
}
