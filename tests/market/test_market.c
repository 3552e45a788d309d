/* Markets: files as people save them, values that are set, and saved tapes. */
#include "frontends/market/number.h"
#include "frontends/market/units.h"
#include "tests/support/scripts.h"

static const char payoff[] = "input spot = 100\ninput vol = [0.3, 0.4]\nconst w = [7, 8, 9]\n"
                             "const n = 5\noutput y = spot + vol[1]";

static aj_market *market_of(const char *file, const char *assignment) {
    aj_error error;
    aj_market *market = aj_market_new();
    if (assignment)
        assert_succeeds(aj_market_set(market, assignment, &error), error);
    if (file)
        assert_succeeds(aj_market_read_text(market, "m", file, strlen(file), &error), error);
    return market;
}

/* Checks the inputs, and frees the market. */
static void assert_inputs(aj_market *market, double spot, double first, double second) {
    aj_tape *tape = record_script(payoff, market);
    assert_exactly(aj_tape_input_value(tape, 0), spot);
    assert_exactly(aj_tape_input_value(tape, 1), first);
    assert_exactly(aj_tape_input_value(tape, 2), second);
    aj_tape_free(tape);
    aj_market_free(market);
}

TEST(numbers_as_they_are_shown) {
    static const struct {
        const char *text;
        double value;
    } good[] = {{"1,234.5", 1234.5},  {"1.234,5", 1234.5},    {"1 234,5", 1234.5},
                {"1'234.5", 1234.5},  {"1,234,567", 1234567}, {"12,34,567", 1234567},
                {"0,125", 0.125},     {"1234,567", 1234.567}, {"1.1%", 0.011},
                {"-0,7 %", -0.007},   {"(2.5)", -2.5},        {"-$3.50", -3.5},
                {"3,50 \u20AC", 3.5}, {"1,5E-03", 0.0015},    {"1.234e3", 1234},
                {"+.5", 0.5},         {"0,02-", -0.02}};
    for (size_t i = 0; i < AJ_COUNT(good); i++) {
        aj_reading reading = aj_read_number(good[i].text, 0);
        if (reading.fault || reading.value != good[i].value)
            fail_here("%s read as %g (%s)", good[i].text, reading.value, reading.fault);
    }
    static const char *const bad[] = {"",           "-",     ".",          "nan",  "inf",
                                      "0x10",       "1e999", "1e",         "1 2",  "1,2,3",
                                      "2025-12-23", "1O1",   "5bp",        "#N/A", "--1",
                                      "1,234",      "1.234", "23.12.2025", "(1.5", "1,23.5"};
    for (size_t i = 0; i < AJ_COUNT(bad); i++)
        if (!aj_read_number(bad[i], 0).fault)
            fail_here("%s was read as a number", bad[i]);
    assert_exactly(aj_read_number("1,234", AJ_DECIMAL_POINT).value, 1234);
    assert_exactly(aj_read_number("1,234", AJ_DECIMAL_COMMA).value, 1.234);
}

TEST(a_unit_is_told_from_other_text) {
    static const char *const units[] = {
        "% p.a.",   "annual%",  "Rates 2025, %", "in bp",       "BPS",      "BP",
        "USD 000s", "$000",     "(000)",         "\u00A3'000",  "USDm",     "k EUR",
        "in m",     "Mio. EUR", "x1000",         "as per cent", "in 1,000", "Notional, million"};
    for (size_t i = 0; i < AJ_COUNT(units); i++)
        if (!aj_names_unit(units[i]))
            fail_here("'%s' was taken to name no unit", units[i]);
    static const char *const others[] = {
        "",           "up 5% on the day", "100 bps wide", "decimal, not %", "BP plc", "Strike (K)",
        "M Smith",    "in Madrid",        "USD market",   "USD 3M",         "USD M1", "percentile",
        "1,000 lots", "$5m notional",     "GBP",          "AUDMXN",         "a%20b"};
    for (size_t i = 0; i < AJ_COUNT(others); i++)
        if (aj_names_unit(others[i]))
            fail_here("'%s' was taken to name a unit", others[i]);
}

TEST(every_form_of_a_file_gives_the_same_values) {
    static const char *const forms[] = {
        "spot,1250\nvol[0],0.1\nvol[1],-0.25",
        "name,value\nvol[1],-0.25\nspot,\"1,250\"\nvol[0],0.1\n",
        "\xEF\xBB\xBFMarket data;\r\n\r\nName;Value\r\n Spot ;1.250\r\nVOL[0];10%\r\nvol "
        "[1];-0,25\r\n;\r\n",
        "Prices, as of today, at the close\nAs "
        "of,2025-12-23\nspot\t1\u00A0250\nvol\t0,1\t\u22120,25\n",
        "Report,2025\nInput,Value,Note\nspot,1250,\"two\nlines\"\nvol[0],.1,a;b\nvol[1],(25%),\n",
        ",,\n,value,name\n,1250,spot\n,0.1,vol[0]\n,-0.25,vol[1]\n",
        "sep=|\n# a \"comment\nspot|1250\r\rvol[0]|1e-1\nname|value\nvol[1]|-2.5E-01\n",
        "Cours \xE0 terme\nspot;1\xA0"
        "250,00 \x80\nvol;0,1;-0,25",
        "Risk factor,Level\n\u201Cspot\u201D,\t1250\n\"vol[0]\" , \"0.1\"\nvol[1],-0.25,,\n",
        "name,value\n,-\nspot,\uFF11\uFF12\uFF15\uFF10\n\uFF56ol[0],0\uFF0E1\nvol[1],0.25-",
        "Spots\nVols,Value\nspot,1250\nvol,0.1,-0.25",
        "Spot and vols for the 5% note, in Paris\nname,value,last\nspot,1250,1240\nvol[0],0.1,0\n"
        "vol[1],-0.25,0",
        "Details,Values\nname,value,notes\nspot,1250,up 5%\nvol[0],10%,in %\nvol[1],-0.25,BP close",
        "name,value,change (%)\nspot,1250,1.5\nvol[0],0.1,0\nvol[1],-0.25,0",
        "Report,2025\nspot;1250\nvol[0];0,1\nvol[1];-0,25",
        "spot=1250\nvol[0]=0,1\nvol[1]=-0,25",
        "spot = 1250\nvol[0] = 0.1\nvol[1] = -0.25\n",
        "\xEF\xBB\xBF{\"Spot\": 1250,\r\n\"vol\": [0.1, \"-25%\"]}",
        "{\" spot\": 1.25e3, \"vol[1]\": -0.25, \u201Cvol[0]\u201D: 0.1}"};
    for (size_t i = 0; i < AJ_COUNT(forms); i++)
        assert_inputs(market_of(forms[i], NULL), 1250, 0.1, -0.25);
}

#define VOLS "vol[0],0.1\nvol[1],0.2\n"

TEST(a_bad_file_is_refused_with_line_and_cause) {
    static const char *const cases[][3] = {
        {"", "m", "empty"},
        {"name,value\n", "m", "empty"},
        {"{}", "m", "empty"},
        {"spot,1\n\nspot,1\n", "m:3:", "first at m:1"},
        {"spot,1\n" VOLS "SPOT,2\n", "m:4:", "twice"},
        {"spot,1\nvol,0.1,0.2\nvol[1],0.2", "m:3:", "twice"},
        {"spot,\n" VOLS, "m:1:", "no value"},
        {"spot\n" VOLS, "m:1:", "no value"},
        {"spot,1O1\n" VOLS, "m:1:", "'1O1', which is not a number"},
        {"spot,#N/A\n" VOLS, "m:1:", "not a number"},
        {"sopt,tbd\n" VOLS, "m:1:", "did you mean 'spot'"},
        {VOLS "spot,1\neurusd,1.1", "m:4:", "; aj_market_ignore_unknown skips such names"},
        {VOLS "spot,1\nvol[2],1", "m:4:", "out of range"},
        {VOLS "spot,101,5", "m:3:", "one number"},
        {VOLS "spot,5,%", "m:3:", "not a number"},
        {"name,value,unit\n" VOLS "spot,5,bp", "m:4:", "unit"},
        {"name,value,note\n" VOLS "spot,101,5", "m:4:", "quotes"},
        {"name,value,note\n" VOLS "spot,101,5,close", "m:4:", "quotes"},
        {"name,value,notes\nspot,101,5\nvol[0],0,1\nvol[1],0,2", "m:2:", "quotes"},
        {"All figures in %\nname,value\nspot,1\n" VOLS, "m:1:", "unit"},
        {"Rates (bp)\nspot,1\n" VOLS, "m:1:", "unit"},
        {"USD 000s\nname,value\nspot,1\n" VOLS, "m:1:", "a unit by 'USD 000s'"},
        {"name,value,notes\n" VOLS "spot,5,% p.a.", "m:4:", "'spot' is given a unit by '% p.a.'"},
        {"notes;name;value\nin USD m;spot;5\n;vol[0];1\n;vol[1];1", "m:2:", "unit"},
        {"name,value,notes (all in %)\nspot,1,close\n" VOLS, "m:1:", "unit"},
        {"N steps,five\nspot,1\n" VOLS, "m:1:", "unknown name"},
        {"spot;1,250\nvol;1;2", "m:1:", "ambiguous"},
        {"spot;1.250\nvol;0,1;0.2", "m:1:", "ambiguous"},
        {VOLS ",5", "m:3:", "no name"},
        {"spot,1\nvol,0.2", "m:2:", "an array"},
        {"spot,1\nvol,1,2,3", "m:2:", "2 elements, not 3"},
        {"spot,1\nvol[0],0.1", "missing from m", "'vol[1]'"},
        {VOLS "spot,1\nw[0],1\nw[2],1", "missing from m", "'w[1]'"},
        {"spot,1\n\"vol[0],0.1\n", "m:2:", "quote"},
        {"spot,n\n1,2\n", "m:2:", "on each row"},
        {"spot 1\n" VOLS, "m:1:", "shares a cell"},
        {"Market\nname,value (%)\nspot,1\n" VOLS, "m:2:", "unit"},
        {"name,value\n,in bp\nspot,1\n" VOLS, "m:2:", "unit"},
        {VOLS "\"a\x1B[0m\nb\",1", "m:3:", "'a?[0m?b'"},
        {"n,value\nspot,1\n" VOLS, "m:1:", "not a number"},
        {"PK\3\4", "m", "save the sheet as CSV"},
        {"{\"spot\": 1,\n\"spot\": 2}", "m:2:", "twice"},
        {"{\"vol\": [1, 2],\n\"a:\\\"\": {\"b\": 1}}", "m:2:", "unknown"},
        {"{\"vol\": [1, 2],\n\n\"spot\": null}", "m:3:", "null"},
        {"{\"spot\": 1,\n\"vol\": [[1], 2]}", "m:2:", "flat list"},
        {"{\"spot\": 1,\n}", "m:2:", "JSON"}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_error error;
        aj_market *market = aj_market_new();
        if (aj_market_read_text(market, "m", cases[i][0], strlen(cases[i][0]), &error) &&
            try_script(payoff, market, &error))
            fail_here("this was accepted:\n%s", cases[i][0]);
        assert_mentions(error.message, cases[i][2]);
        assert_mentions(error.message, cases[i][1]);
        aj_market_free(market);
    }
}

/* The only warning, whether the market is given to a script or laid over its tape. NULL for none.
 */
static void assert_warns(const char *file, const char *kind, const char *words) {
    aj_market *market = market_of(file, NULL);
    aj_market_allow_defaults(market, true);
    aj_market_ignore_unknown(market, true);
    aj_error error;
    aj_tape *tape = record_script("input spot = 1\nconst n = 1\noutput y = n * spot", market);
    aj_bindings *row = aj_market_resolve(market, tape, &error);
    assert_succeeds(row, error);
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    assert_succeeds(kernel, error);
    const aj_warning *found[] = {aj_bindings_warning(row, 0), aj_kernel_warning(kernel, 0)};
    for (size_t i = 0; i < AJ_COUNT(found); i++) {
        assert_string_equal(found[i] ? found[i]->kind : "none", kind ? kind : "none");
        assert_mentions(found[i] ? found[i]->message : "", words);
    }
    assert_null(aj_bindings_warning(row, 1));
    assert_null(aj_kernel_warning(kernel, 1));
    aj_kernel_free(kernel);
    aj_bindings_free(row);
    aj_tape_free(tape);
    aj_market_free(market);
}

TEST(a_doubtful_reading_is_told) {
    assert_warns("spot;101.125\nx;0,05", "ambiguous",
                 "m:1: 'spot' has the value '101.125', read as 101125");
    assert_warns("x\t0.05\nn\t1,250", "ambiguous", "m:2: 'n' has the value '1,250', read as 1250");
    assert_warns("# USD 000s\nspot,5", "ambiguous", "m:1: this line names a unit");
    assert_warns("x,1\nunits,percent\nspot,5", "ambiguous", "m:2: this line names a unit");
    assert_warns("x,1\nRates (%)\nr,5\nSpots\nspot,5", "ambiguous", "m:2: this line names a unit");
    assert_warns("{\"spot\": 5,\n\"units\": \"bp\"}", "ambiguous", "m:2: this line names a unit");
    assert_warns("name;value;notes\nspot;1;5", "ambiguous", "a number among its notes");
    assert_warns("k,5\nname,value\nfee_bp,\nm,\nspot,5\npct,n/a", NULL, "");
    assert_warns("spot;0,05\nx;101.125", NULL, "");
    assert_warns("spot;1.250,5\nx;0,05", NULL, "");
    assert_warns("spot,\"1,250\"\nx,0.05", NULL, "");
    assert_warns("name,value,notes\nspot,5,close\nx,5,% p.a.", NULL, "");
}

TEST(a_file_of_which_nothing_is_used_is_told) {
    assert_warns("Date,Open,Close\n2024-01-02,100.5,101", "unused", "m:1: the payoff uses nothing");
    assert_warns("Report,2025\nname,value\n", "unused", "m:1:");
    assert_warns("{\"SPX\": 6000}", "unused", "m:1:");
    assert_warns("x,1\nn,2", NULL, "");
}

TEST(a_unit_below_the_values_or_over_a_section_is_refused) {
    static const char *const cases[][2] = {{"spot,5\n" VOLS "Figures in thousands", "m:4: 'spot'"},
                                           {"spot,5\nVols (%)\n" VOLS, "m:2: 'vol[0]'"}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_market *market = market_of(cases[i][0], NULL);
        aj_market_ignore_unknown(market, true);
        assert_script_refused(payoff, market, cases[i][1], "is given a unit");
        aj_market_free(market);
    }
}

TEST(policies_allow_defaults_and_unknown_names) {
    aj_market *market = market_of("vol[1],0.5\ncurrency,EUR\neurusd,1.1\nvol[7],1", NULL);
    aj_market_allow_defaults(market, true);
    aj_market_ignore_unknown(market, true);
    assert_inputs(market, 100, 0.3, 0.5);

    market = market_of("w[1],7\nw[2],8\nw[3],9", NULL);
    aj_market_allow_defaults(market, true);
    assert_script_refused(payoff, market, "'w[0]' is missing", "count from 0");
    aj_market_free(market);

    market = market_of("spot,1", "sopt=1");
    aj_market_ignore_unknown(market, true);
    assert_script_refused(payoff, market, "'sopt'", "'spot'");
    aj_market_free(market);
}

TEST(advice_names_options_as_the_caller_does) {
    const char *bare = "input spot\noutput y = spot";
    assert_script_refused(bare, NULL, "no default", "; supply it with aj_market_set");

    aj_market *market = market_of("spot,1", NULL);
    assert_script_refused(payoff, market, "'vol[0]'", "; aj_market_allow_defaults keeps");
    assert_true(aj_market_name_option(market, AJ_MARKET_ALLOW_DEFAULTS, "the box", NULL));
    assert_script_refused(payoff, market, "'vol[0]'", "; the box keeps the payoff's value");

    aj_error error;
    assert_true(aj_market_name_option(market, AJ_MARKET_ALLOW_DEFAULTS, NULL, NULL));
    assert_null(try_script(payoff, market, &error));
    assert_mentions(error.message, "is missing from m\n");
    assert_false(aj_market_name_option(market, (aj_market_option)-1, "x", NULL));
    aj_market_free(market);
}

TEST(what_is_set_wins) {
    assert_inputs(market_of("spot,1\n" VOLS, "vol[1] = 30%"), 1, 0.1, 0.3);
    assert_inputs(market_of(VOLS, "spot=2"), 2, 0.1, 0.2);
    aj_market *market = market_of(NULL, "vol=[1.125, 2]");
    assert_true(aj_market_set_number(market, "vol[0]", 3, NULL));
    assert_inputs(market, 100, 3, 2);
}

TEST(bad_assignments_are_refused) {
    static const char *const cases[] = {"spot",        "=1",           "spot=",      "spot=nan",
                                        "spot=1,5",    "spot=1x",      "vol=[1,,2]", "vol=[1,2",
                                        "vol=[1,000]", "vol=[100 200]"};
    aj_market *market = aj_market_new();
    for (size_t i = 0; i < AJ_COUNT(cases); i++)
        if (aj_market_set(market, cases[i], NULL))
            fail_here("%s was accepted", cases[i]);
    assert_false(aj_market_set_number(market, "spot", INFINITY, NULL));
    assert_false(aj_market_read_text(market, "m", "spot,1\nspot,2", 13, NULL));
    assert_inputs(market, 100, 0.3, 0.4);
}

TEST(a_market_gives_consts_and_bare_inputs_their_length) {
    static const struct {
        const char *file, *assignment;
        double y;
    } cases[] = {{"v,1,2,3", NULL, 324},
                 {"v[1],1\nv[0],1\nw[0],5", NULL, 205},
                 {"{\"v\": [1], \"w\": []}", NULL, 100},
                 {"v[0],1", "w[3]=1", 125},
                 {"v[0],1\nw,1,1", "w=[2]", 102}};
    const char *script = "input v\nconst w = [7, 8, 9]\noutput y = 100 * len(v) + sum(w)";
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        aj_market *market = market_of(cases[i].file, cases[i].assignment);
        assert_exactly(figure_of(record_script(script, market), NULL), cases[i].y);
        aj_market_free(market);
    }
}

TEST(a_saved_tape_takes_inputs_but_no_new_const) {
    aj_error error;
    aj_tape *tape = record_script(payoff, NULL);
    aj_market *market = market_of("VOL,0.1,0.2\nn,5\nw,7,8,9", NULL);
    assert_null(aj_market_resolve(market, tape, &error));
    assert_mentions(error.message, "'spot' is missing");
    aj_market_allow_defaults(market, true);
    aj_bindings *row = aj_market_resolve(market, tape, &error);
    assert_succeeds(row, error);
    assert_int_equal(aj_bindings_columns(row), 2);
    assert_string_equal(aj_bindings_row(row, 0)[1].name, "vol[1]");
    assert_exactly(aj_bindings_row(row, 0)[1].value, 0.2);
    aj_bindings_free(row);
    aj_market_free(market);

    static const char *const changes[] = {"n=6", "w[1]=0", "w=[7,8]", "w=[]", "w[3]=1"};
    for (size_t i = 0; i < AJ_COUNT(changes); i++) {
        market = market_of(NULL, changes[i]);
        assert_null(aj_market_resolve(market, tape, &error));
        assert_mentions(error.message, "cannot change on a saved tape");
        aj_market_free(market);
    }
    aj_tape_free(tape);
}

TEST(a_tape_from_c_may_have_any_names) {
    aj_tape *tape = aj_tape_new(NULL);
    static const char *const names[] = {"x[1]", "EUR/USD", "x[0]", "x[5]", "t", "T"};
    for (size_t i = 0; i < AJ_COUNT(names); i++)
        aj_input(tape, names[i], 0);
    aj_market *market = market_of("x,2,0\neur/usd,1\nx[5],3\nt,4\nT,5", NULL);
    aj_error error;
    aj_bindings *row = aj_market_resolve(market, tape, &error);
    assert_succeeds(row, error);
    assert_int_equal(aj_bindings_columns(row), AJ_COUNT(names));
    for (size_t i = 0; i < AJ_COUNT(names); i++) {
        aj_binding bound = aj_bindings_row(row, 0)[i];
        assert_string_equal(bound.name, names[(size_t)bound.value]);
    }
    aj_bindings_free(row);
    aj_market_free(market);
    aj_tape_free(tape);
}

TEST(a_labelled_element_is_set_by_its_name) {
    aj_error error;
    aj_tape *tape = aj_tape_load(SOURCE_DIR "/tests/engine/version2.tape", NULL, &error);
    aj_market *market = aj_market_new();
    assert_succeeds(aj_market_set(market, "vol[2Y][90]=0.7", &error), error);
    aj_bindings *row = aj_market_resolve(market, tape, &error);
    assert_succeeds(row, error);
    assert_int_equal(aj_bindings_columns(row), 1);
    assert_string_equal(aj_bindings_row(row, 0)->name, "vol[2Y][90]");
    aj_bindings_free(row);
    aj_market_free(market);
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_as_they_are_shown),
        cmocka_unit_test(a_unit_is_told_from_other_text),
        cmocka_unit_test(every_form_of_a_file_gives_the_same_values),
        cmocka_unit_test(a_bad_file_is_refused_with_line_and_cause),
        cmocka_unit_test(a_doubtful_reading_is_told),
        cmocka_unit_test(a_file_of_which_nothing_is_used_is_told),
        cmocka_unit_test(a_unit_below_the_values_or_over_a_section_is_refused),
        cmocka_unit_test(policies_allow_defaults_and_unknown_names),
        cmocka_unit_test(advice_names_options_as_the_caller_does),
        cmocka_unit_test(what_is_set_wins),
        cmocka_unit_test(bad_assignments_are_refused),
        cmocka_unit_test(a_market_gives_consts_and_bare_inputs_their_length),
        cmocka_unit_test(a_saved_tape_takes_inputs_but_no_new_const),
        cmocka_unit_test(a_tape_from_c_may_have_any_names),
        cmocka_unit_test(a_labelled_element_is_set_by_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
