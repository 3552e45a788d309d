/* Each gamma that aj_risk_run gives, against second differences, one pair of inputs at a time. */
#include "conformance/stencil.h"

enum { TYPICAL_RUNS = 40 }; /* for the differences of one pair */

typedef struct stage {
    aj_check *check;
    aj_stencil stencil;
    bool *is_unreliable; /* by output */
} stage;

/* ---- Verdicts ---- */

/* Mirrored inputs move together, so the differences measure the sum of their gammas. */
static aj_estimate joint_gamma(const aj_check *check, size_t output, size_t by, size_t input) {
    size_t bys[] = {by, check->mirrors[by]}, inputs[] = {input, check->mirrors[input]};
    aj_estimate sum = {0, 0};
    for (size_t b = 0; b < 2 && bys[b] != AJ_NOT_FOUND; b++)
        for (size_t i = 0; i < 2 && inputs[i] != AJ_NOT_FOUND; i++) {
            aj_estimate gamma = aj_risk_gamma(check->risk, AJ_BASE, output, bys[b], inputs[i]);
            sum.value += gamma.value;
            sum.error += gamma.error;
        }
    return sum;
}

/* With a kink between them, a 0 may only mean that no path crossed it. */
static bool is_plainly_zero(const aj_check *check, const aj_curvature *c) {
    const aj_gamma_check *of = &c->summary;
    bool is_always_zero = aj_risk_gamma_is_zero(check->risk, of->output, of->by, of->input);
    bool is_zero = of->gamma.value == 0 && c->count >= AJ_FEWEST_DIFFERENCES &&
                   (is_always_zero || (c->is_nested && !c->is_unreliable));
    for (size_t k = 0; k < c->count; k++)
        is_zero &= fabs(c->differences[k].estimate.value) <= c->differences[k].rounding;
    return is_zero;
}

static const char *reason_to_skip(const aj_check *check, const aj_curvature *c) {
    size_t by = check->mirrors[c->summary.by], input = check->mirrors[c->summary.input];
    if (c->count < AJ_FEWEST_DIFFERENCES)
        return "an input cannot move without leaving its domain";
    if ((by != AJ_NOT_FOUND && !check->has_gammas[by]) ||
        (input != AJ_NOT_FOUND && !check->runner->wanted[input]))
        return "an input moves only with its mirror, whose gamma was not asked for";
    return NULL;
}

static void judge(aj_check *check, aj_curvature *c) {
    aj_gamma_check *summary = &c->summary;
    aj_estimate own = summary->gamma;
    aj_estimate joint = joint_gamma(check, summary->output, summary->by, summary->input);
    summary->reason = reason_to_skip(check, c);
    if (summary->reason) {
        summary->verdict = AJ_CHECK_SKIPPED;
    } else if (!isfinite(joint.value)) {
        summary->verdict = AJ_CHECK_FAILED;
        summary->reason = "the gamma is not finite";
    } else {
        summary->gamma = joint;
        aj_judge_curvature(c, check);
        summary->gamma = own;
        summary->second_difference.value += own.value - joint.value;
    }
}

static bool keep_verdict(const stage *s, size_t output, size_t by, size_t input) {
    aj_check *check = s->check;
    aj_curvature *c = &s->stencil.curvatures[output];
    c->summary = (aj_gamma_check){.output = output,
                                  .by = by,
                                  .input = input,
                                  .gamma = aj_risk_gamma(check->risk, AJ_BASE, output, by, input),
                                  .method = aj_risk_gamma_method(check->risk, output, by),
                                  .second_difference = {NAN, NAN},
                                  .by_step = NAN,
                                  .input_step = NAN,
                                  .tolerance = NAN};
    c->is_nested = strcmp(c->summary.method, "nested") == 0;
    c->is_random = aj_is_estimated(check->runner, output);
    c->is_unreliable = s->is_unreliable[output];
    if (is_plainly_zero(check, c)) {
        check->info.zero_gammas++;
        return true;
    }
    judge(check, c);
    return aj_push(&check->gammas, c->summary);
}

/* ---- Pairs of inputs ---- */

static bool check_pair(stage *s, size_t by, size_t input, aj_error *error) {
    aj_check *check = s->check;
    if (!check->is_read[by] || !check->is_read[input]) {
        check->info.zero_gammas += aj_outputs_with_greeks(check);
        return true;
    }
    bool ok = aj_stencil_run(&s->stencil, by, input, check->info.gamma_paths, error);
    for (size_t o = 0; ok && o < aj_tape_outputs(check->tape); o++)
        if (aj_kernel_has_greeks(check->runner, o))
            ok = keep_verdict(s, o, by, input) || aj_fail_memory(error);
    return ok;
}

static int by_output(const void *left, const void *right) {
    const aj_gamma_check *a = left, *b = right;
    if (a->output != b->output)
        return a->output < b->output ? -1 : 1;
    if (a->by != b->by)
        return a->by < b->by ? -1 : 1;
    return (a->input > b->input) - (a->input < b->input);
}

static bool check_pairs(stage *s, aj_error *error) {
    aj_check *check = s->check;
    const aj_kernel_info *kernel = aj_kernel_about(check->runner);
    const aj_risk_info *risk = aj_risk_about(check->risk);
    size_t pairs = risk->gamma_count * kernel->greek_count;
    bool ok = true;
    for (size_t p = 0; ok && p < pairs; p++) {
        size_t by = risk->gammas[p / kernel->greek_count];
        double share = (double)(p + 1) / (double)pairs;
        ok = aj_phases_next(&check->phases, 0.65 + 0.3 * share, error) &&
             check_pair(s, by, kernel->greeks[p % kernel->greek_count], error);
    }
    if (check->gammas.count)
        qsort(check->gammas.items, check->gammas.count, sizeof *check->gammas.items, by_output);
    return ok;
}

/* ---- The stage ---- */

static double stage_work(const void *context, uint64_t paths) {
    const aj_check *check = context;
    size_t bys = 0;
    for (size_t i = 0; i < aj_tape_inputs(check->tape); i++)
        bys += check->has_gammas[i] && check->is_read[i];
    double differences =
        TYPICAL_RUNS * (double)aj_bumped_inputs(check) * aj_run_work(check->plain, paths, 0);
    return (double)bys * (differences + 2 * aj_run_work(check->runner, paths, 0));
}

static uint64_t path_count(const aj_check *check) {
    uint64_t paths = check->run.paths;
    double budget = AJ_BUMP_BUDGET / check->slowness;
    uint64_t fewest = aj_smaller(paths, aj_fewest_paths(check, 256));
    return check->paths ? paths : aj_paths_within(budget, stage_work, check, fewest, paths);
}

static bool run_gammas(aj_check *check, const aj_check_options *options, aj_error *error) {
    aj_run_options run = check->run;
    run.paths = check->info.gamma_paths = path_count(check);
    aj_risk_options request = aj_risk_defaults();
    request.run = &run;
    request.gammas = options->gammas;
    request.gamma_count = options->gamma_count;
    if (aj_phases_next(&check->phases, 0.65, error))
        check->risk = aj_risk_run(check->runner, &request, error);
    return check->risk;
}

static bool mark_unreliable(stage *s, aj_error *error) {
    s->is_unreliable = calloc(aj_tape_outputs(s->check->tape), sizeof *s->is_unreliable);
    if (!s->is_unreliable)
        return aj_fail_memory(error);
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_risk_warning(s->check->risk, i)); i++)
        for (size_t o = 0; o < warning->output_count; o++)
            s->is_unreliable[warning->outputs[o]] |= strcmp(warning->kind, "unreliable") == 0;
    return true;
}

bool aj_check_gammas(aj_check *check, const aj_check_options *options, aj_error *error) {
    if (!aj_asks_for_gammas(check))
        return true;
    stage s = {.check = check};
    bool ok = run_gammas(check, options, error) && mark_unreliable(&s, error) &&
              aj_stencil_open(&s.stencil, check, error) && check_pairs(&s, error);
    aj_stencil_close(&s.stencil);
    free(s.is_unreliable);
    return ok;
}
