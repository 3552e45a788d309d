#include "tests/support/settings.h"

#include "frontends/market/match.h"

static char outcome[4096];

/* The caller frees the match. */
static bool lay_over(const aj_market *market, aj_setting *setting, aj_match *match,
                     aj_error *error) {
    aj_names names = {0};
    assert_int_equal(aj_names_add(&names, "x"), 0);
    bool ok = aj_match_start(match, market, &names, error) &&
              aj_match_apply(match, 0, setting, error) && aj_match_complete(match, setting, error);
    aj_names_free(&names);
    return ok;
}

/* The market holds the default's text and labels. */
static void give_default(aj_market *market, const char *value, aj_setting *setting) {
    char assignment[256];
    aj_format(assignment, sizeof assignment, "x%s", value);
    aj_error error;
    aj_match match;
    assert_succeeds(aj_market_set(market, assignment, &error), error);
    assert_succeeds(lay_over(market, setting, &match, &error), error);
    aj_match_free(&match);
    for (size_t i = 0; i < setting->elements.count; i++)
        setting->elements.items[i].from = NULL;
}

static void show_rows(aj_text *text, const aj_setting *setting, size_t depth, size_t row) {
    if (depth == setting->axes.count) {
        aj_datum datum = setting->elements.items[row].datum;
        aj_date_text room;
        const char *quote = datum.kind == AJ_TEXT_DATUM ? "\"" : "";
        aj_text_printf(text, "%s%s%s", quote,
                       datum.kind == AJ_MISSING_DATUM ? "?" : aj_datum_format(datum, &room), quote);
        return;
    }
    aj_axis axis = setting->axes.items[depth];
    aj_text_add(text, axis.labels ? "{" : "[");
    for (size_t i = 0; i < axis.length; i++) {
        aj_text_printf(text, "%s%s%s", i ? ", " : "", axis.labels ? axis.labels[i].text : "",
                       axis.labels ? ": " : "");
        show_rows(text, setting, depth + 1, row * axis.length + i);
    }
    aj_text_add(text, axis.labels ? "}" : "]");
}

static void show_remarks(aj_text *text, const aj_setting *setting, const aj_match *match) {
    for (size_t i = 0; i < setting->elements.count; i++)
        if (setting->elements.items[i].datum.kind == AJ_MISSING_DATUM) {
            aj_text_printf(text, "\n%s", setting->elements.items[i].datum.text);
            break;
        }
    aj_doubts doubts = {0};
    aj_match_doubt(match, &doubts);
    for (size_t i = 0; i < doubts.list.count; i++)
        aj_text_printf(text, "\n%s: %s", doubts.list.items[i].warning.kind,
                       doubts.list.items[i].warning.message);
    aj_doubts_free(&doubts);
}

const char *outcome_of(const char *declaration, const aj_market *market) {
    aj_setting setting = {.name = "x", .is_const = *declaration == 'c'};
    aj_market *defaults = aj_market_new();
    if (strchr(declaration, '='))
        give_default(defaults, strchr(declaration, '='), &setting);
    aj_text text = {0};
    aj_error error;
    aj_match match;
    if (lay_over(market, &setting, &match, &error)) {
        show_rows(&text, &setting, 0, 0);
        show_remarks(&text, &setting, &match);
    } else {
        aj_text_printf(&text, "refused: %s", error.message);
    }
    aj_format(outcome, sizeof outcome, "%s", text.data);
    aj_text_free(&text);
    aj_match_free(&match);
    aj_setting_free(&setting);
    aj_market_free(defaults);
    return outcome;
}

static bool matches(const char *text, const char *pattern) {
    if (strncmp(pattern, "...", 3) == 0)
        return matches(text, pattern + 3) || (*text && matches(text + 1, pattern));
    return *text == *pattern && (!*text || matches(text + 1, pattern + 1));
}

void assert_outcome(const char *got, const char *expected, const char *input) {
    if (!matches(got, expected))
        fail_here("from\n%s\ngot\n%s\nand not\n%s", input, got, expected);
}
