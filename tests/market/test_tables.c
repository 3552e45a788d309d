/* Tables, as they are published or saved from a spreadsheet. */
#include "base/text.h"
#include "frontends/market/date.h"
#include "frontends/market/number.h"
#include "tests/support/settings.h"

static bool read_table(aj_market *market, const char *name, const char *file, const char *column,
                       aj_error *error) {
    return aj_market_read_table_text(market, name, "t", file, strlen(file), column, error);
}

/* Frees the market. */
static void check_in(aj_market *market, const char *declaration, const char *file,
                     const char *column, const char *expected) {
    aj_error error;
    char refusal[sizeof error.message + 16];
    const char *outcome = refusal;
    if (read_table(market, "x", file, column, &error))
        outcome = outcome_of(declaration, market);
    else
        aj_format(refusal, sizeof refusal, "refused: %s", error.message);
    assert_outcome(outcome, expected, file);
    aj_market_free(market);
}

static void check(const char *file, const char *expected) {
    check_in(aj_market_new(), "const", file, NULL, expected);
}

TEST(dates_as_they_are_written) {
    static const char *const good[] = {"2027-03-15",
                                       "2027/3/15",
                                       "2027.03.15",
                                       "15 March 2027",
                                       "15-Mar-2027",
                                       "15-MAR-27",
                                       "15Mar2027",
                                       "Mar 15, 2027",
                                       "March 15th, 2027",
                                       "Monday, 15 March 2027",
                                       "2027-Mar-15",
                                       "15/03/2027",
                                       "3/15/2027",
                                       "15.3.2027",
                                       "03/15/27",
                                       "2027-03-15 00:00:00-05:00",
                                       "2027-03-15T16:30:00.000Z",
                                       "3/15/2027 4:00 PM"};
    for (size_t i = 0; i < AJ_COUNT(good); i++) {
        aj_date_reading reading = aj_read_date(good[i], (aj_date_style){0});
        if (reading.fault || reading.day != 20892) /* by Python's date.toordinal */
            fail_here("%s read as day %d (%s)", good[i], reading.day, reading.fault);
    }
    static const char *const bad[] = {"03/04/2027", "15/03/27", "2027-02-29",       "1899-12-31",
                                      "Mar 2027",   "15-Mar",   "Mar-27",           "2027-03",
                                      "20270315",   "1.2.3",    "2027-03-15 close", "2027-13-01",
                                      "30/360",     "15/03/027"};
    for (size_t i = 0; i < AJ_COUNT(bad); i++)
        if (!aj_read_date(bad[i], (aj_date_style){0}).fault)
            fail_here("%s was read as a date", bad[i]);
}

TEST(a_number_is_the_nearest_double) {
    uint64_t bits = 1;
    for (int i = 0; i < 20000; i++) {
        bits = bits * 6364136223846793005u + 1442695040888963407u;
        char text[64];
        aj_format(text, sizeof text, "%.*fe%d", i % 18, (double)(bits >> 11) / 1e13, i % 41 - 20);
        assert_exactly(aj_read_number(text, AJ_DECIMAL_POINT).value, strtod(text, NULL));
    }
}

// clang-format off
TEST(every_form_of_a_history_gives_the_same_table) {
    static const char *const forms[] = {
        "Date,A,B\n2024-01-02,1250.5,2\n2024-01-15,3,-4",
        "\uFEFFDate;A;B\r\n15.01.2024;3;-4\r\n02.01.2024;1.250,5;2\r\n;;\r\n",
        "Closes, in full, by day\n\nDate,A,B,\n1/2/2024,\"$1,250.50\",2,\n1/15/2024,3,(4),\nSource: the desk, London",
        "When\tA\tB\n2 Jan 2024\t1250.5\t2\n15 Jan 2024\t3\t-4",
        "Report,2025\nAs of,2024-01-15\n\nWhen,A,B\n2-Jan-24,1250.5,2\n15-Jan-24,3,-4",
        ",,\n,Date,A,B\n,,USD,USD\n,2024-01-02 00:00:00,1250.5,2\n\n,2024-01-15 00:00:00,3,-4",
        ",Date,A,B\n0,2024-01-02,1250.5,2\n1,2024-01-15,3,-4",
        "Price,Close,Close\nTicker,A,B\nDate,,\n2024-01-02,1250.5,2\n2024-01-15,3,-4",
        "DATE|A|B|Notes\n20240102|1250.5|2|first, of two\nDATE|A|B|Notes\n20240115|3|-4",
        "Security,A,B\nStart Date,1/2/2024,1/2/2024\nMultiplier,1,1\n\nTime Period,A,B\n1/2/2024,1250.5,2\n1/15/2024,3,-4",
        ",A,B\nDates,PX_LAST,PX_LAST\n1/2/2024,1250.5,2\n1/15/2024,3,-4",
        "Price,A,B\nTicker,SPY,SPY\nDate,,\n2024-01-02,1250.5,2\n2024-01-15,3,-4",
        ",A,B\n20240115,3,-4\n20240102,1250.5,2\n\nCopyright the publisher",
        "# closes\nDate,\tA,\tB\n2024-01-02,\t1250.5,\t2\n2024-01-15,\t3,\t-4"};
    for (size_t i = 0; i < AJ_COUNT(forms); i++)
        check(forms[i], "{2024-01-02: {A: 1250.5, B: 2}, 2024-01-15: {A: 3, B: -4}}");
}

TEST(every_form_of_a_curve_gives_the_same_array) {
    static const char *const forms[] = {
        "tenor,rate\nON,0.01\n1M,0.02\n18M,0.03", "ON,0.01\n1 Mo,0.02\n1.5 Yr,0.03",
        "Point;Zero\nON;1%\n1m;2%\n18-month;3%", "As of,2026-12-28\nPoint,Zero\nON,0.01\n1M,0.02\n18M,0.03",
        "Curve\nTenor,2026-12-28\nON,0.01\n1M,0.02\n18M,0.03\n\nClosing mids",
        "tenor,rate\n,-\n-----,----\nON,0.01\n1M,0.02\n18M,0.03\n=====",
        "tenor,rate,comment\nON,0.01,\n1M,0.02,stale\n18M,0.03,"};
    for (size_t i = 0; i < AJ_COUNT(forms); i++)
        check(forms[i], "{ON: 0.01, 1M: 0.02, 18M: 0.03}");
}

TEST(each_kind_of_table) {
    check("Date,\"1 Mo\",\"2 Yr\"\n05/13/2022,0.70,2.60\n05/12/2022,N/A,2.55",
          "{2022-05-12: {1M: ?, 2Y: 2.55}, 2022-05-13: {1M: 0.7, 2Y: 2.6}}\nt:3: 'x[2022-05-12][1M]' has no value...");
    check("2026-12-28,90,100.0\n1Y,25%,20%", "{1Y: {90: 0.25, 100: 0.2}}");
    check("expiry/strike;90%;102,5%\n2027-06-18;0,25;0,2", "{2027-06-18: {0.9: 0.25, 1.025: 0.2}}");
    check("strike,1Y,2Y\n100,1,2\n90,3,4", "{100: {1Y: 1, 2Y: 2}, 90: {1Y: 3, 2Y: 4}}");
    check("Correlations, daily, 2026\n\n,A,B\nA,1\nB,0.5,1", "{A: {A: 1, B: ?}, B: {A: 0.5, B: 1}}\nt:4: 'x[A][B]' has no value: its cell is empty");
    check("id,index,code,expiry,size\n007,7203,0700,1Y,10\n1e5,SPX,1299,18/06/2027,-4\nEQ-3,NKY,5,03/04/2028,tbd\n\nAll trades are live",
          "{007: {index: \"7203\", code: \"0700\", expiry: 1Y, size: 10}, "
          "1e5: {index: \"SPX\", code: \"1299\", expiry: 2027-06-18, size: -4}, "
          "EQ-3: {index: \"NKY\", code: \"5\", expiry: 2028-04-03, size: ?}}\nt:4: 'x[EQ-3][size]' ...'tbd'...");
    check("Contract,kind\n\nA,put\nB,call", "{A: \"put\", B: \"call\"}");
    check("id,index\n1001,SPX\n1002,SPX\nA7,NKY", "{1001: \"SPX\", 1002: \"SPX\", A7: \"NKY\"}");
    check("id,a,b\nA,1,2\nB,3\nC,5,6", "{A: {a: 1, b: 2}, B: {a: 3, b: ?}, C: {a: 5, b: 6}}\n...ambiguous: t:1: 'x' on line 3 has fewer cells...");
    check("Stock,spot\nKEY,15\nON,70", "{KEY: 15, ON: 70}");
    check("TradeID,index\n1002,SPX\n1001,NKY", "{1002: \"SPX\", 1001: \"NKY\"}");
    check("Date,Close\n15 Sept 2024,1", "{2024-09-15: 1}");
    check("name,spot\nSPX,1\nS&P 400,", "{SPX: 1, S&P 400: ?}\nt:3: ...ambiguous: ...'S&P 400' and no values...");
    check("Date,2026-12-28\nStock,Spot\nSPX,1\nEnd of report", "{SPX: 1}");
    check(",KEY,7203\nKEY,1,2\n7203,3,4\n\nDisclaimer", "{KEY: {KEY: 1, 7203: 2}, 7203: {KEY: 3, 7203: 4}}");
    check("Date,Close\n2024-01-02,.\n2024-01-03,ND\n2024-01-04,#DIV/0!\n2024-01-05\n2024-01-08,1",
          "{2024-01-02: ?, 2024-01-03: ?, 2024-01-04: ?, 2024-01-05: ?, 2024-01-08: 1}\nt:2: ...");
}

TEST(lists_empty_tables_and_curves_out_of_order) {
    check("Holidays 2027\nDate\n27/12/2027\n01/04/2027", "{2027-04-01: 2027-04-01, 2027-12-27: 2027-12-27}");
    check("2027-01-01", "{2027-01-01: 2027-01-01}");
    check("Date,Close\n", "{}");
    check_in(aj_market_new(), "const={2026-01-01: 1}", "Date,A,B", NULL, "{}");
    check_in(aj_market_new(), "input={1Y: 1}", "tenor,rate", NULL, "refused: the input 'x[1Y]' is missing from t...");
    check("tenor,rate\n10Y,4\n1 Mo,1\n2Y,3\n1.5 Month,2", "{1M: 1, 6W: 2, 2Y: 3, 10Y: 4}");
    check("id,size\n\"#EQ-1\",1\n# EQ-2,2\n#off\nB,3", "{#EQ-1: 1, B: 3}");
    check("name,spot\nTotal SA,60", "{Total SA: 60}\nambiguous: ...'Total SA'...");
}

TEST(a_history_beside_another_needs_the_same_dates) {
    const char *apart = "Date,SPX,Date,NKY\n2026-12-01,1,2026-12-02,2";
    check_in(aj_market_new(), "const", apart, "SPX", "{2026-12-01: 1}");
    check_in(aj_market_new(), "const", apart, "NKY", "refused: t:2: ...side by side...");
    check_in(aj_market_new(), "const", "Date,SPX,Date,NKY\n2026-12-01,1,2026-12-01,2", "NKY", "{2026-12-01: 2}");
}

TEST(a_second_history_is_found_where_its_dates_are_headed_by_its_name) {
    static const char *const apart[] = {
        "SPX Date,SPX,NKY Date,NKY\n2026-12-01,1,2026-12-02,2",
        "Date,SPX,NKY date,NKY Close\n2026-12-01,1,2026-12-02,2",
        "Date (SPX),SPX,Date (NKY),NKY\n2026-12-01,1,2026-12-02,2",
        "Date_x,Close_x,Date_y,Close_y\n2026-12-01,1,2026-12-02,2",
        "USD Tenor,USD Rate,EUR Tenor,EUR Rate\n1Y,1,2Y,2"};
    for (size_t i = 0; i < AJ_COUNT(apart); i++)
        check(apart[i], "refused: t:2: ...side by side...");
    check_in(aj_market_new(), "const", apart[0], "NKY", "refused: t:2: ...side by side...");
    check_in(aj_market_new(), "const", apart[0], "SPX", "{2026-12-01: 1}");
    check_in(aj_market_new(), "const", "Ex Date,Gross,Pay Date,Net\n2026-12-01,1,2026-12-09,2", "Net", "{2026-12-01: 2}");
    check_in(aj_market_new(), "const", "Pay Date,Accrual Start,Accrual End,Accrual Days\n2026-12-03,2026-11-01,2026-12-01,30", "Accrual Days", "{2026-12-03: 30}");
    check_in(aj_market_new(), "const", "Trade ID,Trade Size,Client ID,Client Limit\nA,1,B,2", "Client Limit", "{A: 2}");
}

TEST(a_bad_or_ambiguous_table_is_refused_with_line_and_cause) {
    static const char *const cases[][2] = {
        {"", "t is empty..."},
        {"Date Close\n2024-01-02 1", "t holds no table..."},
        {"A,put\n", "t:1: there are no rows..."},
        {"Date,Close\nNo data found", "t:1: there are no rows..."},
        {"Holiday\n2027-O1-01\n2027-12-27", "t:2: ...is not a date..."},
        {"id,ccy,size\nA,EUR,10\nEUR Total,,10\nC,USD,5", "t:3: ...sum of the rows..."},
        {"id,size\nA,1\nSubtotal EUR,1", "t:3: ...sum of the rows..."},
        {"id,size\nA,1\n#EQ-1,2\nB,3", "t:3: this line could be a comment or a row..."},
        {"Date,SPX,Date.1,NKY\n2026-12-01,1,2026-12-02,2", "t:2: ...side by side..."},
        {"id,start,end\nA,13/04/2027,04/13/2028", "t:1: the dates under 'end'...another order..."},
        {"Date,paid\n13/04/2027,04/15/2027", "t:1: the dates under 'paid'...another order..."},
        {"Date,Close\n03/04/2027,1\n04/04/2027,2", "t:2: ...'03/04/2027'...ambiguous...aj_market_date_order"},
        {"Date,Close\n13/04/2027,1\n04/13/2027,2", "t:2: ...more than one order"},
        {"id,start,end\nA,13/04/2027,03/04/2028", "t:2: 'x[A][end]'...ambiguous..."},
        {"Date,Close\n2027-02-28,1\n2027-02-29,2", "t:3: ...not a day that exists..."},
        {"Date,Close\n2027-02-27,1\n2027-O2-28,2\n2027-03-01,3", "t:3: ...'2027-O2-28', which is not a date..."},
        {"Date,Close\n15 Okt 2024,1\n14 Okt 2024,2", "t:2: ...is not a date such as..."},
        {"Date,Close\n45293,1\n45294,2", "t:2: ...format the column as dates"},
        {"Date,Close\n2024-01-02,1\n2 Jan 2024,2", "t:3: ...twice, first on line 2"},
        {"Date,1Y,12M\n2024-01-02,1,2", "t:1: ...'12M' is a duplicate..."},
        {"Date,Close\n2024-01-02,1\n2024-01-03,1O1", "t:3: 'x[2024-01-03]' has the value '1O1', which is not a number..."},
        {"id,size\nA,1\nB,5m", "t:3: ...'5m', which is not a number..."},
        {"id;size\nA;1.250", "t:2: ...ambiguous..."},
        {"id,size\nA,1\nB,1,250\nC,2", "t:3: this row has 3 cells, and the header has 2..."},
        {"Date,Close\n2024-01-02,101,5\n2024-01-03,102,5", "t:2: this row has 3 cells, and the header has 2..."},
        {"id,size\nA,1\n,2", "t:3: ...no label"},
        {"id,size\nA,1\nTotal,1", "t:3: ...sum of the rows..."},
        {"id,a,,b\nA,1,2,3", "t:1: column 3 has no heading"},
        {"SPX,6000\nNKY,35000", "t:1: this row could be the header or the first row of values..."},
        {"2024-01-02,1,2\n2024-01-03,3,4", "t:1: this row could be the header..."},
        {"EQ-1,put,4400\nEQ-2,call,5800", "t:1: this row could be the header..."},
        {"SX5E,SPX\n4300,6000", "t:1: ...first column..."},
        {"Close,Date\n101,2024-01-02\n102,2024-01-03", "t:1: ...first column..."},
        {"Currency,USD\nStock,Spot\nSPX,1", "t:2: ...second header..."},
        {"tenor,rate\n1Y,1\n2Y,2\n\ntenor,vol\n3Y,3", "t:5: ...second header..."}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        char expected[128];
        aj_format(expected, sizeof expected, "refused: %s", cases[i][1]);
        check(cases[i][0], expected);
    }
}

TEST(one_column_is_picked_and_the_others_are_not_read) {
    const char *file = "Date,Open,Close,Adj Close,2 Yr,Vol.,Vol.\n2024-01-02,1O1,1,2,3,1.2M,1";
    check_in(aj_market_new(), "const", file, "close", "{2024-01-02: 1}");
    check_in(aj_market_new(), "input", file, "24M", "{2024-01-02: 3}");
    check_in(aj_market_new(), "const", file, "Last", "refused: t:1: ...'Last'...'Adj Close'...");
    check_in(aj_market_new(), "const", file, "Vol.", "refused: t:1: more than one column...");
    check_in(aj_market_new(), "const", "id;a;b\nA;1,250;0,5", "a", "{A: 1.25}");
}

TEST(a_stated_order_holds_for_every_date) {
    static const struct { aj_date_order order; const char *date, *outcome; } cases[] = {
        {AJ_DAY_FIRST, "03/04/2027", "{2027-04-03: 1}"},
        {AJ_MONTH_FIRST, "03/04/2027", "{2027-03-04: 1}"},
        {AJ_DAY_FIRST, "15/03/27", "{2027-03-15: 1}"},
        {AJ_DAY_FIRST, "2027-03-04", "{2027-03-04: 1}"},
        {AJ_DAY_FIRST, "03/15/2027", "refused: t:2: ...not a date with the day first"}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        char file[64];
        aj_format(file, sizeof file, "Date,Close\n%s,1", cases[i].date);
        aj_market *market = aj_market_new();
        aj_market_date_order(market, cases[i].order);
        check_in(market, "const", file, NULL, cases[i].outcome);
    }
}

TEST(a_unit_is_refused_for_an_input_and_told_for_a_const) {
    static const char *const files[][2] = {
        {"Rates in percent\ntenor,rate\n1Y,3", "t:1: "}, {"tenor,Rate (%)\n1Y,3", "t:1: "},
        {"tenor,rate\n,bp\n1Y,3", "t:2: "},              {"tenor,rate,notes\n1Y,3,in bp", "t:2: "},
        {"tenor,rate\n1Y,3\nFigures in thousands", "t:3: "}};
    for (size_t i = 0; i < AJ_COUNT(files); i++) {
        char expected[128];
        aj_format(expected, sizeof expected, "refused: %s...given a unit...", files[i][1]);
        check_in(aj_market_new(), "input", files[i][0], NULL, expected);
        aj_format(expected, sizeof expected, "{1Y: 3}\nambiguous: %sthis line names a unit...", files[i][1]);
        check(files[i][0], expected);
    }
    check_in(aj_market_new(), "input", "tenor,Rate (%)\n1Y,3%", NULL, "{1Y: 0.03}");
    check("id;size\nA;0,5\nB;1.250", "{A: 0.5, B: 1250}\nambiguous: t:1: 'x' on line 3...read as 1250...");
}

TEST(a_table_meets_an_input_by_its_labels) {
    const char *declaration = "input={A: {P: 0, Q: 0}, B: {P: 0, Q: 0}}";
    check_in(aj_market_new(), declaration, ",Q,P\nb,4,3\na,2,1", NULL, "{A: {P: 1, Q: 2}, B: {P: 3, Q: 4}}");
    check_in(aj_market_new(), declaration, ",P,Q\nA,1,2", NULL, "refused: the input 'x[B][P]' is missing from t...");
    check_in(aj_market_new(), declaration, ",P,Q\nA,1,2\nC,3,4", NULL, "refused: t:3: 'x' has no label 'C'...");
    check_in(aj_market_new(), "input={A: 0}", ",P,Q\nA,1,2", NULL, "refused: t:1: ...pick one column...");
    check_in(aj_market_new(), "input", "id,k,type\nA,1,put", NULL, "refused: t:2: 'x[A][type]'...not a number");
    aj_market *market = aj_market_new();
    aj_market_allow_defaults(market, true);
    aj_market_ignore_unknown(market, true);
    check_in(market, declaration, ",P,R\nB,1,put\nC,2,call", NULL, "{A: {P: 0, Q: 0}, B: {P: 1, Q: 0}}");
}

TEST(tables_join_under_subscripts_and_yield_to_what_is_set) {
    aj_error error;
    aj_market *market = aj_market_new();
    assert_succeeds(aj_market_set(market, "x[B][2024-01-02]=5", &error), error);
    assert_succeeds(aj_market_set(market, "x*=2", &error), error);
    assert_succeeds(read_table(market, "x[A]", "Date,Close\n2024-01-03,1", NULL, &error), error);
    assert_succeeds(read_table(market, "x[B]", "Date,Close\n2024-01-02,2\n2024-01-03,3", NULL, &error), error);
    assert_false(read_table(market, "x[B]", "Date,Close\n2024-01-04,4", NULL, &error));
    assert_mentions(error.message, "twice");
    assert_outcome(outcome_of("const", market),
                   "{A: {2024-01-02: ?, 2024-01-03: 2}, B: {2024-01-02: 10, 2024-01-03: 6}}\n'x[A][2024-01-02]' has no value", "two tables");
    aj_market_free(market);
}
// clang-format on

/* A few kilobytes can have this many empty cells. */
TEST(a_table_past_the_limit_is_refused) {
    aj_text file = {0};
    aj_text_add(&file, "id");
    for (int i = 0; i < 4000; i++)
        aj_text_printf(&file, ",c%d", i);
    for (int i = 0; i < 2501; i++)
        aj_text_printf(&file, "\nr%d,1", i);
    check(file.data, "refused: t is past the limit of 10000000 cells...");
    aj_text_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_as_they_are_written),
        cmocka_unit_test(a_number_is_the_nearest_double),
        cmocka_unit_test(every_form_of_a_history_gives_the_same_table),
        cmocka_unit_test(every_form_of_a_curve_gives_the_same_array),
        cmocka_unit_test(each_kind_of_table),
        cmocka_unit_test(lists_empty_tables_and_curves_out_of_order),
        cmocka_unit_test(a_history_beside_another_needs_the_same_dates),
        cmocka_unit_test(a_second_history_is_found_where_its_dates_are_headed_by_its_name),
        cmocka_unit_test(a_bad_or_ambiguous_table_is_refused_with_line_and_cause),
        cmocka_unit_test(one_column_is_picked_and_the_others_are_not_read),
        cmocka_unit_test(a_stated_order_holds_for_every_date),
        cmocka_unit_test(a_unit_is_refused_for_an_input_and_told_for_a_const),
        cmocka_unit_test(a_table_meets_an_input_by_its_labels),
        cmocka_unit_test(tables_join_under_subscripts_and_yield_to_what_is_set),
        cmocka_unit_test(a_table_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
