/* No threshold on a figure's size can tell rounding from a small Greek: 1e-20 * x has one. So size
 * only picks the suspects, and each is then held against the rounding in its own arithmetic. */
#include "conformance/jitter.h"
#include "risk/bumping.h"
#include "risk/run/result.h"

#include <adjoin/roundoff.h>

/* Of the largest number in sight, a suspect is at most this share: half of fp64's digits. */
static const double SUSPECT = 0x1p-26;
static const double NARROWEST_BUMP = 0x1p-12; /* as a share of the input */
static const double ROUNDINGS = 8;            /* within which a figure is nothing else */

typedef aj_derivative_place figure;
typedef AJ_VECTOR(figure) figures;

struct aj_roundoff {
    figures found; /* in order */
};

typedef struct search {
    const aj_result *result;
    const aj_risk *risk; /* may be NULL */
    size_t scenario;
    const aj_kernel *kernel;
    double largest_suspect;
    figures suspects;
    figures *found;
} search;

static int in_order(const void *left, const void *right) {
    const figure *a = left, *b = right;
    if (a->output != b->output)
        return a->output < b->output ? -1 : 1;
    if (a->by != b->by)
        return a->by < b->by ? -1 : 1;
    return (a->input > b->input) - (a->input < b->input);
}

static figure greek_at(const search *s, size_t index) {
    aj_pair greek = s->kernel->figures.greeks.items[index];
    return (figure){greek.result, AJ_NOT_FOUND, greek.input};
}

static aj_pair pair_of(size_t output, size_t input) {
    return (aj_pair){(aj_id)output, (aj_id)input};
}

/* ---- Suspects ---- */

static aj_estimate estimate_of(const search *s, figure f) {
    if (f.by == AJ_NOT_FOUND)
        return aj_result_greek_at(s->result, f.output, f.input);
    return aj_risk_gamma(s->risk, s->scenario, f.output, f.by, f.input);
}

/* With its error, since a Greek that nets to 0 over paths that differ is no rounding. */
static double size_of(const search *s, figure f) {
    aj_estimate estimate = estimate_of(s, f);
    return fabs(estimate.value) + fmax(estimate.error, 0);
}

static double largest_number(const search *s) {
    const aj_kernel *kernel = s->kernel;
    double largest = 1;
    for (size_t i = 0; i < kernel->plan.inputs; i++)
        largest = fmax(largest, fabs(aj_result_about(s->result)->inputs[i]));
    for (size_t o = 0; o < kernel->plan.outputs; o++)
        largest = fmax(largest, fabs(aj_result_value_at(s->result, o).value));
    for (size_t g = 0; g < kernel->figures.greeks.count; g++)
        largest = fmax(largest, size_of(s, greek_at(s, g)));
    return largest;
}

static bool add_if_suspect(search *s, figure f) {
    double size = size_of(s, f);
    return !(size > 0 && size <= s->largest_suspect) || aj_push(&s->suspects, f);
}

/* ---- Their rounding ---- */

/* A staged figure has at least the rounding of the plain kernel's part in it. */
static const aj_run_info *run_to_measure(const search *s) {
    return aj_result_about(s->result->plain ? s->result->plain : s->result);
}

static bool add_greeks_rounding(const search *s, double *roundings, aj_error *error) {
    aj_pairs greeks = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < s->suspects.count; k++) {
        const figure *f = &s->suspects.items[k];
        ok = aj_push(&greeks, pair_of(f->output, f->input)) || aj_fail_memory(error);
    }
    const aj_run_info *run = run_to_measure(s);
    ok = ok && aj_measure_rounding(run->kernel->tape, run, &greeks, roundings, error);
    free(greeks.items);
    return ok;
}

/* A gamma is a Greek of a first derivative, and those outputs follow the tape's own. */
static bool list_derivatives(const search *s, aj_pairs *firsts, aj_pairs *seconds) {
    for (size_t k = 0; k < s->suspects.count; k++) {
        const figure *f = &s->suspects.items[k];
        bool is_new = k == 0 || f->output != f[-1].output;
        if (is_new && !aj_push(firsts, pair_of(f->output, f->by)))
            return false;
        if (!aj_push(seconds, pair_of(s->kernel->plan.outputs + firsts->count - 1, f->input)))
            return false;
    }
    return true;
}

static bool add_gammas_rounding(const search *s, double *roundings, aj_error *error) {
    aj_pairs firsts = {0}, seconds = {0};
    bool ok = list_derivatives(s, &firsts, &seconds) || aj_fail_memory(error);
    const aj_run_info *run = run_to_measure(s);
    aj_tape *tape = ok ? aj_tape_with_derivatives(run->kernel->tape, &firsts, error) : NULL;
    ok = tape && aj_measure_rounding(tape, run, &seconds, roundings, error);
    aj_tape_free(tape);
    free(firsts.items);
    free(seconds.items);
    return ok;
}

/* A bumped gamma also has the rounding of its Greek, over a bump whose size is not known here. The
 * narrowest is assumed, and so only for a gamma that is within its own noise of 0. */
static double share_of_greeks_rounding(const search *s, figure f) {
    aj_estimate gamma = estimate_of(s, f);
    bool is_bumped = strcmp(aj_risk_gamma_method(s->risk, f.output, f.by), "bump") == 0;
    double bump = NARROWEST_BUMP * aj_scale_in_run(aj_result_about(s->result), f.by);
    return is_bumped && fabs(gamma.value) <= 4 * gamma.error ? 1 / bump : 0;
}

static bool measure(const search *s, double *roundings, aj_error *error) {
    if (!add_greeks_rounding(s, roundings, error))
        return false;
    if (s->suspects.items[0].by == AJ_NOT_FOUND)
        return true;
    for (size_t k = 0; k < s->suspects.count; k++)
        roundings[k] *= share_of_greeks_rounding(s, s->suspects.items[k]);
    return add_gammas_rounding(s, roundings, error);
}

/* Empties the suspects. Derivatives past a limit cannot be measured, and stand as they are. */
static bool try_suspects(search *s) {
    if (!s->suspects.count)
        return true;
    aj_error error = {.status = AJ_NO_MEMORY};
    double *roundings = calloc(s->suspects.count, sizeof *roundings);
    bool is_measured = roundings && measure(s, roundings, &error);
    bool ok = is_measured || error.status != AJ_NO_MEMORY;
    for (size_t k = 0; is_measured && ok && k < s->suspects.count; k++)
        if (size_of(s, s->suspects.items[k]) <= ROUNDINGS * roundings[k])
            ok = aj_push(s->found, s->suspects.items[k]);
    free(roundings);
    s->suspects.count = 0;
    return ok;
}

/* ---- The search ---- */

static bool search_greeks(search *s) {
    for (size_t g = 0; g < s->kernel->figures.greeks.count; g++)
        if (!add_if_suspect(s, greek_at(s, g)))
            return false;
    return try_suspects(s);
}

/* Round n takes each output's gammas by its nth input, so a book needs few rounds. */
static bool search_gammas(search *s) {
    for (size_t n = 0;; n++) {
        bool has_any = false;
        for (size_t g = 0; g < s->kernel->figures.greeks.count; g++) {
            figure f = greek_at(s, g);
            f.by = aj_risk_sparse_gamma(s->risk, f.output, n);
            has_any |= f.by != AJ_NOT_FOUND;
            if (f.by != AJ_NOT_FOUND && !add_if_suspect(s, f))
                return false;
        }
        if (!has_any)
            return true;
        if (!try_suspects(s))
            return false;
    }
}

static aj_roundoff *find(search s, aj_error *error) {
    if (!s.result) {
        aj_error_set(error, AJ_INVALID, "there is no such result");
        return NULL;
    }
    aj_roundoff *roundoff = calloc(1, sizeof *roundoff);
    s.kernel = aj_result_about(s.result)->kernel;
    s.largest_suspect = SUSPECT * largest_number(&s);
    s.found = roundoff ? &roundoff->found : NULL;
    bool ok = roundoff && search_greeks(&s) && (!s.risk || search_gammas(&s));
    free(s.suspects.items);
    if (!ok) {
        aj_roundoff_free(roundoff);
        aj_fail_memory(error);
        return NULL;
    }
    if (s.found->count)
        qsort(s.found->items, s.found->count, sizeof(figure), in_order);
    return roundoff;
}

aj_roundoff *aj_result_roundoff(const aj_result *result, aj_error *error) {
    return find((search){.result = result}, error);
}

aj_roundoff *aj_risk_roundoff(const aj_risk *risk, size_t scenario, aj_error *error) {
    return find((search){aj_risk_result(risk, scenario), risk, .scenario = scenario}, error);
}

void aj_roundoff_free(aj_roundoff *roundoff) {
    if (roundoff)
        free(roundoff->found.items);
    free(roundoff);
}

const aj_derivative_place *aj_roundoff_at(const aj_roundoff *roundoff, size_t index) {
    return roundoff && index < roundoff->found.count ? &roundoff->found.items[index] : NULL;
}

bool aj_is_roundoff(const aj_roundoff *roundoff, size_t output, size_t by, size_t input) {
    figure wanted = {output, by, input};
    return aj_roundoff_at(roundoff, 0) &&
           bsearch(&wanted, roundoff->found.items, roundoff->found.count, sizeof wanted, in_order);
}
