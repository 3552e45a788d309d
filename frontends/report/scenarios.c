/* A ladder, a grid or a set of scenarios as one HTML page. */
#include "base/memory.h"
#include "frontends/report/page.h"

#include <adjoin/roundoff.h>
#include <adjoin/solve.h>
#include <math.h>

enum { MOST_OUTPUTS = 12, MOST_GREEKS = 6, MOST_INPUTS = 8 };
enum { MOST_ACROSS = 12, MOST_CELLS = 100000 }; /* in the heat map of an array */

typedef enum series_kind { VALUE, CHANGE, GREEK, GAMMA } series_kind;

/* One figure of one output, across the scenarios. */
typedef struct series {
    series_kind kind;
    size_t output, input;
    const char *prefix, *name; /* of its title */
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
    aj_arrays *arrays; /* of inputs */
    aj_axis *axes;     /* of the grid, with its rungs as labels */
    const char **titles;
    aj_point *points;   /* room for one to a scenario */
    aj_estimate *cells; /* and for one to a scenario or input */
    aj_arena arena;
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
    s.prefix = prefixes[s.kind];
    s.name = input ? input : "";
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

/* ---- Drawings ---- */

/* Against a ladder's rungs, or the input where only one moves, and otherwise in the order given. */
static void plot_series(aj_text *page, const report *r, const series *s) {
    const aj_risk *risk = r->risk;
    const aj_risk_info *info = aj_risk_about(risk);
    bool is_shift = info->grid_count && info->grid->move != AJ_MOVE_TO;
    size_t input = !is_shift && info->moved_count == 1 ? info->moved[0] : AJ_NOT_FOUND;
    for (size_t k = 0; k < info->scenario_count; k++) {
        double x = input == AJ_NOT_FOUND ? (double)k : moved_value(risk, k, 0);
        r->points[k] = aj_banded(is_shift ? aj_risk_rung(risk, k, 0) : x, read_series(r, s, k));
    }
    aj_sort_points(r->points, info->scenario_count);
    const char *title = is_shift ? r->titles[0] : aj_tape_input_name(tape_of(risk), input);
    aj_plot plot = {title ? title : "scenario", "", r->points, info->scenario_count,
                    .x_is_date = aj_tape_input_is_date(tape_of(risk), input)};
    aj_page_plot(page, &plot, "%s%s", s->prefix, s->name);
}

static void map_series(aj_text *page, const report *r, const series *s) {
    const aj_risk_info *info = aj_risk_about(r->risk);
    for (size_t k = 0; k < info->scenario_count; k++)
        r->cells[k] = read_series(r, s, k);
    aj_page_heat_map(page, &(aj_heat_map){r->axes, r->titles, info->grid_count, r->cells}, "%s%s",
                     s->prefix, s->name);
}

static void draw_scenarios(aj_text *page, const report *r, const selection *list) {
    bool is_grid = aj_risk_about(r->risk)->grid_count > 1;
    (is_grid ? aj_page_heat_maps : aj_page_gallery)(page);
    for (size_t i = 0; aj_risk_about(r->risk)->scenario_count && i < list->count; i++)
        (is_grid ? map_series : plot_series)(page, r, &list->items[i]);
    aj_page_gallery_end(page);
}

/* Fills the cells with the base run's Greeks by the array, and says whether any is other than 0. */
static bool read_array(const report *r, size_t output, const aj_array_info *array) {
    bool has_any = false;
    for (size_t n = 0; n < array->count; n++) {
        r->cells[n] =
            read_series(r, &(series){GREEK, output, .input = array->elements[n]}, AJ_BASE);
        has_any |= fabs(r->cells[n].value) > 0;
    }
    return has_any;
}

/* A long array of one axis runs down the page. */
static void map_array(aj_text *page, const report *r, const aj_array_info *array) {
    aj_axis column[] = {array->axes[0], {1, &(aj_axis_label){.text = ""}}};
    aj_heat_map map = {array->axes, NULL, array->axis_count, r->cells};
    if (array->axis_count == 1 && array->count > MOST_ACROSS)
        map = (aj_heat_map){column, NULL, AJ_COUNT(column), r->cells};
    aj_page_heat_map(page, &map, "d/d %s%s", array->name,
                     aj_risk_about(r->risk)->scenario_count ? ", in the base run" : "");
}

static void map_arrays(aj_text *page, const report *r, size_t output) {
    const aj_array_info *array;
    aj_page_heat_maps(page);
    for (size_t a = 0; (array = aj_arrays_at(r->arrays, a)); a++) {
        bool is_table = array->has_labels || array->axis_count > 1;
        if (is_table && array->count <= MOST_CELLS && read_array(r, output, array))
            map_array(page, r, array);
    }
    aj_page_gallery_end(page);
}

/* ---- The page ---- */

static void add_moved(aj_text *page, const aj_risk *risk, size_t scenario, size_t moved) {
    size_t input = aj_risk_about(risk)->moved[moved];
    double value = moved_value(risk, scenario, moved);
    if (aj_tape_input_is_date(tape_of(risk), input))
        aj_page_element(page, "td class=n", "%s",
                        aj_input_format(tape_of(risk), input, value).text);
    else
        aj_page_number(page, value, 15);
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
        add_moved(page, risk, scenario, m);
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
        aj_page_element(page, "th class=n", "%s%s", list->items[i].prefix, list->items[i].name);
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
    draw_scenarios(page, r, &list);
    map_arrays(page, r, output);
    add_table(page, r, &list);
}

/* Those with Greeks come first and, where some must be left out, a book's total before its trades.
 */
static int rank_of(const aj_risk *risk, size_t output) {
    const aj_tape *tape = tape_of(risk);
    bool gives_way =
        aj_tape_outputs(tape) > MOST_OUTPUTS && strchr(aj_tape_output_name(tape, output), '[');
    return 2 * !aj_kernel_has_greeks(base_run(risk)->kernel, output) + gives_way;
}

static void add_outputs(aj_text *page, const report *r) {
    size_t shown = 0;
    for (int rank = 0; rank < 4; rank++)
        for (size_t output = 0; output < aj_tape_outputs(tape_of(r->risk)); output++)
            if (rank_of(r->risk, output) == rank && shown++ < MOST_OUTPUTS)
                add_output(page, r, output);
}

/* `stride` is how many scenarios lie between one rung and the next. */
static void label_axis(report *r, size_t index, size_t stride) {
    const aj_grid_axis *axis = &aj_risk_about(r->risk)->grid[index];
    const aj_tape *tape = tape_of(r->risk);
    size_t count = axis->ladder.count, size = strlen(axis->ladder.input) + sizeof "*=";
    aj_axis_label *labels = aj_arena_array(&r->arena, count, aj_axis_label);
    aj_date_text *texts = aj_arena_array(&r->arena, count, aj_date_text);
    char *title = aj_arena_array(&r->arena, size, char);
    if (r->arena.failed)
        return;
    bool is_level = axis->move == AJ_MOVE_TO;
    size_t input = is_level ? aj_tape_find_input(tape, axis->ladder.input) : AJ_NOT_FOUND;
    for (size_t n = 0; n < count; n++) {
        texts[n] = aj_input_format(tape, input, aj_risk_rung(r->risk, n * stride, index));
        labels[n].text = texts[n].text;
    }
    aj_format(title, size, "%s%s%s", axis->ladder.input, aj_move_sign(axis->move),
              is_level ? "" : "=");
    r->axes[index] = (aj_axis){count, labels};
    r->titles[index] = title;
}

static bool open_report(report *r) {
    const aj_risk_info *info = aj_risk_about(r->risk);
    size_t runs = info->scenario_count + 1;
    r->roundoffs = aj_arena_array(&r->arena, runs, aj_roundoff *);
    r->axes = aj_arena_array(&r->arena, info->grid_count, aj_axis);
    r->titles = aj_arena_array(&r->arena, info->grid_count, const char *);
    r->points = aj_arena_array(&r->arena, runs, aj_point);
    r->cells = aj_arena_array(&r->arena, runs + aj_tape_inputs(tape_of(r->risk)), aj_estimate);
    for (size_t a = info->grid_count, stride = 1; a--; stride *= info->grid[a].ladder.count)
        label_axis(r, a, stride);
    r->arrays = aj_tape_arrays(tape_of(r->risk), AJ_INPUT_ARRAYS, NULL);
    bool ok = r->arrays && !r->arena.failed;
    for (size_t run = 0; ok && run < runs; run++) {
        r->roundoffs[run] = aj_risk_roundoff(r->risk, run ? run - 1 : AJ_BASE, NULL);
        ok = r->roundoffs[run];
    }
    return ok;
}

static void add_figures(aj_text *page, const aj_risk *risk) {
    report r = {.risk = risk};
    if (open_report(&r))
        add_outputs(page, &r);
    else
        page->failed = true;
    for (size_t run = 0; r.roundoffs && run <= aj_risk_about(risk)->scenario_count; run++)
        aj_roundoff_free(r.roundoffs[run]);
    aj_arrays_free(r.arrays);
    aj_arena_free(&r.arena);
}

static void add_solves(aj_text *page, const aj_result *result) {
    if (!aj_result_solve(result, 0))
        return;
    aj_page_element(page, "h2", "Solves");
    aj_page_table(page, "name,#line,#unknowns,#matches,#worst residual,#condition");
    const aj_solve_report *s;
    for (size_t i = 0; i < MOST_OUTPUTS && (s = aj_result_solve(result, i)); i++) {
        aj_page_row(page);
        aj_page_element(page, "td", "%s", s->name);
        aj_page_number(page, s->line, 15);
        aj_page_number(page, (double)s->unknown_count, 15);
        aj_page_number(page, (double)s->residual_count, 15);
        aj_page_number(page, s->worst_residual, 3);
        aj_page_number(page, s->condition, 3);
    }
    aj_page_table_end(page);
}

char *aj_risk_html(const aj_risk *risk, const char *title, aj_error *error) {
    aj_text page = {0};
    aj_page_open(&page, "Risk", title);
    aj_page_element(
        &page, "p class=note",
        "Every scenario runs on the same draws, so a change has an error of its own. "
        "Bands are 95%% intervals, and ± is one standard error, which a cell of a heat map shows "
        "on hovering. A Greek by a date is per day. The page shows up to "
        "%d outputs, %d Greeks of each and %d moved inputs; JSON and CSV hold them all.",
        MOST_OUTPUTS, MOST_GREEKS, MOST_INPUTS);
    aj_page_warnings(&page, aj_risk_result(risk, AJ_BASE), risk);
    aj_page_profiles(&page, aj_risk_result(risk, AJ_BASE),
                     aj_risk_about(risk)->scenario_count ? "Profiles, in the base run"
                                                         : "Profiles");
    add_figures(&page, risk);
    add_solves(&page, aj_risk_result(risk, AJ_BASE));
    aj_page_record(&page, "Run record", base_run(risk));
    aj_page_table_end(&page);
    return aj_page_close(&page, error);
}
