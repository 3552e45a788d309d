/* Standard ops outside their domains, where a draw decides that. */
#include "engine/tape/tape.h"
#include "tests/support/payoffs.h"
#include "tests/support/scripts.h"

/* Takes the tape. NULL, with the error, if recording or the run fails. */
static aj_result *try_run(aj_tape *tape, uint64_t paths, aj_error *error) {
    aj_compile_options compiling = on_backend("bytecode");
    aj_run_options running = aj_run_defaults();
    running.paths = paths;
    aj_kernel *kernel = aj_compile(tape, &compiling, error);
    aj_result *result = kernel ? aj_run(kernel, &running, error) : NULL;
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return result;
}

static aj_result *run(const char *script, uint64_t paths) {
    aj_error error;
    aj_result *result = try_run(tape_of(script), paths, &error);
    assert_succeeds(result, error);
    return result;
}

static void assert_near(aj_estimate got, double want) {
    assert_that(got.error < 0.02 * fabs(want));
    assert_close(got.value, want, 0, 4 * got.error);
}

/* ---- Every argument of every op ---- */

enum { MOST_NUMBERS = 24 };

typedef struct point {
    const aj_op *op;
    double numbers[MOST_NUMBERS];
    const char *names[MOST_NUMBERS]; /* of the parameter that each is in */
    size_t count, moved;
} point;

static point inside_domain(const aj_op *op) {
    point p = {.op = op};
    for (const aj_parameter *it = op->parameters; it < op->parameters + op->parameter_count; it++) {
        double width = it->low == it->high || isinf(it->high) ? 1 : it->high - it->low;
        for (size_t i = 0; i < aj_larger(it->length, 1); i++, p.count++) {
            assert_that(p.count < MOST_NUMBERS);
            p.names[p.count] = it->name;
            p.numbers[p.count] = it->low + width * (0.3 + 0.02 * (double)p.count);
        }
    }
    if (op->into_domain)
        op->into_domain(p.numbers, p.count, op->data);
    return p;
}

typedef enum setting {
    ON_INPUTS,
    ON_A_DRAW,
    IN_BRANCH_TAKEN,
    IN_BRANCH_NOT_TAKEN,
    SETTINGS
} setting;

/* The sum of the op's results. */
static aj_value apply_to(aj_tape *tape, const aj_op *op, const aj_value *values) {
    aj_operand arguments[MOST_NUMBERS];
    for (size_t k = 0; k < op->parameter_count; k++) {
        size_t length = aj_larger(op->parameters[k].length, 1);
        arguments[k] =
            op->parameters[k].shape == AJ_ARRAY ? aj_array(values, length) : aj_scalar(*values);
        values += length;
    }
    aj_operand result = aj_apply(tape, op, arguments, op->parameter_count);
    aj_value sum = result.value;
    for (size_t r = 0; result.is_array && r < result.count; r++)
        sum = aj_add(sum, result.items[r]);
    aj_operand_free(result);
    return sum;
}

/* On a draw, the moved number keeps its value. A branch that is not taken gives 7. */
static aj_kernel *compile_for(const point *p, setting where) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value values[MOST_NUMBERS], z = aj_normal(tape);
    for (size_t i = 0; i < p->count; i++) {
        char name[8];
        aj_format(name, sizeof name, "x%zu", i);
        values[i] = aj_input(tape, name, p->numbers[i]);
    }
    if (where == ON_A_DRAW)
        values[p->moved] = aj_add(values[p->moved], aj_mul(0, z));
    aj_predicate taken =
        where < IN_BRANCH_TAKEN ? aj_truth(true) : aj_less(z, where == IN_BRANCH_TAKEN ? 99 : -99);
    aj_tape_set_guard(tape, taken);
    aj_output(tape, "y", aj_where(taken, apply_to(tape, p->op, values), 7));
    return compile_tape(tape, on_backend("bytecode"));
}

/* Compiling is the cost, so each setting keeps its latest kernel. */
static const aj_kernel *kernel_for(const point *p, setting where) {
    static struct {
        point of;
        aj_kernel *kernel;
    } latest[SETTINGS];
    const point *of = &latest[where].of;
    if (of->op != p->op || (where == ON_A_DRAW && of->moved != p->moved)) {
        aj_kernel_free(latest[where].kernel);
        latest[where].kernel = compile_for(p, where);
        latest[where].of = *p;
    }
    return latest[where].kernel;
}

static aj_result *run_at(const point *p, setting where, aj_error *error) {
    const aj_kernel *kernel = kernel_for(p, where);
    aj_binding inputs[MOST_NUMBERS];
    for (size_t i = 0; i < p->count; i++)
        inputs[i] =
            (aj_binding){aj_tape_input_name(aj_kernel_about(kernel)->tape, i), p->numbers[i]};
    aj_run_options running = aj_run_defaults();
    running.paths = 1;
    running.inputs = inputs;
    running.input_count = p->count;
    return aj_run(kernel, &running, error);
}

/* These prices are differences of terms of about 1, and so state an absolute accuracy. Far out of
 * the money, their last digits depend on the instruction set and on what is hoisted. */
static double absolute_accuracy(const aj_op *op) {
    static const char *const cancelling[] = {"heston_call", "hull_white_swaption",
                                             "hull_white_bond_put"};
    for (size_t i = 0; i < AJ_COUNT(cancelling); i++)
        if (strcmp(op->name, cancelling[i]) == 0)
            return 1e-15;
    return 0;
}

static void assert_value(const point *p, setting where, double value) {
    aj_error error;
    aj_result *result = run_at(p, where, &error);
    assert_succeeds(result, error);
    assert_close(aj_result_value_at(result, 0).value, value, 1e-12, absolute_accuracy(p->op));
    for (size_t i = 0; where == IN_BRANCH_NOT_TAKEN && i < p->count; i++)
        assert_exactly(aj_result_greek_at(result, 0, i).value, 0);
    aj_result_free(result);
}

static void assert_nan(const point *p, setting where, const char *condition) {
    aj_error error;
    if (run_at(p, where, &error))
        fail_here("%s gave a value with %s at %g", p->op->name, p->names[p->moved],
                  p->numbers[p->moved]);
    assert_int_equal(error.status, AJ_NOT_FINITE);
    assert_mentions(error.message, p->op->name);
    assert_mentions(error.message, condition);
}

/* These have a meaning below 0, which a test below holds them to. */
static bool is_a_vol(const char *name) {
    assert_that(name);
    return strcmp(name, "vol") == 0 || strcmp(name, "jump_vol") == 0 || strcmp(name, "nu") == 0;
}

/* A run on inputs says whether the point is in the domain, which this returns. */
static bool assert_same_domain(const point *p) {
    aj_error error;
    aj_result *plain = run_at(p, ON_INPUTS, &error);
    assert_value(p, IN_BRANCH_NOT_TAKEN, 7);
    if (plain) {
        assert_value(p, ON_A_DRAW, aj_result_value_at(plain, 0).value);
        assert_value(p, IN_BRANCH_TAKEN, aj_result_value_at(plain, 0).value);
        aj_result_free(plain);
        return true;
    }
    const char *condition = error.status == AJ_INVALID ? "outside its domain" : "gave";
    assert_nan(p, IN_BRANCH_TAKEN, condition);
    if (!is_a_vol(p->names[p->moved]))
        assert_nan(p, ON_A_DRAW, condition);
    return false;
}

TEST(every_op_has_the_same_domain_on_a_draw_as_on_an_input) {
    static const double tried[] = {-1.5, 0, 9};
    for (size_t n = 0; aj_ops_at(NULL, n); n++) {
        const point start = inside_domain(aj_ops_at(NULL, n));
        assert_true(assert_same_domain(&start));
        for (size_t i = 0; i < start.count * AJ_COUNT(tried); i++) {
            point p = start;
            p.moved = i / AJ_COUNT(tried);
            p.numbers[p.moved] = tried[i % AJ_COUNT(tried)];
            assert_same_domain(&p);
        }
    }
}

/* The value and its slope in the moved number, once that is at `x`. Both are NaN if refused. */
typedef struct tangent {
    double value, slope;
} tangent;

static tangent tangent_at(point p, double x) {
    aj_error error;
    p.numbers[p.moved] = x;
    aj_result *result = run_at(&p, ON_INPUTS, &error);
    if (!result)
        return (tangent){NAN, NAN};
    tangent t = {aj_result_value_at(result, 0).value, aj_result_greek_at(result, 0, p.moved).value};
    aj_result_free(result);
    return t;
}

/* Whether x is an edge. Shorter chords must close in on the Greek, or steepen if it is not finite.
 */
static bool assert_slope_at_edge(const point *p, double x) {
    const double step = 1e-6;
    tangent at = tangent_at(*p, x);
    bool can_rise = !isnan(tangent_at(*p, x + step).value);
    bool can_fall = !isnan(tangent_at(*p, x - step).value);
    if (isnan(at.value) || can_rise == can_fall)
        return false;
    double near = can_rise ? step / 100 : -step / 100, far = 100 * near;
    double near_chord = (tangent_at(*p, x + near).value - at.value) / near;
    double far_chord = (tangent_at(*p, x + far).value - at.value) / far;
    double miss = fabs(near_chord - at.slope), rounding = 1e-5 * (1 + fabs(at.slope));
    bool closes_in = miss < fmax(rounding, fabs(far_chord - at.slope) / 2);
    bool steepens = fabs(near_chord) > 5 * fabs(far_chord);
    if (isfinite(at.slope) ? !closes_in : !steepens)
        fail_here("%s has the slope %g in %s at %g, and a chord has %g", p->op->name, at.slope,
                  p->names[p->moved], x, near_chord);
    return true;
}

TEST(every_op_has_its_one_slope_at_an_edge) {
    size_t edges = 0;
    for (size_t n = 0; aj_ops_at(NULL, n); n++) {
        point p = inside_domain(aj_ops_at(NULL, n));
        for (p.moved = 0; p.moved < p.count; p.moved++) {
            double before = p.numbers[(p.moved + p.count - 1) % p.count];
            double after = p.numbers[(p.moved + 1) % p.count];
            const double tried[] = {-1, 0, 1, before, after};
            for (size_t t = 0; t < AJ_COUNT(tried); t++)
                edges += assert_slope_at_edge(&p, tried[t]);
        }
    }
    assert_that(edges >= 70);
}

/* ---- Particular cases ---- */

TEST(the_error_names_the_op_and_the_condition) {
    static const char *const cases[][3] = {
        {"black(z, -0.004, 0.3, 1)", "black", "the forward must not be negative"},
        {"black(1, 1, 0.3, z)", "black", "the time must not be negative"},
        {"implied_vol(0.2 + z / 10, 1.1, 1, 1)", "implied_vol", "below the intrinsic value"},
        {"poisson(20 * exp(z / 10), uniform())", "poisson", "from 0 to 8"},
        {"poisson(1, 1 + abs(z))", "poisson", "u must be below 1"},
        {"poisson_weight(z, 1, 2)", "poisson_weight", "the count must not be negative"},
        {"clamp(0, z, 1)", "clamp", "lo must not be above hi"},
        {"ramp(1, z)", "ramp", "the width must be positive"},
        {"interp(0, [z, 1], [1, 2])", "interp", "xs must increase"},
        {"correlate([1, z, z, 1], [1, 1])[1]", "correlate", "positive semi-definite"},
        {"sabr_step(z, 0.2, 0.5, 0.3, 0, 1, 0, 0)[0]", "sabr_step", "shift it"},
        {"local_vol_step(z, 0, 0, 1, [1], [1], [0.2], z)", "local_vol_step", "the spot must not"},
        {"black_scholes_step(black_scholes_step(1, 0, 1, 0, 1, z) - 1, 0, 1, 0, 1, z)",
         "black_scholes_step", "the spot must not"},
        {"log1p(z)", "log1p", "x > -1"},
        {"z^0.3", "pow", "x >= 0"},
        {"log10(z)", "log10", "x > 0"},
        {"norm_quantile(z)", "norm_quantile", "0 < p < 1"}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        char script[200], place[64];
        aj_format(script, sizeof script, "z = normal()\noutput y = %s", cases[c][0]);
        aj_format(place, sizeof place, "t.adj:2: in op %s: ", cases[c][1]);
        aj_error error;
        assert_null(try_run(tape_of(script), 1000, &error));
        assert_int_equal(error.status, AJ_NOT_FINITE);
        assert_mentions(error.message, place);
        assert_mentions(error.message, cases[c][2]);
    }
}

/* Takes the tape, which is that of domain.adj. */
static void assert_has_its_domain(aj_tape *tape) {
    aj_error error;
    assert_null(try_run(tape, 100, &error));
    assert_mentions(error.message, "domain.adj:2: in op step: ");
    assert_mentions(error.message, "the width must be positive");
}

/* domain.tape is domain.adj as first saved. Later releases must open it, so never record it again.
 */
TEST(a_saved_tape_keeps_its_domains) {
    aj_error error;
    size_t length;
    aj_tape *tape = aj_tape_load(SOURCE_DIR "/tests/engine/domain.tape", NULL, &error);
    assert_succeeds(tape, error);
    char *bytes = aj_tape_save_bytes(tape, &length, &error);
    assert_has_its_domain(tape);
    assert_has_its_domain(aj_tape_load_bytes("t", bytes, length, NULL, &error));
    aj_string_free(bytes);
}

TEST(each_call_on_an_unsound_array_is_nan) {
    aj_error error;
    assert_null(try_run(tape_of("xs = [normal(), 0]\n_ = interp(0, xs, xs)\n"
                                "output y = interp(1, xs, xs)"),
                        100, &error));
    assert_mentions(error.message, "xs must increase");
}

/* At a strike of 0 Black's formula is its forward, so this is a call under a normal law. */
TEST(a_branch_not_taken_is_harmless_to_greeks) {
    static const char *const spellings[] = {"y = piecewise(f > 0, black(f, 0, 0.3, 1), 0)",
                                            "y = 0\nif f > 0 { y = black(f, 0, 0.3, 1) }"};
    double below = erfc(-0.2 / M_SQRT2) / 2, density = exp(-0.02) / sqrt(2 * M_PI);
    for (size_t s = 0; s < AJ_COUNT(spellings); s++) {
        char script[200];
        aj_format(script, sizeof script, "input x = 0.2\nf = x + normal()\n%s\noutput y = y * y",
                  spellings[s]);
        aj_result *result = run(script, 20000);
        assert_near(aj_result_value(result, "y"), 1.04 * below + 0.2 * density);
        assert_near(aj_result_greek(result, "y", "x"), 2 * (0.2 * below + density));
        aj_result_free(result);
    }
}

TEST(a_domain_is_neither_a_jump_nor_a_kink) {
    aj_error error;
    aj_tape *tape = tape_of("input x = 1\nw = x + normal() / 10\noutput y = step(normal(), w) + "
                            "merton_step(w, 0, w, w, 0, w, 1, 1, 1, 1)");
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    aj_run_options running = aj_run_defaults();
    running.paths = 1000;
    aj_risk_options options = aj_risk_defaults();
    options.run = &running;
    options.gammas = (const char *[]){"x"};
    options.gamma_count = 1;
    aj_risk *risk = aj_risk_run(kernel, &options, &error);
    assert_succeeds(risk, error);
    assert_null(aj_kernel_warning(kernel, 0));
    assert_int_equal(aj_result_about(aj_risk_result(risk, AJ_BASE))->arcs, 0);
    assert_string_equal(aj_risk_gamma_method(risk, 0, 0), "nested");
    aj_risk_free(risk);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

TEST(a_random_vol_below_zero_has_a_meaning) {
    const char *start = "input x = -0.2\nv = x + 0 * normal()\noutput y = ";
    const struct {
        const char *expression;
        double value, slope;
    } cases[] = {{"black(110, 100, v, 1)", 10, 0},
                 {"black(100, 100, v, 1)", 0, 0},
                 {"bachelier(1, 1, v, 1)", 0, 0},
                 {"log(black_scholes_step(1, 0, v, 0, 1, 3))", -0.62, 3.2},
                 {"log(merton_step(1, 0, v, 0, 0, v, 1, 1, 3, 1))", -0.82, 4.2},
                 {"log(sabr_step(1, 1, 1, v, 0, 1, 0, 3)[1])", -0.62, 3.2},
                 {"hull_white_step(0, 1, 0, 1, 0, v, [1], [0], 3, 0)[0]", -0.58, 2.8}};
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        char script[200];
        aj_format(script, sizeof script, "%s%s", start, cases[c].expression);
        assert_close(figure_of(tape_of(script), NULL), cases[c].value, 1e-14, 0);
        assert_close(figure_of(tape_of(script), "x"), cases[c].slope, 1e-14, 0);
    }
}

TEST(a_random_mean_has_the_exact_quantile_up_to_its_limit) {
    double below = exp(-8);
    for (int k = 0; below < 1 - 0x1p-33; k++) {
        for (int side = 0; side <= 1; side++) {
            char script[100];
            aj_format(script, sizeof script, "output y = poisson(8 + 0 * normal(), %.17g)",
                      below + (side ? 1e-13 : -1e-13));
            assert_exactly(figure_of(tape_of(script), NULL), k + side);
        }
        below += exp(-8) * pow(8, k + 1) / tgamma(k + 2);
    }
}

TEST(a_chain_of_steps_checks_no_path) {
    static const char *const chains[] = {
        "s = black_scholes_step(s, 0, x, x, x, normal())",
        "s = local_vol_step(s, 0, 0, 1, [1, 2], [1], [x, x], normal())",
        "s = merton_step(s, 0, x, x, x, x, x, poisson(1, uniform()), normal(), normal())",
        "s = heston_qe_step(0, s, 0, x, x, x, -x, x, normal(), normal())[1]",
        "s = sabr_step(s, s, x, x, x, x, normal(), normal())[0]",
        "s = black_scholes_step(s, 0, x, 0, x, normal())\nif s > 2 { break }"};
    for (size_t c = 0; c < AJ_COUNT(chains); c++) {
        char script[200];
        aj_format(script, sizeof script,
                  "input x = 0.5\ns = x\nfor i in 0..3 {\n%s\n}\noutput y = s", chains[c]);
        aj_tape *tape = tape_of(script);
        for (size_t i = 0; i < tape->program.nodes.count; i++)
            if (tape->program.nodes.items[i].op == AJ_OP_DOMAIN)
                fail_here("each path pays for a check in %s", chains[c]);
        aj_tape_free(tape);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_op_has_the_same_domain_on_a_draw_as_on_an_input),
        cmocka_unit_test(every_op_has_its_one_slope_at_an_edge),
        cmocka_unit_test(the_error_names_the_op_and_the_condition),
        cmocka_unit_test(a_saved_tape_keeps_its_domains),
        cmocka_unit_test(each_call_on_an_unsound_array_is_nan),
        cmocka_unit_test(a_branch_not_taken_is_harmless_to_greeks),
        cmocka_unit_test(a_domain_is_neither_a_jump_nor_a_kink),
        cmocka_unit_test(a_random_vol_below_zero_has_a_meaning),
        cmocka_unit_test(a_random_mean_has_the_exact_quantile_up_to_its_limit),
        cmocka_unit_test(a_chain_of_steps_checks_no_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
