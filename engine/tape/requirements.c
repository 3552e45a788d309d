#include "engine/tape/requirements.h"

#include "engine/dates/civil.h"
#include "engine/tape/across.h"

/* One that reads a value across paths must wait for it, and is the plain tape's. */
static bool list_requirements(const aj_tape *tape, aj_ids *nodes) {
    aj_marks *is_late = tape->is_staged ? calloc(tape->program.nodes.count, sizeof *is_late) : NULL;
    bool ok = is_late || !tape->is_staged;
    if (is_late)
        aj_mark_across(&tape->program, is_late);
    for (aj_id i = 0; ok && i < tape->program.nodes.count; i++) {
        const aj_node *node = &tape->program.nodes.items[i];
        bool is_on_inputs = node->op == AJ_OP_REQUIRE && !(node->flags & AJ_RANDOM);
        ok = !is_on_inputs || (is_late && is_late[i]) || aj_push(nodes, i);
    }
    free(is_late);
    return ok;
}

bool aj_requirements_make(const aj_tape *tape, aj_requirements *requirements) {
    *requirements = (aj_requirements){.tape = tape};
    if (!list_requirements(tape, &requirements->nodes))
        return false;
    if (!requirements->nodes.count)
        return true;
    aj_program whole;
    bool ok = aj_program_copy(&tape->program, &whole) &&
              aj_assign(&whole.results, &requirements->nodes) && aj_program_prune(&whole) &&
              aj_program_copy(&whole, &requirements->program);
    aj_program_free(&whole);
    return ok;
}

static bool refuse(const aj_tape *tape, aj_id id, aj_error *error) {
    const aj_node *node = &tape->program.nodes.items[id];
    aj_text place = {0};
    aj_site_describe(tape, node->site, &place);
    aj_error_set(error, AJ_INVALID, "%s%s", place.data ? place.data : "",
                 tape->strings.items[node->immediate]);
    aj_text_free(&place);
    return false;
}

static bool check_date(const aj_tape *tape, const aj_date_span *span, double value,
                       aj_error *error) {
    const char *name = tape->inputs.items[span->input];
    double day = floor(value);
    if (day >= span->first && day <= span->last)
        return true;
    if (day < AJ_FIRST_DAY || day > AJ_LAST_DAY)
        return aj_fail(error, AJ_INVALID, "the input '%s' must be a date from %d to %d", name,
                       AJ_FIRST_YEAR, AJ_LAST_YEAR);
    aj_date_text given = aj_date_format(aj_fixed_date((int32_t)day));
    aj_date_text first = aj_date_format(aj_fixed_date(span->first));
    aj_date_text last = aj_date_format(aj_fixed_date(span->last));
    return aj_fail(error, AJ_INVALID,
                   "the decisions recorded on '%s' hold from %s to %s; record again for %s", name,
                   first.text, last.text, given.text);
}

bool aj_requirements_check(const aj_requirements *requirements, const double *inputs,
                           aj_error *error) {
    const aj_tape *tape = requirements->tape;
    for (size_t i = 0; i < tape->inputs.count; i++)
        if (!isfinite(inputs[i]))
            return aj_fail(error, AJ_INVALID, "the input '%s' must be finite, not %g",
                           tape->inputs.items[i], inputs[i]);
    for (size_t i = 0; i < tape->dates.count; i++)
        if (!check_date(tape, &tape->dates.items[i], inputs[tape->dates.items[i].input], error))
            return false;
    if (!requirements->nodes.count)
        return true;
    /* A rule beside a condition may read a draw, though the condition's value cannot. */
    double *values = calloc(requirements->program.nodes.count + tape->draws.count, sizeof *values);
    if (!values)
        return aj_fail_memory(error);
    aj_leaves leaves = {inputs, values + requirements->program.nodes.count};
    aj_program_evaluate(&requirements->program, leaves, values);
    size_t met = 0;
    while (met < requirements->nodes.count && values[requirements->program.results.items[met]] > 0)
        met++;
    free(values);
    return met == requirements->nodes.count || refuse(tape, requirements->nodes.items[met], error);
}

void aj_requirements_free(aj_requirements *requirements) {
    free(requirements->nodes.items);
    aj_program_free(&requirements->program);
}
