/* Labels, axes, dates, text and shifts, in assignments and market files. */
#include "base/text.h"
#include "tests/support/settings.h"

enum { ALLOW = 1, IGNORE = 2, DMY = 4 };

typedef struct example {
    const char *declaration;
    const char *file, *assignments; /* either may be NULL; a ';' is between assignments */
    const char *outcome;
    unsigned options;
} example;

static bool fill(aj_market *market, example e, aj_error *error) {
    aj_market_allow_defaults(market, e.options & ALLOW);
    aj_market_ignore_unknown(market, e.options & IGNORE);
    aj_market_date_order(market, e.options & DMY ? AJ_DAY_FIRST : AJ_UNSTATED_ORDER);
    char copy[256], *rest = copy;
    aj_format(copy, sizeof copy, "%s", e.assignments ? e.assignments : "");
    while (e.assignments && rest)
        if (!aj_market_set(market, strsep(&rest, ";"), error))
            return false;
    return !e.file || aj_market_read_text(market, "m", e.file, strlen(e.file), error);
}

static void check(const example *examples, size_t count) {
    for (const example *e = examples; e < examples + count; e++) {
        aj_market *market = aj_market_new();
        aj_error error;
        char refusal[sizeof error.message + 16], input[512];
        const char *outcome = refusal;
        if (fill(market, *e, &error))
            outcome = outcome_of(e->declaration, market);
        else
            aj_format(refusal, sizeof refusal, "refused: %s", error.message);
        aj_format(input, sizeof input, "%s\n%s\n%s", e->declaration, e->file ? e->file : "",
                  e->assignments ? e->assignments : "");
        assert_outcome(outcome, e->outcome, input);
        aj_market_free(market);
    }
}

#define CHECK(...)                                                                                 \
    do {                                                                                           \
        static const example examples[] = {__VA_ARGS__};                                           \
        check(examples, AJ_COUNT(examples));                                                       \
    } while (0)

// clang-format off
TEST(what_is_supplied_gives_the_shape) {
    CHECK({"input", "x[SPX],1\nx[NKY],2", NULL, "{SPX: 1, NKY: 2}", 0},
          {"input", "x[10Y],3\nx[1 Mo],1\nx[2y],2", NULL, "{1M: 1, 2Y: 2, 10Y: 3}", 0},
          {"input", "x[1Y][100],2\nx[2Y][90],3\nx[1Y][90],1\nX [24M] [100],4", NULL,
           "{1Y: {90: 1, 100: 2}, 2Y: {90: 3, 100: 4}}", 0},
          {"input", "x[A],1,2\nx[B][1],4\nx[B][0],3", NULL, "{A: [1, 2], B: [3, 4]}", 0},
          {"input", "x[\"1\"],1\nx[\"5\"],2", NULL, "{1: 1, 5: 2}", 0},
          {"input", "x[0700],1\nx[EURUSD=X],2\nx[A[1]],3", NULL, "{0700: 1, EURUSD=X: 2, A[1]: 3}", 0},
          {"const", "x[25/03/2027],2\nx[01/03/2027],1", NULL, "{2027-03-01: 1, 2027-03-25: 2}", 0},
          {"input", "{\"x\": {\"A\": {\"0\": 1, \"5\": 2},\n\"B\": {\"5\": 4, \"0\": \"3%\"}}}", NULL,
           "{A: {0: 1, 5: 2}, B: {0: 0.03, 5: 4}}", 0},
          {"input", "{\"x\": [[1, 2], [3, 4]]}", NULL, "[[1, 2], [3, 4]]", 0},
          {"const", "{\"x\": [{\"k\": 1, \"t\": \"put\"}, {\"t\": \"call\", \"k\": \"1Y\"}]}", NULL,
           "[{k: 1, t: \"put\"}, {k: 1Y, t: \"call\"}]", 0},
          {"const", "{\"x\": {}}", NULL, "{}", 0},
          {"const={}", "x[A],1", NULL, "{A: 1}", IGNORE},
          {"const=[]", "x[A],1\nx[0.5],2", NULL, "[]\nunused: ...", IGNORE},
          {"input=1", "x[SPX],EUR\nx,2", NULL, "2", 0},
          {"input", "x[SPX],EUR\nx,2", NULL, "2", 0},
          {"input", NULL, "x[1]=1;x[2]=2;x[3]=3", "refused: ...'x[0]' is missing; elements count from 0...", 0},
          {"input", NULL, "x={2Y: 3%, 1Y: 4%,}", "{2Y: 0.03, 1Y: 0.04}", 0},
          {"input", NULL, "x[A=B]=1;x[C]=2", "{A=B: 1, C: 2}", 0},
          {"const", NULL, "x={\"a: b\": [1, \"2, 3\"], c: [put, 1Y]}", "{a: b: [1, \"2, 3\"], c: [\"put\", 1Y]}", 0},
          {"const", "x[A][P],1\nx[B][Q],2", NULL, "{A: {P: 1, Q: ?}, B: {P: ?, Q: 2}}\n'x[A][Q]' has no value", 0},
          {"input", "x[A][P],1\nx[B][Q],2", NULL, "refused: the input 'x[A][Q]' is missing from m", 0},
          {"input", "x[1],1\nx[2],2\nother,1", NULL, "refused: ...'x[0]' is missing...count from 0...", IGNORE},
          {"input", "x[0],1\nx[l],2", NULL, "refused: m:2: 'x[l]' needs a position...", 0},
          {"input", "x[1],2\nx[0.5],1", NULL, "{0.5: 1, 1: 2}", 0},
          {"input", "x[SPX],2\nx,1", NULL, "1", IGNORE},
          {"const=[5, 6]", "x[SPX],2\nx[0],1\nx[0][1],3", NULL, "[1]", IGNORE},
          {"input", "x[1Y],1\nx[12M],2", NULL, "refused: m:2: ...twice, first at m:1", 0},
          {"input", "x[A],1\nx[B][C],2", NULL, "refused: m:2: ...too many subscripts...", 0},
          {"const", "x[01/03/2027],1", NULL, "refused: m:1: ...ambiguous...aj_market_date_order", 0},
          {"const", "{\"x\": {\"A\": 1,\n\"B\": true}}", NULL, "refused: m:2: 'x[B]' must be...", 0});
}

TEST(a_default_keeps_its_labels_and_their_order) {
    CHECK({"input={A: 1, B: 2}", "x[b],4\nx[A],3", NULL, "{A: 3, B: 4}", 0},
          {"input={A: 1, B: 2}", NULL, "x={B: 4, A: 3}", "{A: 3, B: 4}", 0},
          {"const={A: 1, B: 2}", NULL, "x={B: 4, A: 3}", "{A: 3, B: 4}", 0},
          {"input={A: 1, B: 2}", NULL, "x=[3, 4]", "{A: 3, B: 4}", 0},
          {"input={12M: {90: 1, 100: 2}}", NULL, "x[1Y][90.0]=3", "{12M: {90: 3, 100: 2}}", 0},
          {"input={A: [1, 2], B: [3, 4]}", NULL, "x[B]=[5, 6];x[A][1]=7", "{A: [1, 7], B: [5, 6]}", 0},
          {"input=[[1, 2], [3, 4]]", NULL, "x[2]=5;x[0][1]=6", "[[1, 6], [5, 4]]", 0},
          {"input=[[1, 2], [3, 4]]", "x,5,6,7,8", NULL, "[[5, 6], [7, 8]]", 0},
          {"input=[1, 2]", NULL, "x={B: 3, A: 4}", "[3, 4]", 0},
          {"input={A: 1, B: 2}", "x[B],4\nx[C],n/a", NULL, "{A: 1, B: 4}", ALLOW | IGNORE},
          {"input={A: 1, B: 2}", "x[B],4", NULL, "refused: the input 'x[A]' is missing from m; ...", 0},
          {"input={A: 1, B: 2}", "x[A],1\nx[C],4", NULL, "refused: m:2: 'x' has no label 'C'...", 0},
          {"input={A: 1, B: 2}", NULL, "x[0]=1", "refused: 'x' has no label '0'...", IGNORE},
          {"input={A: 1, B: 2}", NULL, "x=1", "refused: 'x' is an array...'x[A]'", 0},
          {"input={A: [1, 2]}", NULL, "x[A]=[1]", "refused: ...'x[A]' has 2 elements, not 1", 0},
          {"input=[1, 2]", NULL, "x[A]=1", "refused: 'x[A]' needs a position...", 0},
          {"input", "x[SPX],1", "x[SXP]=2", "refused: 'x' has no label 'SXP'...", 0});
}

TEST(a_const_takes_other_labels_only_where_that_is_plainly_meant) {
    CHECK({"const={A: 1, B: 2}", NULL, "x={C: 3}", "{C: 3}", 0},
          {"const={1Y: 1, 2Y: 2}", "x[2Y],4\nx[6M],3", NULL, "{6M: 3, 2Y: 4}", 0},
          {"const={A: [1, 2]}", "x[A],3,4,5", NULL, "{A: [3, 4, 5]}", 0},
          {"const={A: 1, B: 2}", "x[B],4", NULL, "refused: the const 'x[A]' is missing from m; ...", 0},
          {"const={A: 1, B: 2}", "x[B],4", NULL, "{A: 1, B: 4}", ALLOW},
          {"const={A: 1, B: 2}", "x[B],4\nx[C],5\nx[A],3", NULL, "{A: 3, B: 4}", IGNORE},
          {"const={A: 1, B: 2}", "x[C],5", NULL, "refused: m:1: 'x' has no label 'C'...", ALLOW},
          {"const={A: 1, B: 2}", NULL, "x[C]=5", "refused: 'x' has no label 'C'...", 0},
          {"const={2026-06-15: 1, 2026-12-15: 3}", NULL, "x[2026-09-15]=2",
           "{2026-06-15: 1, 2026-09-15: 2, 2026-12-15: 3}", 0});
}

TEST(a_value_has_the_kind_of_the_default) {
    CHECK({"input", "x,2026-12-28", NULL, "2026-12-28", 0},
          {"input=2026-01-01", "Market\nx;28.12.2026 00:00\nspot;1,5", NULL, "2026-12-28", IGNORE},
          {"input=2026-01-01", NULL, "x=March 15, 2027", "2027-03-15", 0},
          {"input=2026-01-01", NULL, "x=03/04/2027", "2027-04-03", DMY},
          {"input=2026-01-01", "spot,1\nx,03/04/2027\nexpiry,12/17/2027", NULL, "2027-03-04", IGNORE},
          {"const=1Y", "x,18 months", NULL, "18M", 0},
          {"const", "x,2027-06-28,2027-12-28", NULL, "[2027-06-28, 2027-12-28]", 0},
          {"const", "x,modified following", NULL, "\"modified following\"", 0},
          {"const", NULL, "x=30/360", "\"30/360\"", 0},
          {"const", NULL, "x=\"007\"", "\"007\"", 0},
          {"const=SPX", "x,7203.T\nspot,1", NULL, "\"7203.T\"", IGNORE},
          {"const=SPX", NULL, "x=007", "\"007\"", 0},
          {"const=SPX", "x,N/A", NULL, "refused: m:1: 'x' has the value 'N/A'...", 0},
          {"const", "x,1O1", NULL, "refused: m:1: 'x' has the value '1O1', which is not a number...", 0},
          {"const", "x,put,1", NULL, "refused: m:1: 'x' has the value 'put', which is not a number", 0},
          {"input", "x,tbd", NULL, "refused: m:1: 'x' has the value 'tbd', which is not a number", 0},
          {"input", NULL, "x=[2026-12-28]", "refused: 'x[0]' has the value '2026-12-28', which is not a number", 0},
          {"input=1", NULL, "x=5m", "refused: 'x' has the value '5m', which is not a number", 0},
          {"input=2026-01-01", "x,46384", NULL, "refused: m:1: ...'46384', which is not a date", 0},
          {"input=2026-01-01", "x,03/04/2027", NULL, "refused: m:1: ...ambiguous...", 0},
          {"input=2026-01-01", NULL, "x=2027-02-29", "refused: ...not a day that exists...", 0});
}

TEST(a_bad_assignment_says_why) {
    CHECK({"const", NULL, "x=[[1, 2], [3]]", "refused: ...one length...", 0},
          {"const", NULL, "x=[1, [2]]", "refused: ...one length...", 0},
          {"const", NULL, "x=[[], 1]", "refused: ...one length...", 0},
          {"const", NULL, "x={A: {P: 1}, B: {Q: 1}}", "refused: ...the same labels...", 0},
          {"const", NULL, "x={1Y: 1, 12M: 2}", "refused: ...'12M' twice", 0},
          {"const", NULL, "x={A 1}", "refused: ...a label and a colon...", 0},
          {"const", NULL, "x={A: 1]", "refused: ...expected a comma or '}'", 0},
          {"const", NULL, "x=[1] 2", "refused: ...more after the end...", 0},
          {"const", NULL, "x=\"put", "refused: ...never closed", 0},
          {"input={A: 1}", NULL, "x={a: 1, A: 2}", "refused: 'x[A]' is given twice", 0});
}

TEST(shifts_come_last_and_in_order) {
    CHECK({"input=[100, 200]", NULL, "x*=0.5", "[50, 100]", 0},
          {"input=1", NULL, "x+=1;x*=3;x=4", "15", 0},
          {"input=1", "x,8", "x/=4;x-=0.5", "1.5", 0},
          {"input=0.25", NULL, "x += 25%", "0.5", 0},
          {"const={A: {P: 1, Q: 2}, B: {P: 3, Q: 4}}", NULL, "x[B]*=200%;x[A][Q]+=1",
           "{A: {P: 1, Q: 3}, B: {P: 6, Q: 8}}", 0},
          {"input=2026-12-31", NULL, "x+=1", "2027-01-01", 0},
          {"input=2027-03-31", NULL, "x-=1M", "2027-02-28", 0},
          {"input=2026-12-31", NULL, "x+=0.5", "refused: cannot shift 'x', which is a date...", 0},
          {"input=2026-12-31", NULL, "x*=1", "refused: cannot shift 'x', which is a date...", 0},
          {"input=2026-12-31", NULL, "x+=1e300", "refused: ...would leave the years...", 0},
          {"const=put", NULL, "x+=1", "refused: ...neither a number nor a date", 0},
          {"input=1", NULL, "x/=0", "refused: ...no longer be finite", 0},
          {"input=1", NULL, "x*=-10%", "refused: ...a change and not a factor...", 0},
          {"input=[1, 2]", NULL, "x+=[1, 2]", "refused: ...not one amount", 0},
          {"input={A: 1}", NULL, "x[B]+=1", "refused: 'x' has no label 'B'...", 0},
          {"input", NULL, "x+=1", "refused: ...has no default...", 0},
          {"input=1", "other,1", "x+=1", "refused: the input 'x' is missing from m...", IGNORE});
}

TEST(a_level_that_looks_like_a_shift_is_told) {
    CHECK({"input=0.2", NULL, "x=+1%", "0.01\nlevel: '+1%' was read as a level...write x+=1%", 0},
          {"input", "x[SPX],6000", "x[SPX]=-5%", "{SPX: -0.05}\nlevel: ...no longer 6000...write x[SPX]*=0.95", 0},
          {"input=100", NULL, "x+=10%", "100.1\nlevel: '10%' adds 0.1 to 'x'...write x*=1.1", 0},
          {"input=0.2", NULL, "x=25%", "0.25", 0},
          {"input=0.01", NULL, "x=-0.5%", "-0.005", 0},
          {"input", NULL, "x=+1%", "0.01", 0});
}
// clang-format on

TEST(a_program_sets_data_of_any_kind) {
    aj_axis_label rows[] = {{AJ_TEXT_LABEL, "A"}, {AJ_TENOR_LABEL, "1Y"}};
    aj_axis axes[] = {{2, rows}, {2, NULL}};
    char text[] = "put";
    aj_datum cells[] = {{.number = 3},
                        {AJ_TEXT_DATUM, .text = text},
                        {AJ_DATE_DATUM, .day = 31},
                        {AJ_MISSING_DATUM, .number = 1}};
    aj_error error;
    aj_market *market = aj_market_new();
    assert_succeeds(aj_market_set_data(market, "x", axes, 2, cells, &error), error);
    assert_succeeds(aj_market_scale(market, "x[A][0]", 2, &error), error);
    assert_succeeds(aj_market_shift(market, "x[12M]", -1, &error), error);
    *text = 'c';
    rows[1] = rows[0];
    assert_false(aj_market_set_data(market, "x", axes, 2, cells, &error));
    assert_mentions(error.message, "'A' twice");
    assert_false(aj_market_set_data(market, "x", NULL, 0, &(aj_datum){.number = NAN}, NULL));
    assert_false(
        aj_market_set_data(market, "x", NULL, 0, &(aj_datum){AJ_DATE_DATUM, .day = 1 << 30}, NULL));
    assert_false(aj_market_set_data(market, "x", NULL, 1, cells, NULL));
    assert_false(aj_market_scale(market, "x", INFINITY, NULL));
    assert_outcome(outcome_of("const", market),
                   "{A: [6, \"put\"], 1Y: [1970-01-31, ?]}\n'x[1Y][1]' has no value", "data");
    aj_market_free(market);
}

static aj_tape *labelled_tape(void) {
    static const aj_axis_label assets[] = {{AJ_TEXT_LABEL, "SX5E"}, {AJ_TEXT_LABEL, "SPX"}};
    static const aj_axis axis = {2, assets};
    aj_tape *tape = aj_tape_new(NULL);
    aj_value spot[2];
    aj_input_array(tape, "spot", &axis, 1, (double[]){4000, 6000}, spot);
    aj_date_input(tape, "today", aj_fixed_date(20000));
    aj_input(tape, "A+", 1);
    aj_datum kinds[] = {{AJ_TEXT_DATUM, .text = "put"}, {AJ_TEXT_DATUM, .text = "call"}};
    aj_tape_note_const_data(tape, "kind", &axis, 1, kinds);
    return tape;
}

TEST(a_recorded_tape_takes_labels_dates_and_shifts) {
    static const char *const cases[][2] = {
        {"spot[spx]=1", "spot[SPX]=1 "},
        {"spot={SPX: 1, SX5E: 2}", "spot[SX5E]=2 spot[SPX]=1 "},
        {"spot*=0.5", "spot[SX5E]=2000 spot[SPX]=3000 "},
        {"today=1970-02-01", "today=31 "},
        {"today+=1", "today=20001 "},
        {"A+=2", "A+=2 "},
        {"kind={SPX: call, SX5E: put}", ""},
        {"kind[SPX]=put", "...cannot change on a saved tape..."},
        {"kind={A: put, B: call}", "...cannot change on a saved tape..."},
        {"today=20001", "...is not a date"}};
    aj_tape *tape = labelled_tape();
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_error error = {0};
        aj_market *market = aj_market_new();
        assert_succeeds(aj_market_set(market, cases[i][0], &error), error);
        aj_bindings *row = aj_market_resolve(market, tape, &error);
        aj_text shown = {0};
        aj_text_add(&shown, error.message);
        for (size_t k = 0; row && k < aj_bindings_columns(row); k++)
            aj_text_printf(&shown, "%s=%g ", aj_bindings_row(row, 0)[k].name,
                           aj_bindings_row(row, 0)[k].value);
        assert_outcome(shown.data, cases[i][1], cases[i][0]);
        aj_text_free(&shown);
        aj_bindings_free(row);
        aj_market_free(market);
    }
    aj_tape_free(tape);
}

/* Each row's bindings, and then the warnings; or the refusal. */
static void show_scenarios(aj_text *shown, const char *file, const aj_tape *tape) {
    aj_error error = {0};
    aj_bindings *rows = aj_bindings_read_text("s", file, strlen(file), tape, false, &error);
    aj_text_add(shown, error.message);
    for (size_t row = 0; rows && row < aj_bindings_rows(rows); row++)
        for (size_t k = 0; k < aj_bindings_columns(rows); k++)
            aj_text_printf(shown, "%s=%g ", aj_bindings_row(rows, row)[k].name,
                           aj_bindings_row(rows, row)[k].value);
    for (size_t i = 0; rows && aj_bindings_warning(rows, i); i++)
        aj_text_printf(shown, "\n%s: %s", aj_bindings_warning(rows, i)->kind,
                       aj_bindings_warning(rows, i)->message);
    aj_bindings_free(rows);
}

TEST(scenarios_take_labels_dates_and_shifts) {
    static const char *const cases[][2] = {
        {"name,Spot [spx],today\nup,7000,1970-02-01", "spot[SPX]=7000 today=31 "},
        {"today\n02/01/1970\n13/01/1970", "today=1 today=12 "},
        {"spot*,today+\n50%,1\n2,-1W",
         "s:3: 'today+' has the value '-1W', which is not a number..."},
        {"spot*,today+\n50%,1\n2,1W", "spot[SX5E]=2000 spot[SPX]=3000 today=20001 "
                                      "spot[SX5E]=8000 spot[SPX]=12000 today=20007 "},
        {"spot[SPX] +=;spot*;spot[SPX]\n+1;2,5;9", "spot[SPX]=25 spot[SX5E]=10000 "},
        {"A+\n3", "A+=3 "},
        {"spot[SPX]\n-10%\n-20%", "spot[SPX]=-0.1 spot[SPX]=-0.2 \nlevel: s:2: '-10%' was read as "
                                  "a level...headed 'spot[SPX]*' holds factors, such as 0.9"},
        {"spot[SPX]+\n10%", "spot[SPX]=6000.1 \nlevel: s:2: '10%' adds 0.1..."},
        {"spot[SPX]\n+10%", "s:2: ...looks like a shift...'spot[SPX]*'"},
        {"spot*\n-10%", "s:2: ...a change and not a factor..."},
        {"spot*,SPOT*\n1,1", "s:1: ...twice"},
        {"spot[NKY]\n1", "s:1: 'spot' has no label 'NKY'..."},
        {"kind[SPX]*,today+\n1,1", "s:1: ...is a const..."},
        {"today\n20001", "s:2: ...is not a date"},
        {"today+\n0.5", "s:2: cannot shift 'today'..."},
        {"spot[SPX]\n1970-02-01", "s:2: ...is not a number"}};
    aj_tape *tape = labelled_tape();
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_text shown = {0};
        show_scenarios(&shown, cases[i][0], tape);
        assert_outcome(shown.data, cases[i][1], cases[i][0]);
        aj_text_free(&shown);
    }
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_supplied_gives_the_shape),
        cmocka_unit_test(a_default_keeps_its_labels_and_their_order),
        cmocka_unit_test(a_const_takes_other_labels_only_where_that_is_plainly_meant),
        cmocka_unit_test(a_value_has_the_kind_of_the_default),
        cmocka_unit_test(a_bad_assignment_says_why),
        cmocka_unit_test(shifts_come_last_and_in_order),
        cmocka_unit_test(a_level_that_looks_like_a_shift_is_told),
        cmocka_unit_test(a_program_sets_data_of_any_kind),
        cmocka_unit_test(a_recorded_tape_takes_labels_dates_and_shifts),
        cmocka_unit_test(scenarios_take_labels_dates_and_shifts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
