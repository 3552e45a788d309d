/* A condition on inputs alone is the same on every path. If it lies exactly on its boundary, the
 * Greeks are those of one branch, though the least move takes the other: where(abs(a) > 0, f(a), c)
 * has a slope of 0 at a = 0. The review holds each such select on its branch, moves the inputs a
 * little, and sees which outputs then differ from the tape's own. A date moves only forward, and
 * its Greek has the slope of the branch ahead, so there only a gap in the value matters. */
#include "risk/bumping.h"
#include "risk/review/circle.h"
#include "risk/review/review.h"

enum { PATHS = 6, SHRINK = 16 };
static const double NUDGE = 1e-6;

typedef struct study {
    const aj_result *result;
    const aj_program *program;
    aj_program loose, held; /* copies; in the second, each tied select keeps to its branch */
    aj_circle circle;
    double *inputs, *values, *held_values;
    double *gaps; /* by output */
} study;

typedef struct nudge {
    double of_numbers, of_dates;
} nudge;

/* Each input moves by a different share, or a tie between two of them would last. */
static aj_leaves nudged(const study *s, nudge by, const double *draws) {
    const aj_run_info *run = &s->result->info;
    for (size_t i = 0; i < run->kernel->plan.inputs; i++) {
        double size = aj_tape_input_is_date(run->kernel->tape, i) ? by.of_dates : by.of_numbers;
        double share = run->kernel->wanted[i] ? 1 + fmod((double)i * M_SQRT1_2, 1) : 0;
        s->inputs[i] = run->inputs[i] + size * share * aj_scale_in_run(run, i);
    }
    return (aj_leaves){s->inputs, draws};
}

/* ---- Which selects are tied ---- */

static aj_id condition_of(const aj_program *program, aj_id select) {
    return aj_operands(program, &program->nodes.items[select])[0];
}

/* A piecewise() whose condition changes sign there has a kink, like that of max(), and either slope
 * will do. That is not so if its other branch has no value there. */
static bool is_plain_kink(const study *s, aj_id select, const double *below, const double *above) {
    const aj_node *node = &s->program->nodes.items[select];
    const aj_id *operands = aj_operands(s->program, node);
    bool crosses = (below[operands[0]] > 0) != (above[operands[0]] > 0);
    return node->flags & AJ_CONTINUOUS && crosses && isfinite(s->values[operands[1]]);
}

static bool drop_plain_kinks(const study *s, aj_ids *ties, aj_arena *arena) {
    double *below = aj_arena_array(arena, s->program->nodes.count, double), *above = s->held_values;
    if (!below)
        return false;
    aj_program_evaluate(s->program, nudged(s, (nudge){-NUDGE, -NUDGE}, s->circle.draws), below);
    aj_program_evaluate(s->program, nudged(s, (nudge){NUDGE, NUDGE}, s->circle.draws), above);
    size_t kept = 0;
    for (size_t t = 0; t < ties->count; t++)
        if (!is_plain_kink(s, ties->items[t], below, above))
            ties->items[kept++] = ties->items[t];
    ties->count = kept;
    return true;
}

static bool list_ties(const study *s, aj_ids *ties, aj_arena *arena) {
    const aj_ids *guards = &s->result->info.kernel->guards;
    aj_program_evaluate(s->program, nudged(s, (nudge){0}, aj_circle_draws(&s->circle, 0)),
                        s->values);
    for (size_t g = 0; g < guards->count; g++)
        if (s->values[condition_of(s->program, guards->items[g])] == 0 &&
            !aj_push(ties, guards->items[g]))
            return false;
    return !ties->count || drop_plain_kinks(s, ties, arena);
}

/* ---- Which outputs they decide ---- */

/* A solve searches by its own copy of the equations, in which no select is held. So the Newton
 * steps that follow it, which otherwise only carry derivatives, are made to move the solution. */
static void take_newton_steps(aj_program *program) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        aj_node *node = &program->nodes.items[i];
        aj_id *operands = program->operands.items + node->first;
        if (node->op != AJ_OP_ATTACH || program->nodes.items[operands[2]].op != AJ_OP_SOLUTION)
            continue;
        aj_id start = operands[0];
        operands[0] = operands[2];
        operands[2] = start;
        node->op = AJ_OP_FMA;
    }
}

static void hold(aj_program *program, aj_id select) {
    aj_id *operands = program->operands.items + program->nodes.items[select].first;
    operands[1] = operands[2];
}

/* A select in a solve stands again in each Newton step, as part of a rule, on the same condition.
 */
static bool hold_ties(study *s, const aj_ids *ties, aj_arena *arena) {
    bool *is_tied = aj_arena_array(arena, s->program->nodes.count, bool);
    if (!is_tied || !aj_program_copy(s->program, &s->loose))
        return false;
    take_newton_steps(&s->loose);
    if (!aj_program_copy(&s->loose, &s->held))
        return false;
    for (size_t t = 0; t < ties->count; t++) {
        hold(&s->held, ties->items[t]);
        is_tied[condition_of(s->program, ties->items[t])] = true;
    }
    for (aj_id i = 0; i < s->held.nodes.count; i++) {
        const aj_node *node = &s->held.nodes.items[i];
        if (node->op == AJ_OP_SELECT && node->flags & AJ_IN_RULE &&
            is_tied[condition_of(&s->held, i)])
            hold(&s->held, i);
    }
    return true;
}

static void evaluate_both(const study *s, nudge by, const double *draws) {
    aj_leaves leaves = nudged(s, by, draws);
    aj_program_evaluate(&s->loose, leaves, s->values);
    aj_program_evaluate(&s->held, leaves, s->held_values);
}

/* What is beyond rounding. A NaN, from a nudge out of the domain, gives 0. */
static double gap_of(const study *s, size_t output) {
    aj_id node = s->program->results.items[output];
    return fmax(fabs(s->values[node] - s->held_values[node]) - 1e-14 * fabs(s->values[node]), 0);
}

/* A gap in the value does not shrink with the nudge, and one in the slope shrinks in proportion.
 * One that shrinks faster is in the curvature, and leaves the Greeks right. */
static void compare(const study *s, nudge by, const double *draws, aj_concern *concern) {
    size_t outputs = s->program->results.count;
    evaluate_both(s, by, draws);
    for (size_t o = 0; o < outputs; o++)
        s->gaps[o] = gap_of(s, o);
    evaluate_both(s, (nudge){by.of_numbers / SHRINK, by.of_dates / SHRINK}, draws);
    double least_share = by.of_dates ? 0.5 : 0.25 / SHRINK;
    for (size_t o = 0; o < outputs; o++)
        if (aj_kernel_has_greeks(s->result->info.kernel, o) &&
            gap_of(s, o) > least_share * s->gaps[o])
            aj_concern_add(concern, o, AJ_NOT_FOUND);
}

static void describe(const study *s, aj_ids *ties, aj_concern *concern) {
    for (int path = 0; path < (s->circle.tape->draws.count ? PATHS : 1); path++) {
        const double *draws = aj_circle_draws(&s->circle, 2 * M_PI * path / PATHS);
        compare(s, (nudge){.of_numbers = NUDGE}, draws, concern);
        compare(s, (nudge){.of_numbers = -NUDGE}, draws, concern);
        if (s->circle.tape->dates.count)
            compare(s, (nudge){.of_dates = NUDGE}, draws, concern);
    }
    concern->site = s->program->nodes.items[ties->items[0]].site;
    for (size_t t = 0; t < ties->count; t++)
        ties->items[t] = condition_of(s->program, ties->items[t]);
    aj_concern_inputs_of(concern, s->result->info.kernel, ties);
}

static bool find_ties(const aj_result *result, aj_concern *concern, aj_arena *arena) {
    const aj_tape *tape = result->info.kernel->tape;
    study s = {.result = result,
               .program = &tape->program,
               .circle = aj_circle_make(tape, 0, 2, arena),
               .inputs = aj_arena_array(arena, tape->inputs.count, double),
               .values = aj_arena_array(arena, tape->program.nodes.count, double),
               .held_values = aj_arena_array(arena, tape->program.nodes.count, double),
               .gaps = aj_arena_array(arena, tape->outputs.count, double)};
    aj_ids ties = {0};
    bool ok = !arena->failed && list_ties(&s, &ties, arena) &&
              (!ties.count || hold_ties(&s, &ties, arena));
    if (ok && ties.count)
        describe(&s, &ties, concern);
    aj_program_free(&s.loose);
    aj_program_free(&s.held);
    free(ties.items);
    return ok;
}

bool aj_review_ties(aj_result *result) {
    if (!result->info.kernel->guards.count || !result->info.kernel->info.greek_count)
        return true;
    aj_concern concern = {.kind = "jump", .figures = "Greeks"};
    aj_arena arena = {0};
    concern.failed |= !find_ties(result, &concern, &arena);
    aj_arena_free(&arena);
    return aj_result_warn(result, &concern,
                          "may be wrong: this condition lies exactly on its boundary, so they are "
                          "those of one branch, and the least move takes the other. Move the input "
                          "off the boundary, or write one formula that holds on both sides");
}
