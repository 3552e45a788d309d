/* What reals record: arithmetic, <cmath>, conditions, the standard ops, and ops across paths. */
#include "tests/cpp/testing.hpp"

#include <complex>

using adjoin::condition;

static_assert(!std::is_constructible_v<bool, condition>, "an `if` on one must not compile");
static_assert(!std::is_constructible_v<bool, real> && !std::is_constructible_v<double, real>);
static_assert(!std::is_convertible_v<double, condition>);
static_assert(std::numeric_limits<real>::epsilon() == 0x1p-52);

/* The function's value and slope at `at`. */
static std::pair<double, double> recorded(real (*f)(real), double at) {
    adjoin::tape tape;
    tape.output("y", f(tape.input("x", at)));
    adjoin::result result = interpreted(tape).run(1);
    return {result.value("y").value, result.greek("y", "x").value};
}

/* The slope that it must have comes from the C++ library's complex functions, by a complex step. */
using complex = std::complex<double>;
static void compare(const char *name, real (*on_reals)(real), complex (*reference)(complex),
                    std::initializer_list<double> points) {
    const double step = 1e-100;
    for (double at : points) {
        auto [value, slope] = recorded(on_reals, at);
        complex want = reference({at, step});
        check_close(value, want.real(), 1e-13, 1e-150, name, __FILE__, __LINE__);
        check_close(slope, want.imag() / step, 1e-12, 0, name, __FILE__, __LINE__);
        check_close(on_reals(at).number(), want.real(), 1e-13, 1e-150, name, __FILE__, __LINE__);
    }
}

#define COMPARE_TO(expression, reference, ...)                                                     \
    compare(                                                                                       \
        #expression, [](real x) { return expression; }, [](complex x) { return reference; },       \
        {__VA_ARGS__})
#define COMPARE(expression, ...) COMPARE_TO(expression, expression, __VA_ARGS__)

TEST(arithmetic_and_cmath_match_the_standard_library) {
    COMPARE((2.0 - x) * +x / (x + 3.0) - -x, -1, 0.5);
    COMPARE((((x += 2.0) *= 3.0) -= 1.0) /= 4.0, 1.5);
    COMPARE(exp(x) + log(x) + sqrt(x) + log10(x) + pow(x, 2.5) + pow(3.0, x), 0.3, 7);
    COMPARE(sin(x) + cos(x) + atan(x) + sinh(x) + cosh(x) + tanh(x), -0.4, 2);
    COMPARE(tan(x), -1.5, 0, 4);
    COMPARE(asin(x), -0.999, 0, 1e-9, 0.5);
    COMPARE(acos(x), -0.999, 0, 0.999999);
    COMPARE(asinh(x), -1e160, -2, 0, 1e-9, 30);
    COMPARE(acosh(x), 1.000001, 2, 1e160);
    COMPARE(atanh(x), -0.99, 0, 1e-9);
    COMPARE_TO(exp2(x), pow(2.0, x), -3, 0.7);
    COMPARE_TO(log2(x), log(x) / log(2.0), 0.1, 8);
    COMPARE_TO(cbrt(x), -pow(-x, 1.0 / 3), -27);
    COMPARE_TO(cbrt(x), pow(x, 1.0 / 3), 0.001);
    COMPARE_TO(hypot(x * 1e200, 3e200) / 1e200, sqrt(x * x + 9.0), -4, 0, 1);
    COMPARE_TO(fma(x, x, 1) + fdim(x, 1) + fdim(x, 5), x * x + x, 2);
    COMPARE_TO(fmax(x, 0) + 2 * fmin(x, 0) + fabs(x) + copysign(x * x, x), x - x * x, -3);
}

/* Each line is one that a pricer written for double would have. */
template <class T> static T habits(T x) {
    using std::abs, std::max, std::min, std::pow;
    T total{};
    int count = 3;
    total += max(x, T(0)) + min(x, x * x) + abs(-x) + pow(x, 2) + x / count;
    total += adjoin::max(x - 1, 0.0) + adjoin::exp(x) + adjoin::norm_cdf(x);
    total += (x > 1) * x + adjoin::where((x > 1 && !(x >= 3)) || count < 0, x, 0.0);
    total += adjoin::branch(
        x < 0, [&] { return adjoin::black(-x, 1, 0.2, 1); }, [] { return 1; });
    return total + adjoin::interp(x, std::vector<double>{0, 4}, std::vector<T>{x, 3 * x});
}

TEST(one_template_serves_both_types) {
    double want = (2 + 2 + 2 + 4 + 2.0 / 3) + (1 + std::exp(2) + normal_cdf(2)) + 4 + 1 + 4;
    double slope = (3 + 4 + 1.0 / 3) + (1 + std::exp(2) + normal_pdf(2)) + 2 + 0 + 3;
    assert_close(habits(2.0), want, 1e-14);
    assert_close(habits(real(2)).number(), want, 1e-14);
    assert_close(recorded(habits, 2).first, want, 1e-14);
    assert_close(recorded(habits, 2).second, slope, 1e-14);
}

TEST(each_comparison_treats_a_tie_as_double_does) {
    adjoin::tape tape;
    real x = tape.input("x", 0), flag = x > 0;
    tape.outputs("holds", {(x < 0), (x <= 0), (x > 0), (x >= 0), flag == 1, flag != 1});
    adjoin::kernel kernel = interpreted(tape);
    for (double at : {-1, 0, 1}) {
        const bool want[] = {(at < 0), (at <= 0), (at > 0), (at >= 0), at > 0, at <= 0};
        adjoin::result result = kernel.run(1, {{"x", at}});
        for (size_t i = 0; i < std::size(want); i++)
            assert_close(result.value("holds[" + std::to_string(i) + "]").value, want[i], 0);
    }
}

TEST(a_digitals_greek_includes_its_jump) {
    adjoin::tape tape;
    real x = tape.input("x", 0.3) + tape.normal();
    tape.output("inside", where(x > 0 && x <= 2, 5, 0));
    adjoin::result result = interpreted(tape).run(20'000);
    assert_within_noise(result.value("inside"), 5 * (normal_cdf(1.7) - normal_cdf(-0.3)));
    assert_within_noise(result.greek("inside", "x"), 5 * (normal_pdf(0.3) - normal_pdf(1.7)));
}

TEST(a_requirement_holds_only_under_its_guard) {
    adjoin::tape tape;
    real x = tape.input("x", 1);
    {
        adjoin::guard only(x > 0);
        require(x < 2, "too large");
        require(x > -2, "guarded, so never broken");
    }
    require(x > -9, "too small");
    tape.output("y", x);
    adjoin::kernel kernel = interpreted(tape);
    assert_close(kernel.run(1, {{"x", -5}}).value("y").value, -5, 0);
    assert_throws(kernel.run(1, {{"x", 3}}), "too large");
    assert_throws(kernel.run(1, {{"x", -10}}), "too small");
    assert_throws(adjoin::require(false, "at once"), "at once");
}

TEST(standard_ops_take_and_give_arrays) {
    adjoin::tape tape;
    real rho = tape.input("rho", 0.6);
    reals z = tape.inputs("z", {2, 1}, {"SX5E", "SPX"});
    tape.outputs("w", adjoin::correlate({1, rho, rho, 1}, z), {"SX5E", "SPX"});
    adjoin::result result = interpreted(tape).run(1);
    assert_close(result.value("w[SPX]").value, 0.6 * 2 + 0.8, 1e-14);
    assert_close(result.greek("w[SPX]", "rho").value, 2 - 0.6 / 0.8, 1e-14);
    assert_close(result.greek("w[SPX]", "z[SX5E]").value, 0.6, 1e-14);

    std::vector<double> corr = {1, 0.6, 0.6, 1}, draws = {2, 1};
    assert_close(adjoin::correlate(corr, draws).at(1), 2, 1e-14);
    assert_close(adjoin::heston_step(0, 0.04, 0, 1, 0.04, 0, 0, 1, 1, 0).at(0), 0.18, 1e-14);
    assert_throws(adjoin::correlate(draws, draws), "correlate");
    assert_true(std::isnan(adjoin::black(-1, 1, 0.2, 1)));
}

TEST(ops_across_paths_match_the_normal_law) {
    adjoin::tape tape;
    real mean = tape.input("mean", 1);
    reals z = tape.normals(2);
    real x = mean + z[0], later = x + z[1];
    tape.output("variance", pow(x - expected(x), 2));
    tape.output("quantile", quantile(x, normal_cdf(1)));
    tape.output("shortfall", shortfall(x, 0.5));
    tape.output("regress", pow(regress(later, {x}), 2));
    tape.output("regress_on", pow(regress_on(later, {1}), 2));
    tape.output("control", control(later, z[0], 0));
    tape.output("exercise", exercise(1, later, {x}));
    adjoin::result result = interpreted(tape).run(20'000);
    assert_within_noise(result.value("variance"), 1);
    assert_within_noise(result.value("quantile"), 2);
    assert_within_noise(result.value("shortfall"), 1 + 2 * normal_pdf(0));
    assert_within_noise(result.value("regress"), 2);
    assert_within_noise(result.value("regress_on"), 1);
    assert_close(result.value("control").error * std::sqrt(20'000), 1, 0.02);
    assert_within_noise(result.value("exercise"), 1 + normal_pdf(0));
}

TEST(solve_finds_roots_and_fits) {
    adjoin::tape tape;
    real a = tape.input("a", 8);
    tape.output("root", tape.solve_one("root", 1, [&](real x) { return x * x * x - a; }));
    auto line = [&](const reals &x) { return reals{x[0] - x[1], x[0] - 1, x[0] + x[1] - a}; };
    tape.outputs("line", tape.solve("line", {0, 0}, line));
    adjoin::result result = interpreted(tape).run(1);
    assert_close(result.value("root").value, 2, 1e-12);
    assert_close(result.greek("root", "a").value, 1.0 / 12, 1e-12);
    assert_close(result.value("line[0]").value, 3, 1e-10);
    assert_close(result.greek("line[1]", "a").value, 0.5, 1e-10);
    assert_close(std::abs(result.solves().at(1).worst_residual), 2, 1e-10);
}

TEST(an_exception_in_a_solve_fails_the_tape) {
    adjoin::tape tape;
    auto fails = [](real) -> real { throw std::range_error("no quote"); };
    assert_mentions(thrown_by<std::range_error>([&] { tape.solve_one("x", 1, fails); }),
                    "no quote");
    assert_throws(tape.compile(), "no quote");
}

TEST(dates_follow_their_calendars_and_give_theta) {
    using adjoin::date, adjoin::tenor;
    adjoin::calendar target("TARGET", {date(2027, 3, 30)});
    date good_friday("2027-03-26");
    assert_false(target.is_business_day(good_friday));
    assert_true(adjust(good_friday, target) == date(2027, 3, 31));
    assert_true(add_business_days(good_friday - 1, 2, target) == good_friday + 6);
    assert_int_equal(business_days(good_friday, good_friday + tenor("1W"), target).size(), 3);
    assert_mentions(schedule(date(2026, 9, 26), good_friday, tenor("3M")).at(1).text(),
                    "2026-12-26");
    assert_throws(date(2027, 2, 30), "2027");

    adjoin::tape tape;
    date today = tape.input("today", good_friday - 72);
    tape.output("time", years(today, good_friday, AJ_ACT_360));
    adjoin::result result = interpreted(tape).run(1);
    assert_close(result.value("time").value, 0.2, 1e-15);
    assert_close(result.greek("time", "today").value, -1.0 / 360, 1e-15);
}

TEST(recording_errors_name_their_cause) {
    adjoin::tape first, second, third, fourth;
    real x = first.input("x", 1), y = second.input("y", 1), z = third.input("z", 1);
    assert_throws(x.number(), "depends on an input");
    assert_throws(first.inputs("v", {1, 2}, {"only"}), "2 elements and 1 labels");
    assert_throws(first.output("sum", x + y), "two tapes");
    assert_throws(third.output("tie", z == 1), "only counts and flags");
    fourth.locate();
    assert_throws(quantile(fourth.normal(), 97.5), "test_recording.cpp:");
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_and_cmath_match_the_standard_library),
        cmocka_unit_test(one_template_serves_both_types),
        cmocka_unit_test(each_comparison_treats_a_tie_as_double_does),
        cmocka_unit_test(a_digitals_greek_includes_its_jump),
        cmocka_unit_test(a_requirement_holds_only_under_its_guard),
        cmocka_unit_test(standard_ops_take_and_give_arrays),
        cmocka_unit_test(ops_across_paths_match_the_normal_law),
        cmocka_unit_test(solve_finds_roots_and_fits),
        cmocka_unit_test(an_exception_in_a_solve_fails_the_tape),
        cmocka_unit_test(dates_follow_their_calendars_and_give_theta),
        cmocka_unit_test(recording_errors_name_their_cause),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
