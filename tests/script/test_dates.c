/* Dates and tenors in scripts. The calendars and day counts themselves are tested in engine/. */
#include "tests/support/scripts.h"

#include <math.h>

#define TODAY "input today = 2026-12-28\n"

TEST(operators) {
    PRINTS(
        {"print(2024-01-31 + 1M, 1Y + 2024-02-29, 2027-03-31 - 1M, 2027-01-01 - 1, 2 + 2026-12-31)",
         "2024-02-29 2025-02-28 2027-02-28 2026-12-31 2027-01-02"},
        {"print(2027-03-01 - 2027-02-01, 3 * 3M, 1Y + 6M, 2027-03-31 + -1M, 2027-01-31 + [1M, 2W])",
         "28 9M 1Y6M 2027-02-28 [2027-02-28, 2027-02-14]"},
        {"if 12M == 1Y and 3M < 1Y and 2027-01-01 <= 2027-01-01 { print(min(3M, 2W)) }", "2W"},
        {"for d in [2027-01-01, 2028-01-01][2027-06-01..2029-01-01] { print(d) }", "2028-01-01"});
    REFUSE({"x = 2027-01-01 + 2027-01-01", ":1:16:", "cannot take the date"},
           {"x = 2027-01-01 + 0.5", ":1:16:", "whole"}, {"x = 0.05 * 3M", ":1:10:", "whole"},
           {"x = exp(3M)", ":1:5:", "years(...)"}, {"x = 2199-12-31 + 1", ":1:16:", "2199"},
           {"x = 40000 * 1D", ":1:11:", "limit"}, {"if 2027-01-01 > 0 { }", ":1:15:", "compared"},
           {"x = 3m", ":1:5:", "tenor"}, {"x = 1.5Y", ":1:5:", "tenor"},
           {"x = 2027-13-01", ":1:5:", "date that exists"}, {"x = 03/04/27", ":1:5:", "date"},
           {"x = 2027-01-01T12", ":1:5:", "not a date"},
           {"for d in 2027-01-01..2027-02-01 { }", ":1:20:", "schedule"},
           {"output y = 2027-01-01", ":1:8:", "must be a number"});
}

TEST(functions) {
    PRINTS({"print(years(2027-01-01, [2028-01-01, 1Y]), years(2027-01-01, 6M, \"30/360\"))",
            "[1, 1] 0.5"},
           {"print(adjust([2027-01-30, 2027-01-29], \"weekends\"), "
            "add_business_days(2027-01-29, [1, -1], [2027-02-01]))",
            "[2027-01-29, 2027-01-29] [2027-02-02, 2027-01-28]"},
           {"print(1Y6M - 7M, 1W - 1D, adjust(2027-07-05, [\"TARGET\", \"US\", 2027-07-06]))",
            "11M 6D 2027-07-07"},
           {"print(business_days(2026-12-23, 2026-12-29, \"UK\"))", "[2026-12-24, 2026-12-29]"},
           {"print(schedule(2027-02-28, 2027-05-10, 1M, \"weekends\", \"none\", \"forward\", "
            "\"end of month\"))",
            "[2027-02-28, 2027-03-31, 2027-04-30, 2027-05-10]"});
    REFUSE(
        {"x = adjust(2027-01-01, \"London\")", ":1:5:", "\"UK\""},
        {"x = adjust(2027-01-01, [1])", ":1:5:", "a holiday must be a date"},
        {"x = years(1, 2)", ":1:5:", "argument 1 of years must be a date"},
        {"x = years(2027-01-01, 2028-01-01, \"ACT\")", ":1:5:", "\"ACT/360\""},
        {"x = schedule(2027-01-01, 2028-01-01, 3)", ":1:5:", "must be a tenor"},
        {"x = schedule(2027-01-01, 2028-01-01, 3M, \"UK\", \"none\", \"on\")", ":1:5:", "\"on\""},
        {"x = schedule(2027-01-01)", ":1:5:", "3 to 7 arguments"});
}

TEST(the_new_functions_take_no_names_from_older_scripts) {
    assert_script_prints(
        "op years(n) = n / 12\nop sort(a) = 1\nop has(a) = 2\nop print(a) = 3\n"
        "labels = years(6)\nprint = print(0)\nprint(labels, sort(0), has(0), print)",
        "0.5 1 2 3");
}

/* The output on a rerun that many days on, or NaN if it is refused. */
static double days_later(const char *script, int days) {
    aj_tape *tape = record_script(script, NULL);
    aj_tape_set_input(tape, "today", aj_tape_input_value(tape, 0) + days);
    aj_result *result = run_once(tape, NULL);
    double y = result ? aj_result_value(result, "y").value : NAN;
    aj_result_free(result);
    return y;
}

TEST(a_rerun_may_not_change_a_decision) {
    const char *due = TODAY "d = 2027-01-07\noutput y = where(d > today, d - today, 0)";
    assert_exactly(days_later(due, 9), 1);
    assert_that(isnan(days_later(due, 10)));
    const char *const held[] = {TODAY
                                "n = 0\nfor i in 0..2027-01-07 - today { n += 1 }\noutput y = n",
                                TODAY "output y = floor(365 * years(today, 2027-01-07) + 0.5)",
                                TODAY "output y = {2026-12-28: 10, 2026-12-29: 11}[today]",
                                TODAY "const expiry = today + 10\noutput y = expiry - 2026-12-28"};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++) {
        assert_exactly(days_later(held[i], 0), 10);
        assert_that(isnan(days_later(held[i], 1)));
    }
}

TEST(theta_follows_a_date_wherever_it_is_kept) {
    static const struct {
        const char *script;
        double theta;
    } cases[] = {{TODAY "output y = 2027-01-07 - today", -1},
                 {TODAY "output y = today + 1M - today", 0},
                 {TODAY "x = {}\nx[today + 5] = 0\noutput y = labels(x)[0] - 2020-01-01", 1},
                 {TODAY "op f(r) = r[\"d\"] - 2020-01-01\noutput y = f({d: today})", 1},
                 {TODAY "output y = max(2026-12-28, today) - 2020-01-01", 1},
                 {TODAY "output y = max(today, 2026-12-28) - 2020-01-01", 1},
                 {TODAY "output y = min(today, 2026-12-28) - 2020-01-01", 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_exactly(figure_of(record_script(cases[i].script, NULL), "today"), cases[i].theta);
    REFUSE({TODAY "const t = years(today, 2028-01-01)", ":2:7:", "plain variable"},
           {TODAY "d = today + (2028-01-01 - today)", ":2:11:", "cannot move"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators),
        cmocka_unit_test(functions),
        cmocka_unit_test(the_new_functions_take_no_names_from_older_scripts),
        cmocka_unit_test(a_rerun_may_not_change_a_decision),
        cmocka_unit_test(theta_follows_a_date_wherever_it_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
