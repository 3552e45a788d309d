/* Dates that move with an input: the days that a recording allows, and what it gives on them. */
#include "tests/dates/dates.h"
#include "tests/support/payoffs.h"

#include "engine/tape/tape.h"

static aj_date today_on(aj_tape *tape, const char *day) {
    return aj_date_input(tape, "today", date_of(day));
}

/* It frees the tape. */
static void assert_allows(aj_date date, const char *first, const char *last) {
    const aj_date_span *span = aj_tape_date_span(date.tape, date.input);
    assert_date(aj_fixed_date(span->first), first);
    assert_date(aj_fixed_date(span->last), last);
    aj_tape_free(date.tape);
}

TEST(arithmetic_in_days_decides_nothing) {
    aj_date today = today_on(aj_tape_new(NULL), "2026-12-28");
    aj_years(plus(today, "2W"), date_of("2027-12-28"), AJ_ACT_360);
    assert_exactly(aj_days(today, plus(today, "5D")).number, 5);
    assert_true(aj_date_before(today, plus(today, "1D")));
    assert_allows(today, "1900-01-01", "2199-12-31");
}

TEST(comparisons_narrow_the_days) {
    aj_date today = today_on(aj_tape_new(NULL), "2026-12-28");
    assert_false(aj_date_before(today, date_of("2026-12-15")));
    assert_true(aj_date_before(plus(today, "2D"), date_of("2027-03-15")));
    assert_allows(today, "2026-12-15", "2027-03-12");

    today = today_on(aj_tape_new(NULL), "2026-12-28");
    assert_false(aj_date_equal(today, date_of("2026-12-31")));
    assert_allows(today, "1900-01-01", "2026-12-30");

    today = today_on(aj_tape_new(NULL), "2026-12-28");
    assert_true(aj_date_equal(today, date_of("2026-12-28")));
    assert_allows(today, "2026-12-28", "2026-12-28");
}

TEST(months_and_calendars_narrow_the_days) {
    aj_date today = today_on(aj_tape_new(NULL), "2027-01-15");
    assert_date(plus(today, "1M"), "2027-02-15");
    assert_allows(today, "2026-12-01", "2027-01-28");

    today = today_on(aj_tape_new(NULL), "2027-01-12");
    aj_date spot;
    assert_that(aj_add_business_days(today, 2, calendar_of("TARGET"), &spot, NULL));
    assert_allows(today, "2027-01-10", "2027-01-13");
}

TEST(two_inputs_cannot_pass_each_other) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_date today = today_on(tape, "2027-01-01");
    aj_date expiry = aj_date_input(tape, "expiry", date_of("2027-01-11"));
    assert_true(aj_date_before(today, expiry));
    assert_int_equal(aj_tape_date_span(tape, today.input)->last + 1,
                     aj_tape_date_span(tape, expiry.input)->first);
    aj_tape_free(tape);
}

/* ---- A recording holds on every day that it allows ---- */

enum { KINDS = 11 };

static aj_value total_days(aj_date today, aj_dates *dates) {
    aj_value total = aj_number(1e6 * (double)dates->count);
    for (size_t i = 0; i < dates->count; i++)
        total = aj_add(total, aj_days(today, dates->items[i]));
    aj_dates_free(dates);
    return total;
}

static aj_value figure_from(aj_date today, int kind) {
    aj_date end = date_of("2028-08-31"), date = today;
    const aj_calendar *uk = calendar_of("UK");
    aj_dates dates = {0};
    bool ok = true;
    switch (kind) {
    case 0: return aj_years(today, end, AJ_30_360);
    case 1: return aj_years(date_of("2027-01-30"), today, AJ_30E_360);
    case 2: return aj_years(today, end, AJ_ACT_ACT);
    case 3: return aj_years(today, plus(today, "6M"), AJ_ACT_ACT);
    case 4: return aj_years(plus(today, "1M"), plus(today, "7W"), AJ_30_360);
    case 5: ok = aj_adjust(plus(today, "3M"), uk, AJ_MODIFIED_FOLLOWING, &date, NULL); break;
    case 6: ok = aj_add_business_days(today, -2, uk, &date, NULL); break;
    case 7: return aj_number(aj_is_business_day(today, uk));
    case 8: ok = aj_business_days(today, plus(today, "2W"), uk, &dates, NULL); break;
    case 9: ok = aj_schedule_dates(today, end, tenor_of("3M"), uk, 0, 0, &dates, NULL); break;
    default:
        ok = aj_schedule_dates(today, end, tenor_of("6M"), NULL, 0, AJ_FORWARD | AJ_END_OF_MONTH,
                               &dates, NULL);
    }
    assert_true(ok);
    return dates.items ? total_days(today, &dates) : aj_days(date, end);
}

static double value_on(const aj_tape *tape, aj_value value, double day) {
    double values[256];
    assert_that(aj_tape_nodes(tape) <= AJ_COUNT(values));
    aj_program_evaluate(&tape->program, (aj_leaves){&day, NULL}, values);
    return value.tape ? values[value.node] : value.number;
}

TEST(a_moved_date_gives_what_a_fixed_one_would) {
    int32_t start = date_of("2027-12-01").day;
    for (int kind = 0; kind < KINDS; kind++) {
        int days_tried = 0;
        for (int32_t recorded = start; recorded < start + 130; recorded++) {
            aj_tape *tape = aj_tape_new(NULL);
            aj_value value = figure_from(aj_date_input(tape, "t", aj_fixed_date(recorded)), kind);
            const aj_date_span *span = aj_tape_date_span(tape, 0);
            for (int32_t day = span->first; day <= span->last; day++, days_tried++)
                assert_exactly(value_on(tape, value, day),
                               figure_from(aj_fixed_date(day), kind).number);
            aj_tape_free(tape);
        }
        assert_that(days_tried > 130);
    }
}

/* ---- Running ---- */

static aj_tape *time_to_fixing(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_date today = today_on(tape, "2026-12-28"), fixing = date_of("2027-03-15");
    assert_true(aj_date_before(date_of("2026-12-15"), today) && aj_date_before(today, fixing));
    aj_output(tape, "days", aj_days(today, fixing));
    return tape;
}

static aj_result *run_on(const aj_tape *tape, double day, aj_error *error) {
    aj_compile_options compile = on_backend("bytecode");
    aj_run_options options = aj_run_defaults();
    options.paths = 1;
    options.inputs = &(aj_binding){"today", day};
    options.input_count = 1;
    aj_kernel *kernel = aj_compile(tape, &compile, error);
    aj_result *result = aj_run(kernel, &options, error);
    aj_kernel_free(kernel);
    return result;
}

/* It frees the tape. */
static void assert_holds_until_the_fixing(aj_tape *tape) {
    aj_error error;
    aj_result *result = run_on(tape, date_of("2027-03-14").day, &error);
    assert_succeeds(result, error);
    assert_exactly(aj_result_value(result, "days").value, 1);
    assert_exactly(aj_result_greek(result, "days", "today").value, -1);
    aj_result_free(result);
    assert_null(run_on(tape, date_of("2027-03-15").day, &error));
    assert_mentions(error.message, "from 2026-12-16 to 2027-03-14; record again for 2027-03-15");
    assert_null(run_on(tape, date_of("2026-12-15").day, &error));
    assert_null(run_on(tape, 20270301, &error));
    assert_mentions(error.message, "must be a date");
    aj_tape_free(tape);
}

TEST(a_run_that_would_change_a_decision_is_refused) {
    assert_holds_until_the_fixing(time_to_fixing());
}

TEST(a_saved_tape_keeps_the_days_allowed) {
    aj_tape *tape = time_to_fixing();
    size_t length;
    char *bytes = aj_tape_save_bytes(tape, &length, NULL);
    assert_holds_until_the_fixing(aj_tape_load_bytes("saved", bytes, length, NULL, NULL));
    aj_string_free(bytes);
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_in_days_decides_nothing),
        cmocka_unit_test(comparisons_narrow_the_days),
        cmocka_unit_test(months_and_calendars_narrow_the_days),
        cmocka_unit_test(two_inputs_cannot_pass_each_other),
        cmocka_unit_test(a_moved_date_gives_what_a_fixed_one_would),
        cmocka_unit_test(a_run_that_would_change_a_decision_is_refused),
        cmocka_unit_test(a_saved_tape_keeps_the_days_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
