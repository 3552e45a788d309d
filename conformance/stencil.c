#include "conformance/stencil.h"

#include "conformance/inputs.h"
#include "conformance/ladder.h"

#include <float.h>

enum { CORNERS = 4, PILOT_PATHS = 8192, MOST_WIDENING = 256 };

/* The steps of one input. */
typedef struct axis {
    size_t input;
    double widest, narrowest;
    int side; /* as in aj_greek_check */
} axis;

/* ---- Sizing the steps ---- */

static double spread_over_paths(const aj_stencil *s, aj_estimate figure) {
    return fmax(figure.error, 0) * sqrt((double)aj_result_about(s->pilot)->paths);
}

/* On one path. */
static double typical_slope(const aj_stencil *s, size_t output, size_t input) {
    aj_estimate greek = aj_joint_greek(s->check, s->pilot, output, input);
    double slope = hypot(greek.value, spread_over_paths(s, greek));
    return isfinite(slope) ? slope : 0;
}

/* How far the input must move to shift the output by its spread, or 0 if that says nothing. A rate
 * of 0.0001 must move by far more than itself before many paths cross a strike. */
static double reach_of(const aj_stencil *s, size_t output, size_t input) {
    double spread = spread_over_paths(s, aj_result_value_at(s->pilot, output));
    double reach = spread / typical_slope(s, output, input);
    double scale = fmax(fabs(aj_check_level(s->check, input)), 1);
    return reach > 0x1p-40 * scale && reach < 0x1p30 * scale ? reach : 0;
}

/* A slope that all paths share, such as a forward's beside an option, shortens the reach but takes
 * no path across a kink. The steps start wider by this factor. */
static double widening_of(const aj_stencil *s, size_t output, size_t input) {
    double varying = spread_over_paths(s, aj_joint_greek(s->check, s->pilot, output, input));
    return varying > 0 ? fmin(typical_slope(s, output, input) / varying, MOST_WIDENING) : 1;
}

static axis axis_of(const aj_stencil *s, size_t input) {
    double scale = aj_input_scale(aj_check_level(s->check, input)), widest = 0,
           narrowest = scale / 64;
    for (size_t o = 0; o < s->outputs; o++) {
        if (!aj_kernel_has_greeks(s->check->runner, o))
            continue;
        double reach = reach_of(s, o, input);
        widest = fmax(widest, reach ? reach * widening_of(s, o, input) : fmax(scale, 1) / 4);
        narrowest = fmin(narrowest, reach ? reach / 128 : fmax(scale, 1) * 0x1p-22);
    }
    double room = aj_room_ahead(s->check->tape, input, s->check->inputs[input]);
    widest = fmin(widest, 0.49 * room); /* a corner may be two steps away */
    narrowest = fmin(narrowest, room / 128);
    /* Powers of two, so that adding a step to the input hardly rounds. */
    return (axis){input, ldexp(1, ilogb(widest)), narrowest, .side = 0};
}

static size_t step_count(const axis axes[2]) {
    double ratio = fmax(axes[0].widest / axes[0].narrowest, axes[1].widest / axes[1].narrowest);
    return aj_smaller((size_t)log2(ratio) + 1, AJ_MOST_DIFFERENCES);
}

/* ---- One difference ---- */

/* Corner c is at the far end of the first step if it has bit 0, and of the second if bit 1. */
static void lay_out(aj_stencil *s, const axis axes[2], const double steps[2]) {
    for (size_t c = 0; c < CORNERS; c++) {
        double *corner = s->corners + c * s->inputs;
        memcpy(corner, s->check->inputs, s->inputs * sizeof *corner);
        for (size_t a = 0; a < 2; a++) {
            double shift = ((double)(c >> a & 1) + (axes[a].side - 1) / 2.0) * steps[a];
            aj_shift_input(s->check, axes[a].input, shift, corner);
        }
        double weight = (c == 0 || c == CORNERS - 1 ? 1 : -1) / (steps[0] * steps[1]);
        for (size_t o = 0; o < s->outputs; o++)
            s->terms[o * CORNERS + c] = (aj_term){o, c, o, AJ_NOT_FOUND, weight};
    }
}

/* A path that crosses a kink changes its slope, and one that crosses a jump its value. */
static double one_crossing(const aj_stencil *s, size_t output, const axis axes[2],
                           const double steps[2], uint64_t paths) {
    double by_kink = fmax(typical_slope(s, output, axes[0].input) * steps[0],
                          typical_slope(s, output, axes[1].input) * steps[1]);
    bool may_jump = aj_has_arcs(s->check->runner);
    double by_jump = may_jump ? spread_over_paths(s, aj_result_value_at(s->pilot, output)) : 0;
    return fmax(by_kink, by_jump) / (steps[0] * steps[1] * (double)paths);
}

static double rounding_of(const aj_stencil *s, size_t output, aj_result *const *results) {
    double magnitude = s->check->magnitudes[output];
    for (size_t c = 0; c < CORNERS; c++)
        magnitude = fmax(magnitude, fabs(aj_result_value_at(results[c], output).value));
    return CORNERS * 16 * DBL_EPSILON * magnitude;
}

static bool add_difference(aj_stencil *s, const axis axes[2], size_t halvings, uint64_t paths,
                           aj_error *error) {
    double steps[2] = {ldexp(axes[0].widest, -(int)halvings),
                       ldexp(axes[1].widest, -(int)halvings)};
    lay_out(s, axes, steps);
    aj_job job = {s->check->run, s->corners,           CORNERS,
                  s->terms,      CORNERS * s->outputs, .contrasts = s->outputs};
    job.options.paths = paths;
    aj_result *results[CORNERS];
    aj_outcome outcome = {results, .contrasts = s->contrasts};
    if (!aj_job_run(s->check->plain, &job, &outcome, error))
        return false;
    for (size_t o = 0; o < s->outputs; o++) {
        aj_curvature *curvature = &s->curvatures[o];
        curvature->threshold = aj_significance(outcome.batches);
        curvature->differences[curvature->count++] =
            (aj_second_difference){.by_step = steps[0],
                                   .input_step = steps[1],
                                   .estimate = s->contrasts[o],
                                   .rounding = rounding_of(s, o, results) / (steps[0] * steps[1]),
                                   .one_crossing = one_crossing(s, o, axes, steps, paths)};
    }
    for (size_t c = 0; c < CORNERS; c++)
        aj_result_free(results[c]);
    return true;
}

/* ---- All of them ---- */

static void start_afresh(aj_stencil *s, const axis axes[2], uint64_t paths) {
    for (size_t o = 0; o < s->outputs; o++)
        s->curvatures[o] =
            (aj_curvature){.is_one_sided = axes[0].side || axes[1].side, .paths = paths};
}

/* Steps that leave the domain are passed over, with all wider ones. */
static bool run_steps(aj_stencil *s, const axis axes[2], uint64_t paths, aj_error *error) {
    start_afresh(s, axes, paths);
    for (size_t k = 0; k < step_count(axes); k++) {
        if (add_difference(s, axes, k, paths, error))
            continue;
        if (!aj_is_outside_domain(error))
            return false;
        start_afresh(s, axes, paths);
    }
    return true;
}

bool aj_stencil_run(aj_stencil *stencil, size_t by, size_t input, uint64_t paths, aj_error *error) {
    static const int sides[][2] = {{0, 0}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};
    axis axes[2] = {axis_of(stencil, by), axis_of(stencil, input)};
    for (size_t i = 0; i < AJ_COUNT(sides); i++) {
        for (size_t a = 0; a < 2; a++)
            axes[a].side =
                aj_tape_input_is_date(stencil->check->tape, axes[a].input) ? 1 : sides[i][a];
        if (!run_steps(stencil, axes, paths, error))
            return false;
        if (stencil->curvatures[0].count >= AJ_FEWEST_DIFFERENCES)
            break;
    }
    return true;
}

/* It has Greeks by both inputs of each gamma, and independent paths, whose errors give spreads. */
static bool run_pilot(aj_stencil *s, aj_error *error) {
    const aj_check *check = s->check;
    const char **names = aj_arena_array(&s->arena, s->inputs, const char *);
    if (!names)
        return aj_fail_memory(error);
    aj_compile_options options = check->compile;
    options.precision = AJ_FP64;
    options.greeks = names;
    options.greek_count = 0;
    for (size_t i = 0; i < s->inputs; i++)
        if (check->runner->wanted[i] || check->has_gammas[i])
            names[options.greek_count++] = aj_tape_input_name(check->tape, i);
    aj_kernel *kernel = aj_compile_on(check->runner->backend, check->tape, &options, error);
    aj_job job = {.options = check->run, .inputs = check->inputs, .scenarios = 1};
    job.options.sampler = AJ_PHILOX;
    job.options.paths = aj_smaller(check->run.paths, aj_larger(check->run.paths / 8, PILOT_PATHS));
    s->pilot = kernel ? aj_job_result(kernel, &job, error) : NULL;
    aj_kernel_free(kernel);
    return s->pilot;
}

bool aj_stencil_open(aj_stencil *stencil, aj_check *check, aj_error *error) {
    size_t outputs = aj_tape_outputs(check->tape), inputs = aj_tape_inputs(check->tape);
    *stencil = (aj_stencil){.check = check, .outputs = outputs, .inputs = inputs};
    aj_arena *arena = &stencil->arena;
    stencil->curvatures = aj_arena_array(arena, outputs, aj_curvature);
    stencil->corners = aj_arena_array(arena, CORNERS * inputs, double);
    stencil->terms = aj_arena_array(arena, CORNERS * outputs, aj_term);
    stencil->contrasts = aj_arena_array(arena, outputs, aj_estimate);
    return (!arena->failed || aj_fail_memory(error)) && run_pilot(stencil, error);
}

void aj_stencil_close(aj_stencil *stencil) {
    aj_result_free(stencil->pilot);
    aj_arena_free(&stencil->arena);
}
