/* Arrays are values: a write shows through no other holder, however the machine shares them. */
#include "base/text.h"
#include "tests/support/scripts.h"

#define PUT "op put(a, i, x) {\na[i] = x\nreturn a\n}\n"

enum { VERSIONS = 3, LONGEST = 600, STATEMENTS = 60 };

/* A script, and beside it plain copies of its arrays on the side of each condition that it takes.
 */
typedef struct model {
    aj_text script;
    double arrays[VERSIONS][LONGEST];
    size_t length;
    uint64_t state;
} model;

static size_t below(model *m, size_t end) {
    m->state = m->state * 6364136223846793005U + 1442695040888963407U;
    return (m->state >> 33) % end;
}

static void add_assignment(model *m, bool is_taken) {
    size_t to = below(m, VERSIONS), from = below(m, 2) ? to : below(m, VERSIONS);
    size_t index = below(m, m->length), number = below(m, 1000);
    if (to == from && below(m, 2))
        aj_text_printf(&m->script, "a%zu[%zu] = %zu\n", to, index, number);
    else
        aj_text_printf(&m->script, "a%zu = put(a%zu, %zu, %zu)\n", to, from, index, number);
    if (!is_taken)
        return;
    memmove(m->arrays[to], m->arrays[from], sizeof m->arrays[to]);
    m->arrays[to][index] = (double)number;
}

/* x is 0, but as an input it is not known while recording. */
static bool add_condition(model *m) {
    bool holds = below(m, 3) == 0;
    aj_text_add(&m->script, holds ? "if x < 1 {\n" : "if x > 1 {\n");
    return holds;
}

static void add_choice(model *m) {
    bool holds = add_condition(m);
    add_assignment(m, holds);
    aj_text_add(&m->script, "} else {\n");
    add_assignment(m, !holds);
    aj_text_add(&m->script, "}\n");
}

static void add_breaks(model *m) {
    aj_text_add(&m->script, "for once in 0..1 {\n");
    bool is_inside = true;
    for (int exit = 0; exit < 3; exit++) {
        bool leaves = add_condition(m);
        add_assignment(m, is_inside && leaves);
        aj_text_add(&m->script, "break\n}\n");
        is_inside &= !leaves;
        add_assignment(m, is_inside);
    }
    aj_text_add(&m->script, "}\n");
}

static void assert_follows_model(size_t length, uint64_t seed) {
    model m = {.length = length, .state = seed};
    aj_text_printf(&m.script, PUT "input x = 0\nconst k = fill(%zu, 0)\n", length);
    aj_text_add(&m.script, "a0 = k\na1 = fill(len(k), 0)\na2 = a1\n");
    for (int i = 0; i < STATEMENTS; i++) {
        size_t kind = below(&m, 6);
        if (kind < 4)
            add_assignment(&m, true);
        else
            (kind == 4 ? add_choice : add_breaks)(&m);
    }
    aj_text_add(&m.script, "output y0 = a0\noutput y1 = a1\noutput y2 = a2\n");
    aj_error error;
    aj_result *result = run_once(record_script(m.script.data, NULL), &error);
    assert_succeeds(result, error);
    for (size_t i = 0; i < VERSIONS * length; i++)
        assert_exactly(aj_result_value_at(result, i).value, m.arrays[i / length][i % length]);
    aj_result_free(result);
    aj_text_free(&m.script);
}

TEST(shared_arrays_behave_as_copies) {
    static const size_t lengths[] = {1, 15, 16, 17, 256, 257, LONGEST};
    for (uint64_t seed = 0; seed < 4 * AJ_COUNT(lengths); seed++)
        assert_follows_model(lengths[seed % AJ_COUNT(lengths)], seed);
}

TEST(an_updated_array_reaches_whatever_reads_it_whole) {
    static const struct {
        const char *script;
        double value, slope;
    } cases[] = {
        {"output y = sum(b) + 100 * sum(a)", 612, 1},
        {"output y = interp(1.5, a, b)", 4.5, 0.5},
        {"const k = put(a, 0, 5)\noutput y = k[0] * x", 40, 5},
        {"op f(v) = v[1]\nderivative f(v) = put(v, 1, 9)\noutput y = f(b)", 8, 9},
        {"op f(v, s) = s\nderivative f(v, s) = [put(v, 1, 9), 1]\noutput y = f(b, x)", 8, 10},
        {"op f(s) = put([1, 2], 1, s)\nderivative f(s) = [0, 3]\noutput y = f(x)[1]", 8, 3},
        {"op f(v, s) {\nfor i in 0..3 {\nv[i] = s\nif s < 8 + i { return v }\n}\nreturn v\n}\n"
         "output y = sum(f(a, x))",
         19, 2}};
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        char script[512];
        aj_format(script, sizeof script, PUT "input x = 8\na = [1, 2, 3]\nb = put(a, 1, x)\n%s",
                  cases[i].script);
        assert_exactly(figure_of(record_script(script, NULL), NULL), cases[i].value);
        assert_exactly(figure_of(record_script(script, NULL), "x"), cases[i].slope);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_arrays_behave_as_copies),
        cmocka_unit_test(an_updated_array_reaches_whatever_reads_it_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
