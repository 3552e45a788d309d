/* Market files, tables, scenario files and assignments: the same bytes as each. */
#include "tests/fuzz/fuzz.h"

static aj_tape *record(const aj_market *market, aj_error *error) {
    static const char script[] = "input spot = 100\ninput vol = [0.1, 0.2]\nconst w = [1, 2]\n"
                                 "const n = 3\ninput today = 2026-12-28\nconst kind = \"put\"\n"
                                 "input grid = {A: {1Y: 1, 2Y: 2}, B: {1Y: 3, 2Y: 4}}\n"
                                 "const fixings = {2026-06-15: 1}\n"
                                 "output y = spot + sum(vol) + sum(w) + n + sum(grid[0])\n";
    return aj_script_record_text("payoff.adj", script, sizeof script - 1, NULL, market, error);
}

/* What a saved tape accepts, its script accepts too, and with the same values. */
static void apply(const aj_market *market, const aj_tape *saved) {
    aj_error error = {0};
    aj_tape *fresh = record(market, &error);
    if (!fresh)
        insist_refused(&error);
    aj_bindings *row = aj_market_resolve(market, saved, &error);
    if (!row)
        insist_refused(&error);
    insist(fresh || !row);
    for (size_t i = 0; row && i < aj_bindings_columns(row); i++) {
        aj_binding bound = aj_bindings_row(row, 0)[i];
        insist(bound.value == aj_tape_input_value(fresh, aj_tape_find_input(fresh, bound.name)));
    }
    aj_bindings_free(row);
    aj_tape_free(fresh);
}

/* With no default, whatever is supplied gives the shape. */
static void apply_to_bare(const aj_market *market) {
    static const char *const scripts[] = {"const grid\noutput y = 1\n",
                                          "input grid\noutput y = 1\n"};
    for (size_t i = 0; i < 2; i++) {
        aj_error error = {0};
        aj_tape *tape =
            aj_script_record_text("bare.adj", scripts[i], strlen(scripts[i]), NULL, market, &error);
        if (!tape)
            insist_refused(&error);
        aj_tape_free(tape);
    }
}

static void apply_every_way(aj_market *market, const aj_tape *saved) {
    apply(market, saved);
    aj_market_allow_defaults(market, true);
    aj_market_ignore_unknown(market, true);
    apply(market, saved);
    apply_to_bare(market);
}

static void as_table(const char *text, size_t size, const aj_tape *saved) {
    static const char *const names[] = {"grid", "grid[A]", "fixings", "vol"};
    aj_error error = {0};
    aj_market *market = aj_market_new();
    aj_market_date_order(market, (aj_date_order)(size % 3));
    if (aj_market_read_table_text(market, names[size % 4], "table", text, size,
                                  size % 5 ? NULL : "1Y", &error))
        apply_every_way(market, saved);
    else
        insist_refused(&error);
    aj_market_free(market);
}

static void as_market(const char *text, size_t size, const aj_tape *saved) {
    aj_error error = {0};
    aj_market *market = aj_market_new();
    bool is_read = aj_market_read_text(market, "market", text, size, &error);
    if (!is_read)
        insist_refused(&error);
    char *assignment = strndup(text, size);
    if (aj_market_set(market, assignment, &error) || is_read)
        apply_every_way(market, saved);
    free(assignment);
    aj_market_free(market);
}

static void as_scenarios(const char *text, size_t size, const aj_tape *saved) {
    aj_error error = {0};
    aj_bindings *table = aj_bindings_read_text("scenarios", text, size, saved, size % 2, &error);
    if (!table)
        insist_refused(&error);
    for (size_t row = 0; table && row < aj_bindings_rows(table); row++)
        for (size_t i = 0; i < aj_bindings_columns(table); i++) {
            aj_binding bound = aj_bindings_row(table, row)[i];
            insist(isfinite(bound.value) && aj_tape_find_input(saved, bound.name) != AJ_NOT_FOUND);
        }
    aj_bindings_free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static aj_tape *saved;
    saved = saved ? saved : record(NULL, NULL);
    as_market((const char *)data, size, saved);
    as_table((const char *)data, size, saved);
    as_scenarios((const char *)data, size, saved);
    return 0;
}
