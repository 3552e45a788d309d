#include "risk/explain/panel.h"

/* On -1 to 1. Each place but the first stands for a node on either side. */
static const double places[] = {0, 0.774596669241483377036, 0.434243749346802558002,
                                0.960491268708020283424};
static const double weights[][AJ_COUNT(places)] = {
    [AJ_MIDPOINT_RULE] = {2},
    [AJ_GAUSS_RULE] = {8. / 9, 5. / 9},
    [AJ_KRONROD_RULE] = {0.450916538658474142345, 0.268488089868333440729, 0.401397414775962222905,
                         0.104656226026467265194}};

/* A Greek that is not finite on a panel this wide may be so at just one node. */
static const double WORTH_ANOTHER_TRY = 0.3;
static const double ROUNDING = 1e-15; /* in the weights */

size_t aj_rule_nodes(aj_rule rule) { return (2U << rule) - 1; }

double aj_node_place(aj_stretch s, size_t node) {
    double place = places[(node + 1) / 2] * (node % 2 ? -1 : 1);
    return (s.from + s.to) / 2 + place * (s.to - s.from) / 2;
}

static void integrate_greek(const aj_integral *integral, const aj_panel *panel, aj_rule rule,
                            const aj_quadrature *work, size_t greek) {
    const aj_paths *paths = integral->paths;
    const aj_figures *figures = &integral->line.kernel->figures;
    const aj_share *share = &integral->shares.items[greek];
    double width = panel->stretch.to - panel->stretch.from;
    double scale = aj_line_move(&integral->line, share->of.input) * width / 2;
    aj_means sum = {0}, correction = {0};
    for (size_t n = 0; scale && n < aj_rule_nodes(rule); n++) {
        size_t figure = n * figures->count + figures->outputs + greek, place = (n + 1) / 2;
        const double *means = work->nodes + figure * paths->groups;
        double weight = weights[rule][place];
        aj_add_means(paths, sum.of, scale * weight, means);
        aj_add_means(paths, correction.of, scale * (weight - weights[rule - 1][place]), means);
    }
    memcpy(work->sums + greek * paths->groups, sum.of, paths->groups * sizeof *sum.of);
    double bias = aj_beyond_noise(integral, aj_estimate_means(paths, correction.of));
    work->biases[greek] = bias > ROUNDING * fabs(sum.of[0]) ? bias : 0;
    aj_add_means(paths, sum.of, 1, share->means);
    work->running[greek] = aj_estimate_means(paths, sum.of);
}

/* For an output whose Greeks are those from `first` up to `end`. */
static bool is_enough(const aj_integral *integral, const aj_panel *panel, const aj_quadrature *work,
                      size_t output, size_t first, size_t end) {
    const aj_paths *paths = integral->paths;
    aj_means rest = {0};
    aj_add_means(paths, rest.of, 1, panel->last + output * paths->groups);
    aj_add_means(paths, rest.of, -1, panel->first + output * paths->groups);
    double gross = 0, noise = 0;
    for (size_t g = first; g < end; g++) {
        aj_add_means(paths, rest.of, -1, work->sums + g * paths->groups);
        gross += fmax(fabs(work->running[g].value), 0); /* which leaves out NaN */
        noise = fmax(noise, work->running[g].error);
    }
    for (size_t g = first; g < end; g++) {
        bool is_broken = isnan(work->running[g].value);
        if (is_broken
                ? panel->stretch.to - panel->stretch.from > WORTH_ANOTHER_TRY
                : work->biases[g] > aj_negligible(integral, output, work->running[g].error, gross))
            return false;
    }
    double left = aj_beyond_noise(integral, aj_estimate_rest(integral, output, rest.of));
    return first == end || !integral->scales[output].is_whole ||
           left <= aj_negligible(integral, output, noise, gross);
}

bool aj_apply_rule(const aj_integral *integral, const aj_panel *panel, aj_rule rule,
                   const aj_quadrature *work) {
    const aj_figures *figures = &integral->line.kernel->figures;
    bool enough = true;
    for (size_t output = 0, g = 0; output < figures->outputs; output++) {
        size_t first = g;
        for (; g < figures->greeks.count && figures->greeks.items[g].result == output; g++)
            integrate_greek(integral, panel, rule, work, g);
        enough = enough && is_enough(integral, panel, work, output, first, g);
    }
    return enough;
}
