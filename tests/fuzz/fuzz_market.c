/* Market files, scenario files and assignments: the same bytes as each. */
#include "tests/fuzz/fuzz.h"

static aj_tape *record(const aj_market *market, aj_error *error) {
    static const char script[] = "input spot = 100\ninput vol = [0.1, 0.2]\nconst w = [1, 2]\n"
                                 "const n = 3\noutput y = spot + sum(vol) + sum(w) + n\n";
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

static void as_market(const char *text, size_t size, const aj_tape *saved) {
    aj_error error = {0};
    aj_market *market = aj_market_new();
    bool is_read = aj_market_read_text(market, "market", text, size, &error);
    if (!is_read)
        insist_refused(&error);
    char *assignment = strndup(text, size);
    if (aj_market_set(market, assignment, &error) || is_read) {
        apply(market, saved);
        aj_market_allow_defaults(market, true);
        aj_market_ignore_unknown(market, true);
        apply(market, saved);
    }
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
    as_scenarios((const char *)data, size, saved);
    return 0;
}
