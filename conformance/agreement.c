/* Every backend against the oracle, on the same draws. */
#include "conformance/conformance.h"
#include "risk/run/result.h"

#include <float.h>

/* A figure's tolerance is the sum of three terms: a share of its size; a multiple of how far the
 * oracle itself moves when the draws are nudged by a few roundings; and the rounding of the terms
 * that cancelled in it. In fp32 a path may also land on the other side of a kink, which moves a
 * Greek by a small part of its error, and an arc may take another branch, which moves a jump term
 * by a larger part: few arcs carry that term, and their weights differ widely. */
typedef struct standard {
    double of_value, of_error, of_error_with_arcs;
    double nudges[2], of_movement;
    double of_magnitude;
} standard;

static const standard standards[] = {
    [AJ_FP64] = {1e-10, 1e-10, 1e-10, {0x1p-50, -0x1p-48}, 64, 16 * DBL_EPSILON},
    [AJ_FP32] = {1e-4, 0.1, 0.5, {0x1p-23, -0x1p-21}, 16, 16 * FLT_EPSILON},
};

/* Conditions that share a boundary cross it in an order that rounding decides, so in fp32 many arcs
 * take another branch, and no nudge shows it. Within this many errors, that cannot be told from a
 * fault. */
static const double ERRORS_OF_OTHER_BRANCHES = 4;

/* A fit may lose half its digits to rounding, by an amount so erratic that two nudges can miss it.
 */
static const double OF_ERROR_WITH_FITS = 1e-3;

/* The oracle's figures at one path count, made when first needed. */
typedef struct reference {
    uint64_t paths;
    aj_result *exact;
    aj_result *nudged[AJ_COUNT(standards)][2];
} reference;

typedef struct comparison {
    aj_check *check;
    aj_kernel *oracle;
    reference full, brief; /* the second is for a software GPU */
    double best_seconds;   /* per path, on the check's runner */
} comparison;

static bool fill_reference(const comparison *c, reference *known, aj_precision precision,
                           aj_error *error) {
    if (!known->exact)
        known->exact = aj_check_sample(c->check, c->oracle, known->paths, 0, error);
    bool ok = known->exact;
    for (size_t n = 0; ok && n < 2; n++) {
        aj_result **nudged = &known->nudged[precision][n];
        if (!*nudged)
            *nudged = aj_check_sample(c->check, c->oracle, known->paths,
                                      standards[precision].nudges[n], error);
        ok = *nudged || error->status == AJ_NOT_FINITE; /* it may push a draw off a domain */
    }
    return ok;
}

static void free_reference(reference *known) {
    aj_result_free(known->exact);
    for (size_t p = 0; p < AJ_COUNT(standards); p++)
        for (size_t n = 0; n < 2; n++)
            aj_result_free(known->nudged[p][n]);
}

/* ---- Figures ---- */

typedef struct figure {
    size_t output, input; /* AJ_NOT_FOUND for the output's value */
    double got, want, difference, tolerance;
    double leeway; /* past the tolerance, within which the verdict is open */
    bool is_ill_conditioned;
} figure;

static aj_estimate read_figure(const aj_result *result, const figure *f) {
    return f->input == AJ_NOT_FOUND ? aj_result_value_at(result, f->output)
                                    : aj_result_greek_at(result, f->output, f->input);
}

static bool lists(const aj_ids *ids, size_t id) {
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] == id)
            return true;
    return false;
}

/* Stages carry a jump term on to Greeks that it is not listed for. */
static bool has_jump_term(const aj_kernel *kernel, const figure *f) {
    if (kernel->stages)
        return f->input != AJ_NOT_FOUND && aj_has_arcs(kernel);
    return lists(&kernel->jumps.inputs, f->input) && lists(&kernel->jumps.outputs, f->output);
}

/* A nudge may flip one arc's choice, and a multiple of that leap would excuse a real fault. The two
 * nudges are opposite, so a flip shows in one of them, and ill-conditioning in both. */
static double movement_of(const reference *known, aj_precision precision, const figure *f,
                          bool has_arcs) {
    const double *nudges = standards[precision].nudges;
    double least = INFINITY, most = 0;
    for (size_t n = 0; n < 2 && known->nudged[precision][n]; n++) {
        double moved = fabs(read_figure(known->nudged[precision][n], f).value - f->want);
        least = fmin(least, moved);
        most = fmax(most, moved);
    }
    return has_arcs ? fmin(most, fabs(nudges[1] / nudges[0]) * least) : most;
}

/* On a kink the oracle runs its paths a moment later, where others need only run the host then.
 * Theta changes in that time as it might over the day before an expiry, and a path may cross a
 * kink. */
static double drift_of_theta(const aj_check *check, const aj_result *exact, const figure *f) {
    if (!exact->has_date_ties || !aj_tape_input_is_date(check->tape, f->input))
        return 0;
    aj_estimate theta = read_figure(exact, f);
    return AJ_MOMENT * fabs(theta.value) + standards[AJ_FP32].of_error * fmax(theta.error, 0);
}

static void weigh(const aj_check *check, const reference *known, aj_precision precision,
                  const aj_result *result, figure *f) {
    const standard *by = &standards[precision];
    aj_estimate want = read_figure(known->exact, f);
    aj_estimate got = read_figure(result, f);
    f->got = got.value;
    f->want = want.value;
    if (!isfinite(f->got) || !isfinite(f->want)) {
        f->difference = isfinite(f->got) || isfinite(f->want) ? INFINITY : 0;
        return;
    }
    bool has_arcs = has_jump_term(aj_result_about(result)->kernel, f);
    double movement = movement_of(known, precision, f, has_arcs);
    double of_error = has_arcs ? by->of_error_with_arcs : by->of_error;
    if (aj_result_about(result)->training_paths)
        of_error = fmax(of_error, OF_ERROR_WITH_FITS);
    double unit = f->input == AJ_NOT_FOUND ? 1 : fmax(fabs(aj_check_level(check, f->input)), 1);
    double usual = by->of_value * fabs(want.value) + of_error * fmax(want.error, 0) +
                   by->of_magnitude * check->magnitudes[f->output] / unit +
                   drift_of_theta(check, known->exact, f);
    f->difference = fabs(f->got - f->want);
    f->tolerance = usual + by->of_movement * movement;
    if (has_arcs && precision == AJ_FP32)
        f->leeway = ERRORS_OF_OTHER_BRANCHES * fmax(fmax(want.error, got.error), 0);
    f->is_ill_conditioned = by->of_movement * movement > usual;
}

static double share_used(const figure *f) {
    return f->difference ? f->difference / f->tolerance : 0;
}

static const char *name_figure(aj_check *check, const figure *f) {
    const char *output = aj_tape_output_name(check->tape, f->output);
    if (f->input == AJ_NOT_FOUND)
        return aj_check_text(check, "%s", output);
    return aj_check_text(check, "d %s / d %s", output, aj_tape_input_name(check->tape, f->input));
}

static bool is_wrong(const figure *f) { return f->difference > f->tolerance + f->leeway; }

static bool is_worse(const figure *f, const figure *other) {
    return is_wrong(f) != is_wrong(other) ? is_wrong(f) : share_used(f) > share_used(other);
}

static void conclude(aj_check *check, const figure *worst, size_t beyond, aj_backend_check *row) {
    row->worst = name_figure(check, worst);
    row->difference = worst->difference;
    row->tolerance = worst->tolerance;
    row->verdict = is_wrong(worst) ? AJ_CHECK_FAILED : beyond ? AJ_CHECK_OPEN : AJ_CHECK_PASSED;
    if (is_wrong(worst))
        row->reason =
            aj_check_text(check, "%s is %.17g, but %.17g on the oracle; figures that differ: %zu",
                          row->worst, worst->got, worst->want, beyond);
    else if (beyond)
        row->reason = aj_check_text(
            check,
            "jump terms that differ within their noise, as when arcs take other branches: %zu",
            beyond);
    else if (row->ill_conditioned)
        row->reason = aj_check_text(check, "ill-conditioned figures, with wider tolerances: %zu",
                                    row->ill_conditioned);
    else if (row->precision != check->compile.precision)
        row->reason = "it has no fp32, so it ran in fp64";
}

typedef struct findings {
    figure worst;
    size_t figures, beyond;
} findings;

static void compare(const aj_check *check, const reference *known, const aj_result *result,
                    figure f, aj_backend_check *row, findings *found) {
    weigh(check, known, row->precision, result, &f);
    row->ill_conditioned += f.is_ill_conditioned;
    found->beyond += f.difference > f.tolerance;
    if (found->figures++ == 0 || is_worse(&f, &found->worst))
        found->worst = f;
}

/* Each value, and each Greek that is not always 0 on both sides. */
static void judge(aj_check *check, const reference *known, const aj_result *result,
                  aj_backend_check *row) {
    const aj_kernel *ours = aj_result_about(result)->kernel;
    const aj_kernel *oracle = aj_result_about(known->exact)->kernel;
    findings found = {0};
    for (size_t output = 0; output < aj_tape_outputs(check->tape); output++) {
        figure f = {.output = output, .input = AJ_NOT_FOUND};
        compare(check, known, result, f, row, &found);
        for (size_t g = 0; (f.input = aj_kernel_sparse_greek(oracle, output, g)) != AJ_NOT_FOUND;
             g++)
            compare(check, known, result, f, row, &found);
        for (size_t g = 0; (f.input = aj_kernel_sparse_greek(ours, output, g)) != AJ_NOT_FOUND; g++)
            if (aj_figure_of(&oracle->figures, output, f.input) == AJ_NOT_FOUND)
                compare(check, known, result, f, row, &found);
    }
    conclude(check, &found.worst, found.beyond, row);
}

/* ---- Backends ---- */

static void note_run(aj_check *check, const aj_result *result, aj_backend_check *row) {
    const aj_run_info *run = aj_result_about(result);
    const aj_kernel_info *kernel = aj_kernel_about(run->kernel);
    row->device = aj_check_text(check, "%s", kernel->device);
    row->compiler = aj_check_text(check, "%s", kernel->compiler);
    row->precision = kernel->precision;
    row->paths = run->paths;
    row->compile_seconds = kernel->compile_seconds;
    row->run_seconds = run->run_seconds;
}

/* A first run pays for page faults and may share its cores, so take the best of three. */
static bool time_again(const aj_check *check, const aj_kernel *kernel, aj_backend_check *row,
                       aj_error *error) {
    for (int again = 0; again < 2; again++) {
        aj_result *result = aj_check_sample(check, kernel, row->paths, 0, error);
        if (!result)
            return false;
        row->run_seconds = fmin(row->run_seconds, aj_result_about(result)->run_seconds);
        aj_result_free(result);
    }
    return true;
}

/* Keeps the kernel for the bumps if it is the fastest so far. The caller frees the slower one,
 * which is left in `*kernel`. */
static bool offer_runner(comparison *c, aj_kernel **kernel, aj_backend_check *row,
                         aj_error *error) {
    aj_check *check = c->check;
    if (!time_again(check, *kernel, row, error))
        return false;
    bool is_compiled = *row->compiler;
    check->slowness = fmin(check->slowness, is_compiled ? 1 : 2);
    double seconds = row->run_seconds / (double)row->paths;
    if (!check->runner || seconds < c->best_seconds) {
        aj_kernel *loser = check->runner;
        check->runner = *kernel;
        *kernel = loser;
        c->best_seconds = seconds;
    }
    return true;
}

/* What goes wrong in a backend is a finding. Only what stops everything fails the check. */
static bool report_failure(aj_check *check, aj_backend_check *row, const aj_error *error) {
    row->verdict = AJ_CHECK_FAILED;
    row->reason = aj_check_text(check, "%s", error->message);
    return error->status != AJ_NO_MEMORY && error->status != AJ_CANCELLED;
}

static bool try_backend(comparison *c, const aj_backend *backend, aj_backend_check *row,
                        aj_error *error) {
    aj_check *check = c->check;
    aj_probe probe = backend->probe(check->compile.device);
    if (!probe.available) {
        row->verdict = AJ_CHECK_SKIPPED;
        row->reason = aj_check_text(check, "%s", probe.detail);
        return true;
    }
    bool is_slow = backend->is_gpu && !probe.discrete;
    reference *known = is_slow ? &c->brief : &c->full;
    aj_compile_options options = check->compile;
    options.precision = backend->has_fp32 ? options.precision : AJ_FP64;
    aj_kernel *kernel = aj_compile_on(backend, check->tape, &options, error);
    aj_result *result = kernel ? aj_check_sample(check, kernel, known->paths, 0, error) : NULL;
    bool ok = result || report_failure(check, row, error);
    if (result) {
        note_run(check, result, row);
        ok = fill_reference(c, known, row->precision, error);
        if (ok)
            judge(check, known, result, row);
        bool may_run_bumps =
            row->verdict == AJ_CHECK_PASSED && row->precision == AJ_FP64 && !is_slow;
        if (ok && may_run_bumps)
            ok = offer_runner(c, &kernel, row, error) || report_failure(check, row, error);
    }
    aj_result_free(result);
    aj_kernel_free(kernel);
    return ok;
}

/* Three paths past a power of two, so that the last vector and the last chunk are ragged. */
static uint64_t path_count(const comparison *c, double budget) {
    uint64_t most = c->check->is_random ? 1 << 16 : 64;
    uint64_t paths = aj_paths_of_one_run(budget, c->oracle, 16, most) + 3;
    return c->check->paths && c->check->paths < paths ? c->check->paths : paths;
}

static bool consult_oracle(comparison *c, const aj_backend *oracle, aj_backend_check *row,
                           aj_error *error) {
    aj_compile_options exact = c->check->compile;
    exact.precision = AJ_FP64;
    c->oracle = aj_compile_on(oracle, c->check->tape, &exact, error);
    if (!c->oracle)
        return false;
    c->check->compared_training_paths = aj_oracle_training_paths(c->oracle);
    c->full.paths = path_count(c, AJ_ORACLE_BUDGET);
    c->brief.paths = path_count(c, AJ_ORACLE_BUDGET / AJ_ORACLE_SLOWNESS);
    c->full.exact = aj_check_sample(c->check, c->oracle, c->full.paths, 0, error);
    if (!c->full.exact)
        return false;
    note_run(c->check, c->full.exact, row);
    row->reason = "the oracle";
    return true;
}

bool aj_compare_backends(aj_check *check, const aj_backend *const *backends, size_t count,
                         aj_error *error) {
    comparison c = {.check = check};
    check->slowness = AJ_ORACLE_SLOWNESS;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        aj_backend_check row = {.name = backends[i]->name, .difference = NAN, .tolerance = NAN};
        row.reason = row.device = row.compiler = row.worst = "";
        double progress = 0.2 * (double)(i + 1) / (double)count;
        ok = aj_phases_next(&check->phases, progress, error);
        if (ok && i == 0)
            ok = consult_oracle(&c, backends[i], &row, error);
        else if (ok)
            ok = try_backend(&c, backends[i], &row, error);
        ok = ok && (aj_push(&check->backends, row) || aj_fail_memory(error));
    }
    free_reference(&c.full);
    free_reference(&c.brief);
    if (check->runner)
        aj_kernel_free(c.oracle);
    else
        check->runner = c.oracle;
    return ok;
}
