#include "risk/explain/panel.h"
#include "risk/stages/inspect.h"

/* A line may take FEWEST_RUNS, and more as long as they are within a budget of paths times nodes.
 */
static const double FEWEST_RUNS = 250, MOST_RUNS = 5000, BUDGET = 5e8;
static const double NARROWEST = 0x1p-40;

typedef struct walk {
    aj_integral *integral;
    aj_boundaries boundaries;
    aj_quadrature work;
    AJ_VECTOR(aj_panel) panels; /* in the order made, so the widest go first */
    size_t next;
    size_t most_runs;
    double skipped; /* the width of the jumps */
    double *inputs; /* [node][input] */
    double *shares; /* by input */
    aj_arena arena;
} walk;

/* ---- Tolerances ---- */

double aj_unseen_noise(const aj_integral *integral, size_t output, double rest) {
    return sqrt(fmax(fabs(rest), 0) * integral->scales[output].one_jump);
}

aj_estimate aj_estimate_rest(const aj_integral *integral, size_t output, const double *means) {
    aj_estimate rest = aj_estimate_means(integral->paths, means);
    rest.error = hypot(rest.error, aj_unseen_noise(integral, output, rest.value));
    return rest;
}

double aj_beyond_noise(const aj_integral *integral, aj_estimate estimate) {
    return fmax(fabs(estimate.value) - integral->significance * fmax(estimate.error, 0), 0);
}

double aj_negligible(const aj_integral *integral, size_t output, double noise, double gross) {
    return fmax(noise, 0) / 4 + integral->precision * gross + integral->scales[output].rounding;
}

static double largest_moved_input(const aj_line *line) {
    double largest = 0;
    for (size_t i = 0; i < line->kernel->plan.inputs; i++)
        if (aj_line_move(line, i))
            largest = fmax(largest, fmax(fabs(line->from[i]), fabs(line->to[i])));
    return largest;
}

/* An output may be a small difference of terms as large as the inputs. A jump is taken to be five
 * standard deviations of a path, as that of a digital which pays on one path in 25 is. */
static void measure_outputs(aj_integral *integral, const aj_result *from, const aj_result *to) {
    const aj_kernel *kernel = integral->line.kernel;
    double epsilon = aj_line_epsilon(&integral->line);
    double input = largest_moved_input(&integral->line);
    bool is_whole = aj_has_every_greek(&integral->line);
    for (size_t o = 0; o < kernel->plan.outputs; o++) {
        double size = fabs(from->figures[o].value) + fabs(to->figures[o].value);
        integral->scales[o].rounding = 16 * (epsilon * size + DBL_EPSILON * input);
        integral->scales[o].is_whole = is_whole && kernel->has_greeks[o];
    }
    const aj_ids *jumping = &kernel->jumps.outputs;
    size_t count = kernel->stages && aj_has_arcs(kernel) ? kernel->plan.outputs : jumping->count;
    for (size_t n = 0; n < count; n++) {
        size_t o = kernel->stages ? n : jumping->items[n];
        double error = fmax(from->figures[o].error, to->figures[o].error);
        integral->scales[o].one_jump = 5 * error / sqrt((double)to->info.paths);
    }
    const aj_warning *warning;
    for (size_t w = 0; (warning = aj_kernel_warning(kernel, w)); w++)
        for (size_t n = 0; strcmp(warning->kind, "jump") == 0 && n < warning->output_count; n++)
            integral->scales[warning->outputs[n]].is_whole = false;
}

static void set_tolerances(walk *w, const aj_result *from, const aj_result *to) {
    aj_integral *integral = w->integral;
    const aj_kernel *kernel = integral->line.kernel;
    bool is_exact = !kernel->tape->draws.count && kernel->info.precision == AJ_FP64;
    double work = (double)integral->paths->schedule.samples * (double)aj_tape_nodes(kernel->tape);
    integral->significance = 3 + sqrt(2 * log((double)kernel->figures.count + 1));
    integral->precision = is_exact ? 1e-9 : 1e-4;
    w->most_runs = (size_t)fmin(fmax(BUDGET / work, FEWEST_RUNS), MOST_RUNS);
    measure_outputs(integral, from, to);
}

/* ---- Running ---- */

static size_t pending_runs(const walk *w) {
    return (w->panels.count - w->next) * aj_rule_nodes(AJ_GAUSS_RULE);
}

/* Runs `count` of the walk's inputs, into its nodes from `first` on. `at` is where they are. */
static bool run(walk *w, size_t first, size_t count, const double *at, aj_error *error) {
    aj_integral *integral = w->integral;
    const aj_kernel *kernel = integral->line.kernel;
    aj_result *results[AJ_MOST_NODES];
    double *means = w->work.nodes + first * kernel->figures.count * integral->paths->groups;
    aj_points points = {kernel, count, w->inputs, means, .results = results};
    double share = (double)count / (double)(count + pending_runs(w) + 1);
    if (!aj_paths_run(integral->paths, &points, share, error))
        return points.failed != AJ_NOT_FOUND &&
               aj_fail(error, error->status, "%.3g%% of the way between the markets: %s",
                       100 * at[points.failed], error->message);
    for (size_t p = 0; p < count; p++)
        aj_result_free(results[p]);
    return true;
}

static bool run_nodes(walk *w, aj_stretch stretch, size_t first, size_t end, aj_error *error) {
    const aj_line *line = &w->integral->line;
    double at[AJ_MOST_NODES];
    for (size_t n = 0; n < end - first; n++) {
        at[n] = aj_node_place(stretch, first + n);
        aj_line_point(line, at[n], w->inputs + n * line->kernel->plan.inputs);
    }
    return run(w, first, end - first, at, error);
}

/* A lasting copy of the values at the first node. */
static const double *keep_values(walk *w, aj_error *error) {
    size_t count = w->integral->line.kernel->plan.outputs * w->integral->paths->groups;
    const double *values = aj_arena_copy(&w->arena, w->work.nodes, count, sizeof *values);
    if (!values)
        aj_fail_memory(error);
    return values;
}

/* The values at the walk's first inputs. */
static const double *run_values(walk *w, double at, aj_error *error) {
    return run(w, 0, 1, &at, error) ? keep_values(w, error) : NULL;
}

static const double *values_at(walk *w, double at, aj_error *error) {
    aj_line_point(&w->integral->line, at, w->inputs);
    return run_values(w, at, error);
}

/* ---- Splitting ---- */

static bool can_split(const walk *w) {
    return w->integral->paths->runs + pending_runs(w) < w->most_runs;
}

static bool add_panel(walk *w, aj_panel panel) {
    return panel.stretch.from >= panel.stretch.to || aj_push(&w->panels, panel);
}

/* Puts the panel's two ends in the queue. `middle` is what lies between them. */
static bool split(walk *w, aj_panel panel, aj_panel middle, aj_error *error) {
    aj_panel left = {{panel.stretch.from, middle.stretch.from}, panel.first, middle.first};
    aj_panel right = {{middle.stretch.to, panel.stretch.to}, middle.last, panel.last};
    return (add_panel(w, left) && add_panel(w, right)) || aj_fail_memory(error);
}

static bool add_share(aj_integral *integral, size_t output, size_t input, double weight,
                      const double *means) {
    aj_share share = {{(aj_id)output, (aj_id)input},
                      .means = aj_arena_array(&integral->arena, integral->paths->groups, double)};
    if (!share.means)
        return false;
    aj_add_means(integral->paths, share.means, weight, means);
    double size = aj_estimate_means(integral->paths, share.means).value;
    share.bias = AJ_SLOPE_PRECISION * fabs(size * (1 - weight));
    return aj_push(&integral->shares, share);
}

/* Divides each output's jump among the inputs, by the walk's shares. */
static bool share_out(walk *w, const double *before, const double *after) {
    aj_integral *integral = w->integral;
    const aj_kernel *kernel = integral->line.kernel;
    const aj_paths *paths = integral->paths;
    for (size_t o = 0; o < kernel->plan.outputs; o++) {
        aj_means jump = {0};
        aj_add_means(paths, jump.of, 1, after + o * paths->groups);
        aj_add_means(paths, jump.of, -1, before + o * paths->groups);
        bool has_jumped = kernel->has_greeks[o] && fabs(aj_estimate_means(paths, jump.of).value) >
                                                       integral->scales[o].rounding;
        for (size_t i = 0; has_jumped && i < kernel->plan.inputs; i++)
            if (w->shares[i] && kernel->wanted[i] &&
                !add_share(integral, o, i, w->shares[i], jump.of))
                return false;
    }
    return true;
}

/* A kernel rounds a condition in its own way, so the two sides must lie clear of that rounding. */
static aj_stretch widen(walk *w, aj_stretch jump, aj_stretch within) {
    const aj_line *line = &w->integral->line;
    aj_line_point(line, jump.from, w->inputs);
    aj_cross_jump(&w->boundaries, jump.to, w->inputs, w->shares);
    double margin = 0;
    for (size_t i = 0; i < line->kernel->plan.inputs; i++)
        if (w->shares[i])
            margin += 8 * aj_line_epsilon(line) *
                      fabs(w->shares[i] * w->inputs[i] / aj_line_move(line, i));
    return (aj_stretch){fmax(jump.from - margin, within.from), fmin(jump.to + margin, within.to)};
}

/* Conditions that are met at the same point are crossed one at a time. */
static bool split_at_jump(walk *w, aj_panel panel, aj_stretch jump, aj_error *error) {
    aj_panel middle = {jump, .first = values_at(w, jump.from, error)};
    middle.last = middle.first;
    w->skipped += jump.to - jump.from;
    while (middle.last && can_split(w) &&
           aj_cross_jump(&w->boundaries, jump.to, w->inputs, w->shares)) {
        const double *before = middle.last;
        middle.last = run_values(w, jump.to, error);
        if (middle.last && !share_out(w, before, middle.last))
            return aj_fail_memory(error);
    }
    w->integral->has_missed_jumps |= !can_split(w);
    return middle.last && split(w, panel, middle, error);
}

/* At a kink if there is one away from the ends, and else at the midpoint, which has been run. */
static bool split_in_two(walk *w, aj_panel panel, aj_error *error) {
    double margin = (panel.stretch.to - panel.stretch.from) / 16;
    aj_stretch kink = {panel.stretch.from + margin, panel.stretch.to - margin};
    bool has_kink = aj_find_boundary(&w->boundaries, AJ_KINK, &kink);
    double at = has_kink ? kink.to : aj_node_place(panel.stretch, 0);
    const double *values = has_kink ? values_at(w, at, error) : keep_values(w, error);
    return values && split(w, panel, (aj_panel){{at, at}, values, values}, error);
}

/* ---- The walk ---- */

static void accept(walk *w) {
    aj_integral *integral = w->integral;
    for (size_t g = 0; g < integral->line.kernel->figures.greeks.count; g++) {
        aj_share *share = &integral->shares.items[g];
        aj_add_means(integral->paths, share->means, 1, w->work.sums + g * integral->paths->groups);
        share->bias += w->work.biases[g];
    }
}

static bool take_panel(walk *w, aj_panel panel, aj_error *error) {
    aj_stretch jump = panel.stretch;
    bool has_jump = aj_find_boundary(&w->boundaries, AJ_JUMP, &jump);
    if (has_jump && can_split(w))
        return split_at_jump(w, panel, widen(w, jump, panel.stretch), error);
    w->integral->has_missed_jumps |= has_jump;
    bool is_enough = false;
    for (size_t rule = AJ_GAUSS_RULE, done = 0; rule <= AJ_KRONROD_RULE && !is_enough; rule++) {
        if (!run_nodes(w, panel.stretch, done, aj_rule_nodes(rule), error))
            return false;
        done = aj_rule_nodes(rule);
        is_enough = aj_apply_rule(w->integral, &panel, rule, &w->work);
    }
    if (!is_enough && panel.stretch.to - panel.stretch.from > NARROWEST && can_split(w))
        return split_in_two(w, panel, error);
    accept(w);
    return true;
}

static void allow_for_skipped(const walk *w) {
    const aj_integral *integral = w->integral;
    for (size_t g = 0; g < integral->line.kernel->figures.greeks.count; g++) {
        aj_share *share = &integral->shares.items[g];
        share->bias += w->skipped * fabs(aj_estimate_means(integral->paths, share->means).value);
    }
}

static bool open_shares(aj_integral *integral) {
    const aj_figures *figures = &integral->line.kernel->figures;
    size_t groups = integral->paths->groups;
    double *means = aj_arena_array(&integral->arena, figures->greeks.count * groups, double);
    integral->scales = aj_arena_array(&integral->arena, figures->outputs, aj_output_scale);
    bool ok = !integral->arena.failed;
    for (size_t g = 0; ok && g < figures->greeks.count; g++)
        ok = aj_push(&integral->shares,
                     (aj_share){figures->greeks.items[g], .means = means + g * groups});
    return ok;
}

static bool open_walk(walk *w) {
    const aj_kernel *kernel = w->integral->line.kernel;
    size_t groups = w->integral->paths->groups, greeks = kernel->figures.greeks.count;
    aj_arena *arena = &w->arena;
    w->work.nodes = aj_arena_array(arena, AJ_MOST_NODES * kernel->figures.count * groups, double);
    w->work.sums = aj_arena_array(arena, greeks * groups, double);
    w->work.biases = aj_arena_array(arena, greeks, double);
    w->work.running = aj_arena_array(arena, greeks, aj_estimate);
    w->inputs = aj_arena_array(arena, AJ_MOST_NODES * kernel->plan.inputs, double);
    w->shares = aj_arena_array(arena, kernel->plan.inputs, double);
    return !arena->failed && aj_boundaries_open(&w->boundaries, &w->integral->line);
}

bool aj_integrate(aj_integral *integral, aj_end from, aj_end to, aj_error *error) {
    walk w = {.integral = integral};
    aj_panel whole = {{0, largest_moved_input(&integral->line) > 0}, from.means, to.means};
    bool ok =
        (open_shares(integral) && open_walk(&w) && add_panel(&w, whole)) || aj_fail_memory(error);
    if (ok)
        set_tolerances(&w, from.result, to.result);
    while (ok && w.next < w.panels.count)
        ok = take_panel(&w, w.panels.items[w.next++], error);
    if (ok)
        allow_for_skipped(&w);
    aj_boundaries_close(&w.boundaries);
    free(w.panels.items);
    aj_arena_free(&w.arena);
    return ok;
}

void aj_integral_free(aj_integral *integral) {
    free(integral->shares.items);
    aj_arena_free(&integral->arena);
}
