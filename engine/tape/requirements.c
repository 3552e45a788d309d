#include "engine/tape/requirements.h"

#include "engine/dates/civil.h"
#include "engine/tape/across.h"
#include "engine/tape/system.h"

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

/* A condition needs values alone, and the derivatives of a solution are many. */
static void drop_rules(aj_program *program) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        aj_node *node = &program->nodes.items[i];
        if (node->op == AJ_OP_ATTACH || node->op == AJ_OP_REFINED)
            *node = (aj_node){AJ_OP_STOP, .count = 1, .first = node->first};
    }
}

bool aj_requirements_make(const aj_tape *tape, aj_requirements *requirements) {
    *requirements = (aj_requirements){.tape = tape};
    if (!list_requirements(tape, &requirements->nodes))
        return false;
    if (!requirements->nodes.count)
        return true;
    for (size_t r = 0; r < requirements->nodes.count; r++)
        requirements->has_solves |=
            aj_required_solve(&tape->program, requirements->nodes.items[r]) != AJ_NONE;
    aj_program whole;
    bool ok =
        aj_program_copy(&tape->program, &whole) && aj_assign(&whole.results, &requirements->nodes);
    if (ok)
        drop_rules(&whole);
    ok = ok && aj_program_prune(&whole) && aj_program_copy(&whole, &requirements->program);
    aj_program_free(&whole);
    return ok;
}

/* Draws are left out with the rules, since no condition here has one in its value. */
double *aj_requirements_evaluate(const aj_requirements *requirements, const double *inputs) {
    double *values = calloc(requirements->program.nodes.count + 1, sizeof *values);
    if (values && aj_program_evaluate(&requirements->program, (aj_leaves){inputs, NULL}, values))
        return values;
    free(values);
    return NULL;
}

static bool refuse(const aj_requirements *requirements, size_t broken, const double *values,
                   aj_error *error) {
    const aj_tape *tape = requirements->tape;
    const aj_program *program = &requirements->program;
    aj_id solve = aj_required_solve(program, program->results.items[broken]);
    aj_solution *solution = solve == AJ_NONE ? NULL : aj_solution_of(program, solve, values);
    if (solve != AJ_NONE && !solution)
        return aj_fail_memory(error);
    const aj_node *node = &tape->program.nodes.items[requirements->nodes.items[broken]];
    aj_text place = {0};
    aj_site_describe(tape, node->site, &place);
    aj_error_set(error, AJ_INVALID, "%s%s%s", place.data ? place.data : "",
                 tape->strings.items[node->immediate], solution ? solution->failure.message : "");
    aj_text_free(&place);
    aj_solution_release(solution);
    return false;
}

bool aj_requirements_hold(const aj_requirements *requirements, const double *inputs,
                          aj_error *error) {
    if (!requirements->nodes.count)
        return true;
    double *values = aj_requirements_evaluate(requirements, inputs);
    if (!values)
        return aj_fail_memory(error);
    size_t met = 0;
    while (met < requirements->nodes.count && values[requirements->program.results.items[met]] > 0)
        met++;
    bool ok = met == requirements->nodes.count || refuse(requirements, met, values, error);
    free(values);
    return ok;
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
    return aj_requirements_hold(requirements, inputs, error);
}

void aj_requirements_free(aj_requirements *requirements) {
    free(requirements->nodes.items);
    aj_program_free(&requirements->program);
}
