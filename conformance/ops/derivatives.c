/* Checking an op's derivatives on the oracle. */
#include "codegen/passes/differentiate.h"
#include "conformance/ops/checked_op.h"
#include "conformance/ops/ladder.h"

typedef struct checker {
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
} checker;

/* The figures are NaN where the run fails. */
static bool run(checker *c, const aj_kernel *kernel, const double *point, double *figures,
                size_t count) {
    aj_error why;
    if (kernel && aj_run_at_point(kernel, point, figures, &why))
        return true;
    c->arena.failed |= kernel && why.status == AJ_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        figures[i] = NAN;
    return false;
}

static bool run_moved(checker *c, double step, double *figures) {
    for (size_t i = 0; i < c->checked->inputs; i++)
        c->moved[i] = c->point[i] + step * c->direction[i];
    return run(c, c->checked->oracle, c->moved, figures, c->width);
}

/* Runs both sides of every rung, and returns whether the finest lies in the domain. Steps are
 * powers of two, so that adding one to the point hardly rounds. */
static bool run_rungs(checker *c) {
    double x = fabs(c->point[c->input]);
    double scale = x == 0 ? 1 : fmax(x, fmin(1, 100 * x));
    double step = ldexp(1, ilogb(scale) - 4);
    bool inside = false;
    for (size_t k = 0; k < AJ_RUNGS; k++) {
        c->steps[k] = step;
        inside = run_moved(c, step, c->up + k * c->width);
        inside &= run_moved(c, -step, c->down + k * c->width);
        step /= AJ_RUNG_RATIO;
    }
    return inside;
}

/* Where an input cannot move alone, as in a symmetric matrix, `into_domain` shows which others must
 * move with it. */
static void bump_input(checker *c, const double *sampled) {
    const aj_op *op = c->checked->finding.op;
    size_t n = c->checked->inputs;
    memset(c->direction, 0, n * sizeof *c->direction);
    c->direction[c->input] = 1;
    if (run_rungs(c) || !op->into_domain)
        return;
    const double shift = 0x1p-10;
    memcpy(c->direction, sampled, n * sizeof *sampled);
    c->direction[c->input] += shift;
    op->into_domain(c->direction, n, op->data);
    for (size_t i = 0; i < n; i++)
        c->direction[i] = (c->direction[i] - c->point[i]) / shift;
    run_rungs(c);
}

/* The slope in the direction of the bump, from one output's row of figures. */
static double along(const checker *c, const double *figures) {
    double slope = 0;
    for (size_t i = 0; i < c->checked->inputs; i++)
        slope += c->direction[i] == 0 ? 0 : c->direction[i] * figures[1 + i];
    return slope;
}

/* What cancelled inside the op is unknown, so allow for numbers as large as the arguments. */
static aj_difference_ladder ladder_of(const checker *c, size_t figure) {
    aj_difference_ladder ladder = {.centre = c->centre[figure]};
    size_t output = figure / c->row;
    double of_arguments = aj_figures_size(c->point, c->checked->inputs);
    double of_figures = aj_figures_size(c->centre + output * c->row, c->row);
    ladder.size = fmax(of_arguments, of_figures);
    for (size_t k = 0; k < AJ_RUNGS; k++) {
        ladder.step[k] = c->steps[k];
        ladder.up[k] = c->up[k * c->width + figure];
        ladder.down[k] = c->down[k * c->width + figure];
    }
    return ladder;
}

/* Makes the current point and input the example that the finding shows. */
static void show(checker *c, size_t output) {
    aj_op_finding *finding = &c->checked->finding;
    aj_difference_ladder ladder = ladder_of(c, output * c->row);
    finding->point = aj_checked_op_describe(c->checked, c->point);
    finding->argument = aj_tape_input_name(c->checked->tape, c->input);
    finding->value = ladder.centre;
    finding->adjoint = along(c, c->centre + output * c->row);
    finding->bump = aj_estimate_slope(&ladder).slope;
}

/* "<ours> of f by x is 1, but <theirs> gives 2, at x = 3" */
static void refute(checker *c, size_t output, const char *ours, double claimed, const char *theirs,
                   double found) {
    aj_checked_op *checked = c->checked;
    if (aj_checked_op_judge(
            checked, AJ_OP_WRONG, "%s of %s by %s is %.9g, but %s gives %.9g, at %s", ours,
            aj_tape_output_name(checked->tape, output), aj_tape_input_name(checked->tape, c->input),
            claimed, theirs, found, aj_checked_op_describe(checked, c->point)))
        show(c, output);
}

/* Comparing a rule with the derivative of the op's expansion finds errors too small for a bump. But
 * the expansion may be the inexact one, as with an iteration, so the bump must agree with it. */
static void check_rule(checker *c, size_t output, aj_difference_ladder ladder) {
    double rule = along(c, c->centre + output * c->row);
    double expansion = along(c, c->expansion + output * c->row);
    double gap = fabs(rule - expansion);
    ladder.size = fabs(ladder.centre);
    aj_slope_estimate bump = aj_estimate_slope(&ladder);
    double doubt = fabs(bump.slope - expansion) + bump.error;
    bool is_material = expansion != 0 && gap > 1e-6 * fabs(expansion);
    if (is_material && gap > 100 * doubt)
        refute(c, output, "the rule for the slope", rule, "the expansion", expansion);
}

static const double *tangent_figures(const checker *c, size_t output, size_t input) {
    size_t tangent_output = c->checked->outputs * (1 + input) + output; /* after the op's own */
    return c->second + tangent_output * c->row;
}

static void check_tangent(checker *c, size_t output) {
    const double *figures = c->centre + output * c->row;
    double tangent = *tangent_figures(c, output, c->input), adjoint = figures[1 + c->input];
    if (!isnan(tangent) && !aj_figures_alike(tangent, adjoint, aj_figures_size(figures, c->row)))
        refute(c, output, "the tangent", tangent, "the adjoint", adjoint);
}

static void check_second_order(checker *c, size_t output) {
    for (size_t i = 0; i < c->checked->inputs; i++) {
        const double *figures = tangent_figures(c, output, i);
        aj_difference_ladder ladder = ladder_of(c, output * c->row + 1 + i);
        double second = along(c, figures);
        if (isnan(*figures) || aj_judge_slope(&ladder, second) != AJ_OP_WRONG)
            continue;
        char ours[200];
        aj_format(ours, sizeof ours, "the second derivative, through %s,",
                  aj_tape_input_name(c->checked->tape, i));
        refute(c, output, ours, second, "a bump", aj_estimate_slope(&ladder).slope);
    }
}

static void check_output(checker *c, size_t output) {
    aj_checked_op *checked = c->checked;
    aj_difference_ladder ladder = ladder_of(c, output * c->row);
    double adjoint = along(c, c->centre + output * c->row);
    aj_op_verdict verdict = aj_judge_slope(&ladder, adjoint);
    c->settled |= verdict != AJ_OP_UNTESTED;
    if (verdict == AJ_OP_WRONG)
        refute(c, output, "the slope", adjoint, "a bump", aj_estimate_slope(&ladder).slope);
    if (verdict == AJ_OP_KINKED)
        aj_checked_op_judge(checked, verdict, "the slope by %s differs on the two sides of %s",
                            aj_tape_input_name(checked->tape, c->input),
                            aj_checked_op_describe(checked, c->point));
    if (verdict != AJ_OP_RIGHT)
        return;
    check_rule(c, output, ladder);
    check_tangent(c, output);
    check_second_order(c, output);
}

static void check_point(checker *c, size_t number) {
    aj_checked_op *checked = c->checked;
    c->point = checked->points + number * checked->inputs;
    run(c, checked->oracle, c->point, c->centre, c->width);
    run(c, c->bare, c->point, c->expansion, c->width);
    run(c, c->tangents, c->point, c->second, c->width * c->row);
    if (!checked->inputs)
        checked->finding.value = c->centre[0];
    for (c->input = 0; c->input < checked->inputs && checked->finding.verdict != AJ_OP_WRONG;
         c->input++) {
        bump_input(c, checked->sampled + number * checked->inputs);
        if (!number && !c->input)
            show(c, 0);
        for (size_t output = 0; output < checked->outputs; output++)
            check_output(c, output);
    }
}

static aj_kernel *compile_tangents(checker *c, aj_error *error) {
    size_t n = c->checked->inputs;
    size_t *inputs = aj_arena_array(&c->arena, n, size_t);
    if (!inputs) {
        aj_fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < n; i++)
        inputs[i] = i;
    aj_tape *tape = aj_tape_with_tangents(c->checked->tape, inputs, n, error);
    aj_kernel *kernel = tape ? aj_compile_unhoisted(tape, "scalar", 0, error) : NULL;
    aj_tape_free(tape);
    return kernel;
}

static bool set_up(checker *c, bool second_order, aj_error *error) {
    c->row = 1 + c->checked->inputs;
    c->width = c->checked->outputs * c->row;
    c->centre = aj_arena_array(&c->arena, c->width, double);
    c->expansion = aj_arena_array(&c->arena, c->width, double);
    c->second = aj_arena_array(&c->arena, c->width * c->row, double);
    c->direction = aj_arena_array(&c->arena, c->row, double);
    c->moved = aj_arena_array(&c->arena, c->row, double);
    c->up = aj_arena_array(&c->arena, AJ_RUNGS * c->width, double);
    c->down = aj_arena_array(&c->arena, AJ_RUNGS * c->width, double);
    if (c->arena.failed)
        return aj_fail_memory(error);
    c->bare = aj_compile_unhoisted(c->checked->bare, "scalar", 0, error);
    if (!c->bare || !second_order)
        return c->bare;
    c->tangents = compile_tangents(c, error);
    return c->tangents;
}

bool aj_check_derivatives(aj_checked_op *checked, bool second_order, aj_error *error) {
    checker c = {.checked = checked, .settled = !checked->inputs};
    bool ok = set_up(&c, second_order, error);
    const aj_op_finding *finding = &checked->finding;
    for (size_t p = 0; ok && p < finding->points && finding->verdict != AJ_OP_WRONG; p++)
        check_point(&c, p);
    if (!c.settled)
        aj_checked_op_judge(checked, AJ_OP_UNTESTED, "no bump stayed in its domain and settled");
    ok = ok && (!c.arena.failed || aj_fail_memory(error));
    aj_kernel_free(c.bare);
    aj_kernel_free(c.tangents);
    aj_arena_free(&c.arena);
    return ok;
}
