/* Labelled arrays and tables. */
#include "base/text.h"
#include "tests/support/scripts.h"

#define TABLE "t = {1Y: {90: 1, 100: 2}, 2Y: {100: 4, 90: 3}}\n"

TEST(literals_and_subscripts) {
    PRINTS({"print({A: 1, \"B c\": 2, 3M: 3, 2027-03-15: 4, 90: 5, -0.5: 6, in: 7, (1 + 1): 8})",
            "{A: 1, B c: 2, 3M: 3, 2027-03-15: 4, 90: 5, -0.5: 6, in: 7, 2: 8}"},
           {"x = {\n  A: 1,\n  B: 2,\n}\nprint(x[1], x[\"A\"], len({}))", "2 1 0"},
           {"x = {1: 10, 0: 20}\nprint(x[0], x[\"0\"], x[labels(x)[0]], x[labels(x)[0] + 0])",
            "10 20 10 20"},
           {"x = {12M: 1, 2W: 2}\nprint(x[1Y], x[\"1Y\"], x[14D])", "1 1 2"},
           {"x = {1: 5, 0: 6}\nprint(x[max(labels(x))], x[sort(labels(x))[0]])", "5 6"},
           {TABLE "print(t[2Y][\"90\"], t[1][0], dimensions(t), dimensions(1))", "3 4 2 0"},
           {"print(kind(1), kind(1Y), kind(2027-01-01), kind(\"a\"), kind({}))",
            "number tenor date text array"},
           {"print(fill([\"A\", 1Y], 0), fill(2, [1, 2]))", "{A: 0, 1Y: 0} [[1, 2], [1, 2]]"});
    REFUSE({"x = {A: 1, A: 2}", ":1:5:", "'A' is given twice"},
           {"x = {1Y: 1, 12M: 2}", ":1:5:", "twice"}, {"x = {A B: 1}", ":1:8:", "quotes"},
           {"x = {\"\": 1}", ":1:5:", "empty"}, {"x = {A: 1}[\"B\"]", ":1:11:", "'B'; it has A"},
           {"x = {90: 1}[90]", ":1:12:", "[\"90\"]"}, {"x = [1][\"A\"]", ":1:8:", "no labels"},
           {"x = labels([1])", ":1:5:", "no labels"}, {"x = {A: 1}[[0]]", ":1:11:", "one value"},
           {"input k = 1\nx = {(k): 1}", ":2:5:", "known"},
           {"x = [[1, 2], [3]]", ":1:5:", "2 and 1"},
           {"const x = {A: {a: 1}, B: {b: 1}}", ":1:7:", "different labels"},
           {"input x = [2027-01-01]", ":1:7:", "make it a const"},
           {"output y = {A: \"text\"}", ":1:8:", "must be a number"});
}

TEST(setting_elements) {
    PRINTS({"x = {}\nx[\"A\"] = 1\nx[1Y] += 2\nx[1Y] += 3\nx[\"B\"] -= 1\nx[0] *= 4\nprint(x)",
            "{A: 4, 1Y: 5, B: -1}"},
           {"x = {}\nx[\"A\"][1Y] += 1\nx[\"A\"][2Y] = 2\nprint(x)", "{A: {1Y: 1, 2Y: 2}}"},
           {"a = fill(2, [0, 0])\nb = a\na[1][0] = 5\nprint(a, b)",
            "[[0, 0], [5, 0]] [[0, 0], [0, 0]]"},
           {"a = {A: 1}\nb = a\na[\"B\"] = 2\nb[\"C\"] = 3\nb[\"B\"] = 4\nprint(a, b)",
            "{A: 1, B: 2} {A: 1, C: 3, B: 4}"},
           {"const k = {A: 1}\na = k\na[\"B\"] = 2\nprint(a, k)", "{A: 1, B: 2} {A: 1}"},
           {"a = [1]\na[0] = a\nprint(a)", "[[1]]"});
    REFUSE({"x = {}\nx[\"A\"] *= 2", ":2:1:", "no label 'A'"},
           {"x = {}\nx[0] = 2", ":2:1:", "position"}, {"x = [1]\nx[1Y] = 2", ":2:1:", "no labels"},
           {"x = [1]\nx[0..1] = 2", ":2:4:", "slice"}, {"x = [1]\nx[0][0] = 2", ":2:1:", "array"},
           {"x = [1]\nfor i in 0..99 { x = [x] }", ":2:22:", "limit of 64"},
           {"x = fill(1e4, fill(1e4, 0))\noutput y = x", ":2:8:", "limit"});
}

TEST(slices_and_searches) {
    PRINTS({"x = [1, 2, 3, 4]\nprint(x[1..3], x[..1], x[3..], x[4..], x[2..1])",
            "[2, 3] [1] [4] [] []"},
           {"x = {A: 1, B: 2, C: 3}\nprint(x[\"B\"..], x[0..\"C\"])", "{B: 2, C: 3} {A: 1, B: 2}"},
           {"x = {2027-01-04: 1, 2027-02-01: 2, 2027-03-01: 3}\nprint(x[2027-01-05..2027-03-01])",
            "{2027-02-01: 2}"},
           {"print({3M: 1, 1Y: 2, 2Y: 3}[6M..18M], {90: 1, 100: 2}[\"95\"..])", "{1Y: 2} {100: 2}"},
           {"print([2027-01-04, 2027-02-01][2027-01-05..])", "[2027-02-01]"},
           {"op is(x, l) = where(has(x, l), 1, 0)\n"
            "print(is({A: 0}, \"A\"), is({A: 0}, \"B\"), is({90: 0}, 90), is({}, 1Y), "
            "is([1Y, \"A\"], \"A\"), is([2027-01-01], 2027-01-02))",
            "1 0 1 0 1 0"});
    REFUSE({"x = [1][0..2]", ":1:8:", "out of range"}, {"x = {A: 1}[\"B\"..]", ":1:11:", "'B'"},
           {"x = {A: 1}[1Y..]", ":1:11:", "cannot be compared"},
           {"x = has({A: 1}, \"A\")", ":1:5:", "not a number"});
}

TEST(element_by_element) {
    PRINTS({"print({A: 1, B: 2} / {B: 4, A: 10}, 1 - [1, 2], [1, 2] * {A: 3, B: 4})",
            "{A: 0.1, B: 0.5} [0, -1] {A: 3, B: 8}"},
           {"print(-abs([-1, 2]) ^ 2, max([1, 5], 3), [5, 7] % 4, floor([1.5]), relu([-1, 2]))",
            "[-1, -4] [3, 5] [1, 3] [1] [0, 2]"},
           {"input x = {A: 1, B: 3, C: 5}\nprint(where(x > 2 and not x > 4, x, 0))",
            "{A: 0, B: 3, C: 0}"},
           {"print(interp([0.5, 2], [0, 1], [10, 20]))", "[15, 20]"},
           {TABLE "print(t * {100: 10, 90: 1})", "{1Y: {90: 1, 100: 20}, 2Y: {100: 40, 90: 3}}"},
           {TABLE "print(t - {2Y: 3, 1Y: 1})", "{1Y: {90: 0, 100: 1}, 2Y: {100: 1, 90: 0}}"},
           {"x = {A: 1}\nx += {A: 2}\nprint(x, [] + 1)", "{A: 3} []"});
    REFUSE({"x = {A: 1, B: 2} + {A: 1, C: 2}", ":1:18:", "only one of them has 'B'"},
           {"x = {A: 1} + {A: 1, C: 2}", ":1:12:", "'C'"}, {"x = [1] + [1, 2]", ":1:9:", "1 and 2"},
           {"x = [[1, 2], [3, 4]] * [1, 2]", ":1:22:", "neither its rows nor its columns"},
           {"x = {A: {A: 1}} * {A: 1}", ":1:17:", "both its rows and its columns"},
           {"if [1, 2] > 0 { }", ":1:11:", "one condition"},
           {"require [1, -1] > 0, \"all of them\"", ":1:1:", "all of them"},
           {"x = [\"A\"] * 2", ":1:11:", "the text \"A\""});
}

TEST(over_a_whole_array) {
    PRINTS({TABLE "print(sum(t), min(t), max(t), sort(t), sum({}))", "10 1 4 [1, 2, 3, 4] 0"},
           {"print(sort([\"b\", \"a\"]), sort([1Y, 3M]), max([2027-01-02, 2027-01-01]))",
            "[a, b] [3M, 1Y] 2027-01-02"},
           {TABLE "n = 0\nfor row in t { for x in row { n = 10 * n + x } }\nprint(n)", "1243"});
    REFUSE({"x = min([])", ":1:5:", "empty"}, {"x = max(1)", ":1:5:", "one array"},
           {"for x in 3 { }", ":1:10:", "0..n"}, {"x = sort([1, 1Y])", ":1:5:", "compared"});
}

/* A network that sorts every array of 0s and 1s sorts every array. */
TEST(sort_orders_every_length) {
    assert_script_prints("wrong = 0\nfor n in 0..10 { for bits in 0..2^n {\n"
                         "a = fill(n, 0)\nfor i in 0..n { a[i] = floor(bits / 2^i) % 2 }\n"
                         "b = sort(a)\n"
                         "for i in 0..n { wrong += abs(b[i] - where(i < n - sum(a), 0, 1)) } } }\n"
                         "print(wrong)",
                         "0");
    const char *median = "input x = [5, 1, 4, 2, 3]\noutput y = sort(x)[2]";
    assert_exactly(figure_of(record_script(median, NULL), "x[4]"), 1);
    assert_exactly(figure_of(record_script(median, NULL), "x[2]"), 0);
}

TEST(ops_pair_their_arrays_by_label) {
    PRINTS({"print(interp(0.25, {A: 0, B: 1}, {B: 20, A: 0}))", "5"},
           {"print(local_vol(100, 2, [90, 100], [1, 2], [[1, 2], [3, 4]]))", "4"},
           {TABLE "print(local_vol(100, 2, labels(t[0]), years(labels(t)), t))", "4"},
           {"op f(x) = x[\"k\"]\nprint(f({k: {1Y: \"a\"}}))", "{1Y: a}"},
           {"op f(x) = x * 2\nderivative f(x) = [2, 0, 0, 2]\ninput a = {A: 1, B: 2}\nprint(f(a))",
            "{A: 2, B: 4}"});
    const char *dot = "op dot(a, b) = sum(a * b)\nderivative dot(a, b) = [b, a]\n"
                      "const w = {B: 7, A: 5}\nop f(a) = sum(a * w)\nderivative f(a) = w\n"
                      "input p = {A: 1, B: 2}\ninput q = {B: 30, A: 40}\n"
                      "output y = dot(p, q) + f(p)";
    assert_exactly(figure_of(record_script(dot, NULL), "p[A]"), 45);
    assert_exactly(figure_of(record_script(dot, NULL), "q[B]"), 2);
    const char *pair = "op f(x) = {U: 2 * x, V: 3 * x}\nderivative f(x) = {V: 3, U: 2}\n"
                       "input a = 1\noutput y = f(a)[\"U\"]";
    assert_exactly(figure_of(record_script(pair, NULL), "a"), 2);
    REFUSE({"x = discount(2, {1Y: 1, 3Y: 3}, {1Y: 0, 2Y: 0})", ":1:5:", "different labels"},
           {"x = local_vol(1, 1, [1, 2], [1, 2, 3], fill(2, [0, 0, 0]))", ":1:5:", "3 and 2"},
           {"op f(d) = 1\nderivative f(d) = 0\nx = f(1Y)", ":3:5:", "the tenor 1Y"});
}

TEST(correlations) {
    PRINTS(
        {"print(correlation_matrix([1, 2, 3]), correlation_matrix([]))",
         "[[1, 1, 2], [1, 1, 3], [2, 3, 1]] [[1]]"},
        {"print(correlation_matrix({C_B: 3, \"A/B\": 1, A_C: 2, A_D: 9}, [\"A\", \"B\", \"C\"]))",
         "{A: {A: 1, B: 1, C: 2}, B: {A: 1, B: 1, C: 3}, C: {A: 2, B: 3, C: 1}}"},
        {"print(correlation_matrix(0.6, [\"A\", \"B\"])[0])", "{A: 1, B: 0.6}"},
        {"c = {A: {A: 1, B: 2, C: 3}, B: {A: 2, B: 1, C: 4}, C: {A: 3, B: 4, C: 1}}\n"
         "print(correlation_matrix(c, [\"C\", \"A\"]))",
         "{C: {C: 1, A: 3}, A: {C: 3, A: 1}}"},
        {"print(correlate({A: {B: 0.6, A: 1}, B: {B: 1, A: 0.6}}, {B: 1, A: 2}))", "{A: 2, B: 2}"});
    REFUSE({"x = correlation_matrix([1, 2])", ":1:5:", "3 have 3, but there are 2"},
           {"x = correlation_matrix({A_C: 1}, [\"A\", \"B\"])", ":1:5:", "A_B or B_A"},
           {"x = correlation_matrix({A_B: 1, B_A: 2}, [\"A\", \"B\"])", ":1:5:", "one element"},
           {"x = correlate({A: {A: 1}}, {B: 1})", ":1:5:", "different labels"});
}

TEST(text) {
    PRINTS(
        {"if \"a\" < \"b\" and \"a\" != \"b\" and \"3M\" == 3M and \"ON\" != 1W { print(1) }", "1"},
        {"print(where(1 > 0, \"yes\", \"no\"))", "yes"});
    REFUSE({"if \"1x\" == 1 { }", ":1:9:", "cannot be compared"},
           {"if 2027-01-01 == \"2027/01/01\" { }", ":1:15:", "cannot be compared"},
           {"x = where(normal() > 0, \"a\", \"b\")", ":1:5:", "only between numbers"},
           {"require 1 < 0, \"no\", 1Y, \"for\", 2.5", ":1:1:", "no 1Y for 2.5"},
           {"require 1 < 0, \"no\", normal()", ":1:1:", "known"});
}

TEST(a_side_that_lacks_a_label_has_zero) {
    PRINTS({"input k = 0\nx = {}\nif k > 1 { x[\"A\"] = 5 } else { x[\"B\"] = {a: [1, 2]} }\n"
            "print(x[\"A\"], x[\"B\"])",
            "0 {a: [1, 2]}"},
           {"input k = 2\nx = {A: 1, B: 2}\nif k > 1 { x = {B: 3} }\nprint(x)", "{A: 0, B: 3}"});
    REFUSE({"d = 2027-01-01\nif normal() > 0 { d += 1 }\nx = d", ":3:5:", "different dates"},
           {"x = {}\nif normal() > 0 { x[1Y] = \"a\" }\ny = x", ":3:5:", "only some paths"},
           {"x = {A: 1}\nif normal() > 0 { x = [1] }\ny = x", ":3:5:", "labels on only some"});
}

static size_t doubts_about(const char *text) {
    aj_text script = {0};
    aj_text_printf(&script, "input today = 2026-12-28\n%s\n", text);
    aj_tape *tape = record_script(script.data, NULL);
    aj_kernel *kernel = aj_compile(tape, NULL, NULL);
    size_t count = 0;
    for (size_t w = 0; aj_kernel_warning(kernel, w); w++)
        count += strcmp(aj_kernel_warning(kernel, w)->kind, "ambiguous") == 0;
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    aj_text_free(&script);
    return count;
}

#define SOME_PATHS "x = {}\nfor k in [1Y, 2Y, 3Y] {\nx[k] = 1\nif normal() > 0 { break }\n}\n"

TEST(what_may_not_mean_what_it_seems_to_warns_once) {
    static const char *const doubtful[] = {
        SOME_PATHS "output y = sum(x) / len(x)",
        SOME_PATHS "output y = min(2 * x[2Y..])",
        SOME_PATHS "output y = where(has(x, 3Y), 1, 0)",
        "fee = {1: 5, 2: 6, 3: 7}\nt = 0\nfor i in 1..3 { t += fee[i] }\noutput y = t",
        "f = {}\nf[today + 1] += 1\nf[2026-12-29] += 1\noutput y = f",
        "output y = correlation_matrix({B_C: 0, A_C: 0, A_B: 0})"};
    static const char *const plain[] = {
        SOME_PATHS "output y = sum(x) + x[3Y] + where(has(x, 4Y), 1, 0)",
        "x = {}\nif normal() > 0 { x[1Y] = 1 } else { x[1Y] = 2 }\noutput y = len(x)",
        "output y = {0: 5, 90: 6}[0] + {0: 5, 90: 6}[1]",
        "output y = correlation_matrix({A_B: 0, A_C: 0, B_C: 0})"};
    for (size_t i = 0; i < AJ_COUNT(doubtful); i++)
        assert_int_equal(doubts_about(doubtful[i]), 1);
    for (size_t i = 0; i < AJ_COUNT(plain); i++)
        assert_int_equal(doubts_about(plain[i]), 0);
}

/* ---- Conditions on paths, against the same script with conditions that are known ---- */

enum { SEEDS = 150, LABELS = 20 };

static size_t below(uint64_t *state, size_t end) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % end;
}

static void add_statements(aj_text *s, uint64_t *state, int depth) {
    for (size_t count = 1 + below(state, 4); count--;) {
        size_t to = below(state, 2), row = below(state, 3), label = below(state, LABELS);
        size_t number = 1 + below(state, 99), kind = below(state, depth < 3 ? 9 : 6);
        if (kind < 4)
            aj_text_printf(s, "t%zu[%zuY][\"k%zu\"] %s %zu\n", to, row + 1, label,
                           kind ? "+=" : "=", number);
        else if (kind == 4)
            aj_text_printf(s, number % 4 ? "t%zu = t%zu\n" : "t%zu = {1Y: {k%zu: 1}}\n", to,
                           1 - to);
        else if (kind == 5)
            aj_text_printf(s, "if x > %zu { %s }\n", number, label % 2 ? "break" : "return t0");
        else
            aj_text_printf(s, kind == 6 ? "for i%zu in 0..2 {\n" : "if x > %zu {\n",
                           kind == 6 ? (size_t)depth : number);
        if (kind < 6)
            continue;
        add_statements(s, state, depth + 1);
        if (kind == 8) {
            aj_text_add(s, "} else {\n");
            add_statements(s, state, depth + 1);
        }
        aj_text_add(s, "}\n");
    }
}

static double weighed_cells(const char *keyword, uint64_t seed) {
    aj_text s = {0};
    aj_text_add(&s, "op f(x) {\nt0 = {}\nt1 = {}\nfor i in 0..3 {\n");
    add_statements(&s, &seed, 0);
    aj_text_printf(&s, "}\n_ = t1\nreturn t0\n}\n%s x = %zu.5\nt = f(x)\ntotal = 0\n", keyword,
                   below(&seed, 70));
    for (int k = 0; k < LABELS; k++)
        aj_text_printf(&s,
                       "for r in labels(t) { if has(t[r], \"k%d\") {\n"
                       "total += t[r][\"k%d\"] * (%d + 100 * years(r)) } }\n",
                       k, k, k);
    aj_text_add(&s, "output y = total\n");
    double total = figure_of(record_script(s.data, NULL), NULL);
    aj_text_free(&s);
    return total;
}

TEST(each_path_gets_the_table_that_it_would_have_built) {
    size_t filled = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        double known = weighed_cells("const", seed);
        assert_exactly(weighed_cells("input", seed), known);
        filled += known != 0;
    }
    assert_that(filled > SEEDS / 2);
}

TEST(a_ledger_under_conditions_is_recorded_in_linear_time) {
    const char *ledger = "flows = {}\nfor i in 0..%d {\nd = 2000-01-01 + i\n"
                         "if normal() > 0 { flows[d] += 1 }\n"
                         "if normal() > 2 {\nflows[d] += 5\nbreak\n}\n}\noutput y = sum(flows)";
    char script[256];
    aj_format(script, sizeof script, ledger, 30000); /* whose square is past the limit on steps */
    aj_tape *tape = record_script(script, NULL);
    assert_that(aj_tape_nodes(tape) < (size_t)20 * 30000);
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_and_subscripts),
        cmocka_unit_test(setting_elements),
        cmocka_unit_test(slices_and_searches),
        cmocka_unit_test(element_by_element),
        cmocka_unit_test(over_a_whole_array),
        cmocka_unit_test(sort_orders_every_length),
        cmocka_unit_test(ops_pair_their_arrays_by_label),
        cmocka_unit_test(correlations),
        cmocka_unit_test(text),
        cmocka_unit_test(a_side_that_lacks_a_label_has_zero),
        cmocka_unit_test(what_may_not_mean_what_it_seems_to_warns_once),
        cmocka_unit_test(each_path_gets_the_table_that_it_would_have_built),
        cmocka_unit_test(a_ledger_under_conditions_is_recorded_in_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
