/* Checking an op's derivatives on the oracle. */
#include "codegen/passes/differentiate.h"
#include "conformance/ops/checked_op.h"
#include "conformance/ops/ladder.h"

typedef struct bench {
    aj_checked_op *checked;
    aj_kernel *bare, *tangents;
    size_t row, width; /* figures per output, and in all */
    const double *point;
    /* Figures at the point: with rules, without, and with a tangent output for every slope. */
    double *centre, *expansion, *second;
    /* The input being bumped, what moves with it, and the figures on each rung. */
    size_t input;
    double *direction, *moved, *up, *down;
    double steps[AJ_RUNGS];
    bool settled; /* some bump has confirmed some slope */
    aj_arena arena;
} bench;

/* The figures are NaN where the run fails. */
static bool run(bench *b, const aj_kernel *kernel, const double *point, double *figures,
                size_t count) {
    aj_error why;
    if (kernel && aj_run_at_point(kernel, point, figures, &why))
        return true;
    b->arena.failed |= kernel && why.status == AJ_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        figures[i] = NAN;
    return false;
}

static bool run_moved(bench *b, double step, double *figures) {
    for (size_t i = 0; i < b->checked->inputs; i++)
        b->moved[i] = b->point[i] + step * b->direction[i];
    return run(b, b->checked->oracle, b->moved, figures, b->width);
}

/* Steps are powers of two, which a point takes almost exactly. Returns whether the last fits. */
static bool climb(bench *b) {
    double x = fabs(b->point[b->input]), scale = x == 0 ? 1 : fmax(x, fmin(1, 100 * x));
    double step = ldexp(1, ilogb(scale) - 4);
    bool inside = false;
    for (size_t k = 0; k < AJ_RUNGS; k++) {
        b->steps[k] = step;
        inside = run_moved(b, step, b->up + k * b->width);
        inside &= run_moved(b, -step, b->down + k * b->width);
        step /= AJ_RUNG_RATIO;
    }
    return inside;
}

/* Where an input cannot move alone, as in a symmetric matrix, `into_domain` says what follows it.
 */
static void bump_input(bench *b, const double *sampled) {
    const aj_op *op = b->checked->finding.op;
    size_t n = b->checked->inputs;
    memset(b->direction, 0, n * sizeof *b->direction);
    b->direction[b->input] = 1;
    if (climb(b) || !op->into_domain)
        return;
    const double shift = 0x1p-10;
    memcpy(b->direction, sampled, n * sizeof *sampled);
    b->direction[b->input] += shift;
    op->into_domain(b->direction, n, op->data);
    for (size_t i = 0; i < n; i++)
        b->direction[i] = (b->direction[i] - b->point[i]) / shift;
    climb(b);
}

/* From one output's value and slopes. */
static double along(const bench *b, const double *figures) {
    double slope = 0;
    for (size_t i = 0; i < b->checked->inputs; i++)
        slope += b->direction[i] == 0 ? 0 : b->direction[i] * figures[1 + i];
    return slope;
}

/* What cancelled inside the op is unknown, so allow for numbers as large as the arguments. */
static aj_difference_ladder ladder_of(const bench *b, size_t figure) {
    aj_difference_ladder ladder = {.centre = b->centre[figure]};
    ladder.size = fmax(aj_figures_size(b->point, b->checked->inputs),
                       aj_figures_size(b->centre + figure / b->row * b->row, b->row));
    for (size_t k = 0; k < AJ_RUNGS; k++) {
        ladder.step[k] = b->steps[k];
        ladder.up[k] = b->up[k * b->width + figure];
        ladder.down[k] = b->down[k * b->width + figure];
    }
    return ladder;
}

static void show(bench *b, size_t output) {
    aj_op_finding *finding = &b->checked->finding;
    aj_difference_ladder ladder = ladder_of(b, output * b->row);
    finding->point = aj_checked_op_describe(b->checked, b->point);
    finding->argument = aj_tape_input_name(b->checked->tape, b->input);
    finding->value = ladder.centre;
    finding->adjoint = along(b, b->centre + output * b->row);
    finding->bump = aj_estimate_slope(&ladder).slope;
}

/* "<ours> of f by x is 1, but <theirs> gives 2, at x = 3" */
static void refute(bench *b, size_t output, const char *ours, double claimed, const char *theirs,
                   double found) {
    aj_checked_op *checked = b->checked;
    if (aj_checked_op_judge(
            checked, AJ_OP_WRONG, "%s of %s by %s is %.9g, but %s gives %.9g, at %s", ours,
            aj_tape_output_name(checked->tape, output), aj_tape_input_name(checked->tape, b->input),
            claimed, theirs, found, aj_checked_op_describe(checked, b->point)))
        show(b, output);
}

/* This sees errors too small for the bump alone. But an expansion's own derivative may be the poor
 * one, as with an iteration, so the bump must take its side. */
static void check_rule(bench *b, size_t output, aj_difference_ladder ladder) {
    double rule = along(b, b->centre + output * b->row),
           expansion = along(b, b->expansion + output * b->row);
    double gap = fabs(rule - expansion);
    ladder.size = fabs(ladder.centre);
    aj_slope_estimate bump = aj_estimate_slope(&ladder);
    if (expansion != 0 && gap > 1e-6 * fabs(expansion) &&
        gap > 100 * (fabs(bump.slope - expansion) + bump.error))
        refute(b, output, "the rule for the slope", rule, "the expansion", expansion);
}

static const double *tangent_figures(const bench *b, size_t output, size_t input) {
    return b->second + (b->checked->outputs * (1 + input) + output) * b->row;
}

static void check_tangent(bench *b, size_t output) {
    const double *figures = b->centre + output * b->row;
    double tangent = *tangent_figures(b, output, b->input), adjoint = figures[1 + b->input];
    if (!isnan(tangent) && !aj_figures_alike(tangent, adjoint, aj_figures_size(figures, b->row)))
        refute(b, output, "the tangent", tangent, "the adjoint", adjoint);
}

static void check_second_order(bench *b, size_t output) {
    for (size_t i = 0; i < b->checked->inputs; i++) {
        const double *figures = tangent_figures(b, output, i);
        aj_difference_ladder ladder = ladder_of(b, output * b->row + 1 + i);
        double second = along(b, figures);
        if (isnan(*figures) || aj_judge_slope(&ladder, second) != AJ_OP_WRONG)
            continue;
        char ours[200];
        aj_format(ours, sizeof ours, "the second derivative, through %s,",
                  aj_tape_input_name(b->checked->tape, i));
        refute(b, output, ours, second, "a bump", aj_estimate_slope(&ladder).slope);
    }
}

static void check_output(bench *b, size_t output) {
    aj_checked_op *checked = b->checked;
    aj_difference_ladder ladder = ladder_of(b, output * b->row);
    double adjoint = along(b, b->centre + output * b->row);
    aj_op_verdict verdict = aj_judge_slope(&ladder, adjoint);
    b->settled |= verdict != AJ_OP_UNTESTED;
    if (verdict == AJ_OP_WRONG)
        refute(b, output, "the slope", adjoint, "a bump", aj_estimate_slope(&ladder).slope);
    if (verdict == AJ_OP_KINKED)
        aj_checked_op_judge(checked, verdict, "the slope by %s differs on the two sides of %s",
                            aj_tape_input_name(checked->tape, b->input),
                            aj_checked_op_describe(checked, b->point));
    if (verdict != AJ_OP_RIGHT)
        return;
    check_rule(b, output, ladder);
    check_tangent(b, output);
    check_second_order(b, output);
}

static void check_point(bench *b, size_t number) {
    aj_checked_op *checked = b->checked;
    b->point = checked->points + number * checked->inputs;
    run(b, checked->oracle, b->point, b->centre, b->width);
    run(b, b->bare, b->point, b->expansion, b->width);
    run(b, b->tangents, b->point, b->second, b->width * b->row);
    if (!checked->inputs)
        checked->finding.value = b->centre[0];
    for (b->input = 0; b->input < checked->inputs && checked->finding.verdict != AJ_OP_WRONG;
         b->input++) {
        bump_input(b, checked->sampled + number * checked->inputs);
        if (!number && !b->input)
            show(b, 0);
        for (size_t output = 0; output < checked->outputs; output++)
            check_output(b, output);
    }
}

static aj_kernel *compile_tangents(bench *b, aj_error *error) {
    size_t n = b->checked->inputs, *inputs = aj_arena_array(&b->arena, n, size_t);
    if (!inputs) {
        aj_fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < n; i++)
        inputs[i] = i;
    aj_tape *tape = aj_tape_with_tangents(b->checked->tape, inputs, n, error);
    aj_kernel *kernel = tape ? aj_compile_unhoisted(tape, "scalar", 0, error) : NULL;
    aj_tape_free(tape);
    return kernel;
}

static bool set_up(bench *b, bool second_order, aj_error *error) {
    b->row = 1 + b->checked->inputs;
    b->width = b->checked->outputs * b->row;
    b->centre = aj_arena_array(&b->arena, b->width, double);
    b->expansion = aj_arena_array(&b->arena, b->width, double);
    b->second = aj_arena_array(&b->arena, b->width * b->row, double);
    b->direction = aj_arena_array(&b->arena, b->row, double);
    b->moved = aj_arena_array(&b->arena, b->row, double);
    b->up = aj_arena_array(&b->arena, AJ_RUNGS * b->width, double);
    b->down = aj_arena_array(&b->arena, AJ_RUNGS * b->width, double);
    if (b->arena.failed)
        return aj_fail_memory(error);
    b->bare = aj_compile_unhoisted(b->checked->bare, "scalar", 0, error);
    if (!b->bare || !second_order)
        return b->bare;
    b->tangents = compile_tangents(b, error);
    return b->tangents;
}

bool aj_check_derivatives(aj_checked_op *checked, bool second_order, aj_error *error) {
    bench b = {.checked = checked, .settled = !checked->inputs};
    bool ok = set_up(&b, second_order, error);
    for (size_t p = 0; ok && p < checked->finding.points && checked->finding.verdict != AJ_OP_WRONG;
         p++)
        check_point(&b, p);
    if (!b.settled)
        aj_checked_op_judge(checked, AJ_OP_UNTESTED, "no bump stayed in its domain and settled");
    ok = ok && (!b.arena.failed || aj_fail_memory(error));
    aj_kernel_free(b.bare);
    aj_kernel_free(b.tangents);
    aj_arena_free(&b.arena);
    return ok;
}
