/* A risk run from start to end, and reading it. */
#include "risk/risk.h"

#include "base/clock.h"
#include "risk/gammas/gammas.h"
#include "risk/review/review.h"
#include "risk/run/options.h"
#include "risk/run/target.h"
#include "risk/stages/inspect.h"

/* ---- The request ---- */

const size_t *aj_list_marked(aj_risk *risk, const bool *marks, size_t size, size_t *count) {
    size_t *list = aj_arena_array(&risk->arena, size, size_t);
    *count = 0;
    for (size_t i = 0; list && i < size; i++)
        if (marks[i])
            list[(*count)++] = i;
    return list;
}

bool aj_mark_gammas(const aj_tape *tape, const aj_risk_options *options, bool *marks,
                    aj_error *error) {
    for (size_t g = 0; options->gammas && g < options->gamma_count; g++)
        if (!aj_mark_inputs(tape, options->gammas[g], marks, error))
            return false;
    return true;
}

static bool choose_gammas(aj_risk *risk, const aj_risk_options *options, aj_error *error) {
    bool *marks = aj_arena_array(&risk->arena, risk->inputs, bool);
    if (!marks)
        return aj_fail_memory(error);
    if (!aj_mark_gammas(risk->kernel->tape, options, marks, error))
        return false;
    risk->info.gammas = aj_list_marked(risk, marks, risk->inputs, &risk->info.gamma_count);
    if (risk->info.gamma_count && !risk->greeks)
        return aj_fail(error, AJ_INVALID, "gammas are derivatives of Greeks, and there are none");
    return risk->info.gammas || aj_fail_memory(error);
}

bool aj_count_points(const aj_grid *grid, const aj_risk_options *options, size_t *points,
                     aj_error *error) {
    size_t count = grid->points + (options->scenarios ? options->scenario_count : 0);
    if (options->matrix && count)
        return aj_fail(error, AJ_INVALID,
                       "a run takes a matrix, or ladders or scenarios, not both");
    count = options->matrix ? options->matrix_rows : count;
    size_t most = options->matrix ? AJ_MAX_MATRIX_ROWS : AJ_MAX_SCENARIOS;
    *points = count + 1;
    return count <= most ||
           aj_fail(error, AJ_INVALID, "%zu scenarios are past the limit of %zu", count, most);
}

static bool choose_points(aj_risk *risk, const aj_risk_options *options, aj_error *error) {
    if (!aj_grid_make(&risk->grid, risk->kernel->tape, options, &risk->arena, error) ||
        !aj_count_points(&risk->grid, options, &risk->points, error))
        return false;
    risk->info.scenario_count = risk->points - 1;
    risk->info.grid = risk->grid.axes;
    risk->info.grid_count = risk->grid.axis_count;
    return true;
}

static bool is_within_limit(const aj_risk *risk, aj_error *error) {
    size_t per_point = risk->inputs + risk->kernel->figures.count + risk->gammas_per_point;
    return aj_figures_fit((double)per_point * (double)risk->points, error);
}

static bool allocate(aj_risk *risk, aj_error *error) {
    aj_arena *arena = &risk->arena;
    risk->values = aj_arena_array(arena, risk->points * risk->inputs, double);
    risk->labels = aj_arena_array(arena, risk->points, const char *);
    risk->results = aj_arena_array(arena, risk->points, aj_result *);
    risk->changes = aj_arena_array(arena, risk->points * risk->outputs, aj_estimate);
    return !arena->failed || aj_fail_memory(error);
}

static bool lay_out_gammas(aj_risk *risk, aj_error *error) {
    if (!aj_list_gamma_rows(risk, AJ_MAX_RISK_FIGURES / risk->points, error) ||
        !is_within_limit(risk, error))
        return false;
    risk->gammas = aj_arena_array(&risk->arena, risk->points * risk->gammas_per_point, aj_estimate);
    return risk->gammas || aj_fail_memory(error);
}

static bool lay_out_scenario(aj_risk *risk, size_t point, const aj_scenario *scenario, bool *moved,
                             aj_error *error) {
    const aj_names *names = &risk->kernel->tape->inputs;
    double *values = risk->values + point * risk->inputs;
    for (size_t b = 0; scenario->inputs && b < scenario->input_count; b++) {
        size_t input = aj_names_find(names, scenario->inputs[b].name);
        if (input == AJ_NOT_FOUND)
            return aj_names_refuse(names, "input", scenario->inputs[b].name, error);
        values[input] = scenario->inputs[b].value;
        moved[input] = true;
    }
    risk->labels[point] = aj_arena_string(&risk->arena, scenario->label);
    return true;
}

static void lay_out_row(const aj_risk *risk, const double *row, double *values, bool *moved) {
    for (size_t i = 0; i < risk->inputs; i++) {
        moved[i] |= row[i] != values[i];
        values[i] = row[i];
    }
}

static bool lay_out_point(aj_risk *risk, const aj_risk_options *options, size_t point, bool *moved,
                          aj_error *error) {
    double *values = risk->values + point * risk->inputs;
    memcpy(values, risk->values, risk->inputs * sizeof *values);
    if (options->matrix) {
        lay_out_row(risk, options->matrix + (point - 1) * risk->inputs, values, moved);
        return true;
    }
    if (!risk->grid.points)
        return lay_out_scenario(risk, point, &options->scenarios[point - 1], moved, error);
    aj_grid_move(&risk->grid, point - 1, values, moved);
    risk->labels[point] = aj_grid_label(&risk->grid, risk->kernel->tape, point - 1, &risk->arena);
    return true;
}

static bool lay_out_points(aj_risk *risk, const aj_risk_options *options, aj_error *error) {
    bool *moved = aj_arena_array(&risk->arena, risk->inputs, bool);
    bool ok = (moved || aj_fail_memory(error)) &&
              aj_bind_inputs(risk->kernel->tape, risk->run.inputs, risk->run.input_count,
                             risk->values, error);
    for (size_t point = 1; ok && point < risk->points; point++)
        ok = lay_out_point(risk, options, point, moved, error);
    if (ok)
        risk->info.moved = aj_list_marked(risk, moved, risk->inputs, &risk->info.moved_count);
    return ok && (!risk->arena.failed || aj_fail_memory(error));
}

/* ---- Scenarios ---- */

aj_scenario_name aj_name_scenario(const aj_risk *risk, size_t point) {
    aj_scenario_name name;
    if (risk->labels[point]) {
        aj_format(name.text, sizeof name.text, "scenario %zu (%.400s)", point - 1,
                  risk->labels[point]);
    } else if (risk->info.moved_count == 1) {
        const aj_tape *tape = risk->kernel->tape;
        size_t input = risk->info.moved[0];
        aj_format(name.text, sizeof name.text, "scenario %zu (%.400s = %s)", point - 1,
                  aj_tape_input_name(tape, input),
                  aj_input_format(tape, input, risk->values[point * risk->inputs + input]).text);
    } else {
        aj_format(name.text, sizeof name.text, "scenario %zu", point - 1);
    }
    return name;
}

/* Names the scenario in an error from its run, and yields false. */
static bool fail_in_scenario(const aj_risk *risk, size_t point, aj_error *error) {
    if (point == 0)
        return false;
    return aj_fail(error, error->status, "in %s: %s", aj_name_scenario(risk, point).text,
                   error->message);
}

static bool accept_points(const aj_risk *risk, aj_error *error) {
    for (size_t point = 0; point < risk->points; point++)
        if (!aj_kernel_accepts(risk->kernel, risk->values + point * risk->inputs, error))
            return fail_in_scenario(risk, point, error);
    return true;
}

/* A job's error counts scenarios from the start of that job. To name the right one, rerun the base
 * and then each point alone. */
static void find_failed_scenario(const aj_risk *risk, size_t first, size_t count, aj_error *error) {
    for (size_t s = 0; s <= count; s++) {
        size_t point = s ? first + s - 1 : 0;
        aj_job job = {risk->run, risk->values + point * risk->inputs, .scenarios = 1};
        if (!aj_job_contrasts(risk->kernel, &job, NULL, error)) {
            fail_in_scenario(risk, point, error);
            return;
        }
    }
}

/* One job: the base, and then `count` points from `first`, each contrasted with it. */
static bool run_points(aj_risk *risk, size_t first, size_t count, aj_arena *scratch,
                       aj_error *error) {
    size_t contrasts = count * risk->outputs;
    double *values = aj_arena_array(scratch, (count + 1) * risk->inputs, double);
    aj_term *terms = aj_arena_array(scratch, 2 * contrasts, aj_term);
    aj_result **results = aj_arena_array(scratch, count + 1, aj_result *);
    if (scratch->failed)
        return aj_fail_memory(error);
    memcpy(values, risk->values, risk->inputs * sizeof *values);
    memcpy(values + risk->inputs, risk->values + first * risk->inputs,
           count * risk->inputs * sizeof *values);
    for (size_t c = 0; c < contrasts; c++) {
        size_t scenario = 1 + c / risk->outputs, output = c % risk->outputs;
        terms[2 * c] = (aj_term){c, scenario, output, AJ_NOT_FOUND, 1};
        terms[2 * c + 1] = (aj_term){c, 0, output, AJ_NOT_FOUND, -1};
    }
    aj_job job = {risk->run, values, count + 1, terms, 2 * contrasts, .contrasts = contrasts};
    aj_outcome outcome = {results, .contrasts = risk->changes + first * risk->outputs};
    if (!aj_job_run(risk->kernel, &job, &outcome, error)) {
        if (count && (error->status == AJ_NOT_FINITE ||
                      (risk->kernel->stages && error->status == AJ_INVALID)))
            find_failed_scenario(risk, first, count, error);
        return false;
    }
    aj_result_free(risk->results[0]);
    risk->results[0] = results[0];
    for (size_t s = 0; s < count; s++) {
        aj_result_free(risk->results[first + s]); /* of an attempt that missed the target */
        risk->results[first + s] = results[1 + s];
    }
    return true;
}

/* Of the work, before the gammas. */
static double share_of_scenarios(const aj_risk *risk) {
    return 1 / (double)(risk->info.gamma_count + 1);
}

static bool run_scenarios(aj_risk *risk, double share, aj_error *error) {
    size_t first = 1, most = aj_scenarios_per_job(risk->kernel);
    double start = risk->phases.to, span = share * (share_of_scenarios(risk) - start);
    bool ok;
    do {
        size_t count = aj_smaller(most, risk->points - first);
        aj_arena scratch = {0};
        double progress = start + span * (double)(first + count) / (double)risk->points;
        ok = aj_phases_next(&risk->phases, progress, error) &&
             run_points(risk, first, count, &scratch, error);
        aj_arena_free(&scratch);
        first += count;
    } while (ok && first < risk->points);
    return ok;
}

static bool attempt(void *context, double share, double *largest_error, aj_error *error) {
    aj_risk *risk = context;
    if (!run_scenarios(risk, share, error))
        return false;
    *largest_error = 0;
    for (size_t point = 0; point < risk->points; point++)
        *largest_error = fmax(*largest_error, aj_largest_error(risk->results[point]));
    return true;
}

static bool review_points(aj_risk *risk, aj_error *error) {
    for (size_t point = 0; point < risk->points; point++)
        if (!aj_phases_poll(&risk->phases, error) ||
            !aj_warn_of_missed_target(risk->results[point], error) ||
            !aj_review(risk->results[point], error))
            return false;
    return aj_phases_next(&risk->phases, share_of_scenarios(risk), error) &&
           aj_review_factors(risk->results[0], &risk->run, error);
}

size_t aj_scenarios_per_job(const aj_kernel *kernel) {
    enum { MOST = 128, NUMBERS = 1 << 21 };
    const aj_kernel *source;
    size_t each = kernel->stages ? AJ_MOST_REPLICATES * kernel->figures.count : 0;
    for (size_t i = 0; (source = aj_greek_source(kernel, i)); i++) {
        each += source->plan.inputs + source->figures.count + source->plan.host.program.nodes.count;
        each += source->arcs ? source->arcs->plan.host.program.nodes.count : 0;
    }
    return aj_smaller(MOST, aj_larger(2, NUMBERS / aj_larger(each, 1)));
}

bool aj_job_contrasts(const aj_kernel *kernel, const aj_job *job, aj_estimate *contrasts,
                      aj_error *error) {
    aj_result **results = calloc(job->scenarios, sizeof *results);
    aj_outcome outcome = {results, .contrasts = contrasts};
    bool ok = results ? aj_job_run(kernel, job, &outcome, error) : aj_fail_memory(error);
    for (size_t s = 0; ok && s < job->scenarios; s++)
        aj_result_free(results[s]);
    free(results);
    return ok;
}

/* ---- The whole ---- */

static bool run(aj_risk *risk, const aj_kernel *kernel, const aj_risk_options *given,
                aj_error *error) {
    double start = aj_seconds();
    aj_risk_options options = aj_risk_defaults();
    if (!kernel)
        return aj_fail(error, AJ_INVALID, "there is no kernel to run");
    *risk = (aj_risk){.kernel = kernel,
                      .inputs = aj_tape_inputs(kernel->tape),
                      .outputs = aj_tape_outputs(kernel->tape),
                      .greeks = kernel->info.greek_count};
    if (!aj_options_read(&options, given, error) ||
        !aj_run_options_read(&risk->run, options.run, kernel->info.tape, error))
        return false;
    aj_phases_open(&risk->phases, &risk->run);
    bool ok = choose_gammas(risk, &options, error) && choose_points(risk, &options, error) &&
              is_within_limit(risk, error) && allocate(risk, error) &&
              lay_out_points(risk, &options, error) && accept_points(risk, error) &&
              lay_out_gammas(risk, error);
    ok = ok && aj_seek_target(&risk->run, attempt, risk, error) && review_points(risk, error) &&
         aj_run_gammas(risk, share_of_scenarios(risk), error) &&
         (aj_gather_warnings(risk) || aj_fail_memory(error));
    risk->info.run_seconds = aj_seconds() - start - risk->info.compile_seconds;
    risk->info.compile_seconds += kernel->info.compile_seconds;
    return ok;
}

aj_risk *aj_risk_run(const aj_kernel *kernel, const aj_risk_options *options, aj_error *error) {
    aj_error cause; /* the stages read why a run failed, whether or not the caller does */
    aj_risk *risk = calloc(1, sizeof *risk);
    if ((risk || aj_fail_memory(&cause)) && run(risk, kernel, options, &cause))
        return risk;
    aj_risk_free(risk);
    aj_fail_as(error, &cause);
    return NULL;
}

void aj_risk_free(aj_risk *risk) {
    if (!risk)
        return;
    for (size_t point = 0; risk->results && point < risk->points; point++)
        aj_result_free(risk->results[point]);
    free(risk->warnings.items);
    free(risk->rows.items);
    free(risk->zero_gammas.items);
    free(risk->sparse_rows.items);
    free(risk->signs);
    aj_arena_free(&risk->arena);
    free(risk);
}

/* ---- Reading ---- */

static const aj_estimate unknown = {NAN, NAN};

/* AJ_BASE wraps round to point 0. */
static size_t point_of(size_t scenario) { return scenario + 1; }

static int by_number(const void *left, const void *right) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static bool has_gammas(const aj_risk *risk, size_t output, size_t by) {
    return aj_kernel_has_greeks(risk->kernel, output) &&
           bsearch(&by, risk->info.gammas, risk->info.gamma_count, sizeof by, by_number);
}

static bool has_gamma(const aj_risk *risk, size_t output, size_t by, size_t input) {
    return has_gammas(risk, output, by) && input < risk->inputs && risk->kernel->wanted[input];
}

const aj_risk_info *aj_risk_about(const aj_risk *risk) { return &risk->info; }

const aj_result *aj_risk_result(const aj_risk *risk, size_t scenario) {
    return point_of(scenario) < risk->points ? risk->results[point_of(scenario)] : NULL;
}

void aj_risk_estimates(const aj_risk *risk, aj_estimate *values, aj_estimate *greeks) {
    for (size_t point = 1; point < risk->points; point++, values += risk->outputs)
        greeks += aj_result_estimates(risk->results[point], values, greeks);
}

const char *aj_risk_label(const aj_risk *risk, size_t scenario) {
    return point_of(scenario) < risk->points ? risk->labels[point_of(scenario)] : NULL;
}

double aj_risk_rung(const aj_risk *risk, size_t scenario, size_t axis) {
    bool exists = scenario < risk->grid.points && axis < risk->grid.axis_count;
    return exists ? aj_grid_rung(&risk->grid, scenario, axis) : NAN;
}

aj_estimate aj_risk_change(const aj_risk *risk, size_t scenario, size_t output) {
    size_t point = point_of(scenario);
    return point < risk->points && output < risk->outputs
               ? risk->changes[point * risk->outputs + output]
               : unknown;
}

/* Among a point's gammas, or AJ_NOT_FOUND for one that is always 0 or was not asked for. */
static size_t place_of_gamma(const aj_risk *risk, size_t output, size_t by, size_t input) {
    const aj_figures *figures = &risk->kernel->figures;
    const aj_gamma_row *row = aj_find_gamma_row(risk, output, by);
    size_t figure = aj_figure_of(figures, output, input);
    if (!row || figure == AJ_NOT_FOUND)
        return AJ_NOT_FOUND;
    size_t place = row->first + figure - figures->outputs - row->first_greek;
    return risk->zero_gammas.items[place] ? AJ_NOT_FOUND : place;
}

aj_estimate aj_risk_gamma(const aj_risk *risk, size_t scenario, size_t output, size_t by,
                          size_t input) {
    const aj_result *result = aj_risk_result(risk, scenario);
    if (!result || !has_gamma(risk, output, by, input))
        return unknown;
    size_t place = place_of_gamma(risk, output, by, input);
    if (place == AJ_NOT_FOUND)
        return (aj_estimate){0, isnan(aj_result_value_at(result, output).error) ? NAN : 0};
    return risk->gammas[point_of(scenario) * risk->gammas_per_point + place];
}

const char *aj_risk_gamma_method(const aj_risk *risk, size_t output, size_t by) {
    if (!has_gammas(risk, output, by))
        return NULL;
    const aj_gamma_row *row = aj_find_gamma_row(risk, output, by);
    return row && row->is_bumped ? "bump" : "nested";
}

bool aj_risk_gamma_is_zero(const aj_risk *risk, size_t output, size_t by, size_t input) {
    return has_gamma(risk, output, by, input) &&
           place_of_gamma(risk, output, by, input) == AJ_NOT_FOUND;
}

size_t aj_risk_sparse_gamma(const aj_risk *risk, size_t output, size_t index) {
    return aj_nth_input(&risk->sparse_rows, output, index);
}
