/* Whether the branches of each `piecewise` in an op meet.
 *
 * A slope checked at a point says nothing of a jump elsewhere, and no sample lands on a boundary.
 * So from each point, each argument in turn sweeps over every size of number, and bisection closes
 * in wherever a condition changes. It is the op's result that must not jump there: two branches
 * that differ may well be made up for by another pair. */
#include "conformance/ops/checked_op.h"
#include "engine/random/stream.h"
#include "engine/tape/conditions.h"
#include "engine/tape/magnitude.h"

#include <float.h>

enum { DENSE_OCTAVES = 40, SPARSE_STEPS = 12, OCTAVES_PER_SPARSE_STEP = 80 };
enum { SIZES = 2 * (DENSE_OCTAVES + SPARSE_STEPS) + 1, MOST_STOPS = 2 * SIZES + 4 };
enum { WIDTH_RATIO = 16 };

static const double TOLERANCE = 1e-6; /* of the result's size, as for a slope */
/* In nodes evaluated. The standard ops have reference values too, and are checked on every call. */
static const double BUDGET = 1e7, STANDARD_BUDGET = 1e5;

typedef struct sweep {
    aj_checked_op *checked;
    const aj_program *program;
    aj_ids selects; /* whose branches must meet */
    bool *is_held;  /* by node: whether it may jump */
    double work;

    double *point, *draws;
    size_t input; /* the one that moves */
    double *values, *other_values, *magnitudes;
    double *conditions;   /* [stop][select] */
    double *lows, *highs; /* by input: its declared bounds */
    double *typical;      /* by output: its size at the sampled points */
    aj_arena arena;
} sweep;

static void evaluate(sweep *s, double x, double *values) {
    s->point[s->input] = x;
    aj_program_evaluate(s->program, (aj_leaves){s->point, s->draws}, values);
    s->work += (double)s->program->nodes.count;
}

static double condition_in(const sweep *s, aj_id select, const double *values) {
    return values[aj_operands(s->program, &s->program->nodes.items[select])[0]];
}

static double condition_at(sweep *s, aj_id select, double x) {
    evaluate(s, x, s->values);
    return condition_in(s, select, s->values);
}

/* Which way a select goes: 1, -1, or 0 for NaN. */
static int outcome(double condition) { return (condition > 0) - (condition <= 0); }

/* ---- At a boundary ---- */

static bool is_in_domain(const sweep *s, const double *values) {
    for (size_t i = 0; i < s->program->nodes.count; i++)
        if (s->program->nodes.items[i].op == AJ_OP_REQUIRE && !(values[i] > 0))
            return false;
    for (size_t r = 0; r < s->program->results.count; r++)
        if (!isfinite(values[s->program->results.items[r]]))
            return false;
    return true;
}

/* At the far end of an interval, a select keeps its branch and a stop its value. */
static double held_value(const sweep *s, aj_id id) {
    const aj_node *node = &s->program->nodes.items[id];
    if (node->op == AJ_OP_STOP)
        return s->values[id];
    size_t taken = condition_in(s, id, s->values) > 0 ? 1 : 2;
    return s->other_values[aj_operands(s->program, node)[taken]];
}

/* Evaluates both ends, holding what is allowed to jump. */
static bool evaluate_across(sweep *s, double from, double to) {
    evaluate(s, from, s->values);
    evaluate(s, to, s->other_values);
    if (!is_in_domain(s, s->values) || !is_in_domain(s, s->other_values))
        return false;
    aj_leaves leaves = {s->point, s->draws};
    for (aj_id id = 0; id < s->program->nodes.count; id++)
        if (s->is_held[id])
            s->other_values[id] = held_value(s, id);
        else
            aj_program_update(s->program, &(aj_ids){&id, 1, 1}, leaves, s->other_values);
    return true;
}

/* How far an output moves across an interval, and what it may move by. */
typedef struct rise {
    double size; /* NaN outside the domain */
    double immaterial, rounding;
} rise;

static void allow_for(const sweep *s, aj_id result, const double *values, rise *r) {
    aj_find_magnitudes(s->program, values, s->magnitudes);
    r->rounding = fmax(r->rounding, 1e3 * DBL_EPSILON * s->magnitudes[result]);
    r->immaterial = fmax(r->immaterial, TOLERANCE * fabs(values[result]));
}

static rise rise_across(sweep *s, size_t output, double from, double to) {
    if (!evaluate_across(s, from, to))
        return (rise){.size = NAN};
    aj_id result = s->program->results.items[output];
    rise r = {s->other_values[result] - s->values[result], TOLERANCE * s->typical[output], 0};
    allow_for(s, result, s->values, &r);
    allow_for(s, result, s->other_values, &r);
    return r;
}

/* Right at the boundary, rounding may swamp a branch such as (1 - exp(-x)) / x, so the interval
 * widens for as long as that helps. A slope's rise grows with the interval, while a jump's stays
 * and a pole's shrinks. */
static double jump_across(sweep *s, size_t output, double from, double to) {
    double wider = WIDTH_RATIO * (to - from);
    rise r = rise_across(s, output, from, to);
    while (r.rounding > fmax(r.immaterial, fabs(r.size) / 100)) {
        rise next = rise_across(s, output, from - wider, to + wider);
        if (!(next.rounding < r.rounding / 2))
            break;
        r = next;
        wider *= WIDTH_RATIO;
    }
    if (!(fabs(r.size) > r.immaterial + r.rounding))
        return 0;
    rise next = rise_across(s, output, from - wider, to + wider);
    double growth = next.size / r.size;
    return growth > 0 && growth < 1.02 ? r.size : 0;
}

static bool branches_differ(sweep *s, aj_id select, double from, double to) {
    return evaluate_across(s, from, to) && s->values[select] != s->other_values[select];
}

static void refute(sweep *s, aj_id select, size_t output, double at, double jump) {
    aj_checked_op *checked = s->checked;
    aj_text place = {0};
    const aj_site *site = aj_site_located(checked->bare, s->program->nodes.items[select].site);
    if (site->file != AJ_NONE)
        aj_text_printf(&place, " on line %d", site->line);
    s->point[s->input] = at;
    const char *point = aj_checked_op_describe(checked, s->point);
    if (aj_checked_op_judge(
            checked, AJ_OP_WRONG,
            "the branches of a piecewise%s do not meet: %s jumps by %.6g as %s "
            "passes %.9g, at %s. Greeks include a jump only if it is written with where()",
            place.data ? place.data : "", aj_tape_output_name(checked->bare, output), jump,
            aj_tape_input_name(checked->bare, s->input), at, point)) {
        checked->finding.point = point;
        checked->finding.argument = aj_tape_input_name(checked->bare, s->input);
        evaluate(s, at, s->values);
        checked->finding.value = s->values[s->program->results.items[output]];
        checked->finding.adjoint = checked->finding.bump = NAN;
    }
    s->arena.failed |= place.failed;
    aj_text_free(&place);
}

/* Nearer to 0 than this, powers of the argument overflow. */
static bool can_narrow(double from, double to) {
    return fabs(to - from) > 4 * DBL_EPSILON * fabs(to) + 0x1p-100;
}

/* The select goes one way at `from`, which is no NaN, and does not at `to`. */
static void close_in(sweep *s, aj_id select, double from, double to) {
    int start = outcome(condition_at(s, select, from));
    while (can_narrow(from, to)) {
        double middle = from / 2 + to / 2;
        if (outcome(condition_at(s, select, middle)) == start)
            from = middle;
        else
            to = middle;
    }
    double low = fmin(from, to), high = fmax(from, to);
    if (!branches_differ(s, select, low, high))
        return;
    for (size_t output = 0; output < s->checked->outputs; output++) {
        double jump = jump_across(s, output, low, high);
        if (jump != 0)
            refute(s, select, output, fabs(low) < fabs(high) ? low : high, jump);
    }
}

/* ---- Finding boundaries ---- */

/* The condition comes nearest to 0 between the ends, and may cross it there, as that of a narrow
 * band does. A ternary search follows it. */
static void follow_dip(sweep *s, aj_id select, double from, double to) {
    int start = outcome(condition_at(s, select, from));
    for (double low = from, high = to; can_narrow(low, high);) {
        double left = low + (high - low) / 3, right = high - (high - low) / 3;
        double at_left = condition_at(s, select, left);
        if (outcome(at_left) != start) {
            close_in(s, select, from, left);
            close_in(s, select, to, left);
            return;
        }
        if (fabs(at_left) < fabs(condition_at(s, select, right)))
            high = right;
        else
            low = left;
    }
}

/* In order: the point itself, 0, the bounds, and numbers of every size and both signs. */
static size_t list_stops(const sweep *s, double *stops) {
    double all[MOST_STOPS] = {s->point[s->input], 0, s->lows[s->input], s->highs[s->input]};
    for (int k = -SIZES / 2, n = 4; k <= SIZES / 2; k++) {
        int sparse = abs(k) > DENSE_OCTAVES ? abs(k) - DENSE_OCTAVES : 0;
        int octaves = abs(k) + sparse * (OCTAVES_PER_SPARSE_STEP - 1);
        all[n++] = ldexp(M_SQRT2, k < 0 ? -octaves : octaves);
        all[n++] = -ldexp(M_SQRT2, k < 0 ? -octaves : octaves);
    }
    qsort(all, MOST_STOPS, sizeof *all, aj_ascending);
    size_t count = 0;
    for (size_t i = 0; i < MOST_STOPS; i++)
        if (isfinite(all[i]) && s->lows[s->input] <= all[i] && all[i] <= s->highs[s->input])
            stops[count++] = all[i];
    return count;
}

static void search_condition(sweep *s, size_t n, const double *stops, size_t count) {
    aj_id select = s->selects.items[n];
    const double *conditions = s->conditions + n * MOST_STOPS;
    for (size_t k = 1; k < count && s->checked->finding.verdict != AJ_OP_WRONG; k++) {
        int before = outcome(conditions[k - 1]), here = outcome(conditions[k]);
        bool dips = k + 1 < count && before == here && here == outcome(conditions[k + 1]) &&
                    fabs(conditions[k]) < fabs(conditions[k - 1]) &&
                    fabs(conditions[k]) <= fabs(conditions[k + 1]);
        if (before != here)
            close_in(s, select, stops[before ? k - 1 : k], stops[before ? k : k - 1]);
        else if (dips)
            follow_dip(s, select, stops[k - 1], stops[k + 1]);
    }
}

static void sweep_input(sweep *s) {
    double stops[MOST_STOPS], start = s->point[s->input];
    size_t count = list_stops(s, stops);
    for (size_t k = 0; k < count; k++) {
        evaluate(s, stops[k], s->values);
        for (size_t n = 0; n < s->selects.count; n++)
            s->conditions[n * MOST_STOPS + k] = condition_in(s, s->selects.items[n], s->values);
    }
    for (size_t n = 0; n < s->selects.count; n++)
        search_condition(s, n, stops, count);
    s->point[s->input] = start;
}

/* Every other point is stretched, since a boundary may need several arguments to be far out. */
static void choose_start(sweep *s, size_t number) {
    size_t inputs = s->checked->inputs;
    memcpy(s->point, s->checked->points + number * inputs, inputs * sizeof *s->point);
    for (size_t i = 0; number % 2 && i < inputs; i++) {
        double stretched =
            s->point[i] * pow(10, (double)((number / 2 + i * (number / 14)) % 7) * 3 - 6);
        if (s->lows[i] < stretched && stretched < s->highs[i])
            s->point[i] = stretched;
    }
}

static void sweep_points(sweep *s, const aj_stream *stream) {
    const aj_op_finding *finding = &s->checked->finding;
    double budget = aj_op_is_standard(finding->op) ? STANDARD_BUDGET : BUDGET;
    bool is_one_line = s->checked->inputs == 1 && !stream->count;
    for (size_t number = 0; number < (is_one_line ? 1 : finding->points) && s->work < budget;
         number++) {
        aj_stream_sample(stream, 0, number, s->draws);
        choose_start(s, number);
        for (s->input = 0; s->input < s->checked->inputs && finding->verdict != AJ_OP_WRONG;
             s->input++)
            sweep_input(s);
    }
}

/* ---- Setting up ---- */

/* A standard op is checked by itself, and not again inside a user's. Under a stop it takes a gap
 * that only rounding made for 0, which is a jump by design. */
static bool may_jump(const sweep *s, aj_id id) {
    const aj_node *node = &s->program->nodes.items[id];
    if (node->op == AJ_OP_STOP)
        return aj_is_in_standard_op(s->checked, id);
    if (node->op != AJ_OP_SELECT)
        return false;
    bool is_users = !aj_op_is_standard(s->checked->finding.op);
    return !(node->flags & AJ_CONTINUOUS) || (is_users && aj_is_in_standard_op(s->checked, id));
}

static bool list_selects(sweep *s) {
    s->is_held = aj_arena_array(&s->arena, s->program->nodes.count, bool);
    for (aj_id id = 0; s->is_held && id < s->program->nodes.count; id++) {
        s->is_held[id] = may_jump(s, id);
        bool must_meet = s->program->nodes.items[id].op == AJ_OP_SELECT && !s->is_held[id];
        if (must_meet && !aj_push(&s->selects, id))
            return false;
    }
    return s->is_held;
}

static void find_bounds(sweep *s) {
    const aj_op *op = s->checked->finding.op;
    for (size_t p = 0, input = 0; p < op->parameter_count; p++) {
        const aj_parameter *parameter = &op->parameters[p];
        bool is_bounded = parameter->low < parameter->high;
        for (size_t i = aj_checked_op_length(s->checked, p); i--; input++) {
            s->lows[input] = is_bounded ? parameter->low : -INFINITY;
            s->highs[input] = is_bounded ? parameter->high : INFINITY;
        }
    }
}

/* The median, since some sampled points are far out. `sizes` is room for one to a point. */
static void find_typical_sizes(sweep *s, double *sizes) {
    const aj_checked_op *checked = s->checked;
    size_t points = checked->finding.points;
    for (size_t p = 0; p < points; p++) {
        aj_leaves leaves = {checked->points + p * checked->inputs, s->draws};
        aj_program_evaluate(s->program, leaves, s->values);
        for (size_t o = 0; o < checked->outputs; o++)
            sizes[o * points + p] = fmax(fabs(s->values[s->program->results.items[o]]), 0);
    }
    for (size_t o = 0; o < checked->outputs; o++) {
        qsort(sizes + o * points, points, sizeof *sizes, aj_ascending);
        s->typical[o] = sizes[o * points + points / 2];
    }
}

static bool search(sweep *s, aj_error *error) {
    const aj_checked_op *checked = s->checked;
    size_t nodes = s->program->nodes.count;
    s->point = aj_arena_array(&s->arena, checked->inputs, double);
    s->lows = aj_arena_array(&s->arena, checked->inputs, double);
    s->highs = aj_arena_array(&s->arena, checked->inputs, double);
    s->draws = aj_arena_array(&s->arena, aj_tape_draws(checked->bare), double);
    s->values = aj_arena_array(&s->arena, nodes, double);
    s->other_values = aj_arena_array(&s->arena, nodes, double);
    s->magnitudes = aj_arena_array(&s->arena, nodes, double);
    s->conditions = aj_arena_array(&s->arena, s->selects.count * MOST_STOPS, double);
    s->typical = aj_arena_array(&s->arena, checked->outputs, double);
    double *sizes = aj_arena_array(&s->arena, checked->outputs * checked->finding.points, double);
    aj_run_options philox = aj_run_defaults();
    aj_stream stream;
    if (s->arena.failed)
        return aj_fail_memory(error);
    if (!aj_stream_open(&stream, checked->bare, &philox, error))
        return false;
    aj_stream_sample(&stream, 0, 0, s->draws);
    find_bounds(s);
    find_typical_sizes(s, sizes);
    sweep_points(s, &stream);
    aj_stream_close(&stream);
    return !s->arena.failed || aj_fail_memory(error);
}

bool aj_check_seams(aj_checked_op *checked, aj_error *error) {
    sweep s = {.checked = checked, .program = &checked->bare->program};
    bool ok =
        (list_selects(&s) || aj_fail_memory(error)) && (!s.selects.count || search(&s, error));
    free(s.selects.items);
    aj_arena_free(&s.arena);
    return ok;
}
