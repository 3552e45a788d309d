/* The limit on a risk run's figures. Compiling a kernel with millions of Greeks takes many seconds,
 * so a request that is far too large is refused from the tape alone. */
#include "engine/tape/conditions.h"
#include "risk/risk.h"

enum { AT_ONCE = 64 };            /* inputs, a mark for each */
static const double BUDGET = 1e8; /* of nodes swept, after which the exact count can decide */

bool aj_figures_fit(double figures, aj_error *error) {
    return figures <= AJ_MAX_RISK_FIGURES ||
           aj_fail(error, AJ_INVALID,
                   "%.3g figures or more are past the limit of %d; ask for fewer", figures,
                   AJ_MAX_RISK_FIGURES);
}

typedef struct census {
    const aj_tape *tape;
    bool *has_greek, *has_gamma; /* by input */
    bool *has_greeks;            /* by output */
    double *greeks, *rows;       /* by output: how many of each it depends on, so far */
    aj_marks *marks;
} census;

static aj_marks marks_of(const bool *chosen, size_t first, size_t count) {
    aj_marks marks = 0;
    for (size_t n = 0; n < AT_ONCE && first + n < count; n++)
        marks |= (aj_marks)chosen[first + n] << n;
    return marks;
}

/* Counts the next few inputs, and gives the Greeks and gammas that a point has so far. */
static double count_from(const census *c, size_t first) {
    const aj_program *program = &c->tape->program;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        bool is_in_hand = node->op == AJ_OP_INPUT && node->immediate - first < AT_ONCE;
        c->marks[i] = is_in_hand ? (aj_marks)1 << (node->immediate - first) : 0;
    }
    aj_spread_forwards(program, AJ_BY_SLOPE, c->marks);
    aj_marks greeks = marks_of(c->has_greek, first, c->tape->inputs.count);
    aj_marks gammas = marks_of(c->has_gamma, first, c->tape->inputs.count);
    double figures = 0;
    for (size_t o = 0; o < program->results.count; o++) {
        aj_marks reached = c->has_greeks[o] ? c->marks[program->results.items[o]] : 0;
        c->greeks[o] += __builtin_popcountll(reached & greeks);
        c->rows[o] += __builtin_popcountll(reached & gammas);
        figures += c->greeks[o] * (1 + c->rows[o]);
    }
    return figures;
}

static bool fits(const census *c, double gammas, double points, aj_error *error) {
    double inputs = (double)c->tape->inputs.count, outputs = (double)c->tape->outputs.count;
    double plain = inputs + outputs, swept = 0;
    if ((plain + outputs * inputs * (1 + gammas)) * points <= AJ_MAX_RISK_FIGURES)
        return true;
    for (size_t first = 0; first < c->tape->inputs.count && swept < BUDGET; first += AT_ONCE) {
        if (!aj_figures_fit((plain + count_from(c, first)) * points, error))
            return false;
        swept += (double)aj_tape_nodes(c->tape);
    }
    return true;
}

static bool accepts(const aj_tape *tape, const aj_compile_options *compile,
                    const aj_risk_options *options, aj_arena *arena, aj_error *error) {
    size_t inputs = aj_tape_inputs(tape), outputs = aj_tape_outputs(tape), points, gammas = 0;
    census c = {.tape = tape,
                .has_greek = aj_arena_array(arena, inputs, bool),
                .has_gamma = aj_arena_array(arena, inputs, bool),
                .has_greeks = aj_arena_array(arena, outputs, bool),
                .greeks = aj_arena_array(arena, outputs, double),
                .rows = aj_arena_array(arena, outputs, double),
                .marks = aj_arena_array(arena, aj_tape_nodes(tape), aj_marks)};
    aj_grid grid;
    if (arena->failed)
        return aj_fail_memory(error);
    if (!aj_mark_greeks(tape, compile, c.has_greek, c.has_greeks, error) ||
        !aj_mark_gammas(tape, options, c.has_gamma, error) ||
        !aj_grid_make(&grid, tape, options, arena, error) ||
        !aj_count_points(&grid, options, &points, error))
        return false;
    for (size_t i = 0; i < inputs; i++)
        gammas += c.has_gamma[i];
    return points + gammas == 1 || fits(&c, (double)gammas, (double)points, error);
}

bool aj_risk_accepts(const aj_tape *tape, const aj_compile_options *given_compile,
                     const aj_risk_options *given, aj_error *error) {
    aj_compile_options compile = aj_compile_defaults();
    aj_risk_options options = aj_risk_defaults();
    aj_arena arena = {0};
    bool ok = aj_tape_ok(tape, error) && aj_options_read(&compile, given_compile, error) &&
              aj_options_read(&options, given, error) &&
              accepts(tape, &compile, &options, &arena, error);
    aj_arena_free(&arena);
    return ok;
}
