/* Every Greek against bumps, one input at a time. A payoff with jump terms is bumped twice: with
 * its hard conditions held, for the pathwise terms, and then as it is, for the whole Greeks. */
#include "conformance/bumper.h"
#include "conformance/held.h"
#include "conformance/verdict.h"
#include "conformance/whole.h"

typedef struct stage {
    aj_check *check;
    size_t outputs, inputs; /* how many get Greeks, and how many are bumped */
    aj_bumper pathwise;
    bool *has_jump_term; /* by output, for the current input */
    /* These stay zeroed unless there are conditions to hold. */
    aj_held held;
    aj_result *held_result;
    aj_bumper whole;
} stage;

/* ---- Verdicts ---- */

/* Whether the output ignores the input, as most trades of a book ignore most inputs. With a kink
 * between them, a 0 may only mean that no path took the other branch. */
static bool is_plainly_zero(const aj_bump_ladder *ladder) {
    bool is_zero =
        ladder->summary.greek.value == 0 && ladder->summary.bump_count && !ladder->is_kinked;
    for (size_t k = 0; k < ladder->summary.bump_count; k++)
        is_zero &= ladder->bumps[k].slope == 0 && ladder->bumps[k].difference.error == 0;
    return is_zero;
}

/* Concludes where the bumps have nothing to say, and returns whether it did. */
static bool judge_without_bumps(aj_bump_ladder *ladder) {
    bool is_finite = isfinite(ladder->summary.greek.value);
    if (!is_finite)
        aj_conclude(ladder, AJ_CHECK_FAILED, 0, "the Greek is not finite");
    else if (!ladder->summary.bump_count)
        aj_conclude(ladder, AJ_CHECK_SKIPPED, 0,
                    "the input cannot move alone without leaving its domain");
    return !is_finite || !ladder->summary.bump_count;
}

/* The bumps judged the sum of mirrored Greeks, but each is reported as itself. */
static bool keep(aj_check *check, const aj_bump_ladder *ladder) {
    aj_greek_check summary = ladder->summary;
    aj_bump *bumps = aj_arena_copy(&check->arena, ladder->bumps, summary.bump_count, sizeof *bumps);
    summary.greek = aj_result_greek_at(check->result, summary.output, summary.input);
    for (size_t k = 0; bumps && summary.mirror != AJ_NOT_FOUND && k < summary.bump_count; k++)
        bumps[k].slope -= aj_result_greek_at(check->result, summary.output, summary.mirror).value;
    return bumps && aj_push(&check->greeks, (aj_checked_greek){summary, bumps});
}

static bool keep_verdict(stage *s, size_t output) {
    aj_bump_ladder *pathwise = &s->pathwise.ladders[output];
    if (!s->has_jump_term[output] && is_plainly_zero(pathwise)) {
        s->check->info.zero_greeks++;
        return true;
    }
    if (!judge_without_bumps(pathwise))
        aj_judge_pathwise(pathwise, s->check, &s->pathwise.finder);
    if (!s->has_jump_term[output])
        return keep(s->check, pathwise);
    aj_bump_ladder *whole = &s->whole.ladders[output];
    if (!judge_without_bumps(whole))
        aj_judge_whole(whole, pathwise, s->check, &s->whole.finder, s->held.takes_on_trust);
    return keep(s->check, whole);
}

/* ---- Inputs ---- */

/* A held branch may be undefined past its condition, as that of where(v > 0, sqrt(v), 0) is. No
 * held bump then fits, and each output is judged whole. */
static bool bump_whole(stage *s, size_t input, aj_error *error) {
    size_t outputs = aj_tape_outputs(s->check->tape);
    if (s->pathwise.ladders[0].summary.bump_count)
        aj_find_jump_terms(&s->held, s->check, input, s->has_jump_term);
    else
        memset(s->has_jump_term, true, outputs * sizeof *s->has_jump_term);
    return !memchr(s->has_jump_term, true, outputs) ||
           aj_bumper_run(&s->whole, input, s->has_jump_term, error);
}

static bool skip_for_mirror(aj_check *check, size_t output, size_t input) {
    size_t mirror = check->mirrors[input];
    aj_bump_ladder ladder = {.summary = {.output = output, .input = input, .mirror = mirror}};
    aj_conclude(&ladder, AJ_CHECK_SKIPPED, 0,
                "the input moves only with its mirror, whose Greek was not asked for");
    return keep(check, &ladder);
}

static bool bump_input(stage *s, size_t input, aj_error *error) {
    aj_check *check = s->check;
    if (!check->is_read[input]) {
        check->info.zero_greeks += s->outputs;
        return true;
    }
    size_t mirror = check->mirrors[input];
    bool is_skipped = mirror != AJ_NOT_FOUND && !check->runner->wanted[mirror];
    bool ok = is_skipped || (aj_bumper_run(&s->pathwise, input, NULL, error) &&
                             (!s->held.kernel || bump_whole(s, input, error)));
    for (size_t o = 0; ok && o < aj_tape_outputs(check->tape); o++)
        if (aj_kernel_has_greeks(check->runner, o))
            ok = (is_skipped ? skip_for_mirror(check, o, input) : keep_verdict(s, o)) ||
                 aj_fail_memory(error);
    return ok;
}

static int by_output(const void *left, const void *right) {
    const aj_greek_check *a = left, *b = right;
    if (a->output != b->output)
        return a->output < b->output ? -1 : 1;
    return (a->input > b->input) - (a->input < b->input);
}

static bool bump_inputs(stage *s, aj_error *error) {
    aj_check *check = s->check;
    const aj_kernel_info *kernel = aj_kernel_about(check->runner);
    double stage_share = aj_asks_for_gammas(check) ? 0.35 : 0.7;
    bool ok = true;
    for (size_t g = 0; ok && g < kernel->greek_count; g++) {
        double share = (double)(g + 1) / (double)kernel->greek_count;
        ok = aj_phases_next(&check->phases, 0.25 + stage_share * share, error) &&
             bump_input(s, kernel->greeks[g], error);
    }
    if (check->greeks.count)
        qsort(check->greeks.items, check->greeks.count, sizeof *check->greeks.items, by_output);
    return ok;
}

/* ---- The stage ---- */

/* Of the run at the centre, and one round for each input. */
static double bumping_work(const stage *s, const aj_kernel *kernel, const aj_ladder_kind *kind,
                           uint64_t paths) {
    double runs = (double)(aj_round_scenarios(kind) * s->inputs) + 1;
    return runs * aj_run_work(kernel, paths, aj_round_batches(paths));
}

static double stage_work(const void *context, uint64_t paths) {
    const stage *s = context;
    const aj_kernel *runner = s->check->runner;
    if (!s->held.kernel)
        return bumping_work(s, runner, &aj_pathwise_ladder, paths);
    return bumping_work(s, s->held.kernel, &aj_pathwise_ladder, paths) +
           bumping_work(s, runner, &aj_whole_ladder, paths);
}

static uint64_t path_count(const stage *s) {
    const aj_check *check = s->check;
    if (check->paths)
        return check->paths;
    double budget = AJ_BUMP_BUDGET / check->slowness;
    uint64_t fewest = aj_fewest_paths(check, 256);
    return check->is_random ? aj_paths_within(budget, stage_work, s, fewest, 1 << 20) : 64;
}

static bool run_centre(aj_check *check, const aj_kernel *kernel, double progress,
                       aj_result **result, aj_error *error) {
    if (aj_phases_next(&check->phases, progress, error))
        *result = aj_check_replay(check, kernel, check->run.paths, error);
    return *result;
}

static bool open_bumpers(stage *s, aj_error *error) {
    aj_check *check = s->check;
    if (!s->held.kernel)
        return run_centre(check, check->runner, 0.25, &check->result, error) &&
               aj_bumper_open(&s->pathwise, check, &aj_pathwise_ladder, check->result, error);
    return run_centre(check, check->runner, 0.23, &check->result, error) &&
           run_centre(check, s->held.kernel, 0.25, &s->held_result, error) &&
           aj_bumper_open(&s->pathwise, check, &aj_pathwise_ladder, s->held_result, error) &&
           aj_bumper_open(&s->whole, check, &aj_whole_ladder, check->result, error);
}

static bool open_stage(stage *s, aj_error *error) {
    aj_check *check = s->check;
    s->has_jump_term = calloc(aj_tape_outputs(check->tape), sizeof *s->has_jump_term);
    if (!s->has_jump_term)
        return aj_fail_memory(error);
    if (aj_has_conditions_to_hold(check) && !aj_held_open(&s->held, check, error))
        return false;
    check->run.paths = path_count(s);
    return open_bumpers(s, error);
}

bool aj_bump_greeks(aj_check *check, aj_error *error) {
    stage s = {check, aj_outputs_with_greeks(check), .inputs = aj_bumped_inputs(check)};
    bool ok = open_stage(&s, error) && bump_inputs(&s, error);
    aj_bumper_close(&s.pathwise);
    aj_bumper_close(&s.whole);
    aj_result_free(s.held_result);
    aj_held_close(&s.held);
    free(s.has_jump_term);
    return ok;
}
