/* A ladder or a set of scenarios as one HTML page. */
#include "base/memory.h"
#include "frontends/report/page.h"

#include <adjoin/roundoff.h>

enum { MOST_OUTPUTS = 12, MOST_GREEKS = 6, MOST_INPUTS = 8 };

typedef enum series_kind { VALUE, CHANGE, GREEK, GAMMA } series_kind;

/* One figure of one output, across the scenarios. */
typedef struct series {
    series_kind kind;
    size_t output, input;
    char name[160];
} series;

typedef struct selection {
    series items[2 + 2 * MOST_GREEKS];
    size_t count;
} selection;

static const aj_run_info *base_run(const aj_risk *risk) {
    return aj_result_about(aj_risk_result(risk, AJ_BASE));
}

static const aj_kernel_info *kernel_of(const aj_risk *risk) {
    return aj_kernel_about(base_run(risk)->kernel);
}

static const aj_tape *tape_of(const aj_risk *risk) { return kernel_of(risk)->tape; }

/* What there is to show, with the rounding found in each run. The base comes first. */
typedef struct report {
    const aj_risk *risk;
    aj_roundoff **roundoffs;
    aj_point *points; /* room for one to a scenario */
} report;

/* The output's Greeks that are not always 0, as aj_kernel_sparse_greek gives them. */
static size_t greek_at(const aj_risk *risk, size_t output, size_t index) {
    return aj_kernel_sparse_greek(base_run(risk)->kernel, output, index);
}

static bool has_greek(const aj_risk *risk, size_t output, size_t input) {
    size_t index = 0;
    while (greek_at(risk, output, index) < input)
        index++;
    return input != AJ_NOT_FOUND && greek_at(risk, output, index) == input;
}

static aj_estimate read_series(const report *r, const series *s, size_t scenario) {
    const aj_risk *risk = r->risk;
    const aj_roundoff *roundoff = r->roundoffs[scenario == AJ_BASE ? 0 : scenario + 1];
    if (aj_is_roundoff(roundoff, s->output, s->kind == GAMMA ? s->input : AJ_NOT_FOUND, s->input))
        return (aj_estimate){0, 0};
    const aj_result *result = aj_risk_result(risk, scenario);
    switch (s->kind) {
    case VALUE: return aj_result_value_at(result, s->output);
    case CHANGE: return aj_risk_change(risk, scenario, s->output);
    case GREEK: return aj_result_greek_at(result, s->output, s->input);
    default: return aj_risk_gamma(risk, scenario, s->output, s->input, s->input);
    }
}

static void select_series(const aj_risk *risk, selection *list, series s) {
    static const char *const prefixes[] = {"value", "change", "d/d ", "gamma by "};
    const char *input = aj_tape_input_name(tape_of(risk), s.input);
    aj_format(s.name, sizeof s.name, "%s%s", prefixes[s.kind], input ? input : "");
    list->items[list->count++] = s;
}

/* The value, its change, the first few Greeks, and each gamma by one input twice. The Greek by the
 * first moved input leads. */
static selection select_figures(const aj_risk *risk, size_t output) {
    const aj_risk_info *info = aj_risk_about(risk);
    selection list = {0};
    select_series(risk, &list, (series){VALUE, output, .input = AJ_NOT_FOUND});
    select_series(risk, &list, (series){CHANGE, output, .input = AJ_NOT_FOUND});
    size_t lead = info->moved_count ? info->moved[0] : AJ_NOT_FOUND;
    if (has_greek(risk, output, lead))
        select_series(risk, &list, (series){GREEK, output, .input = lead});
    for (size_t g = 0, input; (input = greek_at(risk, output, g)) != AJ_NOT_FOUND; g++)
        if (input != lead && list.count < 2 + MOST_GREEKS)
            select_series(risk, &list, (series){GREEK, output, .input = input});
    size_t most = list.count + MOST_GREEKS;
    for (size_t g = 0; g < info->gamma_count && list.count < most; g++)
        if (has_greek(risk, output, info->gammas[g]))
            select_series(risk, &list, (series){GAMMA, output, .input = info->gammas[g]});
    return list;
}

static double moved_value(const aj_risk *risk, size_t scenario, size_t moved) {
    size_t input = aj_risk_about(risk)->moved[moved];
    return aj_result_about(aj_risk_result(risk, scenario))->inputs[input];
}

static int by_x(const void *left, const void *right) {
    const aj_point *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

/* Against the input where only one moves, and otherwise in the order given. */
static void plot_series(aj_text *page, const report *r, const series *s) {
    const aj_risk *risk = r->risk;
    aj_point *points = r->points;
    bool is_ladder = aj_risk_about(risk)->moved_count == 1;
    size_t count = aj_risk_about(risk)->scenario_count;
    for (size_t k = 0; k < count; k++) {
        double x = is_ladder ? moved_value(risk, k, 0) : (double)k;
        points[k] = aj_banded(x, read_series(r, s, k));
    }
    qsort(points, count, sizeof *points, by_x);
    const char *x_title =
        is_ladder ? aj_tape_input_name(tape_of(risk), aj_risk_about(risk)->moved[0]) : "scenario";
    aj_page_plot(page, &(aj_plot){x_title, "", points, .count = count}, "%s", s->name);
}

static void add_row(aj_text *page, const report *r, const selection *list, size_t scenario,
                    size_t moved) {
    const aj_risk *risk = r->risk;
    const char *label = scenario == AJ_BASE ? "base" : aj_risk_label(risk, scenario);
    aj_page_row(page);
    if (label)
        aj_page_element(page, "td", "%s", label);
    else
        aj_page_element(page, "td", "%zu", scenario);
    for (size_t m = 0; m < moved; m++)
        aj_page_number(page, moved_value(risk, scenario, m), 15);
    for (size_t i = 0; i < list->count; i++)
        aj_page_estimate(page, read_series(r, &list->items[i], scenario));
}

static void add_table(aj_text *page, const report *r, const selection *list) {
    const aj_risk *risk = r->risk;
    size_t moved = aj_smaller(aj_risk_about(risk)->moved_count, MOST_INPUTS);
    aj_page_table(page, "scenario");
    for (size_t m = 0; m < moved; m++)
        aj_page_element(page, "th class=n", "%s",
                        aj_tape_input_name(tape_of(risk), aj_risk_about(risk)->moved[m]));
    for (size_t i = 0; i < list->count; i++) {
        aj_page_element(page, "th class=n", "%s", list->items[i].name);
        aj_page_element(page, "th class=n", "±");
    }
    add_row(page, r, list, AJ_BASE, moved);
    for (size_t scenario = 0; scenario < aj_risk_about(risk)->scenario_count; scenario++)
        add_row(page, r, list, scenario, moved);
    aj_page_table_end(page);
}

static void add_output(aj_text *page, const report *r, size_t output) {
    selection list = select_figures(r->risk, output);
    aj_page_element(page, "h2", "%s", aj_tape_output_name(tape_of(r->risk), output));
    aj_page_gallery(page);
    for (size_t i = 0; aj_risk_about(r->risk)->scenario_count && i < list.count; i++)
        plot_series(page, r, &list.items[i]);
    aj_page_gallery_end(page);
    add_table(page, r, &list);
}

/* Those with Greeks come first. */
static void add_outputs(aj_text *page, const report *r) {
    const aj_kernel *kernel = base_run(r->risk)->kernel;
    size_t shown = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t output = 0; output < aj_tape_outputs(tape_of(r->risk)); output++)
            if (aj_kernel_has_greeks(kernel, output) == (pass == 0) && shown++ < MOST_OUTPUTS)
                add_output(page, r, output);
}

static void add_figures(aj_text *page, const aj_risk *risk) {
    size_t runs = aj_risk_about(risk)->scenario_count + 1;
    report r = {risk, calloc(runs, sizeof(aj_roundoff *)), calloc(runs, sizeof(aj_point))};
    bool ok = r.roundoffs && r.points;
    for (size_t run = 0; ok && run < runs; run++) {
        r.roundoffs[run] = aj_risk_roundoff(risk, run ? run - 1 : AJ_BASE, NULL);
        ok = r.roundoffs[run];
    }
    if (ok)
        add_outputs(page, &r);
    page->failed |= !ok;
    for (size_t run = 0; r.roundoffs && run < runs; run++)
        aj_roundoff_free(r.roundoffs[run]);
    free(r.roundoffs);
    free(r.points);
}

char *aj_risk_html(const aj_risk *risk, const char *title, aj_error *error) {
    aj_text page = {0};
    aj_page_open(&page, "Risk", title);
    aj_page_element(
        &page, "p class=note",
        "Every scenario runs on the same draws, so a change has an error of its own. "
        "Bands are 95%% intervals, and ± is one standard error. The page shows up to "
        "%d outputs, %d Greeks of each and %d moved inputs; JSON and CSV hold them all.",
        MOST_OUTPUTS, MOST_GREEKS, MOST_INPUTS);
    aj_page_warnings(&page, aj_risk_result(risk, AJ_BASE), risk);
    add_figures(&page, risk);
    aj_page_record(&page, base_run(risk));
    aj_page_table_end(&page);
    return aj_page_close(&page, error);
}
