/* A check as one HTML page. */
#include "base/memory.h"
#include "frontends/report/page.h"

#include <adjoin/check.h>
#include <inttypes.h>
#include <math.h>

enum { MOST_BUMP_PLOTS = 18, MOST_CONVERGENCE_PLOTS = 6 };

typedef AJ_VECTOR(aj_point) point_list;

static const aj_run_info *run_of(const aj_check *check) {
    return aj_result_about(aj_check_about(check)->result);
}

static const aj_kernel_info *kernel_of(const aj_check *check) {
    return aj_kernel_about(run_of(check)->kernel);
}

static void add_verdict(aj_text *page, aj_check_verdict verdict) {
    const char *name = aj_check_verdict_name(verdict);
    aj_text_printf(page, "<td class=%s>%s</td>", name, name);
}

static void add_summary(aj_text *page, const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    char tag[32];
    aj_format(tag, sizeof tag, "p class='verdict %s'", aj_check_verdict_name(info->verdict));
    aj_page_element(page, tag, "%s", info->headline);
    aj_page_warnings(page, info->result, info->risk);
}

static void add_figure(aj_text *page, aj_estimate figure, bool is_roundoff) {
    aj_page_estimate(page, is_roundoff ? (aj_estimate){0, 0} : figure);
}

static void add_backends(aj_text *page, const aj_check *check) {
    aj_page_element(page, "h2", "Backends against the oracle");
    aj_page_element(page, "p class=note",
                    "Every output and Greek on the same draws. The worst figure is the one that "
                    "used most of its tolerance.%s",
                    aj_check_about(check)->precision == AJ_FP32
                        ? " Backends that ran in fp32 are held to fp32 tolerances."
                        : "");
    aj_page_table(page, "backend,verdict,#paths,worst figure,#difference,#tolerance,notes");
    for (size_t i = 0; i < aj_check_about(check)->backend_count; i++) {
        const aj_backend_check *row = aj_check_backend(check, i);
        aj_page_row(page);
        aj_page_element(page, "td", "%s%s", row->name, row->precision == AJ_FP32 ? " (fp32)" : "");
        add_verdict(page, row->verdict);
        aj_page_number(page, row->paths ? (double)row->paths : NAN, 15);
        aj_page_element(page, "td", "%s", row->worst);
        aj_page_number(page, row->difference, 2);
        aj_page_number(page, row->tolerance, 2);
        aj_page_element(page, "td class=long", "%s", row->reason);
    }
    aj_page_table_end(page);
}

static void add_greek(aj_text *page, const aj_check *check, size_t index) {
    const aj_tape *tape = kernel_of(check)->tape;
    const aj_greek_check *greek = aj_check_greek(check, index);
    const aj_bump *bump = aj_check_bump(check, index, greek->telling_bump);
    aj_page_row(page);
    aj_page_element(page, "td", "%s", aj_tape_output_name(tape, greek->output));
    const char *mirror = aj_tape_input_name(tape, greek->mirror);
    aj_page_element(page, "td", "%s%s%s", aj_tape_input_name(tape, greek->input),
                    mirror ? ", with " : "", mirror ? mirror : "");
    add_verdict(page, greek->verdict);
    add_figure(page, greek->greek, greek->is_roundoff);
    if (bump) {
        aj_page_number(page, bump->size, 2);
        aj_page_estimate(page, bump->difference);
    } else {
        aj_text_add(page, "<td colspan=3></td>");
    }
    aj_page_number(page, greek->paths_to_settle ? greek->paths_to_settle : NAN, 6);
    aj_page_element(page, "td class=long", "%s%s", greek->side ? "(one-sided) " : "",
                    greek->reason);
}

static void add_greeks(aj_text *page, const aj_check *check) {
    aj_page_element(page, "h2", "Greeks against bump-and-revalue");
    aj_page_element(page, "p class=note",
                    "Central bumps of several sizes, on the same %" PRIu64 " paths as the Greeks, "
                    "run by %s in fp64. The difference is the bump's slope less the Greek, with "
                    "its paired error. An open verdict found no fault, but could hide one of 1%%.",
                    run_of(check)->paths, kernel_of(check)->backend);
    if (run_of(check)->arcs)
        aj_page_element(page, "p class=note",
                        "The Greeks include their jump terms, from %" PRIu64
                        " arcs, and the errors "
                        "include the noise of both paths and arcs.",
                        run_of(check)->arcs);
    aj_page_table(page, "output,input,verdict,#Greek,#error,#bump,#difference,#error,"
                        "#paths to settle,notes");
    for (size_t i = 0; i < aj_check_about(check)->greek_count; i++)
        add_greek(page, check, i);
    aj_page_table_end(page);
    if (aj_check_about(check)->zero_greeks)
        aj_page_element(page, "p class=note", "Greeks that are 0 both ways are left out (%zu).",
                        aj_check_about(check)->zero_greeks);
}

static void add_gamma(aj_text *page, const aj_tape *tape, const aj_gamma_check *gamma) {
    aj_page_row(page);
    aj_page_element(page, "td", "%s", aj_tape_output_name(tape, gamma->output));
    aj_page_element(page, "td", "%s, %s", aj_tape_input_name(tape, gamma->by),
                    aj_tape_input_name(tape, gamma->input));
    add_verdict(page, gamma->verdict);
    add_figure(page, gamma->gamma, gamma->is_roundoff);
    aj_page_element(page, "td", "%s", gamma->method);
    if (isnan(gamma->by_step))
        aj_text_add(page, "<td colspan=2></td>");
    else
        aj_page_estimate(page, gamma->second_difference);
    aj_page_number(page, gamma->tolerance, 2);
    aj_page_element(page, "td class=long", "%s", gamma->reason);
}

static void add_gammas(aj_text *page, const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    aj_page_element(page, "h2", "Gammas against second differences");
    aj_page_element(page, "p class=note",
                    "Second differences of the values alone, on the same %" PRIu64 " paths as the "
                    "gammas. Gammas that are 0 both ways are left out (%zu).",
                    info->gamma_paths, info->zero_gammas);
    aj_page_table(page, "output,inputs,verdict,#gamma,#error,method,#second difference,#error,"
                        "#tolerance,notes");
    for (size_t i = 0; i < info->gamma_count; i++)
        add_gamma(page, kernel_of(check)->tape, aj_check_gamma(check, i));
    aj_page_table_end(page);
}

static void plot_bumps(aj_text *page, const aj_check *check, size_t index) {
    const aj_greek_check *greek = aj_check_greek(check, index);
    const aj_tape *tape = kernel_of(check)->tape;
    double threshold = aj_check_about(check)->threshold;
    point_list points = {0};
    for (size_t k = 0; k < greek->bump_count; k++) {
        const aj_bump *bump = aj_check_bump(check, index, k);
        double limit = bump->allowance + threshold * bump->difference.error;
        aj_point point = {bump->size, fabs(bump->difference.value), limit};
        page->failed |= !aj_push(&points, point);
    }
    aj_plot plot = {.x_title = "bump size",
                    .y_title = "|slope - Greek|",
                    .points = points.items,
                    .count = points.count,
                    .log_x = true,
                    .log_y = true,
                    .has_limit = true,
                    .is_alarming = greek->verdict == AJ_CHECK_FAILED};
    aj_page_plot(page, &plot, "d %s / d %s: %s", aj_tape_output_name(tape, greek->output),
                 aj_tape_input_name(tape, greek->input), aj_check_verdict_name(greek->verdict));
    free(points.items);
}

static void add_bump_plots(aj_text *page, const aj_check *check) {
    static const aj_check_verdict order[] = {AJ_CHECK_FAILED, AJ_CHECK_OPEN, AJ_CHECK_PASSED};
    aj_page_element(page, "h2", "Bump error against bump size");
    aj_page_element(page, "p class=note",
                    "The dashed line is what noise, the payoff's bend and rounding can explain. A "
                    "fault stays level above it. A difference of exactly 0 is drawn on the axis. "
                    "Up to %d Greeks are shown, failures first.",
                    MOST_BUMP_PLOTS);
    aj_page_gallery(page);
    size_t shown = 0;
    for (size_t v = 0; v < AJ_COUNT(order); v++)
        for (size_t i = 0; i < aj_check_about(check)->greek_count; i++)
            if (aj_check_greek(check, i)->verdict == order[v] && shown++ < MOST_BUMP_PLOTS)
                plot_bumps(page, check, i);
    aj_page_gallery_end(page);
}

static void plot_convergence(aj_text *page, const aj_check *check, size_t output, size_t input) {
    const aj_tape *tape = kernel_of(check)->tape;
    point_list points = {0};
    const aj_result *result;
    for (size_t i = 0; (result = aj_check_convergence(check, i)); i++) {
        double paths = (double)aj_result_about(result)->paths;
        aj_estimate figure = input == AJ_NOT_FOUND ? aj_result_value_at(result, output)
                                                   : aj_result_greek_at(result, output, input);
        page->failed |= !aj_push(&points, aj_banded(paths, figure));
    }
    aj_plot plot = {"paths", "estimate", points.items, points.count, .log_x = true};
    if (input == AJ_NOT_FOUND)
        aj_page_plot(page, &plot, "%s", aj_tape_output_name(tape, output));
    else
        aj_page_plot(page, &plot, "d %s / d %s", aj_tape_output_name(tape, output),
                     aj_tape_input_name(tape, input));
    free(points.items);
}

static void add_convergence(aj_text *page, const aj_check *check) {
    size_t values = aj_smaller(aj_tape_outputs(kernel_of(check)->tape), MOST_CONVERGENCE_PLOTS / 2);
    aj_page_element(page, "h2", "Convergence");
    aj_page_element(page, "p class=note", "The first outputs and Greeks, with their 95%% bands.");
    aj_page_gallery(page);
    for (size_t output = 0; output < values; output++)
        plot_convergence(page, check, output, AJ_NOT_FOUND);
    size_t greeks = aj_smaller(aj_check_about(check)->greek_count, MOST_CONVERGENCE_PLOTS - values);
    for (size_t i = 0; i < greeks; i++) {
        const aj_greek_check *greek = aj_check_greek(check, i);
        plot_convergence(page, check, greek->output, greek->input);
    }
    aj_page_gallery_end(page);
}

static void add_cost(aj_text *page, const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    aj_page_element(page, "h2", "Cost of all Greeks");
    aj_page_element(page, "p",
                    "On %" PRIu64 " paths: %.3g s by adjoint, and %.3g s by bumping, which is "
                    "%.1f times as long. Bumping takes %zu runs without Greeks, of which %zu were "
                    "timed.",
                    info->timed_paths, info->adjoint_seconds, info->bump_seconds,
                    info->bump_seconds / info->adjoint_seconds,
                    1 + 2 * kernel_of(check)->greek_count, 1 + 2 * info->timed_inputs);
    if (info->timed_arcs)
        aj_page_element(page, "p class=note",
                        "The first time includes %" PRIu64 " arcs for jump terms. At equal paths, "
                        "a wide bump may be the more precise.",
                        info->timed_arcs);
}

static void add_record(aj_text *page, const aj_check *check) {
    static const char *const modes[] = {"auto", "reverse", "tangent"};
    aj_page_record(page, "Run record", run_of(check));
    aj_page_fact(page, "options", "mode %s, hoisting %s, jumps %s",
                 modes[aj_check_about(check)->mode], aj_check_about(check)->hoisted ? "on" : "off",
                 aj_check_about(check)->jumps == AJ_JUMPS_OFF ? "off" : "auto");
    for (size_t i = 0; i < aj_check_about(check)->backend_count; i++) {
        const aj_backend_check *row = aj_check_backend(check, i);
        if (row->paths)
            aj_page_fact(page, row->name, "%s%s%s", row->device, *row->compiler ? "; " : "",
                         row->compiler);
    }
    aj_page_table_end(page);
}

char *aj_check_html(const aj_check *check, const char *title, aj_error *error) {
    aj_text page = {0};
    aj_page_open(&page, "Conformance", title);
    add_summary(&page, check);
    add_backends(&page, check);
    add_greeks(&page, check);
    if (aj_check_about(check)->risk)
        add_gammas(&page, check);
    if (aj_check_about(check)->greek_count)
        add_bump_plots(&page, check);
    if (aj_check_convergence(check, 1))
        add_convergence(&page, check);
    add_cost(&page, check);
    add_record(&page, check);
    return aj_page_close(&page, error);
}
